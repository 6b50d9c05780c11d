//! The forecast for every depth and engine.

use super::choice::{choose, engine_for};
use super::{Cost, Planner};
use crate::config::catalogue;
use crate::engine::EngineKind;
use crate::error::Result;
use crate::job::Machine;
use crate::notation::figures::seconds;
use crate::run::{Budget, Request};
use crate::store::RunDirectory;

/// The forecast for every depth and engine.
#[derive(Debug, Clone)]
pub struct PlanTable {
    /// The puzzle and the budgets, in words.
    pub title: String,
    /// Each term from a(0): its expected value, and its exact one if that is known.
    pub terms: Vec<(f64, Option<u64>)>,
    /// The engines that can do the puzzle.
    pub engines: Vec<EnginePlan>,
    /// How deep each engine gets, which one `auto` takes, and what is left of an earlier run.
    pub verdicts: Vec<String>,
}

/// An engine, and for each depth that it does not refuse, the cost and whether that fits the budgets.
pub type EnginePlan = (EngineKind, Vec<(Cost, bool)>);

impl PlanTable {
    pub(super) fn new(request: &Request, planner: &Planner, machine: &Machine) -> Result<Self> {
        let (required, forecast) = (request.required_engine()?, &planner.forecast);
        let (mut able, mut verdicts, mut beyond_reach) = (Vec::new(), Vec::new(), 1);
        for engine in required.map_or(EngineKind::FAST.to_vec(), |engine| vec![engine]) {
            let budget = planner.budget(engine)?;
            match planner.cost(engine, &budget, Some(1)) {
                Ok(_) => {
                    let next = planner.deepest_layer(engine, &budget).map_or(0, |reach| reach + 1);
                    verdicts.push(format!("{engine}: {}", reach(planner, engine, &budget, next)));
                    beyond_reach = beyond_reach.max(next);
                    able.push((engine, budget));
                }
                Err(unfit) if required.is_some() => {
                    return Err(planner.refusal(engine, &budget, &unfit));
                }
                Err(unfit) => verdicts.push(format!("{engine}: {unfit}")),
            }
        }
        if required.is_none() && request.check_depth().is_ok() {
            let choice = choose(request, planner)?;
            verdicts.push(format!("auto takes {}: {}", choice.engine, choice.reason));
        }
        verdicts.extend(what_is_left(request, planner));
        let depths = 0..=request.options.depth.unwrap_or(beyond_reach).min(forecast.last_depth());
        let costs = |(engine, budget): (EngineKind, Budget)| {
            let cost = |depth| planner.cost(engine, &budget, Some(depth)).ok();
            let costs = depths.clone().map_while(cost);
            (engine, costs.map(|cost| (cost, cost.excess(&budget).is_none())).collect())
        };
        let title = catalogue::known(&request.puzzle, &request.known).titled(&request.puzzle);
        let budget = planner.budget(required.unwrap_or(EngineKind::Frontier))?;
        Ok(Self {
            title: format!("{title}\nwith {}", budget.describe(&request.options, machine)),
            engines: able.into_iter().map(costs).collect(),
            terms: depths.map(|depth| (forecast.term(depth), forecast.exact(depth))).collect(),
            verdicts,
        })
    }
}

/// How deep an engine gets, and what keeps the engine from the `next` depth.
fn reach(planner: &Planner, engine: EngineKind, budget: &Budget, next: u32) -> String {
    let reach = next.checked_sub(1).map_or("no layer".into(), |depth| format!("depth {depth}"));
    if next > planner.forecast.last_depth() {
        return format!("the budgets reach {reach}, the last");
    }
    let needs =
        |cost: Cost| format!("depth {next} needs {}", cost.excess(budget).unwrap_or_default());
    let obstacle = planner.cost(engine, budget, Some(next)).map_or_else(|it| it.to_string(), needs);
    format!("the budgets reach {reach}; {obstacle}")
}

/// The run that the request would go on with, and what is left of it.
fn what_is_left(request: &Request, planner: &Planner) -> Option<String> {
    let dir = request.dir(engine_for(request, planner).ok()?);
    let run = RunDirectory::open(&dir).ok()?.current();
    let has = run.layers.len().checked_sub(1).map_or("no term".into(), |n| format!("a({n})"));
    let left = match planner.seconds_left(&run, request.options.depth)? {
        0.0 => "nothing".to_owned(),
        left => format!("about {}", seconds(left)),
    };
    Some(format!("{}: it has got to {has}, and {left} is left", dir.display()))
}
