//! The list of workloads.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use crate::Options;
use crate::peers::Peer;
use crate::positions::Positions;

/// One command to time.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workload {
    /// The heading of the workload's table.
    pub group: String,
    pub name: String,
    /// The arguments of `run`, or of `solve` if there are `positions`.
    arguments: String,
    /// A puzzle file in the project, or in a folder of `--files`.
    pub file: Option<PathBuf>,
    pub positions: Option<Positions>,
    /// Whether a first run, which is not timed, builds the solver's tables.
    #[serde(default)]
    pub cached: bool,
    /// Whether to time MPI ranks beside threads.
    #[serde(default)]
    pub ranks: bool,
    pub peer: Option<Peer>,
}

#[derive(Deserialize)]
struct List {
    workload: Vec<Workload>,
}

impl Workload {
    /// The arguments that name the puzzle and the depth.
    pub fn arguments(&self) -> Result<Vec<String>> {
        let file = self.file.iter().map(|file| file.display().to_string());
        Ok(file.chain(shell_words::split(&self.arguments)?).collect())
    }
}

/// The workloads that the options choose and whose files are there, with absolute paths.
pub fn chosen(options: &Options) -> Result<Vec<Workload>> {
    let word = options.word.as_deref().unwrap_or("");
    let mut workloads = toml::from_str::<List>(include_str!("workloads.toml"))?.workload;
    workloads.retain_mut(|workload| {
        let is_chosen = workload.name.contains(word) || workload.group.contains(word);
        let korf = if let Some(Positions::Korf(file)) = &mut workload.positions {
            Some(file)
        } else {
            None
        };
        let mut files = workload.file.iter_mut().chain(korf);
        is_chosen && files.all(|file| find(file, options).map(|found| *file = found).is_some())
    });
    Ok(workloads)
}

/// The absolute path of a file in one of the folders of `--files`, or in the project.
pub fn find(file: &Path, options: &Options) -> Option<PathBuf> {
    let mut folders =
        options.files.iter().map(PathBuf::as_path).chain([Path::new(env!("CARGO_MANIFEST_DIR"))]);
    let found = folders.find_map(|folder| folder.join(file).canonicalize().ok());
    if found.is_none() {
        eprintln!("skipped: no folder of --files has {}", file.display());
    }
    found
}
