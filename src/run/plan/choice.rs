//! `--engine auto`.

use super::Planner;
use crate::engine::{EngineKind, antipodes};
use crate::error::Result;
use crate::notation::figures::seconds;
use crate::run::Request;
use crate::store::RunDirectory;

/// An engine, and why.
pub struct Choice {
    pub engine: EngineKind,
    /// The reason, as a clause.
    pub reason: String,
}

/// The engine of a run that is already under way, or else the one that gets deepest, soonest.
pub fn choose(request: &Request, planner: &Planner) -> Result<Choice> {
    earlier_run(request)?.map_or_else(|| soonest(planner), Ok)
}

/// The engine of a run that is already under way, if any. An unreadable directory is an error,
/// since it may hold weeks of work.
pub fn earlier_run(request: &Request) -> Result<Option<Choice>> {
    let is_done = |run: &RunDirectory| request.is_answered_by(run.manifest());
    let mut candidates = Vec::new();
    for engine in EngineKind::ALL {
        let Some(run) = RunDirectory::open_if_any(&request.dir(engine))? else { continue };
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
    let work = |run: &RunDirectory| (is_done(run), run.manifest().effort.cpu_seconds as u64);
    let best = candidates.into_iter().max_by_key(|(_, run)| work(run));
    let Some((engine, run)) = best else { return Ok(None) };
    Ok(Some(Choice { engine, reason: format!("{} already holds its run", run.path().display()) }))
}

/// An engine of format 2 may have ended its search without keeping the antipodes.
fn may_have_antipodes(engine: EngineKind, run: &RunDirectory) -> bool {
    engine == EngineKind::Bitmap
        || !engine.has_routes() && (!run.manifest().exhausted || antipodes(run).is_ok())
}

/// The engine that gets deepest, soonest.
pub fn soonest(planner: &Planner) -> Result<Choice> {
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
            let [time, more] = [time, next_time].map(seconds);
            (engine, format!("it should finish soonest, in about {time}; {next} would take {more}"))
        }
    };
    Ok(Choice { engine, reason })
}

/// The engine that the options name or imply, or else the one that `auto` chooses.
pub fn engine_for(request: &Request, planner: &Planner) -> Result<EngineKind> {
    request.required_engine()?.map_or_else(|| Ok(choose(request, planner)?.engine), Ok)
}
