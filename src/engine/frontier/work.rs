//! What the workers of a step share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::child_file::ChildFile;
use super::layer_file::LayerFile;
use super::state::MergedSector;
use super::tasks::{NextLayer, Tasks};
use crate::cluster::FaultKind;
use crate::job::{JobError, TaskContext, Work};

/// The files that a step reads.
pub enum Input {
    /// Each task expands one file.
    Parents(Vec<LayerFile>),
    /// Each task merges one sector from the files.
    Children(Vec<ChildFile>),
}

/// What a task made.
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Expanded(Vec<ChildFile>),
    Merged(MergedSector),
    /// The disk was full. The engine must free some disk, and give out the task again.
    OutOfDisk,
}

/// What the workers of a step share.
pub struct StepWork {
    pub tasks: Arc<dyn Tasks>,
    pub layer: NextLayer,
    pub input: Input,
    /// Whether the engine has files that it can give up, so that a lack of disk is no error.
    pub can_free_disk: bool,
    /// Set by the first task that runs out of disk, so that the other tasks do not try.
    pub is_out_of_disk: AtomicBool,
}

impl Work for StepWork {
    type Outcome = Outcome;
    type Scratch = ();

    fn perform(&self, task: usize, (): &mut (), context: TaskContext) -> Result<Outcome, JobError> {
        let Self { tasks, layer, .. } = self;
        let result = match &self.input {
            _ if self.is_out_of_disk.load(Relaxed) => Ok(Outcome::OutOfDisk),
            Input::Parents(files) => {
                tasks.expand(layer, task, files, context).map(Outcome::Expanded)
            }
            Input::Children(files) => tasks.merge(layer, task, files, context).map(Outcome::Merged),
        };
        match result {
            Err(error) if self.can_free_disk && error.kind() == FaultKind::NoDisk => {
                self.is_out_of_disk.store(true, Relaxed);
                Ok(Outcome::OutOfDisk)
            }
            result => result,
        }
    }
}
