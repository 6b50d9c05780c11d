//! The ways to count layers.
//!
//! The engines share the board and nothing of their duplicate detection, so each confirms another.

mod antipodes;
pub mod bitmap;
mod estimate;
pub mod frontier;
mod kind;
mod listing;
mod memory;
pub mod product;
pub mod reference;
pub mod simd;

#[cfg(test)]
pub(crate) use antipodes::AntipodeError;
pub(crate) use antipodes::antipodes;
pub use estimate::{Estimate, PROGRAM_BYTES, Workload};
pub use kind::EngineKind;
