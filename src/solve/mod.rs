//! Shortest paths from a position of any puzzle to its goal.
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
//!
//! A [`Solver`] takes any [`Problem`] to the search that suits it, in `boxes/` or in `general/`. Whatever a
//! search finds is replayed before it becomes a [`Solution`].

mod boxes;
mod branches;
mod cache;
mod error;
mod general;
mod limits;
mod options;
mod problem;
pub(crate) mod reading;
mod replay;
mod rules;
mod solution;
mod solver;
mod verdict;

pub use error::{SolveError, Stopped};
pub use options::{Event, Method, Notation, Options, TablePolicy};
pub(crate) use problem::Direction;
pub use problem::{Goal, Problem, Solvability};
pub use reading::NotationError;
pub(crate) use rules::Rules;
pub use solution::{Frame, Solution, SolutionReport};
pub(crate) use solver::expected_cost;
pub use solver::{Solver, check, solve};
pub use verdict::Verdict;

pub use crate::transpose;
