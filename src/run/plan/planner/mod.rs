//! What each engine would cost, and how deep the budgets reach.

mod trial;
mod trials;

use std::cell::RefCell;
use std::collections::HashMap;
use std::hint::black_box;
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use super::forecast::Forecast;
use crate::config::RunOptions;
use crate::engine::{self, EngineKind, Estimate, KeptGraph, PROGRAM_BYTES, Sample, Workload};
use crate::error::{Result, RunError};
use crate::job::{JobError, Machine, Stop, release_freed_memory, thread_seconds};
use crate::notation::figures::{bytes, seconds};
use crate::puzzle::Model;
use crate::run::request::SECOND_ENGINE;
use crate::run::{Budget, Provenance, Request};
use crate::store::Manifest;
use trial::{Pace, TRIAL_BYTES};

/// Positions searched for a forecast that only chooses an engine: a few hundredths of a second.
const QUICK_SAMPLE: u64 = 20_000;
/// The time that a run takes before its engine begins, mostly for the quick sample.
const PLANNING_SECONDS: f64 = 0.03;
/// Positions searched for a forecast that is shown: half a second, for half the error.
const CAREFUL_SAMPLE: u64 = 400_000;
/// What [`relative_speed`]'s work takes on the machine that the engines' estimates come from.
const REFERENCE_SECONDS: f64 = 0.0091;
/// Assumed of any disk, since measuring one means writing gigabytes to it.
const DISK_BYTES_PER_SECOND: f64 = 400e6;
/// What the kernel takes to provide a byte of memory, beyond the first few that it has at hand. A virtual
/// machine takes from a twentieth of this to twice as much, from run to run, so no trial can tell.
const SECONDS_PER_NEW_BYTE: f64 = 1.4e-9;
/// An engine whose set-up takes less processor time than this is always priced in full.
const QUICK_SET_UP_SECONDS: f64 = 0.05;

static RELATIVE_SPEED: LazyLock<f64> = LazyLock::new(relative_speed);

/// The expected cost of a run from depth 0.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Cost {
    /// Time on the clock.
    pub seconds: f64,
    /// Processor time, over all threads and ranks.
    pub cpu_seconds: f64,
    /// Peak bytes of memory, in each process.
    #[serde(rename = "memory_bytes")]
    pub memory: f64,
    /// Peak bytes of disk, in each process.
    #[serde(rename = "disk_bytes")]
    pub disk: f64,
}

/// An engine, a depth, threads and memory.
type Question = (EngineKind, Option<u32>, usize, u64);

/// Prices a request on a machine.
pub struct Planner {
    request: Request,
    machine: Machine,
    /// Whether `machine` is the machine that the options describe, rather than the real one.
    is_imagined: bool,
    model_bytes: u64,
    /// The model and the graph are built when first needed, once a budget has shown that they fit.
    model: OnceLock<Model>,
    graph: KeptGraph,
    pub forecast: Forecast,
    /// Each estimate or refusal so far, since one can take a second on a large puzzle.
    estimates: RefCell<HashMap<Question, Result<Estimate, String>>>,
    /// What the estimates are divided by, before any trial has corrected them.
    speed: f64,
    paces: HashMap<EngineKind, Pace>,
}

impl Planner {
    /// A planner good enough to rank the engines, ready in an instant.
    pub fn quick(request: &Request, machine: &Machine) -> Self {
        Self::new(request, machine, QUICK_SAMPLE, 1.0)
    }

    /// A planner that takes up to a second or so to sample the puzzle and time the processor.
    pub fn careful(request: &Request, machine: &Machine) -> Self {
        Self::new(request, machine, CAREFUL_SAMPLE, *RELATIVE_SPEED)
    }

    /// A quick planner whose times are those of this processor.
    pub fn timed(request: &Request, machine: &Machine) -> Self {
        Self::new(request, machine, QUICK_SAMPLE, *RELATIVE_SPEED)
    }

