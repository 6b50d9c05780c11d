//! The keys of eight tails at once.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::heads::TABLE_BYTES;
use super::key_format::Plane;
use super::keys::{KeyMaker, Output, Pair, Steps};
use super::openings::SET_BYTES;
use super::tails::OPENING_SHIFT;

type Lanes = [u64; 8];

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi1,bmi2,popcnt")]
fn all(word: u64) -> __m512i {
    _mm512_set1_epi64(word as i64)
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi1,bmi2,popcnt")]
fn look_up<const SIDES: usize>(codes: &[u8; TABLE_BYTES], sides: Lanes, plane: &Plane) -> Lanes {
    let (sides, part) = (cast(sides), |index: usize| cast(codes.as_chunks::<64>().0[index]));
    let found = match plane.points.end.min(SIDES) {
        ..=64 => _mm512_permutexvar_epi8(sides, part(0)),
        65..=128 => _mm512_permutex2var_epi8(part(0), sides, part(1)),
        _ => _mm512_mask_blend_epi8(
            _mm512_movepi8_mask(sides),
            _mm512_permutex2var_epi8(part(0), sides, part(1)),
            _mm512_permutex2var_epi8(part(2), sides, part(3)),
        ),
    };
    cast(_mm512_and_si512(found, all(plane.mask)))
}

/// See [`KeyMaker::compare`].
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi1,bmi2,popcnt")]
pub fn compare(maker: KeyMaker, factors: &[[u64; 2]], are_equal: &mut [bool]) {
    maker.compare_by(factors, are_equal, |codes, sides, plane| {
        look_up::<TABLE_BYTES>(codes, sides, plane)
    });
}

/// See [`KeyMaker::make_plainly`].
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi1,bmi2,popcnt")]
pub fn make_keys(maker: KeyMaker, pairs: &[Pair], output: &mut Output) {
    match maker.format.planes.iter().all(|plane| plane.points.end <= 64) {
        true => make_keys_within::<64>(maker, pairs, output),
        false => make_keys_within::<TABLE_BYTES>(maker, pairs, output),
    }
}

/// For planes that take from only the first so many `SIDES`.
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi1,bmi2,popcnt")]
fn make_keys_within<const SIDES: usize>(maker: KeyMaker, pairs: &[Pair], output: &mut Output) {
    let steps = Steps {
        look_up: |codes: &_, sides, plane: &_| look_up::<SIDES>(codes, sides, plane),
        append: |keys: Lanes, digits: Lanes, plane: &Plane| -> Lanes {
            let pairs = _mm512_maddubs_epi16(cast(digits), all(cast(plane.digit_weights)));
            let halves = _mm512_madd_epi16(pairs, all(cast(plane.pair_weights)));
            let high =
                _mm512_mul_epu32(_mm512_srli_epi64::<32>(halves), all(plane.half_weight.into()));
            let value = _mm512_add_epi64(_mm512_and_si512(halves, all(u32::MAX.into())), high);
            cast(_mm512_or_si512(_mm512_sllv_epi64(cast(keys), all(plane.bits.into())), value))
        },
        mix: |hashes: Lanes, digits: Lanes, plane: &Plane| -> Lanes {
            let low = _mm512_mul_epu32(cast(digits), all(plane.mixers[0].into()));
            let high = _mm512_mul_epu32(
                _mm512_srli_epi64::<32>(cast(digits)),
                all(plane.mixers[1].into()),
            );
            cast(_mm512_add_epi64(cast(hashes), _mm512_add_epi64(low, high)))
        },
        allow: |set: &[u8; SET_BYTES], last: Lanes| {
            // The permutation and the rotation each look at their own bits of the opening alone.
            let openings = _mm512_srli_epi64::<OPENING_SHIFT>(cast(last));
            let words = _mm512_permutexvar_epi64(
                _mm512_srli_epi64::<6>(openings),
                _mm512_broadcast_i64x4(cast(*set)),
            );
            u32::from(_mm512_test_epi64_mask(_mm512_rorv_epi64(words, openings), all(1)))
        },
        pack: |words: Lanes, wanted: u32| -> Lanes {
            cast(_mm512_maskz_compress_epi64(wanted as u8, cast(words)))
        },
    };
    steps.make(maker, pairs, output);
}
