//! Keeping a run within its disk budget, and off the disk's last bytes.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::StoreError;

/// Left free for the last checkpoint and for other programs; a fiftieth of a smaller disk.
const RESERVE_BYTES: u64 = 256 << 20;

/// The disk that one process's files take.
#[derive(Debug)]
pub struct Space {
    dir: PathBuf,
    budget: Option<u64>,
    used: AtomicU64,
    written: AtomicU64,
}

impl Space {
    pub(super) fn new(dir: PathBuf, budget: Option<u64>) -> Self {
        Self { dir, budget, used: AtomicU64::new(0), written: AtomicU64::new(0) }
    }

    /// The bytes that the run's files take now.
    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    /// The bytes written since the directory was opened.
    pub fn written(&self) -> u64 {
        self.written.load(Relaxed)
    }

    /// How many more bytes the budget and the disk allow.
    pub fn room(&self) -> u64 {
        let in_budget = self.budget.map_or(u64::MAX, |budget| budget.saturating_sub(self.used()));
        in_budget.min(self.free())
    }

    /// Fails as a write of `bytes` more would.
    pub fn require(&self, bytes: u64) -> Result<(), StoreError> {
        if let Some(budget) = self.budget.filter(|&b| self.used().saturating_add(bytes) > b) {
            return Err(StoreError::OverBudget { path: self.dir.clone(), budget });
        }
        if bytes > self.free() {
            return Err(StoreError::DiskFull { path: self.dir.clone() });
        }
        Ok(())
    }

    pub(super) fn claim(&self, bytes: u64) -> Result<(), StoreError> {
        self.require(bytes)?;
        self.count_used(bytes);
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
        known.map_or(u64::MAX, |stats| {
            stats.available_space().saturating_sub(RESERVE_BYTES.min(stats.total_space() / 50))
        })
    }
}