    fn new(request: &Request, machine: &Machine, sample: u64, speed: f64) -> Self {
        let mut planner = Self {
            request: request.clone(),
            machine: machine.clone(),
            is_imagined: false,
            model_bytes: request.model_bytes(),
            model: OnceLock::new(),
            graph: KeptGraph::default(),
            forecast: Forecast::unknown(),
            estimates: RefCell::default(),
            speed,
            paces: HashMap::new(),
        };
        let memory = request.options.memory.unwrap_or(u64::MAX).min(machine.memory);
        if let Some(spare) = memory.checked_sub(PROGRAM_BYTES + planner.model_bytes) {
            let bytes = usize::try_from(spare / 2).unwrap_or(usize::MAX);
            planner.forecast = Forecast::new(&request.puzzle, planner.model(), sample, bytes);
            release_freed_memory();
        }
        planner
    }

    fn model(&self) -> &Model {
        self.model.get_or_init(|| self.request.puzzle.model(!self.request.options.no_symmetry))
    }

    /// Bases the forecast on the first `terms` of a run if any of them is new. Returns whether any is.
    pub fn learn(&mut self, terms: Vec<u64>) -> bool {
        let is_new = |last: usize| self.forecast.exact(last as u32).is_none();
        let learns = self.request.puzzle.classes().is_none()
            && terms.len().checked_sub(1).is_some_and(is_new);
        if learns {
            self.forecast = Forecast::extend(self.model(), terms);
            self.estimates.take();
        }
        learns
    }

    /// Frees what the planner can build again, since a run is about to need the memory.
    pub fn release(&mut self) {
        (self.model, self.graph) = Default::default();
    }

    /// A planner for a machine that has all the threads, memory and disk that the options ask for.
    pub fn imagined(mut self) -> Self {
        let RunOptions { threads, memory, .. } = self.request.options;
        self.machine.threads = self.machine.threads.max(threads.unwrap_or(0));
        self.machine.memory = memory.map_or(self.machine.memory, |_| u64::MAX);
        Self { is_imagined: true, ..self }
    }

    /// What `engine` may use.
    pub fn budget(&self, engine: EngineKind) -> Result<Budget> {
        let (options, dir) = (&self.request.options, self.request.dir(engine));
        let budget = Budget::beside_model(self.model_bytes, options, &self.machine, &dir)?;
        Ok(Budget { disk: options.disk.filter(|_| self.is_imagined).or(budget.disk), ..budget })
    }

    /// The cost of counting to `depth`, or to the end. The error says why `engine` never could.
    pub fn cost(
        &self,
        engine: EngineKind,
        budget: &Budget,
        depth: Option<u32>,
    ) -> Result<Cost, JobError> {
        if engine.has_routes() && depth.is_none() {
            return Err(JobError::Unfit(format!("the {engine} engine needs a --depth")));
        } else if engine.has_routes() && self.request.options.antipodes.is_some() {
            return Err(JobError::Unfit(format!("the {engine} engine has no --antipodes")));
        }
        let memory = budget.memory_for(engine);
        let estimate = self.estimate((engine, depth, budget.threads, memory))?;
        let (threads, ranks) = match engine.is_parallel() {
            false => (1, 1),
            true => (budget.threads.min(self.machine.threads), self.machine.ranks),
        };
        let Pace { factor, fixed_seconds, disk_factor } = self.pace(engine);
        let computing = estimate.cpu_seconds * factor / self.speed / self.shares()
            + (estimate.fresh_bytes - TRIAL_BYTES as f64).max(0.0) * SECONDS_PER_NEW_BYTE;
        let waiting = estimate.disk_traffic * disk_factor / DISK_BYTES_PER_SECOND / self.shares();
        let serial =
            estimate.serial_seconds * factor / self.speed + fixed_seconds + PLANNING_SECONDS;
        Ok(Cost {
            seconds: (computing / threads as f64 + waiting) / ranks as f64 + serial,
            cpu_seconds: computing + serial * ranks as f64,
            memory: estimate.memory + (budget.memory - memory) as f64,
            disk: estimate.disk * disk_factor / ranks as f64,
        })
    }

