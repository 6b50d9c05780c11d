//! Finding the keys that may be copies, with no branch that depends on the keys.
//!
//! Each key writes its index into a hash table, over whatever was there. The last writer of an entry is the
//! entry's *winner*, and the other writers are *losers*. All copies of a key have one winner. So a loser that
//! differs from its winner differs from every winner, and can go on to another round with another hash.

use super::encoding::{Key, hash};

/// 2^64 over the golden ratio. Each round hashes with the next power.
pub const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
/// How many indices fit in 16 bits.
pub const INDICES: usize = 1 << u16::BITS;
/// The most keys that are hashed at once.
pub const MAX_KEYS: usize = INDICES - VECTOR;
/// How many entries a vector holds.
const VECTOR: usize = 8;
/// The table has at least this many entries for each key, so that few keys need another round.
const ENTRIES_PER_KEY: usize = 4;

/// What a worker keeps between rounds.
pub struct Losers {
    /// Never cleared: a round reads only the entries that it has written.
    table: Box<[u32; INDICES]>,
    /// For each key, its entry.
    entries: Box<[u32; INDICES]>,
    /// The index of a winner, and of a key that lost to it.
    losers: Box<[[u16; 2]; INDICES + VECTOR]>,
}

impl Default for Losers {
    fn default() -> Self {
        // Zeroed by the system, so that only the pages in use take memory.
        use bytemuck::zeroed_box as new;
        Self { table: new(), entries: new(), losers: new() }
    }
}

impl Losers {
    /// The indices of each loser and its winner, as `[winner, loser]`. There must be at most [`MAX_KEYS`]
    /// keys.
    #[inline]
    pub fn find(&mut self, keys: &[Key], mixer: u64, vectors: bool) -> &[[u16; 2]] {
        let bits = (keys.len() * ENTRIES_PER_KEY).next_power_of_two().clamp(2, INDICES).ilog2();
        #[cfg(target_arch = "x86_64")]
        if vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            let count = unsafe { self.find_with_avx2(keys, mixer, bits) };
            return &self.losers[..count];
        }
        let (Self { table, entries, losers }, mut count, _) = (self, 0, vectors);
        entries.iter_mut().zip(keys).for_each(|(entry, &key)| *entry = hash(key, mixer, bits));
        let entries = || {
            (0..).zip(&entries[..keys.len()]).map(|(index, &it)| (index, usize::from(it as u16)))
        };
        entries().for_each(|(index, entry)| table[entry] = index);
        for (index, entry) in entries() {
            losers[count] = [table[entry] as u16, index as u16];
            count += usize::from(table[entry] != index);
        }
        &losers[..count]
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi2,popcnt")]
    fn find_with_avx2(&mut self, keys: &[Key], mixer: u64, bits: u32) -> usize {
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
        count.into()
    }
}
