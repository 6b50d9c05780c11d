//! The calls that all ranks make together.

use std::cell::Cell;
use std::panic::Location;

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{ClusterError, Fault, FaultKind, Pointers, Rank, Result, Transport};

/// The most bulk data that a rank should send, or be sent, in one exchange. Larger rounds wait
/// for each other less often, and take more memory.
pub(crate) const MAX_ROUND_BYTES: usize = 8 << 20;

/// Each message ends in two numbers: the call's number, counted from 0, and a tag. The tag is one of
/// these two, or else a hash of the line that made the call, so that ranks which have taken
/// different paths through the program never read each other's values.
const FAULT: u64 = 0;
const LEAVING: u64 = 1;

/// The ranks of a job, as one rank sees them. Only that rank's coordinator thread may use a cluster.
///
/// All ranks must make each collective call from the same line of code.
pub struct Cluster {
    transport: Option<Box<dyn Transport>>,
    pub(crate) pointers: Option<Pointers>,
    calls: Cell<u64>,
    bytes_sent: Cell<u64>,
    /// Whether another rank has left while this one was at work.
    has_lost_rank: Cell<bool>,
}

impl Cluster {
    /// One process on its own.
    pub fn alone() -> Self {
        let (calls, bytes_sent, has_lost_rank) = Default::default();
        Self { transport: None, pointers: None, calls, bytes_sent, has_lost_rank }
    }

    /// One of the ranks that `transport` joins.
    #[cfg(any(test, feature = "mpi"))]
    pub(crate) fn new(transport: impl Transport + 'static) -> Self {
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
    pub(crate) fn bytes_sent(&self) -> u64 {
        self.bytes_sent.get()
    }

    /// Sends `outgoing[r]` to each rank r and returns what each rank sent here.
    #[track_caller]
    pub fn exchange(&self, outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
        let caller = Location::caller();
        let tag = xxh3_64_with_seed(caller.file().as_bytes(), caller.line().into());
        self.exchange_or_fail(outgoing, tag.max(LEAVING + 1), caller)
    }

    /// Every rank's `value`, in order of rank.
    #[track_caller]
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: T) -> Result<Vec<T>> {
        if self.ranks() == 1 {
            return Ok(vec![value]);
        }
        let incoming = self.exchange(vec![encode(&value)?; self.ranks()])?;
        incoming.iter().map(|bytes| decode(bytes)).collect()
    }

    /// Rank `from`'s bytes, on every rank. The bytes of the other ranks are ignored.
    #[track_caller]
    pub(crate) fn broadcast(&self, from: Rank, bytes: Vec<u8>) -> Result<Vec<u8>> {
        let message = if self.rank() == from { bytes } else { Vec::new() };
        Ok(self.exchange(vec![message; self.ranks()])?.swap_remove(from))
    }

    /// Whether `flag` holds on any rank. Ranks agree through this on whatever a clock decides.
    #[track_caller]
    pub fn any(&self, flag: bool) -> Result<bool> {
        Ok(self.gather(flag)?.contains(&true))
    }

    /// Returns once every rank has got this far without an error.
    #[track_caller]
    pub(crate) fn barrier(&self) -> Result<()> {
        self.gather(()).map(drop)
    }

    /// Tells the other ranks of an error here, in place of whichever collective call they make
    /// next. Returns the error that all ranks now have: the gravest, if several failed at once.
    pub(crate) fn share_fault(&self, kind: FaultKind, message: String) -> ClusterError {
        let fault = Fault { rank: self.rank(), kind, message };
        let send = |it| self.exchange_or_fail(vec![it; self.ranks()], FAULT, Location::caller());
        let shared = encode(&fault).and_then(send);
        shared.err().unwrap_or(ClusterError::Shared(fault))
    }

