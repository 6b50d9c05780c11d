//! The vector idioms that the kernels share.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::encoding::{Key, LANES, MASK_NUMBER, OPENING_SHIFT};

/// For each set of lanes, the shuffle of half-words that moves those lanes to the front.
static PACK: [[u32; 2 * LANES]; 1 << LANES] = {
    let mut table = [[0; 2 * LANES]; 1 << LANES];
    let mut entry = 0;
    while entry < LANES << LANES {
        let (lanes, lane) = (entry / LANES, entry % LANES);
        let place = (lanes % (1 << lane)).count_ones() as usize;
        table[lanes][2 * place] = 2 * lane as u32;
        table[lanes][2 * place + 1] = 2 * lane as u32 + 1;
        entry += 1;
    }
    table
};

/// For each set of half-words, their indices.
static PACK_HALVES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 8 << 8 {
        let (halves, half) = (entry / 8, entry % 8usize);
        table[halves][(halves % (1 << half)).count_ones() as usize] = half as u8;
        entry += 1;
    }
    table
};

/// The half-words that `wanted` has a bit for, moved to the front.
#[inline]
#[target_feature(enable = "avx2")]
pub fn pack_halves(halves: __m256i, wanted: u8) -> __m256i {
    let indices = _mm_cvtsi64_si128(cast(PACK_HALVES[usize::from(wanted)]));
    _mm256_permutevar8x32_epi32(halves, _mm256_cvtepu8_epi32(indices))
}

/// The lanes that `wanted` has a bit for, moved to the front.
#[inline]
#[target_feature(enable = "avx2")]
pub fn pack(keys: __m256i, wanted: u32) -> [u64; LANES] {
    cast(_mm256_permutevar8x32_epi32(keys, cast(PACK[wanted as usize % PACK.len()])))
}

/// The [`hash`](super::encoding::hash) of each of eight keys.
#[inline]
#[target_feature(enable = "avx2")]
fn hashes(keys: [Key; 2 * LANES], mixer: u64, bits: u32) -> [u32; 2 * LANES] {
    let (mixers, keys): (_, [__m256i; 2]) = (cast([mixer | 1 << 32; LANES]), cast(keys));
    let shifts = cast([u64::from(MASK_NUMBER.count_ones()); LANES]);
    let first = cast(_mm256_mullo_epi32(_mm256_srlv_epi32(keys[0], shifts), mixers));
    let second = cast(_mm256_mullo_epi32(_mm256_srlv_epi32(keys[1], shifts), mixers));
    let low = cast(_mm256_shuffle_ps::<0b10_00_10_00>(first, second));
    let high = cast(_mm256_shuffle_ps::<0b11_01_11_01>(first, second));
    let mixed = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_add_epi32(low, high));
    cast(_mm256_srlv_epi32(mixed, cast([u32::BITS - bits; 2 * LANES])))
}

/// Hashes the keys that fill whole vectors, and returns the number of keys hashed.
#[inline]
#[target_feature(enable = "avx2")]
pub fn hash_all(keys: &[Key], mixer: u64, bits: u32, found: &mut [u32]) -> usize {
    let whole = keys.as_chunks().0;
    whole
        .iter()
        .zip(found.as_chunks_mut().0)
        .for_each(|(&keys, found)| *found = hashes(keys, mixer, bits));
    whole.as_flattened().len()
}

/// See [`rename_all`](super::encoding::rename_all).
#[target_feature(enable = "avx2")]
pub fn rename_all(records: &[u64], names: [u8; 16], renamed: &mut Vec<u64>) {
    let (low, nibbles) = (cast(names), _mm_set1_epi8(15));
    let (high, top_byte) = (_mm_slli_epi16::<4>(low), _mm_cvtsi64_si128(0xff << OPENING_SHIFT));
    renamed.extend(records.iter().map(|&record| {
        let record = _mm_cvtsi64_si128(record as i64);
        let even = _mm_shuffle_epi8(low, _mm_and_si128(record, nibbles));
        let odd = _mm_shuffle_epi8(high, _mm_and_si128(_mm_srli_epi16::<4>(record), nibbles));
        _mm_cvtsi128_si64(_mm_blendv_epi8(_mm_or_si128(even, odd), record, top_byte)) as u64
    }));
}

/// The entries of `table` at 16 indices.
#[inline]
#[target_feature(enable = "avx2")]
pub fn look_up<const WIDTH: usize>(table: &[u8; WIDTH], indices: [u8; 16]) -> [u8; 16] {
    // Each half of a vector looks in its own sixteen entries.
    let mut indices =
        _mm256_sub_epi8(_mm256_broadcastsi128_si256(cast(indices)), cast([[0u8; 16], [16; 16]]));
    let mut found = _mm256_setzero_si256();
    for &entries in table.as_chunks::<32>().0 {
        // The sum sets the top bit of each index outside the half's sixteen entries, which makes its entry 0.
        let own = _mm256_adds_epu8(indices, _mm256_set1_epi8(0x70));
        found = _mm256_or_si256(found, _mm256_shuffle_epi8(cast(entries), own));
        indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(32));
    }
    cast(_mm_or_si128(_mm256_castsi256_si128(found), _mm256_extracti128_si256::<1>(found)))
}