    fn pace(&self, engine: EngineKind) -> Pace {
        self.paces.get(&engine).copied().unwrap_or(Pace::ESTIMATED)
    }

    fn estimate(&self, question: Question) -> Result<Estimate, JobError> {
        let (engine, depth, threads, memory) = question;
        let answer = || {
            let layers = self.layers(depth);
            let workload = self.workload(&layers, threads, memory);
            let options = self.request.route_options();
            engine.estimate(&workload, &options, &self.graph).map_err(|unfit| unfit.to_string())
        };
        let mut estimates = self.estimates.borrow_mut();
        estimates.entry(question).or_insert_with(answer).clone().map_err(JobError::Unfit)
    }

    /// The cost of a product run to `depth`, from real tasks that `workers` threads do for `time`.
    pub fn sample(
        &self,
        depth: u32,
        (workers, time): (usize, Duration),
        stop: &Stop,
    ) -> Result<(Cost, Sample)> {
        let (engine, layers) = (EngineKind::Product, self.layers(Some(depth)));
        let budget = self.budget(engine)?;
        let cost = self.cost(engine, &budget, Some(depth));
        let cost = cost.map_err(|unfit| self.refusal(engine, &budget, &unfit))?;
        let workers = workers.min(budget.threads);
        let memory = budget.memory_for(engine);
        let here = self.workload(&layers, workers, Machine::detect().memory.min(memory));
        let there = self.workload(&layers, budget.threads, memory);
        let options = self.request.route_options();
        let mut sample = engine::sample([&there, &here], &options, &self.graph, time, stop)?;
        sample.cpu_seconds = sample.cpu_seconds.times(1.0 / self.shares(), 0.0);
        sample.memory.value += budget.model as f64;
        let (cpu_seconds, memory) = (sample.cpu_seconds.value, sample.memory.value);
        let seconds = cost.seconds * cpu_seconds / cost.cpu_seconds.max(f64::MIN_POSITIVE);
        let memory = memory.min(budget.memory as f64);
        Ok((Cost { seconds, cpu_seconds, memory, ..cost }, sample))
    }

    fn shares(&self) -> f64 {
        self.request.options.part.map_or(1, |share| share.count()).into()
    }

    fn layers(&self, depth: Option<u32>) -> Vec<f64> {
        let mut layers = self.forecast.layers().to_vec();
        layers.resize(depth.map_or(layers.len(), |depth| depth as usize + 1), 1.0);
        layers
    }

    fn workload<'a>(&'a self, layers: &'a [f64], threads: usize, memory: u64) -> Workload<'a> {
        Workload { model: self.model(), layers, threads, memory, ranks: self.machine.ranks }
    }

    /// The time on the clock that `run` still needs to reach `depth`, or the end.
    pub fn seconds_left(&self, run: &Manifest, depth: Option<u32>) -> Option<f64> {
        let engine = EngineKind::of(&run.identity)?;
        let budget = self.budget(engine).ok()?;
        let seconds = |depth| self.cost(engine, &budget, depth).ok().map(|cost| cost.seconds);
        let (known, all) = (run.layers.len() as u32, seconds(depth)?);
        let (next, last) = engine::next_depths(run).unwrap_or(known..=known).into_inner();
        if run.exhausted || depth.is_some_and(|depth| depth < next) {
            return Some(0.0);
        }
        let (before, after) = (seconds(Some(next.saturating_sub(1)))?, seconds(Some(last))?);
        let fraction = run.progress.as_ref().map_or(0.0, |progress| progress.fraction);
        let measured = run.progress.as_ref().and_then(|progress| progress.seconds_left);
        let measured = measured.filter(|_| Provenance::of(run).threads == budget.threads);
        Some((all - after).max(0.0) + measured.unwrap_or((after - before) * (1.0 - fraction)))
    }

