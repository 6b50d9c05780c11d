//! `slidecount solve`.

use std::mem::take;
use std::ops::ControlFlow;

use super::signals::STOP;
use super::tally::{self, Answer, json_answer};
use super::{Console, Exit, Failure, Result, stop_on_signals};
use crate::config::Positions;
use crate::error::refuse;
use crate::job::last_thread_pool;
use crate::solve::{Event, Method, Notation, Options, Problem, Solution, SolveError, Solver};

const EXAMPLES: &str = "\
Examples:
  slidecount solve \"1 2 3 / 4 _ 6 / 7 5 8\"
  slidecount solve --file positions.txt --json
  slidecount solve --family rubiks-cube \"R U R' F2\"";

/// Print a shortest solution of a position: its length, then the tiles moved
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print the length of a shortest solution, and how many there are
    #[arg(long, conflicts_with_all = ["all", "show"])]
    count: bool,
    /// Print every shortest solution
    #[arg(long)]
    all: bool,
    /// How to write the moves
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    notation: Notation,
    /// Draw the board after each move
    #[arg(long)]
    show: bool,
    /// Print a line of JSON for each answer
    #[arg(long, conflicts_with = "show")]
    json: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    positions: Positions,
}

#[derive(serde::Serialize)]
struct Count {
    length: usize,
    count: u128,
}

impl Args {
    pub fn run(mut self, console: &Console) -> Result<()> {
        let problems = take(&mut self.positions).read()?;
        let mut solver = Solver::new(self.options.clone());
        if self.notation == Notation::Udlr && !problems.iter().all(Problem::has_letters) {
            refuse!("--notation udlr needs one blank, and a box of two axes");
        } else if self.options.method == Method::Rows {
            console.note("solving row by row, which is not shortest");
        }
        stop_on_signals()?;
        let solve = |index, problem: &Problem| self.solve(&mut solver, index, problem, console);
        last_thread_pool(self.options.thread_count())?
            .install(|| tally::each(&problems, (console, self.json), solve))
    }

    fn solve(
        &self,
        solver: &mut Solver,
        index: usize,
        problem: &Problem,
        console: &Console,
    ) -> Result<Result<Answer>, SolveError> {
        let observer = &|event: Event| match event {
            Event::Bounds { .. } => console.show_progress(event.to_string(), 0.0, false),
            _ => console.note(event),
        };
        if self.count {
            let (length, count) = solver.count(problem, &STOP, observer)?;
            let line = match self.json {
                true => json_answer(index, Some(true), Count { length, count }),
                false => format!("{length} {count}\n"),
            };
            return Ok(console.print(line).map(|()| Answer::Proven));
        } else if !self.all {
            return Ok(self.print(index, &solver.solve(problem, &STOP, observer)?, console));
        } else if let Err(failure) = console.print(if index > 0 && !self.json { "\n" } else { "" })
        {
            return Ok(Err(failure));
        }
        let print = &mut |it| {
            self.print(index, &it, console)
                .map_or_else(ControlFlow::Break, |_| ControlFlow::Continue(()))
        };
        Ok(solver.solve_all(problem, &STOP, observer, print)?.map_or(Ok(Answer::Proven), Err))
    }

    fn print(&self, index: usize, solution: &Solution, console: &Console) -> Result<Answer> {
        let is_proven = solution.is_shortest() || self.options.method == Method::Rows;
        let bound = (!is_proven)
            .then(|| format!(" # not proven shortest: at least {}", solution.at_least()));
        console.print(match self.json {
            true => json_answer(index, Some(true), solution.report(self.notation)),
            false => format!("{}{}\n", solution.line(self.notation), bound.unwrap_or_default()),
        })?;
        let was_stopped = STOP.is_requested();
        for frame in self.show.then(|| solution.frames(self.notation)).into_iter().flatten() {
            if STOP.is_requested() && !was_stopped {
                return Err(Failure::quiet(Exit::Stopped));
            }
            console.print(format_args!("\n{frame}"))?;
        }
        console.print(if self.show { "\n" } else { "" })?;
        Ok(if is_proven { Answer::Proven } else { Answer::Unproven })
    }
}
