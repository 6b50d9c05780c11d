//! Vectors of four words.

use std::arch::x86_64::*;
use std::ops::Range;

use bytemuck::cast;

use super::super::avx2::pack;
use super::heads::TABLE_BYTES;
use super::kernel::Kernel;
use super::key_format::Plane;
use super::lanes::Lanes;
use crate::engine::simd::has_avx2;

type Words = [u64; 4];

/// Proof that the processor has AVX2.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn new() -> Option<Self> {
        has_avx2().then_some(Self(()))
    }

    /// Runs a kernel with these instructions.
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enabled<K: Kernel>(lanes: Avx2, kernel: K) -> K::Output {
            kernel.run(lanes)
        }
        // SAFETY: `self` proves that the processor has the features.
        unsafe { enabled(self, kernel) }
    }
}

#[inline(always)]
fn all(word: impl Into<u64>) -> __m256i {
    cast([word.into(); 4])
}

impl Lanes<4> for Avx2 {
    #[inline(always)]
    fn look_up(self, table: &[u8; TABLE_BYTES], bytes: Words, within: Range<usize>) -> Words {
        let parts = within.len().div_ceil(16);
        // The parts begin with the first entry, unless the last part would then reach past the table.
        let first = within.start.min(TABLE_BYTES - 16 * parts);
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe {
            let mut bytes = _mm256_sub_epi8(cast(bytes), _mm256_set1_epi8(first as i8));
            let mut found = _mm256_setzero_si256();
            for &part in table[first..][..16 * parts].as_chunks::<16>().0 {
                // The sum sets the top bit of each byte outside this part, which makes its entry 0.
                let own = _mm256_adds_epu8(bytes, _mm256_set1_epi8(0x70));
                let part = _mm256_broadcastsi128_si256(cast(part));
                found = _mm256_or_si256(found, _mm256_shuffle_epi8(part, own));
                bytes = _mm256_sub_epi8(bytes, _mm256_set1_epi8(16));
            }
            found
        })
    }

    #[inline(always)]
    fn append(self, keys: Words, digits: Words, plane: &Plane) -> Words {
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe {
            let pairs = _mm256_maddubs_epi16(cast(digits), cast([plane.digit_weights; 4]));
            let halves = _mm256_madd_epi16(pairs, cast([plane.pair_weights; 4]));
            let high = _mm256_mul_epu32(_mm256_srli_epi64::<32>(halves), all(plane.half_weight));
            let value = _mm256_add_epi64(_mm256_and_si256(halves, all(u32::MAX)), high);
            _mm256_or_si256(_mm256_sllv_epi64(cast(keys), all(plane.bits)), value)
        })
    }

    #[inline(always)]
    fn mix(self, hashes: Words, digits: Words, plane: &Plane) -> Words {
        let (digits, [low, high]) = (cast(digits), plane.mixers.map(all));
        // SAFETY: `self` proves that the processor has the instructions.
        cast(unsafe {
            let low = _mm256_mul_epu32(digits, low);
            let high = _mm256_mul_epu32(_mm256_srli_epi64::<32>(digits), high);
            _mm256_add_epi64(cast(hashes), _mm256_add_epi64(low, high))
        })
    }

    #[inline(always)]
    fn top_bits(self, bytes: Words) -> u64 {
        // SAFETY: `self` proves that the processor has the instruction.
        u64::from(unsafe { _mm256_movemask_epi8(cast(bytes)) } as u32)
    }

    #[inline(always)]
    fn differ(self, first: Words, second: Words) -> u32 {
        // SAFETY: `self` proves that the processor has the instructions.
        let equal =
            unsafe { _mm256_movemask_pd(cast(_mm256_cmpeq_epi64(cast(first), cast(second)))) };
        equal as u32 ^ 0b1111
    }

    #[inline(always)]
    fn pack(self, words: Words, wanted: u32) -> Words {
        // SAFETY: `self` proves that the processor has the instructions.
        unsafe { pack(cast(words), wanted) }
    }
}