    /// The error of [`Planner::cost`] for the request itself, with what the user can do instead.
    pub fn refusal(&self, engine: EngineKind, budget: &Budget, unfit: &JobError) -> RunError {
        let options = &self.request.options;
        let reach = self.deepest_layer(engine, &budget.without_time_limit());
        RunError::Refused(match reach.zip(options.depth) {
            Some((reach, depth)) if reach < depth => format!("{unfit}; --depth {reach} would fit"),
            _ if options.double_check => format!("{unfit}. {SECOND_ENGINE}"),
            _ => unfit.to_string(),
        })
    }

    /// The engines that should finish within their memory and disk, with their seconds, soonest
    /// first. If another engine finishes before an engine is even set up, only the set-up is priced.
    pub fn engines_that_fit(&self) -> Result<Vec<(f64, EngineKind)>> {
        let mut fitting: Vec<(f64, _)> = Vec::new();
        for engine in EngineKind::FAST {
            let budget = self.budget(engine)?.without_time_limit();
            // Pricing an engine can take as long as setting it up.
            let set_up = self.set_up_seconds(engine);
            if set_up > QUICK_SET_UP_SECONDS && fitting.iter().any(|other| other.0 < set_up) {
                fitting.push((set_up, engine));
            } else if let Ok(cost) = self.cost(engine, &budget, self.request.options.depth)
                && cost.excess(&budget).is_none()
            {
                fitting.push((cost.seconds, engine));
            }
        }
        fitting.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(fitting)
    }

    /// The time that `engine` spends on one thread, whatever the layers hold.
    fn set_up_seconds(&self, engine: EngineKind) -> f64 {
        let depth = self.request.options.depth.map(|depth| depth.min(self.forecast.last_depth()));
        let set_up = |depth| engine.set_up_seconds(self.model(), depth, &self.graph);
        depth.map_or(0.0, set_up) / self.speed
    }

    /// How many depths `engine` counts for the price of the last.
    pub fn depths_at_once(&self, engine: EngineKind) -> u32 {
        engine.depths_at_once(self.model(), &self.graph)
    }

    /// The deepest layer that `engine` should reach within `budget`, if any.
    pub fn deepest_layer(&self, engine: EngineKind, budget: &Budget) -> Option<u32> {
        let cost = |depth| self.cost(engine, budget, Some(depth));
        let fits = |&depth: &u32| cost(depth).is_ok_and(|cost| cost.excess(budget).is_none());
        let depths: Vec<_> = (0..=self.forecast.last_depth()).collect();
        depths[..depths.partition_point(fits)].last().copied()
    }
}

impl Cost {
    /// What the run needs beyond `budget`, in words; `None` if it fits.
    pub(crate) fn excess(&self, budget: &Budget) -> Option<String> {
        let beyond = |what, needed: f64, allowed: Option<f64>, show: fn(f64) -> String| {
            let allowed = allowed.filter(|&allowed| needed > allowed)?;
            Some(format!("about {} of {what}, and may use {}", show(needed), show(allowed)))
        };
        beyond("memory", self.memory, Some(budget.memory as f64), bytes)
            .or_else(|| beyond("disk", self.disk, budget.disk.map(|disk| disk as f64), bytes))
            .or_else(|| beyond("time", self.seconds, budget.time.map(|t| t.as_secs_f64()), seconds))
    }
}

/// How many times faster than the reference machine one thread of this one sorts random words.
fn relative_speed() -> f64 {
    let trial = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        // A mebibyte at a time, which the least budget has room for.
        let sort = |_| {
            let mut words: Vec<_> = (0..1 << 17).map(|_| random.u64(..)).collect();
            let began = thread_seconds();
            black_box(&mut words).sort_unstable();
            thread_seconds() - began
        };
        (0..4).map(sort).sum()
    };
    // The bounds allow for a clock that is too coarse to time the sort.
    (REFERENCE_SECONDS / (0..5).map(trial).fold(f64::MAX, f64::min)).clamp(0.05, 5.0)
}
