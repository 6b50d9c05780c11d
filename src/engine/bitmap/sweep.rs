//! Computing blocks of the next ball.
//!
//! A block of the next ball is the union of its neighbours in this one. Its own last version
//! stands in for all the neighbours that have not changed since. A move of several tiles is a
//! series of single steps, so the blocks along a ray are gathered from its far end, as in Horner's
//! rule.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::MAX_ANTIPODES;
use super::array::{Array, Staging, garbled};
use super::exchange::Borrowed;
use super::kernel::Union;
use super::layout::{Block, Hop, Index};
use super::ledger::{Count, Ledger};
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
    /// The block being computed, then one for each step of a ray.
    unions: Vec<Union>,
    pub staging: Staging,
}

/// The error for a ball that lacks positions of an earlier one.
pub fn vanished(depth: usize) -> JobError {
    JobError::Disagreement(format!("positions vanished in layer {depth}; check the memory"))
}

impl Sweep {
    /// Computes `blocks`. It never stops halfway, so that the array always matches the counts.
    pub fn compute(&self, blocks: &[Block], buffers: &mut Buffers) -> Result<Growth, JobError> {
        if self.array.is_spilled() {
            self.prefetch(blocks);
        }
        buffers.unions.resize_with(self.array.layout.longest_move().max(1), Union::default);
        let mut growth = Growth::default();
        for &block in blocks {
            self.compute_block(block, buffers, &mut growth)?;
        }
        Ok(growth)
    }

    fn compute_block(
        &self,
        block: Block,
        Buffers { unions, staging }: &mut Buffers,
        growth: &mut Growth,
    ) -> Result<(), JobError> {
        let (layout, ledger) = (&self.array.layout, &*self.ledger);
        let (union, carries) = unions.split_at_mut(1);
        let union = &mut union[0];
        union.clear(layout.block_words());
        let count = if layout.neighbours(block).any(|next| ledger.is_full(next)) {
            layout.capacity()
        } else {
            if self.needs_last_version(block) {
                let add = |words: &[u64]| union.add(words, Shuffle::None);
                self.array.read(self.last_depth(), block, staging, add)?;
            }
            for ray in layout.rays(block) {
                self.gather(union, &Vec::from_iter(ray), carries, staging)?;
            }
            union.count()
        };
        let gain =
            count.checked_sub(ledger.count(block)).ok_or_else(|| vanished(self.depth + 1))?;
        if gain > 0 {
            growth.counts.push((block, count));
            if self.found.fetch_add(gain.into(), Relaxed) + u64::from(gain) <= MAX_ANTIPODES {
                self.list_new(block, union.words(), staging, &mut growth.listed)?;
            }
        }
        let is_outdated = gain > 0 || layout.metric == Metric::Multi && ledger.is_fresh(block);
        if is_outdated && count < layout.capacity() {
            self.array.write(self.depth + 1, (block, count), union.words(), staging)?;
        }
        Ok(())
    }

    /// Adds to `union` what moves bring from the changed blocks along `ray`.
    fn gather(
        &self,
        union: &mut Union,
        ray: &[Hop],
        carries: &mut [Union],
        staging: &mut Staging,
    ) -> Result<(), JobError> {
        let [hop, beyond @ ..] = ray else { return Ok(()) };
        let is_last = !beyond.iter().any(|hop| self.ledger.is_fresh(hop.block));
        if is_last || matches!(hop.shuffle, Shuffle::None) {
            self.add_if_fresh(union, hop.block, hop.shuffle, staging)?;
            return self.gather(union, beyond, carries, staging);
        }
        let (carry, carries) = carries.split_at_mut(1);
        carry[0].clear(self.array.layout.block_words());
        self.add_if_fresh(&mut carry[0], hop.block, Shuffle::None, staging)?;
        self.gather(&mut carry[0], beyond, carries, staging)?;
        union.add(carry[0].words(), hop.shuffle);
        Ok(())
    }

    fn add_if_fresh(
        &self,
        union: &mut Union,
        block: Block,
        shuffle: Shuffle,
        staging: &mut Staging,
    ) -> Result<(), JobError> {
        if !self.ledger.is_fresh(block) {
            return Ok(());
        }
        let add = |words: &[u64]| union.add(words, shuffle);
        if self.array.holds(self.depth, block) {
            return self.array.read(self.depth, block, staging, add);
        }
        let packed = self.borrowed.get(&block);
        let words = packed.and_then(|packed| staging.unpack(&self.array.layout, packed));
        words.map(add).ok_or_else(|| garbled(block))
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
        let full = (1 << layout.word_bits()) - 1;
        let mut list = |old: &[u64]| {
            for at in 0..layout.block_words() {
                let new = words.get(at).unwrap_or(&full) & !old.get(at).unwrap_or(&0);
                listed.extend(set_bits(new).map(|bit| layout.index(block, at, bit)));
            }
        };
        if self.ledger.is_stored(block) {
            return self.array.read(self.last_depth(), block, staging, list);
        }
        list(&[]);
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
