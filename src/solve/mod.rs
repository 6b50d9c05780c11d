//! Shortest paths: solving positions of a box, and transposing the quarter plane.
//!
//! ```
//! use slidecount::job::Stop;
//! use slidecount::solve::{Goal, Options, Problem, Solver};
//!
//! let problem = Problem::read("1 2 3 / 4 _ 6 / 7 5 8", None, Goal::BlankLast)?;
//! let solution = Solver::new(Options::default()).solve(&problem, &Stop::new(), &|_| {})?;
//! assert_eq!(solution.to_string(), "2 5 8");
//! assert!(solution.is_shortest());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod estimator;
mod lattice;
mod notation;
mod optimal;
mod problem;
mod rows;
mod sealed;
mod solution;
mod solvability;
mod tables;
pub mod transpose;

pub use error::{SolveError, Stopped};
pub use notation::{NotationError, split_positions};
pub use optimal::{Event, Options, Solver, TablePolicy};
pub use problem::{Goal, Problem};
pub use rows::solve_by_rows;
pub use solution::{Replay, Solution};
pub use solvability::Solvability;
