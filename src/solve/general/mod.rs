//! Shortest solutions in any puzzle, and which positions have one.
//!
//! `search.rs` first tries the two-sided search (`meeting.rs`), and then rounds of IDA* (`attempt.rs`). Their bounds
//! come from the moves (`bounds.rs`) and from tables, in which some pieces are alike (`patterns.rs`, `tables.rs`).
//! The largest table has all pieces, and then a round only walks down the distances.

mod attempt;
mod automaton;
mod ball;
mod bounds;
mod equipment;
mod gaps;
mod graph;
mod group;
mod keys;
mod meeting;
mod paths;
mod patterns;
mod proof;
mod round;
mod search;
mod sizes;
mod tables;
#[cfg(test)]
mod tests;
mod theory;
mod tree;

pub use attempt::Purpose;
pub use search::Search;
pub use theory::Theory;
