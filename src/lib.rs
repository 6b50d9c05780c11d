//! Counts the positions of a sliding-tile puzzle that lie exactly n moves from the start.

pub mod puzzle;
