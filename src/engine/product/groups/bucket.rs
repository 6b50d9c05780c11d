//! Counting the positions of one bucket.

use super::super::piles::{MIXERS, Piles};
use super::super::tuning::Tuning;
use super::distinct::{BySpare, Distinct, Keys, PER_SUM};
use super::key_format::{HASH, INDEX_SHIFT};
use super::keys::{KeyMaker, MAX_LANES, Output, Pair};
use crate::engine::memory::reserve_within;

/// Gives all pairs of a bucket to a function, some at a time, and the same whenever it is called.
pub type Pairs<'a> = &'a dyn Fn(&mut dyn FnMut(&[Pair]));

/// What a worker keeps between buckets.
pub struct Buckets {
    tuning: Tuning,
    /// The keys of a bucket that is not dealt, and the head and the tail of each wide key.
    keys: Vec<u64>,
    factors: Vec<u64>,
    piles: Piles,
    distinct: Distinct,
}

#[derive(Clone, Copy)]
struct Narrow {
    spare_mask: u64,
}

#[derive(Clone, Copy)]
struct Wide<'a> {
    spare_mask: u64,
    factors: &'a [u64],
    maker: KeyMaker<'a>,
    vectors: bool,
}

impl Keys for Narrow {
    const MIXED: u64 = u64::MAX;

    fn spare_mask(self) -> u64 {
        self.spare_mask
    }

    #[inline(always)]
    fn are_copies(self, first: u64, second: u64) -> bool {
        first ^ second <= self.spare_mask
    }

    fn sort(self, keys: &mut [u64]) {
        keys.sort_unstable();
    }
}

impl Wide<'_> {
    #[inline(always)]
    fn index(key: u64) -> usize {
        (key as u32 >> INDEX_SHIFT) as usize
    }

    #[inline(always)]
    fn digits(self, key: u64) -> impl Iterator<Item = u64> {
        self.maker.digits(self.factors[Self::index(key)])
    }
}

impl<'a> Keys for Wide<'a> {
    const MIXED: u64 = HASH;

    fn spare_mask(self) -> u64 {
        self.spare_mask
    }

    #[inline(always)]
    fn are_copies(self, first: u64, second: u64) -> bool {
        (first ^ second) & HASH == 0 && self.digits(first).eq(self.digits(second))
    }

    /// All that have equal hashes are compared together, so that they wait for memory together.
    fn test_of(
        self,
        keys: &[u64],
        losers: &[[u16; 2]],
    ) -> impl Fn(usize, u64, u64) -> bool + use<'a> {
        let (mut alike, mut numbers, mut count) = ([[0; 2]; PER_SUM], [0; PER_SUM], 0);
        for (number, indices) in losers.iter().enumerate() {
            (alike[count], numbers[count]) =
                (indices.map(|index| keys[usize::from(index)]), number);
            count += usize::from((alike[count][0] ^ alike[count][1]) & HASH == 0);
        }
        alike[..count]
            .as_flattened_mut()
            .iter_mut()
            .for_each(|key| *key = self.factors[Self::index(*key)]);
        let (mut are_equal, mut are_copies) = ([false; PER_SUM], [false; PER_SUM]);
        self.maker.compare(&alike[..count], &mut are_equal[..count], self.vectors);
        numbers[..count]
            .iter()
            .zip(are_equal)
            .for_each(|(&number, is_equal)| are_copies[number] = is_equal);
        move |number, _, _| are_copies[number]
    }

    fn sort(self, keys: &mut [u64]) {
        keys.sort_unstable_by(|&a, &b| {
            (a & HASH).cmp(&(b & HASH)).then_with(|| self.digits(a).cmp(self.digits(b)))
        });
    }
}

impl Buckets {
    pub fn new(tuning: Tuning) -> Self {
        let piles = Piles::new(tuning.bucket_products, MIXERS[0]);
        Self { tuning, keys: Vec::new(), factors: Vec::new(), piles, distinct: Distinct::default() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.keys[..]) + size_of_val(&self.factors[..]) + self.piles.bytes()
    }

    /// The positions of a bucket whose pairs have so many `products`, and how many keys that took.
    pub fn count(&mut self, maker: KeyMaker, pairs: Pairs, products: usize) -> (BySpare, u64) {
        let Self { tuning, keys, factors, piles, distinct } = self;
        let (words, spare_mask) =
            ((products + MAX_LANES) * maker.format.further_words(), maker.format.spare_mask());
        if factors.len() < words {
            reserve_within(factors, words, tuning.bucket_products / 2);
            factors.resize(words, 0);
        }
        let (mut made, mut found) = (0, BySpare::default());
        let mut feed = |take: &mut dyn FnMut(&[u64])| {
            let mut output = Output { take, factors, count: 0 };
            pairs(&mut |pairs| maker.make(pairs, &mut output, tuning.vectors));
            made = output.count as u64;
        };
        let lists = if products <= tuning.cached_products {
            keys.clear();
            feed(&mut |more| keys.extend_from_slice(more));
            vec![&mut keys[..]]
        } else {
            piles.mixer = MIXERS[0] & if words == 0 { Narrow::MIXED } else { Wide::MIXED };
            piles.deal(products, products / tuning.pile_products, feed).collect()
        };
        for keys in lists {
            match words {
                0 => distinct.count(keys, Narrow { spare_mask }, &mut found, tuning.vectors),
                _ => distinct.count(
                    keys,
                    Wide { spare_mask, factors, maker, vectors: tuning.vectors },
                    &mut found,
                    tuning.vectors,
                ),
            }
        }
        (found, made)
    }
}
