//! Counting a deep layer from two shallow balls, with nothing on disk but a ledger.
//!
//! The *ball* of depth d and end cell e is the set of positions with the blank in e that lie at
//! most d moves from the start. Every move changes the colour of the blank's cell, so layer d is
//! ball d less ball d - 2.
//!
//! Each position of a ball is a *head*, a position `a` moves from the start, followed by a *tail*,
//! at most d - a moves that end in e. `a` is the *split*, and the cell where the two meet is the
//! *junction*. Many such products give the same position, so they are sorted into *buckets* by
//! the tiles in all but 16 cells, without being made. Within a bucket a product is an exact 64-bit
//! key, and the distinct keys are counted in cache. Buckets are disjoint, so their counts add.
//!
//! | file | job |
//! |---|---|
//! | `region`, `walks`, `plan` | the order of the cells and the tasks, fixed by puzzle and depth |
//! | `sizing` | the split, and what a run will cost |
//! | `ball`, `openings`, `heads`, `tails` | the two tables |
//! | `descent`, `keys`, `distinct` | one task: buckets, their keys, their counts |
//! | `engine`, `ledger`, `merge`, `recompute` | runs and shares |

mod ball;
mod descent;
mod distinct;
mod engine;
mod heads;
mod keys;
mod ledger;
mod merge;
mod openings;
mod plan;
mod recompute;
mod region;
mod sizing;
mod tails;
mod walks;

pub use engine::Product;
pub use ledger::splits;
pub use merge::{MergeError, merge};
pub use recompute::{Recomputed, recompute};
pub use sizing::estimate;

/// Choices that change the speed but never a task's count.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuning {
    /// A bucket with more products is split by one more cell. Larger buckets make more products
    /// from each look at a head, but leave the cache.
    pub bucket_products: usize,
    /// A bucket with more products is dealt by hash into piles, each with a table of its own.
    pub table_products: usize,
    /// About how many products go to one pile. Its table should fit the fastest cache.
    pub pile_products: usize,
    /// The most moves of a tail that are tried on each head beforehand, to leave out products
    /// that another head also makes.
    pub lookahead: u32,
    /// Whether to use vector instructions where the processor has them.
    pub vectors: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            bucket_products: 1 << 19,
            table_products: 1 << 14,
            pile_products: 1 << 11,
            lookahead: openings::MAX_MOVES,
            vectors: true,
        }
    }
}
