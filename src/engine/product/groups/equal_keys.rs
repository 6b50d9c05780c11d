//! Counting the distinct keys of a list that has many copies, which are equal words.
//!
//! Each key writes itself into a hash table, over whatever was there. The keys that stay in the table are
//! counted. A key that finds another key in its entry differs from all keys in the table, so the key goes on
//! to another round with another hash. No branch depends on the keys, and a copy costs no more than any other
//! key.

use std::array;

use super::super::encoding::hash_each;
use super::super::losers::{INDICES, MAX_KEYS, MIXER};
use super::kernel::{Kernel, run};
use super::lanes::Lanes;
use crate::engine::memory::prefetch_far;

/// What a worker keeps between lists.
pub struct EqualKeys {
    /// All zero between rounds.
    table: Box<[u64; INDICES]>,
    /// For each key, its entry.
    entries: Box<[u32; INDICES]>,
    /// The keys that a round leaves, and those that the round before left.
    left: [Box<[u64; INDICES]>; 2],
}

/// One round, which gives how many keys it leaves.
struct Round<'a> {
    table: &'a mut [u64; INDICES],
    entries: &'a mut [u32; INDICES],
    keys: &'a [u64],
    mixer: u64,
    left: &'a mut [u64; INDICES],
    found: &'a mut [u64; 2],
    next: &'a [u64],
}

impl Default for EqualKeys {
    fn default() -> Self {
        // Zeroed by the system, so that only the pages in use take memory.
        use bytemuck::zeroed_box as new;
        Self { table: new(), entries: new(), left: [new(), new()] }
    }
}

impl EqualKeys {
    /// About the most memory that [`EqualKeys`] uses, given that a round leaves under half of its keys.
    pub const BYTES: usize = 18 * INDICES;

    /// How many of at most [`MAX_KEYS`] keys are distinct, and how many of those are odd. The `next` list is
    /// prefetched meanwhile.
    pub fn count(&mut self, keys: &[u64], next: &[u64], vectors: bool) -> [u64; 2] {
        debug_assert!(keys.len() <= MAX_KEYS);
        let (Self { table, entries, left: [left, earlier] }, mut found) = (self, [0; 2]);
        let mut mixer = MIXER;
        let mut count =
            run(Round { table, entries, keys, mixer, left, found: &mut found, next }, vectors);
        while count > 0 {
            std::mem::swap(left, earlier);
            mixer = mixer.wrapping_mul(MIXER);
            let keys = &earlier[..count];
            count = run(
                Round { table, entries, keys, mixer, left, found: &mut found, next: &[] },
                vectors,
            );
        }
        found
    }
}

impl Kernel for Round<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<const N: usize>(self, lanes: impl Lanes<N>) -> usize {
        let Self { table, entries, keys, mixer, left, found, next } = self;
        let size = keys.len().next_power_of_two().clamp(2, INDICES);
        let (entries, at) = (&mut entries[..keys.len()], |entry: u32| usize::from(entry as u16));
        hash_each(keys, (mixer, size.ilog2()), entries);
        write(table, entries, keys);

        let ((vectors, last_keys), (entries, last_entries)) =
            (keys.as_chunks::<N>(), entries.as_chunks::<N>());
        let mut count = 0;
        for (vector, (&keys, entries)) in vectors.iter().zip(entries).enumerate() {
            prefetch_far(next, vector * N);
            let lost = lanes.differ(keys, array::from_fn(|lane| table[at(entries[lane])]));
            left[count..][..N].copy_from_slice(&lanes.pack(keys, lost));
            count += lost.count_ones() as usize;
        }
        for (&key, &entry) in last_keys.iter().zip(last_entries) {
            left[count] = key;
            count += usize::from(table[at(entry)] != key);
        }

        // The key 0 has the first entry, where it looks like an empty entry.
        let has_zero = table[0] == 0 && keys.iter().fold(false, |has, &key| has | (key == 0));
        let [mut all, mut odd] = [u64::from(has_zero), 0];
        for key in table[..size].iter_mut().map(std::mem::take) {
            (all, odd) = (all + u64::from(key != 0), odd + (key & 1));
        }
        *found = [found[0] + all, found[1] + odd];
        count
    }
}

/// Kept outside the kernel, where the compiler would use a scatter instruction that is slower than single
/// stores.
#[inline(never)]
fn write(table: &mut [u64; INDICES], entries: &[u32], keys: &[u64]) {
    entries.iter().zip(keys).for_each(|(&entry, &key)| table[usize::from(entry as u16)] = key);
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_distinct_keys_and_the_odd_ones_are_counted() {
        let (mut rng, mut equal_keys) = (fastrand::Rng::with_seed(1), EqualKeys::default());
        for round in 0..200 {
            let (range, shift) = (1 << rng.u32(..20), rng.u32(..44));
            let count = if round < 2 { MAX_KEYS } else { rng.usize(..2000) };
            let keys: Vec<_> =
                (0..count).map(|_| rng.u64(..range) << shift ^ rng.u64(..2)).collect();
            let distinct: HashSet<_> = keys.iter().collect();
            let expected = [distinct.len() as u64, distinct.iter().map(|&key| key & 1).sum()];
            assert_eq!(equal_keys.count(&keys, &[], round % 2 == 0), expected);
        }
    }
}
