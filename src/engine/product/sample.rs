//! What a run will cost, from a random sample of the real tasks of its last pass.
//!
//! The balls take turns, the largest first, for as long as the time lasts. A ball that gets no turn is taken
//! to have as many positions and seconds for each walk as the sampled balls. The earlier passes are scaled
//! from the last by the forecast layers.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::bounds::MAX_TASKS;
use super::cache::Cache;
use super::costs::{Split, WORKER_BYTES};
use super::counter::{Counter, Scratch};
use super::estimate::{KeptGraph, LastPass, last_passes};
use super::options::Options;
use super::plan::Plan;
use crate::engine::Workload;
use crate::job::{JobError, Stop, process_seconds, thread_pool, thread_seconds};

/// The assumed relative spread of the tasks' costs, which matters if few tasks are sampled.
const TASK_SPREAD: f64 = 0.4;
/// How much the cost of a walk differs from ball to ball.
const BALL_SPREAD: f64 = 0.15;
/// The relative errors of scaling from the last depth, for the last layer's size, the run's time and its
/// memory.
const SCALING_ERRORS: [f64; 3] = [0.005, 0.05, 0.2];

/// An estimate and its standard error.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Measured {
    pub value: f64,
    pub error: f64,
}

/// The cost of a whole run, from some of its tasks.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sample {
    /// The size of the last layer.
    pub positions: Measured,
    /// Processor time on this machine, tables included.
    pub cpu_seconds: Measured,
    /// Peak bytes of memory.
    pub memory: Measured,
    /// How many tasks were done.
    pub tasks: usize,
}

impl Measured {
    fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, error: self.error.hypot(other.error) }
    }

    /// Multiplies by a `factor` that has the relative error `error`.
    pub fn times(self, factor: f64, error: f64) -> Self {
        Self { value: self.value * factor, error: self.error.hypot(self.value * error) * factor }
    }

    /// The sum of `count` values, of which `values` are a random sample.
    fn total(values: &[f64], count: usize) -> Self {
        let (drawn, count) = (values.len() as f64, count as f64);
        let mean = values.iter().sum::<f64>() / drawn;
        // One extra value at the assumed spread keeps the error of a tiny sample from being too small.
        let squares = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>();
        let variance = (squares + (TASK_SPREAD * mean).powi(2)) / drawn;
        Self {
            value: mean * count,
            error: count * (variance / drawn * (1.0 - drawn / count)).sqrt(),
        }
    }
}

/// Samples the run that `workload` describes, with the threads and memory of `here`. Tasks get `time` in all,
/// and tables take as long as they need. The first task on each route may take longer.
pub fn sample(
    [workload, here]: [&Workload; 2],
    options: &Options,
    graph: &KeptGraph,
    time: Duration,
    stop: &Stop,
) -> Result<Sample, JobError> {
    let fits_here = |routes: &Vec<LastPass>| {
        routes.iter().all(|LastPass { plan, split, .. }| {
            plan.costs().least_memory(*split, here.threads) <= here.memory as f64
        })
    };
    let routes = match Some(last_passes(workload, options, graph)?).filter(fits_here) {
        Some(routes) => routes,
        None => last_passes(here, options, graph)?,
    };
    let pool = thread_pool(here.threads)?;
    let mut sum = Sample::default();
    for (index, LastPass { plan, split, whole_route, .. }) in routes.iter().enumerate() {
        let time = time / routes.len() as u32;
        let found = pool.install(|| sample_pass((plan, *split), workload.threads, time, stop))?;
        if index == 0 {
            sum.positions = found.positions;
        }
        sum.cpu_seconds = sum.cpu_seconds.plus(found.cpu_seconds.times(*whole_route, 0.0));
        sum.memory.value = sum.memory.value.max(found.memory.value);
        sum.tasks += found.tasks;
    }
    let in_layer = workload.layers.last().map_or(0.0, |layer| layer / routes[0].positions.max(1.0));
    let [positions, seconds, memory] = SCALING_ERRORS;
    Ok(Sample {
        positions: sum.positions.times(in_layer, positions),
        cpu_seconds: sum.cpu_seconds.times(1.0, seconds),
        memory: sum.memory.times(1.0, memory),
        ..sum
    })
}

