//! Who owns a shard and how bytes reach it: one process, or several ranks.
//!
//! Everything is built on one collective call, [`Cluster::exchange`], which every rank makes in
//! the same order from its main thread. A rank that fails sends its [`Fault`] in place of its next
//! message, so the others learn of it at whichever collective they reach next, and none hangs.

mod collective;
mod error;
mod files;
mod homes;
mod launch;
#[cfg(feature = "mpi")]
mod mpi;
mod transport;

pub use collective::{Cluster, MAX_ROUND_BYTES};
pub use error::{ClusterError, Fault, FaultKind};
pub use launch::{Launch, LaunchError};
pub use transport::{Rank, Transport, threads_as_ranks};
