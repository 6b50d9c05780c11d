//! Removing duplicates without sorting.
//!
//! All keys write their index into a hash table, so one of each slot wins. Each loser is compared
//! with its winner in full: a duplicate hands over its marks, and the others go into another round
//! with another hash. No branch depends on the keys, so many cache misses are in flight at once.

use super::key::Key;
use crate::engine::memory::{prefetch, reserve};

/// More slots make fewer losers, and more cache misses.
const SLOTS_PER_KEY: usize = 2;
/// The most memory that [`Sieve`] takes for a key.
pub const SIEVE_BYTES_PER_KEY: usize = 4 * SLOTS_PER_KEY + 8;
/// How many keys ahead the cache is told what will be needed.
const AHEAD: usize = 24;

/// The buffers for removing duplicates.
#[derive(Default)]
pub struct Sieve {
    table: Vec<u32>,
    /// The slot of each key in play.
    slots: Vec<u32>,
    /// The indices of the keys in play after the first round.
    players: Vec<u32>,
}

impl Sieve {
    /// Takes the marks of each duplicate and gives them to one key of its position, so that the
    /// keys which still have any are distinct. Every key must begin with a mark.
    pub fn run<const W: usize>(&mut self, keys: &mut [Key<W>]) {
        grow(&mut self.table, SLOTS_PER_KEY * keys.len());
        grow(&mut self.slots, keys.len());
        grow(&mut self.players, keys.len());
        let mut seeds = fastrand::Rng::with_seed(0);
        let mut left = self.round::<W, true>(keys, keys.len(), seeds.u64(..));
        while left > 0 {
            left = self.round::<W, false>(keys, left, seeds.u64(..));
        }
    }

    /// Plays a round of `count` keys, and returns how many must play again.
    fn round<const W: usize, const FIRST: bool>(
        &mut self,
        keys: &mut [Key<W>],
        count: usize,
        seed: u64,
    ) -> usize {
        let (slots, players) = (&mut self.slots[..count], &mut self.players[..count]);
        let table = &mut self.table[..SLOTS_PER_KEY * count];
        for (player, slot) in slots.iter_mut().enumerate() {
            let index = if FIRST { player } else { players[player] as usize };
            *slot = (((keys[index].hash(seed) >> 32) * table.len() as u64) >> 32) as u32;
        }
        for player in 0..count {
            prefetch(table, slots.get(player + AHEAD).map_or(0, |&slot| slot as usize));
            table[slots[player] as usize] = if FIRST { player as u32 } else { players[player] };
        }
        // From here on, `slots` holds the winner that each loser lost to.
        let mut losers = 0;
        for player in 0..count {
            prefetch(table, slots.get(player + AHEAD).map_or(0, |&slot| slot as usize));
            let index = if FIRST { player as u32 } else { players[player] };
            let winner = table[slots[player] as usize];
            (players[losers], slots[losers]) = (index, winner);
            losers += usize::from(winner != index);
        }
        let mut left = 0;
        for loser in 0..losers {
            prefetch(keys, slots.get(loser + AHEAD).map_or(0, |&winner| winner as usize));
            let (index, winner) = (players[loser] as usize, slots[loser] as usize);
            let (key, rival) = (keys[index], keys[winner]);
            let is_duplicate = key.is_same_position(rival);
            let handed = key.marks() * u8::from(is_duplicate);
            keys[winner].0[0] = rival.with(handed).0[0];
            keys[index].0[0] = key.without(handed).0[0];
            players[left] = index as u32;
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
        let (mut rng, mut sieve) = (fastrand::Rng::with_seed(1), Sieve::default());
        for count in [5000, 0, 1, 300] {
            let key = |_| Key([rng.u64(..40) << 7, rng.u64(..60)]).with(2 << rng.u8(..6));
            let mut keys: Vec<_> = (0..count).map(key).collect();
            let mut expected = BTreeMap::new();
            for key in &keys {
                *expected.entry(key.bare()).or_insert(0) |= key.marks();
            }
            sieve.run(&mut keys);
            keys.retain(|key| key.marks() != 0);
            keys.sort();
            assert!(keys.into_iter().eq(expected.into_iter().map(|(key, marks)| key.with(marks))));
        }
    }
}
