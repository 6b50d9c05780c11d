//! The ways to count layers.
//!
//! The engines share the model but no duplicate detection, so each engine can confirm another. The engines'
//! folders are private. The rest of the crate reaches an engine through [`EngineKind`].

mod antipodes;
mod bitmap;
mod estimate;
mod frontier;
mod kind;
mod listing;
pub mod memory;
mod product;
mod reference;
pub mod rows;
pub mod simd;
pub mod small;
#[cfg(test)]
pub mod tests;
pub mod words;

#[cfg(test)]
use antipodes::AntipodeError;
pub use antipodes::antipodes;
// Tables of distances, for the solver.
pub use bitmap::{Coordinate, Distances, Numbering, TablePlan};
pub use estimate::{Estimate, PROGRAM_BYTES, Workload};
pub use kind::EngineKind;
// What a run has counted on two routes. A run of an engine without routes has nothing.
pub use product::{
    GivenLayer, Options as RouteOptions, double_checked, last_given, next_depths, splits,
};
// Sampling a run's tasks, for a forecast and for a check.
pub use product::{KeptGraph, Recomputed, Sample, recompute, sample};
// Shares.
pub use product::{MergeError, SHARED_DIR, Share, delete_shared_tables, have_equal_counts, merge};
pub use reference::first_terms;
#[cfg(test)]
pub use reference::layers as reference_layers;
