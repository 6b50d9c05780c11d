//! What a pass costs with each split, and choosing one for a memory budget.

use bytesize::ByteSize;

use super::tuning::{PAIR_BYTES, Tuning};
use crate::engine::PROGRAM_BYTES;
use crate::job::JobError;

/// The most moves of a head or a tail, whose depths are bytes.
pub const MAX_HALF: u32 = 250;
/// The deepest ball that can be counted.
pub const MAX_DEPTH: u32 = 2 * MAX_HALF;
/// The memory of the program itself, and of its counts.
pub const BASE_BYTES: f64 = PROGRAM_BYTES as f64;
/// The bytes of a worker's buffers that no tuning shrinks.
pub const WORKER_BYTES: f64 = 2e6;
/// A worker must keep at least one pair for this many heads. With fewer, it spends its time finding pairs
/// again.
pub const HEADS_PER_KEPT_PAIR: f64 = 4.0;

/// Where heads end and tails begin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Split {
    /// The most moves of a head.
    pub head: u32,
    /// The most moves of an opening.
    pub lookahead: u32,
}

/// Processor time.
#[derive(Debug, Clone, Copy)]
pub struct Seconds {
    /// The work that the threads share.
    pub parallel: f64,
    /// The work that one thread does while the others wait.
    pub serial: f64,
}

/// What a process may use.
#[derive(Debug, Clone, Copy)]
pub struct Resources {
    pub threads: usize,
    pub memory: u64,
    /// The largest buffers that are wanted, however much memory there is.
    pub tuning: Tuning,
    /// Whether the regions of both routes are held.
    pub has_both_routes: bool,
}

impl Resources {
    /// The bytes of the program with its set-up. Fails if those bytes leave no room for a worker.
    pub fn room_for(&self, set_up_bytes: f64, depth: u32) -> Result<f64, JobError> {
        let bytes = BASE_BYTES + set_up_bytes * if self.has_both_routes { 2.0 } else { 1.0 };
        if bytes + WORKER_BYTES <= self.memory as f64 {
            return Ok(bytes);
        }
        Err(JobError::Unfit(format!(
            "the product engine needs over {} for depth {depth}, more than the {} of --memory",
            ByteSize((bytes + WORKER_BYTES) as u64),
            ByteSize(self.memory)
        )))
    }
}

/// The expected cost of a pass.
pub trait Costs {
    /// The last depth of the pass.
    fn depth(&self) -> u32;

    /// The splits whose tables are small enough to index.
    fn splits(&self) -> Vec<Split>;

    /// An upper bound on the positions for each walk of this length.
    fn density(&self, length: u32) -> f64;

    /// The processor time, if `density` gives the positions for each walk of a length.
    fn seconds(&self, split: Split, density: &dyn Fn(u32) -> f64) -> Seconds;

    /// How many heads the largest table has.
    fn heads(&self, split: Split) -> f64;

    /// The bytes of the heads, their pairs with the root, and the largest table of tails.
    fn table_bytes(&self, split: Split) -> f64;

    /// The peak memory of a process with tables of `table_bytes`. The threads first build the tables, and
    /// then each thread counts with `worker_bytes`.
    fn memory(&self, split: Split, table_bytes: f64, workers: (usize, f64)) -> f64;

    /// The tuning whose buffers fit the memory that tables of `table_bytes` leave.
    fn tuning(&self, split: Split, table_bytes: f64, resources: Resources) -> Tuning;

    /// The peak memory if each worker has only the least that it needs.
    fn least_memory(&self, split: Split, threads: usize) -> f64 {
        let worker = WORKER_BYTES + self.heads(split) / HEADS_PER_KEPT_PAIR * PAIR_BYTES as f64;
        self.memory(split, self.table_bytes(split), (threads, worker))
    }

    /// The quickest split that fits, among the splits whose head length is `allowed`. An error names the
    /// split that the user has `asked` for.
    fn choose(
        &self,
        allowed: &dyn Fn(u32) -> bool,
        asked: Option<u32>,
        resources: Resources,
    ) -> Result<Split, JobError> {
        let splits = || self.splits().into_iter().filter(|split| allowed(split.head));
        let memory = |split: &Split| self.least_memory(*split, resources.threads);
        let fitting = splits().filter(|split| memory(split) <= resources.memory as f64);
        let cost = |split: &Split| {
            let Seconds { parallel, serial } = self.seconds(*split, &|length| self.density(length));
            parallel / resources.threads as f64 + serial
        };
        if let Some(split) = fitting.min_by(|a, b| cost(a).total_cmp(&cost(b))) {
            return Ok(split);
        }
        let (depth, budget) = (self.depth(), ByteSize(resources.memory));
        let with = asked.map_or(String::new(), |head| format!(" with --split {head}"));
        let threads = match resources.threads {
            1 => String::new(),
            threads => format!(" on {threads} threads"),
        };
        Err(match splits().map(|split| memory(&split)).reduce(f64::min) {
            Some(bytes) => JobError::Unfit(format!(
                "the product engine needs about {} for depth {depth}{with}{threads}, more than the \
                 {budget} of --memory",
                ByteSize(bytes as u64)
            )),
            None => out_of_reach(depth, &with),
        })
    }
}

pub fn out_of_reach(depth: u32, with: &str) -> JobError {
    JobError::Unfit(format!("the product engine's tables cannot reach depth {depth}{with}"))
}
