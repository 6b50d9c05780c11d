//! Sending and receiving without blocking, from any thread.

use std::thread;
use std::time::{Duration, Instant};

use mpi::request::{Request, Scope, scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use parking_lot::Mutex;

use crate::cluster::Rank;

/// The longest MPI message, since its counts have 32 bits. Shorter ones cost more calls; longer
/// ones let the sleeps grow while bytes are still flowing.
pub const PIECE_BYTES: usize = 1 << 20;
/// How long a wait polls before it first sleeps, which takes about as long.
const EAGER_WAIT: Duration = Duration::from_micros(50);
/// Longer sleeps wake the processor less often, and delay every rank more.
pub const LONGEST_SLEEP: Duration = Duration::from_millis(2);

pub const DATA_TAG: i32 = 0;
pub const KEEPALIVE_TAG: i32 = 1;

/// Calls MPI, which allows one thread at a time.
pub fn with_world<T>(call: impl FnOnce(&SimpleCommunicator) -> T) -> T {
    static LOCK: Mutex<()> = Mutex::new(());
    let _guard = LOCK.lock();
    call(&SimpleCommunicator::world())
}

pub fn send<'a, S: Scope<'a>>(
    scope: S,
    to: Rank,
    bytes: &'a [u8],
    tag: i32,
) -> Request<'a, [u8], S> {
    with_world(|world| world.process_at_rank(to as i32).immediate_send_with_tag(scope, bytes, tag))
}

/// Fills `buffers[r]` from each rank r but `me`.
pub fn receive(buffers: &mut [impl AsMut<[u8]>], me: Rank) {
    scope(|scope| {
        let mut requests = Vec::new();
        for (from, buffer) in buffers.iter_mut().enumerate().filter(|&(from, _)| from != me) {
            for piece in buffer.as_mut().chunks_mut(PIECE_BYTES) {
                requests.push(with_world(|world| {
                    let source = world.process_at_rank(from as i32);
                    source.immediate_receive_into_with_tag(scope, piece, DATA_TAG)
                }));
            }
        }
        requests.into_iter().for_each(complete);
    });
}

/// Waits for a request, in sleeps that make the wait about an eighth longer.
pub fn complete<'a, S: Scope<'a>>(mut request: Request<'a, [u8], S>) {
    let began = Instant::now();
    while let Err(pending) = with_world(|_| request.test()) {
        request = pending;
        let waited = began.elapsed();
        if waited > EAGER_WAIT {
            thread::sleep(LONGEST_SLEEP.min(waited / 8));
        }
    }
}
