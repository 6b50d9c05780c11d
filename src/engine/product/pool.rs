//! Pooling the masks of equal keys, exactly, with no branch that depends on the keys.
//!
//! Every product's mask has already been counted, so what is wanted is the *overlaps*: the bits that
//! a copy of a key has in common with the copies before it. Each key writes its index into a hash
//! table, over whatever was there. The last writer of an entry has won it. A loser with the winner's
//! key adds its mask to the winner's. Any other loser differs from every winner, and goes on to
//! another round with another hash.

use super::bit_counts::BitCounts;
use super::encoding::{Key, MASK_NUMBER, are_copies, hash, mask_number};
use super::origins::{MASKS, Mask, Masks};

/// 2^64 over the golden ratio. Each round hashes with the next power.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
/// How many numbers 16 bits can tell.
const INDICES: usize = 1 << u16::BITS;
/// The most keys that are hashed at once.
pub const MAX_KEYS: usize = INDICES - VECTOR;
/// How many entries a vector holds.
const VECTOR: usize = 8;
/// The table has at least so many entries for a key, so that few need another round.
const ENTRIES_PER_KEY: usize = 4;
/// So few keys are compared with each other directly.
const FEW: usize = 3;

/// What a worker keeps between lists.
pub struct Pool {
    round: Round,
    /// The keys that a round leaves, and those that the round before left.
    left: [Box<[Key; INDICES]>; 2],
}

struct Round {
    /// Never cleared: a round reads only the entries that it has written.
    table: Box<[u32; INDICES]>,
    /// For each key, its entry, and later the winner of that.
    entries: Box<[u32; INDICES]>,
    /// The index of a winner, and of a key that lost to it.
    losers: Box<[[u16; 2]; INDICES + VECTOR]>,
    /// For each winner, the masks so far. Empty between rounds.
    pooled: Box<[Mask; INDICES]>,
}

impl Default for Pool {
    fn default() -> Self {
        // Zeroed by the system, so that only the pages in use take memory.
        use bytemuck::zeroed_box as new;
        let round = Round { table: new(), entries: new(), losers: new(), pooled: new() };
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
            let kept = self.round.play(keys, mixer, masks, (left, overlaps), vectors);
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

/// Where a round puts the keys for the next, and the overlaps.
type Output<'a> = (&'a mut [Key; INDICES], &'a mut BitCounts);

impl Round {
    /// Returns how many keys are left for the next round. There must be at most [`MAX_KEYS`].
    #[inline]
    fn play(
        &mut self,
        keys: &[Key],
        mixer: u64,
        masks: &Masks,
        output: Output,
        vectors: bool,
    ) -> usize {
        let bits = (keys.len() * ENTRIES_PER_KEY).next_power_of_two().min(INDICES).ilog2();
        #[cfg(target_arch = "x86_64")]
        if vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { self.play_with_avx2(keys, (mixer, bits), masks, output) };
        }
        let (Self { table, entries, losers, .. }, mut count, _) = (&mut *self, 0, vectors);
        entries.iter_mut().zip(keys).for_each(|(entry, &key)| *entry = hash(key, mixer, bits));
        let entries = || {
            (0..).zip(&entries[..keys.len()]).map(|(index, &it)| (index, usize::from(it as u16)))
        };
        entries().for_each(|(index, entry)| table[entry] = index);
        for (index, entry) in entries() {
            losers[count] = [table[entry] as u16, index as u16];
            count += usize::from(table[entry] != index);
        }
        self.pool(|index| keys[usize::from(index)], (keys.len(), count), masks, output)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi2,popcnt")]
    fn play_with_avx2(
        &mut self,
        keys: &[Key],
        (mixer, bits): (u64, u32),
        masks: &Masks,
        output: Output,
    ) -> usize {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        use super::avx2::{hash_all, pack_halves};

        let (table, entries, losers) = (&mut *self.table, &mut *self.entries, &mut *self.losers);
        let (whole, rest) = keys.as_chunks::<VECTOR>();
        let hashed = hash_all(keys, mixer, bits, entries);
        let last_entries = &mut entries[hashed..];
        rest.iter().zip(last_entries).for_each(|(&key, entry)| *entry = hash(key, mixer, bits));
        (0..)
            .zip(&entries[..keys.len()])
            .for_each(|(index, &it)| table[usize::from(it as u16)] = index);
        let (mut indices, mut count) = (_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), 0u16);
        let mut list_losers = |entries: &[u32; VECTOR], present: u8| {
            let winners = cast(entries.map(|entry| table[usize::from(entry as u16)]));
            let lost =
                !_mm256_movemask_ps(cast(_mm256_cmpeq_epi32(winners, indices))) as u8 & present;
            let both = _mm256_or_si256(winners, _mm256_slli_epi32::<16>(indices));
            let packed: [[u16; 2]; VECTOR] = cast(pack_halves(both, lost));
            losers[usize::from(count)..][..VECTOR].copy_from_slice(&packed);
            count += lost.count_ones() as u16;
            indices = _mm256_add_epi32(indices, _mm256_set1_epi32(VECTOR as i32));
        };
        let entries = entries.as_chunks().0;
        entries[..whole.len()].iter().for_each(|entries| list_losers(entries, u8::MAX));
        list_losers(&entries[whole.len()], (1 << rest.len()) - 1);
        // SAFETY: a loser is one of the keys, and its entry holds the index of one.
        let key = |index| unsafe { *keys.get_unchecked(usize::from(index)) };
        self.pool(key, (keys.len(), count.into()), masks, output)
    }

    /// Pools the masks of the first `losers` among so many `keys`, and returns how many are left.
    #[inline(always)]
    fn pool(
        &mut self,
        key: impl Fn(u16) -> Key,
        (keys, losers): (usize, usize),
        masks: &Masks,
        (left, overlaps): Output,
    ) -> usize {
        let (pooled, mut kept) = (&mut *self.pooled, 0u16);
        for losers in self.losers[..losers].chunks(BitCounts::ROOM) {
            for (&[winner, loser], overlap) in losers.iter().zip(overlaps.room(losers.len())) {
                let (winning, key) = (key(winner), key(loser));
                // The number of the loser's mask if it is a copy, and else that of the empty one.
                let number = (key ^ winning & !MASK_NUMBER).min(MASKS as u64) as usize;
                let mask = masks[number];
                let before = pooled[usize::from(winner)] | masks[mask_number(winning)];
                (*overlap, pooled[usize::from(winner)]) = (before & mask, before | mask);
                left[usize::from(kept)] = key;
                kept = kept.wrapping_add((number / MASKS) as u16);
            }
        }
        pooled[..keys].fill(0);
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
