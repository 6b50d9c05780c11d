//! Why a solver gives no answer.

use bytesize::ByteSize;

use crate::cluster::FaultKind;
use crate::job::{JobError, Stop};
use crate::puzzle::Tile;
use crate::store::StoreError;

pub(super) type Result<T, E = SolveError> = std::result::Result<T, E>;

/// The work ended early, at a signal or the time limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("stopped")]
pub struct Stopped;

impl Stopped {
    pub(crate) fn check(stop: &Stop) -> Result<(), Self> {
        if stop.is_requested() { Err(Self) } else { Ok(()) }
    }
}

/// Why a position or a row was not solved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// No moves lead to the goal.
    #[error("the position is unsolvable")]
    Unsolvable,
    /// The tables that were asked for cannot be built.
    #[error("these tables need {} of memory to build, and {} is allowed", ByteSize(*needed), ByteSize(*allowed))]
    TablesTooLarge {
        /// The bytes that building takes.
        needed: u64,
        /// The budget.
        allowed: u64,
    },
    /// The row would lead farther out than cells are numbered.
    #[error("goal {0} is too far out to search")]
    GoalOutOfReach(Tile),
    /// A signal or the time limit came before there was any result.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// The search ended with no solution, at a signal, the time limit or the memory budget.
    #[error("{}; a solution has at least {at_least} moves", if *is_full { "the search needs more than its --memory" } else { "stopped" })]
    Unfinished {
        /// No solution is shorter.
        at_least: usize,
        /// Whether the memory budget ended the search.
        is_full: bool,
    },
    /// Only a box can be solved row by row, and only once.
    #[error("--method rows gives one solution, and needs a plain box")]
    NoRows,
    /// The shortest solutions cannot be counted.
    #[error("there are 2^128 or more shortest solutions, which is past the limit")]
    TooManySolutions,
    /// The moves that were found do not reach the goal.
    #[error("a solution failed its replay, which means a bug or faulty memory")]
    FailedReplay,
    /// The machine refused threads.
    #[error(transparent)]
    Job(#[from] JobError),
    /// A file could not be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl SolveError {
    /// What sort of failure this is.
    pub fn kind(&self) -> FaultKind {
        match self {
            Self::Store(error) => error.into(),
            Self::Job(error) => error.kind(),
            Self::Unsolvable => FaultKind::Disagreement,
            Self::Stopped(_) | Self::Unfinished { is_full: false, .. } => FaultKind::Stopped,
            Self::FailedReplay => FaultKind::Failed,
            _ => FaultKind::BadRequest,
        }
    }
}
