//! Computing blocks of the next ball.
//!
//! A block of the next ball is the union of its neighbours in the current ball. The block's own last version
//! replaces all the neighbours that have not changed since that version. A move of several tiles is a series
//! of one-tile moves. So the blocks along a ray are gathered from the ray's far end, as in Horner's rule.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use std::{array, iter, mem};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::array::Resident;
use super::ball::Ball;
use super::block::{Block, Edge, Index};
use super::exchange::RemoteBlocks;
use super::kernel::Union;
use super::merge::MAX_INPUTS;
use super::packing::{Staging, set_bits};
use super::shuffle::Shuffle;
use super::snapshot::{BlockFile, BlockWriter};
use super::stored::StoredBlocks;
use super::table::Count;
use crate::job::{JobError, Sampler, TaskContext};
use crate::store::Store;

/// One round of the sweep from `ball` to the next.
pub struct Sweep {
    pub ball: Ball,
    pub remote: RemoteBlocks,
    /// When a snapshot is due. Tasks that begin later leave their blocks to the next round.
    pub deadline: Option<Instant>,
    /// How many positions this rank has found in the new layer. Positions are listed only while this count is
    /// small.
    pub found: Arc<AtomicU64>,
    pub most_listed: u64,
}

/// What a task has found of the next ball.
#[derive(Default, Serialize, Deserialize)]
pub struct Computed {
    /// The blocks that the task computed, with their counts.
    pub counts: Vec<Count>,
    /// Some of the new positions: all of them, in a small layer.
    pub listed: Vec<Index>,
}

/// A thread's buffers.
#[derive(Default)]
pub struct Buffers {
    union: Union,
    /// One union for each edge of a ray.
    carries: Vec<Union>,
    plain: Vec<Block>,
    staging: Staging,
    /// Whether this worker has done a task. The first task ignores the deadline, so that every round makes
    /// progress.
    has_worked: bool,
}

/// The error for a ball that lacks positions of an earlier ball.
pub fn lost_positions(depth: usize) -> JobError {
    JobError::Disagreement(format!(
        "layer {depth} lacks positions that were counted before; check the memory"
    ))
}

/// The inputs whose union is a block.
struct Inputs<'a> {
    /// The union of the inputs that had to be shuffled or unpacked.
    union: &'a mut Union,
    /// Blocks in memory that can be merged unchanged. `None` if every input must go into `union`, as within a
    /// ray.
    plain: Option<&'a mut Vec<Block>>,
}

/// What it takes to read a block that is not in the array.
struct Source<'a> {
    store: Option<&'a Store>,
    staging: &'a mut Staging,
}

impl Sweep {
    /// Whether a task that begins now should leave its blocks to the next round.
    pub fn is_late(&self, buffers: &mut Buffers) -> bool {
        let is_past = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        mem::replace(&mut buffers.has_worked, true) && is_past
    }

    /// Computes `blocks` in memory. A task never stops halfway, so that the array always matches the counts.
    pub fn compute(
        &self,
        blocks: &[Block],
        buffers: &mut Buffers,
        context: TaskContext,
    ) -> Result<Computed, JobError> {
        if self.ball.loader.is_some() {
            self.fetch_inputs(blocks, context.store)?;
        }
        self.compute_in_memory(blocks, buffers, Some(context))
    }

    /// Computes `blocks`, whose inputs are all in the array or among the remote blocks.
    pub fn compute_in_memory(
        &self,
        blocks: &[Block],
        buffers: &mut Buffers,
        context: Option<TaskContext>,
    ) -> Result<Computed, JobError> {
        let (Ball { array, table, depth, .. }, mut computed) = (&self.ball, Computed::default());
        for &block in blocks {
            let (count, is_written) = self.compute_block(block, buffers, context, &mut computed)?;
            // Unless sides alternate, the side being written has an older copy of a changed block.
            let is_outdated = !array.layout.alternates && table.has_changed(block);
            if !is_written
                && (count > table.count(block) || is_outdated)
                && count < array.layout.capacity()
            {
                array.merge(depth + 1, block, &[buffers.union.words()]);
            }
        }
        Ok(computed)
    }

    /// Computes `blocks` into a new file. At a stop, the file ends with the blocks so far.
    pub fn compute_on_disk(
        &self,
        stored: &StoredBlocks,
        blocks: &[Block],
        buffers: &mut Buffers,
        context: TaskContext,
    ) -> Result<(Computed, BlockFile), JobError> {
        let (layout, mut computed) = (&self.ball.array.layout, Computed::default());
        let mut writer = BlockWriter::with_buffer(
            context.store,
            layout,
            self.ball.depth + 1,
            stored.transfer_bytes(),
        )?;
        for &block in blocks.iter().take_while_inclusive(|_| !context.stop.is_requested()) {
            let (count, _) = self.compute_block(block, buffers, Some(context), &mut computed)?;
            writer.add_words((block, count), buffers.union.words())?;
        }
        Ok((computed, writer.finish()?))
    }

