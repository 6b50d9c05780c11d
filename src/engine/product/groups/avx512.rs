//! Vectors of eight words.

use std::arch::x86_64::*;
use std::ops::Range;

use bytemuck::cast;

use super::heads::TABLE_BYTES;
use super::kernel::Kernel;
use super::key_format::Plane;
use super::lanes::Lanes;
use crate::engine::simd::has_avx512;

type Words = [u64; 8];

/// Proof that the processor has AVX-512. Look-ups reach the first `ENTRIES` entries of a table.
#[derive(Clone, Copy)]
pub struct Avx512<const ENTRIES: usize>(());

impl<const ENTRIES: usize> Avx512<ENTRIES> {
    pub fn new() -> Option<Self> {
        has_avx512().then_some(Self(()))
    }

    /// Runs a kernel with these instructions.
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx512f,avx512bw,avx512vbmi,bmi1,bmi2,popcnt")]
        fn enabled<K: Kernel>(lanes: impl Lanes<8>, kernel: K) -> K::Output {
            kernel.run(lanes)
        }
        // SAFETY: `self` proves that the processor has the features.
        unsafe { enabled(self, kernel) }
    }
}

#[inline(always)]
fn all(word: impl Into<u64>) -> __m512i {
    cast([word.into(); 8])
}

impl<const ENTRIES: usize> Lanes<8> for Avx512<ENTRIES> {
    #[inline(always)]
    fn look_up(self, table: &[u8; TABLE_BYTES], bytes: Words, within: Range<usize>) -> Words {
        let (bytes, parts): (_, [__m512i; 4]) = (cast(bytes), cast(*table));
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe {
            match within.end.min(ENTRIES) {
                ..=64 => _mm512_permutexvar_epi8(bytes, parts[0]),
                65..=128 => _mm512_permutex2var_epi8(parts[0], bytes, parts[1]),
                _ => _mm512_mask_blend_epi8(
                    _mm512_movepi8_mask(bytes),
                    _mm512_permutex2var_epi8(parts[0], bytes, parts[1]),
                    _mm512_permutex2var_epi8(parts[2], bytes, parts[3]),
                ),
            }
        })
    }

    #[inline(always)]
    fn append(self, keys: Words, digits: Words, plane: &Plane) -> Words {
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe {
            let pairs = _mm512_maddubs_epi16(cast(digits), cast([plane.digit_weights; 8]));
            let halves = _mm512_madd_epi16(pairs, cast([plane.pair_weights; 8]));
            let high = _mm512_mul_epu32(_mm512_srli_epi64::<32>(halves), all(plane.half_weight));
            let value = _mm512_add_epi64(_mm512_and_si512(halves, all(u32::MAX)), high);
            _mm512_or_si512(_mm512_sllv_epi64(cast(keys), all(plane.bits)), value)
        })
    }

    #[inline(always)]
    fn mix(self, hashes: Words, digits: Words, plane: &Plane) -> Words {
        let (digits, [low, high]) = (cast(digits), plane.mixers.map(all));
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe {
            let low = _mm512_mul_epu32(digits, low);
            let high = _mm512_mul_epu32(_mm512_srli_epi64::<32>(digits), high);
            _mm512_add_epi64(cast(hashes), _mm512_add_epi64(low, high))
        })
    }

    #[inline(always)]
    fn top_bits(self, bytes: Words) -> u64 {
        // SAFETY: `self` proves that the processor has the instruction.
        unsafe { _mm512_movepi8_mask(cast(bytes)) }
    }

    #[inline(always)]
    fn differ(self, first: Words, second: Words) -> u32 {
        // SAFETY: `self` proves that the processor has the instruction.
        unsafe { _mm512_cmpneq_epi64_mask(cast(first), cast(second)) }.into()
    }

    #[inline(always)]
    fn pack(self, words: Words, wanted: u32) -> Words {
        // SAFETY: `self` proves that the processor has the instruction.
        cast(unsafe { _mm512_maskz_compress_epi64(wanted as u8, cast(words)) })
    }
}
