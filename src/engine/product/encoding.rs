//! How products and sets of them are written in a few bytes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// How many cells a bucket leaves open, at most.
pub const FREE_CELLS: usize = 16;
/// How many of them a key holds.
pub const KEY_CELLS: usize = FREE_CELLS - 2;
/// Where a tail's record keeps its opening. Its nibbles lie below, the first level highest.
pub const OPENING_SHIFT: usize = 4 * KEY_CELLS;
/// How many 64-bit keys an AVX2 vector holds.
pub const LANES: usize = 4;
/// How many keys, or records, a cache line holds.
pub const KEYS_PER_LINE: usize = 8;

/// A head, and a branch of the trie: those tails whose products with it have some prefix.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Pair {
    pub head: u32,
    /// Above the leaves, the branch's node. From there on, where the records list its free slots.
    pub node: u32,
    /// Above the leaves, the branch's shortcuts. From there on, its records.
    pub start: u32,
    pub end: u32,
}

impl Pair {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The pairs, at or below the leaves, whose products agree outside the free cells.
#[derive(Clone, Copy)]
pub struct Bucket<'a> {
    pub pairs: &'a [Pair],
    /// The same pairs, and then those that will be wanted next.
    pub onwards: &'a [Pair],
    /// How many tails the pairs have.
    pub products: usize,
}

/// Where a record, or a key, keeps the nibble of the free cell with this index.
pub const fn nibble_shift(index: usize) -> usize {
    4 * (KEY_CELLS - 1 - index)
}

/// The entries of `table` at 16 indices.
#[inline]
pub fn look_up<const WIDTH: usize>(table: &[u8; WIDTH], indices: [u8; 16]) -> [u8; 16] {
    indices.map(|index| table[usize::from(index) % WIDTH])
}
