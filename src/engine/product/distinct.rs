//! Counting the distinct keys of a bucket, exactly: in rounds, and if it is large in piles.

use std::mem;

use super::Tuning;
use super::keys::LANES;
use super::piles::Piles;
use super::table::{Outcome, Round, Table};

/// 2^64 over the golden ratio. Each round hashes with the next power.
const ROUND_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
const PILES_PER_TABLE: usize = 8;
/// Tables up to this size stay in the fastest caches, so they are kept emptier, to evict less.
const ROOMY_SLOTS: usize = 1 << 13;
const MIN_SLOTS: usize = 1 << 8;
/// So few keys are compared with each other directly.
const FEW: usize = 3;

/// Whatever takes a bucket's keys.
pub trait Sink {
    /// The top byte that each key must have.
    fn stamp(&self) -> u64;

    fn take(&mut self, keys: &[u64]);
}

/// What a bucket held.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub keys: usize,
    pub distinct: usize,
}

/// What a thread keeps between buckets.
#[derive(Default)]
pub struct Distinct {
    rounds: Rounds,
    piles: Piles,
}

impl Distinct {
    /// Counts the keys that `feed` gives to a sink, which are at most `most`. It may be asked twice.
    pub fn count(
        &mut self,
        most: usize,
        tuning: &Tuning,
        mut feed: impl FnMut(&mut dyn Sink),
    ) -> Count {
        if most <= tuning.table_products {
            return self.rounds.count(most, tuning.vectors, |round| feed(round));
        }
        let piles = most * PILES_PER_TABLE / tuning.table_products.max(1);
        let mut total = Count::default();
        self.piles.deal(most, piles, feed, |pile| {
            let count =
                self.rounds.count(pile.len(), tuning.vectors, |round| round.take_stale(pile));
            total.keys += count.keys;
            total.distinct += count.distinct;
        });
        total
    }
}

#[derive(Default)]
struct Rounds {
    /// A table for each power of two, so that small buckets do not use up a large one's stamps.
    tables: Vec<Table>,
    evicted: Vec<u64>,
    spare: Vec<u64>,
}

impl Rounds {
    fn count(&mut self, most: usize, vectors: bool, feed: impl FnOnce(&mut Round)) -> Count {
        let mut mixer = ROUND_MIXER;
        let mut round = self.begin(most, most, mixer, vectors);
        feed(&mut round);
        let Outcome { keys, slots_taken: mut distinct, evicted: mut left } = round.finish();
        while left > FEW {
            let mut keys = mem::replace(&mut self.evicted, mem::take(&mut self.spare));
            mixer = mixer.wrapping_mul(ROUND_MIXER);
            let mut round = self.begin(left, 3 * left, mixer, vectors);
            round.take_stale(&mut keys[..left]);
            let outcome = round.finish();
            (distinct, left) = (distinct + outcome.slots_taken, outcome.evicted);
            self.spare = keys;
        }
        let last = &self.evicted[..left];
        distinct += (0..left).filter(|&index| !last[..index].contains(&last[index])).count();
        Count { keys, distinct }
    }

    fn begin(&mut self, most: usize, slots: usize, mixer: u64, vectors: bool) -> Round<'_> {
        let slots = slots.max((4 * slots).clamp(MIN_SLOTS, ROOMY_SLOTS));
        let bits = slots.next_power_of_two().ilog2();
        while self.tables.len() <= bits as usize {
            self.tables.push(Table::new(self.tables.len() as u32));
        }
        if self.evicted.len() < most + LANES {
            // Zeroed by the system, so that only the pages in use take memory.
            self.evicted = vec![0; 2 * most + LANES];
        }
        self.tables[bits as usize].round(mixer, vectors, &mut self.evicted)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn both_kernels_agree_with_a_set() {
        let (mut rng, mut distinct) = (fastrand::Rng::with_seed(1), Distinct::default());
        for _ in 0..2000 {
            let count = rng.usize(..1 << 13) >> rng.u32(..10);
            let (range, shift) = (1u64 << rng.u32(..16), rng.u32(..40));
            let keys: Vec<_> = (0..count).map(|_| rng.u64(..range) << shift).collect();
            let tuning = Tuning { table_products: 4000, vectors: rng.bool(), ..Tuning::default() };
            let found = distinct.count(count, &tuning, |sink| {
                let stamped: Vec<_> = keys.iter().map(|key| key | sink.stamp()).collect();
                stamped.chunks(rng.usize(1..700)).for_each(|keys| sink.take(keys));
            });
            let distinct = keys.iter().collect::<HashSet<_>>().len();
            assert_eq!(found, Count { keys: count, distinct });
        }
    }
}
