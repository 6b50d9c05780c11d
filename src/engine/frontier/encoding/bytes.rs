//! Vectors of bytes, with a lane for each of 32 positions.

pub const LANES: usize = 32;

/// A byte for each parent. A test's answer is all ones or all zeros.
pub type Vector = [u8; LANES];

/// A function of bytes, as a table that covers only the range of its inputs.
#[derive(Clone)]
pub struct Table {
    pub entries: Vec<[u8; 16]>,
    first: u8,
}

impl Table {
    pub fn new(
        inputs: impl Iterator<Item = usize> + Clone,
        output: impl Fn(usize) -> usize,
    ) -> Self {
        let (first, last) = (inputs.clone().min().unwrap_or(0), inputs.clone().max().unwrap_or(0));
        let mut entries = vec![[0; 16]; (last - first) / 16 + 1];
        inputs.for_each(|input| entries.as_flattened_mut()[input - first] = output(input) as u8);
        Self { entries, first: first as u8 }
    }

    pub fn look_up(&self, inputs: Vector) -> Vector {
        let entries = self.entries.as_flattened();
        inputs.map(|input| {
            entries.get(usize::from(input.wrapping_sub(self.first))).copied().unwrap_or(0)
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn look_up_with_avx2(&self, inputs: Vector) -> Vector {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        let mut inputs = _mm256_sub_epi8(cast(inputs), _mm256_set1_epi8(self.first as i8));
        let mut found = _mm256_setzero_si256();
        for &part in &self.entries {
            // The sum sets the top bit of each input outside this part, which makes its entry 0.
            let own = _mm256_adds_epu8(inputs, _mm256_set1_epi8(0x70));
            found = _mm256_or_si256(
                found,
                _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(cast(part)), own),
            );
            inputs = _mm256_sub_epi8(inputs, _mm256_set1_epi8(16));
        }
        cast(found)
    }
}

/// Joins two vectors, lane by lane.
#[inline(always)]
pub fn each(first: Vector, second: Vector, join: impl Fn(u8, u8) -> u8) -> Vector {
    // A loop, since the compiler may leave `array::from_fn` as a call in the kernel.
    let mut joined = first;
    joined.iter_mut().zip(second).for_each(|(first, second)| *first = join(*first, second));
    joined
}

/// A test's answer in a lane: all ones or all zeros.
#[inline(always)]
pub fn answer(is_so: bool) -> u8 {
    u8::from(is_so).wrapping_neg()
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn both_kernels_look_up_alike() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in (0..200).filter(|_| crate::engine::simd::has_avx2()) {
            let first = rng.usize(..256);
            let table = Table::new(first..rng.usize(first + 1..=256), |input| input * 7 + 3);
            let inputs = std::array::from_fn(|_| rng.u8(..));
            // SAFETY: the processor has AVX2.
            assert_eq!(unsafe { table.look_up_with_avx2(inputs) }, table.look_up(inputs));
        }
    }
}
