//! Sharing a round of IDA* among threads.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::Stopped;
use crate::job::Stop;

/// Subtrees differ widely in size, so each thread needs many to stay busy.
pub const BRANCHES_PER_THREAD: usize = 256;

/// What `search` finds in the first of the `branches` that has a solution. So the result is the same on any
/// number of threads. `search` is told when its branch no longer matters.
pub fn first_solution<B: Send, T: Send>(
    branches: Vec<B>,
    stop: &Stop,
    search: impl Fn(B, &dyn Fn() -> bool) -> Result<Option<T>, Stopped> + Sync,
) -> Result<Option<T>, Stopped> {
    let first_solved = AtomicUsize::new(usize::MAX);
    let outcomes = branches.into_par_iter().with_max_len(1).enumerate().map(|(index, branch)| {
        let found = search(branch, &|| stop.is_requested() || first_solved.load(Relaxed) < index)?;
        if found.is_some() {
            first_solved.fetch_min(index, Relaxed);
        }
        Ok(found)
    });
    let outcomes: Vec<Result<_, Stopped>> = outcomes.collect();
    let was_stopped = outcomes.iter().any(Result::is_err);
    match outcomes.into_iter().find_map(|outcome| outcome.ok()?) {
        None if was_stopped => Err(Stopped),
        found => Ok(found),
    }
}
