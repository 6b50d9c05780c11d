//! The sizes of buffers, shards and sectors, from the memory budget and the tuning.

use super::distinct::DEDUPLICATOR_BYTES_PER_KEY;
use super::encoding::KeyFormat;
use super::vectors::Vectors;
use crate::engine::PROGRAM_BYTES;
use crate::puzzle::Model;

/// Memory that the workers cannot use: the program, the manifest, messages between ranks.
const SHARED_BYTES: u64 = 48 << 20;
/// The memory that a worker gets before `SHARED_BYTES` is set aside, unless the budget is too small.
const SMALL_WORKER_BYTES: u64 = 4 << 20;
/// The most bytes of a buffer, so that a `u32` can number the hash buckets of its keys.
const MAX_BUFFER_BYTES: u64 = 1 << 34;
/// More sectors for each thread even out the end of a step, and make more files.
const SECTORS_PER_THREAD: u64 = 16;
/// How many frames a buffer should have room for, at the cost of shorter frames.
const FRAMES_PER_BUFFER: usize = 512;
/// The least memory that is assumed to be left beside the program.
const LEAST_SPARE_BYTES: u64 = 2 << 20;
/// What a key of a sample takes besides its words.
const SAMPLE_BYTES: u64 = 64;
/// The bytes of a shard in all copies of the manifest, as (fixed part, part for each byte of its bound).
const SHARD_BYTES: (u64, u64) = (300, 15);
/// The bytes of the count of one layer and mode, in all copies of the manifest.
pub const BYTES_PER_COUNT: u64 = 80;
/// With more moves than this, the children of neighbouring parents fall into nearly all shards.
const SCATTERING_DEGREE: f64 = 16.0;
/// The files that a task needs open: one to read, one to write, and a temporary one.
const FILES_PER_TASK: usize = 3;

/// Choices that change the speed of the frontier engine, but never its counts.
#[derive(Debug, Clone)]
pub struct Tuning {
    /// The keys in a shard. Larger shards fall out of the cache; smaller ones make short frames.
    pub shard_keys: u64,
    /// The least and the most keys in a sector, which is a task and a file.
    pub sector_keys: [u64; 2],
    /// About the most shards of a layer, since the manifest lists them. At this limit, shards grow.
    pub max_shards: u64,
    /// About the most sectors of a layer, since the manifest lists a child file for each sector and rank. At
    /// this limit, sectors grow.
    pub max_sectors: u64,
    /// The most keys in a frame. Longer frames take fewer system calls, and more memory.
    pub frame_keys: usize,
    /// The most entries, at least 2, in a node of a child file's index.
    pub index_fan_out: usize,
    /// A further limit on the bytes of keys that a worker holds, besides the memory budget.
    pub buffer_bytes: u64,
    /// The most files that a rank has open. The usual limit of 1,024 must also hold MPI's sockets.
    pub open_files: usize,
    /// Whether to use vector instructions where the processor has them.
    pub vectors: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            shard_keys: 1 << 18,
            sector_keys: [1 << 15, 1 << 23],
            max_shards: 1 << 15,
            max_sectors: 1 << 12,
            frame_keys: 1 << 13,
            index_fan_out: 64,
            buffer_bytes: u64::MAX,
            open_files: 600,
            vectors: true,
        }
    }
}

/// What a rank's tasks may use.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// How many tasks may run at once. Further threads would open too many files, so they wait.
    pub workers: usize,
    /// The child files that an expansion may have open.
    pub open_child_files: usize,
    /// The keys in a frame of a child file.
    pub frame_keys: usize,
    /// The frames that an expansion may be filling.
    pub open_frames: usize,
    /// The keys that a merge may hold, besides one frame.
    pub merge_keys: usize,
    /// The most keys of a sample.
    pub sample_keys: u64,
    /// About the most shards of a layer.
    pub max_shards: u64,
    /// The memory of a worker that has only small layers.
    pub least_worker_bytes: u64,
    /// The memory that workers of `least_worker_bytes` leave for the counts of all layers. Many blanks make
    /// the counts large.
    pub count_bytes: u64,
    pub index_fan_out: usize,
    pub vectors: Vectors,
}

