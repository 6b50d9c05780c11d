//! The loops that touch every word.
//!
//! The loops are plain Rust that the compiler vectorises. They are built for any processor and for AVX2, and
//! the choice is made at run time.

use std::{array, mem};

use super::packing::{Staging, add_packed, unpack};
use super::shuffle::{BIT_STRIDES, BitSwap, Shuffle};

const LINE_BYTES: usize = 64;

/// A union of shuffled blocks, in a buffer that stays in cache.
#[derive(Default)]
pub struct Union {
    buffer: Vec<u64>,
    /// Where the block begins in the buffer. The block is aligned so that no vector spans two cache lines.
    start: usize,
    length: usize,
    /// Whether nothing has been added yet. The buffer's contents then mean nothing.
    is_empty: bool,
}

impl Union {
    /// Begins a union of blocks of `length` words.
    pub fn clear(&mut self, length: usize) {
        self.buffer.resize(length + LINE_BYTES / 8, 0);
        self.start = self.buffer.as_ptr().addr().wrapping_neg() % LINE_BYTES / 8;
        (self.length, self.is_empty) = (length, true);
    }

    /// Adds the positions of `source`, reordered by `shuffle`.
    pub fn add(&mut self, source: &[u64], shuffle: Shuffle) {
        let target = &mut self.buffer[self.start..][..self.length];
        let is_first = mem::take(&mut self.is_empty);
        if let Shuffle::Runs(order) = shuffle {
            if is_first {
                target.fill(0);
            }
            return order.scatter(source, target, uses_avx2());
        }
        vectorised(
            #[inline(always)]
            || match is_first {
                true => combine(target, source, shuffle, |_, new| new),
                false => combine(target, source, shuffle, |old, new| old | new),
            },
        );
    }

    /// Adds the positions of a packed block, reordered by `shuffle`; `None` if `packed` is malformed.
    pub fn add_packed(
        &mut self,
        packed: &[u8],
        shuffle: Shuffle,
        staging: &mut Staging,
    ) -> Option<()> {
        let target = &mut self.buffer[self.start..][..self.length];
        match shuffle {
            Shuffle::None if mem::take(&mut self.is_empty) => unpack(packed, target),
            Shuffle::None => add_packed(packed, target),
            _ => staging.unpack(self.length, packed).map(|words| self.add(words, shuffle)),
        }
    }

    /// The words of the union; none if nothing was added.
    pub fn words(&self) -> &[u64] {
        &self.buffer[self.start..][..if self.is_empty { 0 } else { self.length }]
    }

    /// How many positions the union has.
    pub fn count(&self) -> u32 {
        count(self.words())
    }
}

/// How many bits are set.
pub fn count(words: &[u64]) -> u32 {
    vectorised(
        #[inline(always)]
        || words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>() as u32,
    )
}

/// Runs `kernel`, which must be inlined, with the best instructions that the processor has.
#[inline(always)]
pub fn vectorised<T>(kernel: impl FnOnce() -> T) -> T {
    crate::engine::simd::vectorised(uses_avx2(), kernel)
}

/// While a test sets this, every thread takes the path of a processor without AVX2.
#[cfg(test)]
pub static FORCE_PORTABLE: std::sync::atomic::AtomicBool =
    std::sync::atomic::AtomicBool::new(false);

/// Whether to run the AVX2 kernels. Never true unless the processor has their instructions.
pub fn uses_avx2() -> bool {
    #[cfg(test)]
    if FORCE_PORTABLE.load(std::sync::atomic::Ordering::Relaxed) {
        return false;
    }
    crate::engine::simd::has_avx2()
}

#[inline(always)]
fn combine(target: &mut [u64], source: &[u64], shuffle: Shuffle, join: impl Fn(u64, u64) -> u64) {
    match shuffle {
        Shuffle::None => swap_bits(target, source, [], join),
        Shuffle::Bits(&[a]) => swap_bits(target, source, [a], join),
        Shuffle::Bits(&[a, b]) => swap_bits(target, source, [a, b], join),
        Shuffle::Bits(&[a, b, c]) => swap_bits(target, source, [a, b, c], join),
        Shuffle::Bits(&[a, b, c, d]) => swap_bits(target, source, [a, b, c, d], join),
        Shuffle::Bits(_) => unreachable!("an inner tile passes one to four others"),
        Shuffle::Runs(_) => unreachable!("it has its own kernel"),
        // Short runs need loops of a known length.
        Shuffle::Words(order) => match order.run {
            1 => move_runs::<1>(target, source, &order.sources, 1, join),
            2 => move_runs::<2>(target, source, &order.sources, 1, join),
            6 => move_runs::<6>(target, source, &order.sources, 1, join),
            run => move_runs::<24>(target, source, &order.sources, run / 24, join),
        },
    }
}

#[inline(always)]
fn swap_bits<const N: usize>(
    target: &mut [u64],
    source: &[u64],
    swaps: [BitSwap; N],
    join: impl Fn(u64, u64) -> u64,
) {
    for (old, &word) in target.iter_mut().zip(source) {
        let mut word = word;
        for masks in swaps {
            let mut flips = 0;
            for digit in 0..masks.len() {
                let differ = (word ^ word >> BIT_STRIDES[digit]) & masks[digit];
                flips |= differ | differ << BIT_STRIDES[digit];
            }
            word ^= flips;
        }
        *old = join(*old, word);
    }
}

/// Moves runs that are `pieces` times `N` words long.
#[inline(always)]
fn move_runs<const N: usize>(
    target: &mut [u64],
    source: &[u64],
    order: &[u32],
    pieces: usize,
    join: impl Fn(u64, u64) -> u64,
) {
    let period = pieces * order.len();
    let targets = target.as_chunks_mut::<N>().0.chunks_exact_mut(period);
    for (target, source) in targets.zip(source.as_chunks::<N>().0.chunks_exact(period)) {
        for (target, &from) in target.chunks_exact_mut(pieces).zip(order) {
            for (old, &new) in target.iter_mut().zip(&source[from as usize * pieces..][..pieces]) {
                *old = array::from_fn(|at| join(old[at], new[at]));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::shuffle::Shuffles;
    use super::*;

    #[test]
    fn the_fast_loops_agree_with_the_portable_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        let source: Vec<_> = (0..5040).map(|_| rng.u64(..1 << 60) & rng.u64(..)).collect();
        let shuffles = Shuffles::new(5, 7);
        let pairs =
            |n| (0..n).flat_map(move |a| (0..n).map(move |b| (a, b))).filter(|(a, b)| a != b);
        let inner = pairs(5).map(|(from, to)| shuffles.inner(from, to));
        for shuffle in inner.chain(pairs(7).map(|(from, to)| shuffles.outer(from, to))) {
            let (mut union, mut expected) = (Union::default(), source.clone());
            union.clear(source.len());
            union.add(&source, shuffle);
            assert_eq!(union.count(), source.iter().map(|word| word.count_ones()).sum::<u32>());
            union.add(&source, Shuffle::None);
            combine(&mut expected, &source, shuffle, |old, new| old | new);
            assert_eq!(union.words(), expected);
        }
    }
}
