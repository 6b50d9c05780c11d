//! The one front end of the searches.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;
use std::time::Duration;

use super::boxes::{self, Homes};
use super::error::Result;
use super::general::{self, Purpose};
use super::limits::Limits;
use super::options::Observer;
use super::replay::Replay;
use super::{Method, Options, Problem, Solution, Solvability, SolveError, Stopped};
use crate::job::Stop;
use crate::puzzle::{Cell, Label, Puzzle};

/// A shortest solution of one position. For several positions, a [`Solver`] keeps its tables.
pub fn solve(problem: &Problem, options: Options, stop: &Stop) -> Result<Solution> {
    options.pool()?.install(|| Solver::new(options).solve(problem, stop, &|_| {}))
}

/// Whether a position can be solved. [`Problem::judge`] says whether some moves solve it.
pub fn check(problem: &Problem, options: Options, stop: &Stop) -> Result<Solvability> {
    Solver::new(options).check(problem, stop)
}

/// Solves position after position, keeping its tables. Searches run on the current rayon pool.
pub struct Solver {
    method: Method,
    time_limit: Duration,
    boxes: boxes::Search,
    general: general::Search,
}

impl Solver {
    /// A solver with no tables yet.
    pub fn new(options: Options) -> Self {
        let cache = options.cache.clone().or_else(|| Some(dirs::cache_dir()?.join("slidecount")));
        Self::with_cache(options, cache)
    }

    /// A solver that writes no tables to disk.
    pub(crate) fn without_cache(options: Options) -> Self {
        Self::with_cache(options, None)
    }

    fn with_cache(
        Options { method, time_limit, tables, memory, .. }: Options,
        cache: Option<PathBuf>,
    ) -> Self {
        let limits = Limits::new(tables, cache, memory);
        let (boxes, general) = (boxes::Search::new(limits.clone()), general::Search::new(limits));
        Self { method, time_limit: time_limit.unwrap_or(Duration::MAX), boxes, general }
    }

    /// Whether a position can be solved. Where theory does not say, a search does.
    pub fn check(&self, problem: &Problem, stop: &Stop) -> Result<Solvability> {
        if let Some(homes) = Homes::of(problem) {
            return Ok(homes.parity());
        }
        let memory = self.general.limits.memory();
        let mut search = general::Search::new(self.general.limits.clone());
        let by_search = || match search.prove(problem, Purpose::Check, stop, &|_| {}) {
            Err(SolveError::Unsolvable) => Ok(false),
            proof => proof.map(|_| true),
        };
        let by_theory = problem.rules.is_solvable(&problem.labels, memory, stop);
        Ok(Solvability { is_solvable: by_theory.map_or_else(by_search, Ok)?, reason: None })
    }

    /// A shortest solution. If the stop or the time limit comes first, a box gets the best solution found.
    pub fn solve(&mut self, problem: &Problem, stop: &Stop, report: Observer) -> Result<Solution> {
        let stop = &stop.within(self.time_limit);
        let Some(homes) = Homes::of(problem) else {
            if self.method == Method::Rows {
                return Err(SolveError::NoRows);
            }
            let proof = self.general.prove(problem, Purpose::Solve, stop, report)?;
            let (first, moves) = proof.first().ok_or(SolveError::FailedReplay)?;
            return by_numbers(problem, &first, &moves);
        };
        let (path, at_least) = match self.method {
            _ if !homes.parity().is_solvable => return Err(SolveError::Unsolvable),
            Method::Shortest => self.boxes.shortest(&homes, stop, report)?,
            Method::Rows => boxes::by_rows(&homes)?,
        };
        on_box(problem, &path, at_least)
    }

    /// Hands `visit` every shortest solution, until `visit` breaks with a value.
    pub fn solve_all<T>(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        report: Observer,
        visit: &mut dyn FnMut(Solution) -> ControlFlow<T>,
    ) -> Result<Option<T>> {
        let stop = &stop.within(self.time_limit);
        let mut pass = |solution: Result<Solution>| match solution.map(&mut *visit) {
            Ok(Continue(())) => {
                Stopped::check(stop).map_or_else(|it| Break(Err(it.into())), Continue)
            }
            Ok(Break(value)) => Break(Ok(value)),
            Err(error) => Break(Err(error)),
        };
        let flow = match Homes::of(problem) {
            _ if self.method == Method::Rows => return Err(SolveError::NoRows),
            Some(homes) => {
                let length = self.distance(problem, stop, report)?;
                self.boxes
                    .all(&homes, length, stop, &mut |path| pass(on_box(problem, path, length)))?
            }
            None => (self.general.prove(problem, Purpose::Solve, stop, report)?)
                .for_each(&mut |first, moves| pass(by_numbers(problem, first, moves)))?,
        };
        flow.break_value().transpose()
    }

    /// The length of a shortest solution, if that is proven in time.
    pub fn distance(&mut self, problem: &Problem, stop: &Stop, report: Observer) -> Result<usize> {
        let solution = self.solve(problem, stop, report)?;
        let at_least = solution.at_least();
        let unfinished = SolveError::Unfinished { at_least, is_full: false };
        if solution.is_shortest() { Ok(at_least) } else { Err(unfinished) }
    }

    /// The length of a shortest solution, and how many shortest solutions there are.
    pub fn count(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        report: Observer,
    ) -> Result<(usize, u128)> {
        if Homes::of(problem).is_none() && self.method == Method::Shortest {
            let stop = &stop.within(self.time_limit);
            let mut proof = self.general.prove(problem, Purpose::Solve, stop, report)?;
            let (first, moves) = proof.first().ok_or(SolveError::FailedReplay)?;
            return Ok((by_numbers(problem, &first, &moves)?.length(), proof.count()?));
        }
        let mut found = (0, 0);
        self.solve_all::<()>(problem, stop, report, &mut |solution| {
            found = (solution.length(), found.1 + 1);
            Continue(())
        })?;
        Ok(found)
    }
}

/// The solution that makes the moves with these numbers, from the position `first`.
fn by_numbers(problem: &Problem, first: &[Label], moves: &[usize]) -> Result<Solution> {
    Solution::new((problem, first), moves.iter().copied(), Replay::numbered, moves.len())
}

/// The solution that takes the blank of a box to each cell of `path` in turn.
fn on_box(problem: &Problem, path: &[Cell], at_least: usize) -> Result<Solution> {
    Solution::new((problem, &problem.labels), path.iter().copied(), Replay::slide_to, at_least)
}

/// About how many seconds and bytes it takes to solve one of the farthest positions of a permutation puzzle.
pub(crate) fn expected_cost(puzzle: &Puzzle) -> (f64, f64) {
    // Measured on LX and LRX, whose bounds are weak. With less memory a search takes far longer.
    let total = puzzle.known_total().map_or(f64::INFINITY, |total| total as f64);
    (total * 6e-10, total / 16.0)
}
