//! What to warn of before a run starts.

use super::Request;
use super::plan::Planner;
use crate::engine::{self, EngineKind};
use crate::error::Result;
use crate::job::Machine;
use crate::notation::figures::{bytes, plural};
use crate::store::Manifest;

/// A warning if `--split` is given to a run that has nothing left to count.
pub fn unused_split(request: &Request, done: &Manifest) -> Option<String> {
    let (split, depth) = request.options.split.zip(request.options.depth)?;
    (!engine::splits(done).get(depth as usize).is_some_and(|used| used.contains(&split)))
        .then(|| format!("this run is done; to count again with --split {split}, give a new --dir"))
}

/// What will not fit, or not do what the user means. The error says why the engine cannot start.
pub fn foreseen(
    request: &Request,
    machine: &Machine,
    planner: &Planner,
    engine: EngineKind,
) -> Result<Vec<String>> {
    let (options, budget) = (&request.options, planner.budget(engine)?.without_time_limit());
    let memory = bytes(budget.memory as f64);
    let mut warnings = Vec::new();
    if options.memory.is_some_and(|asked| asked > budget.memory) {
        warnings.push(format!("--memory is more than this process may take; using {memory}"));
    }
    if budget.threads < machine.threads_for(options.threads) {
        let threads = plural(budget.threads, "thread");
        warnings.push(format!("{memory} of memory has room for only {threads}"));
    }
    if options.antipodes.is_some() && options.depth.is_some() {
        warnings.push("--antipodes will fail unless --depth lies past the radius".into());
    }
    let shortfall = match planner.cost(engine, &budget, options.depth) {
        Ok(cost) => cost.excess(&budget).map(|it| format!(": the {engine} engine needs {it}")),
        Err(unfit) if request.required_engine()?.is_some() || !engine.has_routes() => {
            return Err(planner.refusal(engine, &budget, &unfit));
        }
        Err(_) => Some(String::new()),
    };
    if let Some(shortfall) = shortfall {
        let goal = options.depth.map_or("the whole space".into(), |n| format!("depth {n}"));
        let mut warning = format!("{goal} will not fit{shortfall}");
        if let Some(depth) = planner.deepest_layer(engine, &budget) {
            warning += &format!("; the budgets should reach depth {depth}");
        }
        // Trouble in another engine's directory only costs this advice.
        if let Ok([(_, other), ..]) = planner.engines_that_fit().as_deref() {
            warning += &format!("; --engine {other} would fit");
        }
        warnings.push(warning);
    }
    Ok(warnings)
}
