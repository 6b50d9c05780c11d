//! Counts that leave no run directory behind.

use std::path::Path;
use std::time::Instant;

use super::outcome::run_prepared;
use super::{Outcome, Request, Run, Target, run};
use crate::config::{RunOptions, catalogue};
use crate::engine::small;
use crate::error::{Result, RunError};
use crate::job::{Control, thread_seconds};
use crate::puzzle::Puzzle;
use crate::store::{Identity, Manifest, StoreError};

/// A search in memory makes about this many moves in the time that an engine takes to start.
const MOST_MOVES: u64 = 400_000;
/// The memory of such a search, which the least budget has room for.
const MOST_BYTES: usize = 4 << 20;

/// The terms a(0), a(1), ... of `puzzle`, up to `depth` or to the end.
///
/// This takes the fastest engine and the default budgets, and works in a temporary directory. A long
/// search wants [`run`](fn@run), which can be stopped and resumed.
pub fn count(puzzle: &Puzzle, depth: Option<u32>) -> Result<Vec<u64>> {
    let options = RunOptions { depth, ..RunOptions::default() };
    Ok(run_once(puzzle, options, &mut Control::default())?.terms)
}

/// A run in a temporary directory.
pub fn run_once(puzzle: &Puzzle, options: RunOptions, control: &mut Control) -> Result<Outcome> {
    let dir = tempfile::tempdir().map_err(StoreError::at(&std::env::temp_dir()))?;
    run_in_scratch(puzzle.clone(), options, dir.path(), control)
}

/// Like [`run`](fn@run), but if nothing names a directory, the run works in `scratch`, which the caller deletes.
/// A tiny puzzle is then counted in memory, and `scratch` is not even made.
pub fn run_in_scratch(
    target: impl Into<Target>,
    options: RunOptions,
    scratch: &Path,
    control: &mut Control,
) -> Result<Outcome> {
    if control.cluster.ranks() > 1 {
        return run(
            target,
            RunOptions { dir: options.dir.or(Some(scratch.into())), ..options },
            control,
        );
    }
    let (mut request, _) = target.into().request(options, true)?;
    if let Some(outcome) = in_memory(&request)? {
        return Ok(outcome);
    }
    let is_scratch = request.options.dir.is_none();
    request.options.dir.get_or_insert_with(|| scratch.into());
    let outcome = run_prepared(|machine| Run::prepare(request, machine), control)?;
    Ok(Outcome { dir: outcome.dir.filter(|_| !is_scratch), ..outcome })
}

/// The outcome of a request that asks only for terms, if a search in memory finds them at once.
fn in_memory(request: &Request) -> Result<Option<Outcome>> {
    let (Request { puzzle, options, known, .. }, began) =
        (request, (Instant::now(), thread_seconds()));
    let RunOptions { depth, threads, memory, disk, time_limit, .. } = *options;
    let is_plain =
        *options == RunOptions { depth, threads, memory, disk, time_limit, ..Default::default() };
    if !is_plain || puzzle.max_depth().is_some() || request.model_bytes() > MOST_BYTES as u64 {
        return Ok(None);
    }
    let model = puzzle.model(false);
    let is_large = |positions: f64| positions * model.degree() > MOST_MOVES as f64;
    let is_all_small = model.total().map(|total| !is_large(total as f64));
    let search = small::search(&model, MOST_BYTES, MOST_MOVES);
    let Some(mut search) = search.filter(|_| depth.is_some() || is_all_small != Some(false)) else {
        return Ok(None);
    };
    let mut manifest = Manifest::new(Identity::new(puzzle.clone(), "memory"));
    while !manifest.exhausted && depth.is_none_or(|depth| manifest.layers.len() <= depth as usize) {
        let Some(layer) = search.next() else { return Ok(None) };
        manifest.exhausted = layer.is_empty();
        manifest.layers.extend((!layer.is_empty()).then_some(layer));
        if let (Some(depth), [_, _, .., before, last]) = (depth, &manifest.layers[..]) {
            // Growth slows, so a search is given up only if it would pass its limit by far.
            let growth = last.total() as f64 / before.total() as f64;
            let expected =
                last.total() as f64 * growth.powi(depth as i32 + 1 - manifest.layers.len() as i32);
            if is_all_small != Some(true) && is_large(expected / 10.0) {
                return Ok(None);
            }
        }
    }
    manifest.effort.wall_seconds = began.0.elapsed().as_secs_f64();
    manifest.effort.cpu_seconds = thread_seconds() - began.1;
    let mut outcome = Outcome::new(&manifest, depth, None);
    outcome.record.replace_terms(known.clone());
    let disagreements = outcome.record.disagreements(&catalogue::known(puzzle, known));
    disagreements
        .into_iter()
        .next()
        .map_or(Ok(Some(outcome)), |(_, problem)| Err(RunError::disagreement(problem)))
}
