//! An engine whose steps are cut into pieces, so that even a tiny run has checkpoints inside them.

use std::sync::Arc;

use crate::job::{Engine, Job, JobError, Saved, Step, Task, TaskContext, Work};
use crate::puzzle::Layer;
use crate::store::SealedFile;

const PIECES: usize = 2;

pub struct Chopped<E: Engine> {
    engine: E,
    /// The current step's work and its pieces still to come, last first.
    rest: Vec<(Arc<E::Work>, Vec<Task>)>,
}

pub struct Shared<W>(Arc<W>);

impl<W: Work + Send> Work for Shared<W> {
    type Outcome = W::Outcome;
    type Scratch = W::Scratch;

    fn perform(
        &self,
        task: usize,
        scratch: &mut W::Scratch,
        context: TaskContext,
    ) -> Result<W::Outcome, JobError> {
        self.0.perform(task, scratch, context)
    }
}

impl<E: Engine<Work: Send>> Engine for Chopped<E> {
    type Tuning = E::Tuning;
    type State = E::State;
    type Work = Shared<E::Work>;

    fn open(
        job: &Job,
        tuning: &E::Tuning,
        saved: Option<Saved<E::State>>,
    ) -> Result<Self, JobError> {
        Ok(Self { engine: E::open(job, tuning, saved)?, rest: Vec::new() })
    }

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<Self::Work>>, JobError> {
        if self.rest.is_empty() {
            let Some(Step { work, tasks, .. }) = self.engine.next_step(job)? else {
                return Ok(None);
            };
            let (work, size) = (Arc::new(work), tasks.len().div_ceil(PIECES).max(1));
            self.rest =
                tasks.chunks(size).rev().map(|piece| (work.clone(), piece.into())).collect();
            if tasks.is_empty() {
                self.rest.push((work, tasks));
            }
        }
        Ok(self.rest.pop().map(|(work, tasks)| Step {
            checkpoint_after: true,
            ..Step::new("a piece", Shared(work), tasks)
        }))
    }

    fn record(
        &mut self,
        job: &Job,
        task: usize,
        outcome: <E::Work as Work>::Outcome,
    ) -> Result<(), JobError> {
        self.engine.record(job, task, outcome)
    }

    fn save_step(&mut self, job: &Job) -> Result<Option<Step<Self::Work>>, JobError> {
        let step = self.engine.save_step(job)?;
        Ok(step.map(|step| Step::new(step.label, Shared(Arc::new(step.work)), step.tasks)))
    }

    fn layers(&self) -> &[Layer] {
        self.engine.layers()
    }

    fn state(&self) -> E::State {
        self.engine.state()
    }

    fn files(&self) -> Vec<SealedFile> {
        self.engine.files()
    }
}
