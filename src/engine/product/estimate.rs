//! What a run is expected to cost, from a model that takes milliseconds.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::costs::{MAX_DEPTH, Resources, Split, WORKER_BYTES};
use super::graph::ModeGraph;
use super::options::Options;
use super::pass::{Pass, Passes, Route};
use super::plan::{Plan, Plans};
use crate::engine::{Estimate, Workload};
use crate::job::{JobError, Stop};
use crate::puzzle::Model;

/// What the estimates for one model share, since a dense graph takes long to prepare.
#[derive(Default)]
pub struct KeptGraph(OnceLock<Arc<ModeGraph>>);

impl KeptGraph {
    fn of(&self, model: &Model) -> Result<Arc<ModeGraph>, JobError> {
        let graph =
            self.0.get().cloned().map_or_else(|| ModeGraph::new(model).map(Arc::new), Ok)?;
        Ok(self.0.get_or_init(|| graph).clone())
    }
}

/// The time that one thread takes to prepare the balls up to `depth`, before any table.
pub fn set_up_seconds(model: &Model, depth: u32, graph: &KeptGraph) -> Result<f64, JobError> {
    let graph = graph.of(model)?;
    let passes = default_passes(&graph);
    Ok(graph.set_up(passes.at(depth.min(MAX_DEPTH)), passes)?.seconds)
}

/// How many depths a deep pass counts at once.
pub fn depths_at_once(model: &Model, graph: &KeptGraph) -> Result<u32, JobError> {
    Ok(default_passes(&*graph.of(model)?).at(MAX_DEPTH).method.span)
}

fn default_passes(graph: &ModeGraph) -> Passes {
    Passes::new(&graph.model, graph.period, Options::default().tree_cells)
}

/// The last pass of a run on one route, with the split that the run would take.
pub struct LastPass {
    pub plan: Plan,
    pub split: Split,
    /// How many positions the balls of the last depth have.
    pub positions: f64,
    /// For each depth, how many positions its balls have for each of their walks.
    pub density: Vec<f64>,
    /// The time of all passes of the route, divided by the time of this pass.
    pub whole_route: f64,
}

/// The last pass of a run on each of its routes.
pub fn last_passes(
    workload: &Workload,
    options: &Options,
    graph: &KeptGraph,
) -> Result<Vec<LastPass>, JobError> {
    routes(workload, options, graph, Plans::of)
}

fn routes(
    workload: &Workload,
    options: &Options,
    graph: &KeptGraph,
    plan_of: fn(&Plans, Pass, Route) -> Result<Plan, JobError>,
) -> Result<Vec<LastPass>, JobError> {
    /// The factor by which a position gets cheaper with each depth before the last.
    const CHEAPER: f64 = 0.94;
    let (last, resources) = (last_number(workload), resources(workload, options));
    let plans =
        Plans::new(graph.of(workload.model)?, (last, options.tree_cells), resources, &Stop::new())?;
    let cost = |depth: u32| {
        ball(workload, plans.graph.period, depth as usize) * CHEAPER.powi((last - depth) as i32)
    };
    let positions = ball(workload, plans.graph.period, last as usize);
    let density = |depth: u32| {
        let walks = plans.walks(Pass { depth, ..plans.passes.at(last) })?;
        Ok(ball(workload, plans.graph.period, depth as usize) / walks.max(1.0))
    };
    let density = (0..=last).map(density).collect::<Result<Vec<_>, JobError>>()?;
    let last_pass = |plan: Plan, split, given: usize| {
        let depths = plans.passes.down_from(last).map(|pass| pass.depth);
        let all: f64 = depths.filter(|&depth| depth as usize >= given).map(cost).sum();
        LastPass {
            plan,
            split,
            positions,
            density: density.clone(),
            whole_route: all / cost(last).max(1.0),
        }
    };
    let first = plan_of(&plans, plans.passes.at(last), Route::First)?;
    let split = first.split(options.split.filter(|&head| head <= last))?;
    let mut routes = vec![last_pass(first, split, options.first_count.len())];
    if options.double_check {
        let second = plan_of(&plans, plans.passes.at(last), Route::Second)?;
        let other = second.other_split(&BTreeSet::from([split.head]))?;
        routes.push(last_pass(second, other, 0));
    }
    Ok(routes)
}

fn last_number(workload: &Workload) -> u32 {
    (workload.layers.len().saturating_sub(1) as u32).min(MAX_DEPTH)
}

fn resources(workload: &Workload, options: &Options) -> Resources {
    Resources {
        threads: workload.threads,
        memory: workload.memory,
        tuning: options.tuning,
        has_both_routes: options.double_check,
    }
}

/// How many positions the balls of a depth have.
fn ball(workload: &Workload, period: u32, depth: usize) -> f64 {
    workload.layers[..=depth].iter().rev().step_by(period as usize).sum()
}

/// The time of the depths at which the balls hold nearly every position. The products there are nearly all
/// copies, and the prices of a split see only the positions.
fn seconds_when_full(Workload { model, layers, .. }: &Workload) -> f64 {
    const SECONDS_PER_MOVE: f64 = 3.5e-8;
    let Some(total) = model.total().map(|total| total as f64) else { return 0.0 };
    let is_full = |&depth: &usize| layers[..=depth].iter().sum::<f64>() >= 0.9 * total;
    let depths = layers.len() - (0..layers.len()).find(is_full).unwrap_or(layers.len());
    depths as f64 * total * model.degree() * SECONDS_PER_MOVE
}

/// The expected cost of a run, or why this engine cannot do it.
pub fn estimate(
    workload: &Workload,
    options: &Options,
    graph: &KeptGraph,
) -> Result<Estimate, JobError> {
    let routes = routes(workload, options, graph, Plans::forecast)?;
    let set_up = set_up_seconds(workload.model, last_number(workload), graph)?;
    let mut cost = Estimate::default();
    for LastPass { plan, split, density, whole_route, .. } in routes {
        let (sizes, walks) =
            (plan.costs(), plan.outlines().iter().map(|ball| ball.classes).sum::<f64>());
        let classes = walks * density[plan.pass.depth as usize];
        let tables = sizes.table_bytes(split);
        let most = sizes.tuning(split, tables, resources(workload, options)).bytes() as f64;
        // A worker's buffers grow with the largest bucket, which has a thousandth of the classes.
        let worker = WORKER_BYTES + most.min(4e6 + classes / 50.0);
        let memory = sizes.memory(split, tables, (workload.threads, worker));
        // The split fits the budget, and the buffers shrink to the memory that the split leaves.
        cost.memory = cost.memory.max(memory.min(workload.memory as f64));
        let seconds = sizes.seconds(split, &|length| density[length as usize]);
        cost.cpu_seconds += seconds.parallel * whole_route + seconds_when_full(workload);
        cost.serial_seconds += seconds.serial * whole_route + set_up;
        // The manifest and its backup. Tables are written only where there is room to spare.
        cost.disk += 2e4 + 100.0 * walks.cbrt();
    }
    Ok(cost)
}