    /// Adds a block of the next ball to `computed`. Returns what [`Self::unite`] does.
    fn compute_block(
        &self,
        block: Block,
        buffers: &mut Buffers,
        context: Option<TaskContext>,
        computed: &mut Computed,
    ) -> Result<(u32, bool), JobError> {
        let (store, sampler) =
            (context.map(|it| it.store), context.map(|it| it.sampler).filter(|it| it.is_on()));
        let is_listing = self.found.load(Relaxed) < self.most_listed;
        let (count, is_written) =
            self.unite(block, is_listing || sampler.is_some(), store, buffers)?;
        let gain = count.checked_sub(self.ball.table.count(block));
        let gain = u64::from(gain.ok_or_else(|| lost_positions(self.ball.depth + 1))?);
        let (words, source) =
            (buffers.union.words(), &mut Source { store, staging: &mut buffers.staging });
        computed.counts.push((block, count));
        if gain > 0 && is_listing && self.found.fetch_add(gain, Relaxed) + gain <= self.most_listed
        {
            self.list_new(block, words, source, &mut |index| computed.listed.push(index))?;
        }
        if let Some(sampler) = sampler {
            self.sample((block, gain), words, source, sampler)?;
        }
        Ok((count, is_written))
    }

    /// Counts a block of the next ball, and says whether the block was also written to the array. Writing
    /// while counting is quickest. An unwritten block is left in the union, which stays empty if the block or
    /// a neighbour is full.
    fn unite(
        &self,
        block: Block,
        must_keep_old: bool,
        store: Option<&Store>,
        Buffers { union, carries, plain, staging, .. }: &mut Buffers,
    ) -> Result<(u32, bool), JobError> {
        let (layout, source) = (&self.ball.array.layout, &mut Source { store, staging });
        carries.resize_with(layout.longest_move(), Union::default);
        union.clear(layout.block_words());
        if layout.predecessors(block).chain([block]).any(|next| self.ball.table.is_full(next)) {
            return Ok((layout.capacity(), false));
        }
        let may_merge = !must_keep_old && self.ball.array.holds(self.ball.depth + 1, block);
        plain.clear();
        let mut inputs = Inputs { union, plain: may_merge.then_some(plain) };
        if self.needs_last_version(block) {
            self.add(&mut inputs, self.last_depth(), block, Shuffle::None, source)?;
        }
        layout.for_each_ray(block, |ray| self.gather(&mut inputs, ray, carries, source))?;
        Ok((if may_merge { self.merge(block, union, plain) } else { union.count() }, may_merge))
    }

    /// Adds to `inputs` what moves bring from the changed blocks along `ray`.
    fn gather(
        &self,
        inputs: &mut Inputs,
        ray: &[Edge],
        carries: &mut [Union],
        source: &mut Source,
    ) -> Result<(), JobError> {
        let [edge, beyond @ ..] = ray else { return Ok(()) };
        let is_last = !beyond.iter().any(|edge| self.ball.table.has_changed(edge.block));
        if is_last || matches!(edge.shuffle, Shuffle::None) {
            if self.ball.table.has_changed(edge.block) {
                self.add(inputs, self.ball.depth, edge.block, edge.shuffle, source)?;
            }
            return self.gather(inputs, beyond, carries, source);
        }
        let (carry, carries) = carries.split_at_mut(1);
        let mut carried = Inputs { union: &mut carry[0], plain: None };
        carried.union.clear(self.ball.array.layout.block_words());
        if self.ball.table.has_changed(edge.block) {
            self.add(&mut carried, self.ball.depth, edge.block, Shuffle::None, source)?;
        }
        self.gather(&mut carried, beyond, carries, source)?;
        inputs.union.add(carried.union.words(), edge.shuffle);
        Ok(())
    }

    /// Adds a block of the ball of radius `depth` to `inputs`, from memory, the disk or the copies of remote
    /// blocks.
    fn add(
        &self,
        Inputs { union, plain }: &mut Inputs,
        depth: usize,
        block: Block,
        shuffle: Shuffle,
        source: &mut Source,
    ) -> Result<(), JobError> {
        if let (Some(plain), Shuffle::None) = (plain, shuffle)
            && plain.len() + 1 < MAX_INPUTS
            && depth == self.ball.depth
            && self.ball.array.holds(depth, block)
        {
            plain.push(block);
            return Ok(());
        }
        if self.ball.array.holds(depth, block) {
            union.add(self.ball.array.resident(depth, block).words(), shuffle);
            return Ok(());
        }
        self.read_packed((depth, block), source.store, |packed| {
            union.add_packed(packed, shuffle, source.staging)
        })
    }

