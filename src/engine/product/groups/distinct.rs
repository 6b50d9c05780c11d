//! Counting the distinct keys of a list that fits the cache, where a key gets the greatest tag of its copies.

use std::hint::select_unpredictable;

use super::super::losers::{Losers, MAX_KEYS, MIXER};
use super::super::pass::MAX_SPAN;
use crate::engine::simd::vectorised;

/// How many keys one sum counts. A sum has one byte for each tag.
pub const PER_SUM: usize = 224;

/// How many distinct keys have each tag.
pub type ByTag = [u64; MAX_SPAN as usize];

/// How to read the keys of a list.
pub trait Keys: Copy {
    /// The bits of a mixer that a hash of such keys may use.
    const MIXED: u64;
    /// The bits of a key that hold its tag.
    fn tag_mask(self) -> u64;
    /// Whether two keys stand for one position.
    fn are_copies(self, first: u64, second: u64) -> bool;
    /// A test of whether one of at most [`PER_SUM`] losers is a copy of its winner. The test gets the loser's
    /// number and the two keys.
    fn test_of(
        self,
        _keys: &[u64],
        _losers: &[[u16; 2]],
    ) -> impl Fn(usize, u64, u64) -> bool + use<Self> {
        move |_, first, second| self.are_copies(first, second)
    }
    /// Puts copies side by side.
    fn sort(self, keys: &mut [u64]);
}

/// What a worker keeps between lists.
#[derive(Default)]
pub struct Distinct {
    losers: Losers,
    /// The keys that a round leaves, and those that the round before left.
    left: [Vec<u64>; 2],
}

impl Distinct {
    /// Adds the distinct keys to `found`. The contents of `keys` are destroyed.
    pub fn count<K: Keys>(&mut self, keys: &mut [u64], kind: K, found: &mut ByTag, vectors: bool) {
        let mask = kind.tag_mask();
        if keys.len() > MAX_KEYS {
            kind.sort(keys);
            for copies in keys.chunk_by(|&a, &b| kind.are_copies(a, b)) {
                found[copies.iter().fold(0, |most, key| most.max(key & mask)) as usize] += 1;
            }
            return;
        }
        vectorised(vectors, || add_tags(keys, mask, found));
        let (Self { losers, left: [left, earlier] }, mut mixer) = (self, MIXER);
        let mut play = |keys: &mut [u64], left: &mut Vec<u64>| {
            let (losers, mut kept) = (losers.find(keys, mixer & K::MIXED, vectors), 0);
            if left.len() < losers.len() {
                left.resize(losers.len(), 0);
            }
            for losers in losers.chunks(PER_SUM) {
                let is_copy = kind.test_of(keys, losers);
                if mask == 0 {
                    let before = kept;
                    for (number, &[winner, loser]) in losers.iter().enumerate() {
                        left[kept] = keys[usize::from(loser)];
                        kept +=
                            usize::from(!is_copy(number, left[kept], keys[usize::from(winner)]));
                    }
                    found[0] -= (losers.len() - (kept - before)) as u64;
                    continue;
                }
                let mut copies = 0;
                for (number, &[winner, loser]) in losers.iter().enumerate() {
                    let (key, winning) = (keys[usize::from(loser)], &mut keys[usize::from(winner)]);
                    let is_copy = is_copy(number, key, *winning);
                    // Of two copies, the winner goes on with the greater tag.
                    let lesser = (key & mask).min(*winning & mask);
                    *winning += select_unpredictable(is_copy, (key & mask) - lesser, 0);
                    copies += u64::from(is_copy).wrapping_shl(8 * lesser as u32);
                    left[kept] = key;
                    kept += usize::from(!is_copy);
                }
                found
                    .iter_mut()
                    .zip(copies.to_le_bytes())
                    .for_each(|(found, count)| *found -= u64::from(count));
            }
            mixer = mixer.wrapping_mul(MIXER);
            kept
        };
        let mut kept = play(keys, left);
        while kept > 1 {
            std::mem::swap(left, earlier);
            kept = play(&mut earlier[..kept], left);
        }
    }
}

/// Counts all keys by their tags.
#[inline(always)]
fn add_tags(keys: &[u64], mask: u64, found: &mut ByTag) {
    if mask == 0 {
        found[0] += keys.len() as u64;
        return;
    }
    for keys in keys.chunks(PER_SUM) {
        let sum = keys
            .iter()
            .fold(0u64, |sum, key| sum.wrapping_add(1u64.wrapping_shl(8 * (key & mask) as u32)));
        found
            .iter_mut()
            .zip(sum.to_le_bytes())
            .for_each(|(found, count)| *found += u64::from(count));
    }
}
