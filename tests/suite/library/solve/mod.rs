//! The solvers, held to plain searches that share no code with them.

mod cache;
mod plain_plane;
mod positions;
mod transposition;

use slidecount::job::Stop;
use slidecount::solve::{Problem, Solution, Solver};

fn shortest(solver: &mut Solver, problem: &Problem) -> Solution {
    let solution = solver.solve(problem, &Stop::new(), &|_| {}).unwrap();
    assert!(solution.is_shortest());
    solution
}
