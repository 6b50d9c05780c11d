//! How the distances are stored.
//!
//! An entry has 4, 8 or 16 bits, so each word of the array becomes that many words of entries. With 4 bits, the
//! first of them has the entries of bits 0, 4, 8 and so on. An entry holds its largest value less the distance,
//! so that fresh memory stands for positions that no ball has had.

use super::{Coordinate, Numbering};
use crate::engine::memory::prefetch_far;

/// The entries of one table.
#[derive(Clone, Copy)]
pub struct Distances<'a> {
    words: &'a [u64],
    entry_bits: usize,
}

impl<'a> Distances<'a> {
    /// The table that [`Numbering::fill`] has made of `words`.
    pub fn new(numbering: &Numbering, words: &'a [u64]) -> Self {
        Self { words, entry_bits: words.len() / numbering.word_count() }
    }

    pub fn entry_bits(self) -> usize {
        self.entry_bits
    }

    /// The distance that stands for all greater ones too.
    pub fn limit(self) -> u16 {
        largest(self.entry_bits) as u16
    }

    /// Whether the sweeps came to their end, so that no position lies at the limit or beyond.
    pub fn is_complete(self) -> bool {
        let is_last = |word: u64| zeros(word ^ lowest_bits(self.entry_bits), self.entry_bits) != 0;
        !self.words.iter().copied().any(is_last)
    }

    /// The number of the bit where a position's entry begins.
    #[inline]
    pub fn offset(self, numbering: &Numbering, at: Coordinate) -> usize {
        let (word, bit) = numbering.word_and_bit(at);
        let within = bit & (self.entry_bits - 1);
        64 * (word * self.entry_bits + within) + bit - within
    }

    #[inline]
    pub fn prefetch(self, offset: usize) {
        prefetch_far(self.words, offset / 64);
    }

    #[inline]
    pub fn get(self, offset: usize) -> u16 {
        (!self.words[offset / 64] >> (offset % 64) & largest(self.entry_bits)) as u16
    }
}

/// Gives `distance` to each position of `ball` that has none. `BITS` is the size of an entry.
#[inline(always)]
pub fn record<const BITS: usize>(entries: &mut [u64], ball: &[u64], distance: usize) {
    let values = lowest_bits(BITS) * (largest(BITS) - distance as u64);
    for (entries, &word) in entries.as_chunks_mut::<BITS>().0.iter_mut().zip(ball) {
        if word != 0 {
            for (shift, own) in entries.iter_mut().enumerate() {
                let new = word >> shift & zeros(*own, BITS);
                *own |= (new << BITS).wrapping_sub(new) & values;
            }
        }
    }
}

/// The largest value of an entry.
pub const fn largest(entry_bits: usize) -> u64 {
    (1 << entry_bits) - 1
}

/// A word with the lowest bit of each entry set.
const fn lowest_bits(entry_bits: usize) -> u64 {
    u64::MAX / largest(entry_bits)
}

/// The lowest bit of each entry that is zero.
#[inline(always)]
fn zeros(word: u64, entry_bits: usize) -> u64 {
    let low = !(lowest_bits(entry_bits) << (entry_bits - 1));
    !(((word & low) + low) | word) >> (entry_bits - 1) & lowest_bits(entry_bits)
}
