//! Checking a run directory's files against their hashes.

use rayon::prelude::*;

use crate::store::{RunDirectory, StoreError, metadata};

/// The condition of the files that a checkpoint names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileCheck {
    /// How many match their hashes.
    pub intact: usize,
    /// How many could not be read: they are on another host, or a live run has replaced them.
    pub unavailable: usize,
    /// What is wrong with each of the rest.
    pub damage: Vec<String>,
}

/// Reads every file of the run's checkpoint, and both copies of its manifest.
pub fn check_files(run: &RunDirectory) -> Result<FileCheck, StoreError> {
    let mut check = FileCheck::default();
    let manifests = run.damaged_manifests().into_iter();
    check.damage.extend(manifests.map(|path| format!("{} is damaged", path.display())));
    let files = run.manifest().files.par_iter();
    let results: Vec<_> = files.map(|file| run.open_file(file)?.verify()).collect();
    let may_lack_files = run.is_live()
        || !run.has_all_rank_dirs()
        || RunDirectory::open(run.path())?.manifest().generation != run.manifest().generation;
    for result in results {
        match result {
            Ok(()) => check.intact += 1,
            Err(StoreError::Damaged { path, .. })
                if may_lack_files && metadata(&path)?.is_none() =>
            {
                check.unavailable += 1;
            }
            Err(damage @ StoreError::Damaged { .. }) => check.damage.push(damage.to_string()),
            Err(error) => return Err(error),
        }
    }
    Ok(check)
}
