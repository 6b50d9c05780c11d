//! What a job is asked to do, and what its engine and tasks may use.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rayon::ThreadPool;

use super::{Result, Sampler, Stop};
use crate::cluster::{Cluster, Rank};
use crate::puzzle::Model;
use crate::store::{Disk, Identity, RealDisk, SealedFile, Store};

/// Everything that [`drive`](super::drive) needs to know. Budgets are for each rank.
#[derive(Clone)]
pub struct Settings {
    pub identity: Identity,
    pub dir: PathBuf,
    /// The last layer to count; `None` goes on until the space is exhausted.
    pub depth: Option<u32>,
    /// How many threads do tasks.
    pub threads: usize,
    /// The bytes of memory that the process may use.
    pub memory: u64,
    /// The bytes of disk that the rank's files may take. `None` is nine tenths of the free space, divided
    /// among the ranks that share the file system.
    pub disk: Option<u64>,
    /// The most work that an interruption should lose.
    pub checkpoint_every: Duration,
    /// Kept in the manifest for the caller, who needs it to resume.
    pub request: serde_json::Value,
    /// Ends the job at a checkpoint.
    pub stop: Stop,
    pub file_system: Arc<dyn Disk>,
}

impl Settings {
    /// One thread, 1 GiB, a checkpoint every five minutes, and no other limit.
    pub fn new(identity: Identity, dir: impl Into<PathBuf>) -> Self {
        Self {
            identity,
            dir: dir.into(),
            depth: None,
            threads: 1,
            memory: 1 << 30,
            disk: None,
            checkpoint_every: Duration::from_secs(300),
            request: serde_json::Value::Null,
            stop: Stop::new(),
            file_system: Arc::new(RealDisk),
        }
    }
}

/// What an engine may use between tasks, on the coordinator thread.
pub struct Job<'a> {
    pub settings: &'a Settings,
    pub model: Model,
    pub store: Store,
    pub cluster: &'a Cluster,
    /// The threads, idle between steps, for an engine's own preparations.
    pub pool: ThreadPool,
    /// Where new positions are offered.
    pub sampler: Sampler,
}

impl Job<'_> {
    /// Brings each file to each rank that it is listed with, and discards it on all other ranks.
    /// Every rank must call this with the same list. A lone process has nothing to do.
    pub fn place_files(&self, wanted: &[(&SealedFile, Rank)]) -> Result<()> {
        self.cluster.place_files(&self.store, wanted, || self.settings.stop.check())
    }
}

/// What a task may use, on a worker thread.
#[derive(Clone, Copy)]
pub struct TaskContext<'a> {
    pub store: &'a Store,
    /// A task checks the stop at least every second or so, and gives up when the check fails.
    pub stop: &'a Stop,
    /// Where new positions are offered.
    pub sampler: &'a Sampler,
}
