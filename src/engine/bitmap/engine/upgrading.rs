//! The migration of a snapshot of format 1, whose files have no index.

use std::mem;

use super::Bitmap;
use crate::engine::bitmap::snapshot::{BlockFile, Snapshot};
use crate::engine::bitmap::work::StepWork;
use crate::job::{Job, Step};

impl Bitmap {
    /// The step that rewrites the files of format 1, if there are any.
    pub(super) fn upgrade_step(&self, snapshot: &Snapshot) -> Option<Step<StepWork>> {
        let old = snapshot.ball.iter().enumerate().filter(|(_, it)| it.index.is_none());
        let tasks: Vec<_> =
            old.map(|(id, it)| self.task(id, it.first, it.file.records as usize)).collect();
        let work = StepWork::Upgrade(self.ball.clone(), snapshot.ball.clone());
        let step = self.step("loading an older format", work, tasks);
        (!step.tasks.is_empty()).then_some(Step { checkpoint_after: true, ..step })
    }

    /// Replaces a file of format 1 by its rewritten copy.
    pub(super) fn record_upgrade(&mut self, job: &Job, task: usize, file: BlockFile) {
        if let Some(snapshot) = &mut self.state.snapshot {
            job.store.discard(&mem::replace(&mut snapshot.ball[task], file).file.name);
        }
    }
}
