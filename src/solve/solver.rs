//! The one front end of the searches.

use std::ops::ControlFlow;
use std::time::Duration;

use super::boxes::{self, Homes, Search};
use super::general::Meeting;
use super::replay::Replay;
use super::{Event, Method, Options, Problem, Solution, Solvability, SolveError, Stopped};
use crate::job::{Machine, Stop};
use crate::puzzle::Cell;

/// A shortest solution of one position. For several positions, a [`Solver`] keeps its tables.
pub fn solve(problem: &Problem, options: Options, stop: &Stop) -> Result<Solution, SolveError> {
    options.pool()?.install(|| Solver::new(options).solve(problem, stop, &|_| {}))
}

/// Whether a position can be solved. [`Problem::judge`] says whether some moves solve it.
pub fn check(problem: &Problem, options: Options, stop: &Stop) -> Result<Solvability, SolveError> {
    Solver::new(options).check(problem, stop)
}

/// Solves position after position, keeping its tables. It searches on the current rayon pool.
pub struct Solver {
    method: Method,
    time_limit: Duration,
    boxes: Search,
}

impl Solver {
    /// A solver with no tables yet.
    pub fn new(Options { method, time_limit, tables, cache, memory, .. }: Options) -> Self {
        let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("slidecount")));
        let boxes = Search::new(tables, cache, Machine::detect().memory_for(memory));
        Self { method, time_limit: time_limit.unwrap_or(Duration::MAX), boxes }
    }

    /// Whether a position can be solved. Where theory does not say, a search does.
    pub fn check(&self, problem: &Problem, stop: &Stop) -> Result<Solvability, SolveError> {
        if let Some(homes) = Homes::of(problem) {
            return Ok(homes.parity());
        }
        let by_search = || match self.meet(problem, stop, &|_| {}) {
            Err(SolveError::Unsolvable) => Ok(false),
            meeting => meeting.map(|_| true),
        };
        let by_theory = problem.rules.is_solvable(&problem.labels, self.boxes.memory, stop);
        Ok(Solvability { is_solvable: by_theory.map_or_else(by_search, Ok)?, reason: None })
    }

    /// A shortest solution. If the stop or the time limit comes first, a box gets the best solution found.
    pub fn solve(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<Solution, SolveError> {
        let Some(homes) = Homes::of(problem) else {
            let first = self.solve_all(problem, stop, observer, &mut ControlFlow::Break)?;
            return first.ok_or(SolveError::FailedReplay);
        };
        let (path, at_least) = match self.method {
            _ if !homes.parity().is_solvable => return Err(SolveError::Unsolvable),
            Method::Shortest => {
                self.boxes.shortest(&homes, &stop.within(self.time_limit), observer)?
            }
            Method::Rows => boxes::by_rows(&homes)?,
        };
        on_box(problem, &path, at_least)
    }

    /// Hands `visit` every shortest solution, until it breaks with a value.
    pub fn solve_all<T>(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
        visit: &mut dyn FnMut(Solution) -> ControlFlow<T>,
    ) -> Result<Option<T>, SolveError> {
        let stop = &stop.within(self.time_limit);
        let mut pass = |solution: Result<Solution, SolveError>| match solution.map(&mut *visit) {
            Ok(ControlFlow::Continue(())) => match Stopped::check(stop) {
                Ok(()) => ControlFlow::Continue(()),
                Err(stopped) => ControlFlow::Break(Err(stopped.into())),
            },
            Ok(ControlFlow::Break(value)) => ControlFlow::Break(Ok(value)),
            Err(error) => ControlFlow::Break(Err(error)),
        };
        let flow = match Homes::of(problem) {
            _ if self.method == Method::Rows => return Err(SolveError::NoRows),
            Some(homes) => {
                let length = self.distance(problem, stop, observer)?;
                self.boxes
                    .all(&homes, length, stop, &mut |path| pass(on_box(problem, path, length)))?
            }
            None => self.meet(problem, stop, observer)?.for_each(&mut |first, moves| {
                pass(Solution::new(
                    (problem, first),
                    moves.iter().copied(),
                    Replay::numbered,
                    moves.len(),
                ))
            }),
        };
        flow.break_value().transpose()
    }

    /// The length of a shortest solution, if that is proven in time.
    pub fn distance(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<usize, SolveError> {
        let solution = self.solve(problem, stop, observer)?;
        let at_least = solution.at_least();
        solution
            .is_shortest()
            .then_some(at_least)
            .ok_or(SolveError::Unfinished { at_least, is_full: false })
    }

    /// The length of a shortest solution, and how many shortest solutions there are.
    pub fn count(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<(usize, u128), SolveError> {
        if Homes::of(problem).is_none() && self.method == Method::Shortest {
            let meeting = self.meet(problem, &stop.within(self.time_limit), observer)?;
            return Ok((meeting.length(), meeting.count()?));
        }
        let mut found = (0, 0);
        self.solve_all::<()>(problem, stop, observer, &mut |solution| {
            found = (solution.length(), found.1 + 1);
            ControlFlow::Continue(())
        })?;
        Ok(found)
    }

    fn meet<'a>(
        &self,
        problem: &'a Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<Meeting<'a>, SolveError> {
        let observer = |at_least| observer(Event::Bounds { at_least, best: None });
        Meeting::find(problem, self.boxes.memory, stop, &observer)
    }
}

/// The solution that takes the blank of a box to each cell of `path` in turn.
fn on_box(problem: &Problem, path: &[Cell], at_least: usize) -> Result<Solution, SolveError> {
    Solution::new((problem, &problem.labels), path.iter().copied(), Replay::slide_to, at_least)
}
