//! Fitting the array into the budgets.

use super::allowance::{Allowance, Overhead, si};
use super::stored::ExtentCache;
use crate::job::JobError;

/// The memory left to the rest of the program, as (divisor of the budget, most bytes).
const SLACK: (u64, u64) = (8, 96 << 20);
/// The part of the array that two balls of a box take on disk, at the middle of the search.
pub const PEAK_PART: f64 = 0.66;
/// The files may take this part of the array, or this many bytes, while they include the last ball.
const KEPT: (f64, f64) = (0.7, 256e6);

/// The memory of one rank.
pub struct Footprint {
    /// Whether the rank's blocks fit in memory.
    pub is_resident: bool,
    /// The bytes for the blocks: for all of them, or else for those that were read last.
    pub block_bytes: u64,
    /// The bytes that are taken in all.
    pub memory: u64,
}

impl Footprint {
    /// The footprint of an array of `bytes`, of which at most `most` may be in memory.
    pub fn new(
        overhead: Overhead,
        bytes: u64,
        most: u64,
        allowance: &Allowance,
    ) -> Result<Self, JobError> {
        allowance.admit(overhead)?;
        let room = |overhead| {
            let spare = allowance.memory - allowance.bytes(overhead) as u64;
            (spare - (spare / SLACK.0).min(SLACK.1)).min(most)
        };
        let is_resident = bytes <= room(overhead);
        // On disk each thread has a buffer to write, and an extent that the cache may have dropped.
        let extent = ExtentCache::extent_memory(overhead.block_words as usize, allowance.memory);
        let buffers = if is_resident { 0 } else { (2 * allowance.threads + 1) * extent };
        let overhead = Overhead { table_bytes: overhead.table_bytes + buffers as f64, ..overhead };
        allowance.admit(overhead)?;
        // A sweep reads only one side, and that is packed.
        let block_bytes = if is_resident { bytes } else { room(overhead).min(bytes / 3) };
        Ok(Self {
            is_resident,
            block_bytes,
            memory: allowance.bytes(overhead) as u64 + block_bytes,
        })
    }

    /// Refuses a search on disk that needs about `disk` bytes there, if it may use far less.
    pub fn check_fits(&self, disk: f64, room: u64) -> Result<(), JobError> {
        if self.is_resident || 0.8 * disk <= room as f64 {
            return Ok(());
        }
        let [disk, memory, room] = [disk as u64, self.memory, room].map(si);
        Err(JobError::Unfit(format!(
            "the bitmap engine needs about {disk} of disk besides {memory} of memory, and may use \
             {room}; give it more, or use --engine frontier or --engine product, with a --depth"
        )))
    }
}

/// The most bytes that the files of an array of `bytes` may take while they include the last ball.
pub fn kept_bytes(bytes: f64) -> f64 {
    (KEPT.0 * bytes).max(KEPT.1)
}
