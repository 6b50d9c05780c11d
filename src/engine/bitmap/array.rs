//! This rank's blocks, for a search in memory.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};
use std::{io, slice};

use bytesize::ByteSize;
use memmap2::{MmapMut, MmapRaw};

use super::block::Block;
use super::layout::Layout;
use super::merge::merge;
use crate::job::JobError;
use crate::store::map_pages;

const NO_ENTRY: u32 = u32::MAX;

/// The layout, and the two sides that hold the balls of even and of odd radius.
pub struct Array {
    pub layout: Arc<Layout>,
    sides: [Side; 2],
}

/// Each block that the side holds has an entry, in the order of the sweep.
struct Side {
    entries: Vec<u32>,
    locks: Vec<RwLock<()>>,
    memory: MmapRaw,
}

impl Array {
    /// Reserves memory for `blocks`, which are in order. A search on disk has an array of no blocks.
    pub fn new(layout: Arc<Layout>, blocks: &[Block]) -> Result<Self, JobError> {
        let side = |side| {
            let (mut entries, mut locks) =
                (vec![NO_ENTRY; blocks.last().map_or(0, |&last| last as usize + 1)], Vec::new());
            for &block in blocks.iter().filter(|&&block| layout.is_on_side(block, side)) {
                entries[block as usize] = locks.len() as u32;
                locks.push(RwLock::default());
            }
            let memory = map_memory(locks.len() as u64 * layout.block_bytes())?.into();
            Ok::<_, JobError>(Side { entries, locks, memory })
        };
        Ok(Self { sides: [side(0)?, side(1)?], layout })
    }

    /// Whether the array has room for the block of the ball of radius `depth`.
    pub fn holds(&self, depth: usize, block: Block) -> bool {
        self.sides[depth % 2].entries.get(block as usize).is_some_and(|&entry| entry != NO_ENTRY)
    }

    /// Locks a block against writes, until the result is dropped.
    pub fn resident(&self, depth: usize, block: Block) -> Resident<'_> {
        let (lock, address) = self.locate(depth, block);
        let _guard = lock.read().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the entry is inside the mapping, and its lock is held as long as the slice.
        let words = unsafe { slice::from_raw_parts(address, self.layout.block_words()) };
        Resident { words, _guard }
    }

    /// Replaces a block by the union of `inputs`, and counts its positions.
    pub fn merge(&self, depth: usize, block: Block, inputs: &[&[u64]]) -> u32 {
        let (lock, address) = self.locate(depth, block);
        let _guard = lock.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the entry is inside the mapping, and its lock is held for writing.
        merge(unsafe { slice::from_raw_parts_mut(address, self.layout.block_words()) }, inputs)
    }

    fn locate(&self, depth: usize, block: Block) -> (&RwLock<()>, *mut u64) {
        let side = &self.sides[depth % 2];
        let entry = side.entries[block as usize] as usize;
        (
            &side.locks[entry],
            side.memory.as_mut_ptr().cast::<u64>().wrapping_add(entry * self.layout.block_words()),
        )
    }
}

/// A block in memory, locked for reading.
pub struct Resident<'a> {
    words: &'a [u64],
    _guard: RwLockReadGuard<'a, ()>,
}

impl Resident<'_> {
    pub fn words(&self) -> &[u64] {
        self.words
    }
}

/// Memory that holds zeros, and costs nothing until it is touched.
pub fn map_memory(bytes: u64) -> Result<MmapMut, JobError> {
    let length = usize::try_from(bytes).map_err(io::Error::other);
    length.and_then(map_pages).map_err(|error| {
        let size = ByteSize(bytes);
        JobError::Failed(format!("cannot map {size} of memory ({error}); lower --memory"))
    })
}
