//! What `check` and `solve` make of positions that get no answer, and the exit code that follows.

use super::signals::STOP;
use super::{Console, Exit, Failure, Result};
use crate::solve::{Problem, SolveError};

/// How a position fared, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Proven,
    Unproven,
    OutOfMemory,
    Unsolved,
}

/// Calls `answer` for each position, with its number. `answer` prints what it finds. If the solver
/// fails, the position gets a line here, and the other positions go on.
pub fn each(
    problems: &[Problem],
    console: &Console,
    mut answer: impl FnMut(usize, &Problem) -> Result<Result<Answer>, SolveError>,
) -> Result<()> {
    let mut worst = Answer::Proven;
    for (index, problem) in problems.iter().enumerate() {
        if index > 0 && STOP.is_requested() {
            let message = format!("stopped after {index} of {} positions", problems.len());
            return Err(Failure::new(Exit::Stopped, message));
        }
        let unknown =
            |error, answer| console.line(format_args!("unknown # {error}")).map(|()| answer);
        let own = match answer(index, problem) {
            Err(SolveError::Unsolvable) => console.line("unsolvable").map(|()| Answer::Unsolved),
            Err(error @ SolveError::Unfinished { is_full: true, .. }) => {
                unknown(error, Answer::OutOfMemory)
            }
            Err(error @ (SolveError::Unfinished { .. } | SolveError::Stopped(_))) => {
                unknown(error, Answer::Unproven)
            }
            printed => printed?,
        }?;
        if own == Answer::Unsolved && problem.wants_blank_first() {
            console.note("that position cannot end with the blank last, but it is solvable with --goal blank-first");
        }
        worst = worst.max(own);
    }
    match worst {
        Answer::Proven => Ok(()),
        Answer::Unproven => {
            Err(Failure::new(Exit::Stopped, "stopped before the proof was complete"))
        }
        // Not `Stopped`, which tells a script to run the command again.
        Answer::OutOfMemory => Err(Failure::bad_request("the search needs more than its --memory")),
        Answer::Unsolved => Err(Failure::quiet(Exit::Disagreement)),
    }
}
