//! Checking runs against the known terms, against each other and against their files.

mod end_cells;
mod files;
mod sequences;

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use itertools::Itertools;

use files::check_files;
pub use sequences::{Confirmation, SequenceReport, TermReport, cross_check};

use super::samples::check_samples;
use super::{Evidence, Survey};
use crate::config::{ANumber, EntryCopy, Known, RunOptions, read_text};
use crate::engine::{self, EngineKind, Recomputed};
use crate::error::{Partial, Result, RunError, refuse};
use crate::job::{Control, JobError, Machine};
use crate::notation::figures::plural;
use crate::notation::units::{parse_fraction, parse_size, parse_threads};
use crate::run::{Budget, Record};
use crate::solve::{self, SolveError, Solver, Stopped};
use crate::store::RunDirectory;

/// What to check besides the runs' own files and terms.
#[derive(Debug, Clone, Default, Args)]
pub struct VerifyOptions {
    /// Also compare with this b-file. With several sequences, repeat it, with names like b090573.txt
    #[arg(long, value_name = "BFILE", value_hint = ValueHint::FilePath)]
    pub against: Vec<PathBuf>,
    /// Redo this fraction of each product run's tasks, such as 2%, with other tuning
    #[arg(long, value_name = "FRACTION", value_parser = parse_fraction)]
    pub recompute: Option<f64>,
    /// Solve the positions that `run --sample` kept, and check that each lies at its layer's depth
    #[arg(long)]
    pub solve: bool,
    /// How many threads recompute (default: all that the process may use)
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<usize>,
    /// The most memory to recompute or solve with (default: three quarters of what is available)
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
}

/// What `verify` found of one sequence.
#[derive(Debug, Clone)]
pub struct Verified {
    /// The A-number and the puzzle.
    pub title: String,
    /// Each run, with what it is and what was checked, in a few phrases.
    pub runs: Vec<(PathBuf, Vec<String>)>,
    /// The verdict on each term, and all that disagrees.
    pub report: SequenceReport,
}

/// Checks runs against their hashes, the known terms and each other. Any disagreement is an error.
pub fn verify(
    paths: &[PathBuf],
    options: &VerifyOptions,
    control: &mut Control,
) -> Result<Vec<Verified>, Partial<Vec<Verified>>> {
    let (Survey { runs, .. }, unread) = Survey::noted(paths, control);
    if paths.is_empty() {
        refuse!("name a run to verify");
    } else if runs.is_empty() {
        return Partial::unless(Vec::new(), unread);
    } else if options.recompute.is_some() && !runs.iter().any(|run| with_tasks(run).is_some()) {
        refuse!("--recompute needs the directory of a product run");
    } else if options.solve && runs.iter().all(|run| run.record.config.sample.is_none()) {
        refuse!("--solve needs a run that was counted with --sample K");
    }
    let b_files: Vec<_> = options.against.iter().map(|path| b_file(path, &runs)).try_collect()?;
    let against = |record: &Record| {
        let applying = b_files.iter().filter(|(id, _)| id.is_none() || *id == record.sequence);
        applying.fold(Known::default(), |known, (_, b_file)| known.with(b_file))
    };
    let mut all = Vec::new();
    for mut report in cross_check(&runs, &against) {
        let title = runs[report.runs[0]].record.title(report.id, &report.puzzle);
        let inspect =
            |&run: &usize| inspect(&runs[run], options, &mut report.disagreements, control);
        all.push(Verified { title, runs: report.runs.iter().map(inspect).try_collect()?, report });
    }
    let count: usize = all.iter().map(|it| it.report.disagreements.len()).sum();
    if count == 0 {
        return Partial::unless(all, unread);
    }
    unread.iter().for_each(|error| control.note(format_args!("slidecount: {error}")));
    let error = RunError::disagreement(format_args!("found {}", plural(count, "disagreement")));
    let is_kept = runs.iter().any(|run| run.record.check().is_err());
    Err(Partial { found: all, error: if is_kept { error.with_remedy() } else { error } })
}

/// The terms of a b-file. If the runs are of several sequences, also the b-file's A-number.
fn b_file(path: &Path, runs: &[Evidence]) -> Result<(Option<ANumber>, Known)> {
    let sequence = |Evidence { record, .. }: &Evidence| {
        (record.config.puzzle.canonical_form(), record.own_name())
    };
    let text = read_text(path)?;
    let named = EntryCopy::number_in(&text).or(ANumber::of_b_file(path));
    let (id, run) = match runs.iter().find(|run| named.is_some() && run.record.sequence == named) {
        _ if runs.iter().map(sequence).all_equal() => (None, &runs[0]),
        Some(run) => (named, run),
        None => refuse!(
            "which of these sequences is {} for? Name it as the OEIS does, like b090573.txt",
            path.display()
        ),
    };
    Ok((id, Known::parse(&text, path, run.record.first())?))
}

/// The directory of a run that keeps the count of each task.
fn with_tasks(run: &Evidence) -> Option<&RunDirectory> {
    run.directory.as_ref().filter(|_| run.record.engine().is_some_and(EngineKind::has_routes))
}

/// Checks what only a run's own directory can show, and says what the run is.
fn inspect(
    run: &Evidence,
    options: &VerifyOptions,
    disagreements: &mut Vec<String>,
    control: &mut Control,
) -> Result<(PathBuf, Vec<String>)> {
    let (Evidence { record, directory, .. }, path) = (run, run.path.display());
    let mut findings = Vec::from_iter(record.engine().map(|engine| format!("{engine} engine")));
    findings.push(run.share().map_or_else(|| record.extent(), |part| format!("share {part}")));
    let files = directory.as_ref().map(check_files).transpose()?.unwrap_or_default();
    let counts = [(files.intact, "intact"), (files.unavailable, "on other hosts or just replaced")];
    for (count, condition) in counts.into_iter().filter(|it| it.0 > 0) {
        findings.push(format!("{} {condition}", plural(count, "file")));
    }
    let advice = "a resume with work to do repairs it, and `slidecount clean` drops it";
    disagreements.extend(files.damage.iter().map(|damage| format!("{damage}; {advice}")));
    let VerifyOptions { threads, memory, .. } = *options;
    if options.solve && record.config.sample.is_some() {
        let mut solver = Solver::new(solve::Options { memory, ..Default::default() });
        let (solved, problems) = check_samples(record, &mut solver, &control.stop)?;
        findings.push(format!("{} solved", plural(solved, "position")));
        disagreements.extend(problems.iter().map(|problem| format!("{path}: {problem}")));
    }
    if let Some((dir, fraction)) = with_tasks(run).zip(options.recompute) {
        control.note(format_args!("recomputing a sample of {path}"));
        let asked = RunOptions { threads, memory, ..Default::default() };
        let Budget { threads, memory, .. } = Budget::new(&asked, &Machine::detect(), dir.path())?;
        match engine::recompute(dir.manifest(), fraction, threads, memory, &control.stop) {
            Ok(Recomputed { tasks, of }) => {
                findings.push(format!("{tasks} of {of} tasks recomputed"))
            }
            Err(JobError::Disagreement(problem)) => {
                if let Err(error) = dir.save_disagreement(&problem) {
                    control.note(format_args!("warning: the run will not remember this: {error}"));
                }
                disagreements.push(format!("{path}: {problem}"));
            }
            // There is no checkpoint to speak of.
            Err(JobError::Stopped) => return Err(SolveError::Stopped(Stopped).into()),
            Err(error) => return Err(error.into()),
        }
    }
    Ok((run.path.clone(), findings))
}
