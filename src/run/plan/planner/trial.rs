//! Trials: short real runs, which tell how fast an engine is on this puzzle and this machine.
//!
//! An engine's estimate says how its work grows with the depth. Two trials say what that work costs,
//! and what the engine takes whatever the depth. Trials also show how well the files pack, and count
//! terms for the forecast.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::cluster::Cluster;
use crate::config::RunOptions;
use crate::engine::{EngineKind, Estimate};
use crate::job::{Settings, Silent, user_seconds};
use crate::run::Request;
use crate::store::Disk;

/// The most memory and disk that a trial may use.
pub const TRIAL_BYTES: u64 = 256 << 20;
/// A difference of two trials counts for as much as the estimate does when it is this long.
const DOUBT_SECONDS: f64 = 0.02;
/// The bytes at which a trial's files count for as much as the estimate does.
const DOUBT_BYTES: f64 = 1e5;

/// What a trial found.
pub struct Trial {
    /// Processor time outside the kernel, whose price for memory depends on what ran before.
    pub seconds: f64,
    pub bytes_written: f64,
    /// The terms, which end with a 0 if they are all there are.
    pub terms: Vec<u64>,
}

/// What turns an engine's estimate into processor time and bytes of disk.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    pub factor: f64,
    pub fixed_seconds: f64,
    pub disk_factor: f64,
}

/// A trial need not survive a crash.
struct UnsyncedDisk;

impl Disk for UnsyncedDisk {
    fn sync(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}

impl Request {
    /// The request for trials, which count all of each layer in the engine's own way.
    pub(super) fn for_trials(&self) -> Self {
        let RunOptions { no_symmetry, double_check, .. } = self.options;
        let options = RunOptions { no_symmetry, double_check, ..RunOptions::default() };
        Self::new(self.puzzle.clone(), options)
    }
}

impl Trial {
    /// Counts to `depth` on one thread, in a temporary directory. `None` if that fails or takes over `limit`.
    pub fn run(request: &Request, engine: EngineKind, depth: u32, limit: Duration) -> Option<Self> {
        let (dir, began) = (tempfile::tempdir().ok()?, user_seconds());
        let mut settings = Settings::new(request.identity(engine), dir.path().join("trial"));
        settings.depth = Some(depth);
        (settings.memory, settings.disk) = (TRIAL_BYTES, Some(TRIAL_BYTES));
        settings.stop = settings.stop.within(limit);
        settings.file_system = Arc::new(UnsyncedDisk);
        let options = request.route_options();
        let run = engine.drive(&settings, &options, &Cluster::alone(), &mut Silent).ok()?;
        let terms = run.terms().into_iter().chain(run.exhausted.then_some(0)).collect();
        let bytes_written = run.effort.bytes_written as f64;
        Some(Self { seconds: user_seconds() - began, bytes_written, terms })
    }
}

impl Pace {
    /// The pace of an engine that has had no trial.
    pub const ESTIMATED: Self = Self { factor: 1.0, fixed_seconds: 0.0, disk_factor: 1.0 };

    /// The pace from the estimated and the real seconds of each trial, the deepest last.
    pub fn of(trials: &[[f64; 2]]) -> Self {
        let ([estimated, real], factor) = match *trials {
            [] => return Self::ESTIMATED,
            [only] => (only, 1.0),
            [first, .., last] => {
                let difference = |at: usize| (last[at] - first[at]).max(0.0) + DOUBT_SECONDS;
                (last, difference(1) / difference(0))
            }
        };
        Self { factor, fixed_seconds: (real - factor * estimated).max(0.0), ..Self::ESTIMATED }
    }

    /// This pace after a trial that wrote so many bytes. Each byte written is read once.
    pub fn with_disk(self, estimate: &Estimate, bytes_written: f64) -> Self {
        let measured = (2.0 * bytes_written + DOUBT_BYTES) / (estimate.disk_traffic + DOUBT_BYTES);
        Self { disk_factor: if estimate.disk_traffic > 0.0 { measured } else { 1.0 }, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_trials_overrule_the_estimate_and_short_ones_hardly_do() {
        let long = Pace::of(&[[1.0, 3.5], [5.0, 15.5]]);
        assert!((2.95..3.0).contains(&long.factor) && (0.5..0.6).contains(&long.fixed_seconds));
        let short = Pace::of(&[[0.0001, 0.05], [0.0005, 0.052]]);
        assert!((1.0..1.1).contains(&short.factor) && short.fixed_seconds > 0.05);
    }
}
