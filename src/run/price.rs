//! The cost of one run, as `plan --json` prints it.

use std::time::Duration;

use serde::Serialize;

use super::{Planner, Request, RunError, engine_for};
use crate::engine::EngineKind;
use crate::job::Stop;
use crate::store::RunDirectory;

/// A run from the start to one depth. It has no costs if its engine refuses that depth, and errors
/// only if it is sampled.
#[derive(Serialize)]
pub struct Price {
    engine: EngineKind,
    pub depth: u32,
    fits: bool,
    /// The size of the last layer.
    pub positions: f64,
    pub cpu_seconds: Option<f64>,
    /// Time on the clock: in all, and from where an earlier start has got to.
    seconds: Option<f64>,
    seconds_left: Option<f64>,
    pub memory_bytes: Option<f64>,
    disk_bytes: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled_tasks: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positions_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_seconds_error: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_bytes_error: Option<f64>,
}

impl Price {
    /// For the depth asked for, or else the deepest that fits. `sample` gives the threads and the
    /// time for real tasks.
    pub fn new(
        request: &Request,
        planner: &Planner,
        sample: Option<(usize, Duration)>,
        stop: &Stop,
    ) -> Result<Self, RunError> {
        let engine = match (sample, request.required_engine()?) {
            (None, _) => engine_for(request, planner)?,
            (Some(_), None | Some(EngineKind::Product)) => EngineKind::Product,
            (Some(_), Some(other)) => {
                let problem = format!("--sample is for the product engine, not the {other} engine");
                return Err(RunError::Refused(problem));
            }
        };
        let budget = planner.budget(engine)?;
        let depth = request.options.depth.or_else(|| planner.deepest_layer(engine, &budget));
        let depth = depth.unwrap_or(0);
        let (cost, sample) = match sample {
            Some(effort) => planner.sample(depth, effort, stop).map(|(a, b)| (Some(a), Some(b)))?,
            None => (planner.cost(engine, &budget, Some(depth)).ok(), None),
        };
        let forecast = planner.forecast().term(depth);
        let seconds = cost.map(|cost| cost.seconds);
        let earlier = RunDirectory::open(&request.dir(engine)).ok();
        Ok(Self {
            engine,
            depth,
            fits: cost.is_some_and(|cost| cost.excess(&budget).is_none()),
            positions: sample.map_or(forecast, |sample| sample.positions.value).round(),
            cpu_seconds: cost.map(|cost| cost.cpu_seconds),
            seconds,
            seconds_left: earlier
                .map_or(seconds, |run| planner.seconds_left(&run.current(), Some(depth))),
            memory_bytes: cost.map(|cost| cost.memory.round()),
            disk_bytes: cost.map(|cost| cost.disk.round()),
            sampled_tasks: sample.map(|sample| sample.tasks),
            positions_error: sample.map(|sample| sample.positions.error.round()),
            cpu_seconds_error: sample.map(|sample| sample.cpu_seconds.error),
            memory_bytes_error: sample.map(|sample| sample.memory.error.round()),
        })
    }
}
