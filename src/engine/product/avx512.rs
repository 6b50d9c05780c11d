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

#[cfg(test)]
mod tests {
    use super::super::encoding;
    use super::*;

    fn check_look_up<const WIDTH: usize>(rng: &mut fastrand::Rng) {
        let table: [u8; WIDTH] = std::array::from_fn(|_| rng.u8(..));
        let indices = [(); 4].map(|()| [(); 16].map(|()| rng.usize(..WIDTH) as u8));
        // SAFETY: the test has found the processor to have the features.
        let found: [[u8; 16]; 4] = cast(unsafe { look_up(&table, cast(indices)) });
        assert_eq!(found, indices.map(|indices| encoding::look_up(&table, indices)));
    }

    #[test]
    fn tables_of_every_width_are_read_as_without_vectors() {
        let mut rng = fastrand::Rng::with_seed(1);
        let checks =
            [check_look_up::<32>, check_look_up::<64>, check_look_up::<128>, check_look_up::<256>];
        checks
            .iter()
            .filter(|_| crate::engine::simd::has_avx512())
            .for_each(|check| check(&mut rng));
    }
}
