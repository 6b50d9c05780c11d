//! `--engine auto`.

use super::Planner;
use crate::RunError;
use crate::engine::{EngineKind, antipodes};
use crate::notation::figures::seconds;
use crate::run::Request;
use crate::store::{RunDirectory, StoreError};

/// An engine, and why.
pub struct Choice {
    pub engine: EngineKind,
    /// The reason, as a clause.
    pub reason: String,
}

/// The engine of a run that is already under way, or else the one that gets deepest, soonest.
pub fn choose(request: &Request, planner: &Planner) -> Result<Choice, RunError> {
    earlier_run(request)?.map_or_else(|| soonest(planner), Ok)
}

/// The engine of a run that is already under way, if any. A directory that cannot be read may hold weeks of work, so it is an error.
pub fn earlier_run(request: &Request) -> Result<Option<Choice>, RunError> {
    let is_done = |run: &RunDirectory| request.is_answered_by(run.manifest());
    let mut candidates = Vec::new();
    for engine in EngineKind::ALL {
        let run = match RunDirectory::open(&request.dir(engine)) {
            Err(StoreError::NoRun { .. }) => continue,
            run => run?,
        };
        let manifest = run.manifest();
        let has_begun = !manifest.layers.is_empty() || manifest.state.is_some() || run.is_live();
        let is_wanted = match request.options.dir {
            Some(_) => EngineKind::of(&manifest.identity) == Some(engine),
            None => {
                manifest.identity == request.identity(engine)
                    && (is_done(&run) || !manifest.finished && has_begun)
                    && (request.options.antipodes.is_none() || may_have_antipodes(engine, &run))
            }
        };
        candidates.extend(is_wanted.then_some((engine, run)));
    }
    let best = (candidates.into_iter())
        .max_by_key(|(_, run)| (is_done(run), run.manifest().effort.cpu_seconds as u64));
    Ok(best.map(|(engine, run)| Choice {
        engine,
        reason: format!("{} already holds its run", run.path().display()),
    }))
}

/// An engine of format 2 may have ended its search without keeping them.
fn may_have_antipodes(engine: EngineKind, run: &RunDirectory) -> bool {
    engine == EngineKind::Bitmap
        || !engine.has_routes() && (!run.manifest().exhausted || antipodes(run).is_ok())
}

/// The engine that gets deepest, soonest.
pub fn soonest(planner: &Planner) -> Result<Choice, RunError> {
    let (engine, reason) = match planner.engines_that_fit()?[..] {
        [] => {
            let mut deepest = (None, EngineKind::Frontier);
            for engine in EngineKind::FAST.into_iter().filter(|&it| it != EngineKind::Bitmap) {
                let budget = planner.budget(engine)?.without_time_limit();
                let reach = planner.deepest_layer(engine, &budget);
                deepest = if reach > deepest.0 { (reach, engine) } else { deepest };
            }
            (deepest.1, "none can finish within the budgets, and it gets deepest".to_owned())
        }
        [(time, engine)] => {
            (engine, format!("no other can finish within the budgets; about {}", seconds(time)))
        }
        [(time, engine), (next_time, next), ..] => {
            let [time, next_time] = [time, next_time].map(seconds);
            let reason =
                format!("it should finish soonest, in about {time}; {next} would take {next_time}");
            (engine, reason)
        }
    };
    Ok(Choice { engine, reason })
}

/// The engine that the options name or imply, or else the one that `auto` chooses.
pub fn engine_for(request: &Request, planner: &Planner) -> Result<EngineKind, RunError> {
    request.required_engine()?.map_or_else(|| Ok(choose(request, planner)?.engine), Ok)
}
