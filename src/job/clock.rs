//! Processor time.

use rustix::time::{ClockId, clock_gettime};

/// The seconds that all threads of this process have taken.
pub fn process_seconds() -> f64 {
    seconds(ClockId::ProcessCPUTime)
}

/// The seconds that this thread has taken.
pub fn thread_seconds() -> f64 {
    seconds(ClockId::ThreadCPUTime)
}

fn seconds(clock: ClockId) -> f64 {
    let time = clock_gettime(clock);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
