//! The shape of an engine.

use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Job, Result, TaskContext};
use crate::cluster::Rank;
use crate::puzzle::Layer;
use crate::store::{FileName, Manifest, SealedFile};

/// A way to count layers.
///
/// Every rank has its own engine and makes the same calls on the engine, with the same outcomes in the
/// same order, so all ranks keep the same state. [`Engine::open`], [`Engine::next_step`] and
/// [`Engine::save_step`] may make collective calls. Memory and threads may differ from rank to
/// rank, so whatever shapes the shared state must be agreed through the cluster.
///
/// [`Engine::state`] and [`Engine::files`] must make a checkpoint that `open` can go on from at
/// any moment: in the middle of a step, and after any error.
pub trait Engine: Sized {
    /// Choices that change the speed but never the counts. Tests vary them.
    type Tuning;
    /// What a checkpoint keeps, as JSON.
    type State: Serialize + DeserializeOwned;
    /// What the tasks of a step share.
    type Work: Work;

    /// Starts, or goes on from a checkpoint. Whatever depended on a file that is no longer intact
    /// must be redone, at worst from layer 0. The depth and the budgets may have changed.
    fn open(job: &Job, tuning: &Self::Tuning, saved: Option<Saved<Self::State>>) -> Result<Self>;

    /// Whether a run that knows its layers to `depth` must still be opened, since `tuning` asks for
    /// a check that the layers have not had.
    fn has_checks_left(_tuning: &Self::Tuning, _run: &Manifest, _depth: Option<u32>) -> bool {
        false
    }

    /// The next step, once every task of the last has been recorded; `None` at the end.
    fn next_step(&mut self, job: &Job) -> Result<Option<Step<Self::Work>>>;

    /// Takes in what a task of the current step found, on whichever rank it ran.
    fn record(
        &mut self,
        job: &Job,
        task: usize,
        outcome: <Self::Work as Work>::Outcome,
    ) -> Result<()>;

    /// A step that saves work which exists only in memory. This is called when a stop has cut a step
    /// short or come between two. The step gets all the time that it needs. Once its tasks are
    /// recorded this is called again, until the result is `None`.
    fn save_step(&mut self, _job: &Job) -> Result<Option<Step<Self::Work>>> {
        Ok(None)
    }

    /// The layers that this engine knows, from depth 0. An empty layer ends a complete search.
    /// Layers that are counted again after a repair are compared with the first count.
    fn layers(&self) -> &[Layer];

    /// The state for a checkpoint. The state must change when, and only when, work is kept: a time slice
    /// that changes neither the state, the files nor the layers ends in [`super::JobError::NoProgress`].
    fn state(&self) -> Self::State;

    /// The files, on all ranks, that this state needs. An engine calls
    /// [`Store::discard`](crate::store::Store::discard) on each file that it drops from this list.
    fn files(&self) -> Vec<SealedFile>;
}

/// The part of a step that worker threads share, while the engine records their outcomes.
pub trait Work: Sync {
    /// What a task finds. An outcome travels to all ranks in a format that does not describe itself.
    type Outcome: Serialize + DeserializeOwned + Send;
    /// Buffers that a thread keeps from task to task within a step.
    type Scratch: Default;

    /// Does the task with this id. Repeating a task, after any failure, must be harmless.
    fn perform(
        &self,
        task: usize,
        scratch: &mut Self::Scratch,
        context: TaskContext,
    ) -> Result<Self::Outcome>;
}

/// Tasks that may run in any order and at once.
pub struct Step<W> {
    /// The step's name in progress lines, such as `depth 17: merging`.
    pub label: String,
    pub work: W,
    /// The tasks still to do, in the order in which to start them.
    pub tasks: Vec<Task>,
    /// The weight of this step's tasks that were done before the last resume.
    pub weight_done: f64,
    /// The weight of all later steps, if it can be estimated, scaled to cost the same per unit.
    pub weight_later: Option<f64>,
    /// The stretch of the layer's work that the step does, within 0 to 1.
    pub of_layer: Range<f64>,
    /// Whether to take a checkpoint as soon as the step ends, whatever the clock says.
    pub checkpoint_after: bool,
}

impl<W> Step<W> {
    /// A step with nothing done before it, nothing known after it, and no forced checkpoint.
    pub fn new(label: impl Into<String>, work: W, tasks: Vec<Task>) -> Self {
        Self {
            label: label.into(),
            work,
            tasks,
            weight_done: 0.0,
            weight_later: None,
            of_layer: 0.0..1.0,
            checkpoint_after: false,
        }
    }
}

/// A piece of a step. A task takes seconds at most, since an interruption loses its work.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Task {
    /// The engine's number for the task, unique within the step.
    pub id: usize,
    /// The rank that must do the task; `None` is whichever has time.
    pub rank: Option<Rank>,
    /// About how many positions the task deals with, for the rate and the time left.
    pub weight: f64,
}

/// A checkpoint, as an engine gets it back.
pub struct Saved<S> {
    pub state: S,
    pub(super) intact: HashSet<FileName>,
}

impl<S> Saved<S> {
    /// Whether some rank still has this file, with no damage seen so far.
    pub fn is_intact(&self, file: &SealedFile) -> bool {
        self.intact.contains(&file.name)
    }
}
