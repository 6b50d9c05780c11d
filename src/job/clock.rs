//! Processor time.

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::time::{ClockId, clock_gettime};

/// The seconds that all threads of this process have taken.
pub fn process_seconds() -> f64 {
    seconds(ClockId::ProcessCPUTime)
}

/// The part of [`process_seconds`] that was not spent in the kernel.
pub fn user_seconds() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_SELF);
    usage.map_or(0.0, |usage| usage.user_time().num_microseconds() as f64 * 1e-6)
}

/// The seconds that this thread has taken.
pub fn thread_seconds() -> f64 {
    seconds(ClockId::ThreadCPUTime)
}

fn seconds(clock: ClockId) -> f64 {
    let time = clock_gettime(clock);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
