//! Counting the distinct keys in a list, exactly, with no branch that depends on them.
//!
//! Each key writes its index into a hash table, over whatever was there. The last writer of an
//! entry is counted, and its copies are dropped. The other keys of that entry differ from every
//! key counted so far, so they go on to another round with another hash.

use std::mem;

use super::encoding::LANES;

/// 2^64 over the golden ratio. Each round hashes with the next power.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
const EMPTY: u16 = u16::MAX;
/// The most keys that 16-bit indices can number.
const MAX_KEYS: usize = EMPTY as usize;
/// Tables up to this size stay in the fastest cache, so they are kept emptier.
const ROOMY_ENTRIES: usize = 1 << 12;
/// So few keys are compared with each other directly.
const FEW: usize = 6;

/// What a worker keeps between lists.
pub struct Distinct {
    /// Empty between rounds.
    table: Vec<u16>,
    /// The keys that a round leaves, and those that the round before left.
    left: [Vec<u64>; 2],
}

impl Default for Distinct {
    fn default() -> Self {
        // Zeroed by the system, so that only the pages in use take memory.
        let left = || vec![0; MAX_KEYS + LANES];
        Self { table: vec![EMPTY; entries(MAX_KEYS)], left: [left(), left()] }
    }
}

fn entries(keys: usize) -> usize {
    (keys * 3 / 2).max(ROOMY_ENTRIES.min(8 * keys)).next_power_of_two()
}

impl Distinct {
    /// How many distinct keys there are. The list may be reordered. Meanwhile the `next` list is
    /// fetched into the cache.
    pub fn count(&mut self, keys: &mut [u64], mut next: &[u64], vectors: bool) -> usize {
        if keys.len() > MAX_KEYS {
            keys.sort_unstable();
            return keys.chunk_by(|a, b| a == b).count();
        }
        let [mut left, mut spare] = self.left.each_mut();
        let (mut keys, mut mixer, mut distinct) = (&*keys, MIXER, 0);
        while keys.len() > FEW {
            let table = &mut self.table[..entries(keys.len())];
            let (counted, kept) = round(keys, mixer, table, left, mem::take(&mut next), vectors);
            mem::swap(&mut left, &mut spare);
            (keys, distinct) = (&spare[..kept], distinct + counted);
            mixer = mixer.wrapping_mul(MIXER);
        }
        distinct + (0..keys.len()).filter(|&index| !keys[..index].contains(&keys[index])).count()
    }
}

/// Returns how many keys were counted, and how many were written to `left` for another round.
#[inline(never)]
fn round(
    keys: &[u64],
    mixer: u64,
    table: &mut [u16],
    left: &mut [u64],
    next: &[u64],
    vectors: bool,
) -> (usize, usize) {
    assert!(table.len().is_power_of_two() && table.len() > 1 && keys.len() <= MAX_KEYS);
    #[cfg(target_arch = "x86_64")]
    if vectors && crate::engine::simd::has_avx2() {
        // SAFETY: the processor has the features, and the sizes were just checked.
        return unsafe { round_with_vectors(keys, mixer, table, left, next) };
    }
    let _ = (next, vectors);
    let shift = u64::BITS - table.len().ilog2();
    let entry = |key: u64| (key.wrapping_mul(mixer) >> shift) as usize;
    keys.iter().enumerate().for_each(|(index, &key)| table[entry(key)] = index as u16);
    let mut kept = 0;
    for &key in keys {
        left[kept] = key;
        kept += usize::from(keys[usize::from(table[entry(key)])] != key);
    }
    (clear(table), kept)
}

/// Empties the table, and returns how many entries were in use: at most one for each key.
#[inline(always)]
fn clear(table: &mut [u16]) -> usize {
    let used = table.iter_mut().map(|index| u16::from(mem::replace(index, EMPTY) != EMPTY));
    used.fold(0, u16::wrapping_add).into()
}

/// # Safety
/// The table's length must be a power of two above 1, and there must be at most [`MAX_KEYS`] keys.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi2,popcnt")]
unsafe fn round_with_vectors(
    keys: &[u64],
    mixer: u64,
    table: &mut [u16],
    left: &mut [u64],
    next: &[u64],
) -> (usize, usize) {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::encoding::KEYS_PER_LINE;
    use crate::engine::memory::prefetch_far;

    /// How many winners are fetched before any is looked at, so that the fetches overlap.
    const STRIDE: usize = 256;
    let shift = u64::BITS - table.len().ilog2();
    let entry = |key: u64| (key.wrapping_mul(mixer) >> shift) as usize;
    for (index, &key) in keys.iter().enumerate() {
        // SAFETY: the shift leaves a number below the table's length.
        unsafe { *table.get_unchecked_mut(entry(key)) = index as u16 };
    }
    // SAFETY: each key's entry is in the table, and holds the index of a key.
    let winner =
        |key| unsafe { *keys.get_unchecked(usize::from(*table.get_unchecked(entry(key)))) };
    let (mut winners, mut kept) = ([0; STRIDE], 0);
    let mut next = next.chunks(STRIDE);
    for keys in keys.chunks(STRIDE) {
        next.next()
            .unwrap_or_default()
            .chunks(KEYS_PER_LINE)
            .for_each(|line| prefetch_far(line, 0));
        keys.iter().zip(&mut winners).for_each(|(&key, found)| *found = winner(key));
        let (whole, rest) = keys.as_chunks::<LANES>();
        for (&keys, &winners) in whole.iter().zip(winners.as_chunks::<LANES>().0) {
            let same = _mm256_movemask_pd(cast(_mm256_cmpeq_epi64(cast(keys), cast(winners))));
            let lanes = same as u32 ^ 15;
            left[kept..kept + LANES].copy_from_slice(&super::avx2::pack(cast(keys), lanes));
            kept += lanes.count_ones() as usize;
        }
        for (&key, &found) in rest.iter().zip(&winners[whole.len() * LANES..]) {
            left[kept] = key;
            kept += usize::from(found != key);
        }
    }
    (clear(table), kept)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn both_kernels_agree_with_a_set() {
        let (mut rng, mut distinct) = (fastrand::Rng::with_seed(1), Distinct::default());
        for _ in 0..200 {
            let count = rng.usize(..3 * MAX_KEYS / 2) >> rng.u32(..16);
            let (range, shift) = (1u64 << rng.u32(..20), rng.u32(..44));
            let mut keys: Vec<_> = (0..count).map(|_| rng.u64(..range) << shift).collect();
            let expected = keys.iter().collect::<HashSet<_>>().len();
            assert_eq!(
                [false, true].map(|vectors| distinct.count(&mut keys, &[], vectors)),
                [expected; 2]
            );
        }
    }
}
