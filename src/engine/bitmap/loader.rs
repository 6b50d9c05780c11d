//! Loading a snapshot into memory lazily.
//!
//! A block comes into the array when a task first needs it, so a time slice that is too short to load everything
//! still makes progress.

use foldhash::HashMap;
use parking_lot::Mutex;

use super::array::Array;
use super::block::Block;
use super::kernel;
use super::packing::Staging;
use super::stored::StoredBlocks;
use crate::job::JobError;
use crate::store::Store;

/// The blocks that a snapshot has for the array.
pub struct Loader {
    stored: StoredBlocks,
    /// For each block, by the parity of its ball's radius: its count, until the block is in the array.
    counts: HashMap<(usize, Block), Mutex<Option<u32>>>,
}

impl Loader {
    /// `count` gives the positions that a block of `stored` must have.
    pub fn new(stored: StoredBlocks, count: impl Fn(usize, Block) -> u32) -> Self {
        let counts =
            stored.blocks().map(|key @ (side, block)| (key, Some(count(side, block)).into()));
        Self { counts: counts.collect(), stored }
    }

    /// Brings a block of the ball of radius `depth` into the array, if it is only in the snapshot. Call this
    /// before any other use of the block.
    pub fn load(
        &self,
        array: &Array,
        depth: usize,
        block: Block,
        store: &Store,
    ) -> Result<(), JobError> {
        let Some(mut waiting) = self.counts.get(&(depth % 2, block)).map(Mutex::lock) else {
            return Ok(());
        };
        let Some(count) = *waiting else { return Ok(()) };
        self.stored.read((depth, block), store, |packed| {
            let mut staging = Staging::default();
            let words = staging
                .unpack(array.layout.block_words(), packed)
                .filter(|it| kernel::count(it) == count)?;
            Some(array.merge(depth, block, &[words]))
        })?;
        *waiting = None;
        Ok(())
    }
}
