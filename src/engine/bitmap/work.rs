//! The three kinds of step, as the driver's threads see them.

use serde::{Deserialize, Serialize};

use super::layout::Block;
use super::ledger::Count;
use super::snapshot::{Copier, Part};
use super::sweep::{Buffers, Growth, Sweep};
use crate::job::{JobError, TaskContext, Work};
use crate::store::SealedFile;

/// A step, with what each of its tasks deals with.
pub struct Chore(pub(super) Kind);

pub enum Kind {
    Load(Copier, Vec<SealedFile>),
    Sweep(Sweep, Vec<Vec<Block>>),
    Save(Copier, Vec<Vec<Block>>),
}

/// What a task did.
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Loaded(Vec<Count>),
    Swept(Growth),
    Saved(Part),
}

impl Work for Chore {
    type Outcome = Outcome;
    type Scratch = Buffers;

    fn perform(
        &self,
        task: usize,
        buffers: &mut Buffers,
        context: TaskContext,
    ) -> Result<Outcome, JobError> {
        match &self.0 {
            Kind::Load(copier, files) => {
                copier.load(&files[task], &mut buffers.staging, context).map(Outcome::Loaded)
            }
            Kind::Sweep(sweep, blocks) => sweep.compute(&blocks[task], buffers).map(Outcome::Swept),
            Kind::Save(copier, blocks) => copier.save(&blocks[task], context).map(Outcome::Saved),
        }
    }
}
