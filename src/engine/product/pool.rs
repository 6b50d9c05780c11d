//! Pooling the masks of equal keys, exactly, with no branch that depends on the keys.
//!
//! Every product's mask has already been counted, so only the *overlaps* remain to be found. An overlap is
//! the bits that a copy of a key has in common with the copies before it. In each round, a loser with its
//! winner's key adds its mask to the winner's. Any other loser goes on to the next round.

use super::bit_counts::BitCounts;
use super::encoding::{Key, MASK_NUMBER, are_copies, mask_number};
use super::losers::{INDICES, Losers, MAX_KEYS, MIXER};
use super::origins::{MASKS, Mask, Masks};
use crate::engine::simd::vectorised;

/// Up to this many keys are compared with each other directly.
const FEW: usize = 3;

/// What a worker keeps between lists.
pub struct Pool {
    round: Round,
    /// The keys that a round leaves, and those that the round before left.
    left: [Box<[Key; INDICES]>; 2],
}

struct Round {
    losers: Losers,
    /// For each winner, the masks so far. Empty between rounds.
    pooled: Box<[Mask; INDICES]>,
}

impl Default for Pool {
    fn default() -> Self {
        // Zeroed by the system, so that only the pages in use take memory.
        use bytemuck::zeroed_box as new;
        let round = Round { losers: Losers::default(), pooled: new() };
        Self { round, left: [new(), new()] }
    }
}

impl Pool {
    /// Adds the overlaps among `keys` to `overlaps`. The list may be reordered.
    #[inline]
    pub fn add_overlaps(
        &mut self,
        keys: &mut [Key],
        masks: &Masks,
        overlaps: &mut BitCounts,
        vectors: bool,
    ) {
        if keys.len() > MAX_KEYS {
            return add_by_sorting(keys, masks, overlaps);
        }
        let [mut left, mut spare] = self.left.each_mut();
        let (mut keys, mut mixer) = (&*keys, MIXER);
        while keys.len() > FEW {
            let kept = vectorised(vectors, || {
                self.round.play(keys, mixer, masks, (left, overlaps), vectors)
            });
            std::mem::swap(&mut left, &mut spare);
            (keys, mixer) = (&spare[..kept], mixer.wrapping_mul(MIXER));
        }
        for (index, &key) in keys.iter().enumerate().skip(1) {
            let if_equal =
                |&other: &Key| if are_copies(key, other) { masks[mask_number(other)] } else { 0 };
            let before = keys[..index].iter().map(if_equal).fold(0, |all, mask| all | mask);
            overlaps.add(before & masks[mask_number(key)]);
        }
    }
}

fn add_by_sorting(keys: &mut [Key], masks: &Masks, overlaps: &mut BitCounts) {
    keys.sort_unstable();
    for copies in keys.chunk_by(|&a, &b| are_copies(a, b)) {
        let mut before = 0;
        for mask in copies.iter().map(|&key| masks[mask_number(key)]) {
            overlaps.add(before & mask);
            before |= mask;
        }
    }
}

/// Where a round puts the keys for the next round, and the overlaps.
type Output<'a> = (&'a mut [Key; INDICES], &'a mut BitCounts);

impl Round {
    /// Pools the masks of the losers, and returns how many keys are left for the next round. There must be at
    /// most [`MAX_KEYS`] keys.
    #[inline(always)]
    fn play(
        &mut self,
        keys: &[Key],
        mixer: u64,
        masks: &Masks,
        (left, overlaps): Output,
        vectors: bool,
    ) -> usize {
        let (losers, pooled, mut kept) =
            (self.losers.find(keys, mixer, vectors), &mut *self.pooled, 0u16);
        let key = |index| keys[usize::from(index)];
        for losers in losers.chunks(BitCounts::ROOM) {
            for (&[winner, loser], overlap) in losers.iter().zip(overlaps.room(losers.len())) {
                let (winning, key) = (key(winner), key(loser));
                // The number of the loser's mask if the loser is a copy, and otherwise the number of the
                // empty mask.
                let number = (key ^ winning & !MASK_NUMBER).min(MASKS as u64) as usize;
                let mask = masks[number];
                let before = pooled[usize::from(winner)] | masks[mask_number(winning)];
                (*overlap, pooled[usize::from(winner)]) = (before & mask, before | mask);
                left[usize::from(kept)] = key;
                kept = kept.wrapping_add((number / MASKS) as u16);
            }
        }
        pooled[..keys.len()].fill(0);
        kept.into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::super::encoding::with_mask;
    use super::*;

    #[test]
    fn both_kernels_agree_with_a_map() {
        let (mut rng, mut pool) = (fastrand::Rng::with_seed(1), Pool::default());
        let masks =
            std::array::from_fn(|at| if at < MASKS { rng.u64(..) & rng.u64(..) } else { 0 });
        for _ in 0..200 {
            let count = rng.usize(..3 * MAX_KEYS / 2) >> rng.u32(..16);
            let (range, shift) = (1u64 << rng.u32(..20), rng.u32(..36));
            let keys: Vec<_> =
                (0..count).map(|_| with_mask(rng.u64(..range) << shift, rng.u8(..))).collect();
            let (mut expected, mut pooled) = ([0; 64], HashMap::new());
            for &key in &keys {
                let (before, mask) =
                    (pooled.entry(key | MASK_NUMBER).or_insert(0), masks[mask_number(key)]);
                (0..64).for_each(|bit| expected[bit] += (*before & mask) >> bit & 1);
                *before |= mask;
            }
            for vectors in [false, true] {
                let mut overlaps = BitCounts::default();
                pool.add_overlaps(&mut keys.clone(), &masks, &mut overlaps, vectors);
                assert_eq!(overlaps.take(), expected);
            }
        }
    }
}
