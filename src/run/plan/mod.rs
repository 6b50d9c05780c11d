//! Forecasts: the sizes of the layers, what each engine would cost, and which to choose.

mod choice;
mod forecast;
mod planner;
mod sequence;
mod table;

use merge::Merge;
use serde::Serialize;

use choice::engine_for;
pub(crate) use choice::{earlier_run, soonest};
pub use planner::Cost;
pub(crate) use planner::Planner;
pub use sequence::PuzzlePlan;
pub(crate) use sequence::expected_positions;
pub use table::{EnginePlan, PlanTable};

use super::Target;
use crate::config::{PlanOptions, RunOptions};
use crate::engine::EngineKind;
use crate::error::{Result, refuse};
use crate::job::{Control, Machine};
use crate::store::RunDirectory;

/// The cost of a run from the start. The costs are `None` if the engine refuses the depth.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The engine that would count, unless the solver would do the work.
    pub engine: Option<EngineKind>,
    /// The depth asked for, or else the deepest that fits. For a sequence over n, the last n.
    pub depth: u32,
    /// Whether the run fits the budgets.
    pub fits: bool,
    /// The size of the last layer.
    pub positions: f64,
    /// Processor time, over all threads and ranks.
    pub cpu_seconds: Option<f64>,
    /// Time on the clock.
    pub seconds: Option<f64>,
    /// Time on the clock, from where an earlier start has got to.
    pub seconds_left: Option<f64>,
    /// The peak of memory, in each process.
    pub memory_bytes: Option<f64>,
    /// The peak of disk, in each process.
    pub disk_bytes: Option<f64>,
    /// How sure the figures are, if they come from a sample of real tasks.
    #[serde(flatten)]
    pub errors: Option<StandardErrors>,
    /// Every depth and engine, unless the options ask for JSON alone.
    #[serde(skip)]
    pub table: Option<PlanTable>,
    /// For a sequence over n, each puzzle up to the one that the other figures are of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub puzzles: Vec<PuzzlePlan>,
}

impl Plan {
    fn of_cost(
        engine: Option<EngineKind>,
        depth: u32,
        fits: bool,
        positions: f64,
        cost: Option<Cost>,
    ) -> Self {
        Self {
            engine,
            depth,
            fits,
            positions,
            cpu_seconds: cost.map(|cost| cost.cpu_seconds),
            seconds: cost.map(|cost| cost.seconds),
            seconds_left: cost.map(|cost| cost.seconds),
            memory_bytes: cost.map(|cost| cost.memory.round()),
            disk_bytes: cost.map(|cost| cost.disk.round()),
            errors: None,
            table: None,
            puzzles: Vec::new(),
        }
    }
}

/// The standard errors of a sampled [`Plan`].
#[derive(Debug, Clone, Copy, Serialize)]
pub struct StandardErrors {
    /// How many tasks were done.
    pub sampled_tasks: usize,
    /// The error of the last layer's size.
    pub positions_error: f64,
    /// The error of the processor time.
    pub cpu_seconds_error: f64,
    /// The error of the peak of memory.
    pub memory_bytes_error: f64,
}

/// Forecasts the terms, time, memory and disk of a run, and writes nothing. The budgets in `options` may be
/// those of another machine.
pub fn plan(
    target: impl Into<Target>,
    options: RunOptions,
    mut how: PlanOptions,
    control: &mut Control,
) -> Result<Plan> {
    let machine = Machine::of_rank(&control.cluster)?;
    let target = target.into();
    if let Some(sequence) = target.sequence()? {
        if how.sample.is_some() {
            refuse!("--sample is for one puzzle, not for a sequence over n");
        }
        return sequence::plan(
            &sequence,
            options.or(sequence.config.run.clone()),
            &machine,
            &control.stop,
        );
    }
    let (request, config) = target.request(options, true)?;
    how.merge(config.plan);
    let required = request.required_engine()?;
    request.check_renumber()?;
    request.check_positions()?;
    request.options.depth.map_or(Ok(()), |_| request.check_depth())?;
    let planner = Planner::careful(&request, &machine).with_trials().imagined();
    let table = (!how.json).then(|| PlanTable::new(&request, &planner, &machine)).transpose()?;
    let engine = match (how.sample, required) {
        (None, _) => engine_for(&request, &planner)?,
        (_, None | Some(EngineKind::Product)) => EngineKind::Product,
        (_, Some(other)) => refuse!("--sample is for the product engine, not the {other} engine"),
    };
    let budget = planner.budget(engine)?;
    let deepest = || planner.deepest_layer(engine, &budget).unwrap_or(0);
    let depth = request.options.depth.unwrap_or_else(deepest);
    let sampled = how.sample.map(|it| planner.sample(depth, (machine.threads, it), &control.stop));
    let (cost, sample) = sampled.transpose()?.unzip();
    let cost = cost.or_else(|| planner.cost(engine, &budget, Some(depth)).ok());
    let seconds = cost.map(|cost| cost.seconds);
    let left_of = |run: RunDirectory| planner.seconds_left(&run.current(), Some(depth));
    let earlier = RunDirectory::open(&request.dir(engine));
    let fits = cost.is_some_and(|cost| cost.excess(&budget).is_none());
    let positions = sample.map_or(planner.forecast.term(depth), |it| it.positions.value).round();
    Ok(Plan {
        seconds_left: earlier.map_or(seconds, left_of),
        errors: sample.map(|sample| StandardErrors {
            sampled_tasks: sample.tasks,
            positions_error: sample.positions.error.round(),
            cpu_seconds_error: sample.cpu_seconds.error,
            memory_bytes_error: sample.memory.error.round(),
        }),
        table,
        ..Plan::of_cost(Some(engine), depth, fits, positions, cost)
    })
}
