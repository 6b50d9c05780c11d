//! Ranks that are threads of one process, for tests.

use std::sync::mpsc::{Receiver, Sender, channel};

use super::{ClusterError, Rank, Result, Transport};

/// Transports for `ranks` threads of one process, to run cluster code without a launcher.
pub fn threads_as_ranks(ranks: usize) -> Vec<impl Transport + Send + 'static> {
    let mut all: Vec<_> =
        (0..ranks).map(|rank| Channels { rank, to: Vec::new(), from: Vec::new() }).collect();
    for from in 0..ranks {
        for to in 0..ranks {
            let (sender, receiver) = channel();
            all[from].to.push(sender);
            all[to].from.push(receiver);
        }
    }
    all
}

struct Channels {
    rank: Rank,
    to: Vec<Sender<Vec<u8>>>,
    from: Vec<Receiver<Vec<u8>>>,
}

impl Transport for Channels {
    fn rank(&self) -> Rank {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.to.len()
    }

    fn all_to_all(&self, outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let gone = |rank| ClusterError::Broken(format!("rank {rank} has gone"));
        for (rank, message) in outgoing.into_iter().enumerate() {
            self.to[rank].send(message).map_err(|_| gone(rank))?;
        }
        (0..self.ranks()).map(|rank| self.from[rank].recv().map_err(|_| gone(rank))).collect()
    }
}