/// The cost of one pass on one route, with the positions of its balls.
fn sample_pass(
    (plan, mut split): (&Plan, Split),
    threads: usize,
    mut time: Duration,
    stop: &Stop,
) -> Result<Sample, JobError> {
    let outlines = plan.outlines();
    let mut balls: Vec<_> =
        outlines.iter().enumerate().map(|(index, ball)| (ball.classes, index)).collect();
    balls.retain(|&(classes, _)| classes > 0.0);
    balls.sort_by(|a, b| b.0.total_cmp(&a.0));
    let all_classes: f64 = balls.iter().map(|ball| ball.0).sum();

    let (mut sum, mut cache) = (Sample::default(), Cache::default());
    let (mut sampled, mut longest_task) = (0.0, Duration::ZERO);
    for (classes, ball) in balls {
        if sampled > 0.0 && time < longest_task {
            break;
        }
        let tables_began = process_seconds();
        let list = plan.tasks(ball, MAX_TASKS);
        let (count, counter) =
            (list.len(), plan.counter((ball, list), &mut split, &mut cache, stop)?);
        let tables = process_seconds() - tables_began;

        let (began, share) = (Instant::now(), (classes / (all_classes - sampled)).min(1.0));
        let limit = if sampled > 0.0 { stop.within(time) } else { stop.clone() };
        let positions = |sizes: &[u64]| outlines[ball].positions(plan.pass.depth, sizes);
        let tasks = do_tasks((&counter, count, &positions), time.mul_f64(share), &limit);
        stop.check()?;
        time = time.saturating_sub(began.elapsed());
        if tasks.is_empty() {
            break;
        }
        let total = |of: fn(&TaskCost) -> f64| {
            Measured::total(&tasks.iter().map(of).collect::<Vec<_>>(), count)
        };
        sum.positions = sum.positions.plus(total(|task| task.positions));
        sum.cpu_seconds = sum.cpu_seconds.plus(total(|task| task.seconds));
        sum.cpu_seconds.value += tables;
        let most = |of: fn(&TaskCost) -> f64| tasks.iter().map(of).fold(0.0, f64::max);
        let workers = (threads, WORKER_BYTES + most(|task| task.bytes));
        let memory = plan.costs().memory(split, counter.table_bytes() as f64, workers);
        sum.memory.value = sum.memory.value.max(memory);
        longest_task = longest_task.max(Duration::from_secs_f64(most(|task| task.seconds)));
        (sum.tasks, sampled) = (sum.tasks + tasks.len(), sampled + classes);
    }
    let scale = if sampled > 0.0 { all_classes / sampled } else { 1.0 };
    let error = BALL_SPREAD * (1.0 - 1.0 / scale);
    (sum.positions, sum.cpu_seconds) =
        (sum.positions.times(scale, error), sum.cpu_seconds.times(scale, error));
    Ok(sum)
}

struct TaskCost {
    positions: f64,
    seconds: f64,
    /// The bytes of the worker's buffers so far.
    bytes: f64,
}

/// Begins tasks in a random order on all threads of the pool, until another task would end after `time`.
fn do_tasks(
    (counter, tasks, positions): (&Counter, usize, &(impl Fn(&[u64]) -> f64 + Sync)),
    time: Duration,
    stop: &Stop,
) -> Vec<TaskCost> {
    let mut order: Vec<_> = (0..tasks).collect();
    fastrand::shuffle(&mut order);
    let (order, began) = (Mutex::new(order), Instant::now());
    let work = |_: rayon::BroadcastContext| {
        let (mut scratch, mut done) = (Scratch::default(), Vec::new());
        let has_time = |done: usize| began.elapsed().mul_f64(1.0 + 1.0 / done as f64) < time;
        while done.is_empty() || has_time(done.len()) {
            let Some(task) = order.lock().ok().and_then(|mut order| order.pop()) else { break };
            // In a run, a worker comes from a task nearby and keeps some of that task's lists.
            counter.skip(task.saturating_sub(1), &mut scratch, stop);
            let before = thread_seconds();
            let Ok(tally) = counter.count(task, &mut scratch, stop) else { break };
            let (seconds, bytes) = (thread_seconds() - before, scratch.bytes() as f64);
            done.push(TaskCost { positions: positions(&tally.positions), seconds, bytes });
        }
        done
    };
    rayon::broadcast(work).into_iter().flatten().collect()
}