    /// Lends `reader` a block that is not in the array: from this rank's files, or from another rank.
    fn read_packed(
        &self,
        (depth, block): (usize, Block),
        store: Option<&Store>,
        reader: impl FnOnce(&[u8]) -> Option<()>,
    ) -> Result<(), JobError> {
        match (&self.ball.stored, store) {
            (Some(stored), Some(store)) if stored.has(depth, block) => {
                stored.read((depth, block), store, reader)
            }
            _ => (self.remote.get(&block).and_then(|packed| reader(packed)))
                .ok_or_else(|| JobError::Failed(format!("block {block} is missing or malformed"))),
        }
    }

    /// Stores the union of `union` and the blocks `plain` as `block`, and counts its positions.
    fn merge(&self, block: Block, union: &Union, plain: &[Block]) -> u32 {
        let locked: [_; MAX_INPUTS] = array::from_fn(|at| {
            plain.get(at).map(|&block| self.ball.array.resident(self.ball.depth, block))
        });
        let inputs = locked.each_ref().map(|it| it.as_ref().map_or(union.words(), Resident::words));
        let count = plain.len() + usize::from(!union.words().is_empty());
        self.ball.array.merge(self.ball.depth + 1, block, &inputs[..count])
    }

    /// Visits the new positions in `words`. Empty `words` stand for a full block.
    fn list_new(
        &self,
        block: Block,
        words: &[u64],
        source: &mut Source,
        visit: &mut dyn FnMut(Index),
    ) -> Result<(), JobError> {
        let layout = &self.ball.array.layout;
        let mut list =
            |at, bits| set_bits(bits).for_each(|bit| visit(layout.index(block, at, bit)));
        let mut compare = |old: &[u64]| match (words, old) {
            ([], []) => (0..layout.block_words()).for_each(|at| list(at, layout.full_word())),
            ([], old) => differences(old, iter::repeat(layout.full_word()), &mut list),
            (words, []) => differences(words, iter::repeat(0), &mut list),
            (words, old) => differences(words, old.iter().copied(), &mut list),
        };
        let depth = self.last_depth();
        if !self.ball.table.is_stored(block) {
            compare(&[]);
        } else if self.ball.array.holds(depth, block) {
            compare(self.ball.array.resident(depth, block).words());
        } else {
            let reader =
                |packed: &[u8]| source.staging.unpack(layout.block_words(), packed).map(compare);
            self.read_packed((depth, block), source.store, reader)?;
        }
        Ok(())
    }

    /// Offers the `gain` new positions of a block to the sampler.
    fn sample(
        &self,
        (block, gain): (Block, u64),
        words: &[u64],
        source: &mut Source,
        sampler: &Sampler,
    ) -> Result<(), JobError> {
        let (depth, mut number) = (self.ball.depth + 1, 0);
        let mut drawn = sampler.draw(depth, &block.to_le_bytes(), gain);
        if drawn.is_empty() {
            return Ok(());
        }
        drawn.sort_by(|a, b| b.cmp(a));
        self.list_new(block, words, source, &mut |index| {
            if let Some((_, key)) = drawn.pop_if(|next| next.0 == number) {
                self.ball
                    .array
                    .layout
                    .labels(index)
                    .inspect(|labels| sampler.add(depth, key, labels));
            }
            number += 1;
        })
    }

    /// The radius of the newest ball that has the blocks being computed.
    fn last_depth(&self) -> usize {
        self.ball.depth + usize::from(self.ball.array.layout.alternates)
    }

    fn needs_last_version(&self, block: Block) -> bool {
        let (layout, table) = (&self.ball.array.layout, &*self.ball.table);
        let is_unchanged = |next| table.is_stored(next) && !table.has_changed(next);
        table.is_stored(block)
            && (!layout.alternates || layout.predecessors(block).any(is_unchanged))
    }

    /// Fetches every block that `blocks` need, in the order of the disk.
    fn fetch_inputs(&self, blocks: &[Block], store: &Store) -> Result<(), JobError> {
        let mut wanted = Vec::new();
        for &block in blocks {
            let sources = self.ball.table.sources(&self.ball.array.layout, block);
            // A version that stayed in the snapshot would later be loaded over the new version.
            if self.ball.table.is_stored(block) {
                wanted.push((self.last_depth(), block));
            }
            wanted.extend(sources.into_iter().map(|source| (self.ball.depth, source)));
        }
        wanted.retain(|&(depth, block)| self.ball.array.holds(depth, block));
        wanted.sort_unstable();
        wanted.dedup();
        wanted.into_iter().try_for_each(|(depth, block)| self.ball.fetch(depth, block, store))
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
