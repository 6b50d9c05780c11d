//! Failures, as ranks tell them to each other.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::store::{FileName, StoreError};

pub(super) type Result<T, E = ClusterError> = std::result::Result<T, E>;

/// The number of a process in a job, from 0.
pub type Rank = usize;

/// What sort of thing ended a job, mildest first. The kind decides the exit code.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FaultKind {
    /// A signal or the time limit.
    Stopped,
    /// A time slice ended with nothing gained, so another of that length would too.
    NoProgress,
    /// Lack of disk.
    NoDisk,
    /// Damage to this file, which redoing work can repair.
    Damaged(FileName),
    /// Bad usage or input, or a request that cannot fit.
    BadRequest,
    /// I/O, or damage that cannot be repaired.
    Failed,
    /// A count or a check disagrees.
    Disagreement,
}

impl From<&StoreError> for FaultKind {
    fn from(error: &StoreError) -> Self {
        use StoreError::*;
        match error {
            DiskFull { .. } | OverBudget { .. } | FileTooLarge { .. } => Self::NoDisk,
            Damaged { name, .. } => Self::Damaged(name.clone()),
            NewerFormat { .. }
            | Locked { .. }
            | NoRun { .. }
            | Foreign { .. }
            | OtherRun { .. } => Self::BadRequest,
            Io { .. } | DamagedManifest { .. } | LostManifest { .. } | NoLocks { .. } => {
                Self::Failed
            }
        }
    }
}

/// One rank's error, known to all ranks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// The rank that failed.
    pub rank: Rank,
    /// What sort of failure it was.
    pub kind: FaultKind,
    /// The failing rank's message.
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            FaultKind::Stopped | FaultKind::NoProgress => f.write_str(&self.message),
            _ => write!(f, "rank {}: {}", self.rank, self.message),
        }
    }
}

/// A failure of work that ranks do together.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterError {
    /// Reading or writing failed on this rank. The others do not know yet.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Some rank failed, and every rank now has this same error.
    #[error("{0}")]
    Shared(Fault),
    /// The ranks can no longer talk, so the job must be aborted.
    #[error("{0}")]
    Broken(String),
    /// Files of the checkpoint are in directories that no rank can reach.
    #[error(
        "{} of the checkpoint's files are missing, among them {}. No rank can reach {}. \
         Run on those hosts, or copy each directory into the run directory as rank-K, for any unused K; \
         or, to recompute the files, run `slidecount clean` first",
        files.len(), files.first().map(FileName::to_string).unwrap_or_default(), locations.join(", ")
    )]
    OutOfReach {
        /// The hosts and paths of the directories.
        locations: Vec<String>,
        /// The files that no rank has.
        files: Vec<FileName>,
    },
    /// The run's last checkpoint is on the disks of hosts that this job lacks, or was wiped there.
    #[error(
        "the last checkpoint of this run was written to {dir} on {}, and this job cannot find it. \
         Run on those hosts, or copy it here; or, to give it up, delete {}",
        hosts.join(", "), pointer.display()
    )]
    Elsewhere {
        /// The hosts of the last start.
        hosts: Vec<String>,
        /// The run directory on those hosts.
        dir: String,
        /// The pointer file that names the hosts.
        pointer: PathBuf,
    },
}

impl ClusterError {
    /// What sort of failure this is.
    pub fn kind(&self) -> FaultKind {
        match self {
            Self::Store(error) => error.into(),
            Self::Shared(fault) => fault.kind.clone(),
            Self::Broken(_) | Self::OutOfReach { .. } | Self::Elsewhere { .. } => FaultKind::Failed,
        }
    }
}
