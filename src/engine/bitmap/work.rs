//! The kinds of step, as the workers see them.

use serde::{Deserialize, Serialize};

use super::ball::Ball;
use super::block::Block;
use super::save::Batch;
use super::snapshot::BlockFile;
use super::sweep::{Buffers, Computed, Sweep};
use crate::job::{JobError, TaskContext, Work};

/// A step, with an item for each of its tasks.
pub enum StepWork {
    Upgrade(Ball, Vec<BlockFile>),
    Sweep(Sweep, Vec<Vec<Block>>),
    Load(Ball, Vec<Vec<Block>>),
    Save(Ball, Vec<Batch>),
}

/// What a task did.
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Upgraded(BlockFile),
    Swept(Computed, Option<BlockFile>),
    Loaded,
    Saved(BlockFile),
}

impl Work for StepWork {
    type Outcome = Outcome;
    type Scratch = Buffers;

    fn perform(
        &self,
        task: usize,
        buffers: &mut Buffers,
        context: TaskContext,
    ) -> Result<Outcome, JobError> {
        match self {
            Self::Upgrade(ball, files) => {
                files[task].upgrade(&ball.array.layout, ball.depth, context).map(Outcome::Upgraded)
            }
            Self::Sweep(sweep, _) if sweep.is_late(buffers) => {
                Ok(Outcome::Swept(Computed::default(), None))
            }
            Self::Sweep(sweep, blocks) if let Some(stored) = &sweep.ball.stored => {
                let (computed, file) =
                    sweep.compute_on_disk(stored, &blocks[task], buffers, context)?;
                Ok(Outcome::Swept(computed, Some(file)))
            }
            Self::Sweep(sweep, blocks) => {
                Ok(Outcome::Swept(sweep.compute(&blocks[task], buffers, context)?, None))
            }
            Self::Load(ball, blocks) => ball.load(&blocks[task], context).map(|()| Outcome::Loaded),
            Self::Save(ball, batches) => {
                let (depth, blocks) = &batches[task];
                ball.save(*depth, blocks, context).map(Outcome::Saved)
            }
        }
    }
}
