//! Counting the positions of one bucket.

use super::super::losers::MAX_KEYS;
use super::super::piles::{MIXERS, Piles};
use super::super::tuning::Tuning;
use super::compare::Compare;
use super::distinct::{ByTag, Distinct, Keys, PER_SUM};
use super::equal_keys::EqualKeys;
use super::kernel::run;
use super::key_format::{HASH, INDEX_SHIFT};
use super::keys::{KeyMaker, MakeKeys, Output};
use super::lanes::MAX_LANES;
use super::pair::Pair;
use super::sieve::Tag;
use crate::engine::memory::reserve_within;

/// With more keys for each position, [`EqualKeys`] is quicker than [`Distinct`].
const MANY_COPIES: f64 = 1.4;

/// Passes all pairs of a bucket to a function, in batches. Every call must give the same pairs.
pub type Pairs<'a> = &'a dyn Fn(&mut dyn FnMut(&[Pair]));

/// What a worker keeps between buckets.
pub struct Buckets {
    tuning: Tuning,
    /// The keys of a bucket that is not dealt, and the head and the tail of each wide key.
    keys: Vec<u64>,
    factors: Vec<u64>,
    piles: Piles,
    distinct: Distinct,
    equal_keys: EqualKeys,
    /// Whether the last bucket had [`MANY_COPIES`].
    has_many_copies: bool,
}

#[derive(Clone, Copy)]
struct Narrow {
    tag_mask: u64,
}

#[derive(Clone, Copy)]
struct Wide<'a> {
    tag_mask: u64,
    factors: &'a [u64],
    maker: KeyMaker<'a>,
    vectors: bool,
}

impl Keys for Narrow {
    const MIXED: u64 = u64::MAX;

    fn tag_mask(self) -> u64 {
        self.tag_mask
    }

    #[inline(always)]
    fn are_copies(self, first: u64, second: u64) -> bool {
        first ^ second <= self.tag_mask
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

    fn tag_mask(self) -> u64 {
        self.tag_mask
    }

    #[inline(always)]
    fn are_copies(self, first: u64, second: u64) -> bool {
        (first ^ second) & HASH == 0 && self.digits(first).eq(self.digits(second))
    }

    /// Compares all keys with equal hashes in one batch, so that their waits for memory overlap.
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
        run(Compare(self.maker, &alike[..count], &mut are_equal[..count]), self.vectors);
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
        Self {
            tuning,
            keys: Vec::new(),
            factors: Vec::new(),
            piles,
            distinct: Distinct::default(),
            equal_keys: EqualKeys::default(),
            has_many_copies: false,
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.keys[..]) + size_of_val(&self.factors[..]);
        lists + self.piles.bytes() + usize::from(self.has_many_copies) * EqualKeys::BYTES
    }

    /// Counts the positions of a bucket by their tags. The bucket's pairs have `products` products. Also
    /// returns how many keys were made.
    pub fn count(&mut self, maker: KeyMaker, pairs: Pairs, products: usize) -> (ByTag, u64) {
        let Self { tuning, keys, factors, piles, distinct, equal_keys, has_many_copies } = self;
        let (words, tag_mask) =
            ((products + MAX_LANES) * maker.format.further_words(), maker.tag.mask());
        let is_wide = maker.format.is_wide();
        if factors.len() < words {
            reserve_within(factors, words, tuning.bucket_products / 2);
            factors.resize(words, 0);
        }
        let (mut made, mut found) = (0, ByTag::default());
        let mut feed = |take: &mut dyn FnMut(&[u64])| {
            let mut output = Output { take, factors, count: 0 };
            pairs(&mut |pairs| run(MakeKeys(maker, pairs, &mut output), tuning.vectors));
            made = output.count as u64;
        };
        let lists = if products <= tuning.cached_products {
            keys.clear();
            feed(&mut |more| keys.extend_from_slice(more));
            vec![&mut keys[..]]
        } else {
            piles.mixer = MIXERS[0] & if is_wide { Wide::MIXED } else { Narrow::MIXED };
            piles.deal(products, products / tuning.pile_products, feed).collect()
        };
        // A worker that has no room for piles has no room for another table.
        let uses_equal_keys = *has_many_copies
            && tuning.bucket_products > tuning.cached_products
            && !is_wide
            && !matches!(maker.tag, Tag::Spare(_));
        let (mut lists, vectors) = (lists.into_iter().peekable(), tuning.vectors);
        while let Some(keys) = lists.next() {
            if uses_equal_keys && keys.len() <= MAX_KEYS {
                let [all, odd] = equal_keys.count(keys, lists.peek().map_or(&[], |it| it), vectors);
                found[0] += all - odd * tag_mask;
                found[1] += odd * tag_mask;
            } else if !is_wide {
                distinct.count(keys, Narrow { tag_mask }, &mut found, vectors);
            } else {
                let wide = Wide { tag_mask, factors, maker, vectors };
                distinct.count(keys, wide, &mut found, vectors);
            }
        }
        *has_many_copies = made as f64 > MANY_COPIES * found.iter().sum::<u64>() as f64;
        (found, made)
    }
}