    /// The last call of every rank, with its failure if it had one. Returns the failure that ended
    /// the job, and its rank. Until all have left, the calls of ranks that are still at work fail.
    pub(crate) fn leave<T: Serialize + DeserializeOwned>(
        &self,
        failure: Option<T>,
    ) -> Result<Option<(Rank, T)>> {
        let own = encode(&(self.has_lost_rank.get(), failure))?;
        let mut incoming = Vec::new();
        while incoming.is_empty() || incoming.iter().any(|&(tag, _)| tag != LEAVING) {
            incoming = self.exchange_tagged(vec![own.clone(); self.ranks()], LEAVING)?;
        }
        let mut failures = Vec::new();
        for (rank, (_, message)) in incoming.iter().enumerate() {
            let (has_lost_rank, failure): (bool, Option<T>) = decode(message)?;
            failures.extend(failure.map(|failure| (has_lost_rank, rank, failure)));
        }
        let first = failures.into_iter().min_by_key(|failure| failure.0);
        Ok(first.map(|(_, rank, failure)| (rank, failure)))
    }

    /// Exchanges messages, and fails unless every rank sent data under this same tag.
    fn exchange_or_fail(
        &self,
        outgoing: Vec<Vec<u8>>,
        tag: u64,
        caller: &Location,
    ) -> Result<Vec<Vec<u8>>> {
        let incoming = self.exchange_tagged(outgoing, tag)?;
        if let Some(rank) = incoming.iter().position(|message| message.0 == LEAVING) {
            self.has_lost_rank.set(true);
            return Err(ClusterError::Broken(format!("rank {rank} has left the job")));
        }
        let mut gravest: Option<Fault> = None;
        for (_, message) in incoming.iter().filter(|message| message.0 == FAULT) {
            let fault: Fault = decode(message)?;
            gravest = gravest.filter(|earlier| earlier.kind >= fault.kind).or(Some(fault));
        }
        match (gravest, incoming.iter().position(|message| message.0 != tag)) {
            (Some(fault), _) => Err(ClusterError::Shared(fault)),
            (None, Some(rank)) => Err(out_of_step(rank, format_args!("the call at {caller}"))),
            (None, None) => Ok(incoming.into_iter().map(|(_, message)| message).collect()),
        }
    }

    /// Exchanges messages, checks their sequence numbers, and returns each with its tag.
    fn exchange_tagged(&self, mut outgoing: Vec<Vec<u8>>, tag: u64) -> Result<Vec<(u64, Vec<u8>)>> {
        let Some(transport) = &self.transport else {
            return Ok(outgoing.into_iter().map(|message| (tag, message)).collect());
        };
        let call = self.calls.replace(self.calls.get() + 1);
        for (rank, message) in outgoing.iter_mut().enumerate() {
            message.extend([call, tag].map(u64::to_le_bytes).as_flattened());
            if rank != self.rank() {
                self.bytes_sent.set(self.bytes_sent() + message.len() as u64);
            }
        }
        let untag = |(rank, mut bytes)| match (pop_number(&mut bytes), pop_number(&mut bytes)) {
            (Some(tag), Some(number)) if number == call => Ok((tag, bytes)),
            _ => Err(out_of_step(rank, format_args!("call {call}"))),
        };
        transport.all_to_all(outgoing)?.into_iter().enumerate().map(untag).collect()
    }
}

fn pop_number(message: &mut Vec<u8>) -> Option<u64> {
    let number = u64::from_le_bytes(*message.last_chunk()?);
    message.truncate(message.len() - size_of::<u64>());
    Some(number)
}

fn out_of_step(rank: Rank, call: std::fmt::Arguments) -> ClusterError {
    ClusterError::Broken(format!(
        "rank {rank} is out of step in {call}; unless the ranks run different builds, this is a bug"
    ))
}

fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value)
        .map_err(|error| ClusterError::Broken(format!("a message cannot be encoded: {error}")))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let hint = "do all ranks run the same build?";
    let broken = |error| format!("a rank's message cannot be read ({error}); {hint}");
    postcard::from_bytes(bytes).map_err(broken).map_err(ClusterError::Broken)
}
