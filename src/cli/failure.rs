//! How a command ends: its exit code, and what to tell the user.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::RunError;
use crate::cluster::FaultKind;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// All that was asked is done.
    Done = 0,
    /// I/O failed, or damage cannot be repaired.
    Failed = 1,
    /// Bad usage or input, or a request that cannot fit.
    BadRequest = 2,
    /// A count or a check disagrees.
    Disagreement = 3,
    /// Stopped for lack of disk, with the checkpoint intact.
    NoDisk = 4,
    /// A time slice ended with nothing gained.
    NoProgress = 5,
    /// Stopped at a checkpoint by a signal or the time limit.
    Stopped = 75,
}

impl From<FaultKind> for Exit {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::Stopped => Self::Stopped,
            FaultKind::NoProgress => Self::NoProgress,
            FaultKind::NoDisk => Self::NoDisk,
            FaultKind::BadRequest => Self::BadRequest,
            FaultKind::Damaged(_) | FaultKind::Failed => Self::Failed,
            FaultKind::Disagreement => Self::Disagreement,
        }
    }
}

/// Why a command ended early.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    /// What to say on standard error; empty if all has been said.
    pub message: String,
}

impl Failure {
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self { exit, message: message.to_string() }
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(Exit::BadRequest, message)
    }

    /// An exit code with nothing more to say.
    pub fn quiet(exit: Exit) -> Self {
        Self::new(exit, "")
    }
}

impl<E: Into<RunError>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::new(error.kind().into(), error)
    }
}
