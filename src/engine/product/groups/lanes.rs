//! The steps on a vector of words that need a processor's own instructions, and their portable versions.

use std::ops::Range;

use super::heads::TABLE_BYTES;
use super::key_format::{HASH, Plane};

/// The most words of a vector.
pub const MAX_LANES: usize = 8;
/// The lowest and the top bit of each byte of a word.
pub const ONES: u64 = u64::MAX / 0xff;
pub const TOPS: u64 = ONES << 7;

/// Vectors of `N` words.
pub trait Lanes<const N: usize>: Copy {
    /// The entry of `table` at each byte. A byte outside `within` may get any entry, or 0.
    fn look_up(self, table: &[u8; TABLE_BYTES], bytes: [u64; N], within: Range<usize>) -> [u64; N];

    /// Each narrow key with a plane's digits after it, in mixed radix.
    fn append(self, keys: [u64; N], digits: [u64; N], plane: &Plane) -> [u64; N];

    /// Each hash with a plane's digits mixed in.
    fn mix(self, hashes: [u64; N], digits: [u64; N], plane: &Plane) -> [u64; N];

    /// The top bit of each byte.
    fn top_bits(self, bytes: [u64; N]) -> u64;

    /// A bit for each lane whose two words differ.
    fn differ(self, first: [u64; N], second: [u64; N]) -> u32;

    /// The words that `wanted` has a bit for, moved to the front.
    fn pack(self, words: [u64; N], wanted: u32) -> [u64; N];

    /// The digits that a head's `codes` give to the `sides` in a plane of some records.
    #[inline(always)]
    fn digits(self, codes: &[u8; TABLE_BYTES], sides: [u64; N], plane: &Plane) -> [u64; N] {
        self.look_up(codes, sides, plane.points.clone()).map(|codes| codes & plane.mask)
    }
}

/// One word at a time, on any processor.
#[derive(Clone, Copy)]
pub struct Plain;

impl Lanes<1> for Plain {
    #[inline(always)]
    fn look_up(self, table: &[u8; TABLE_BYTES], [bytes]: [u64; 1], _: Range<usize>) -> [u64; 1] {
        [u64::from_le_bytes(bytes.to_le_bytes().map(|byte| table[usize::from(byte)]))]
    }

    #[inline(always)]
    fn append(self, [key]: [u64; 1], [digits]: [u64; 1], plane: &Plane) -> [u64; 1] {
        let weighted = |(byte, digit): (usize, u8)| {
            let half = if byte < 4 { 1 } else { plane.half_weight.into() };
            u64::from(digit)
                * u64::from(plane.digit_weights[byte])
                * u64::from(plane.pair_weights[byte / 2])
                * half
        };
        let value: u64 = digits.to_le_bytes().into_iter().enumerate().map(weighted).sum();
        [(key << plane.bits) + value]
    }

    #[inline(always)]
    fn mix(self, [hash]: [u64; 1], [digits]: [u64; 1], plane: &Plane) -> [u64; 1] {
        let [low, high] = plane.mixers.map(u64::from);
        [hash.wrapping_add((digits & !HASH) * low).wrapping_add((digits >> 32) * high)]
    }

    #[inline(always)]
    fn top_bits(self, [bytes]: [u64; 1]) -> u64 {
        // The product has the eight bits side by side in its top byte.
        (bytes & TOPS).wrapping_mul(0x0002_0408_1020_4081) >> 56
    }

    #[inline(always)]
    fn differ(self, first: [u64; 1], second: [u64; 1]) -> u32 {
        (first != second).into()
    }

    #[inline(always)]
    fn pack(self, words: [u64; 1], _: u32) -> [u64; 1] {
        words
    }
}
