//! `slidecount check`.

use super::tally::{self, Answer};
use super::{Console, Failure, Result, stop_on_signals};
use crate::config::Positions;
use crate::notation::units::parse_size;
use crate::solve::{Options, Solver, Verdict};

const EXAMPLES: &str = "\
Examples:
  slidecount check 1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 0
  slidecount check \"1 2 3 / 4 _ 6 / 7 5 8\" --solution \"5 8\"";

/// Say whether a position can be solved, or whether some moves solve it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Check these moves instead, as `solve` prints them in any notation
    #[arg(long, value_name = "MOVES")]
    solution: Option<String>,
    /// The most memory to use, such as 8GiB (default: three quarters of what is available)
    #[arg(long, value_parser = parse_size, value_name = "SIZE")]
    memory: Option<u64>,
    #[command(flatten)]
    positions: Positions,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let (problems, stop) = (self.positions.read()?, stop_on_signals()?);
        let solver = Solver::new(Options { memory: self.memory, ..Options::default() });
        tally::each(&problems, (console, false), |_, problem| {
            let (passes, line) = match self.solution.as_ref().map(|moves| problem.judge(moves)) {
                None => solver.check(problem, &stop).map(|it| (it.is_solvable, it.to_string()))?,
                Some(Ok(verdict)) => (matches!(verdict, Verdict::Solved(_)), verdict.to_string()),
                Some(Err(error)) => {
                    return Ok(Err(Failure::bad_request(format!("in --solution, {error}"))));
                }
            };
            Ok(console.line(line).map(|()| if passes { Answer::Proven } else { Answer::Unsolved }))
        })
    }
}
