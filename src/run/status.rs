//! How far runs have got, as `status --json` prints it.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::rows::RowRecord;
use super::{Evidence, Machine, Planner, Request, Survey};
use crate::config::{Known, RunOptions};
use crate::engine::product;
use crate::store::{Manifest, StepProgress};

/// The first of these that any run is in stands for several.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Running,
    Stopped,
    #[default]
    Done,
}

/// The state of a run, or of several.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Status {
    pub state: State,
    pub terms: Vec<u64>,
    /// How much of the current layer is done, and the time until it all is.
    pub fraction: f64,
    pub seconds_left: Option<f64>,
    /// What it is doing, such as `depth 17: merging`.
    pub step: Option<String>,
    sequence: String,
    path: PathBuf,
    disagreement: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    runs: Vec<Status>,
}

impl Status {
    pub fn of_run(run: &Evidence) -> Self {
        let disagreement = run.record.check().err().map(|error| error.to_string());
        let current = run.directory.as_ref().map(|dir| (dir.is_live(), dir.current()));
        let (state, progress) = match current {
            Some((true, manifest)) => (State::Running, progress(&run.path, manifest)),
            Some((_, manifest)) if !manifest.finished => {
                (State::Stopped, progress(&run.path, manifest))
            }
            _ if disagreement.is_some() => (State::Stopped, None),
            _ => (State::Done, None),
        };
        let (terms, sequence, path) =
            (run.record.terms(), run.record.sequence_name(), run.path.clone());
        Self { terms, sequence, path, disagreement, ..Self::new(state, progress) }
    }

    pub fn of_rows(rows: &RowRecord) -> Self {
        let disagreement = rows.check(&Known::default()).err();
        let state = match rows.progress.is_some() || disagreement.is_some() {
            _ if rows.is_live() => State::Running,
            true => State::Stopped,
            false => State::Done,
        };
        let (terms, sequence, path) =
            (rows.terms(usize::MAX), rows.transposition.to_string(), rows.path.clone());
        Self { terms, sequence, path, disagreement, ..Self::new(state, rows.progress.clone()) }
    }

    /// That of the least finished run, or the deepest of those, with all the runs if there are several.
    pub fn of_all(survey: &Survey) -> Self {
        let rows = survey.transpositions.iter().map(Self::of_rows);
        let runs: Vec<_> = survey.runs.iter().map(Self::of_run).chain(rows).collect();
        let first = runs.iter().min_by_key(|run| (run.state, !run.terms.len())).cloned();
        let mut all = first.unwrap_or_else(|| Self::new(State::Done, None));
        if all.state == State::Done && survey.plans.iter().any(|(_, plan)| !plan.is_done()) {
            let left = survey.plans.iter().map(|(_, plan)| plan.seconds_left).sum();
            (all.state, all.fraction, all.seconds_left) = (State::Stopped, 0.0, Some(left));
        }
        Self { runs: if runs.len() > 1 { runs } else { Vec::new() }, ..all }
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

/// A run's progress in its layer. Where it has measured no time, that comes from the forecast.
fn progress(dir: &Path, manifest: Manifest) -> Option<StepProgress> {
    let depth =
        product::next_depths(&manifest).map_or(manifest.layers.len() as u32, |it| *it.end());
    let unbegun =
        StepProgress { step: format!("depth {depth}"), fraction: 0.0, seconds_left: None };
    let mut progress = manifest.progress.clone().unwrap_or(unbegun);
    progress.seconds_left = progress.seconds_left.or_else(|| {
        let request = Request::of_run(dir, RunOptions::default()).ok()?;
        Planner::quick(&request, &Machine::detect()).seconds_left(&manifest, Some(depth))
    });
    Some(progress)
}
