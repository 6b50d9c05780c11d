//! Finding the products of a pair that need a key, with a tail in each byte of a vector.

use std::array;

use super::heads::{Heads, TABLE_BYTES};
use super::lanes::{Lanes, ONES, TOPS};
use super::openings::SET_BYTES;
use super::pair::Pair;
use super::scores::{MAX_FOLLOWED, MAX_SCORED, Scores};
use super::tails::{DESTINATIONS, OPENINGS, SPARES, Tails};
use crate::engine::memory::prefetch;

/// The most tails of a pair that are taken at once.
pub const BATCH: usize = 512;
/// The bytes of a cache line.
const LINE_BYTES: usize = 64;
/// For each bit of a byte, that bit alone.
const BITS: [u8; TABLE_BYTES] = {
    let (mut bits, mut bit) = ([0; TABLE_BYTES], 0);
    while bit < 8 {
        bits[bit] = 1 << bit;
        bit += 1;
    }
    bits
};

/// What the lowest bits of a bucket's keys say.
#[derive(Clone, Copy)]
pub enum Tag<'a> {
    /// Nothing: they are 0.
    None,
    /// How many periods the product falls short of the ball's depth, up to this many.
    Spare(u8),
    /// Whether the inverse has a higher score than this one, which is the bucket's. A product whose inverse has a lower one gets no key.
    HigherInverse(&'a Scores, u8),
}

impl Tag<'_> {
    /// The bits of a key that hold the tag.
    pub fn mask(self) -> u64 {
        match self {
            Self::None => 0,
            Self::Spare(most) => u64::from(most + 1).next_power_of_two() - 1,
            Self::HigherInverse(..) => 1,
        }
    }
}

/// The test for the products of one bucket.
#[derive(Clone, Copy)]
pub struct Sieve<'a> {
    pub heads: Heads<'a>,
    pub tails: Tails<'a>,
    pub tag: Tag<'a>,
}

/// For each tail of a batch, a bit that says whether its product needs a key, and the key's tag.
pub struct Sieved {
    wanted: [u8; BATCH / 8],
    tags: [u8; BATCH],
}

impl Sieved {
    pub const EMPTY: Self = Self { wanted: [0; _], tags: [0; _] };

    /// The bits of the batch's `vector`-th vector of `N` tails.
    #[inline(always)]
    pub fn wanted<const N: usize>(&self, vector: usize) -> u32 {
        u32::from(self.wanted[vector * N / 8]) >> (vector * N % 8) & ((1 << N) - 1)
    }

    /// The keys of that vector, with their tags.
    #[inline(always)]
    pub fn tagged<const N: usize>(&self, keys: [u64; N], vector: usize) -> [u64; N] {
        let tags: [u8; N] = self.tags.as_chunks().0[vector];
        array::from_fn(|lane| keys[lane] | u64::from(tags[lane]))
    }
}

impl<'a> Sieve<'a> {
    /// Fetches the first of what [`Sieve::sieve`] will read.
    #[inline(always)]
    pub fn prefetch(self, pair: Pair) {
        let fetch = |array: usize| {
            let first = array * self.tails.stride + pair.start as usize;
            [0, LINE_BYTES].into_iter().for_each(|byte| prefetch(self.tails.arrays, first + byte));
        };
        fetch(OPENINGS);
        match self.tag {
            Tag::None => {}
            Tag::Spare(_) => fetch(SPARES),
            Tag::HigherInverse(..) => self.destinations(pair).into_iter().for_each(fetch),
        }
    }

    /// The arrays that tell where the tails take the pieces that the head has from the scored places.
    #[inline(always)]
    fn destinations(self, pair: Pair) -> [usize; MAX_SCORED] {
        self.heads.holders[pair.head as usize].map(|holder| DESTINATIONS + usize::from(holder))
    }

    /// Tests a pair of at most [`BATCH`] tails.
    #[inline(always)]
    pub fn sieve<const N: usize>(self, lanes: impl Lanes<N>, pair: Pair, sieved: &mut Sieved) {
        match self.tag {
            Tag::None => self.sieve_by(lanes, pair, sieved, |_| ([TOPS; N], [0; N])),
            Tag::Spare(most) => {
                let (own, spares) =
                    (self.heads.spares[pair.head as usize], self.array(SPARES, pair));
                let sums = |spares: u64| {
                    u64::from_le_bytes(
                        spares.to_le_bytes().map(|spare| spare.saturating_add(own).min(most)),
                    )
                };
                self.sieve_by(
                    lanes,
                    pair,
                    sieved,
                    #[inline(always)]
                    |vector| ([TOPS; N], read(spares, vector).map(sums)),
                );
            }
            Tag::HigherInverse(scores, own) => {
                let [first, second] = self.destinations(pair);
                let destinations = [self.array(first, pair), self.array(second, pair)];
                self.sieve_by(
                    lanes,
                    pair,
                    sieved,
                    #[inline(always)]
                    |vector| {
                        let mut inverted = [TOPS; N];
                        for (terms, destinations) in scores.terms.iter().zip(destinations) {
                            let terms = lanes.look_up(
                                terms,
                                read(destinations, vector),
                                0..scores.followed.len().min(MAX_FOLLOWED),
                            );
                            inverted = array::from_fn(|lane| inverted[lane] ^ terms[lane]);
                        }
                        let excess = inverted.map(|it| it - u64::from(own) * ONES);
                        (excess, excess.map(|it| ((it - ONES) >> 7) & ONES))
                    },
                );
            }
        }
    }

    /// For each vector, `test` gives bytes whose top bits say which products it passes, and their tags.
    #[inline(always)]
    fn sieve_by<const N: usize>(
        self,
        lanes: impl Lanes<N>,
        pair: Pair,
        sieved: &mut Sieved,
        test: impl Fn(usize) -> ([u64; N], [u64; N]),
    ) {
        let (set, all) = (self.heads.row(pair.head).0, self.array::<N>(OPENINGS, pair));
        for vector in 0..all.len() {
            let (openings, (passed, tags)) = (read(all, vector), test(vector));
            let bytes =
                lanes.look_up(set, openings.map(|it| (it >> 3) & (31 * ONES)), 0..SET_BYTES);
            let bits = lanes.look_up(&BITS, openings.map(|it| it & (7 * ONES)), 0..8);
            let wanted = array::from_fn(|lane| ((bytes[lane] & bits[lane]) + !TOPS) & passed[lane]);
            let left = (pair.end - pair.start) as usize - 8 * N * vector;
            let wanted = lanes.top_bits(wanted) & u64::MAX >> 64usize.saturating_sub(left);
            sieved.wanted.as_chunks_mut::<N>().0[vector]
                .copy_from_slice(&wanted.to_le_bytes()[..N]);
            sieved.tags.as_chunks_mut().0.as_chunks_mut().0[vector] = tags.map(u64::to_le_bytes);
        }
    }

    /// An array for the tails of a pair, in whole vectors.
    #[inline(always)]
    fn array<const N: usize>(self, number: usize, pair: Pair) -> &'a [[[u8; 8]; N]] {
        let vectors = ((pair.end - pair.start) as usize).div_ceil(8 * N).min(BATCH / (8 * N));
        self.tails.array(number, pair.start)[..8 * N * vectors].as_chunks().0.as_chunks().0
    }
}

/// One vector of an array. The lines after it are fetched.
#[inline(always)]
fn read<const N: usize>(array: &[[[u8; 8]; N]], vector: usize) -> [u64; N] {
    prefetch(array, vector + 2 * LINE_BYTES / (8 * N));
    array[vector].map(u64::from_le_bytes)
}
