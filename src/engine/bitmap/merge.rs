//! The last pass over a block: the union of its inputs is counted and stored in one pass.
//!
//! The search is bound by memory, so the pass reads several streams at once while it counts.

/// The most inputs of one merge.
pub const MAX_INPUTS: usize = 4;

/// Makes `target` the union of `inputs`, which are as long as `target`. Returns how many bits are set.
pub fn merge(target: &mut [u64], inputs: &[&[u64]]) -> u32 {
    match *inputs {
        [a] => merge_fixed(target, [a]),
        [a, b] => merge_fixed(target, [a, b]),
        [a, b, c] => merge_fixed(target, [a, b, c]),
        [a, b, c, d] => merge_fixed(target, [a, b, c, d]),
        _ => unreachable!("a merge has 1 to {MAX_INPUTS} inputs"),
    }
}

fn merge_fixed<const N: usize>(target: &mut [u64], inputs: [&[u64]; N]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if super::kernel::uses_avx2()
        && let Ok(vectors) = bytemuck::try_cast_slice_mut(target)
    {
        // SAFETY: the processor has just been found to have AVX2.
        return unsafe { avx2::merge(vectors, inputs) };
    }
    portable(target, inputs)
}

fn portable<const N: usize>(target: &mut [u64], inputs: [&[u64]; N]) -> u32 {
    let inputs = inputs.map(|input| &input[..target.len()]);
    let mut count = 0;
    for (at, word) in target.iter_mut().enumerate() {
        *word = inputs.iter().fold(0, |union, input| union | input[at]);
        count += word.count_ones();
    }
    count
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    /// Counts bits by looking up each nibble. The stores bypass the cache, so the old contents of `target`
    /// are not read from memory.
    #[target_feature(enable = "avx2")]
    pub fn merge<const N: usize>(target: &mut [__m256i], inputs: [&[u64]; N]) -> u32 {
        let inputs = inputs.map(|input| &input.as_chunks::<4>().0[..target.len()]);
        let table = cast::<[u8; 32], _>(std::array::from_fn(|at| (at % 16).count_ones() as u8));
        let (zero, nibbles) = (_mm256_setzero_si256(), _mm256_set1_epi8(0xf));
        let mut counts = zero;
        for (at, vector) in target.iter_mut().enumerate() {
            let mut union = zero;
            for input in inputs {
                union = _mm256_or_si256(union, cast(input[at]));
            }
            let low = _mm256_shuffle_epi8(table, _mm256_and_si256(union, nibbles));
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(union), nibbles);
            let bytes = _mm256_add_epi8(low, _mm256_shuffle_epi8(table, high));
            counts = _mm256_add_epi64(counts, _mm256_sad_epu8(bytes, zero));
            // SAFETY: `vector` is an aligned reference, and the fence below comes before any other
            // access to it.
            unsafe { _mm256_stream_si256(vector, union) };
        }
        _mm_sfence();
        cast::<_, [u64; 4]>(counts).iter().sum::<u64>() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_merge_agrees_with_the_portable_one_at_any_alignment() {
        let mut rng = fastrand::Rng::with_seed(4);
        let inputs = [(); 3].map(|()| Vec::from_iter((0..120).map(|_| rng.u64(..) & rng.u64(..))));
        let inputs = inputs.each_ref().map(Vec::as_slice);
        let (mut expected, mut buffer) = ([0; 120], [0; 124]);
        let count = portable(&mut expected, inputs);
        for start in 0..4 {
            buffer.fill(u64::MAX);
            let target = &mut buffer[start..][..120];
            assert_eq!((merge(target, &inputs), &*target), (count, &expected[..]));
        }
    }
}
