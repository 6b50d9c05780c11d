//! The work of [`super::digits`], 32 digits at a time.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::digits::{Digits, Transform};
use crate::engine::frontier::key::Key;

/// As [`Key::digits`].
#[inline]
#[target_feature(enable = "avx2")]
pub fn digits<const W: usize>(key: &Key<W>) -> Digits {
    let bits = Key::<W>::BITS as i32;
    let group = |index| if 8 * index < Key::<W>::WRITTEN { key.group(index) as i64 } else { 0 };
    let mut halves = [_mm256_setzero_si256(); 2];
    for (half, digits) in halves.iter_mut().enumerate().take(Key::<W>::WRITTEN.div_ceil(32)) {
        let at = 4 * half;
        let groups = _mm256_setr_epi64x(group(at), group(at + 1), group(at + 2), group(at + 3));
        let fours = split(groups, _mm256_set1_epi64x((1 << (4 * bits)) - 1), 32 - 4 * bits);
        let twos = split(fours, _mm256_set1_epi32((1 << (2 * bits)) - 1), 16 - 2 * bits);
        *digits = split(twos, _mm256_set1_epi16((1 << bits) - 1), 8 - bits);
    }
    if W == 2 {
        let last = u16::from_le_bytes(key.unwritten(set_of_first_24(halves[0])));
        halves[0] = _mm256_or_si256(halves[0], _mm256_setr_epi64x(0, 0, 0, last.into()));
    }
    cast(halves)
}

/// Moves the bits outside `stay` up by `shift`.
#[inline]
#[target_feature(enable = "avx2")]
fn split(fields: __m256i, stay: __m256i, shift: i32) -> __m256i {
    let moved = _mm256_sll_epi64(_mm256_andnot_si256(stay, fields), _mm_cvtsi32_si128(shift));
    _mm256_or_si256(_mm256_and_si256(stay, fields), moved)
}

#[inline]
#[target_feature(enable = "avx2")]
fn set_of_first_24(digits: __m256i) -> u32 {
    let mut sets = _mm256_setzero_si256();
    for byte in 0..4 {
        let shifted = _mm256_srl_epi32(digits, _mm_cvtsi32_si128(8 * byte));
        let digit = _mm256_and_si256(shifted, _mm256_set1_epi32(0xff));
        sets = _mm256_or_si256(sets, _mm256_sllv_epi32(_mm256_set1_epi32(1), digit));
    }
    let [first, second, third, _]: [u64; 4] = cast(sets);
    let set = first | second | third;
    (set | set >> 32) as u32
}

/// As [`Transform::apply`].
#[inline]
#[target_feature(enable = "avx2")]
pub fn apply<const W: usize>(transform: &Transform, digits: &Digits) -> Key<W> {
    let bits = Key::<W>::BITS as i32;
    let sources: [__m256i; 2] = cast(transform.sources);
    let mut groups = [_mm256_setzero_si256(); 2];
    let mut descending = false;
    for half in 0..Key::<W>::SLOTS.div_ceil(32) {
        let image = look_up::<W>(&transform.names, look_up::<W>(digits, sources[half]));
        let twos = _mm256_maddubs_epi16(image, _mm256_set1_epi16(1 | 256 << bits));
        let fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 | 1 << (16 + 2 * bits)));
        let low = _mm256_and_si256(fours, _mm256_set1_epi64x(u32::MAX.into()));
        let high = _mm256_srli_epi64::<32>(fours);
        groups[half] = _mm256_or_si256(low, _mm256_sll_epi64(high, _mm_cvtsi32_si128(4 * bits)));
        if W == 2 {
            let falls = _mm256_cmpgt_epi8(image, _mm256_srli_epi16::<8>(image));
            descending = _mm256_movemask_epi8(falls) >> Key::<2>::WRITTEN & 1 == 1;
        }
    }
    let groups: [u64; 8] = cast(groups);
    Key::from_groups(|index| groups[index], descending)
}

/// The entry of `table` at each of 32 places.
#[inline]
#[target_feature(enable = "avx2")]
fn look_up<const W: usize>(table: &Digits, places: __m256i) -> __m256i {
    let rows: [__m128i; 4] = cast(*table);
    let mut found = _mm256_setzero_si256();
    for (index, &row) in rows.iter().enumerate().take(Key::<W>::SLOTS.div_ceil(16)) {
        // A place outside this row gets its top bit set, and the shuffle gives 0 for it.
        let in_row = _mm256_sub_epi8(places, _mm256_set1_epi8(16 * index as i8));
        let control = _mm256_adds_epu8(in_row, _mm256_set1_epi8(0x70));
        let entries = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(row), control);
        found = _mm256_or_si256(found, entries);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_the_portable_code<const W: usize>() {
        let mut rng = fastrand::Rng::with_seed(W as u64);
        let mut shuffled = || {
            let mut digits = [0; 64];
            digits.iter_mut().zip(0..Key::<W>::SLOTS as u8).for_each(|(digit, n)| *digit = n);
            rng.shuffle(&mut digits[..Key::<W>::SLOTS]);
            digits
        };
        for _ in 0..500 {
            let (start, transform) =
                (shuffled(), Transform { sources: shuffled(), names: shuffled() });
            let key = Key::<W>::from_digits(&start);
            assert_eq!(key.digits(), start);
            if is_x86_feature_detected!("avx2") {
                // SAFETY: the processor has AVX2.
                let fast = unsafe { (digits(&key), apply::<W>(&transform, &start)) };
                assert_eq!(fast, (start, transform.apply(&start)));
            }
        }
    }

    #[test]
    fn every_width_agrees_with_the_portable_code() {
        agrees_with_the_portable_code::<2>();
        agrees_with_the_portable_code::<4>();
        agrees_with_the_portable_code::<8>();
    }
}
