//! Breadth-first search with hash sets, short enough to check by eye.
//!
//! The search takes any model and uses no symmetry. Tests compare the other engines with `search`, which
//! works in memory. The engine does the same search on files, so that it can stop inside a layer.

mod engine;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use engine::{Reference, estimate};
pub use search::first_terms;
pub(crate) use search::search_within;
#[cfg(test)]
pub use search::{layers, search};
