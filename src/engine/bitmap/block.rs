//! Blocks, and the edges between them.

use super::shuffle::Shuffle;

/// Good sizes of a block, in words: a size that stays in cache, and a size worth a request to a disk.
pub const GOOD_WORDS: [f64; 2] = [8e3, 64e3];
/// Two limits on the number of blocks. Above the first, blocks are made larger. The second is the maximum.
pub const BLOCKS: [f64; 2] = [262e3, 4e6];
/// The most words of a block, which must fit in a message, and many times in memory.
pub const MAX_WORDS: f64 = 3.7e6;
/// The most edges and labels that all blocks may have together.
pub const MAX_ENTRIES: f64 = 2e8;

/// The number of a block.
pub type Block = u32;
/// The number of a position: its block's number times a block's capacity, plus its place there.
pub type Index = u64;

/// A move, or one tile's part of it, as an edge between two blocks.
#[derive(Clone, Copy)]
pub struct Edge<'a> {
    /// The block that the edge comes from.
    pub block: Block,
    /// How the edge reorders the positions of `block`.
    pub shuffle: Shuffle<'a>,
}

/// Where a position has its bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub block: Block,
    pub word: usize,
    pub bit: usize,
}
