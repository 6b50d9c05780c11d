//! The sizes of things, from the memory and the tuning.

use super::distinct::SIEVE_BYTES_PER_KEY;

/// Memory that is not the threads' to plan with: the program, the state, rounds between ranks.
pub const SHARED_BYTES: u64 = 48 << 20;
/// What a thread gets however low the budget.
pub const LEAST_THREAD_BYTES: u64 = 4 << 20;
/// So that a `u32` can number the slots for the keys of a shard.
const MAX_BUFFER_BYTES: u64 = 1 << 34;
/// The most shards of a layer, since their bounds are in the manifest. Past it, shards grow.
const MAX_SHARDS: u64 = 1 << 15;
/// The most sectors of a layer, since each reads from every run. Past it, sectors grow.
const MAX_SECTORS: u64 = 1 << 12;
/// More sectors for each thread even out the end of a step, and make more files.
const SECTORS_PER_THREAD: u64 = 16;
/// How many shards an expansion should have room to fill at once, at the cost of shorter frames.
const OPEN_SHARDS: usize = 512;

/// Choices that change the speed of the frontier engine, but never its counts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tuning {
    /// The keys in a shard. Larger shards fall out of the cache; smaller ones make short frames.
    pub shard_keys: u64,
    /// The least and the most keys in a sector, which is a task and a file.
    pub sector_keys: [u64; 2],
    /// The most keys in a frame. Longer frames take fewer system calls, and more memory.
    pub frame_keys: usize,
    /// A limit on the bytes of keys that a thread holds, below what the memory allows.
    pub thread_bytes: u64,
    /// Whether to use vector instructions where the processor has them.
    pub vectors: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            shard_keys: 1 << 18,
            sector_keys: [1 << 15, 1 << 23],
            frame_keys: 1 << 13,
            thread_bytes: u64::MAX,
            vectors: true,
        }
    }
}

/// What one thread may hold.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// The keys in a frame.
    pub frame_keys: usize,
    /// The frames that an expansion may be filling.
    pub open_frames: usize,
    /// The keys that a merge may hold, besides one frame.
    pub merge_keys: usize,
}

impl Budget {
    pub fn new(memory: u64, threads: usize, key_bytes: usize, tuning: &Tuning) -> Self {
        // A third each for expanding and for merging, whose buffers are both kept, and a third for
        // compression, single frames and the rounding up to huge pages.
        let share =
            (memory.saturating_sub(SHARED_BYTES) / threads.max(1) as u64).max(LEAST_THREAD_BYTES);
        let bytes = (share / 3).min(tuning.thread_bytes).min(MAX_BUFFER_BYTES) as usize;
        let frame_keys = (bytes / key_bytes / OPEN_SHARDS).max(256).min(tuning.frame_keys).max(1);
        Self {
            frame_keys,
            open_frames: (bytes / key_bytes / frame_keys).max(1),
            merge_keys: (bytes / (key_bytes + SIEVE_BYTES_PER_KEY)).max(2),
        }
    }
}

/// How to divide a layer.
#[derive(Debug, Clone, Copy)]
pub struct Grain {
    pub shard_keys: u64,
    pub sector_keys: u64,
}

impl Grain {
    /// For a layer of `keys` keys on `threads` threads in all, which hold `merge_keys` each.
    pub fn new(keys: u64, threads: usize, merge_keys: usize, tuning: &Tuning) -> Self {
        let [least, most] = tuning.sector_keys;
        let even = keys / (SECTORS_PER_THREAD * threads as u64);
        let sector_keys = even.min(most).max(least).max(keys / MAX_SECTORS).max(1);
        // Half of what fits, since the bounds come from a sample.
        let fitting = tuning.shard_keys.min(merge_keys as u64 / 2).min(sector_keys);
        Self { shard_keys: fitting.max(keys / MAX_SHARDS).max(1), sector_keys }
    }
}

/// Whether to use vector code. It says so only on a processor that has it.
#[derive(Debug, Clone, Copy)]
pub struct Vectors {
    avx2: bool,
}

impl Vectors {
    pub fn new(wanted: bool) -> Self {
        #[cfg(target_arch = "x86_64")]
        let found = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
        #[cfg(not(target_arch = "x86_64"))]
        let found = false;
        Self { avx2: wanted && found }
    }

    pub fn has_avx2(self) -> bool {
        self.avx2
    }
}
