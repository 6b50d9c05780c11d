//! Running one step.
//!
//! Workers never wait for each other. Several times a second the coordinators of all ranks exchange
//! reports: they pool what has finished, hand out more tasks, and agree on checkpoints and stops.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpointer;
use super::error::agree;
use super::queue::{CancelOnDrop, TaskQueue};
use super::{Engine, JobError, Progress, Result, Step, Stop, Work};

/// The time between reports. A shorter tick reacts sooner and keeps ranks busy, but costs more wake-ups.
const TICK: Duration = Duration::from_millis(50);
/// A rank that runs out of tasks waits for the next tick, so a step begins with ticks this short.
const FIRST_TICK: Duration = Duration::from_millis(4);
/// Ticks lengthen to this fraction of the step so far, which is then the most that a wait can cost.
const TICKS_PER_STEP: u32 = 100;

/// What a rank tells the others at each tick.
#[derive(Serialize, Deserialize)]
struct Report<O> {
    finished: Vec<(usize, O)>,
    /// How many more tasks the rank wants, of the tasks that any rank may do.
    tasks_wanted: usize,
    is_idle: bool,
    must_halt: bool,
    checkpoint_due: bool,
    disk_used: u64,
}

/// Does all tasks of `step` and records them, unless `stop` or an error comes first. All ranks
/// return the same result.
pub(super) fn run_step<E: Engine>(
    checkpointer: &mut Checkpointer,
    engine: &mut E,
    step: &Step<E::Work>,
    stop: &Stop,
) -> Result<()> {
    let job = checkpointer.job;
    let queue = TaskQueue::new(&step.work, &job.store, &job.sampler);
    let result = job.pool.in_place_scope(|scope| {
        let _cancel = CancelOnDrop(&queue);
        for _ in 0..job.settings.threads {
            scope.spawn(|_| queue.work_until_cancelled());
        }
        coordinate(checkpointer, engine, step, stop, &queue)
    });
    agree(job.cluster, result)
}

fn coordinate<E: Engine>(
    checkpointer: &mut Checkpointer,
    engine: &mut E,
    step: &Step<E::Work>,
    stop: &Stop,
    queue: &TaskQueue<E::Work>,
) -> Result<()> {
    let job = checkpointer.job;
    let (me, alone) = (job.cluster.rank(), job.cluster.ranks() == 1);
    let ids =
        |rank| step.tasks.iter().filter(move |task| alone || task.rank == rank).map(|task| task.id);
    let mut unassigned: VecDeque<_> = ids(None).filter(|_| !alone).collect();
    let has_shared_tasks = !unassigned.is_empty();
    let mut meter = Meter::new(step);
    let mut halting = job.cluster.any(stop.is_requested())?;
    if !halting {
        queue.assign(ids(Some(me)));
    }
    while !meter.pending.is_empty() {
        let tick = (meter.began.elapsed() / TICKS_PER_STEP).clamp(FIRST_TICK, TICK);
        let status = queue.status(if has_shared_tasks { tick } else { TICK });
        // Enough in hand to outlast the next tick, and no more, so that ranks end together.
        let wanted = job.settings.threads + (2 * status.finished.len()).max(job.settings.threads);
        let reports = job.cluster.gather(Report {
            finished: status.finished,
            tasks_wanted: wanted.saturating_sub(status.backlog),
            is_idle: status.backlog == 0,
            must_halt: status.failed || stop.is_requested(),
            checkpoint_due: checkpointer.is_due(),
            disk_used: job.store.usage().used(),
        })?;
        halting |= reports.iter().any(|report| report.must_halt);
        let all_idle = reports.iter().all(|report| report.is_idle);
        let checkpoint_due = reports.iter().any(|report| report.checkpoint_due);
        let disk_used = reports.iter().map(|report| report.disk_used).sum();
        if halting {
            queue.cancel();
        } else {
            let wanted = Vec::from_iter(reports.iter().map(|report| report.tasks_wanted));
            queue.assign(distribute(&mut unassigned, &wanted, me));
        }
        for (task, outcome) in reports.into_iter().flat_map(|report| report.finished) {
            engine.record(job, task, outcome)?;
            meter.finished += meter.pending.remove(&task).unwrap_or(0.0);
        }
        checkpointer.report(&meter.progress(step, disk_used));
        if halting && all_idle && !meter.pending.is_empty() {
            return Err(queue.take_error().unwrap_or(JobError::Stopped));
        }
        if checkpoint_due && !halting && !meter.pending.is_empty() {
            checkpointer.checkpoint(engine)?;
        }
        job.store.delete_discarded()?;
    }
    Ok(())
}

/// Hands tasks round the ranks, one at a time, until each has all it wants. Returns the tasks of `me`.
fn distribute(unassigned: &mut VecDeque<usize>, wanted: &[usize], me: usize) -> Vec<usize> {
    let rounds = 0..wanted.iter().copied().max().unwrap_or(0);
    let takers =
        rounds.flat_map(|round| (0..wanted.len()).filter(move |&rank| wanted[rank] > round));
    let assigned = takers.map_while(|rank| Some((rank, unassigned.pop_front()?)));
    assigned.filter(|&(rank, _)| rank == me).map(|(_, task)| task).collect()
}

/// How much of a step is done, and how fast it goes.
struct Meter {
    pending: HashMap<usize, f64>,
    weight: f64,
    finished: f64,
    began: Instant,
}

impl Meter {
    fn new<W: Work>(step: &Step<W>) -> Self {
        let pending: HashMap<_, _> = step.tasks.iter().map(|task| (task.id, task.weight)).collect();
        Self { weight: pending.values().sum(), pending, finished: 0.0, began: Instant::now() }
    }

    fn progress<'a, W>(&self, step: &'a Step<W>, disk_used: u64) -> Progress<'a> {
        let rate = self.finished / self.began.elapsed().as_secs_f64().max(1e-9);
        let left = (self.weight - self.finished).max(0.0);
        let time_for = |weight: f64| Duration::try_from_secs_f64(weight / rate).ok();
        let whole = (step.weight_done + self.weight).max(f64::MIN_POSITIVE);
        let (fraction, of_layer) = (1.0 - left / whole, step.of_layer.end - step.of_layer.start);
        let layer_fraction = step.of_layer.start + fraction * of_layer;
        Progress {
            step: &step.label,
            fraction,
            layer_fraction,
            layer_left: time_for((1.0 - layer_fraction).max(0.0) * whole / of_layer),
            rate,
            step_left: time_for(left),
            run_left: step.weight_later.and_then(|later| time_for(left + later)),
            disk_used,
        }
    }
}
