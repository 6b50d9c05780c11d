//! Keeping a run within its disk budget, and off the disk's last bytes.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Result, StoreError};

/// Left free for the last checkpoint and for other programs; a fiftieth of a smaller disk.
const RESERVE_BYTES: u64 = 256 << 20;
/// The most that is written between two looks at the free space, each a round trip on NFS.
const MAX_UNCHECKED_BYTES: u64 = 64 << 20;

/// The disk that one rank's files take, and may take.
#[derive(Debug, Default)]
pub(crate) struct DiskBudget {
    dir: PathBuf,
    limit: u64,
    used: AtomicU64,
    written: AtomicU64,
    /// How much more may be written before the next look at the free space.
    unchecked: AtomicU64,
}

impl DiskBudget {
    pub(super) fn new(dir: &Path, limit: Option<u64>) -> Self {
        Self { dir: dir.to_owned(), limit: limit.unwrap_or(u64::MAX), ..Self::default() }
    }

    /// The bytes that the files take now.
    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    /// The bytes written since the directory was opened.
    pub fn written(&self) -> u64 {
        self.written.load(Relaxed)
    }

    /// How many more bytes the budget and the disk allow.
    pub fn room(&self) -> u64 {
        self.limit.saturating_sub(self.used()).min(self.free())
    }

    /// Counts `bytes` more as used, if the budget and the disk allow them.
    pub(super) fn claim(&self, bytes: u64) -> Result<()> {
        self.require(bytes).map(|()| self.count_used(bytes))
    }

    /// Fails as a write of `bytes` more would.
    pub fn require(&self, bytes: u64) -> Result<()> {
        if self.unchecked.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_err() {
            let left = self.free().checked_sub(bytes);
            let left = left.ok_or_else(|| StoreError::DiskFull { path: self.dir.clone() })?;
            // A small part of what is left, since other ranks and programs write too.
            self.unchecked.store(MAX_UNCHECKED_BYTES.min(left / 256), Relaxed);
        }
        if self.used().saturating_add(bytes) > self.limit {
            return Err(StoreError::OverBudget { path: self.dir.clone(), budget: self.limit });
        }
        Ok(())
    }

    pub(super) fn count_used(&self, bytes: u64) {
        self.used.fetch_add(bytes, Relaxed);
    }

    pub(super) fn count_written(&self, bytes: u64) {
        self.written.fetch_add(bytes, Relaxed);
    }

    pub(super) fn release(&self, bytes: u64) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    /// A file system that cannot tell is taken to have room; its writes will say otherwise.
    fn free(&self) -> u64 {
        let known = fs4::statvfs(&self.dir).ok().filter(|stats| stats.total_space() > 0);
        let Some(stats) = known else { return u64::MAX };
        stats.available_space().saturating_sub(RESERVE_BYTES.min(stats.total_space() / 50))
    }
}
