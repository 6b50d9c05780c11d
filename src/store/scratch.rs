//! A file that stands in for memory.
//!
//! The file is allocated in full when it is made. Reads go through short-lived mappings, but writes
//! are ordinary calls. So a full disk is an error and never a SIGBUS, even where the file system
//! copies on write. No checkpoint names the file: it goes when dropped, or after a crash at the
//! next start. Reading a segment takes the checksum that its write returned.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{Advice, MmapOptions};
use xxhash_rust::xxh3::xxh3_64;

use super::budget::DiskBudget;
use super::disk::prefault;
use super::layout::{TEMPORARY, data_path};
use super::{Disk, FileName, Result, Store, StoreError};

/// Writes of whole pages spare the kernel from reading what they replace.
const PAGE_BYTES: usize = 4096;
/// About how much may wait in memory to be written. More lets the disk work in longer runs, but
/// these pages count against the memory limit and cannot be reclaimed.
const WRITE_BEHIND_BYTES: u64 = 32 << 20;

/// A row of segments of one size, which threads read and write at once.
pub(crate) struct ScratchFile {
    file: File,
    path: PathBuf,
    name: FileName,
    segments: u64,
    segment_bytes: u64,
    written: AtomicU64,
    disk: Arc<dyn Disk>,
    budget: Arc<DiskBudget>,
}

/// The length and the checksum of what one write put in a segment.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SegmentChecksum {
    bytes: usize,
    hash: u64,
}

impl ScratchFile {
    /// The disk that `segments` segments take, if each must hold `bytes`.
    pub fn size(segments: u64, bytes: usize) -> u64 {
        segments * bytes.next_multiple_of(PAGE_BYTES) as u64
    }

    /// Allocates `segments` segments that can each hold `bytes`.
    pub fn create(store: &Store, segments: u64, bytes: usize) -> Result<Self> {
        let name = store.new_name("scratch");
        let path = data_path(store.dir(), &name, TEMPORARY);
        let (disk, budget) = (store.disk.clone(), store.budget.clone());
        let size = Self::size(segments, bytes);
        budget.claim(size)?;
        let file = disk.create(&path).inspect_err(|_| budget.release(size));
        let file = file.map_err(StoreError::at(&path))?;
        let (segment_bytes, written) = (Self::size(1, bytes), AtomicU64::new(0));
        let scratch = Self { file, path, name, segments, segment_bytes, written, disk, budget };
        let allocated = scratch.disk.allocate(&scratch.file, segments * segment_bytes);
        allocated.map_err(StoreError::at(&scratch.path))?;
        Ok(scratch)
    }

    /// Replaces what a segment holds by `bytes`, which it pads to a whole page.
    ///
    /// # Panics
    /// If there is no such segment, or the bytes do not fit in it.
    pub fn write(&self, segment: u64, bytes: &mut Vec<u8>) -> Result<SegmentChecksum> {
        assert!(segment < self.segments && bytes.len() as u64 <= self.segment_bytes);
        let checksum = SegmentChecksum { bytes: bytes.len(), hash: xxh3_64(bytes) };
        bytes.resize(bytes.len().next_multiple_of(PAGE_BYTES), 0);
        let length = bytes.len() as u64;
        self.budget.count_written(length);
        let mut result = self.disk.write_at(&self.file, bytes, segment * self.segment_bytes);
        let waiting = self.written.fetch_add(length, Relaxed) % WRITE_BEHIND_BYTES + length;
        if waiting >= WRITE_BEHIND_BYTES {
            result = result.and_then(|()| system::write_behind(&self.file));
        }
        result.map(|()| checksum).map_err(StoreError::at(&self.path))
    }

    /// Asks the disk to start on a segment that will soon be read.
    pub fn prefetch(&self, segment: u64, checksum: SegmentChecksum) {
        system::read_ahead(&self.file, segment * self.segment_bytes, checksum.bytes);
    }

    /// Lends `reader` the bytes of the write that gave `checksum`, once the bytes have been checked.
    ///
    /// # Safety
    /// The segment must not be written until this returns.
    pub unsafe fn read<T>(
        &self,
        segment: u64,
        checksum: SegmentChecksum,
        reader: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let offset = segment * self.segment_bytes;
        let length = self.file.metadata().map_err(StoreError::at(&self.path))?.len();
        if length < offset + checksum.bytes as u64 {
            return Err(self.damage("it is cut short"));
        }
        // SAFETY: the caller keeps this process's writes away, and the lock on the run directory
        // those of others.
        let map = unsafe { MmapOptions::new().offset(offset).len(checksum.bytes).map(&self.file) };
        let map = map.map_err(StoreError::at(&self.path))?;
        // Reading around a segment would fetch the unused ends of its neighbours.
        let _ = map.advise(Advice::Random);
        prefault(&map, &map).map_err(StoreError::at(&self.path))?;
        if xxh3_64(&map) != checksum.hash {
            return Err(self.damage("a segment fails its checksum"));
        }
        Ok(reader(&map))
    }

    fn damage(&self, reason: &'static str) -> StoreError {
        StoreError::Damaged { path: self.path.clone(), name: self.name.clone(), reason }
    }
}

impl Drop for ScratchFile {
    fn drop(&mut self) {
        // What cannot be deleted now is deleted when the directory is next opened.
        let _ = self.disk.remove(&self.path);
        self.budget.release(self.segments * self.segment_bytes);
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;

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
    use std::fs::File;
    use std::io;

    pub fn read_ahead(_: &File, _: u64, _: usize) {}

    pub fn write_behind(_: &File) -> io::Result<()> {
        Ok(())
    }
}
