//! Asking long work to stop.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::JobError;

/// A flag that a signal handler or another thread can raise, and perhaps a deadline. Clones share
/// the flag.
#[derive(Debug, Clone, Default)]
pub struct Stop {
    flag: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Stop {
    /// A stop that comes only when it is requested.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same flag, and a deadline no later than `limit` from now.
    pub fn within(&self, limit: Duration) -> Self {
        let deadline =
            [self.deadline, Instant::now().checked_add(limit)].into_iter().flatten().min();
        Self { flag: self.flag(), deadline }
    }

    /// The flag itself, for a signal handler to raise.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.flag)
    }

    /// Asks the work to stop.
    pub fn request(&self) {
        self.flag.store(true, Relaxed);
    }

    /// Whether the flag is up or the deadline has passed.
    pub fn is_requested(&self) -> bool {
        self.flag.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Fails with [`JobError::Stopped`] once the work should stop.
    pub fn check(&self) -> Result<(), JobError> {
        if self.is_requested() { Err(JobError::Stopped) } else { Ok(()) }
    }
}
