//! The keys of four tails at once.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::super::avx2::pack;
use super::heads::TABLE_BYTES;
use super::key_format::Plane;
use super::keys::{KeyMaker, Output, Pair, Steps};
use super::openings::SET_BYTES;
use super::tails::OPENING_SHIFT;

type Lanes = [u64; 4];

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn all(word: u64) -> __m256i {
    _mm256_set1_epi64x(word as i64)
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn look_up(codes: &[u8; TABLE_BYTES], sides: Lanes, plane: &Plane) -> Lanes {
    let (first, parts) = (plane.points.start, plane.points.len().div_ceil(16));
    // The parts begin with the first side, unless the last would then reach past the table.
    let first = first.min(TABLE_BYTES - 16 * parts);
    let mut sides = _mm256_sub_epi8(cast(sides), _mm256_set1_epi8(first as i8));
    let mut found = _mm256_setzero_si256();
    for &part in codes[first..][..16 * parts].as_chunks::<16>().0 {
        // The sum sets the top bit of each side outside this part, which makes its entry 0.
        let own = _mm256_adds_epu8(sides, _mm256_set1_epi8(0x70));
        found = _mm256_or_si256(
            found,
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(part)), own),
        );
        sides = _mm256_sub_epi8(sides, _mm256_set1_epi8(16));
    }
    cast(_mm256_and_si256(found, all(plane.mask)))
}

/// See [`KeyMaker::compare`].
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn compare(maker: KeyMaker, factors: &[[u64; 2]], are_equal: &mut [bool]) {
    maker.compare_by(factors, are_equal, |codes, sides, plane| look_up(codes, sides, plane));
}

/// See [`KeyMaker::make_plainly`].
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn make_keys(maker: KeyMaker, pairs: &[Pair], output: &mut Output) {
    let steps = Steps {
        look_up: |codes: &_, sides, plane: &_| look_up(codes, sides, plane),
        append: |keys: Lanes, digits: Lanes, plane: &Plane| -> Lanes {
            let pairs = _mm256_maddubs_epi16(cast(digits), all(cast(plane.digit_weights)));
            let halves = _mm256_madd_epi16(pairs, all(cast(plane.pair_weights)));
            let high =
                _mm256_mul_epu32(_mm256_srli_epi64::<32>(halves), all(plane.half_weight.into()));
            let value = _mm256_add_epi64(_mm256_and_si256(halves, all(u32::MAX.into())), high);
            cast(_mm256_or_si256(_mm256_sllv_epi64(cast(keys), all(plane.bits.into())), value))
        },
        mix: |hashes: Lanes, digits: Lanes, plane: &Plane| -> Lanes {
            let low = _mm256_mul_epu32(cast(digits), all(plane.mixers[0].into()));
            let high = _mm256_mul_epu32(
                _mm256_srli_epi64::<32>(cast(digits)),
                all(plane.mixers[1].into()),
            );
            cast(_mm256_add_epi64(cast(hashes), _mm256_add_epi64(low, high)))
        },
        allow: |set: &[u8; SET_BYTES], last: Lanes| {
            // Each lane's lower half gets the 32 bits with its opening, whose bit then goes to the top.
            let openings = _mm256_srlv_epi64(cast(last), all(OPENING_SHIFT.into()));
            let words = _mm256_permutevar8x32_epi32(cast(*set), _mm256_srli_epi64::<5>(openings));
            let shifts = _mm256_xor_si256(_mm256_and_si256(openings, all(31)), all(63));
            _mm256_movemask_pd(cast(_mm256_sllv_epi64(words, shifts))) as u32
        },
        pack: |words: Lanes, wanted: u32| pack(cast(words), wanted),
    };
    steps.make(maker, pairs, output);
}
