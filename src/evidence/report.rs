//! The terms of a run as plain data, for `--json` and for other languages.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::verify::{Confirmation, TermReport, Verified};
use crate::config::TermStatus;
use crate::run::Outcome;

/// One term, who had it before, and what confirms it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Term {
    /// The term's index.
    pub n: usize,
    /// The term's value.
    pub count: u64,
    /// Who had the term before.
    pub status: TermStatus,
    /// The status in words, which say what is known of a term that no source has.
    pub standing: String,
    /// Whether an independent count agrees with the term, and nothing disagrees.
    pub confirmed: bool,
    /// What confirms the term, in words.
    pub verdict: String,
}

impl Term {
    /// The terms from a(`first`) on.
    pub(super) fn list(first: usize, reports: &[TermReport]) -> Vec<Self> {
        let term = |(n, it): (usize, &TermReport)| {
            let (standing, confirmed, verdict) =
                (it.standing.clone(), it.is_confirmed(), it.verdict());
            Self { n, count: it.count, status: it.status, standing, confirmed, verdict }
        };
        (first..).zip(reports).map(term).collect()
    }
}

/// What `run --json` prints.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RunReport {
    /// The A-number, if there is one.
    pub sequence: Option<String>,
    /// The puzzle in words.
    pub puzzle: String,
    /// The engine, or `memory` for a tiny puzzle that needed none.
    pub engine: String,
    /// The run directory, if one is kept.
    pub dir: Option<String>,
    /// The terms from a(0).
    pub terms: Vec<u64>,
    /// Whether the terms are all the layers that there are.
    pub complete: bool,
    /// The time on the clock, over all starts of the run.
    pub seconds: f64,
    /// The processor time, over all starts of the run.
    pub cpu_seconds: f64,
    /// What this run alone can say of each term.
    pub verdicts: Vec<Term>,
}

impl From<Outcome> for RunReport {
    fn from(Outcome { terms, dir, record }: Outcome) -> Self {
        let known = record.all_known();
        let reports = record.counts.iter().take(terms.len()).map(|layer| {
            let confirmations =
                Vec::from_iter(layer.double_checked.then_some(Confirmation::DoubleCheck));
            TermReport::new(layer.n, layer.count, &known, confirmations, false)
        });
        Self {
            verdicts: Term::list(0, &Vec::from_iter(reports)),
            sequence: record.sequence.map(String::from),
            puzzle: record.config.puzzle.to_string(),
            complete: record.complete && terms.len() == record.counts.len(),
            engine: record.config.engine,
            dir: dir.as_deref().map(text),
            seconds: record.time.wall_seconds,
            cpu_seconds: record.time.cpu_seconds,
            terms,
        }
    }
}

/// What `verify --json` prints of one sequence.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct VerifyReport {
    /// The A-number, if there is one.
    pub sequence: Option<String>,
    /// The A-number and the puzzle, in words.
    pub title: String,
    /// The path of each run, and what was checked.
    pub runs: indexmap::IndexMap<String, Vec<String>>,
    /// The terms, as far as any run counted.
    pub terms: Vec<u64>,
    /// The verdict on each term.
    pub verdicts: Vec<Term>,
    /// Everything that disagrees.
    pub disagreements: Vec<String>,
}

impl From<&Verified> for VerifyReport {
    fn from(Verified { title, runs, report }: &Verified) -> Self {
        Self {
            sequence: report.id.map(String::from),
            title: title.clone(),
            runs: runs.iter().map(|(path, findings)| (text(path), findings.clone())).collect(),
            terms: report.terms.iter().map(|term| term.count).collect(),
            verdicts: Term::list(report.first, &report.terms),
            disagreements: report.disagreements.clone(),
        }
    }
}

/// JSON has only Unicode, and a path may have other bytes.
fn text(path: &Path) -> String {
    path.display().to_string()
}
