//! Computing blocks of the next ball.
//!
//! A block of the next ball is the union of its neighbours in this one. Its own last version
//! stands in for all the neighbours that have not changed since. A move of several tiles is a
//! series of single steps, so the blocks along a ray are gathered from its far end, as in Horner's
//! rule.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{array, iter};

use serde::{Deserialize, Serialize};

use super::MAX_ANTIPODES;
use super::array::{Array, Resident, Staging, garbled};
use super::exchange::Borrowed;
use super::kernel::Union;
use super::layout::{Block, Hop, Index};
use super::ledger::{Count, Ledger};
use super::merge::MAX_INPUTS;
use super::packing::set_bits;
use super::shuffle::Shuffle;
use crate::job::JobError;
use crate::puzzle::Metric;

/// One round of the sweep from the ball of radius `depth`.
pub struct Sweep {
    pub array: Arc<Array>,
    pub ledger: Arc<Ledger>,
    pub depth: usize,
    pub borrowed: Borrowed,
    /// How many positions this rank has found in the new layer. While they are few, they are listed.
    pub found: Arc<AtomicU64>,
}

/// What has been found of a layer.
#[derive(Default, Serialize, Deserialize)]
pub struct Growth {
    /// The blocks that grew.
    pub counts: Vec<Count>,
    /// Some of the new positions: all of them, in a small layer.
    pub listed: Vec<Index>,
}

/// A thread's buffers.
#[derive(Default)]
pub struct Buffers {
    union: Union,
    /// One for each step of a ray.
    carries: Vec<Union>,
    plain: Vec<Block>,
    pub staging: Staging,
}

/// The error for a ball that lacks positions of an earlier one.
pub fn vanished(depth: usize) -> JobError {
    JobError::Disagreement(format!("positions vanished in layer {depth}; check the memory"))
}

/// What a block is the union of.
struct Inputs<'a> {
    /// Those that had to be shuffled or unpacked.
    union: &'a mut Union,
    /// Blocks in memory that can be merged as they are, if the union is not a ray's.
    plain: Option<&'a mut Vec<Block>>,
}

impl Sweep {
    /// Computes `blocks`. It never stops halfway, so that the array always matches the counts.
    pub fn compute(&self, blocks: &[Block], buffers: &mut Buffers) -> Result<Growth, JobError> {
        if self.array.is_spilled() {
            self.prefetch(blocks);
        }
        buffers.carries.resize_with(self.array.layout.longest_move(), Union::default);
        let mut growth = Growth::default();
        for &block in blocks {
            let is_listing = self.found.load(Relaxed) < MAX_ANTIPODES;
            let (count, is_written) = self.unite(block, is_listing, buffers)?;
            let gain = count.checked_sub(self.ledger.count(block));
            let gain = u64::from(gain.ok_or_else(|| vanished(self.depth + 1))?);
            let (words, staging) = (buffers.union.words(), &mut buffers.staging);
            if gain > 0 {
                growth.counts.push((block, count));
                if is_listing && self.found.fetch_add(gain, Relaxed) + gain <= MAX_ANTIPODES {
                    self.list_new(block, words, staging, &mut growth.listed)?;
                }
            }
            let layout = &self.array.layout;
            let lags = layout.metric == Metric::Multi && self.ledger.is_fresh(block);
            if !is_written && (gain > 0 || lags) && count < layout.capacity() {
                self.array.write(self.depth + 1, (block, count), words, staging)?;
            }
        }
        Ok(growth)
    }

    /// Counts a block of the next ball, and says whether that has written it to the array, which
    /// is quickest. Otherwise it is left in the union, which stays empty if a neighbour is full.
    fn unite(
        &self,
        block: Block,
        must_keep_old: bool,
        Buffers { union, carries, plain, staging }: &mut Buffers,
    ) -> Result<(u32, bool), JobError> {
        let layout = &self.array.layout;
        union.clear(layout.block_words());
        if layout.neighbours(block).any(|next| self.ledger.is_full(next)) {
            return Ok((layout.capacity(), false));
        }
        let may_merge = !must_keep_old && self.array.is_resident(self.depth + 1, block);
        plain.clear();
        let mut inputs = Inputs { union, plain: may_merge.then_some(plain) };
        if self.needs_last_version(block) {
            self.add(&mut inputs, self.last_depth(), block, Shuffle::None, staging)?;
        }
        let mut hops = Vec::with_capacity(carries.len());
        for ray in layout.rays(block) {
            hops.clear();
            hops.extend(ray);
            self.gather(&mut inputs, &hops, carries, staging)?;
        }
        Ok((if may_merge { self.merge(block, union, plain) } else { union.count() }, may_merge))
    }

