//! Counts the positions of a sliding-tile puzzle that lie exactly n moves from the start.

pub mod cli;
pub mod cluster;
pub mod config;
pub mod engine;
pub mod job;
pub mod puzzle;
pub mod store;
