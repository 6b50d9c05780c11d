//! The order of the steps: sweep, and save when it is time.

mod on_disk;
mod opening;
mod resuming;
mod saving;
mod sweeping;
mod upgrading;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::sweeping::NextBall;
use super::ball::Ball;
use super::block::{Block, Index};
use super::layout::Layout;
use super::owners::Owners;
use super::save::Save;
use super::schedule::Schedule;
use super::snapshot::{SavedState, Snapshot};
use super::stored::ExtentCache;
use super::tuning::Tuning;
use super::work::{Outcome, StepWork};
use crate::job::{Engine, Job, JobError, Saved, Step, Task};
use crate::puzzle::Layer;
use crate::store::SealedFile;

/// The bitmap engine.
pub struct Bitmap {
    ball: Ball,
    /// Whether the blocks are only in the snapshot's files.
    is_on_disk: bool,
    cache: Arc<ExtentCache>,
    /// See [`Tuning::kept_bytes`].
    kept_bytes: u64,
    layers: Vec<Layer>,
    /// The positions of the last layer, if all of them were listed.
    listed: BTreeSet<Index>,
    /// The size of the largest layer that the budget has room to list.
    most_listed: u64,
    /// Whether the side to be written still has the previous ball, which shows which positions are new.
    has_both_sides: bool,
    next: NextBall,
    phase: Phase,
    /// The snapshot being written. No block is computed until the snapshot is complete.
    save: Option<Save>,
    state: SavedState,
    /// What `next.counts` was when the snapshot was taken.
    saved_counts: Vec<u32>,
    /// On disk, the files of the unfinished sweep that an earlier start wrote, and that nothing has read since.
    inherited: Vec<SealedFile>,
    schedule: Schedule,
    owners: Owners,
    tuning: Tuning,
    blocks_per_task: usize,
    round_bytes: u64,
}

enum Phase {
    /// The snapshot's indexes have yet to be read.
    Resuming,
    /// Blocks are loaded from the snapshot as the sweep needs them.
    FirstSweep,
    /// The rest of the snapshot is being loaded.
    Loading,
    /// Everything is in the array.
    Sweeping,
}

impl Engine for Bitmap {
    type Tuning = Tuning;
    type State = SavedState;
    type Work = StepWork;

    fn open(
        job: &Job,
        tuning: &Tuning,
        saved: Option<Saved<SavedState>>,
    ) -> Result<Self, JobError> {
        Self::new(job, tuning, saved)
    }

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<StepWork>>, JobError> {
        match (&self.phase, &self.state.snapshot) {
            (Phase::Resuming, Some(snapshot)) => {
                self.place_files(job, snapshot)?;
                if let step @ Some(_) = self.upgrade_step(snapshot) {
                    return Ok(step);
                } else if self.is_on_disk && self.make_room(job)? > 0 {
                    return Ok(Some(self.checkpoint_step()));
                }
                let snapshot = self.state.snapshot.clone();
                snapshot.map_or(Ok(()), |snapshot| self.resume(job, &snapshot))?;
            }
            (Phase::Loading, _) => (self.ball.loader, self.phase) = (None, Phase::Sweeping),
            _ => {}
        }
        self.schedule.end_save();
        let is_deep_enough = |depth| job.settings.depth.is_some_and(|goal| depth >= goal as usize);
        if !is_deep_enough(self.ball.depth) && self.next.remaining().is_empty() {
            self.check_inherited(job)?;
            let dropped = self.end_sweep(job)?;
            if self.layers[self.ball.depth].is_empty() {
                self.replace_snapshot(job, None);
                return Ok(None);
            }
            if matches!(self.phase, Phase::FirstSweep) && !is_deep_enough(self.ball.depth) {
                self.phase = Phase::Loading;
                return Ok(Some(self.load_step()));
            } else if dropped >= self.tuning.file_bytes {
                return Ok(Some(self.checkpoint_step()));
            }
        }
        if is_deep_enough(self.ball.depth) {
            // The final snapshot lets a resume go deeper.
            return self.save_step(job);
        }
        if job.cluster.any(self.schedule.is_due())?
            && let Some(step) = self.save_step(job)?
        {
            return Ok(Some(step));
        }
        self.sweep_step(job).map(Some)
    }

    fn record(&mut self, job: &Job, task: usize, outcome: Outcome) -> Result<(), JobError> {
        match outcome {
            Outcome::Swept(computed, file) => {
                self.next.record(computed);
                self.state
                    .snapshot
                    .iter_mut()
                    .zip(file)
                    .for_each(|(it, file)| it.next_ball.push(file));
            }
            Outcome::Saved(file) => self.record_saved(job, task, file),
            Outcome::Upgraded(file) => self.record_upgrade(job, task, file),
            Outcome::Loaded => {}
        }
        Ok(())
    }

    fn save_step(&mut self, job: &Job) -> Result<Option<Step<StepWork>>, JobError> {
        Ok(self.snapshot_step(job))
    }

    fn layers(&self) -> &[Layer] {
        &self.layers
    }

    fn state(&self) -> SavedState {
        let mut state = self.state.clone();
        let is_current = self.is_on_disk && !matches!(self.phase, Phase::Resuming);
        if let Some(snapshot) = state.snapshot.as_mut().filter(|_| is_current) {
            snapshot.listed[1] = self.next.listed.clone();
        }
        state
    }

    fn files(&self) -> Vec<SealedFile> {
        self.state.snapshot.iter().flat_map(Snapshot::files).map(|it| it.file.clone()).collect()
    }
}

/// Making steps and tasks.
impl Bitmap {
    fn layout(&self) -> &Layout {
        &self.ball.array.layout
    }

    fn step(&self, action: &str, work: StepWork, tasks: Vec<Task>) -> Step<StepWork> {
        Step::new(format!("depth {}: {action}", self.ball.depth), work, tasks)
    }

    /// A step with no tasks, for a checkpoint on disk, where there is nothing to save.
    fn checkpoint_step(&self) -> Step<StepWork> {
        Step {
            checkpoint_after: true,
            ..self.step("saving", StepWork::Save(self.ball.clone(), Vec::new()), Vec::new())
        }
    }

    /// Cuts `blocks`, which are in order, into a list for each task.
    fn divide_into_tasks(&self, blocks: &[Block]) -> (Vec<Vec<Block>>, Vec<Task>) {
        let by_rank = self.owners.divide(blocks).into_iter();
        let lists = by_rank.flat_map(|own| own.chunks(self.blocks_per_task));
        lists.enumerate().map(|(id, it)| (it.to_vec(), self.task(id, it[0], it.len()))).unzip()
    }

    /// A task of `blocks` blocks, for the rank that owns the block `first`.
    fn task(&self, id: usize, first: Block, blocks: usize) -> Task {
        Task { id, rank: Some(self.owners.of(first)), weight: self.weight(blocks) }
    }

    fn weight(&self, blocks: usize) -> f64 {
        blocks as f64 * f64::from(self.layout().capacity())
    }
}
