//! Breadth-first search with one bit for each position, for complete tables.
//!
//! The array holds *balls*: all positions within some number of moves. The array has two sides. A *sweep*
//! reads the ball of radius d from one side, and writes the ball of radius d + 1 to the other. A layer's size
//! is a difference of popcounts. Where every move changes the colour of a block, as single-tile moves on a
//! box do, a side needs only one colour. The two sides together then take one bit a position.
//!
//! No position is ever handled alone: the layout is such that a move sends a whole block of words to a whole
//! block. Blocks that are empty or full, or whose neighbours did not change, cost nothing.

mod allowance;
mod array;
mod ball;
mod block;
mod block_graph;
mod box_layout;
mod cosets;
mod distances;
mod engine;
mod estimate;
mod exchange;
mod footprint;
mod kernel;
mod layout;
mod loader;
mod merge;
mod owners;
mod packing;
mod patterns;
mod pieces;
mod save;
mod scatter;
mod schedule;
mod shuffle;
mod snapshot;
mod stored;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod tuning;
mod work;

pub use distances::{Coordinate, Distances, Numbering, TablePlan};
pub(crate) use engine::Bitmap;
pub(crate) use estimate::estimate;
#[cfg(test)]
pub(crate) use {kernel::FORCE_PORTABLE, tuning::Tuning};
