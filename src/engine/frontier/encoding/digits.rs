//! A permutation of a few dozen digits, as bytes and as a key.
//!
//! Place `s` lies `8 + s * BITS` bits up the key. Two words hold only 24 places of 5 bits, but the cube has
//! 26 tiles. So a two-word key leaves out the last two places. Those places hold the two digits that the
//! other places lack, and one bit says in which order.

use crate::engine::frontier::key::Key;

/// A digit for each place. Entries past the last place mean nothing.
pub type Digits = [u8; 64];

/// The bit of a two-word key that says that its two unwritten digits descend.
pub const DESCENDING: u8 = 0x80;

/// What a move and a symmetry do to the digits.
pub struct Transform {
    /// The place that each place takes its digit from.
    pub sources: Digits,
    /// The new name of each digit.
    pub names: Digits,
    /// The mark of the move back.
    pub mark: u8,
}

impl<const W: usize> Key<W> {
    /// The bits of a digit.
    pub const BITS: usize = if W == 2 { 5 } else { 6 };
    /// How many places the key writes out: a multiple of 8.
    pub const WRITTEN: usize = match W {
        2 => 24,
        4 => 40,
        _ => 64,
    };
    /// How many places there are.
    pub const PLACES: usize = if W == 2 { Self::WRITTEN + 2 } else { Self::WRITTEN };

    pub fn from_digits(digits: &Digits) -> Self {
        let descends = W == 2 && digits[Self::PLACES - 2] > digits[Self::PLACES - 1];
        let mut key = Self::ZERO.with(DESCENDING * u8::from(descends));
        for (place, &digit) in digits[..Self::WRITTEN].iter().enumerate() {
            key.put(8 + place * Self::BITS, Self::BITS, digit.into());
        }
        key
    }

    /// The digit in one of the places that are written out.
    #[inline]
    pub fn digit(&self, place: usize) -> u8 {
        self.field(8 + place * Self::BITS, Self::BITS) as u8
    }

    pub fn digits(&self) -> Digits {
        let mut digits = [0; 64];
        for (place, digit) in digits[..Self::WRITTEN].iter_mut().enumerate() {
            *digit = self.digit(place);
        }
        if W == 2 {
            let seen = digits[..Self::WRITTEN].iter().fold(0, |seen, digit| seen | 1 << digit);
            digits[Self::WRITTEN..Self::PLACES].copy_from_slice(&self.unwritten(seen));
        }
        digits
    }

    /// The last two digits of a two-word key, from the set of its other digits.
    #[inline(always)]
    pub fn unwritten(&self, seen: u32) -> [u8; 2] {
        let (low, high) = (seen.trailing_ones(), (seen | (seen + 1)).trailing_ones());
        let (low, high) = (low as u8, high as u8);
        std::hint::select_unpredictable(self.0[0] as u8 & DESCENDING != 0, [high, low], [low, high])
    }
}

impl Transform {
    /// The marked key of the transformed digits.
    pub fn apply<const W: usize>(&self, digits: &Digits) -> Key<W> {
        let mut image = [0; 64];
        for (digit, &source) in image[..Key::<W>::PLACES].iter_mut().zip(&self.sources) {
            *digit = self.names[usize::from(digits[usize::from(source) % 64]) % 64];
        }
        Key::from_digits(&image).with(self.mark)
    }
}
