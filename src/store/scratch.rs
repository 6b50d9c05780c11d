//! A file that stands in for memory.
//!
//! It is allocated in full when it is made. It is read through short-lived mappings but written
//! with ordinary calls, so a full disk is an error and never a SIGBUS, even where the file system
//! copies on write. No checkpoint names it: it goes when it is dropped, or in the sweep after a
//! crash. What is written must be given back with its checksum to be read.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{Mmap, MmapOptions};
use xxhash_rust::xxh3::xxh3_64;

use super::{Disk, FileName, Space, Store, StoreError};

/// Writes of whole pages spare the kernel from reading what they replace.
const PAGE_BYTES: usize = 4096;
/// About how much may wait in memory to be written. More lets the disk work in longer runs, but
/// these pages count against the memory limit and cannot be reclaimed.
const WRITE_BEHIND_BYTES: u64 = 32 << 20;

/// A row of slots of one size, which threads read and write at once.
pub struct ScratchFile {
    file: File,
    path: PathBuf,
    name: FileName,
    slots: u64,
    slot_bytes: u64,
    written: AtomicU64,
    disk: Arc<dyn Disk>,
    space: Arc<Space>,
}

/// What one write put in a slot.
#[derive(Debug, Clone, Copy, Default)]
pub struct Receipt {
    bytes: usize,
    checksum: u64,
}

impl ScratchFile {
    /// The disk that `slots` slots take, if each must hold `bytes`.
    pub fn size(slots: u64, bytes: usize) -> u64 {
        slots * bytes.next_multiple_of(PAGE_BYTES) as u64
    }

    /// Allocates `slots` slots that can each hold `bytes`.
    pub fn create(store: &Store, slots: u64, bytes: usize) -> Result<Self, StoreError> {
        let name = store.new_name("scratch");
        let path = store.home().temporary_path(&name);
        let (disk, space) = store.lend();
        space.require(Self::size(slots, bytes))?;
        let file = disk.create(&path).map_err(StoreError::at(&path))?;
        space.count_used(Self::size(slots, bytes));
        let (slot_bytes, written) = (Self::size(1, bytes), AtomicU64::new(0));
        let scratch = Self { file, path, name, slots, slot_bytes, written, disk, space };
        let allocated = scratch.disk.allocate(&scratch.file, slots * slot_bytes);
        allocated.map_err(StoreError::at(&scratch.path))?;
        Ok(scratch)
    }

    /// Replaces what a slot holds by `bytes`, which it pads to a whole page.
    ///
    /// # Panics
    /// If there is no such slot, or the bytes do not fit in it.
    pub fn write(&self, slot: u64, bytes: &mut Vec<u8>) -> Result<Receipt, StoreError> {
        assert!(slot < self.slots && bytes.len() as u64 <= self.slot_bytes);
        let receipt = Receipt { bytes: bytes.len(), checksum: xxh3_64(bytes) };
        bytes.resize(bytes.len().next_multiple_of(PAGE_BYTES), 0);
        let length = bytes.len() as u64;
        self.space.count_written(length);
        let mut result = self.disk.write_at(&self.file, bytes, slot * self.slot_bytes);
        if self.written.fetch_add(length, Relaxed) % WRITE_BEHIND_BYTES + length
            >= WRITE_BEHIND_BYTES
        {
            result = result.and_then(|()| system::write_behind(&self.file));
        }
        result.map(|()| receipt).map_err(StoreError::at(&self.path))
    }

    /// Asks the disk to start on a slot that will soon be read.
    pub fn prefetch(&self, slot: u64, receipt: Receipt) {
        system::read_ahead(&self.file, slot * self.slot_bytes, receipt.bytes);
    }

    /// Lends `reader` the bytes of the write that gave `receipt`, once they have passed its checksum.
    ///
    /// # Safety
    /// The slot must not be written until this returns.
    pub unsafe fn read<T>(
        &self,
        slot: u64,
        receipt: Receipt,
        reader: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, StoreError> {
        let offset = slot * self.slot_bytes;
        let length = self.file.metadata().map_err(StoreError::at(&self.path))?.len();
        if length < offset + receipt.bytes as u64 {
            return Err(self.damage("it is cut short"));
        }
        // SAFETY: the caller keeps this process's writes away, and the lock on the run directory
        // those of others.
        let map = unsafe { MmapOptions::new().offset(offset).len(receipt.bytes).map(&self.file) };
        let map = map.and_then(system::load).map_err(StoreError::at(&self.path))?;
        if xxh3_64(&map) != receipt.checksum {
            return Err(self.damage("a slot fails its checksum"));
        }
        Ok(reader(&map))
    }

    fn damage(&self, reason: &'static str) -> StoreError {
        StoreError::Damaged { path: self.path.clone(), name: self.name.clone(), reason }
    }
}

impl Drop for ScratchFile {
    fn drop(&mut self) {
        // What cannot be deleted now is swept when the directory is next opened.
        let _ = self.disk.remove(&self.path);
        self.space.release(self.slots * self.slot_bytes);
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::os::fd::AsRawFd;

    use memmap2::Advice;

    use super::{File, Mmap, io};

    /// Reads the pages now, so that a failing disk gives an error instead of a signal.
    pub fn load(map: Mmap) -> io::Result<Mmap> {
        // Reading around a slot would fetch the unused ends of its neighbours.
        map.advise(Advice::Random)?;
        match map.advise(Advice::PopulateRead) {
            Err(error) if error.raw_os_error() == Some(libc::EFAULT) => {
                Err(io::Error::from_raw_os_error(libc::EIO))
            }
            // Kernels before 5.14 lack this advice, and load the pages as they are touched.
            _ => Ok(map),
        }
    }

    pub fn read_ahead(file: &File, offset: u64, bytes: usize) {
        // The kernel cuts a longer request to the device's read-ahead, which is this by default.
        const MOST: usize = 128 << 10;
        for start in (0..bytes).step_by(MOST) {
            let (offset, length) = ((offset + start as u64) as _, MOST.min(bytes - start) as _);
            // SAFETY: the descriptor is open, and the call touches no memory.
            unsafe {
                libc::posix_fadvise(file.as_raw_fd(), offset, length, libc::POSIX_FADV_WILLNEED)
            };
        }
    }

    /// Waits for the writes that the last call started, and starts those made since.
    pub fn write_behind(file: &File) -> io::Result<()> {
        let flags = libc::SYNC_FILE_RANGE_WAIT_BEFORE | libc::SYNC_FILE_RANGE_WRITE;
        // SAFETY: the descriptor is open, and the call touches no memory.
        if unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, flags) } == 0 {
            return Ok(());
        }
        let error = io::Error::last_os_error();
        if error.kind() == io::ErrorKind::Unsupported { Ok(()) } else { Err(error) }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{File, Mmap, io};

    pub fn load(map: Mmap) -> io::Result<Mmap> {
        Ok(map)
    }

    pub fn read_ahead(_: &File, _: u64, _: usize) {}

    pub fn write_behind(_: &File) -> io::Result<()> {
        Ok(())
    }
}
