//! Doing a random sample of a run's tasks again, in another way, to catch faulty memory.

use rayon::prelude::*;

use super::Tuning;
use super::descent::{Counter, Scratch};
use super::ledger::{DepthEntry, Ledger};
use super::plan::Plan;
use super::region::targets;
use super::sizing::{Means, Sizes, Split};
use crate::job::{JobError, Stop, thread_pool};
use crate::puzzle::SymmetryGroup;
use crate::store::Manifest;

/// How much of a run was done again, and agreed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Recomputed {
    /// The tasks done again.
    pub tasks: usize,
    /// The tasks that the run had finished.
    pub of: usize,
}

/// Does `fraction` of the finished tasks of each depth of a product run again, rounded up, with
/// another split and other buckets. A task with another count is a [`JobError::Disagreement`].
pub fn recompute(
    manifest: &Manifest,
    fraction: f64,
    threads: usize,
    memory: u64,
    stop: &Stop,
) -> Result<Recomputed, JobError> {
    let identity = &manifest.identity;
    let ledger = Ledger::of(manifest).ok_or_else(|| {
        JobError::Unfit(format!("only a product run has tasks to recompute, not {identity}"))
    })?;
    let grid = identity.puzzle.grid();
    let (group, pool) = (SymmetryGroup::chosen(&grid, identity.symmetry), thread_pool(threads)?);
    let tuning = Tuning {
        bucket_products: 1 << 20,
        table_products: 50_000,
        sorted_pairs: 10_000,
        ..Tuning::default()
    };
    let means = Means { threads, memory, tuning: &tuning, sharers: 1 };
    let (mut recomputed, mut heads) = (Recomputed { tasks: 0, of: 0 }, None);
    for (depth, entry) in (0..).zip(&ledger.depths) {
        let targets = targets(&grid, &group, depth)?;
        let split = other_split(&Sizes::new(&targets, depth), entry, means)?;
        let sample = sample(entry, fraction, &mut recomputed);
        for tasks in sample.chunk_by(|a, b| a.0 == b.0) {
            let ball = &entry.balls[tasks[0].0];
            let target = targets.iter().find(|target| target.end_cell == ball.end);
            let planned = target.map(|target| (target, Plan::new(target)));
            let Some((target, plan)) = planned.filter(|(_, plan)| plan.fingerprint() == ball.plan)
            else {
                let message = format!("the run's tasks at depth {depth} are not this release's");
                return Err(JobError::Unfit(message));
            };
            let check = |counter: &Counter, scratch: &mut Scratch, task: usize| {
                let (first, second) = (ball.counts[&task], counter.count(task, scratch, stop)?);
                if first == second.positions {
                    return Ok(());
                }
                Err(JobError::Disagreement(format!(
                    "task {task} of depth {depth} and end cell {} had {first} positions, and now \
                     has {}",
                    grid.coord(ball.end),
                    second.positions
                )))
            };
            pool.install(|| {
                let counter = Counter::new(target, plan, split.clone(), &mut heads, stop)?;
                tasks.par_iter().try_for_each_init(Scratch::default, |scratch, &(_, task)| {
                    check(&counter, scratch, task)
                })
            })?;
        }
    }
    Ok(recomputed)
}

/// The (ball, task) pairs to do again, in order.
fn sample(entry: &DepthEntry, fraction: f64, recomputed: &mut Recomputed) -> Vec<(usize, usize)> {
    let balls = entry.balls.iter().enumerate();
    let mut tasks: Vec<_> = balls
        .flat_map(|(index, ball)| ball.counts.keys().map(move |&task| (index, task)))
        .collect();
    recomputed.of += tasks.len();
    fastrand::shuffle(&mut tasks);
    tasks.truncate((tasks.len() as f64 * fraction).ceil() as usize);
    recomputed.tasks += tasks.len();
    tasks.sort_unstable();
    tasks
}

/// A split that the run did not use, if one near the best fits.
fn other_split(
    sizes: &Sizes,
    entry: &DepthEntry,
    means: Means,
) -> Result<(Split, Tuning), JobError> {
    let best = sizes.choose(None, means)?;
    let near = [0, 1, -1, 2, -2].into_iter().filter_map(|by| best.0.head.checked_add_signed(by));
    let mut unused = near.filter(|head| !entry.splits.contains(head));
    Ok(unused.find_map(|head| sizes.choose(Some(head), means).ok()).unwrap_or(best))
}
