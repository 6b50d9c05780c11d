//! What a job tells its caller as it goes.

use std::time::Duration;

use super::Stop;
use crate::cluster::Cluster;
use crate::puzzle::Layer;

/// What a command works under. The default is one process that nobody watches or stops.
pub struct Control<'a> {
    /// The processes that work together.
    pub cluster: Cluster,
    /// Ends the work at a checkpoint.
    pub stop: Stop,
    /// Hears of layers, progress and notes.
    pub observer: Box<dyn Observer + Send + 'a>,
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self { cluster: Cluster::alone(), stop: Stop::new(), observer: Box::new(Silent) }
    }
}

impl Control<'_> {
    pub(crate) fn note(&mut self, text: impl ToString) {
        self.observer.note(&text.to_string());
    }

    pub(crate) fn note_each(&mut self, texts: impl IntoIterator<Item: ToString>) {
        texts.into_iter().for_each(|text| self.note(text));
    }
}

/// Hears of a job's results and progress, on the coordinator thread of every rank.
pub trait Observer {
    /// A layer is known. Each start reports every layer once, in order, from depth 0. An error
    /// says what the layer disagrees with, and ends the job.
    fn layer(&mut self, _depth: u32, _layer: &Layer) -> Result<(), String> {
        Ok(())
    }

    /// Where the current step stands. This is called several times a second.
    fn progress(&mut self, _progress: &Progress) {}

    /// Something that the user should know, such as a repair.
    fn note(&mut self, _text: &str) {}
}

/// An observer that wants nothing.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Observer for Silent {}

/// How far a step has got, over all ranks.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The step's name.
    pub step: &'a str,
    /// How much of the step is done, from 0 to 1.
    pub fraction: f64,
    /// About how many positions a second the step deals with.
    pub rate: f64,
    /// An estimate of the time until the step ends.
    pub step_left: Option<Duration>,
    /// How much of the step's layer is done, from 0 to 1.
    pub layer_fraction: f64,
    /// An estimate of the time until the step's layer is done.
    pub layer_left: Option<Duration>,
    /// An estimate of the time until the run ends.
    pub run_left: Option<Duration>,
    /// The bytes that the run's files take.
    pub disk_used: u64,
}

impl<'a> Progress<'a> {
    /// For work that knows only how far it has got.
    pub(crate) fn without_rate(step: &'a str, fraction: f64) -> Self {
        Self { step, fraction, layer_fraction: fraction, ..Self::default() }
    }
}
