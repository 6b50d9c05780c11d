//! Files that the user asks a run to write. None may replace an input, or a file of a run.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::{Result, refuse};
use crate::store::{RunDirectory, StoreError, has_extension, metadata};

/// Fails unless the `file` that `flag` names can be written when the run in `run_dir` ends.
/// Writing must not harm the run or the `inputs`. Each input comes with its description.
pub fn check_output(
    flag: &str,
    file: &Path,
    run_dir: &Path,
    inputs: &[(&str, Option<&Path>)],
) -> Result<()> {
    let refuse = |problem: &str| refuse!("{flag} {} {problem}", file.display());
    let [target, run_dir] = [file, run_dir].map(|path| resolve(path).map_err(StoreError::at(path)));
    let (target, run_dir) = (target?, run_dir?);
    let (existing, folder) = (metadata(&target)?, target.parent().unwrap_or(&target));
    let is_folder =
        existing.as_ref().is_some_and(fs::Metadata::is_dir) || run_dir.starts_with(&target);
    if is_folder || !(run_dir.starts_with(folder) || metadata(folder)?.is_some()) {
        return refuse("is not a file in a folder that exists");
    }
    // A terminal or a pipe has no contents to lose.
    let id = |found: Option<fs::Metadata>| {
        found.filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()))
    };
    let existing = id(existing);
    for (description, input) in inputs {
        if let Some(input) = input
            && existing.is_some()
            && id(metadata(input)?) == existing
        {
            return refuse(&format!("would replace {description}; choose another name"));
        }
    }
    let is_safe_name = has_extension(&target, "txt");
    let is_run = |folder| RunDirectory::open_if_any(folder).map(|run| run.is_some());
    let may_clash = match target.starts_with(&run_dir) {
        true => folder != run_dir || !is_safe_name,
        false => existing.is_some() && !is_safe_name && is_run(folder)?,
    };
    if may_clash {
        return refuse(
            "could replace a file of a run; in a run directory, use a name that ends in .txt",
        );
    }
    Ok(())
}

/// Writes a file that [`check_output`] has passed. Other hard links to it keep their contents.
pub fn write_output(file: &Path, text: &str) -> Result<(), StoreError> {
    let target = resolve(file).map_err(StoreError::at(file))?;
    if metadata(file)?.is_some_and(|found| found.is_file() && found.nlink() > 1) {
        fs::remove_file(target).map_err(StoreError::at(file))?;
    }
    fs::write(file, text).map_err(StoreError::at(file))
}

/// `path` with no links and no `..`, even if its last parts do not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (fs::canonicalize(&path), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
            let mut resolved = resolve(parent)?;
            match path.file_name() {
                Some(name) => resolved.push(name),
                None => drop(resolved.pop()),
            }
            match fs::read_link(&path) {
                Ok(link) => resolve(&resolved.with_file_name(link)),
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(resolved),
                Err(error) => Err(error),
            }
        }
        (result, _) => result,
    }
}
