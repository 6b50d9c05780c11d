//! A whole run, with the notes before and after it.

use std::path::{Path, PathBuf};

use super::outputs::write_output;
use super::{Record, Request, Run, Target, on_rank_0};
use crate::RunError;
use crate::cluster::FaultKind;
use crate::config::{Known, RunOptions};
use crate::engine::{self, Share};
use crate::job::{Control, Machine};
use crate::notation::figures::{self, seconds, shell_word};
use crate::puzzle::{Names, Puzzle};
use crate::solve::reading::PositionsFile;
use crate::store::{Manifest, RunDirectory, StoreError};

/// What a run has found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// The terms a(0), a(1), ..., up to the depth asked for. A share has none.
    pub terms: Vec<u64>,
    /// The run directory, unless the run is a merge that was given none.
    pub dir: Option<PathBuf>,
    /// All that the run has counted, and how.
    pub record: Record,
}

/// Counts the layers of a puzzle in a run directory, or goes on from the checkpoint there. Each term is
/// compared with the known terms. Every rank calls it.
pub fn run(
    target: impl Into<Target>,
    options: RunOptions,
    control: &mut Control,
) -> Result<Outcome, RunError> {
    run_prepared(|machine| Run::prepare(target.into().request(options, true)?.0, machine), control)
}

/// The terms a(0), a(1), ... of `puzzle`, up to `depth` or to the end.
///
/// It takes the fastest engine and the default budgets, and works in a temporary directory. A long
/// search wants [`run`](fn@run), which can be stopped and resumed.
pub fn count(puzzle: &Puzzle, depth: Option<u32>) -> Result<Vec<u64>, RunError> {
    Ok(run_once(puzzle, RunOptions { depth, ..RunOptions::default() }, &mut Control::default())?
        .terms)
}

/// A run in a temporary directory.
pub fn run_once(
    puzzle: &Puzzle,
    options: RunOptions,
    control: &mut Control,
) -> Result<Outcome, RunError> {
    let dir = tempfile::tempdir().map_err(StoreError::at(&std::env::temp_dir()))?;
    run(puzzle.clone(), RunOptions { dir: Some(dir.path().into()), ..options }, control)
}

/// Does the run that `prepare` gives on rank 0, on all ranks.
pub fn run_prepared(
    prepare: impl FnOnce(&Machine) -> Result<Run, RunError>,
    control: &mut Control,
) -> Result<Outcome, RunError> {
    let machine = Machine::of_rank(&control.cluster)?;
    let run = on_rank_0(&control.cluster, || prepare(&machine))?;
    let (request @ Request { options, .. }, dir) = (&run.request, run.dir());
    // If there is no budget, executing the run says why.
    let budget =
        run.budget(&machine).map(|it| format!(", with {}", it.describe(options, &machine)));
    let title = run.known.titled(request.identity(run.engine));
    control.note(format_args!("{title}\nin {}{}", dir.display(), budget.unwrap_or_default()));
    run.notes().iter().for_each(|note| control.note(note));
    let again = format!("run the same command again, or `slidecount resume {}`", shell_word(&dir));
    let advise = |error: RunError| {
        let error =
            error.with_remedy().advising(FaultKind::Stopped, format!("; to go on, {again}"));
        error.advising(FaultKind::NoDisk, format!(". The checkpoint is intact: then {again}"))
    };
    let manifest = run
        .execute(&machine, &control.cluster, &control.stop, &mut *control.observer)
        .map_err(advise)?;
    let outcome = Outcome::new(&manifest, options.depth, Some(&dir));
    outcome
        .summary(&manifest, &run.known, &run.how_to_confirm())
        .iter()
        .for_each(|line| control.note(line));
    if let Some(file) = options.antipodes.as_ref().filter(|_| control.cluster.rank() == 0) {
        let lines: String = outcome.antipodes()?.into_iter().map(|line| line + "\n").collect();
        write_output(file, &(PositionsFile::header_of(&request.puzzle) + &lines))?;
        control.note(format_args!("wrote the farthest positions to {}", file.display()));
    }
    Ok(outcome)
}

impl Outcome {
    pub(crate) fn new(manifest: &Manifest, depth: Option<u32>, dir: Option<&Path>) -> Self {
        let terms =
            manifest.terms().into_iter().take(depth.map_or(usize::MAX, |it| it as usize + 1));
        Self { terms: terms.collect(), dir: dir.map(Path::to_owned), record: Record::of(manifest) }
    }

    /// The farthest positions of a complete search, as `solve` reads them.
    pub fn antipodes(&self) -> Result<Vec<String>, RunError> {
        let run = RunDirectory::open(self.dir.as_deref().unwrap_or("".as_ref()))?;
        let positions = engine::antipodes(&run).map_err(|it| RunError::Refused(it.to_string()))?;
        let names = Names::new(&self.record.config.puzzle);
        Ok(positions.iter().map(|labels| names.write(labels)).collect())
    }

    /// What the terms amount to, and the `advice` for those that nothing confirms.
    pub(crate) fn summary(&self, manifest: &Manifest, known: &Known, advice: &str) -> Vec<String> {
        let [wall, cpu] = [manifest.effort.wall_seconds, manifest.effort.cpu_seconds].map(seconds);
        let (mut lines, count) =
            (vec![format!("done in {wall}, with {cpu} of processor time")], self.terms.len());
        if let Some(part) = Share::of(&manifest.identity) {
            lines.push(format!(
                "share {part} has no terms of its own; `slidecount merge` adds the shares"
            ));
            return lines;
        }
        let is_complete = manifest.exhausted && count == manifest.layers.len();
        lines.extend(is_complete.then(|| complete_table(&self.terms, &manifest.identity.puzzle)));
        lines.extend(
            known.sources.is_empty().then(|| "no known terms are at hand to compare with".into()),
        );
        let checked = engine::double_checked(manifest);
        lines.extend(figures::stretches(
            0,
            (0..count).map(|n| Some(verdict(known, n, n < checked))),
        ));
        lines.extend(
            (checked..count)
                .any(|n| known.term(n).is_none())
                .then(|| format!("to confirm them: {advice}")),
        );
        lines
    }
}

fn complete_table(terms: &[u64], puzzle: &Puzzle) -> String {
    let (total, radius) =
        (terms.iter().copied().map(u128::from).sum(), terms.len().saturating_sub(1));
    let (n, widest) = terms.iter().enumerate().rev().max_by_key(|it| it.1).unwrap_or((0, &0));
    let source = (puzzle.known_total() == Some(total))
        .then(|| format!(", which is {}", puzzle.source_of_total()));
    format!(
        "the search is complete: radius {radius}, widest layer a({n}) = {widest}, total {total}"
    ) + &source.unwrap_or_default()
}

/// What one run can say of a(`n`).
fn verdict(known: &Known, n: usize, is_double_checked: bool) -> String {
    let status = known.status_in_words(n);
    match (known.source_of_value(n).map(|source| &source.name), is_double_checked) {
        (Some(name), false) => format!("{status}, matching {name}"),
        (Some(name), true) => format!("{status}, matching {name}, and confirmed by double check"),
        (None, true) => format!("{status} and confirmed by double check"),
        (None, false) => format!("{status} and unconfirmed"),
    }
}
