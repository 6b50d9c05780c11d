//! What runs have found, and who else has it: finding runs, checking them, merging and exporting them.

pub(crate) mod campaign;
pub(crate) mod directories;
pub(crate) mod export;
pub(crate) mod list;
pub(crate) mod merge;
pub(crate) mod report;
mod samples;
pub(crate) mod status;
mod survey;
pub mod verify;

use std::path::{Path, PathBuf};

pub(crate) use survey::Survey;

use crate::engine::Share;
use crate::error::Result;
use crate::run::Record;
use crate::store::{RunDirectory, metadata};

/// One run's terms, and where they came from.
#[derive(Debug, Clone)]
pub struct Evidence {
    /// The directory or the file.
    pub path: PathBuf,
    /// The terms. A share has none.
    pub record: Record,
    /// The directory, unless there is only a record.
    pub(crate) directory: Option<RunDirectory>,
}

impl Evidence {
    /// The run directory or the run record at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(match metadata(path)?.is_some_and(|found| found.is_dir()) {
            true => Self::of_directory(RunDirectory::open(path)?),
            false => Self::of_record(path, Record::read(path)?),
        })
    }

    /// The runs at all of `paths`, each once. A folder that is no run stands for the runs and the
    /// `.json` records in it and below it, and a puzzle for its runs in `runs/`.
    pub fn gather(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let Survey { runs, errors, .. } = Survey::of(paths);
        errors.into_iter().next().map_or(Ok(runs), Err)
    }

    /// Which share the run is, if it is one.
    pub fn share(&self) -> Option<Share> {
        Share::of(&self.directory.as_ref()?.manifest().identity)
    }

    pub(crate) fn of_record(path: &Path, record: Record) -> Self {
        Self { path: path.to_owned(), record, directory: None }
    }

    fn of_directory(run: RunDirectory) -> Self {
        let record = Record::of_directory(&run);
        Self { path: run.path().to_owned(), record, directory: Some(run) }
    }
}
