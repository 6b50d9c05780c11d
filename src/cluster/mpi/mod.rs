//! The transport over MPI.
//!
//! No call blocks: MPI's waits spin on a core that a worker needs. A wait has no deadline either,
//! since a healthy rank may build tables or sync files for an hour. Instead each rank has a thread
//! that sends pulses whatever the rank is doing, and a watchdog that ends the process when another
//! rank's pulses stop.

mod pulse;
mod watchdog;

use std::mem::take;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use mpi::Threading;
use mpi::environment::Universe;
use mpi::request::{Request, Scope, scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};

use self::pulse::Pulse;
use self::watchdog::{Watchdog, abort};
use super::{ClusterError, Launch, LaunchError, Rank, Transport};

/// The longest MPI message, since its counts have 32 bits. Shorter ones cost more calls; longer
/// ones let the naps grow while bytes are still flowing.
const PIECE_BYTES: usize = 1 << 20;
/// How long a wait polls before it first sleeps, which takes about as long.
const EAGER_WAIT: Duration = Duration::from_micros(50);
/// Longer naps wake the processor less often, and delay every rank more.
const LONGEST_NAP: Duration = Duration::from_millis(2);

const DATA_TAG: i32 = 0;
const PULSE_TAG: i32 = 1;

/// This process as one of MPI's ranks. Dropping it waits until all ranks drop theirs.
pub(super) struct Mpi {
    rank: Rank,
    ranks: usize,
    // In the order in which they must end.
    _pulse: Pulse,
    _universe: Universe,
    _watchdog: Watchdog,
}

impl Mpi {
    pub fn start(launch: Launch, patience: Duration) -> Result<Self, LaunchError> {
        let no_thread = |error: std::io::Error| LaunchError::Unusable(error.to_string());
        let watchdog = Watchdog::start(launch, patience).map_err(no_thread)?;
        let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
            .ok_or_else(|| LaunchError::Unusable("it was started before".into()))?;
        if threading < Threading::Serialized {
            return Err(LaunchError::Unusable("it lacks MPI_THREAD_SERIALIZED".into()));
        }
        let (rank, ranks) = with_world(|world| (world.rank() as Rank, world.size() as usize));
        if ranks != launch.ranks {
            return Err(LaunchError::OtherLauncher { launch, seen: ranks });
        }
        let leases = watchdog.leases();
        (0..ranks).for_each(|rank| leases.renew(rank));
        let pulse = Pulse::start(rank, ranks, leases).map_err(no_thread)?;
        Ok(Self { rank, ranks, _pulse: pulse, _universe: universe, _watchdog: watchdog })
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

/// Calls MPI, which allows one thread at a time.
fn with_world<T>(call: impl FnOnce(&SimpleCommunicator) -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    call(&SimpleCommunicator::world())
}

fn send<'a, S: Scope<'a>>(scope: S, to: Rank, bytes: &'a [u8], tag: i32) -> Request<'a, [u8], S> {
    with_world(|world| world.process_at_rank(to as i32).immediate_send_with_tag(scope, bytes, tag))
}

/// Fills `buffers[r]` from each rank r but `me`.
fn receive(buffers: &mut [impl AsMut<[u8]>], me: Rank) {
    scope(|scope| {
        let mut receipts = Vec::new();
        for (from, buffer) in buffers.iter_mut().enumerate().filter(|&(from, _)| from != me) {
            for piece in buffer.as_mut().chunks_mut(PIECE_BYTES) {
                receipts.push(with_world(|world| {
                    let source = world.process_at_rank(from as i32);
                    source.immediate_receive_into_with_tag(scope, piece, DATA_TAG)
                }));
            }
        }
        receipts.into_iter().for_each(complete);
    });
}

/// Waits for a request, in naps that make the wait about an eighth longer.
fn complete<'a, S: Scope<'a>>(mut request: Request<'a, [u8], S>) {
    let began = Instant::now();
    while let Err(pending) = with_world(|_| request.test()) {
        request = pending;
        let waited = began.elapsed();
        if waited > EAGER_WAIT {
            thread::sleep(LONGEST_NAP.min(waited / 8));
        }
    }
}
