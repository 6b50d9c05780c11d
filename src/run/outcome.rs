//! A whole run, with the notes before and after it.

use std::path::{Path, PathBuf};

use super::outputs::write_output;
use super::{Record, Request, Run, Target, on_rank_0};
use crate::cluster::FaultKind;
use crate::config::{Known, RunOptions};
use crate::engine::{self, Share};
use crate::error::{Result, RunError};
use crate::job::{Control, Machine};
use crate::notation::figures::{self, seconds, shell_word};
use crate::puzzle::{Names, Puzzle};
use crate::solve::reading::PositionsFile;
use crate::store::{Manifest, RunDirectory};

/// What a run has found.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Outcome {
    /// The terms a(0), a(1), ..., up to the depth asked for. A share has none.
    pub terms: Vec<u64>,
    /// The run directory, unless the run kept none.
    pub dir: Option<PathBuf>,
    /// All that the run has counted, and how.
    pub record: Record,
}

/// Counts the layers of a puzzle in a run directory, or goes on from the checkpoint there. Each term is
/// compared with the known terms. Every rank calls this function.
pub fn run(
    target: impl Into<Target>,
    options: RunOptions,
    control: &mut Control,
) -> Result<Outcome> {
    run_prepared(|machine| Run::prepare(target.into().request(options, true)?.0, machine), control)
}

/// Does the run that `prepare` gives on rank 0, on all ranks.
pub fn run_prepared(
    prepare: impl FnOnce(&Machine) -> Result<Run>,
    control: &mut Control,
) -> Result<Outcome> {
    let machine = Machine::of_rank(&control.cluster)?;
    let run = on_rank_0(&control.cluster, || prepare(&machine))?;
    let (request @ Request { options, .. }, dir) = (&run.request, run.dir());
    // If there is no budget, executing the run says why.
    let budget =
        run.budget(&machine).map(|it| format!(", with {}", it.describe(options, &machine)));
    let title = run.known.titled(request.identity(run.engine));
    control.note(format_args!("{title}\nin {}{}", dir.display(), budget.unwrap_or_default()));
    control.note_each(run.notes());
    let again = format!("run the same command again, or `slidecount resume {}`", shell_word(&dir));
    let advise = |error: RunError| {
        let error =
            error.with_remedy().advising(FaultKind::Stopped, format!("; to go on, {again}"));
        error.advising(FaultKind::NoDisk, format!(". The checkpoint is intact: then {again}"))
    };
    let result = run.execute(&machine, &control.cluster, &control.stop, &mut *control.observer);
    let manifest = result.map_err(advise)?;
    let outcome = Outcome::new(&manifest, options.depth, Some(&dir));
    control.note_each(outcome.summary(&manifest, &run.known, &run.how_to_confirm()));
    if let Some(file) = options.antipodes.as_ref().filter(|_| control.cluster.rank() == 0) {
        let lines: String = outcome.antipodes()?.into_iter().map(|line| line + "\n").collect();
        write_output(file, &(PositionsFile::header_of(&request.puzzle) + &lines))?;
        control.note(format_args!("wrote the farthest positions to {}", file.display()));
    }
    Ok(outcome)
}

impl Outcome {
    pub(crate) fn new(manifest: &Manifest, depth: Option<u32>, dir: Option<&Path>) -> Self {
        let mut terms = manifest.terms();
        terms.truncate(depth.map_or(usize::MAX, |depth| depth as usize + 1));
        Self { terms, dir: dir.map(Path::to_owned), record: Record::of(manifest) }
    }

    /// The farthest positions of a complete search, as `solve` reads them.
    pub fn antipodes(&self) -> Result<Vec<String>> {
        let run = RunDirectory::open(self.dir.as_deref().unwrap_or("".as_ref()))?;
        let positions = engine::antipodes(&run).map_err(|it| RunError::Refused(it.to_string()))?;
        let names = Names::new(&self.record.config.puzzle);
        Ok(positions.iter().map(|labels| names.write(labels)).collect())
    }

    /// What the terms amount to, with the `advice` if some term is unconfirmed.
    pub(crate) fn summary(&self, manifest: &Manifest, known: &Known, advice: &str) -> Vec<String> {
        let [wall, cpu] = [manifest.effort.wall_seconds, manifest.effort.cpu_seconds].map(seconds);
        let mut lines = vec![format!("done in {wall}, with {cpu} of processor time")];
        if let Some(part) = Share::of(&manifest.identity) {
            lines.push(format!(
                "share {part} has no terms of its own; `slidecount merge` adds the shares"
            ));
            return lines;
        }
        let (count, checked) = (self.terms.len(), engine::double_checked(manifest));
        if manifest.exhausted && count == manifest.layers.len() {
            lines.push(complete_table(&self.terms, &manifest.identity.puzzle));
        }
        if known.sources.is_empty() {
            lines.push("no known terms are at hand to compare with".into());
        }
        let verdicts = (0..count).map(|n| Some(verdict(known, n, n < checked)));
        lines.extend(figures::stretches(0, verdicts));
        if (checked..count).any(|n| known.term(n).is_none()) {
            lines.push(format!("to confirm them: {advice}"));
        }
        lines
    }
}

fn complete_table(terms: &[u64], puzzle: &Puzzle) -> String {
    let total = terms.iter().copied().map(u128::from).sum();
    let radius = terms.len().saturating_sub(1);
    let (n, widest) = terms.iter().enumerate().rev().max_by_key(|it| it.1).unwrap_or((0, &0));
    let is_known = puzzle.known_total() == Some(total);
    let source = is_known.then(|| format!(", which is {}", puzzle.source_of_total()));
    let sizes = format!("radius {radius}, widest layer a({n}) = {widest}, total {total}");
    format!("the search is complete: {sizes}{}", source.unwrap_or_default())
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
