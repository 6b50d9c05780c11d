//! Writing a snapshot, and replacing the one before.

use std::collections::HashSet;

use super::{Bitmap, Phase};
use crate::engine::bitmap::save::Save;
use crate::engine::bitmap::snapshot::{BlockFile, Snapshot};
use crate::engine::bitmap::work::StepWork;
use crate::engine::listing::MAX_ANTIPODES;
use crate::job::{Engine, Job, Step};

/// If the total of positions is unknown, a layer larger than this is assumed not to precede a small last
/// layer.
const SMALL_LAYER: u64 = 256 * MAX_ANTIPODES;

impl Bitmap {
    /// The step that saves what has changed since the last snapshot, if anything has.
    pub(super) fn snapshot_step(&mut self, job: &Job) -> Option<Step<StepWork>> {
        let saved_depth = self.state.snapshot.as_ref().map_or(0, Snapshot::depth);
        let is_saved = saved_depth == self.ball.depth && self.saved_counts == self.next.counts;
        if is_saved || matches!(self.phase, Phase::Resuming) {
            return None;
        } else if self.is_on_disk {
            self.schedule.begin_save();
            self.saved_counts = self.next.counts.clone();
            return Some(self.checkpoint_step());
        }
        let save = self.save.take().unwrap_or_else(|| self.begin_save(job));
        let batches = self.save.insert(save).batches.clone();
        self.end_save_if_complete(job);
        let tasks = batches
            .iter()
            .enumerate()
            .filter_map(|(id, (_, blocks))| Some(self.task(id, blocks.first()?.0, blocks.len())));
        let tasks = tasks.collect();
        let step = self.step("saving", StepWork::Save(self.ball.clone(), batches), tasks);
        Some(Step { checkpoint_after: true, ..step })
    }

    pub(super) fn record_saved(&mut self, job: &Job, task: usize, file: BlockFile) {
        if let Some(save) = &mut self.save {
            save.record(task, file);
            self.end_save_if_complete(job);
        }
    }

    fn begin_save(&mut self, job: &Job) -> Save {
        self.schedule.begin_save();
        let snapshot = self.empty_snapshot(job);
        let (last, counts) =
            (self.state.snapshot.as_ref(), [&self.next.counts, &self.saved_counts]);
        let counts = counts.map(Vec::as_slice);
        Save::new(snapshot, last, &self.ball, counts, &self.owners, self.tuning.file_bytes)
    }

    /// A snapshot of the newest ball, with no files yet.
    pub(super) fn empty_snapshot(&self, job: &Job) -> Snapshot {
        Snapshot {
            shape: self.layout().shape,
            layers: self.layers.clone(),
            has_both_sides: self.has_both_sides && self.needs_both_sides(job),
            listed: [self.listed.clone(), self.next.listed.clone()],
            ball: Vec::new(),
            next_ball: Vec::new(),
            last_ball: Vec::new(),
        }
    }

    /// Whether the next sweep must tell its new positions from those of the other side.
    pub(super) fn needs_both_sides(&self, job: &Job) -> bool {
        let is_small = self.layers[self.ball.depth].total() <= SMALL_LAYER;
        self.layout().alternates
            && (job.sampler.is_on() || self.is_nearly_over(job).unwrap_or(is_small))
    }

    fn end_save_if_complete(&mut self, job: &Job) {
        if let Some(save) = self.save.take_if(|save| save.is_complete()) {
            self.replace_snapshot(job, Some(save.snapshot));
            self.saved_counts = self.next.counts.clone();
        }
    }

    pub(super) fn replace_snapshot(&mut self, job: &Job, snapshot: Option<Snapshot>) {
        let old = self.files();
        self.state.snapshot = snapshot;
        let kept: HashSet<_> = self.files().into_iter().map(|file| file.name).collect();
        old.iter().filter(|it| !kept.contains(&it.name)).for_each(|it| job.store.discard(&it.name));
    }
}
