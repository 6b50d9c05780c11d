//! Counting, for each of 64 bits, how many words have it set.
//!
//! Words wait in a buffer. Carry-save adders (Harley and Seal) then reduce every 16 vectors to one vector
//! whose bits have weight 16. Only that vector is taken apart into its bits.

use std::array;

use super::encoding::LANES;
use crate::engine::simd::vectorised;

type Vector = [u64; LANES];

/// How many vectors are reduced to one.
const BLOCK: usize = 16;
/// How many words are counted at once. Their blocks must be few enough for a byte to count.
const FULL: usize = 1024;
const LOW_BITS: u64 = u64::from_ne_bytes([1; 8]);

pub struct BitCounts {
    words: Box<[u64; FULL + Self::ROOM]>,
    waiting: usize,
    /// The adders' remaining sums, whose bits have weights 1, 2, 4 and 8.
    carries: [Vector; 4],
    counts: [u64; 64],
}

impl Default for BitCounts {
    fn default() -> Self {
        let words = Box::new([0; _]);
        Self { words, waiting: 0, carries: [[0; LANES]; 4], counts: [0; 64] }
    }
}

impl BitCounts {
    /// The most words that can be added at once.
    pub const ROOM: usize = 256;

    /// The place for the next `words`, all of which the caller must write.
    #[inline(always)]
    pub fn room(&mut self, words: usize) -> &mut [u64] {
        if self.waiting >= FULL {
            self.count_waiting();
        }
        self.waiting += words;
        &mut self.words[self.waiting - words..self.waiting]
    }

    #[inline]
    pub fn add(&mut self, word: u64) {
        self.room(1)[0] = word;
    }

    /// Returns the counts, and resets them to 0.
    pub fn take(&mut self) -> [u64; 64] {
        self.count_waiting();
        let carries = std::mem::take(&mut self.carries);
        for (power, word) in (0..).zip(carries).flat_map(|(power, it)| it.map(|word| (power, word)))
        {
            (0..64).for_each(|bit| self.counts[bit] += (word >> bit & 1) << power);
        }
        std::mem::replace(&mut self.counts, [0; 64])
    }

    #[inline(never)]
    fn count_waiting(&mut self) {
        let end = self.waiting.next_multiple_of(BLOCK * LANES);
        self.words[std::mem::take(&mut self.waiting)..end].fill(0);
        let blocks = self.words[..end].as_chunks::<LANES>().0.as_chunks::<BLOCK>().0;
        let bytes = vectorised(
            true,
            #[inline(always)]
            || {
                let ([mut ones, mut twos, mut fours, mut eights], mut bytes) =
                    (self.carries, [[0; LANES]; 8]);
                for block in blocks {
                    let block: [_; 8] = halve(block, &mut ones);
                    let block: [_; 4] = halve(&block, &mut twos);
                    let block: [_; 2] = halve(&block, &mut fours);
                    let [sixteens] = halve(&block, &mut eights);
                    for (bit, bytes) in bytes.iter_mut().enumerate() {
                        *bytes =
                            array::from_fn(|lane| bytes[lane] + (sixteens[lane] >> bit & LOW_BITS));
                    }
                }
                self.carries = [ones, twos, fours, eights];
                bytes
            },
        );
        for (bit, lanes) in bytes.iter().enumerate() {
            for (byte, count) in lanes.iter().sum::<u64>().to_le_bytes().into_iter().enumerate() {
                self.counts[8 * byte + bit] += BLOCK as u64 * u64::from(count);
            }
        }
    }
}

/// Adds each pair of vectors to `sum`, bit by bit, and returns the carries.
#[inline(always)]
fn halve<const HALF: usize>(vectors: &[Vector], sum: &mut Vector) -> [Vector; HALF] {
    let mut carries = [[0; LANES]; HALF];
    for (carry, [a, b]) in carries.iter_mut().zip(vectors.as_chunks().0) {
        for lane in 0..LANES {
            let differ = a[lane] ^ b[lane];
            carry[lane] = a[lane] & b[lane] | differ & sum[lane];
            sum[lane] ^= differ;
        }
    }
    carries
}
