//! Ending this process when another rank falls silent.
//!
//! The watchdog never calls MPI, so it also ends a process that is stuck in MPI. The watchdog counts
//! its own ticks instead of reading a clock, so a job that is suspended as a whole blames no rank.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::cluster::Rank;

/// The time between keepalives.
const TICK: Duration = Duration::from_millis(500);
/// A keepalive can take a tick to leave and a tick to be noticed.
const LEAST_TICKS: u64 = 4;
/// Added while MPI starts, which waits for every host.
const STARTING_TICKS: u64 = 120;
/// Added on all ranks but 0, so that as a rule rank 0 alone reports a silence.
const DEFERRING_TICKS: u64 = 4;

/// For how many ticks each rank may yet stay silent.
pub struct Leases {
    left: Vec<AtomicU64>,
    full: u64,
}

impl Leases {
    pub fn renew(&self, rank: Rank) {
        self.left[rank].store(self.full, Relaxed);
    }

    /// Counts a tick against `rank`, and returns whether its lease has run out.
    fn expires(&self, rank: Rank) -> bool {
        self.left[rank].fetch_sub(1, Relaxed) == 0
    }
}

/// The thread that watches the leases, until it is dropped.
pub struct Watchdog {
    pub leases: Arc<Leases>,
    _ticker: Ticker,
}

impl Watchdog {
    pub fn start(rank: Rank, ranks: usize, patience: Duration) -> io::Result<Self> {
        let ticks = u64::from(patience.div_duration_f64(TICK).ceil() as u32).max(LEAST_TICKS);
        let full = ticks + if rank == 0 { 0 } else { DEFERRING_TICKS };
        let left = (0..ranks).map(|_| AtomicU64::new(full + STARTING_TICKS)).collect();
        let leases = Arc::new(Leases { left, full });
        let watched = Arc::clone(&leases);
        let ticker = Ticker::spawn("watchdog", move |next_tick| {
            while next_tick() {
                if let Some(silent) = (0..ranks).find(|&it| it != rank && watched.expires(it)) {
                    abort(&format!(
                        "rank {rank} has heard nothing from rank {silent} for {}. The last \
                         checkpoint is intact: check the hosts and the network, then run the same \
                         command again",
                        humantime::format_duration(patience)
                    ));
                }
            }
        })?;
        Ok(Self { leases, _ticker: ticker })
    }
}

/// Ends the process at once, which makes the launcher end the others. `MPI_Abort` would wait for a
/// launcher that may be out of reach.
pub fn abort(message: &str) -> ! {
    let _ = io::stderr().write_all(format!("slidecount: {message}\n").as_bytes());
    signal_hook::low_level::exit(1)
}

/// A thread that works once a tick. Dropping it ends the ticks and waits for the thread.
pub struct Ticker(Option<(Sender<()>, JoinHandle<()>)>);

impl Ticker {
    /// `work` gets a function that waits for the next tick, and returns false if there is none.
    pub fn spawn(
        name: &str,
        work: impl FnOnce(&dyn Fn() -> bool) + Send + 'static,
    ) -> io::Result<Self> {
        let (sender, receiver) = channel();
        let next_tick = move || receiver.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout);
        let thread = thread::Builder::new().name(name.into()).spawn(move || work(&next_tick))?;
        Ok(Self(Some((sender, thread))))
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
