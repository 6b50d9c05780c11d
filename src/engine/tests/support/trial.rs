//! A small run, and the ways to start it.

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::cluster::{Cluster, threads_as_ranks};
use crate::engine::EngineKind;
use crate::engine::reference;
use crate::job::{Engine, JobError, Observer, Settings, drive};
use crate::puzzle::{Layer, Puzzle};
use crate::store::{Identity, Manifest};

use super::QuickDisk;
use super::chopped::Chopped;

/// A run that is small enough to repeat many times. Change its fields, then call a check.
pub struct Trial<E: Engine> {
    pub identity: Identity,
    pub depth: Option<u32>,
    pub threads: usize,
    pub memory: u64,
    pub checkpoint_every: Duration,
    pub tuning: E::Tuning,
    expected: Vec<Layer>,
}

/// An observer that keeps the notes, which tell of repairs.
#[derive(Default)]
pub struct Notes(pub Vec<String>);

impl Observer for Notes {
    fn note(&mut self, text: &str) {
        self.0.push(text.to_owned());
    }
}

impl<E: Engine<Tuning: Default + Sync, Work: Send>> Trial<E> {
    /// With symmetry, one thread, 256 MiB and the default tuning.
    pub fn new(engine: EngineKind, puzzle: Puzzle, depth: Option<u32>) -> Self {
        Self {
            expected: reference::layers(&puzzle, depth),
            identity: Identity::new(puzzle, engine),
            depth,
            threads: 1,
            memory: 256 << 20,
            checkpoint_every: Duration::from_secs(300),
            tuning: E::Tuning::default(),
        }
    }

    /// The settings of the run in `root/run`.
    pub fn settings(&self, root: &Path) -> Settings {
        let mut settings = Settings::new(self.identity.clone(), root.join("run"));
        settings.depth = self.depth;
        settings.threads = self.threads;
        settings.memory = self.memory;
        settings.checkpoint_every = self.checkpoint_every;
        settings.file_system = Arc::new(QuickDisk);
        settings
    }

    /// Runs in one process.
    pub fn run(&self, settings: &Settings, notes: &mut Notes) -> Result<Manifest, JobError> {
        drive::<E>(settings, &self.tuning, &Cluster::alone(), notes)
    }

    /// Runs in one process, with a checkpoint in the middle and at the end of every step.
    pub fn run_chopped(&self, settings: &Settings) -> Result<Manifest, JobError> {
        drive::<Chopped<E>>(settings, &self.tuning, &Cluster::alone(), &mut Notes::default())
    }

    /// Runs on a rank for each of `settings`, with the checkpoints of [`Trial::run_chopped`].
    pub fn run_ranks(&self, settings: &[Settings]) -> Vec<Result<Manifest, JobError>> {
        let tuning = &self.tuning;
        thread::scope(|scope| {
            let start = |(transport, settings)| {
                scope.spawn(move || {
                    let cluster = Cluster::new(transport);
                    drive::<Chopped<E>>(settings, tuning, &cluster, &mut Notes::default())
                })
            };
            let transports = threads_as_ranks(settings.len()).into_iter();
            let ranks: Vec<_> = transports.zip(settings).map(start).collect();
            ranks.into_iter().map(|rank| rank.join().unwrap()).collect()
        })
    }

    /// Demands the reference engine's counts, cell by cell.
    #[track_caller]
    pub fn assert_right(&self, result: Result<Manifest, JobError>, when: &str) {
        let context = format!("{} to depth {:?}, {when}", self.identity, self.depth);
        let manifest = result.unwrap_or_else(|error| panic!("{context}: {error}"));
        assert_eq!(manifest.layers, self.expected, "{context}");
        assert!(manifest.finished, "{context}");
    }

    /// The depth of the last layer that the run finds.
    pub fn last_depth(&self) -> u32 {
        self.expected.len() as u32 - 1
    }
}
