//! How far runs and campaigns have got.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::campaign::SavedPlan;
use super::verify::{TermReport, cross_check};
use super::{Evidence, Survey};
use crate::Partial;
use crate::config::{Known, RunOptions};
use crate::engine;
use crate::job::{Control, Machine};
use crate::run::Request;
use crate::run::plan::Planner;
use crate::store::{Manifest, RunDirectory, StepProgress};

/// Whether a run is at work. Several runs together have the first state that any of them is in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// A process is at work on the run.
    Running,
    /// The run has work left, or a disagreement.
    Stopped,
    /// The run has done all that it was asked.
    #[default]
    Done,
}

/// The state of a run.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Whether the run is at work.
    pub state: State,
    /// The terms so far.
    pub terms: Vec<u64>,
    /// How much of the current layer is done.
    pub fraction: f64,
    /// The time until all of that layer is done.
    pub seconds_left: Option<f64>,
    /// What the run is doing, such as `depth 17: merging`.
    pub step: Option<String>,
    /// The A-number, or else the name of the puzzle.
    pub sequence: String,
    /// The directory or the record.
    pub path: PathBuf,
    /// The first disagreement, if there is any.
    pub disagreement: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    runs: Vec<Status>,
}

/// The runs and the campaigns at some paths.
#[derive(Debug, Default)]
pub struct Overview {
    /// Each run with its state, and with the verdicts that all runs together give its terms.
    pub runs: Vec<(Evidence, Status, Vec<TermReport>)>,
    /// The directory and the plan of each sequence that `extend` works on.
    pub plans: Vec<(PathBuf, SavedPlan)>,
}

/// How far some runs have got, even while they are running. A run that cannot be read hides no other.
#[expect(clippy::result_large_err, reason = "a command fails only once")]
pub fn status(paths: &[PathBuf], control: &mut Control) -> Result<Overview, Partial<Overview>> {
    let (Survey { runs, plans, .. }, unread) = Survey::noted(paths, control);
    let mut verdicts = vec![Vec::new(); runs.len()];
    for report in cross_check(&runs, &|_| Known::default()) {
        report.runs.iter().for_each(|&run| verdicts[run].clone_from(&report.terms));
    }
    let runs = runs.iter().zip(verdicts).map(|(run, terms)| (run.clone(), Status::of(run), terms));
    Partial::unless(Overview { runs: runs.collect(), plans }, unread)
}

impl Overview {
    /// The state of the least finished run, or of the deepest of those. Its JSON lists the runs if there are several.
    pub fn summary(&self) -> Status {
        let runs = Vec::from_iter(self.runs.iter().map(|run| run.1.clone()));
        let first = runs.iter().min_by_key(|run| (run.state, !run.terms.len())).cloned();
        let mut all = first.unwrap_or_else(|| Status::new(State::Done, None));
        if all.state == State::Done && self.plans.iter().any(|(_, plan)| !plan.is_done()) {
            let left = self.plans.iter().map(|(_, plan)| plan.seconds_left).sum();
            (all.state, all.fraction, all.seconds_left) = (State::Stopped, 0.0, Some(left));
        }
        Status { runs: if runs.len() > 1 { runs } else { Vec::new() }, ..all }
    }
}

impl Status {
    fn of(Evidence { path, record, directory }: &Evidence) -> Self {
        let disagreement = record.check().err().map(|error| error.to_string());
        let of_directory = |directory: &RunDirectory| {
            let (is_live, run) = (directory.is_live(), directory.current());
            (is_live, (is_live || !run.finished).then(|| progress(path, run)))
        };
        let (is_live, progress) =
            directory.as_ref().map_or_else(|| record.progress(), of_directory);
        let state = match progress.is_some() || disagreement.is_some() {
            _ if is_live => State::Running,
            true => State::Stopped,
            false => State::Done,
        };
        let (terms, sequence, path) = (record.terms(), record.sequence_name(), path.clone());
        Self { terms, sequence, path, disagreement, ..Self::new(state, progress) }
    }

    fn new(state: State, progress: Option<StepProgress>) -> Self {
        match progress {
            Some(StepProgress { step, fraction, seconds_left }) => {
                Self { state, fraction, seconds_left, step: Some(step), ..Self::default() }
            }
            None if state == State::Done => {
                Self { fraction: 1.0, seconds_left: Some(0.0), ..Self::default() }
            }
            None => Self { state, ..Self::default() },
        }
    }
}

/// A run's progress in its layer. If the run has measured no time, the forecast gives the time left.
fn progress(dir: &Path, manifest: Manifest) -> StepProgress {
    let depth = engine::next_depths(&manifest).map_or(manifest.layers.len() as u32, |it| *it.end());
    let unbegun =
        StepProgress { step: format!("depth {depth}"), fraction: 0.0, seconds_left: None };
    let mut progress = manifest.progress.clone().unwrap_or(unbegun);
    progress.seconds_left = progress.seconds_left.or_else(|| {
        let request = Request::of_run(dir, RunOptions::default()).ok()?;
        Planner::quick(&request, &Machine::detect()).seconds_left(&manifest, Some(depth))
    });
    progress
}
