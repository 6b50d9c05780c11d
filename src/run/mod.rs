//! From a request to a finished run.
//!
//! A [`Request`] says what to count. [`Run::prepare`] chooses the engine and the directory, by the
//! forecasts of `plan/`, and [`Run::execute`] does the work. A [`Record`] keeps what the run found.

mod budget;
mod count;
mod first_count;
mod launch;
mod outcome;
mod outputs;
pub(crate) mod plan;
mod provenance;
mod ranks;
mod record;
mod request;
mod target;
mod warnings;

pub(crate) use budget::{Budget, disk_size};
pub(crate) use count::run_once;
pub use count::{count, run_in_scratch};
pub(crate) use first_count::longer;
pub use launch::Run;
pub(crate) use outcome::run_prepared;
pub use outcome::{Outcome, run};
pub(crate) use provenance::Provenance;
pub(crate) use ranks::on_rank_0;
pub use record::Record;
pub use request::Request;
pub(crate) use request::{RENUMBERED, RUNS_DIR, named_dir};
pub use target::Target;
pub(crate) use target::is_puzzle_file;

pub use crate::evidence::{Evidence, verify};
