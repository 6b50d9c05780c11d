//! The names in a run directory, and looking for them.
//!
//! The rank directory of rank 0, or of a lone process, is the run directory itself. Rank k has
//! `rank-k` inside the run directory. Each has a lock, two copies of the manifest and a `data` folder.

use std::io;
use std::path::{Path, PathBuf};

use super::{Disk, FileName, Result, StoreError};

pub(super) const LOCK_FILE: &str = "slidecount.lock";
/// Two copies, so that damage to one loses nothing.
pub(super) const MANIFEST_FILES: [&str; 2] = ["manifest.json", "manifest.backup.json"];
pub(super) const HEARTBEAT_FILE: &str = "heartbeat.json";
/// This folder is made only after the first manifest, so it proves that there has been a manifest.
pub(super) const DATA_DIR: &str = "data";
pub(super) const TABLES_DIR: &str = "tables";
pub(super) const RANK_PREFIX: &str = "rank-";
pub(super) const SEALED: &str = "sealed";
/// The extension of a file that no checkpoint names, and that a crash makes worthless.
pub(super) const TEMPORARY: &str = "unsynced";

pub(super) fn data_path(rank_dir: &Path, name: &FileName, extension: &str) -> PathBuf {
    rank_dir.join(DATA_DIR).join(format!("{name}.{extension}"))
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

pub(super) fn is_data_file(path: &Path) -> bool {
    has_extension(path, SEALED) || has_extension(path, TEMPORARY)
}

/// The result of a call on `path`; `None` if, and only if, the system says that it does not exist.
pub(crate) fn if_found<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(StoreError::at(path)),
    }
}

pub(super) fn file_length(disk: &dyn Disk, path: &Path) -> Result<Option<u64>> {
    Ok(if_found(path, disk.metadata(path))?.map(|metadata| metadata.len()))
}

pub(super) fn exists(disk: &dyn Disk, path: &Path) -> Result<bool> {
    Ok(file_length(disk, path)?.is_some())
}

pub(super) fn is_dir(disk: &dyn Disk, path: &Path) -> Result<bool> {
    Ok(if_found(path, disk.metadata(path))?.is_some_and(|metadata| metadata.is_dir()))
}

/// The paths in a directory, sorted; none if it does not exist.
pub(super) fn entries(disk: &dyn Disk, dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = match disk.list(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotADirectory => {
            return Err(StoreError::Foreign { path: dir.to_owned() });
        }
        other => if_found(dir, other)?.unwrap_or_default(),
    };
    paths.sort();
    Ok(paths)
}

/// The total length of the files in a directory.
pub(super) fn bytes_in(disk: &dyn Disk, dir: &Path) -> Result<u64> {
    entries(disk, dir)?.iter().map(|path| Ok(file_length(disk, path)?.unwrap_or(0))).sum()
}

/// The rank directories of `run_dir` that this process can reach.
pub(crate) fn rank_dirs(disk: &dyn Disk, run_dir: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for dir in [run_dir.to_owned()].into_iter().chain(numbered_dirs(disk, run_dir)?) {
        let mut is_ours = false;
        for name in [LOCK_FILE].iter().chain(&MANIFEST_FILES) {
            is_ours = is_ours || exists(disk, &dir.join(name))?;
        }
        if is_ours || has_sealed_files(disk, &dir)? {
            found.push(dir);
        }
    }
    Ok(found)
}

/// Whether a rank directory has held a checkpoint, whatever has become of its manifest.
pub(super) fn has_had_checkpoint(disk: &dyn Disk, rank_dir: &Path) -> Result<bool> {
    Ok(exists(disk, &rank_dir.join(DATA_DIR))?
        && (exists(disk, &rank_dir.join(LOCK_FILE))? || has_sealed_files(disk, rank_dir)?))
}

/// The first thing that slidecount did not put in `dir`, which has never held a checkpoint.
pub(super) fn first_foreign(disk: &dyn Disk, dir: &Path) -> Result<Option<PathBuf>> {
    let (paths, numbered) = (entries(disk, dir)?, numbered_dirs(disk, dir)?);
    // Without the lock beside it, even a file with one of our names is some other program's. The
    // lock is made first, so it is looked for last.
    let has_lock = exists(disk, &dir.join(LOCK_FILE))?;
    for path in paths {
        let is_named = |name: &&str| path.ends_with(name);
        let is_ours = [LOCK_FILE, "lost+found"].iter().any(is_named)
            || has_lock && has_extension(&path, TEMPORARY)
            || has_lock && MANIFEST_FILES.iter().chain(&[HEARTBEAT_FILE, DATA_DIR]).any(is_named)
            || (has_lock || !numbered.is_empty()) && is_named(&TABLES_DIR);
        let foreign = match numbered.contains(&path) {
            true => first_foreign(disk, &path)?,
            false => (!is_ours).then_some(path),
        };
        if foreign.is_some() {
            return Ok(foreign);
        }
    }
    Ok(None)
}

fn has_sealed_files(disk: &dyn Disk, dir: &Path) -> Result<bool> {
    Ok(entries(disk, &dir.join(DATA_DIR))?.iter().any(|path| has_extension(path, SEALED)))
}

/// The folders `rank-k` in `dir`.
fn numbered_dirs(disk: &dyn Disk, dir: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in entries(disk, dir)? {
        let rank = path.file_name().and_then(|name| name.to_str()?.strip_prefix(RANK_PREFIX));
        if rank.is_some_and(|rank| rank.parse::<usize>().is_ok()) && is_dir(disk, &path)? {
            found.push(path);
        }
    }
    Ok(found)
}
