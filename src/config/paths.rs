//! Finding a file that a config names: beside the config, or in the working directory.

use std::path::{Path, PathBuf};

use super::{ANumber, Config, read_text};

/// Why a path in a config names no one file.
#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("{0:?} has a letter that is not UTF-8: save the file as UTF-8")]
    LostLetter(String),
    #[error(
        "{written:?} is both in the working directory and beside this file, as {beside:?}, and the two \
         differ: rename one, or write the whole path"
    )]
    TwoFiles { written: PathBuf, beside: PathBuf },
}

/// A path as it is written. A path with a letter lost in decoding would name some other file.
pub fn as_written(text: &str) -> Result<PathBuf, PathError> {
    let is_damaged = text.contains('\u{fffd}');
    if is_damaged { Err(PathError::LostLetter(text.into())) } else { Ok(text.into()) }
}

/// The input that the file at `config` calls `text`. A flag may yet replace a missing input.
pub fn input(text: &str, config: &Path) -> Result<PathBuf, PathError> {
    let written = as_written(text)?;
    let beside = config.with_file_name(&written);
    match (beside.exists() && !text.is_empty(), written.exists()) {
        (true, false) => Ok(beside),
        (true, true) if !are_alike(&written, &beside) => {
            Err(PathError::TwoFiles { written, beside })
        }
        _ => Ok(written),
    }
}

/// A campaign's `sequence`. A name such as `3x3` stays a name, whatever lies beside the campaign.
pub fn target(text: &str, campaign: &Path) -> Result<PathBuf, PathError> {
    let written = as_written(text)?;
    let is_unknown_name = || text.parse::<ANumber>().is_err() && Config::load(&written).is_err();
    if Config::is_file(&written) || campaign.with_file_name(&written).is_file() && is_unknown_name()
    {
        return input(text, campaign);
    }
    Ok(written)
}

fn are_alike(one: &Path, other: &Path) -> bool {
    // Reading a pipe would empty it.
    let text = |path: &Path| path.is_file().then(|| read_text(path).ok()).flatten();
    one.canonicalize().ok() == other.canonicalize().ok()
        || text(one).is_some_and(|it| Some(it) == text(other))
}
