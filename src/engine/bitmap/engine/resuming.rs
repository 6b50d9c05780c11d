//! Resuming from a snapshot.
//!
//! In memory, the first sweep loads only the blocks that it needs. The rest of the snapshot is loaded when that
//! sweep has ended, before a new snapshot replaces the files.

use std::sync::Arc;

use super::{Bitmap, Phase};
use crate::engine::bitmap::block::Block;
use crate::engine::bitmap::loader::Loader;
use crate::engine::bitmap::snapshot::Snapshot;
use crate::engine::bitmap::stored::StoredBlocks;
use crate::engine::bitmap::sweep::Computed;
use crate::engine::bitmap::work::StepWork;
use crate::job::{Job, JobError, Step};

impl Bitmap {
    /// Brings each file to the ranks whose ranges it overlaps, whichever rank wrote it.
    pub(super) fn place_files(&self, job: &Job, snapshot: &Snapshot) -> Result<(), JobError> {
        let mut wanted = Vec::new();
        for it in snapshot.files() {
            wanted.extend(self.owners.between(it.first, it.last).map(|rank| (&it.file, rank)));
        }
        job.place_files(&wanted)
    }

    /// Reads the indexes of the snapshot, and goes on with its sweep.
    pub(super) fn resume(&mut self, job: &Job, snapshot: &Snapshot) -> Result<(), JobError> {
        let (stored, own) =
            StoredBlocks::open(job, snapshot, (self.layout(), &self.owners), self.cache.clone())?;
        let mut counts = Vec::new();
        for [of_ball, of_next] in job.cluster.gather(own)? {
            Arc::make_mut(&mut self.ball.table).update(of_ball);
            counts.extend(of_next);
        }
        if !self.uncounted(job, self.ball.depth).is_some_and(|layer| layer.is_empty()) {
            return Err(JobError::Disagreement(format!(
                "the checkpoint of layer {} does not hold the positions that were counted",
                self.ball.depth
            )));
        }
        self.has_both_sides = snapshot.has_both_sides || !self.layout().alternates;
        self.begin_sweep(job);
        self.next.record(Computed { counts, listed: Vec::new() });
        [self.listed, self.next.listed] = snapshot.listed.clone();
        self.saved_counts = self.next.counts.clone();
        if self.is_on_disk {
            self.inherited = snapshot.next_ball.iter().map(|it| it.file.clone()).collect();
            (self.ball.stored, self.phase) = (Some(stored.into()), Phase::Sweeping);
        } else {
            let count = |side, block: Block| match self.next.counts[block as usize] {
                count if count > 0 && side != self.ball.depth % 2 => count,
                _ => self.ball.table.count(block),
            };
            (self.ball.loader, self.phase) =
                (Some(Loader::new(stored, count).into()), Phase::FirstSweep);
        }
        Ok(())
    }

    pub(super) fn load_step(&self) -> Step<StepWork> {
        let stored = self.layout().blocks().filter(|&block| self.ball.table.is_stored(block));
        let (blocks, tasks) = self.divide_into_tasks(&stored.collect::<Vec<_>>());
        self.step("loading", StepWork::Load(self.ball.clone(), blocks), tasks)
    }
}
