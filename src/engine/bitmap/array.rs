//! This rank's blocks: in mapped memory as far as the budget goes, and then in a file.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::{io, slice};

use bytesize::ByteSize;
use memmap2::{MmapMut, MmapRaw};

use super::block::Block;
use super::footprint::Placement;
use super::layout::Layout;
use super::merge::merge;
use super::packing::{max_bytes, pack, unpack};
use super::table::Count;
use crate::job::JobError;
use crate::store::{ScratchFile, SegmentChecksum, Store};

const NO_ENTRY: u32 = u32::MAX;

/// The layout, and the two sides that hold the balls of even and of odd radius.
pub struct Array {
    pub layout: Arc<Layout>,
    sides: [Side; 2],
}

/// Each block that this rank owns and the search can reach has an entry, in the order of the sweep.
struct Side {
    entries: Vec<u32>,
    /// For each entry, a lock. For an entry in the file, the lock holds the checksum of the last write.
    guards: Vec<RwLock<SegmentChecksum>>,
    /// The first entries, as plain words.
    memory: MmapRaw,
    resident: usize,
    /// The other entries, packed.
    file: Option<ScratchFile>,
}

/// A thread's buffers for blocks on their way to and from their packed form.
#[derive(Default)]
pub struct Staging {
    words: Vec<u64>,
    bytes: Vec<u8>,
}

impl Staging {
    /// The words of a packed block; `None` if `packed` is malformed.
    pub fn unpack(&mut self, layout: &Layout, packed: &[u8]) -> Option<&[u64]> {
        self.words.resize(layout.block_words(), 0);
        unpack(packed, &mut self.words).map(|()| &self.words[..])
    }
}

impl Array {
    /// Takes all the disk that the array will need, and reserves its memory.
    pub fn new(layout: Layout, sides: &[Placement; 2], store: &Store) -> Result<Self, JobError> {
        let side = |placement: &Placement| {
            let (blocks, bytes) = (placement.spilled(), max_bytes(layout.block_words()));
            let file = (blocks > 0).then(|| ScratchFile::create(store, blocks, bytes));
            Side::new(&layout, placement, file.transpose()?)
        };
        Ok(Self { sides: [side(&sides[0])?, side(&sides[1])?], layout: layout.into() })
    }

    /// An array that has every block in memory.
    pub fn in_memory(layout: Arc<Layout>) -> Result<Self, JobError> {
        let side = |side| {
            let blocks = Vec::from_iter(layout.blocks().filter(|&it| layout.is_on_side(it, side)));
            Side::new(&layout, &Placement { resident: blocks.len(), blocks }, None)
        };
        Ok(Self { sides: [side(0)?, side(1)?], layout })
    }

    /// Whether this rank has the block for the ball of radius `depth`.
    pub fn holds(&self, depth: usize, block: Block) -> bool {
        self.sides[depth % 2].entries.get(block as usize).is_some_and(|&entry| entry != NO_ENTRY)
    }

    /// Whether some of the array is in a file.
    pub fn is_spilled(&self) -> bool {
        self.sides.iter().any(|side| side.file.is_some())
    }

    /// Asks the disk for a block that will soon be read. Does nothing for a block in memory.
    pub fn prefetch(&self, depth: usize, block: Block) {
        let (side, entry) = self.locate(depth, block);
        if let Some((file, place)) = side.in_file(entry) {
            file.prefetch(place, *side.lock(entry));
        }
    }

    /// Whether this rank has the block in memory.
    pub fn is_resident(&self, depth: usize, block: Block) -> bool {
        let (side, entry) = self.locate(depth, block);
        entry < side.resident
    }

