//! Counting one bucket: making its keys, dealing them if they are many, and pooling their masks.

use super::encoding::{Bucket, Pair};
use super::heads::Heads;
use super::keys::{KeyMaker, Output, buffer_length};
use super::origins::Masks;
use super::piles::{self, Piles};
use super::pool::Pool;
use super::sums::Sums;
use super::tails::Tails;
use super::tuning::Tuning;

/// What a worker keeps between buckets.
#[derive(Default)]
pub struct Buffers {
    keys: Vec<u64>,
    /// For a bucket, and for one of its piles.
    piles: [Piles; 2],
    pool: Pool,
    pub sums: Sums,
}

impl Buffers {
    pub fn new(Tuning { cached_products, bucket_products, .. }: Tuning) -> Self {
        let [first, second] = piles::MIXERS;
        Self {
            keys: vec![0; buffer_length(cached_products).max(piles::BATCH)],
            piles: [Piles::new(bucket_products, first), Piles::new(bucket_products / 64, second)],
            ..Self::default()
        }
    }

    /// About how many bytes the buffers have used.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.keys[..]) + self.piles.iter().map(Piles::bytes).sum::<usize>()
    }
}

/// Adds the positions of buckets to a worker's sums. Each position stands for `weight` images.
pub struct Pooler<'a, const WIDTH: usize> {
    heads: Heads<'a>,
    keys: KeyMaker<'a, WIDTH>,
    masks: &'a Masks,
    tuning: Tuning,
    buffers: &'a mut Buffers,
    /// How many keys have been pooled.
    pub products: u64,
}

impl<'a, const WIDTH: usize> Pooler<'a, WIDTH> {
    pub fn new(
        (heads, tails): (Heads<'a>, Tails<'a>),
        masks: &'a Masks,
        tuning: Tuning,
        buffers: &'a mut Buffers,
    ) -> Self {
        let keys = KeyMaker::new(heads, tails, tuning.vectors);
        Self { heads, keys, masks, tuning, buffers, products: 0 }
    }

    /// Counts one key, which each of `pairs` makes.
    pub fn count_key(&mut self, pairs: impl Iterator<Item = Pair>, weight: u64) {
        let ((products, overlaps), mut before) = (self.buffers.sums.parts(weight), 0);
        for pair in pairs {
            let number = usize::from(self.heads.mask::<WIDTH>(pair.head));
            products[number] += weight;
            overlaps.add(before & self.masks[number]);
            before |= self.masks[number];
        }
    }

    /// Counts the only pair of a list. One head makes no product twice.
    #[inline]
    pub fn count_pair(&mut self, pair: Pair, tails: usize, weight: u64) {
        let number = self.heads.mask::<WIDTH>(pair.head);
        self.buffers.sums.products[usize::from(number)] += tails as u64 * weight;
    }

    /// Counts a bucket, unless it is too large. Returns whether the bucket was counted.
    #[inline]
    pub fn count_bucket(&mut self, bucket: Bucket, weight: u64) -> bool {
        match bucket.pairs {
            &[pair] => self.count_pair(pair, bucket.products, weight),
            _ if bucket.products > self.tuning.bucket_products => return false,
            _ => self.pool_bucket(bucket, weight),
        }
        true
    }

    fn pool_bucket(&mut self, bucket: Bucket, weight: u64) {
        let Buffers { keys, piles: [piles, small_piles], pool, sums } = self.buffers;
        let Tuning { cached_products, pile_products, vectors, .. } = self.tuning;
        let (products, overlaps) = sums.parts(weight);
        let mut pool = |keys: &mut [u64]| {
            self.products += keys.len() as u64;
            pool.add_overlaps(keys, self.masks, overlaps, vectors);
        };
        if bucket.products <= cached_products {
            let flush = &mut |_: &[u64]| unreachable!("the keys fit");
            let made = self.keys.make(bucket, Output { buffer: keys, flush, products, weight });
            return pool(&mut keys[..made]);
        }
        let before = *products;
        let feed = |flush: &mut dyn FnMut(&[u64])| {
            // A void deal makes the keys again.
            *products = before;
            let buffer = &mut keys[..piles::BATCH];
            let made = self.keys.make(bucket, Output { buffer, flush, products, weight });
            flush(&keys[..made]);
        };
        let pool_pile = |pile: &mut [u64]| match pile.len() {
            length if length <= cached_products => pool(pile),
            length => small_piles
                .deal(length, length / pile_products, |deal| deal(pile))
                .for_each(&mut pool),
        };
        piles.deal(bucket.products, bucket.products / pile_products, feed).for_each(pool_pile);
    }
}
