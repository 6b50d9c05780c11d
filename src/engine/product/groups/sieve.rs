//! Finding the products of a pair that need a key, with a tail in each byte of a vector.

use std::array;

use super::heads::{Heads, LINE_BYTES, TABLE_BYTES};
use super::lanes::{Lanes, ONES, TOPS};
use super::openings::SET_BYTES;
use super::pair::Pair;
use super::scores::{MAX_FOLLOWED, MAX_SCORED, Scores};
use super::tails::{DESTINATIONS, OPENINGS, SPARES, Tails, WINDOW};
use crate::engine::memory::prefetch;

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
    /// Nothing: the bits are 0.
    None,
    /// How many periods the product falls short of the ball's depth, up to this many.
    Spare(u8),
    /// Whether the inverse has a higher score than the bucket's, which is given. A product whose inverse
    /// has a lower score gets no key.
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
    wanted: [u8; WINDOW / 8],
    tags: [u8; WINDOW],
}

impl Sieved {
    pub const EMPTY: Self = Self { wanted: [0; _], tags: [0; _] };

    /// Takes the top bits of one vector of bytes, as far as the pair has tails.
    #[inline(always)]
    fn want<const N: usize>(
        &mut self,
        lanes: impl Lanes<N>,
        (pair, vector): (Pair, usize),
        bytes: [u64; N],
    ) {
        let left = (pair.end - pair.start) as usize - 8 * N * vector;
        let bits = (lanes.top_bits(bytes) & u64::MAX >> 64usize.saturating_sub(left)).to_le_bytes();
        self.wanted.as_chunks_mut::<N>().0[vector].copy_from_slice(&bits[..N]);
    }

    #[inline(always)]
    fn tag<const N: usize>(&mut self, vector: usize, tags: [[u8; 8]; N]) {
        self.tags.as_chunks_mut().0.as_chunks_mut().0[vector] = tags;
    }

    /// The bits of the batch's `vector`-th vector of `N` tails.
    #[inline(always)]
    pub fn wanted<const N: usize>(&self, vector: usize) -> u32 {
        u32::from(self.wanted[vector * N / 8]) >> (vector * N % 8) & ((1 << N) - 1)
    }

    /// The keys of the `vector`-th vector, with their tags.
    #[inline(always)]
    pub fn tagged<const N: usize>(&self, keys: [u64; N], vector: usize) -> [u64; N] {
        let tags: [u8; N] = self.tags.as_chunks().0[vector];
        array::from_fn(|lane| keys[lane] | u64::from(tags[lane]))
    }
}

impl<'a> Sieve<'a> {
    /// Prefetches the beginning of what [`Sieve::sieve`] will read.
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

    /// Tests a pair of at most [`WINDOW`] tails.
    #[inline(always)]
    pub fn sieve<const N: usize>(self, lanes: impl Lanes<N>, pair: Pair, sieved: &mut Sieved) {
        let (set, openings) = (self.heads.row(pair.head).0, self.tails.array(OPENINGS, pair.start));
        let vectors = pair.vectors(8 * N);
        match self.tag {
            Tag::None => {
                for vector in 0..vectors {
                    sieved.want(
                        lanes,
                        (pair, vector),
                        are_allowed(lanes, set, read(openings, vector)),
                    );
                }
            }
            Tag::Spare(most) => {
                let own = self.heads.spares[pair.head as usize];
                let sum = |spare: u8| spare.saturating_add(own).min(most);
                let spares = self.tails.array(SPARES, pair.start);
                for vector in 0..vectors {
                    sieved.want(
                        lanes,
                        (pair, vector),
                        are_allowed(lanes, set, read(openings, vector)),
                    );
                    let sums = read::<N>(spares, vector).map(|it| it.to_le_bytes().map(sum));
                    sieved.tag(vector, sums);
                }
            }
            Tag::HigherInverse(scores, own) => {
                let destinations =
                    self.destinations(pair).map(|it| self.tails.array(it, pair.start));
                let kinds = 0..scores.followed.len().min(MAX_FOLLOWED);
                for vector in 0..vectors {
                    let mut inverted = [TOPS; N];
                    for (terms, destinations) in scores.terms.iter().zip(destinations) {
                        let terms = lanes.look_up(terms, read(destinations, vector), kinds.clone());
                        inverted = array::from_fn(|lane| inverted[lane] ^ terms[lane]);
                    }
                    // A byte keeps its top bit unless the inverse's score is lower.
                    let excess = inverted.map(|it| it - u64::from(own) * ONES);
                    let allowed = are_allowed(lanes, set, read(openings, vector));
                    sieved.want(
                        lanes,
                        (pair, vector),
                        array::from_fn(|lane| allowed[lane] & excess[lane]),
                    );
                    sieved.tag(vector, excess.map(|it| (((it - ONES) >> 7) & ONES).to_le_bytes()));
                }
            }
        }
    }
}

/// Bytes whose top bits say which `openings` are in the `set`.
#[inline(always)]
fn are_allowed<const N: usize>(
    lanes: impl Lanes<N>,
    set: &[u8; TABLE_BYTES],
    openings: [u64; N],
) -> [u64; N] {
    let bytes = lanes.look_up(set, openings.map(|it| (it >> 3) & (31 * ONES)), 0..SET_BYTES);
    let bits = lanes.look_up(&BITS, openings.map(|it| it & (7 * ONES)), 0..8);
    array::from_fn(|lane| (bytes[lane] & bits[lane]) + !TOPS)
}

/// One vector of an array. The lines after the vector are prefetched.
#[inline(always)]
fn read<const N: usize>(array: &[u8; WINDOW], vector: usize) -> [u64; N] {
    prefetch(array, 8 * N * vector + 2 * LINE_BYTES);
    array.as_chunks().0.as_chunks().0[vector].map(u64::from_le_bytes)
}
