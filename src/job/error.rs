//! Why a job ended early.

use crate::cluster::ClusterError::{self, Broken, Shared};
use crate::cluster::{Cluster, FaultKind};
use crate::store::StoreError;

pub(super) type Result<T, E = JobError> = std::result::Result<T, E>;

/// Why a job ended before its depth. The last checkpoint is intact in every case.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// A signal or the time limit stopped the job.
    #[error("stopped at a checkpoint")]
    Stopped,
    /// A time slice ended before any work could be kept.
    #[error(
        "this time slice ended before any work could be kept, so another of its length would gain \
         nothing. The checkpoint is intact: run again with a longer --time-limit or wall time"
    )]
    NoProgress,
    /// The engine cannot do this puzzle, or not within these budgets.
    #[error("{0}")]
    Unfit(String),
    /// A count contradicts a published term, an earlier count or a law.
    #[error("{0}")]
    Disagreement(String),
    /// An earlier start ended with a disagreement that no correction of the known terms can resolve.
    #[error("this run has contradicted itself ({0}); count again in a new directory")]
    Contradicted(String),
    /// Files keep going bad after they are rewritten.
    #[error(
        "{0}, and redoing the work has not helped; check the disk and the memory, then run the same command again"
    )]
    Unrepairable(String),
    /// The machine refused memory or threads, or a task panicked.
    #[error("{0}")]
    Failed(String),
    /// The run directory failed.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Work between ranks failed.
    #[error(transparent)]
    Cluster(ClusterError),
}

impl From<ClusterError> for JobError {
    fn from(error: ClusterError) -> Self {
        match error {
            ClusterError::Store(error) => Self::Store(error),
            other => Self::Cluster(other),
        }
    }
}

impl JobError {
    /// What sort of failure this is, whichever rank it began on.
    pub fn kind(&self) -> FaultKind {
        match self {
            Self::Stopped => FaultKind::Stopped,
            Self::NoProgress => FaultKind::NoProgress,
            Self::Unfit(_) => FaultKind::BadRequest,
            Self::Disagreement(_) | Self::Contradicted(_) => FaultKind::Disagreement,
            Self::Unrepairable(_) | Self::Failed(_) => FaultKind::Failed,
            Self::Store(error) => error.into(),
            Self::Cluster(error) => error.kind(),
        }
    }
}

/// Makes the ranks agree on `result`: all go on, or all get the same error.
#[track_caller]
pub(super) fn agree<T>(cluster: &Cluster, result: Result<T, impl Into<JobError>>) -> Result<T> {
    match result.map_err(Into::into) {
        Ok(value) => Ok(cluster.barrier().map(|()| value)?),
        Err(error @ JobError::Cluster(Shared(_) | Broken(_))) => Err(error),
        Err(error) if cluster.ranks() == 1 => Err(error),
        Err(error) => Err(cluster.share_fault(error.kind(), error.to_string()).into()),
    }
}
