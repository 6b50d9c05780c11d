//! The list of workloads.

use std::path::{Path, PathBuf, absolute};

use anyhow::Result;
use serde::Deserialize;

use crate::Options;
use crate::peers::Peer;

/// One command to time.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workload {
    /// The heading of the workload's table.
    pub group: String,
    pub name: String,
    /// The arguments of `run`, or of `solve` if there are `positions`.
    arguments: String,
    /// A puzzle file in the shared folder.
    file: Option<PathBuf>,
    /// Korf's positions in the shared folder.
    pub positions: Option<PathBuf>,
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
    let (shared, word) = (absolute(&options.shared)?, options.word.as_deref().unwrap_or(""));
    let mut workloads = toml::from_str::<List>(include_str!("workloads.toml"))?.workload;
    workloads.retain_mut(|workload| {
        let is_chosen = workload.name.contains(word) || workload.group.contains(word);
        let mut files = workload.file.iter_mut().chain(&mut workload.positions);
        is_chosen && files.all(|file| find(&shared, file))
    });
    Ok(workloads)
}

/// Makes `file` a path within `shared`, and says whether the file is there.
pub fn find(shared: &Path, file: &mut PathBuf) -> bool {
    *file = shared.join(&file);
    if !file.exists() {
        eprintln!("skipped: there is no {}", file.display());
    }
    file.exists()
}
