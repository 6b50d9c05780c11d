//! Whole runs: the forecast, the choice of engine, the cross-checks and the export.
//!
//! A [`Request`] says what to count. [`Run::prepare`] settles the engine and the directory, and
//! [`Run::execute`] does the work. A [`Record`] keeps what it found, for [`verify`] and [`export`].

mod choice;
pub mod derived;
mod engines;
mod error;
mod evidence;
pub mod export;
pub mod figures;
mod forecast;
mod launch;
mod machine;
mod memory;
mod merge;
mod plan;
mod provenance;
mod record;
mod request;
pub mod verify;

pub use choice::{Choice, choose};
pub use error::RunError;
pub use evidence::Evidence;
pub use forecast::Forecast;
pub use launch::{Run, count, has_depth};
pub use machine::{Budget, Machine};
pub use merge::merge;
pub use plan::{Cost, FAST_ENGINES, Planner};
pub use provenance::COMMIT;
pub use record::{Record, RecordedConfig, RecordedLayer};
pub use request::{RUNS_DIR, Request, puzzle_name};
