//! The counts that a user points at: a run directory, a run record, or a folder of them.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Record, RunError};
use crate::store::{RunDirectory, StoreError};

/// One run's counts, and where they came from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Evidence {
    /// The directory or the file.
    pub path: PathBuf,
    /// The counts. A share has none.
    pub record: Record,
    /// The directory, unless there is only a record.
    pub directory: Option<RunDirectory>,
}

impl Evidence {
    /// The run directory or the run record at `path`.
    pub fn open(path: &Path) -> Result<Self, RunError> {
        let (record, directory) = if path.is_dir() {
            let directory = RunDirectory::open(path)?;
            (Record::of(directory.manifest()), Some(directory))
        } else {
            (Record::read(path)?, None)
        };
        Ok(Self { path: path.to_owned(), record, directory })
    }

    /// The runs at all of `paths`, each once. A folder that is no run stands for the runs and the
    /// `.json` records in it and below it.
    pub fn gather(paths: &[PathBuf]) -> Result<Vec<Self>, RunError> {
        Self::survey(paths).into_iter().collect()
    }

    /// Like [`Evidence::gather`], but a run that cannot be read does not hide the others.
    pub fn survey(paths: &[PathBuf]) -> Vec<Result<Self, RunError>> {
        let (mut all, mut seen) = (Vec::new(), Vec::new());
        for path in paths {
            let mut found = runs_within(path, MOST_LEVELS);
            if found.is_empty() {
                found.push(path.clone());
            }
            for path in found {
                let real = fs::canonicalize(&path).unwrap_or_else(|_| path.clone());
                if !seen.contains(&real) {
                    all.push(Self::open(&path));
                    seen.push(real);
                }
            }
        }
        all
    }
}

/// Deep enough for `results/A090573/product.json`, and no walk of a whole disk.
const MOST_LEVELS: u32 = 2;

fn runs_within(path: &Path, levels: u32) -> Vec<PathBuf> {
    let is_run = if path.is_dir() {
        !matches!(RunDirectory::open(path), Err(StoreError::NoRun { .. }))
    } else {
        path.extension().is_some_and(|found| found == "json")
    };
    if is_run {
        return vec![path.to_owned()];
    }
    let listing = fs::read_dir(path).into_iter().filter(|_| levels > 0).flatten().flatten();
    let mut inside: Vec<_> = listing.map(|entry| entry.path()).collect();
    inside.sort();
    inside.iter().flat_map(|path| runs_within(path, levels - 1)).collect()
}
