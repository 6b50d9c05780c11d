//! How products and sets of them are written in a few bytes.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// How many cells a bucket leaves open, at most.
pub const FREE_CELLS: usize = 16;
/// How many of the free cells a key holds.
pub const KEY_CELLS: usize = FREE_CELLS - 2;
/// Where a tail's record keeps its opening. The record's nibbles lie below, the first level highest.
pub const OPENING_SHIFT: usize = 4 * KEY_CELLS;
/// How many 64-bit keys an AVX2 vector holds.
pub const LANES: usize = 4;
/// How many keys, or records, a cache line holds.
pub const KEYS_PER_LINE: usize = 8;

/// A product: the nibbles of its tiles, and below them the number of its mask.
pub type Key = u64;

/// The bits of a key that number its mask.
pub const MASK_NUMBER: Key = u8::MAX as Key;

/// The key of `tiles`, which are laid out as in a record.
#[inline(always)]
pub fn with_mask(tiles: u64, number: u8) -> Key {
    tiles << u8::BITS | Key::from(number)
}

#[inline(always)]
pub fn mask_number(key: Key) -> usize {
    usize::from(key as u8)
}

/// Whether two keys have the same tiles.
#[inline(always)]
pub fn are_copies(first: Key, second: Key) -> bool {
    first ^ second <= MASK_NUMBER
}

/// A hash of a key's tiles, with 1 to 32 `bits`. The hash uses 32-bit products, because vectors multiply only
/// those quickly.
#[inline(always)]
pub fn hash(key: Key, mixer: u64, bits: u32) -> u32 {
    let [low, high] = [key as u32 >> u8::BITS, (key >> 32) as u32];
    let mixed =
        low.wrapping_mul(mixer as u32).wrapping_add(high.wrapping_mul((mixer >> 32) as u32 | 1));
    mixed >> (u32::BITS - bits)
}

/// The [`hash`] of each key.
#[inline]
pub fn hash_each(keys: &[u64], (mixer, bits): (u64, u32), hashes: &mut [u32]) {
    #[cfg(not(target_arch = "x86_64"))]
    let done = 0;
    #[cfg(target_arch = "x86_64")]
    let done = match crate::engine::simd::has_avx2() {
        // SAFETY: the processor has the features that the function is compiled for.
        true => unsafe { super::avx2::hash_all(keys, mixer, bits, hashes) },
        false => 0,
    };
    hashes[done..]
        .iter_mut()
        .zip(&keys[done..])
        .for_each(|(found, &key)| *found = hash(key, mixer, bits));
}

/// A head, and a branch of the trie: the tails whose products with the head have some prefix.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Pair {
    pub head: u32,
    /// Above the leaves, the branch's node. At or below a leaf, where the records list the leaf's free slots.
    pub node: u32,
    /// Above the leaves, the branch's shortcuts. At or below a leaf, the branch's records.
    pub start: u32,
    pub end: u32,
}

impl Pair {
    /// How many tails the pair has. The pair must be at or below a leaf, or come straight from a shortcut.
    #[inline]
    pub fn tails(self) -> u32 {
        self.end.wrapping_sub(self.start)
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The pairs, at or below the leaves, whose products agree outside the free cells.
#[derive(Clone, Copy)]
pub struct Bucket<'a> {
    pub pairs: &'a [Pair],
    /// The bucket's pairs, and then the pairs that will be wanted next.
    pub onwards: &'a [Pair],
    /// How many tails the pairs have.
    pub products: usize,
}

/// Where a record keeps the nibble of the free cell with this index.
pub const fn nibble_shift(index: usize) -> usize {
    4 * (KEY_CELLS - 1 - index)
}

/// A record with each nibble replaced by its entry in `names`, and the top byte as it is.
#[inline]
pub fn rename(record: u64, names: [u8; 16]) -> u64 {
    let name = |shift: usize| u64::from(names[(record >> shift & 15) as usize]) << shift;
    (0..KEY_CELLS).fold(record >> OPENING_SHIFT << OPENING_SHIFT, |all, index| {
        all | name(nibble_shift(index))
    })
}

/// Appends the [`rename`] of each record.
#[inline]
pub fn rename_all(records: &[u64], names: [u8; 16], renamed: &mut Vec<u64>, vectors: bool) {
    #[cfg(target_arch = "x86_64")]
    if vectors && crate::engine::simd::has_avx2() {
        // SAFETY: the processor has the features that the function is compiled for.
        return unsafe { super::avx2::rename_all(records, names, renamed) };
    }
    let _ = vectors;
    renamed.extend(records.iter().map(|&record| rename(record, names)));
}

/// The entries of `table` at 16 indices.
#[inline]
pub fn look_up<const WIDTH: usize>(table: &[u8; WIDTH], indices: [u8; 16]) -> [u8; 16] {
    indices.map(|index| table[usize::from(index) % WIDTH])
}
