//! What an engine expects a run to cost.

use crate::puzzle::Model;

/// The memory of the program itself: its code, the catalogue and a small manifest.
pub const PROGRAM_BYTES: u64 = 11 << 20;

/// A run whose cost is to be estimated, as one process sees it.
#[derive(Debug, Clone, Copy)]
pub struct Workload<'a> {
    /// What to count.
    pub model: &'a Model,
    /// The expected size of each layer, from depth 0 to the depth wanted.
    pub layers: &'a [f64],
    /// How many threads do the work.
    pub threads: usize,
    /// The bytes of memory that may be used.
    pub memory: u64,
    /// How many processes work together.
    pub ranks: usize,
}

/// The expected cost of a run from depth 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Estimate {
    /// Processor time, on the machine that the docs' figures come from.
    pub cpu_seconds: f64,
    /// Further processor time, which every process spends on one thread.
    pub serial_seconds: f64,
    /// Bytes of memory that the kernel must provide, if the time for providing them is not in `cpu_seconds`.
    pub fresh_bytes: f64,
    /// Bytes that must pass to or from the disk.
    pub disk_traffic: f64,
    /// Peak bytes of memory. Above the budget, the run cannot be done.
    pub memory: f64,
    /// Peak bytes of disk.
    pub disk: f64,
}
