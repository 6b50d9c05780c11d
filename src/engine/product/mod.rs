//! Counting a deep layer from two shallow balls.
//!
//! The *ball* of depth d and end cell e is the set of positions with the blank in e that lie at most d moves
//! from the start. Layer d is ball d without ball d - 1. Where every move is an odd permutation, a ball holds
//! only the depths of its own parity, and ball d - 2 is taken away.
//!
//! Moves along a *forest* of the board are *free*, because they change no *key*. A key is a position with its
//! blank slid to the root of its tree. So one key, with a *mask* of cells and depths, stands for many
//! positions. One *pass* counts the balls of a few depths for all cells of a tree.
//!
//! Paths are walked backwards. Each key is the *product* of a *head* and a *tail*. A head is at most `a`
//! moves from a cell of the tree, where `a` is the *split*. A tail is d - a moves that end in the start's
//! cell. The cell where head and tail meet is the *junction*.
//!
//! Many products give the same key, so the products are sorted into *buckets* by the tiles in all but 16
//! cells, without being made. Within a bucket a key fits 64 bits, and the masks of equal keys are pooled in
//! cache. Buckets are disjoint, so their counts add. `docs/product.md` has an example and the proof.
//!
//! | files, each using only those before | job |
//! |---|---|
//! | `subgroup`, `pass`, `moves`, `region`, `graph`, `path`, `walks` | the puzzle as this engine sees it |
//! | `encoding`, `avx2`, `avx512` | keys and pairs in a few bytes, and vectors of them |
//! | `forest`, `origins`, `order`, `outline`, `ball` | the balls, fixed by puzzle and pass |
//! | `bounds`, `tasks` | the balls' tasks, fixed by puzzle and pass |
//! | `batches`, `search`, `openings`, `table`, `tails`, `heads`, `layers`, `trie` | the two tables |
//! | `lists`, `buckets`, `tuning` | finding the buckets |
//! | `bit_counts`, `sums`, `keys`, `piles`, `losers`, `pool`, `pooler` | counting one bucket |
//! | `costs`, `tally`, `descent` | one task |
//! | `set_up`, `sizing`, `cache`, `tree_plan` | the split, and the tables for it |
//! | `groups/` | all of that for a permutation puzzle, whose keys hold a base of its group |
//! | `counter`, `plan` | a pass of either kind |
//! | `share`, `options`, `counts`, `engine`, `merge`, `recompute` | runs and shares |
//! | `estimate`, `sample` | what a run will cost |

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod ball;
mod batches;
mod bit_counts;
mod bounds;
mod buckets;
mod cache;
mod costs;
mod counter;
mod counts;
mod descent;
mod encoding;
mod engine;
mod estimate;
mod forest;
mod graph;
mod groups;
mod heads;
mod keys;
mod layers;
mod lists;
mod losers;
mod merge;
mod moves;
mod openings;
mod options;
mod order;
mod origins;
mod outline;
mod pass;
mod path;
mod piles;
mod plan;
mod pool;
mod pooler;
mod recompute;
mod region;
mod sample;
mod search;
mod set_up;
mod share;
mod sizing;
mod subgroup;
mod sums;
mod table;
mod tails;
mod tally;
mod tasks;
#[cfg(test)]
mod tests;
mod tree_plan;
mod trie;
mod tuning;
mod walks;

pub use cache::{SHARED_DIR, delete_shared_tables};
pub use counts::{double_checked, have_equal_counts, last_given, next_depths, splits};
pub use engine::Product;
pub use estimate::{KeptGraph, depths_at_once, estimate, set_up_seconds};
pub use graph::takes;
pub use merge::{MergeError, merge};
pub use options::{GivenLayer, Options};
pub use recompute::{Recomputed, recompute};
pub use sample::{Sample, sample};
pub use share::Share;
#[cfg(test)]
pub use {
    ball::Ball, descent::Counter, estimate::last_passes, groups::Levels, table::Table,
    tails::Shortcut, tuning::Tuning,
};
