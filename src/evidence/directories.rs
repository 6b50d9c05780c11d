//! The commands that work on run directories which are already there.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Evidence;
use super::survey::is_shared_tables;
use crate::config::{Config, RunOptions};
use crate::engine::{Share, delete_shared_tables};
use crate::error::{Result, refuse};
use crate::job::Control;
use crate::notation::figures::bytes;
use crate::run::{Outcome, Run, run_prepared};
use crate::store::RunDirectory;

/// Goes on with a run, with its earlier options except where `changes` differ. A puzzle's name stands
/// for the puzzle's unfinished run in `runs/`. Every rank calls this function.
pub fn resume(run: &Path, changes: RunOptions, control: &mut Control) -> Result<Outcome> {
    let pointers = control.cluster.pointers.clone();
    let find = || {
        let found = directory_at(run);
        pointers.iter().filter(|_| found.is_err()).try_for_each(|it| it.check_absent(run))?;
        found
    };
    run_prepared(|machine| Run::reopen(&find()?, changes, machine), control)
}

/// Frees the bulk data of some runs, and keeps their counts. Returns the bytes that were freed.
pub fn clean(runs: &[PathBuf], control: &mut Control) -> Result<u64> {
    let clean = |run: RunDirectory| {
        let (dir, identity) = (run.path().to_owned(), run.manifest().identity.clone());
        let freed = run.clean()?
            + Share::of(&identity).map_or(Ok(0), |_| delete_shared_tables(&dir, &identity))?;
        let size = bytes(freed as f64);
        control.note(format_args!("{}: freed {size}, and kept the counts", dir.display()));
        Ok(freed)
    };
    directories_at(runs, |_| true)?.into_iter().map(clean).sum()
}

/// The run directories at `paths`. A puzzle stands for those of its runs that are `wanted`.
pub fn directories_at(
    paths: &[PathBuf],
    wanted: fn(&Evidence) -> bool,
) -> Result<Vec<RunDirectory>> {
    let mut found = Vec::new();
    for path in paths.iter().filter(|path| !is_shared_tables(path)) {
        if path.is_dir() || Config::is_file(path) && !path.is_file() {
            found.push(RunDirectory::open(path)?);
        } else {
            let runs = Evidence::gather(std::slice::from_ref(path))?;
            found.extend(runs.into_iter().filter(wanted).filter_map(|run| run.directory));
        }
    }
    Ok(found)
}

/// The one run directory that `target` stands for: of a puzzle's runs, the unfinished one.
fn directory_at(target: &Path) -> Result<PathBuf> {
    let mut runs = directories_at(&[target.to_owned()], |_| true)?;
    if runs.iter().any(|run| !run.manifest().finished) {
        runs.retain(|run| !run.manifest().finished);
    }
    let paths = runs.iter().map(|run| run.path().display());
    match &runs[..] {
        [run] => Ok(run.path().to_owned()),
        [] => refuse!("{} is not a run directory", target.display()),
        _ => refuse!("name one of these runs: {}", paths.format(", ")),
    }
}
