//! A position as a fixed-width number.

use std::cmp::Ordering;

/// The bit of a key's lowest byte that is set if some symmetry leaves the position unchanged.
pub const SYMMETRIC: u8 = 1;
/// The first mark in a key's lowest byte.
pub const FIRST_MARK: u8 = 2;

/// Where the tiles are, given the mode. A key has an even number of words, the lowest first.
///
/// The lowest byte holds [`SYMMETRIC`] and the marks. Two keys stand for the same position if and only if
/// they differ in nothing but marks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key<const W: usize>(pub [u64; W]);

impl<const W: usize> Key<W> {
    pub const ZERO: Self = Self([0; W]);
    pub const MAX: Self = Self([u64::MAX; W]);
    /// The bits that are marks. The narrowest key needs the top bit of the byte for its tiles.
    pub const MARKS: u8 = if W == 2 { 0x7e } else { 0xfe };

    /// The key with these words, padded with zeros.
    pub fn from_words(words: &[u64]) -> Self {
        Self(std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)))
    }

    #[inline]
    pub fn marks(self) -> u8 {
        self.0[0] as u8 & Self::MARKS
    }

    #[inline]
    pub fn is_symmetric(self) -> bool {
        self.0[0] as u8 & SYMMETRIC != 0
    }

    /// The key with these bits of its lowest byte set.
    #[inline]
    pub fn with(mut self, bits: u8) -> Self {
        self.0[0] |= u64::from(bits);
        self
    }

    /// The key with these bits of its lowest byte cleared.
    #[inline]
    pub fn without(mut self, bits: u8) -> Self {
        self.0[0] &= !u64::from(bits);
        self
    }

    /// The least key of the same position.
    #[inline]
    pub fn bare(self) -> Self {
        self.without(Self::MARKS | SYMMETRIC)
    }

    #[inline]
    pub fn is_same_position(self, other: Self) -> bool {
        let (ours, theirs) = (self.bare().0, other.bare().0);
        (0..W).fold(0, |differences, word| differences | (ours[word] ^ theirs[word])) == 0
    }

    /// The lesser of two marked images of one position. If the images are equal, the position is symmetric
    /// and gets the marks of both.
    #[inline]
    pub fn lesser(self, image: Self) -> Self {
        if image.is_same_position(self) {
            self.with(image.marks() | SYMMETRIC)
        } else {
            std::hint::select_unpredictable(image < self, image, self)
        }
    }

    /// Adds a field of `width` bits, `offset` bits from the lowest.
    #[inline]
    pub fn put(&mut self, offset: usize, width: usize, value: u64) {
        let (word, shift) = (offset / 64, offset % 64);
        self.0[word] |= value << shift;
        if shift + width > 64 {
            self.0[word + 1] |= value >> (64 - shift);
        }
    }

    /// The field of `width` bits, fewer than 64, that lies `offset` bits from the lowest.
    #[inline]
    pub fn field(&self, offset: usize, width: usize) -> u64 {
        let (word, shift) = (offset / 64, offset % 64);
        let spilled = if shift + width > 64 { self.0[word + 1] << (64 - shift) } else { 0 };
        (self.0[word] >> shift | spilled) & ((1 << width) - 1)
    }

    /// A hash that ignores the marks. Use the high bits, which are the best mixed.
    #[inline]
    pub fn hash(self, seed: u64) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let words = self.bare().0;
        let folded = (0..W / 2).fold(seed, |hash, pair| {
            let product =
                u128::from(words[2 * pair] ^ hash) * u128::from(words[2 * pair + 1] ^ ODD);
            product as u64 ^ (product >> 64) as u64
        });
        folded.wrapping_mul(ODD)
    }

    #[inline]
    fn pair(&self, index: usize) -> u128 {
        u128::from(self.0[2 * index + 1]) << 64 | u128::from(self.0[2 * index])
    }
}

impl<const W: usize> Ord for Key<W> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        i8::from(other < self).cmp(&i8::from(self < other))
    }
}

impl<const W: usize> PartialOrd for Key<W> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// Compares without a branch, because a branch would be unpredictable in a sort.
    #[inline]
    fn lt(&self, other: &Self) -> bool {
        (0..W / 2).fold(false, |below, pair| {
            let (difference, borrow) = self.pair(pair).overflowing_sub(other.pair(pair));
            borrow | (difference < u128::from(below))
        })
    }
}

/// Copies the keys that pass `test` to the front, and returns that part. Nothing branches on `test`.
#[inline]
pub fn compact<const W: usize>(
    keys: &mut [Key<W>],
    test: impl Fn(Key<W>) -> bool,
) -> &mut [Key<W>] {
    let mut kept = 0;
    for index in 0..keys.len() {
        let key = keys[index];
        keys[kept] = key;
        kept += usize::from(test(key));
    }
    &mut keys[..kept]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_ordered_as_numbers() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut key = || Key([(); 4].map(|()| [0, 1, u64::MAX][rng.usize(..3)]));
        for _ in 0..2000 {
            let (a, b) = (key(), key());
            assert_eq!(a.cmp(&b), a.0.iter().rev().cmp(b.0.iter().rev()));
        }
    }

    #[test]
    fn a_field_may_straddle_words() {
        let mut key = Key::<2>::ZERO;
        key.put(60, 12, 0xabc);
        assert_eq!((key.0, key.field(60, 12)), ([0xc << 60, 0xab], 0xabc));
    }
}
