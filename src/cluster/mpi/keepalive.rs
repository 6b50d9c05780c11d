//! Signs of life, from every rank to every other.

use std::io;
use std::sync::Arc;
use std::thread::sleep;

use mpi::request::{Request, StaticScope};
use mpi::traits::{Communicator, Source};

use super::calls::{KEEPALIVE_TAG, LONGEST_SLEEP, send, with_world};
use super::watchdog::{Leases, Ticker};
use crate::cluster::Rank;

const ALIVE: &[u8] = &[0];
/// A rank's last keepalive, since MPI may end only when every message has been received.
const LAST: &[u8] = &[1];

/// Starts the thread that sends and receives keepalives. Dropping the ticker waits for every
/// rank's last keepalive.
pub fn start(rank: Rank, ranks: usize, leases: Arc<Leases>) -> io::Result<Ticker> {
    Ticker::spawn("keepalive", move |next_tick| {
        let mut peers = Peers { rank, ranks, leases, unsent: Vec::new(), ended: 0 };
        while next_tick() {
            peers.send(ALIVE);
            peers.listen();
        }
        peers.send(LAST);
        while peers.ended < ranks - 1 || !peers.unsent.is_empty() {
            peers.listen();
            sleep(LONGEST_SLEEP);
        }
    })
}

struct Peers {
    rank: Rank,
    ranks: usize,
    leases: Arc<Leases>,
    unsent: Vec<Request<'static, [u8]>>,
    /// How many other ranks have sent their last keepalive.
    ended: usize,
}

impl Peers {
    fn send(&mut self, keepalive: &'static [u8]) {
        let others = (0..self.ranks).filter(|&to| to != self.rank);
        self.unsent.extend(others.map(|to| send(StaticScope, to, keepalive, KEEPALIVE_TAG)));
    }

    fn listen(&mut self) {
        with_world(|world| {
            self.unsent = self.unsent.drain(..).filter_map(|sent| sent.test().err()).collect();
            let probe = || world.any_process().immediate_matched_probe_with_tag(KEEPALIVE_TAG);
            // A probe that finds nothing is what makes MPI read from the network.
            while let Some((message, status)) = probe().or_else(probe) {
                let mut keepalive = [0_u8];
                message.matched_receive_into(&mut keepalive[..]);
                self.ended += usize::from(keepalive == LAST);
                self.leases.renew(status.source_rank() as Rank);
            }
        });
    }
}
