//! The calls that all ranks make together.

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{ClusterError, Fault, FaultKind, Rank, Transport};

/// The most bulk data that a rank should send, or be sent, in one exchange. Larger rounds wait
/// for each other less often, and take more memory.
pub const MAX_ROUND_BYTES: usize = 8 << 20;

/// The last byte of a message says what the rest is.
const DATA: u8 = 0;
const FAULT: u8 = 1;
const LEAVING: u8 = 2;

/// The ranks of a job, as one of them sees it. Only the main thread may use it.
pub struct Cluster {
    transport: Option<Box<dyn Transport>>,
    bytes_sent: Cell<u64>,
    /// Whether another rank has left while this one was at work.
    is_deserted: Cell<bool>,
}

impl Cluster {
    /// One process on its own.
    pub fn alone() -> Self {
        Self { transport: None, bytes_sent: Cell::new(0), is_deserted: Cell::new(false) }
    }

    /// One of the ranks that `transport` joins.
    pub fn new(transport: impl Transport + 'static) -> Self {
        Self { transport: Some(Box::new(transport)), ..Self::alone() }
    }

    /// This process's rank.
    pub fn rank(&self) -> Rank {
        self.transport.as_ref().map_or(0, |transport| transport.rank())
    }

    /// How many ranks there are.
    pub fn ranks(&self) -> usize {
        self.transport.as_ref().map_or(1, |transport| transport.ranks())
    }

    /// How many bytes this rank has sent to others.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent.get()
    }

    /// Sends `outgoing[r]` to each rank r and returns what each rank sent here.
    pub fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, ClusterError> {
        self.swap(outgoing, DATA)
    }

    /// Every rank's `value`, in order of rank.
    pub fn gather<T: Serialize + DeserializeOwned>(
        &self,
        value: T,
    ) -> Result<Vec<T>, ClusterError> {
        if self.ranks() == 1 {
            return Ok(vec![value]);
        }
        let incoming = self.exchange(vec![encode(&value)?; self.ranks()])?;
        incoming.iter().map(|bytes| decode(bytes)).collect()
    }

    /// Rank `from`'s bytes, on every rank. Those of the other ranks are ignored.
    pub fn broadcast(&self, from: Rank, bytes: Vec<u8>) -> Result<Vec<u8>, ClusterError> {
        let message = if self.rank() == from { bytes } else { Vec::new() };
        Ok(self.exchange(vec![message; self.ranks()])?.swap_remove(from))
    }

    /// Whether `flag` holds on any rank. Ranks agree through this on whatever a clock decides.
    pub fn any(&self, flag: bool) -> Result<bool, ClusterError> {
        Ok(self.gather(flag)?.contains(&true))
    }

    /// Returns once every rank has got this far without an error.
    pub fn barrier(&self) -> Result<(), ClusterError> {
        self.gather(()).map(drop)
    }

    /// Tells the other ranks of an error here, in place of whichever collective call they make
    /// next. Returns the error that all ranks now have: the gravest, if several failed at once.
    pub fn share_fault(&self, kind: FaultKind, message: String) -> ClusterError {
        let fault = Fault { rank: self.rank(), kind, message };
        let shared = encode(&fault).and_then(|bytes| self.swap(vec![bytes; self.ranks()], FAULT));
        shared.err().unwrap_or(ClusterError::Shared(fault))
    }

    /// The last call of every rank, with its failure if it had one. Returns the failure that ended
    /// the job, and its rank. Until all have left, the calls of ranks that are still at work fail.
    pub fn leave<T: Serialize + DeserializeOwned>(
        &self,
        failure: Option<T>,
    ) -> Result<Option<(Rank, T)>, ClusterError> {
        let own = encode(&(self.is_deserted.get(), failure))?;
        let mut incoming = Vec::new();
        while incoming.is_empty() || !incoming.iter().all(is_leaving) {
            incoming = self.pass(vec![own.clone(); self.ranks()], LEAVING)?;
        }
        let mut failures = Vec::new();
        for (rank, message) in incoming.iter().enumerate() {
            let (is_deserted, failure): (bool, Option<T>) = decode(&message[..message.len() - 1])?;
            failures.extend(failure.map(|failure| (is_deserted, rank, failure)));
        }
        let first = failures.into_iter().min_by_key(|failure| failure.0);
        Ok(first.map(|(_, rank, failure)| (rank, failure)))
    }

    /// Swaps messages, and leaves its tag on each.
    fn pass(&self, mut outgoing: Vec<Vec<u8>>, tag: u8) -> Result<Vec<Vec<u8>>, ClusterError> {
        for (rank, message) in outgoing.iter_mut().enumerate() {
            message.push(tag);
            if rank != self.rank() {
                self.bytes_sent.set(self.bytes_sent() + message.len() as u64);
            }
        }
        match &self.transport {
            Some(transport) => transport.all_to_all(outgoing),
            None => Ok(outgoing),
        }
    }

    fn swap(&self, outgoing: Vec<Vec<u8>>, tag: u8) -> Result<Vec<Vec<u8>>, ClusterError> {
        if self.transport.is_none() {
            return Ok(outgoing);
        }
        let mut incoming = self.pass(outgoing, tag)?;
        if let Some(rank) = incoming.iter().position(is_leaving) {
            self.is_deserted.set(true);
            return Err(ClusterError::Broken(format!("rank {rank} has left the job")));
        }
        let mut gravest: Option<Fault> = None;
        for message in &mut incoming {
            if message.pop() != Some(DATA) {
                let fault: Fault = decode(message)?;
                gravest = gravest.filter(|earlier| earlier.kind >= fault.kind).or(Some(fault));
            }
        }
        gravest.map_or(Ok(incoming), |fault| Err(ClusterError::Shared(fault)))
    }
}

fn is_leaving(message: &impl AsRef<[u8]>) -> bool {
    message.as_ref().last() == Some(&LEAVING)
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>, ClusterError> {
    postcard::to_stdvec(value)
        .map_err(|error| ClusterError::Broken(format!("a message cannot be encoded: {error}")))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ClusterError> {
    postcard::from_bytes(bytes).map_err(|error| {
        ClusterError::Broken(format!(
            "a rank's message cannot be read ({error}); do all ranks run the same build?"
        ))
    })
}
