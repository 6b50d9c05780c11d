//! Starting MPI, and the all-to-all exchange.

use std::mem::take;
use std::thread;
use std::time::Duration;

use mpi::Threading;
use mpi::environment::Universe;
use mpi::request::scope;
use mpi::traits::Communicator;

use super::calls::{DATA_TAG, PIECE_BYTES, complete, receive, send, with_world};
use super::keepalive;
use super::watchdog::{Ticker, Watchdog, abort};
use crate::cluster::launch::LaunchError;
use crate::cluster::{ClusterError, Launch, Rank, Transport};

/// This process as one of MPI's ranks. Dropping it waits until all ranks drop theirs.
pub struct Mpi {
    rank: Rank,
    ranks: usize,
    // In the order in which they must end.
    _keepalive: Ticker,
    _universe: Universe,
    _watchdog: Watchdog,
}

impl Mpi {
    pub fn start(launch: Launch, patience: Duration) -> Result<Self, LaunchError> {
        let no_thread = |error: std::io::Error| LaunchError::Unusable(error.to_string());
        // The number of ranks may not be known yet, but rank 0 or rank 1 is one of the others.
        let _starting = Watchdog::start(launch.rank, 2, patience).map_err(no_thread)?;
        let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
            .ok_or_else(|| LaunchError::Unusable("it was started before".into()))?;
        if threading < Threading::Serialized {
            return Err(LaunchError::Unusable("it lacks MPI_THREAD_SERIALIZED".into()));
        }
        let (rank, ranks) = with_world(|world| (world.rank() as Rank, world.size() as usize));
        if launch.ranks.map_or(launch.rank >= ranks, |started| started != ranks) {
            return Err(LaunchError::OtherLauncher { launch, seen: ranks });
        }
        let watchdog = Watchdog::start(rank, ranks, patience).map_err(no_thread)?;
        let leases = watchdog.leases.clone();
        (0..ranks).for_each(|rank| leases.renew(rank));
        let keepalive = keepalive::start(rank, ranks, leases).map_err(no_thread)?;
        Ok(Self { rank, ranks, _keepalive: keepalive, _universe: universe, _watchdog: watchdog })
    }
}

impl Transport for Mpi {
    fn rank(&self) -> Rank {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    /// Each message goes as its length and then its pieces, which MPI keeps in order.
    fn all_to_all(&self, mut outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, ClusterError> {
        let own = take(&mut outgoing[self.rank]);
        let lengths: Vec<_> = outgoing.iter().map(|it| (it.len() as u64).to_le_bytes()).collect();
        let mut incoming = scope(|scope| {
            let mut sends = Vec::new();
            // Each rank begins with another, so that they do not all crowd rank 0.
            for to in (self.rank + 1..self.ranks).chain(0..self.rank) {
                let pieces = [&lengths[to][..]].into_iter().chain(outgoing[to].chunks(PIECE_BYTES));
                sends.extend(pieces.map(|piece| send(scope, to, piece, DATA_TAG)));
            }
            let mut lengths = vec![[0; 8]; self.ranks];
            receive(&mut lengths, self.rank);
            let room = |length| vec![0; u64::from_le_bytes(length) as usize];
            let mut incoming: Vec<_> = lengths.into_iter().map(room).collect();
            receive(&mut incoming, self.rank);
            sends.into_iter().for_each(complete);
            incoming
        });
        incoming[self.rank] = own;
        Ok(incoming)
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        // The others would wait for this rank's next message, and it for their end.
        if thread::panicking() {
            abort(&format!("rank {} panicked, which is a bug", self.rank));
        }
    }
}
