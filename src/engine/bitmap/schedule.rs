//! When the next snapshot is due.

use std::time::{Duration, Instant};

/// The least ratio of search time to saving time, not counting the first second of a save. A higher ratio
/// keeps a slow disk from dominating the run, but a crash then loses more work.
const SEARCH_PER_SAVE: u32 = 4;

/// One rank's clock for snapshots.
pub struct Schedule {
    every: Duration,
    wait: Duration,
    /// When the last save ended.
    since: Instant,
    save_began: Option<Instant>,
    sweep_began: Instant,
}

impl Schedule {
    pub fn new(every: Duration) -> Self {
        let now = Instant::now();
        Self { every, wait: every, since: now, save_began: None, sweep_began: now }
    }

    /// When a sweep should pause for a save; `None` is never.
    pub fn deadline(&self) -> Option<Instant> {
        self.since.checked_add(self.wait)
    }

    pub fn is_due(&self) -> bool {
        self.since.elapsed() >= self.wait
    }

    /// Notes the end of a sweep. A snapshot is smallest between sweeps. So a snapshot is due now if it would
    /// fall due during another sweep of the same length.
    pub fn end_sweep(&mut self) {
        if self.since.elapsed() + self.sweep_began.elapsed() >= self.wait {
            self.wait = Duration::ZERO;
        }
        self.sweep_began = Instant::now();
    }

    pub fn begin_save(&mut self) {
        self.save_began = Some(Instant::now());
    }

    /// Notes the end of a save and of its checkpoint. Does nothing if no save has begun.
    pub fn end_save(&mut self) {
        let Some(began) = self.save_began.take() else { return };
        let cost = began.elapsed().saturating_sub(Duration::from_secs(1));
        (self.wait, self.since) = (self.every.max(cost * SEARCH_PER_SAVE), Instant::now());
    }
}
