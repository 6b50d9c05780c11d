//! One process, or several ranks, and how bytes get from one to another.
//!
//! Everything is built on one collective call, [`Cluster::exchange`], which every rank makes in
//! the same order from its coordinator thread. A rank that fails sends its [`Fault`] in place of
//! its next message, so the others learn of it at their next collective call, and none hangs.

#[cfg(test)]
mod channels;
mod collective;
mod error;
mod files;
mod join;
mod launch;
#[cfg(feature = "mpi")]
mod mpi;
mod pointer;
mod run_dir;
mod transport;

#[cfg(test)]
pub(crate) use channels::threads_as_ranks;
pub use collective::Cluster;
pub(crate) use collective::MAX_ROUND_BYTES;
use error::Result;
pub use error::{ClusterError, Fault, FaultKind, Rank};
pub(crate) use launch::Launch;
pub(crate) use pointer::Pointers;
pub(crate) use transport::Transport;
