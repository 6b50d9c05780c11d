//! What can be wrong with the things that users write.

use std::io;
use std::path::PathBuf;

use bytesize::ByteSize;

use super::MAX_FILE_BYTES;

/// An input file that cannot be used, with its path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The operating system would not give the file.
    #[error("{}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The file is past the stated limit.
    #[error("{} is larger than {}, the limit for an input file", path.display(), ByteSize(MAX_FILE_BYTES))]
    TooLarge {
        /// The file.
        path: PathBuf,
    },
    /// The file says something wrong.
    #[error("{}{}: {problem}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line at fault, from 1, if one is.
        line: Option<usize>,
        /// What is wrong, and how to mend it.
        problem: String,
    },
}

/// The text of a flag or of a config value that makes no sense.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{value:?} is not {expected}")]
pub struct ValueError {
    /// The text given.
    pub value: String,
    /// What it should have been, with an example or the nearest valid value.
    pub expected: String,
}

impl ValueError {
    pub(super) fn new(value: &str, expected: impl Into<String>) -> Self {
        Self { value: value.to_owned(), expected: expected.into() }
    }
}
