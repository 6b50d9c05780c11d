//! What a run directory remembers of who ran it, and how.

use std::mem;
use std::path::{PathBuf, absolute};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Budget, Record, Request};
use crate::config::{Known, RunOptions};
use crate::job::Machine;
use crate::store::Manifest;

/// The `request` of a manifest. The build, the machine and the budget are those of the latest start
/// that had anything to count.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Provenance {
    pub version: String,
    pub commit: String,
    /// Other builds that did some of the work.
    pub other_commits: Vec<String>,
    /// When the run first started.
    pub started: String,
    pub machine: Machine,
    /// Other processors that did some of the work.
    pub other_processors: Vec<String>,
    pub threads: usize,
    pub memory: u64,
    /// How many shares were merged, if the run is a merge.
    pub shares: Option<usize>,
    /// What `resume` starts from.
    pub options: RunOptions,
    /// The terms of the user's own config.
    pub known: Known,
    /// The terms of `--against`, kept in case the file goes away.
    pub against: Known,
    /// The record of `--first-count`, kept in case the file goes away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_count: Option<Record>,
}

impl Provenance {
    /// The provenance in a manifest; all empty if only the driver wrote the manifest.
    pub fn of(manifest: &Manifest) -> Self {
        Self::deserialize(&manifest.request).unwrap_or_default()
    }

    /// The provenance of a start that is about to happen.
    pub fn now(request: &Request, against: &Known, machine: &Machine, budget: &Budget) -> Self {
        // A resume may come from another working directory, and JSON holds only Unicode.
        let is_unicode = |path: &PathBuf| path.to_str().is_some();
        let to_store = |path: &Option<PathBuf>| absolute(path.as_ref()?).ok().filter(is_unicode);
        let options = &request.options;
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            commit: env!("SLIDECOUNT_COMMIT").into(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            machine: machine.clone(),
            threads: budget.threads,
            memory: budget.memory,
            options: RunOptions {
                dir: None,
                time_limit: None,
                first_count: None,
                against: to_store(&options.against),
                antipodes: to_store(&options.antipodes),
                ..options.clone()
            },
            known: request.known.clone(),
            against: against.clone(),
            first_count: request.first_count.clone(),
            ..Self::default()
        }
    }

    /// For a start with nothing to count: keeps the new options and terms, and takes the rest from `earlier`.
    pub fn counted_by(self, earlier: Self) -> Self {
        let Self { options, known, against, first_count, .. } = self;
        Self { options, known, against, first_count, ..earlier }
    }

    /// Takes in the user's terms of another run.
    pub fn add_terms_of(&mut self, other: &Self) {
        self.known = mem::take(&mut self.known).with(&other.known);
        self.against = mem::take(&mut self.against).with(&other.against);
    }

    /// With the builds, the processors and the first start of an earlier time slice, or of another share.
    pub fn with_history(mut self, other: Self) -> Self {
        let commits = other.other_commits.into_iter().chain([other.commit]);
        add_others(&mut self.other_commits, commits, &self.commit);
        if !other.started.is_empty() && other.started < self.started {
            self.started = other.started;
        }
        self.with_processors(other.other_processors.into_iter().chain([other.machine.processor]))
    }

    /// With more processors that did some of the work.
    pub fn with_processors(mut self, processors: impl IntoIterator<Item = String>) -> Self {
        add_others(&mut self.other_processors, processors, &self.machine.processor);
        self
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// Adds `more` to `others`, which stay sorted and distinct, and never hold `own`.
fn add_others(others: &mut Vec<String>, more: impl IntoIterator<Item = String>, own: &str) {
    others.extend(more);
    others.retain(|name| !name.is_empty() && name != own);
    others.sort();
    others.dedup();
}
