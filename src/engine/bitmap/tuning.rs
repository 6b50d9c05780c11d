//! The engine's adjustable sizes.

/// Choices that change the speed but never the counts.
#[derive(Debug, Clone)]
pub struct Tuning {
    /// A block has a word for each order of this many tiles, or kinds of piece. Smaller blocks stay in cache
    /// and are skipped more often, but each block costs a look-up or a disk request. `None` chooses by
    /// whether the array fits in memory.
    pub outer_tiles: Option<usize>,
    /// Whether to number a group's members by rank. `None` uses ranks if they halve the array.
    pub by_rank: Option<bool>,
    /// The bytes of blocks that a task computes. Larger tasks need less scheduling and give the disk longer
    /// runs. Smaller tasks let the threads end a layer together. `None` chooses by the array's size.
    pub task_bytes: Option<u64>,
    /// The least bytes of blocks in a file of a snapshot. Each file costs a sync and a thread.
    pub file_bytes: u64,
    /// The most bytes of the array to keep in memory, even if the budget allows more.
    pub resident_bytes: u64,
    /// On disk, the most bytes that the files may take if the last ball is kept among them. `None` chooses by the
    /// array's size.
    pub kept_bytes: Option<u64>,
    /// The most bytes of other ranks' blocks to hold at once. A lower limit makes more rounds.
    pub remote_bytes: u64,
}

impl Tuning {
    /// How many bytes of `memory` a rank keeps for the blocks of other ranks.
    pub(super) fn remote_room(&self, memory: u64, ranks: usize) -> u64 {
        if ranks == 1 { 0 } else { self.remote_bytes.min(memory / 8) }
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            outer_tiles: None,
            by_rank: None,
            task_bytes: None,
            file_bytes: 128 << 20,
            resident_bytes: u64::MAX,
            kept_bytes: None,
            remote_bytes: 256 << 20,
        }
    }
}
