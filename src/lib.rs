//! Counts the positions of a sliding or permutation puzzle that lie exactly n moves from the start.
//!
//! For a search of seconds, [`count`] is all there is to it:
//!
//! ```
//! let terms = slidecount::count(&"3x3".parse()?, None)?;
//! assert_eq!(terms[..6], [1, 2, 4, 8, 16, 20]);
//! assert_eq!(terms.len() - 1, 31); // no position of the 8 puzzle needs more moves
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each command of the program is a function of the same name, whose options have a field for each flag. A
//! [`Control`] lets you watch the work and stop it. [`run`](fn@run) keeps checkpoints in a directory, goes on from
//! them when it is called again, and compares each term with the published ones:
//!
//! ```
//! use slidecount::{Control, RunOptions};
//!
//! # let temporary = tempfile::tempdir()?;
//! # let dir = temporary.path().to_owned();
//! let options = RunOptions { depth: Some(9), dir: Some(dir), ..RunOptions::default() };
//! let outcome = slidecount::run("A090573", options, &mut Control::default())?;
//! assert_eq!(outcome.terms[9], 30732);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! In place of the A-number, give any name that the command takes, or a [`Puzzle`]: from a board
//! ([`Puzzle::new`]), [a graph](Puzzle::graph), [generators](Puzzle::generators), [a family](Puzzle::family) or
//! [a file](Puzzle::from_file). [`PuzzleOptions`] describes all others.
//!
//! `examples/tour.rs` plans, extends and solves. `examples/confirm.rs` takes a [`Run`] step by step, with
//! two engines. `docs/architecture.md` is a map of the source.

pub mod cli;
pub mod cluster;
pub mod config;
mod engine;
mod error;
mod evidence;
mod extend;
pub mod job;
mod notation;
pub mod puzzle;
pub mod run;
pub mod solve;
pub mod store;
pub mod transpose;

pub use config::{
    DerivedSequence, ExtendOptions, PlanOptions, PuzzleOptions, RunOptions, catalogue,
};
pub use engine::{EngineKind, Share};
pub use error::{Partial, RunError};
pub use evidence::campaign::SavedPlan;
pub use evidence::directories::{clean, resume};
pub use evidence::export::{ExportOptions, Format, draw, export, plot};
pub use evidence::list::{LastTerm, Listed, list};
pub use evidence::merge::{MergeOptions, merge};
pub use evidence::report::{RunReport, Term, VerifyReport};
pub use evidence::status::{Overview, State, Status, status};
pub use evidence::verify::{Verified, VerifyOptions, verify};
pub use extend::{Extended, Origin, Table, TableEntry, extend, table};
pub use job::{Control, Machine};
pub use puzzle::{Metric, Puzzle};
pub use run::plan::{Cost, EnginePlan, Plan, PlanTable, PuzzlePlan, StandardErrors, plan};
pub use run::{Outcome, Request, Run, Target, count, run, run_in_scratch};
pub use solve::{Problem, Solution, check, solve};
pub use transpose::{TransposeOptions, transpose};
