//! Removing duplicates without sorting.
//!
//! All keys write their index into a hash table, so one of each slot wins. Each loser is compared
//! with its winner in full: a duplicate hands over its marks, and the others go into another round
//! with another hash. No branch depends on the keys, so many cache misses are in flight at once.

use super::key::{Key, sift};

/// More slots make fewer losers, and more cache misses.
const SLOTS_PER_KEY: usize = 2;
/// The most memory that [`Sieve`] takes for a key.
pub const SIEVE_BYTES_PER_KEY: usize = 4 * SLOTS_PER_KEY + 8;

/// The buffers for removing duplicates.
#[derive(Default)]
pub struct Sieve {
    table: Vec<u32>,
    /// The index of each key still in play, with its slot or its winner.
    players: Vec<[u32; 2]>,
}

impl Sieve {
    /// Leaves one key of each position, with the marks of all. Every key must have a mark.
    pub fn run<const W: usize>(&mut self, keys: &mut Vec<Key<W>>) {
        self.table.resize(self.table.len().max(SLOTS_PER_KEY * keys.len()), 0);
        self.players.clear();
        self.players.extend((0..keys.len() as u32).map(|index| [index, 0]));
        let mut seeds = fastrand::Rng::with_seed(0);
        while !self.players.is_empty() {
            let table = &mut self.table[..SLOTS_PER_KEY * self.players.len()];
            let left = round(keys, &mut self.players, table, seeds.u64(..));
            self.players.truncate(left);
        }
        sift(keys, 0, |key| key.marks() != 0);
    }
}

/// Returns how many players are left, at the front.
fn round<const W: usize>(
    keys: &mut [Key<W>],
    players: &mut [[u32; 2]],
    table: &mut [u32],
    seed: u64,
) -> usize {
    for [index, slot] in players.iter_mut() {
        *slot = (((keys[*index as usize].hash(seed) >> 32) * table.len() as u64) >> 32) as u32;
        table[*slot as usize] = *index;
    }
    let mut losers = 0;
    for player in 0..players.len() {
        let [index, slot] = players[player];
        let winner = table[slot as usize];
        players[losers] = [index, winner];
        losers += usize::from(winner != index);
    }
    let mut left = 0;
    for loser in 0..losers {
        let [index, winner] = players[loser];
        let (key, rival) = (keys[index as usize], keys[winner as usize]);
        let is_duplicate = key.is_same_position(rival);
        let handed = key.marks() * u8::from(is_duplicate);
        keys[winner as usize].0[0] = rival.with(handed).0[0];
        keys[index as usize].0[0] = key.without(handed).0[0];
        players[left][0] = index;
        left += usize::from(!is_duplicate);
    }
    left
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn each_position_is_left_once_with_all_its_marks() {
        let (mut rng, mut sieve) = (fastrand::Rng::with_seed(1), Sieve::default());
        for count in [5000, 0, 1, 300] {
            let key = |_| Key([rng.u64(..40) << 7, rng.u64(..60)]).with(2 << rng.u8(..6));
            let mut keys: Vec<_> = (0..count).map(key).collect();
            let mut expected = BTreeMap::new();
            for key in &keys {
                *expected.entry(key.bare()).or_insert(0) |= key.marks();
            }
            sieve.run(&mut keys);
            keys.sort();
            assert!(keys.into_iter().eq(expected.into_iter().map(|(key, marks)| key.with(marks))));
        }
    }
}
