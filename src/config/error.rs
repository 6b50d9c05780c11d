//! What can be wrong with the things that users write.

use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use crate::notation::ValueError;
use crate::puzzle::{GroupError, PuzzleError};

pub(super) type Result<T, E = ConfigError> = std::result::Result<T, E>;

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
    #[error("{} is larger than {}, which is the limit", path.display(), ByteSize(*limit))]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The most bytes allowed.
        limit: u64,
    },
    /// The file says something wrong.
    #[error("{}{}: {problem}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line at fault, from 1, if there is one.
        line: Option<usize>,
        /// What is wrong, and how to fix it.
        problem: String,
    },
    /// The catalogue has no layer counts by this name.
    #[error("{name} {reason}")]
    NotInCatalogue {
        /// The name given.
        name: String,
        /// What the name stands for instead, or the nearest name that the catalogue has.
        reason: String,
    },
    /// A value makes no sense.
    #[error(transparent)]
    Value(#[from] ValueError),
    /// A position or a goal makes no sense.
    #[error("{0}")]
    Position(String),
    /// Options that come from no file are wrong.
    #[error("{0}")]
    Options(String),
    /// Nothing says what to count.
    #[error(
        "say what to count: an A-number, a config file, a puzzle file, --board, --edges, --family or --generator"
    )]
    NoBoard,
    /// A family of puzzles is named without a size.
    #[error("--family {0} needs a --size")]
    NoSize(String),
    /// Two flags, or the keys of their names, do not go together.
    #[error("{} does not go with {}", .0[0], .0[1])]
    Conflict([String; 2]),
    /// The parts of a permutation puzzle do not go together.
    #[error(transparent)]
    Group(#[from] GroupError),
    /// The parts of the puzzle do not go together.
    #[error(transparent)]
    Puzzle(#[from] PuzzleError),
}

impl ConfigError {
    pub(crate) fn invalid(path: &Path, line: Option<usize>, problem: impl ToString) -> Self {
        Self::Invalid { path: path.to_owned(), line, problem: problem.to_string() }
    }
}
