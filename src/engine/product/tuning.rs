//! Choices that change the speed but never a task's count.

use super::buckets::PIECE_BYTES;
use super::path::MAX_MOVES;

/// The bytes of a head with a range of tails.
pub const PAIR_BYTES: usize = 16;

/// How a worker goes about a task. The worker's buffers are proportional to these sizes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tuning {
    /// The most pairs that a worker keeps, over all levels. Pairs that are not kept must be found again.
    pub kept_pairs: usize,
    /// A bucket with more products is cut by one more cell, which makes more pairs but needs less
    /// memory.
    pub bucket_products: usize,
    /// A bucket with more products is dealt by hash into piles, since it would leave the cache.
    pub cached_products: usize,
    /// About how many products a pile should have.
    pub pile_products: usize,
    /// A bucket that a symmetry keeps is cut by more cells to use the symmetry, unless its pairs have fewer
    /// products than this.
    pub short_pairs: usize,
    /// A list with at most this many shortcuts follows them, and is sorted in one go. A higher limit saves
    /// descending the trie, but the list then outgrows the cache.
    pub sorted_pairs: usize,
    /// The most moves of a tail that are tried on each head beforehand, to leave out products
    /// that another head also makes.
    pub lookahead: u32,
    /// Whether to use vector instructions where the processor has them.
    pub vectors: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            kept_pairs: 1 << 27,
            bucket_products: 1 << 23,
            cached_products: 40_000,
            pile_products: 4000,
            short_pairs: 256,
            sorted_pairs: 1 << 16,
            lookahead: MAX_MOVES,
            vectors: true,
        }
    }
}

impl Tuning {
    /// The bytes of a kept pair, of a key in a pile with its spare room, and of a sorted pair with
    /// its share of the buckets.
    const BYTES: [usize; 3] = [PAIR_BYTES, 10, PIECE_BYTES];

    /// This tuning, cut down until a worker's buffers fit `bytes`. `heads` is the number of heads, and
    /// `shortcuts` is the number of shortcuts on the way to a leaf.
    pub fn within(self, bytes: usize, heads: usize, shortcuts: usize) -> Self {
        let [pair, key, sorted] = Self::BYTES;
        let sorted = sorted * shortcuts;
        let sorted_pairs = self.sorted_pairs.min(bytes / 4 / sorted);
        let left = bytes - sorted_pairs * sorted;
        let piled = self.bucket_products.min(left / 2 / key);
        Self {
            // With few heads, this limit holds every list that a descent wants.
            kept_pairs: self.kept_pairs.min((left - piled * key) / pair).min(1024 * heads.max(1)),
            bucket_products: piled.max(self.cached_products.min(self.bucket_products)),
            sorted_pairs,
            ..self
        }
    }

    /// About the most that a worker's buffers take.
    pub fn bytes(&self) -> usize {
        let sizes = [self.kept_pairs, self.bucket_products, self.sorted_pairs];
        sizes.iter().zip(Self::BYTES).map(|(count, bytes)| count * bytes).sum()
    }
}
