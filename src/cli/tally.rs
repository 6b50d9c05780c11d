//! What `check` and `solve` make of positions that get no answer, and the exit code that follows.

use serde::Serialize;
use serde_json::json;

use super::layout::json_line;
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
    (console, is_json): (&Console, bool),
    mut answer: impl FnMut(usize, &Problem) -> Result<Result<Answer>, SolveError>,
) -> Result<()> {
    let mut worst = Answer::Proven;
    for (index, problem) in problems.iter().enumerate() {
        if index > 0 && STOP.is_requested() {
            let message = format!("stopped after {index} of {} positions", problems.len());
            return Err(Failure::new(Exit::Stopped, message));
        }
        let unknown = |error: SolveError, answer| {
            let at_least =
                if let SolveError::Unfinished { at_least, .. } = error { at_least } else { 0 };
            let json = json_answer(
                index,
                None,
                json!({ "at_least": at_least, "reason": error.to_string() }),
            );
            console
                .print(if is_json { json } else { format!("unknown # {error}\n") })
                .map(|()| answer)
        };
        let own = match answer(index, problem) {
            Err(SolveError::Unsolvable) => {
                let line = if is_json {
                    json_answer(index, Some(false), ())
                } else {
                    "unsolvable\n".into()
                };
                console.print(line).map(|()| Answer::Unsolved)
            }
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

/// The line of `--json` for the position with this index, with the fields of `more`.
pub fn json_answer(index: usize, solvable: Option<bool>, more: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Line<T> {
        position: usize,
        solvable: Option<bool>,
        #[serde(flatten)]
        more: T,
    }
    json_line(&Line { position: index + 1, solvable, more })
}
