//! Removing duplicates without sorting.
//!
//! Every key writes its index into a hash table, and the last key to write a bucket holds that bucket. Every
//! other key has collided, and is compared in full with its bucket's holder. A duplicate gives its marks to
//! the holder. The other collided keys go into another round with another hash. No branch depends on the
//! keys, so many cache misses are in flight at once.

use super::key::Key;
use crate::engine::memory::{prefetch, reserve};

/// More buckets make fewer collisions, and more cache misses.
const BUCKETS_PER_KEY: usize = 2;
/// The most memory that [`Deduplicator`] takes for a key.
pub const DEDUPLICATOR_BYTES_PER_KEY: usize = 4 * BUCKETS_PER_KEY + 8;
/// How many keys ahead the loops prefetch.
const AHEAD: usize = 24;

/// The buffers for removing duplicates.
#[derive(Default)]
pub struct Deduplicator {
    table: Vec<u32>,
    /// The bucket of each key of a round.
    buckets: Vec<u32>,
    /// The indices of the keys of a round after the first.
    pending: Vec<u32>,
}

impl Deduplicator {
    /// Moves all marks of each position to one of its keys, so that the keys which still have marks are
    /// distinct. Every key must have a mark beforehand.
    pub fn pool_marks<const W: usize>(&mut self, keys: &mut [Key<W>]) {
        grow(&mut self.table, BUCKETS_PER_KEY * keys.len());
        grow(&mut self.buckets, keys.len());
        grow(&mut self.pending, keys.len());
        let mut seeds = fastrand::Rng::with_seed(0);
        let mut left = self.round::<W, true>(keys, keys.len(), seeds.u64(..));
        while left > 0 {
            left = self.round::<W, false>(keys, left, seeds.u64(..));
        }
    }

    /// Hashes `count` keys, and returns how many need another round.
    fn round<const W: usize, const FIRST: bool>(
        &mut self,
        keys: &mut [Key<W>],
        count: usize,
        seed: u64,
    ) -> usize {
        let (buckets, pending) = (&mut self.buckets[..count], &mut self.pending[..count]);
        let table = &mut self.table[..BUCKETS_PER_KEY * count];
        for (entry, bucket) in buckets.iter_mut().enumerate() {
            let index = if FIRST { entry } else { pending[entry] as usize };
            *bucket = (((keys[index].hash(seed) >> 32) * table.len() as u64) >> 32) as u32;
        }
        for entry in 0..count {
            prefetch(table, buckets.get(entry + AHEAD).map_or(0, |&bucket| bucket as usize));
            table[buckets[entry] as usize] = if FIRST { entry as u32 } else { pending[entry] };
        }
        // From here on, `buckets` has the index of the holder that each pending key collided with.
        let mut collisions = 0;
        for entry in 0..count {
            prefetch(table, buckets.get(entry + AHEAD).map_or(0, |&bucket| bucket as usize));
            let index = if FIRST { entry as u32 } else { pending[entry] };
            let holder = table[buckets[entry] as usize];
            (pending[collisions], buckets[collisions]) = (index, holder);
            collisions += usize::from(holder != index);
        }
        let mut left = 0;
        for entry in 0..collisions {
            prefetch(keys, buckets.get(entry + AHEAD).map_or(0, |&holder| holder as usize));
            let (index, holder) = (pending[entry] as usize, buckets[entry] as usize);
            let (key, held) = (keys[index], keys[holder]);
            let is_duplicate = key.is_same_position(held);
            let handed = key.marks() * u8::from(is_duplicate);
            keys[holder].0[0] = held.with(handed).0[0];
            keys[index].0[0] = key.without(handed).0[0];
            pending[left] = index as u32;
            left += usize::from(!is_duplicate);
        }
        left
    }
}

fn grow(buffer: &mut Vec<u32>, length: usize) {
    reserve(buffer, length);
    buffer.resize(buffer.len().max(length), 0);
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn each_position_is_left_once_with_all_its_marks() {
        let (mut rng, mut deduplicator) = (fastrand::Rng::with_seed(1), Deduplicator::default());
        for count in [5000, 0, 1, 300] {
            let key = |_| Key([rng.u64(..40) << 7, rng.u64(..60)]).with(2 << rng.u8(..6));
            let mut keys: Vec<_> = (0..count).map(key).collect();
            let mut expected = BTreeMap::new();
            for key in &keys {
                *expected.entry(key.bare()).or_insert(0) |= key.marks();
            }
            deduplicator.pool_marks(&mut keys);
            keys.retain(|key| key.marks() != 0);
            keys.sort();
            assert!(keys.into_iter().eq(expected.into_iter().map(|(key, marks)| key.with(marks))));
        }
    }
}
