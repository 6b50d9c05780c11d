//! Signs of life, from every rank to every other.

use std::io;
use std::sync::Arc;
use std::thread::sleep;

use mpi::request::{Request, StaticScope};
use mpi::traits::{Communicator, Source};

use super::watchdog::{Leases, Ticker};
use super::{LONGEST_NAP, PULSE_TAG, send, with_world};
use crate::cluster::Rank;

const ALIVE: &[u8] = &[0];
/// A rank's last pulse, since MPI may end only when every message has been received.
const LAST: &[u8] = &[1];

/// The thread that sends this rank's pulses and takes the others'. Dropping it waits for their last.
pub struct Pulse {
    _ticker: Ticker,
}

impl Pulse {
    pub fn start(rank: Rank, ranks: usize, leases: Arc<Leases>) -> io::Result<Self> {
        let ticker = Ticker::spawn("pulse", move |next_beat| {
            let mut post = Post { rank, ranks, leases, unsent: Vec::new(), ended: 0 };
            while next_beat() {
                post.send(ALIVE);
                post.listen();
            }
            post.send(LAST);
            while post.ended < ranks - 1 || !post.unsent.is_empty() {
                post.listen();
                sleep(LONGEST_NAP);
            }
        })?;
        Ok(Self { _ticker: ticker })
    }
}

struct Post {
    rank: Rank,
    ranks: usize,
    leases: Arc<Leases>,
    unsent: Vec<Request<'static, [u8]>>,
    /// How many other ranks have sent their last pulse.
    ended: usize,
}

impl Post {
    fn send(&mut self, pulse: &'static [u8]) {
        let others = (0..self.ranks).filter(|&to| to != self.rank);
        self.unsent.extend(others.map(|to| send(StaticScope, to, pulse, PULSE_TAG)));
    }

    fn listen(&mut self) {
        with_world(|world| {
            self.unsent = self.unsent.drain(..).filter_map(|sent| sent.test().err()).collect();
            let probe = || world.any_process().immediate_matched_probe_with_tag(PULSE_TAG);
            // A probe that finds nothing is what makes MPI read from the network.
            while let Some((message, status)) = probe().or_else(probe) {
                let mut pulse = [0_u8];
                message.matched_receive_into(&mut pulse[..]);
                self.ended += usize::from(pulse == LAST);
                self.leases.renew(status.source_rank() as Rank);
            }
        });
    }
}
