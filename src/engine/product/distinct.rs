//! Counting distinct keys, exactly and without a branch that depends on them.
//!
//! The first key to reach a slot of the table keeps it. A later one is either the same key, or is
//! put aside, as all its copies will be. What was put aside is counted in another round. Each
//! round multiplies the keys by an odd number, which mixes them but never makes two equal.

use std::hint::select_unpredictable;
use std::mem;

use super::Tuning;

/// 2^64 over the golden ratio.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
/// A table has at least this many slots for each key, less a quarter. More slots put fewer keys
/// aside, but take longer to clear.
const SLOTS_PER_KEY: usize = 2;
const MAX_PILES: usize = 256;
/// So few keys are compared with each other directly.
const FEW: usize = 4;

/// What a thread keeps between buckets.
#[derive(Default)]
pub struct Distinct {
    table: Table,
    piles: Vec<Vec<u64>>,
}

impl Distinct {
    /// How many distinct keys `feed` gives to its argument. None is zero, and there are at most `most`.
    pub fn count(
        &mut self,
        most: usize,
        tuning: &Tuning,
        feed: impl FnOnce(&mut dyn FnMut(&[u64])),
    ) -> u64 {
        let table = &mut self.table;
        if most <= tuning.table_products {
            table.begin(most, most * 2 / 3);
            feed(&mut |keys| table.insert(keys));
            return table.finish();
        }
        let count = (most / tuning.pile_products.max(1)).next_power_of_two().clamp(2, MAX_PILES);
        self.piles.resize(MAX_PILES, Vec::new());
        let piles = &mut self.piles[..count];
        feed(&mut |keys| deal(keys, piles));
        let count_pile = |pile: &mut Vec<u64>| {
            table.begin(pile.len(), pile.len());
            table.insert(pile);
            pile.clear();
            table.finish()
        };
        piles.iter_mut().map(count_pile).sum()
    }
}

fn deal(keys: &[u64], piles: &mut [Vec<u64>]) {
    let shift = u64::BITS - piles.len().ilog2();
    for key in keys {
        let mixed = key.wrapping_mul(MIXER);
        piles[(mixed >> shift) as usize].push(mixed);
    }
}

#[derive(Default)]
struct Table {
    slots: Vec<u64>,
    slot_count: usize,
    aside: Vec<u64>,
    aside_count: usize,
    spare: Vec<u64>,
    found: u64,
}

impl Table {
    /// Begins a round of at most `most` keys, and probably about `likely`.
    fn begin(&mut self, most: usize, likely: usize) {
        self.slot_count = (likely * SLOTS_PER_KEY * 3 / 4).next_power_of_two().max(16);
        self.slots.clear();
        self.slots.resize(self.slot_count, 0);
        if self.aside.len() < most {
            self.aside.resize(most, 0);
        }
        self.aside_count = 0;
    }

    fn insert(&mut self, keys: &[u64]) {
        let (slots, shift) = (&mut self.slots[..], u64::BITS - self.slot_count.ilog2());
        let aside = &mut self.aside[..];
        let (mut aside_count, mut found) = (self.aside_count, self.found);
        for key in keys {
            let mixed = key.wrapping_mul(MIXER);
            let slot = &mut slots[(mixed >> shift) as usize];
            let is_new = *slot == 0;
            let owner = select_unpredictable(is_new, mixed, *slot);
            *slot = owner;
            found += u64::from(is_new);
            aside[aside_count] = mixed;
            aside_count += usize::from(owner != mixed);
        }
        (self.aside_count, self.found) = (aside_count, found);
    }

    fn finish(&mut self) -> u64 {
        while self.aside_count > FEW {
            let count = self.aside_count;
            let keys = mem::replace(&mut self.aside, mem::take(&mut self.spare));
            self.begin(count, 2 * count);
            self.insert(&keys[..count]);
            self.spare = keys;
        }
        let last = &self.aside[..self.aside_count];
        let firsts = (0..last.len()).filter(|&index| !last[..index].contains(&last[index]));
        mem::take(&mut self.found) + firsts.count() as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_set() {
        let (mut rng, mut distinct) = (fastrand::Rng::with_seed(1), Distinct::default());
        for _ in 0..200 {
            let (count, range) = (rng.usize(..3000), 1u64 << rng.u32(..14));
            let shift = rng.u32(..50);
            let keys: Vec<_> = (0..count).map(|_| rng.u64(1..=range) << shift).collect();
            let tuning = Tuning { table_products: 1000, pile_products: 50, ..Tuning::default() };
            let found = distinct.count(count, &tuning, |sink| keys.chunks(100).for_each(sink));
            assert_eq!(found, keys.iter().collect::<HashSet<_>>().len() as u64);
        }
    }
}