    /// Adds to `inputs` what moves bring from the changed blocks along `ray`.
    fn gather(
        &self,
        inputs: &mut Inputs,
        ray: &[Hop],
        carries: &mut [Union],
        staging: &mut Staging,
    ) -> Result<(), JobError> {
        let [hop, beyond @ ..] = ray else { return Ok(()) };
        let is_last = !beyond.iter().any(|hop| self.ledger.is_fresh(hop.block));
        if is_last || matches!(hop.shuffle, Shuffle::None) {
            if self.ledger.is_fresh(hop.block) {
                self.add(inputs, self.depth, hop.block, hop.shuffle, staging)?;
            }
            return self.gather(inputs, beyond, carries, staging);
        }
        let (carry, carries) = carries.split_at_mut(1);
        let mut carried = Inputs { union: &mut carry[0], plain: None };
        carried.union.clear(self.array.layout.block_words());
        if self.ledger.is_fresh(hop.block) {
            self.add(&mut carried, self.depth, hop.block, Shuffle::None, staging)?;
        }
        self.gather(&mut carried, beyond, carries, staging)?;
        inputs.union.add(carried.union.words(), hop.shuffle);
        Ok(())
    }

    /// Adds a block of the ball of radius `depth` to `inputs`, wherever it is.
    fn add(
        &self,
        Inputs { union, plain }: &mut Inputs,
        depth: usize,
        block: Block,
        shuffle: Shuffle,
        staging: &mut Staging,
    ) -> Result<(), JobError> {
        if let (Some(plain), Shuffle::None) = (plain, shuffle)
            && plain.len() + 1 < MAX_INPUTS
            && depth == self.depth
            && self.array.is_resident(depth, block)
        {
            plain.push(block);
            return Ok(());
        }
        let add = |words: &[u64]| union.add(words, shuffle);
        if self.array.holds(depth, block) {
            return self.array.read(depth, block, staging, add);
        }
        let packed = self.borrowed.get(&block);
        let words = packed.and_then(|packed| staging.unpack(&self.array.layout, packed));
        words.map(add).ok_or_else(|| garbled(block))
    }

    /// Stores the union of `union` and the blocks `plain` as `block`, and counts it.
    fn merge(&self, block: Block, union: &Union, plain: &[Block]) -> u32 {
        let locked: [_; MAX_INPUTS] =
            array::from_fn(|at| plain.get(at).map(|&block| self.array.resident(self.depth, block)));
        let inputs = locked.each_ref().map(|it| it.as_ref().map_or(union.words(), Resident::words));
        let count = plain.len() + usize::from(!union.words().is_empty());
        self.array.merge(self.depth + 1, block, &inputs[..count])
    }

    /// Lists the positions of `words`, or of a full block if there are none, that are new.
    fn list_new(
        &self,
        block: Block,
        words: &[u64],
        staging: &mut Staging,
        listed: &mut Vec<Index>,
    ) -> Result<(), JobError> {
        let layout = &self.array.layout;
        let mut list =
            |at, bits| listed.extend(set_bits(bits).map(|bit| layout.index(block, at, bit)));
        let mut compare = |old: &[u64]| match (words, old) {
            ([], []) => (0..layout.block_words()).for_each(|at| list(at, layout.full_word())),
            ([], old) => differences(old, iter::repeat(layout.full_word()), &mut list),
            (words, []) => differences(words, iter::repeat(0), &mut list),
            (words, old) => differences(words, old.iter().copied(), &mut list),
        };
        if self.ledger.is_stored(block) {
            return self.array.read(self.last_depth(), block, staging, compare);
        }
        compare(&[]);
        Ok(())
    }

    /// The radius of the newest ball that has the blocks being computed.
    fn last_depth(&self) -> usize {
        self.depth + usize::from(self.array.layout.metric == Metric::Single)
    }

    fn needs_last_version(&self, block: Block) -> bool {
        let (layout, ledger) = (&self.array.layout, &*self.ledger);
        let is_stale = |next| ledger.is_stored(next) && !ledger.is_fresh(next);
        ledger.is_stored(block)
            && (layout.metric == Metric::Multi || layout.neighbours(block).any(is_stale))
    }

    /// Asks the disk for all that `blocks` need, in the order in which it lies there.
    fn prefetch(&self, blocks: &[Block]) {
        let mut wanted = Vec::new();
        for &block in blocks {
            let sources = self.ledger.sources(&self.array.layout, block);
            if !sources.is_empty() && self.needs_last_version(block) {
                wanted.push((self.last_depth(), block));
            }
            wanted.extend(sources.into_iter().map(|source| (self.depth, source)));
        }
        wanted.retain(|&(depth, block)| self.array.holds(depth, block));
        wanted.sort_unstable();
        wanted.dedup();
        wanted.into_iter().for_each(|(depth, block)| self.array.prefetch(depth, block));
    }
}

/// Reports where `words` differ from `others`, and in which bits.
fn differences(
    words: &[u64],
    others: impl Iterator<Item = u64>,
    report: &mut dyn FnMut(usize, u64),
) {
    let changes = words.iter().zip(others).map(|(word, other)| word ^ other);
    changes.enumerate().filter(|&(_, bits)| bits != 0).for_each(|(at, bits)| report(at, bits));
}
