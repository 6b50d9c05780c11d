//! The newest complete ball, as tasks see it.

use std::sync::Arc;

use super::array::Array;
use super::block::Block;
use super::loader::Loader;
use super::packing::pack;
use super::snapshot::{BlockFile, BlockWriter};
use super::stored::StoredBlocks;
use super::table::{BlockTable, Count};
use crate::job::{JobError, TaskContext};
use crate::store::Store;

/// The ball of radius `depth`. In memory, the array also has the side that the next ball is written to.
#[derive(Clone)]
pub struct Ball {
    pub array: Arc<Array>,
    pub table: Arc<BlockTable>,
    /// After a resume in memory, the blocks that may not be in the array yet.
    pub loader: Option<Arc<Loader>>,
    /// On disk, this rank's blocks.
    pub stored: Option<Arc<StoredBlocks>>,
    pub depth: usize,
}

impl Ball {
    /// The ball of radius 0, with no positions yet.
    pub fn empty(array: Array) -> Self {
        let table = Arc::new(BlockTable::new(&array.layout));
        Self { array: Arc::new(array), table, loader: None, stored: None, depth: 0 }
    }

    /// Puts the starts into an empty ball. Returns the blocks that have starts, with their words.
    pub fn add_starts(&mut self) -> Vec<(Count, Vec<u64>)> {
        let (array, mut blocks) = (&self.array, Vec::new());
        for starts in array.layout.starts().chunk_by(|a, b| a.block == b.block) {
            let (block, mut words) = (starts[0].block, vec![0; array.layout.block_words()]);
            starts.iter().for_each(|start| words[start.word] |= 1 << start.bit);
            if array.holds(0, block) {
                array.merge(0, block, &[&words]);
            }
            blocks.push(((block, starts.len() as u32), words));
        }
        Arc::make_mut(&mut self.table).update(blocks.iter().map(|&(count, _)| count));
        blocks
    }

    /// Becomes the next ball, after a sweep that has computed blocks with these `counts`.
    pub fn grow(&mut self, counts: impl IntoIterator<Item = Count>) {
        let table = Arc::make_mut(&mut self.table);
        table.end_sweep(&self.array.layout, self.depth);
        table.update(counts);
        self.depth += 1;
    }

    /// Whether this rank has a block of the ball of radius `depth` that is neither empty nor full.
    pub fn holds(&self, depth: usize, block: Block) -> bool {
        self.array.holds(depth, block)
            || self.stored.as_ref().is_some_and(|it| it.has(depth, block))
    }

    /// Brings a block of the ball of radius `depth` into the array, if a resume has left it in the snapshot.
    pub fn fetch(&self, depth: usize, block: Block, store: &Store) -> Result<(), JobError> {
        self.loader.as_ref().map_or(Ok(()), |loader| loader.load(&self.array, depth, block, store))
    }

    /// Appends the packed form of a block of the ball of radius `depth`.
    pub fn pack(
        &self,
        depth: usize,
        (block, count): Count,
        store: &Store,
        bytes: &mut Vec<u8>,
    ) -> Result<(), JobError> {
        if let Some(stored) = &self.stored {
            return stored.read((depth, block), store, |packed| {
                bytes.extend_from_slice(packed);
                Some(())
            });
        }
        self.fetch(depth, block, store)?;
        pack(&self.array.layout, self.array.resident(depth, block).words(), count, bytes);
        Ok(())
    }

    /// Loads into both sides each of `blocks` that is still only in the snapshot.
    pub fn load(&self, blocks: &[Block], context: TaskContext) -> Result<(), JobError> {
        for &block in blocks {
            context.stop.check()?;
            self.fetch(0, block, context.store)?;
            self.fetch(1, block, context.store)?;
        }
        Ok(())
    }

    /// Writes `blocks` from memory to a file. Each block comes from the ball of radius `depth`, or from the other
    /// side if that ball's side lacks the block.
    pub fn save(
        &self,
        depth: usize,
        blocks: &[Count],
        context: TaskContext,
    ) -> Result<BlockFile, JobError> {
        let layout = &self.array.layout;
        let mut writer = BlockWriter::new(context.store, layout, depth)?;
        for &count in blocks {
            context.stop.check()?;
            let depth = layout.depth_with(count.0, depth);
            writer.add(count, |packed| self.pack(depth, count, context.store, packed))?;
        }
        writer.finish()
    }
}
