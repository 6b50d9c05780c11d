//! The work of [`super::digits`], 32 digits at a time.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::digits::{DESCENDING, Digits, Transform};
use crate::engine::frontier::key::Key;

/// The shuffle index that gives a zero byte.
const NOTHING: u8 = 0x80;

/// Unpacks each key, as [`Key::digits`] does.
#[target_feature(enable = "avx2")]
pub fn unpack<const W: usize>(keys: &[Key<W>], unpacked: &mut [Digits]) {
    for (key, unpacked) in keys.iter().zip(unpacked) {
        let used = Key::<W>::PLACES.next_multiple_of(32);
        unpacked[..used].copy_from_slice(&digits(key)[..used]);
    }
}

/// Passes the image of each of `parents` to `keep`, with its child.
#[inline(never)]
#[target_feature(enable = "avx2")]
pub fn transform<const W: usize>(
    transform: &Transform,
    parents: &[&Digits],
    children: &mut [Key<W>],
    keep: impl Fn(Key<W>, Key<W>) -> Key<W>,
) {
    for (child, digits) in children.iter_mut().zip(parents) {
        *child = keep(*child, apply(transform, digits));
    }
}

/// The byte of the key that corresponds to byte `place` of the vectors. Eight digits make a *group* of whole
/// bytes, and each group has one word of the vectors.
const fn key_byte<const W: usize>(place: usize) -> Option<usize> {
    let (group, byte) = (place / 8, place % 8);
    if 8 * group < Key::<W>::WRITTEN && byte < Key::<W>::BITS {
        Some(1 + group * Key::<W>::BITS + byte)
    } else {
        None
    }
}

/// Two shuffles for each 16 bytes of a key: from the groups to those bytes, and from those bytes to the
/// groups.
const fn shuffles<const W: usize>() -> [[Digits; 2]; 4] {
    let mut shuffles = [[[NOTHING; 64]; 2]; 4];
    let mut place = 0;
    while place < 64 {
        if let Some(byte) = key_byte::<W>(place) {
            shuffles[byte / 16][0][place / 16 * 16 + byte % 16] = (place % 16) as u8;
            shuffles[byte / 16][1][place] = (byte % 16) as u8;
        }
        place += 1;
    }
    shuffles
}

#[inline]
#[target_feature(enable = "avx2")]
fn digits<const W: usize>(key: &Key<W>) -> Digits {
    let (bits, shuffles) = (Key::<W>::BITS as i32, const { shuffles::<W>() });
    let mut halves = [_mm256_setzero_si256(); 2];
    for (half, digits) in halves.iter_mut().enumerate().take(Key::<W>::WRITTEN.div_ceil(32)) {
        let mut groups = _mm256_setzero_si256();
        for (&words, [_, spread]) in key.0.as_chunks::<2>().0.iter().zip(shuffles) {
            let (bytes, spread) =
                (_mm256_broadcastsi128_si256(cast(words)), halves_of(spread)[half]);
            groups = _mm256_or_si256(groups, _mm256_shuffle_epi8(bytes, spread));
        }
        let fours = split(groups, _mm256_set1_epi64x((1 << (4 * bits)) - 1), 32 - 4 * bits);
        let twos = split(fours, _mm256_set1_epi32((1 << (2 * bits)) - 1), 16 - 2 * bits);
        *digits = split(twos, _mm256_set1_epi16((1 << bits) - 1), 8 - bits);
    }
    let mut digits: Digits = cast(halves);
    if W == 2 {
        digits[24..26].copy_from_slice(&key.unwritten(set_of_first_24(halves[0])));
    }
    digits
}

#[inline]
fn halves_of(digits: Digits) -> [__m256i; 2] {
    cast(digits)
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
fn apply<const W: usize>(transform: &Transform, digits: &Digits) -> Key<W> {
    let (bits, shuffles) = (Key::<W>::BITS as i32, const { shuffles::<W>() });
    let mut pieces = [_mm256_setzero_si256(); 4];
    for half in 0..Key::<W>::PLACES.div_ceil(32) {
        let moved = look_up::<W>(digits, halves_of(transform.sources)[half]);
        let image = look_up::<W>(&transform.names, moved);
        let twos = _mm256_maddubs_epi16(image, _mm256_set1_epi16(1 | 256 << bits));
        let fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 | 1 << (16 + 2 * bits)));
        let low = _mm256_and_si256(fours, _mm256_set1_epi64x(u32::MAX.into()));
        let high = _mm256_sll_epi64(_mm256_srli_epi64::<32>(fours), _mm_cvtsi32_si128(4 * bits));
        let groups = _mm256_or_si256(low, high);
        for (piece, [gather, _]) in pieces.iter_mut().zip(shuffles).take(W / 2) {
            *piece = _mm256_or_si256(*piece, _mm256_shuffle_epi8(groups, halves_of(gather)[half]));
        }
        if W == 2 {
            // Places 24 and 25 are bytes 8 and 9 of the upper lane.
            let last_two = _mm256_bsrli_epi128::<8>(image);
            let falls = _mm256_cmpgt_epi8(last_two, _mm256_srli_epi16::<8>(last_two));
            let bit = _mm256_setr_epi64x(0, 0, DESCENDING.into(), 0);
            pieces[0] = _mm256_or_si256(pieces[0], _mm256_and_si256(falls, bit));
        }
    }
    let mut key = Key::ZERO;
    let mut marks = _mm_cvtsi32_si128(transform.mark.into());
    for (words, piece) in key.0.as_chunks_mut::<2>().0.iter_mut().zip(pieces) {
        let lanes =
            _mm_or_si128(_mm256_castsi256_si128(piece), _mm256_extracti128_si256::<1>(piece));
        *words = cast(_mm_or_si128(lanes, marks));
        marks = _mm_setzero_si128();
    }
    key
}

/// The entry of `table` at each of 32 places.
#[inline]
#[target_feature(enable = "avx2")]
fn look_up<const W: usize>(table: &Digits, places: __m256i) -> __m256i {
    let rows: [__m128i; 4] = cast(*table);
    let mut found = _mm256_setzero_si256();
    for (index, &row) in rows.iter().enumerate().take(Key::<W>::PLACES.div_ceil(16)) {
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
            digits.iter_mut().zip(0..Key::<W>::PLACES as u8).for_each(|(digit, n)| *digit = n);
            rng.shuffle(&mut digits[..Key::<W>::PLACES]);
            digits
        };
        for _ in 0..500 {
            let (start, transform) =
                (shuffled(), Transform { sources: shuffled(), names: shuffled(), mark: 4 });
            let key = Key::<W>::from_digits(&start);
            assert_eq!(key.digits(), start);
            if crate::engine::simd::has_avx2() {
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
