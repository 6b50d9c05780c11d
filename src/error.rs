//! Why a command failed.

use std::fmt::Debug;

use crate::cluster::{ClusterError, FaultKind};
use crate::config::ConfigError;
use crate::engine::MergeError;
use crate::job::JobError;
use crate::solve::SolveError;
use crate::store::StoreError;

/// What to tell the user about a disagreement that a run keeps.
pub const HOW_TO_RESOLVE: &str = "if your own terms are wrong, correct them, and start the run \
    again with the corrected config, --against file or --first-count; if not, count again in a new directory";

/// Returns [`RunError::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::RunError::Refused(format!($($message)*)).into()) };
}
pub(crate) use refuse;

/// The result of a command, or of a part of one.
pub(crate) type Result<T, E = RunError> = std::result::Result<T, E>;

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// An input cannot be used.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The request contradicts itself, or would destroy work.
    #[error("{0}")]
    Refused(String),
    /// The work would need more disk than it may use.
    #[error("{0}")]
    NoDisk(String),
    /// Some directories do not add up to a run.
    #[error(transparent)]
    Merge(#[from] MergeError),
    /// The search for a row of a transposition was stopped.
    #[error("row {row} has at least {at_least} moves")]
    UnfinishedRow {
        /// The row's number, from 1.
        row: usize,
        /// No shorter row exists.
        at_least: usize,
        /// Whether this start has kept any work.
        has_gained: bool,
    },
    /// The work failed or stopped.
    #[error(transparent)]
    Job(#[from] JobError),
    /// A position was not solved.
    #[error(transparent)]
    Solve(#[from] SolveError),
    /// A failure, followed by words that say what to do next.
    #[error("{0}{1}")]
    Advised(Box<RunError>, String),
}

/// A failure, and what a command had found by then.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Partial<T: Debug> {
    /// What was found.
    pub found: T,
    /// Why the command failed.
    pub error: RunError,
}

impl<T: Debug> Partial<T> {
    /// What was `found`, as a failure if there is an `error`.
    pub(crate) fn unless(found: T, error: Option<RunError>) -> Result<T, Self> {
        match error {
            Some(error) => Err(Self { found, error }),
            None => Ok(found),
        }
    }
}

impl<T: Debug + Default, E: Into<RunError>> From<E> for Partial<T> {
    fn from(error: E) -> Self {
        Self { found: T::default(), error: error.into() }
    }
}

impl RunError {
    /// What sort of failure this is.
    pub fn kind(&self) -> FaultKind {
        match self {
            Self::Merge(error) if error.is_disagreement() => FaultKind::Disagreement,
            Self::Config(_) | Self::Refused(_) | Self::Merge(_) => FaultKind::BadRequest,
            Self::NoDisk(_) => FaultKind::NoDisk,
            Self::UnfinishedRow { has_gained: true, .. } => FaultKind::Stopped,
            Self::UnfinishedRow { .. } => FaultKind::NoProgress,
            Self::Job(error) => error.kind(),
            Self::Solve(error) => error.kind(),
            Self::Advised(error, _) => error.kind(),
        }
    }

    pub(crate) fn disagreement(problem: impl ToString) -> Self {
        JobError::Disagreement(problem.to_string()).into()
    }

    /// Appends `advice` to the error if the error is of this `kind`.
    pub(crate) fn advising(self, kind: FaultKind, advice: impl ToString) -> Self {
        if self.kind() == kind { Self::Advised(self.into(), advice.to_string()) } else { self }
    }

    /// Appends the remedy to a disagreement that can be resolved.
    pub(crate) fn with_remedy(self) -> Self {
        match self {
            Self::Job(JobError::Contradicted(_)) => self,
            _ => self.advising(FaultKind::Disagreement, format_args!("; {HOW_TO_RESOLVE}")),
        }
    }
}

impl From<StoreError> for RunError {
    fn from(error: StoreError) -> Self {
        Self::Job(error.into())
    }
}

impl From<ClusterError> for RunError {
    fn from(error: ClusterError) -> Self {
        Self::Job(error.into())
    }
}
