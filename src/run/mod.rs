//! Whole runs: the forecast, the choice of engine, the cross-checks and the export.
//!
//! A [`Request`] says what to count. [`Run::prepare`] chooses the engine and the directory, and
//! [`Run::execute`] does the work. A [`Record`] keeps what it found, for [`verify`] and `export`.
//!
//! A new engine is added in `engines.rs`, and a new export format in `export/`.

mod budget;
mod cgroup;
mod choice;
pub(crate) mod derived;
mod engines;
mod error;
mod evidence;
pub(crate) mod export;
pub(crate) mod extend;
pub(crate) mod figures;
mod first_count;
mod forecast;
mod launch;
mod machine;
mod merge;
mod outputs;
mod planner;
mod price;
mod provenance;
mod ranks;
mod record;
mod request;
pub(crate) mod rows;
pub(crate) mod samples;
pub(crate) mod status;
mod survey;
mod target;
mod trial;
pub mod verify;
mod warnings;

pub(crate) use budget::Budget;
pub(crate) use choice::{choose, engine_for};
pub(crate) use engines::FAST_ENGINES;
pub use error::RunError;
pub use evidence::Evidence;
pub use launch::{Run, count};
pub use machine::Machine;
pub(crate) use merge::merge;
pub(crate) use outputs::write_output;
pub(crate) use planner::Planner;
pub(crate) use price::Price;
pub(crate) use ranks::on_rank_0;
pub(crate) use record::HOW_TO_RESOLVE;
pub use record::Record;
pub(crate) use request::RUNS_DIR;
pub use request::Request;
pub(crate) use survey::{Survey, is_shared_tables};
pub(crate) use target::Target;
