//! The idioms of the kernels for 512-bit vectors.

use std::arch::x86_64::*;

use bytemuck::cast;

/// The entry of `table` at each of 64 indices.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
pub fn look_up<const WIDTH: usize>(table: &[u8; WIDTH], indices: __m512i) -> __m512i {
    let of_two =
        |[low, high]: [[u8; 64]; 2]| _mm512_permutex2var_epi8(cast(low), indices, cast(high));
    match (table.as_chunks::<32>().0, table.as_chunks::<64>().0) {
        (&[all], _) => _mm512_permutexvar_epi8(indices, _mm512_broadcast_i64x4(cast(all))),
        (_, &[all]) => _mm512_permutexvar_epi8(indices, cast(all)),
        (_, &[low, high]) => of_two([low, high]),
        (_, parts) => {
            let [low, high] = [0, 2].map(|first| of_two([parts[first], parts[first + 1]]));
            _mm512_mask_blend_epi8(_mm512_movepi8_mask(indices), low, high)
        }
    }
}