    /// Locks a block that is in memory against writes, until the result is dropped.
    pub fn resident(&self, depth: usize, block: Block) -> Resident<'_> {
        let ((side, entry), length) = (self.locate(depth, block), self.layout.block_words());
        let _guard = side.lock(entry);
        // SAFETY: the entry is inside the mapping, and its lock is held as long as the slice.
        let words = unsafe { slice::from_raw_parts(side.address(entry, length), length) };
        Resident { words, _guard }
    }

    /// Replaces a block that is in memory by the union of `inputs`, and counts its positions.
    pub fn merge(&self, depth: usize, block: Block, inputs: &[&[u64]]) -> u32 {
        let ((side, entry), length) = (self.locate(depth, block), self.layout.block_words());
        let _guard = side.lock_to_write(entry);
        // SAFETY: the entry is inside the mapping, and its lock is held for writing.
        let target = unsafe { slice::from_raw_parts_mut(side.address(entry, length), length) };
        merge(target, inputs)
    }

    /// Calls `reader` with a block that has been written.
    pub fn read<T>(
        &self,
        depth: usize,
        block: Block,
        staging: &mut Staging,
        reader: impl FnOnce(&[u64]) -> T,
    ) -> Result<T, JobError> {
        let (side, entry) = self.locate(depth, block);
        let Some((file, _)) = side.in_file(entry) else {
            return Ok(reader(self.resident(depth, block).words()));
        };
        let words = side.read_file(file, entry, |packed| staging.unpack(&self.layout, packed))?;
        words.map(reader).ok_or_else(|| malformed(block))
    }

    /// Appends the packed form of a block that has been written, and has `count` positions.
    pub fn pack(
        &self,
        depth: usize,
        (block, count): Count,
        bytes: &mut Vec<u8>,
    ) -> Result<(), JobError> {
        let (side, entry) = self.locate(depth, block);
        match side.in_file(entry) {
            Some((file, _)) => {
                side.read_file(file, entry, |packed| bytes.extend_from_slice(packed))?
            }
            None => pack(&self.layout, self.resident(depth, block).words(), count, bytes),
        }
        Ok(())
    }

    /// Replaces a block by `words`, which hold `count` positions.
    pub fn write(
        &self,
        depth: usize,
        (block, count): Count,
        words: &[u64],
        staging: &mut Staging,
    ) -> Result<(), JobError> {
        let (side, entry) = self.locate(depth, block);
        if let Some((file, place)) = side.in_file(entry) {
            staging.bytes.clear();
            pack(&self.layout, words, count, &mut staging.bytes);
            let mut receipt = side.lock_to_write(entry);
            *receipt = file.write(place, &mut staging.bytes)?;
        } else {
            self.merge(depth, block, &[words]);
        }
        Ok(())
    }

    fn locate(&self, depth: usize, block: Block) -> (&Side, usize) {
        let side = &self.sides[depth % 2];
        (side, side.entries[block as usize] as usize)
    }
}

/// A block in memory, locked for reading.
pub struct Resident<'a> {
    words: &'a [u64],
    _guard: RwLockReadGuard<'a, SegmentChecksum>,
}

impl Resident<'_> {
    pub fn words(&self) -> &[u64] {
        self.words
    }
}

/// The error for a block that passed its checksum and yet is not a packed block.
pub fn malformed(block: Block) -> JobError {
    JobError::Failed(format!("block {block} of the array cannot be unpacked; check the memory"))
}

impl Side {
    fn new(
        layout: &Layout,
        placement: &Placement,
        file: Option<ScratchFile>,
    ) -> Result<Self, JobError> {
        let mut entries = vec![NO_ENTRY; layout.blocks().len()];
        for (entry, &block) in (0..).zip(&placement.blocks) {
            entries[block as usize] = entry;
        }
        let bytes = placement.resident as u64 * layout.block_bytes();
        Ok(Self {
            entries,
            guards: placement.blocks.iter().map(|_| RwLock::default()).collect(),
            memory: map_memory(bytes)?.into(),
            resident: placement.resident,
            file,
        })
    }

    fn lock(&self, entry: usize) -> RwLockReadGuard<'_, SegmentChecksum> {
        self.guards[entry].read().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock_to_write(&self, entry: usize) -> RwLockWriteGuard<'_, SegmentChecksum> {
        self.guards[entry].write().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_file<T>(
        &self,
        file: &ScratchFile,
        entry: usize,
        reader: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, JobError> {
        let receipt = self.lock(entry);
        // SAFETY: the entry's lock is held, so nothing writes the entry.
        Ok(unsafe { file.read((entry - self.resident) as u64, *receipt, reader) }?)
    }

    fn in_file(&self, entry: usize) -> Option<(&ScratchFile, u64)> {
        Some((self.file.as_ref()?, entry.checked_sub(self.resident)? as u64))
    }

    fn address(&self, entry: usize, length: usize) -> *mut u64 {
        assert!(entry < self.resident);
        self.memory.as_mut_ptr().cast::<u64>().wrapping_add(entry * length)
    }
}

/// Memory that holds zeros, and costs nothing until it is touched.
pub fn map_memory(bytes: u64) -> Result<MmapMut, JobError> {
    let length = usize::try_from(bytes).map_err(io::Error::other);
    let memory = length.and_then(MmapMut::map_anon).map_err(|error| {
        let size = ByteSize(bytes);
        JobError::Failed(format!("cannot map {size} of memory ({error}); lower --memory"))
    })?;
    // Huge pages are only faster, so a kernel without them is no error.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}
