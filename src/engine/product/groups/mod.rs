//! Counting the balls of a permutation puzzle, by the images of a base.
//!
//! A position is a *head*, which holds labels, followed by a *tail*, which is a permutation. The pieces of a
//! product are read place by place. Each place is a *level*, and what is read there is a *letter*. The
//! products that begin with the same letters are a list of *pairs*. A pair is a head and a range of the
//! sorted tails.
//!
//! The first levels are places that many symmetries keep, so only the least image of their letters is
//! counted. A list that is short enough is a *bucket*. A bucket's products become keys, which hold the rest
//! of a base, and the distinct keys are counted. `docs/groups.md` has an example and the proof.
//!
//! | files, each using only those before | job |
//! |---|---|
//! | `group`, `words`, `walks` | the puzzle on its moving sides, its least words, and random ones |
//! | `classes`, `scores`, `choice`, `levels` | what is counted, fixed by puzzle and pass |
//! | `openings`, `heads`, `tails`, `pair` | the two tables |
//! | `key_format`, `lanes`, `avx2`, `avx512`, `kernel` | keys, and vectors of them |
//! | `sieve`, `keys`, `compare`, `distinct`, `equal_keys`, `bucket` | counting one bucket |
//! | `ball`, `trie`, `shortcut`, `list`, `descent` | the tasks, and counting one |
//! | `plan` | the split, and the tables for it |

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod ball;
mod bucket;
mod choice;
mod classes;
mod compare;
mod descent;
mod distinct;
mod equal_keys;
mod group;
mod heads;
mod kernel;
#[cfg(all(test, target_arch = "x86_64"))]
mod kernel_tests;
mod key_format;
mod keys;
mod lanes;
mod levels;
mod list;
mod openings;
mod pair;
mod plan;
mod scores;
mod search;
mod shortcut;
mod sieve;
mod tails;
mod trie;
mod walks;

pub use ball::Tasks;
pub use descent::{Counter, Scratch};
#[cfg(test)]
pub use levels::Levels;
pub use plan::GroupPlan;
pub use walks::Walks;
