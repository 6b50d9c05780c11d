//! Doing a random sample of a run's tasks again, in another way, to catch faulty memory.

use rayon::prelude::*;

use super::cache::Cache;
use super::costs::Resources;
use super::counter::{Counter, Scratch};
use super::counts::{BallCounts, Counts, PassCounts, task_sum};
use super::graph::ModeGraph;
use super::pass::Route;
use super::plan::Plans;
use super::tuning::Tuning;
use crate::job::{JobError, Stop, thread_pool};
use crate::store::Manifest;

/// How much of a run was done again, and agreed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Recomputed {
    /// The tasks done again.
    pub tasks: usize,
    /// The tasks that the run had finished.
    pub of: usize,
}

/// Recounts `fraction` of the finished tasks of each pass and route, rounded up. The recount uses another
/// split and other buckets. A task that gets another count is a [`JobError::Disagreement`].
pub fn recompute(
    manifest: &Manifest,
    fraction: f64,
    threads: usize,
    memory: u64,
    stop: &Stop,
) -> Result<Recomputed, JobError> {
    let identity = &manifest.identity;
    let counts = Counts::of(manifest).ok_or_else(|| {
        JobError::Unfit(format!("only a product run has tasks to recompute, not {identity}"))
    })?;
    let (model, pool) = (identity.puzzle.model(identity.symmetry), thread_pool(threads)?);
    let tuning = Tuning {
        bucket_products: 1 << 20,
        cached_products: 25_000,
        sorted_pairs: 10_000,
        ..Tuning::default()
    };
    let has_both_routes = !counts.second_depths.is_empty();
    let resources = Resources { threads, memory, tuning, has_both_routes };
    let routes = [Route::First, Route::Second].into_iter();
    let begun: Vec<_> =
        routes.flat_map(|route| counts.begun(route).map(move |it| (route, it))).collect();
    let deepest = begun.iter().map(|(_, (pass, _))| pass.depth).max().unwrap_or(0);
    let plans =
        Plans::new(ModeGraph::new(&model)?.into(), (deepest, counts.tree_cells), resources, stop)?;
    let (mut recomputed, mut cache) = (Recomputed { tasks: 0, of: 0 }, Cache::default());
    for (route, (pass, entry)) in begun {
        let (plan, number) = (plans.of(pass, route)?, pass.depth);
        let mut split = plan.other_split(&entry.splits)?;
        if !entry.balls.iter().all(BallCounts::adds_up) {
            return Err(JobError::Disagreement(format!(
                "the tasks of depth {number} do not add up to its counts"
            )));
        }
        for tasks in draw(entry, fraction, &mut recomputed).chunk_by(|a, b| a.0 == b.0) {
            let (index, balls) = (tasks[0].0, plan.outlines());
            let saved = &entry.balls[index];
            let listed = balls
                .get(index)
                .map(|ball| (ball, pool.install(|| plan.tasks(index, counts.max_tasks))));
            let Some((_, list)) =
                listed.filter(|(ball, list)| saved.has_tasks_of(&BallCounts::new(ball, list)))
            else {
                let message = format!("the run's tasks at depth {number} are not this release's");
                return Err(JobError::Unfit(message));
            };
            let check = |counter: &Counter, scratch: &mut Scratch, task: usize| {
                let second = task_sum(&counter.count(task, scratch, stop)?.positions);
                if saved.counts[&task] == second {
                    return Ok(());
                }
                Err(JobError::Disagreement(format!(
                    "task {task} of depth {number} and ball {} had the sum {}, and now has {second}",
                    index + 1,
                    saved.counts[&task]
                )))
            };
            pool.install(|| {
                let counter = plan.counter((index, list), &mut split, &mut cache, stop)?;
                tasks.par_iter().try_for_each_init(Scratch::default, |scratch, &(_, task)| {
                    check(&counter, scratch, task)
                })
            })?;
        }
    }
    Ok(recomputed)
}

/// The (ball, task) pairs to do again, in order.
fn draw(entry: &PassCounts, fraction: f64, recomputed: &mut Recomputed) -> Vec<(usize, usize)> {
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
