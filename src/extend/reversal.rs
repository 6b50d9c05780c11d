//! Solving the reversal of one puzzle of a sequence over n.

use std::ops::ControlFlow::Continue;

use crate::config::{DerivedSequence, Member, Quantity};
use crate::error::{Result, refuse};
use crate::job::Stop;
use crate::solve::{Direction, Notation, Options, Problem, Solution, SolveError, Solver};

/// A shortest solution of a member's reversal, and the member's term.
pub fn reverse(
    sequence: &DerivedSequence,
    member: &Member,
    direction: Direction,
    options: Options,
    stop: &Stop,
) -> Result<(Solution, u64)> {
    let (problem, repeated) =
        (Problem::of_reversal(&member.puzzle, direction), sequence.repeated_moves(member));
    // No other position will need these tables.
    let (pool, mut solver) = (options.pool()?, Solver::without_cache(options));
    let solved = pool.install(|| {
        let solution = solver.solve(&problem, stop, &|_| {})?;
        let mut ways = 0;
        let term = match sequence.quantity {
            Quantity::Reversal => solution.length() as u128,
            Quantity::NonemptyReversalWays if solution.length() == 0 => 0,
            _ if repeated.is_empty() => solver.count(&problem, stop, &|_| {})?.1,
            _ => {
                solver.solve_all::<()>(&problem, stop, &|_| {}, &mut |solution| {
                    let generators =
                        |name| repeated.get(&name).map_or(1, |&count| u128::from(count));
                    ways += solution.moves(Notation::Tiles).map(generators).product::<u128>();
                    Continue(())
                })?;
                ways
            }
        };
        Ok((solution, u64::try_from(term)))
    });
    match solved {
        Ok((solution, Ok(term))) => Ok((solution, term)),
        Ok(_) | Err(SolveError::TooManySolutions) => {
            refuse!("the term of {} has more than 64 bits", member.name)
        }
        Err(SolveError::Unsolvable) => refuse!("no moves reverse the pieces of {}", member.name),
        Err(error) => Err(error.into()),
    }
}
