//! Puzzles with no blank: pieces that a set of generators permutes.

mod base;
mod chain;
mod definition;
mod error;
mod generator;
mod model;

pub use base::Base;
pub use chain::{Chain, compose, group_order, implied_pieces, inverse};
pub use definition::{PermutationPuzzle, Piece, Set};
pub use error::{GroupError, MAX_MOVES, MAX_PIECES, MAX_SLOTS};
pub use generator::Generator;