impl Limits {
    pub fn new(
        memory: u64,
        threads: usize,
        (model, format): (&Model, KeyFormat),
        tuning: &Tuning,
    ) -> Self {
        let key_bytes = format.key_bytes();
        let workers = threads.min(tuning.open_files / FILES_PER_TASK).max(1);
        let spare = memory.saturating_sub(PROGRAM_BYTES).max(LEAST_SPARE_BYTES);
        let least_worker_bytes = SMALL_WORKER_BYTES.min(spare / 3 * 2 / workers as u64);
        let each = (memory.saturating_sub(SHARED_BYTES) / workers as u64).max(least_worker_bytes);
        // The shards get half of this memory. The samples of parents and of children get a quarter each.
        let lists = (spare - each * workers as u64).max(memory / 8);
        // Expanding and merging get a third each, because both keep their buffers. The last third is for
        // compression, indexes, single frames and the rounding up to huge pages.
        let bytes = (each / 3).min(tuning.buffer_bytes).min(MAX_BUFFER_BYTES) as usize;
        let frame_keys = (bytes / key_bytes / FRAMES_PER_BUFFER).max(256).min(tuning.frame_keys);
        let open_frames = (bytes / key_bytes / frame_keys).max(1);
        let mut max_shards = lists / 2 / (SHARD_BYTES.0 + SHARD_BYTES.1 * key_bytes as u64);
        // If many shards shared few open frames, each frame would get only a key or two. That would cost
        // memory, because every frame is listed.
        if model.degree() > SCATTERING_DEGREE && open_frames < FRAMES_PER_BUFFER {
            max_shards = max_shards.min(open_frames as u64);
        }
        Self {
            workers,
            open_child_files: (tuning.open_files / workers).saturating_sub(FILES_PER_TASK) + 1,
            frame_keys,
            open_frames,
            merge_keys: (bytes / (key_bytes + DEDUPLICATOR_BYTES_PER_KEY)).max(4),
            sample_keys: lists / 4 / (SAMPLE_BYTES + key_bytes as u64),
            max_shards: max_shards.min(tuning.max_shards),
            least_worker_bytes,
            count_bytes: spare - least_worker_bytes * workers as u64,
            index_fan_out: tuning.index_fan_out,
            vectors: Vectors::new(tuning.vectors),
        }
    }

    /// The keys in a frame of an external sort.
    pub fn sort_frame_keys(&self) -> usize {
        let fitting = (self.merge_keys / FRAMES_PER_BUFFER).max(64);
        fitting.min(self.frame_keys).min(self.merge_keys / 4)
    }

    /// How many sorted sequences can be merged at once. With one frame each, the sequences fill half the
    /// buffer.
    pub fn sort_fan_in(&self) -> usize {
        self.merge_keys / 2 / self.sort_frame_keys()
    }
}

/// How many keys a layer's shards and sectors should have.
#[derive(Debug, Clone, Copy)]
pub struct PartitionSizes {
    pub shard_keys: u64,
    pub sector_keys: u64,
}

impl PartitionSizes {
    /// The sizes for a layer of `keys` keys and at most about `max_shards` shards. The run has `threads`
    /// threads in all, and each thread holds `merge_keys` keys.
    pub fn new(
        keys: u64,
        threads: usize,
        (merge_keys, max_shards): (usize, u64),
        tuning: &Tuning,
    ) -> Self {
        let [least, most] = tuning.sector_keys;
        let even = keys / (SECTORS_PER_THREAD * threads as u64);
        let sector_keys = even.min(most).max(least).max(keys / tuning.max_sectors).max(1);
        // A shard aims at half of what fits, since the bounds come only from a sample.
        let fitting = tuning.shard_keys.min(merge_keys as u64 / 2).min(sector_keys);
        Self { shard_keys: fitting.max(keys / max_shards).max(1), sector_keys }
    }
}
