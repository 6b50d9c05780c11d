//! Tables of every position's distance from the starts, for the solver.
//!
//! The engine's sweeps run in memory, and each position's entry is written when a ball first has the position.
//! A position's *coordinate* is its place in the array. The tables that move whole blocks also tell where a
//! move takes one coordinate. So a search follows its moves in the array, and ranks only its first position.

mod entries;
mod fill;
mod numbering;
mod plan;

pub use entries::Distances;
pub use numbering::{Coordinate, Numbering};
pub use plan::TablePlan;
