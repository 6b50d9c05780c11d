//! Counts the positions of a sliding-tile puzzle that lie exactly n moves from the start.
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
//! A long search is a [`Run`]. It keeps checkpoints in a directory, goes on from them when it is
//! executed again, and compares each term with the published ones:
//!
//! ```
//! use slidecount::cluster::Cluster;
//! use slidecount::job::{Silent, Stop};
//! use slidecount::{Machine, Request, Run, RunOptions, catalogue};
//!
//! # let temporary = tempfile::tempdir()?;
//! # let dir = temporary.path().to_owned();
//! let puzzle = catalogue::find("A090573")?.puzzle.clone();
//! let options = RunOptions { depth: Some(9), dir: Some(dir), ..RunOptions::default() };
//! let machine = Machine::detect();
//! let run = Run::prepare(Request::new(puzzle, options), &machine)?;
//! let done = run.execute(&machine, &Cluster::alone(), &Stop::new(), &mut Silent)?;
//! assert_eq!(done.terms()[9], 30732);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `cargo run --release --example confirm` goes on to count with two engines, watch the layers
//! arrive, and cross-check them.
//!
//! Each module uses only those below it:
//!
//! | module | job |
//! |---|---|
//! | [`cli`] | the command line |
//! | [`run`] | forecast, choice of engine, cross-checks, export |
//! | [`config`] | config files, b-files, the catalogue |
//! | [`solve`] | solvability, shortest solutions, transposition |
//! | `engine` | the four ways to count |
//! | [`job`] | what an engine implements; threads, checkpoints, stops and repairs |
//! | [`cluster`] | one process, or several ranks |
//! | [`store`] | the run directory |
//! | `notation` | the grammars of moves, cycles and positions |
//! | [`puzzle`] | boards, positions, moves and symmetry |

pub mod cli;
pub mod cluster;
pub mod config;
mod engine;
pub mod job;
mod notation;
pub mod puzzle;
pub mod run;
pub mod solve;
pub mod store;

pub use config::{RunOptions, catalogue};
pub use engine::EngineKind;
pub use puzzle::{Metric, Puzzle};
pub use run::{Machine, Request, Run, RunError, count};

// The library's tests reach private items, under the paths that a user would write.
#[cfg(test)]
extern crate self as slidecount;
#[cfg(test)]
#[path = "../tests/library/mod.rs"]
mod tests;
