//! Asking long work to stop.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::{JobError, Result};
use crate::cluster::{Cluster, ClusterError};

/// A request to stop that a signal handler or another thread can make, and perhaps a deadline.
/// Clones share the request.
#[derive(Debug, Clone, Default)]
pub struct Stop {
    flag: Arc<AtomicBool>,
    time_slice_flag: Arc<AtomicBool>,
    has_work_begun: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop {
    /// A stop that comes only when it is requested.
    pub fn new() -> Self {
        Self::default()
    }

    /// A stop with this one's flag, and a deadline no later than `limit` from now.
    pub fn within(&self, limit: Duration) -> Self {
        let deadlines = self.deadline.into_iter().chain(Instant::now().checked_add(limit));
        Self { deadline: deadlines.min(), ..self.clone() }
    }

    /// A stop that shares this stop's interrupts, but ignores the end of the time slice.
    pub(crate) fn interrupts_only(&self) -> Self {
        Self { flag: self.flag(), ..Self::default() }
    }

    /// The time until the deadline, if there is one.
    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// The flag itself, for a signal handler to raise.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.flag)
    }

    /// Ends the planning, during which a signal may end the process at once. Every rank calls this, so
    /// that no rank saves work while another may vanish.
    pub(crate) fn begin_work(&self, cluster: &Cluster) -> Result<(), ClusterError> {
        cluster.barrier().map(|()| self.has_work_begun.store(true, Relaxed))
    }

    /// Whether there may be work to save. A signal handler may call this.
    pub(crate) fn has_work_begun(&self) -> bool {
        self.has_work_begun.load(Relaxed)
    }

    /// Asks the work to stop.
    pub fn request(&self) {
        self.flag.store(true, Relaxed);
    }

    /// The flag that ends a time slice, as the deadline does.
    pub(crate) fn time_slice_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.time_slice_flag)
    }

    /// Stops the work as the deadline would.
    #[cfg(test)]
    pub(crate) fn end_time_slice(&self) {
        self.time_slice_flag.store(true, Relaxed);
    }

    /// Whether the work should stop, for any reason.
    pub fn is_requested(&self) -> bool {
        self.is_interrupted() || self.is_out_of_time()
    }

    /// Whether someone asked for the stop, who does not expect the run to be started again.
    pub(crate) fn is_interrupted(&self) -> bool {
        self.flag.load(Relaxed)
    }

    /// Whether the time slice is over.
    pub(super) fn is_out_of_time(&self) -> bool {
        self.time_slice_flag.load(Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Fails with [`JobError::Stopped`] once the work should stop.
    pub fn check(&self) -> Result<()> {
        if self.is_requested() { Err(JobError::Stopped) } else { Ok(()) }
    }
}
