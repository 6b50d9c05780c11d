//! The newest complete ball, as tasks see it.

use std::sync::Arc;

use super::array::{Array, Staging};
use super::block::Block;
use super::loader::Loader;
use super::snapshot::{BlockFile, BlockWriter};
use super::table::{BlockTable, Count};
use crate::job::{JobError, TaskContext};
use crate::store::Store;

/// The ball of radius `depth`, and the side of the array that the next ball is written to.
#[derive(Clone)]
pub struct Ball {
    pub array: Arc<Array>,
    pub table: Arc<BlockTable>,
    pub loader: Arc<Loader>,
    pub depth: usize,
}

impl Ball {
    /// The ball of radius 0, with no positions yet.
    pub fn empty(array: Array) -> Self {
        let table = Arc::new(BlockTable::new(&array.layout));
        Self { array: Arc::new(array), table, loader: Arc::default(), depth: 0 }
    }

    /// Puts the starts into an empty ball.
    pub fn add_starts(&mut self) -> Result<(), JobError> {
        let Self { array, table, .. } = self;
        for starts in array.layout.starts().chunk_by(|a, b| a.block == b.block) {
            let (block, mut words) = (starts[0].block, vec![0; array.layout.block_words()]);
            starts.iter().for_each(|start| words[start.word] |= 1 << start.bit);
            if array.holds(0, block) {
                array.write(0, (block, starts.len() as u32), &words, &mut Staging::default())?;
            }
            Arc::make_mut(table).update([(block, starts.len() as u32)]);
        }
        Ok(())
    }

    /// Becomes the next ball, after a sweep that has computed blocks with these `counts`.
    pub fn grow(&mut self, counts: impl IntoIterator<Item = Count>) {
        let table = Arc::make_mut(&mut self.table);
        table.end_sweep(&self.array.layout, self.depth);
        table.update(counts);
        self.depth += 1;
    }

    /// Gets a block of the ball of radius `depth` ready to be read from the array.
    pub fn fetch(&self, depth: usize, block: Block, store: &Store) -> Result<(), JobError> {
        self.loader.load(&self.array, depth, block, store)?;
        self.array.prefetch(depth, block);
        Ok(())
    }

    /// Loads into both sides each of `blocks` that is still only in the snapshot.
    pub fn load(&self, blocks: &[Block], context: TaskContext) -> Result<(), JobError> {
        let load = |side, block| self.loader.load(&self.array, side, block, context.store);
        for &block in blocks {
            context.stop.check()?;
            load(0, block)?;
            load(1, block)?;
        }
        Ok(())
    }

    /// Writes `blocks` to a file. Each block comes from the ball of radius `depth`, or from the other side if
    /// that ball's side lacks the block.
    pub fn save(
        &self,
        depth: usize,
        blocks: &[Count],
        context: TaskContext,
    ) -> Result<BlockFile, JobError> {
        let layout = &self.array.layout;
        let is_stored = |&&(_, count): &&Count| count < layout.capacity();
        let (mut writer, mut packed) = (BlockWriter::new(context.store, depth)?, Vec::new());
        for (at, count) in blocks.iter().enumerate() {
            context.stop.check()?;
            // Fetching one block ahead keeps the disk busy, and takes little memory.
            for &(block, _) in blocks[at..].iter().take(2).filter(is_stored) {
                self.fetch(layout.depth_with(block, depth), block, context.store)?;
            }
            packed.clear();
            if is_stored(&count) {
                self.array.pack(layout.depth_with(count.0, depth), *count, &mut packed)?;
            }
            writer.add(*count, &packed)?;
        }
        writer.finish()
    }
}
