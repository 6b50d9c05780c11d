//! Dealing the keys of a large bucket by hash into piles, so that copies meet in the cache.
//!
//! All piles lie in one buffer, and each gets the same room, so dealing a key needs no check for room. If a
//! pile overflows into the next, the deal is *void*. A void deal has still counted what each pile needs, so
//! the keys are dealt again with exactly that room.

use std::array;

use super::encoding::{KEYS_PER_LINE, hash_each};
use crate::engine::memory::{prefetch, reserve_within};

/// The hash factors for the first deal, and for dealing one of its piles again.
pub const MIXERS: [u64; 2] = [0xd6e8_feb8_6659_fd93, 0xbf58_476d_1ce4_e5b9];
/// More piles than this are slow to deal to, since each pile needs a line of the fastest cache.
const MAX_PILES: usize = 1 << u8::BITS;
/// The most keys that are dealt at once. More keys would push the piles out of the fastest cache.
pub const BATCH: usize = 512;
/// How many keys get their places before the first key is stored.
const AHEAD: usize = 4;

/// The buffer that holds all piles. A worker keeps one, to reuse the buffer.
#[derive(Default)]
pub struct Piles {
    keys: Vec<u64>,
    /// The most keys that the buffer should have room for.
    most_room: usize,
    pub mixer: u64,
}

impl Piles {
    /// Piles for buckets of at most `most_keys` keys.
    pub fn new(most_keys: usize, mixer: u64) -> Self {
        Self { keys: Vec::new(), most_room: most_keys.saturating_add(most_keys / 4), mixer }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.keys[..])
    }

    /// Deals the keys of `feed` into about `wanted` piles, and returns the piles. `feed` must give at most
    /// `most` keys, and the same keys on each call.
    pub fn deal(
        &mut self,
        most: usize,
        wanted: usize,
        mut feed: impl FnMut(&mut dyn FnMut(&[u64])),
    ) -> impl Iterator<Item = &mut [u64]> {
        let piles = wanted.clamp(2, MAX_PILES).next_power_of_two();
        let even_share = most.div_ceil(piles);
        // A pile gets an odd number of cache lines, or all piles would compete for the same few places in the
        // cache.
        let room = ((even_share + even_share / 8).div_ceil(KEYS_PER_LINE) | 1) * KEYS_PER_LINE;
        if self.keys.len() < piles * room {
            reserve_within(&mut self.keys, piles * room, self.most_room);
            self.keys.resize(piles * room, 0);
        }
        let mut deal_from = |starts| {
            let (keys, mixer, bits) = (&mut self.keys[..], self.mixer, piles.ilog2());
            let mut dealer = Dealer { keys, ends: starts, mixer, bits, piles: [0; BATCH] };
            feed(&mut |keys| dealer.take(keys));
            dealer.ends
        };
        let mut starts = array::from_fn(|pile| (pile.min(piles) * room) as u32);
        let mut ends = deal_from(starts);
        if (0..piles).any(|pile| ends[pile] - starts[pile] > room as u32) {
            let mut used = 0;
            for (start, end) in starts.iter_mut().zip(ends) {
                (*start, used) = (used, used + end - *start);
            }
            ends = deal_from(starts);
        }
        let (mut rest, mut used) = (&mut self.keys[..], 0);
        (0..piles).filter_map(move |pile| {
            let with_gap = rest.split_off_mut(..(ends[pile] - used) as usize)?;
            Some(
                &mut with_gap[(starts[pile] - std::mem::replace(&mut used, ends[pile])) as usize..],
            )
        })
    }
}

struct Dealer<'a> {
    keys: &'a mut [u64],
    ends: [u32; MAX_PILES],
    mixer: u64,
    bits: u32,
    piles: [u32; BATCH],
}

impl Dealer<'_> {
    /// A key is stored a few keys after its place was found. Otherwise each read of a pile's end would wait
    /// for the store before it, in case the two overlap.
    fn take(&mut self, keys: &[u64]) {
        let (dealt, ends) = (&mut *self.keys, &mut self.ends);
        let mut place_in = |pile: u32| {
            let end = &mut ends[usize::from(pile as u8)];
            std::mem::replace(end, *end + 1) as usize
        };
        let mut store = |place: usize, key: u64| {
            // The processor cannot prefetch this many streams by itself.
            prefetch(dealt, place + 2 * KEYS_PER_LINE);
            // Only a void deal runs off the end.
            if let Some(place) = dealt.get_mut(place) {
                *place = key;
            }
        };
        for keys in keys.chunks(BATCH) {
            let piles = &mut self.piles[..keys.len()];
            hash_each(keys, (self.mixer, self.bits), piles);
            let ((keys, last_keys), (piles, last_piles)) =
                (keys.as_chunks::<AHEAD>(), piles.as_chunks::<AHEAD>());
            if let Some((first, piles)) = piles.split_first() {
                let mut places = first.map(&mut place_in);
                for (keys, piles) in keys.iter().zip(piles) {
                    for lane in 0..AHEAD {
                        store(
                            std::mem::replace(&mut places[lane], place_in(piles[lane])),
                            keys[lane],
                        );
                    }
                }
                places
                    .into_iter()
                    .zip(keys[piles.len()])
                    .for_each(|(place, key)| store(place, key));
            }
            last_keys.iter().zip(last_piles).for_each(|(&key, &pile)| store(place_in(pile), key));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn no_key_is_lost_and_copies_meet_however_uneven_the_piles() {
        let (mut rng, mut piles) = (fastrand::Rng::with_seed(1), Piles::new(0, MIXERS[0]));
        let mut by_deals = [0; 3];
        for _ in 0..300 {
            let range = 1 << rng.u32(..40);
            let mut keys: Vec<_> = (0..rng.usize(..3000)).map(|_| rng.u64(..range)).collect();
            let (most, wanted) = (keys.len() + rng.usize(..2) * 500, rng.usize(..400));
            let (mut deals, mut dealt, mut pile_of) = (0, Vec::new(), HashMap::new());
            let feed = |take: &mut dyn FnMut(&[u64])| {
                deals += 1;
                keys.chunks(100).for_each(take);
            };
            for (index, pile) in piles.deal(most, wanted, feed).enumerate() {
                assert!(pile.iter().all(|&key| *pile_of.entry(key).or_insert(index) == index));
                dealt.extend_from_slice(pile);
            }
            keys.sort_unstable();
            dealt.sort_unstable();
            assert_eq!(dealt, keys);
            by_deals[deals] += 1;
        }
        assert!(by_deals[1] > 10 && by_deals[2] > 10, "{by_deals:?}");
    }
}
