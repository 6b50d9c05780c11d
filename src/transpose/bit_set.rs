//! Small sets of numbers, as bits.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr};

/// A set of numbers below 64 N, never with 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BitSet<const N: usize>([u64; N]);

impl<const N: usize> BitSet<N> {
    pub const EMPTY: Self = Self([0; N]);

    #[inline]
    pub fn of(number: usize) -> Self {
        Self(from_fn(|word| u64::from(word == number / 64 && number != 0) << (number % 64)))
    }

    #[inline]
    pub fn contains(&self, number: usize) -> bool {
        self.0[number / 64 % N] >> (number % 64) & 1 == 1
    }

    #[inline]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|word| operation(self.0[word], other.0[word])))
    }

    /// The set with `from`, if that is a member, replaced by `to`, which is not one.
    #[inline]
    pub fn with_moved(self, from: usize, to: usize) -> Self {
        let moves = u64::from(self.contains(from)).wrapping_neg();
        let change = Self::of(from).combine(Self::of(to), |from, to| (from | to) & moves);
        self.combine(change, |set, change| set ^ change)
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// How many members are less than `number`.
    #[inline]
    pub fn count_below(&self, number: usize) -> u32 {
        let whole: u32 = self.0[..number / 64 % N].iter().map(|word| word.count_ones()).sum();
        whole + (self.0[number / 64 % N] & ((1 << (number % 64)) - 1)).count_ones()
    }

    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (index, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(index * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

impl<const N: usize> BitOr for BitSet<N> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl<const N: usize> BitAnd for BitSet<N> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}
