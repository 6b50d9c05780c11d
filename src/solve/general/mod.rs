//! Shortest solutions in any puzzle, and which positions have one.
//!
//! `search.rs` runs rounds of IDA*. The bounds come from the moves (`bounds.rs`) and from tables, in which some
//! pieces are alike (`patterns.rs`, `tables.rs`). The largest table has all pieces, and then a round only walks
//! down the distances.

mod automaton;
mod ball;
mod bounds;
mod equipment;
mod gaps;
mod graph;
mod group;
mod keys;
mod meeting;
mod patterns;
mod round;
mod search;
mod sizes;
mod tables;
#[cfg(test)]
mod tests;
mod theory;
mod tree;

pub use equipment::Limits;
pub use search::{Purpose, Search};
pub use theory::Theory;
