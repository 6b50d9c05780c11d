//! Opening the engine: the array's shape and place are chosen, and a new run gets its start.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::sweeping::NextBall;
use super::{Bitmap, Phase};
use crate::engine::bitmap::allowance::Allowance;
use crate::engine::bitmap::array::Array;
use crate::engine::bitmap::ball::Ball;
use crate::engine::bitmap::block::Address;
use crate::engine::bitmap::footprint::{Footprint, PEAK_PART, kept_bytes};
use crate::engine::bitmap::layout::{Layout, Shape, check_counts_positions};
use crate::engine::bitmap::owners::Owners;
use crate::engine::bitmap::save::MAX_FILES;
use crate::engine::bitmap::schedule::Schedule;
use crate::engine::bitmap::snapshot::SavedState;
use crate::engine::bitmap::stored::ExtentCache;
use crate::engine::bitmap::tuning::Tuning;
use crate::engine::listing::most_listed;
use crate::job::{Job, JobError, Saved, release_freed_memory};

/// A side is cut into about this many tasks, as far as `TASK_BYTES` allows.
const TASKS_PER_SIDE: u64 = 128;
const TASK_BYTES: (u64, u64) = (256 << 10, 8 << 20);
/// On disk each task makes a file. A thread has about this many, as far as their size allows.
const FILES_PER_THREAD: u64 = 16;
/// The most memory that a resume in memory may take for reading.
const LOADING_BYTES: u64 = 256 << 20;
/// The bytes of remote blocks in the first round. Each later round may fetch twice as much. A small first
/// round keeps a short time slice from being spent only on fetching.
const FIRST_ROUND_BYTES: u64 = 1 << 20;

impl Bitmap {
    pub(super) fn new(
        job: &Job,
        tuning: &Tuning,
        saved: Option<Saved<SavedState>>,
    ) -> Result<Self, JobError> {
        let (settings, cluster, model) = (job.settings, job.cluster, &job.model);
        check_counts_positions(model)?;
        let is_new = saved.is_none();
        let snapshot = saved.and_then(|saved| {
            saved
                .state
                .snapshot
                .clone()?
                .repaired(|it| saved.is_intact(&it.file), job.sampler.is_on())
        });
        let mut tuning = tuning.clone();
        tuning.remote_bytes = tuning.remote_room(settings.memory, cluster.ranks());
        let memory = settings.memory - tuning.remote_bytes;
        let agreed = agree_on_shape(job, &tuning, memory)?;
        let shape = snapshot.as_ref().map_or(agreed, |snapshot| snapshot.shape);
        let allowance =
            Allowance { threads: settings.threads, memory, stop: settings.stop.clone() };
        let mut layout = Layout::new(model, shape, &allowance)?;

        // A snapshot that was taken during a sweep has some blocks of the next ball.
        let least = snapshot.as_ref().map_or(0, |snapshot| snapshot.depth() as u32 + 1);
        let mut reached = layout.reach(settings.depth.map(|depth| depth.max(least))).concat();
        reached.sort_unstable();
        let owners = Owners::new(&reached, cluster.ranks());
        let owned = owners.divide(&reached)[cluster.rank()];
        let (own_bytes, all_bytes) =
            (layout.array_bytes(owned.len()), layout.array_bytes(reached.len()));
        // Only a complete search of a box is sure to fill so much of its blocks.
        let part = if model.grid().is_some() && settings.depth.is_none() { PEAK_PART } else { 0.0 };
        // Samples need a third ball beside the two.
        let part = if job.sampler.is_on() { 1.4 * part } else { part };
        let room = if is_new { job.store.usage().room() } else { u64::MAX };
        let place = |layout: &Layout, most| {
            let footprint = Footprint::new(layout.overhead(), own_bytes, most, &allowance)?;
            footprint.check_fits(part * own_bytes as f64, room).map(|()| footprint)
        };
        // Building the tables is slow, so an array that cannot fit is refused first.
        place(&layout, tuning.resident_bytes)?;
        job.pool.install(|| layout.prepare(&allowance))?;
        release_freed_memory();
        let mut footprint = place(&layout, tuning.resident_bytes)?;
        // If one rank's blocks must go to disk, all ranks' blocks do.
        let is_on_disk = cluster.any(!footprint.is_resident)?;
        if is_on_disk && footprint.is_resident {
            footprint = place(&layout, own_bytes.saturating_sub(1))?;
        }
        let spare = cluster.gather(memory.saturating_sub(footprint.memory))?.into_iter().min();
        let blocks_per_task = blocks_per_task(job, &tuning, (&layout, reached.len()), is_on_disk)?;
        // A resume in memory reads each block once, so a thread needs only a few extents.
        let cache_bytes = if is_on_disk {
            footprint.block_bytes
        } else {
            (memory - footprint.memory).min(LOADING_BYTES) / 2
        };
        let cache = Arc::new(ExtentCache::new(&layout, cache_bytes));
        let kept_bytes = tuning.kept_bytes.unwrap_or(kept_bytes(all_bytes as f64) as u64);
        let mut engine = Self {
            saved_counts: vec![0; layout.blocks().len()],
            ball: Ball::empty(Array::new(layout.into(), if is_on_disk { &[] } else { owned })?),
            is_on_disk,
            cache,
            kept_bytes,
            layers: Vec::new(),
            listed: BTreeSet::new(),
            most_listed: most_listed(model.slot_count(), spare.unwrap_or(0)),
            has_both_sides: true,
            next: NextBall::default(),
            phase: Phase::Resuming,
            save: None,
            inherited: Vec::new(),
            state: SavedState { snapshot, ..SavedState::default() },
            schedule: Schedule::new(settings.checkpoint_every),
            owners,
            tuning,
            blocks_per_task,
            round_bytes: FIRST_ROUND_BYTES,
        };
        match &engine.state.snapshot {
            Some(it) => (engine.ball.depth, engine.layers) = (it.depth(), it.layers.clone()),
            None => engine.start(job)?,
        }
        Ok(engine)
    }

    fn start(&mut self, job: &Job) -> Result<(), JobError> {
        let starts = self.ball.add_starts();
        let Ball { array, table, .. } = &self.ball;
        let index = |it: Address| array.layout.index(it.block, it.word, it.bit);
        self.listed.extend(array.layout.starts().into_iter().map(index));
        self.layers.push(table.ball_size(&array.layout, 0, job.model.mode_count()).into());
        self.phase = Phase::Sweeping;
        if self.is_on_disk {
            self.write_starts(job, &starts)?;
        }
        self.begin_sweep(job);
        Ok(())
    }
}

/// The shape that suits the rank with the least memory.
fn agree_on_shape(job: &Job, tuning: &Tuning, memory: u64) -> Result<Shape, JobError> {
    let chosen = Shape::choose(&job.model, memory, job.cluster.ranks());
    let own = Shape {
        by_rank: tuning.by_rank.unwrap_or(chosen.by_rank),
        outer: tuning.outer_tiles.unwrap_or(chosen.outer),
        ..chosen
    };
    Ok(job.cluster.gather(own)?.into_iter().max().unwrap_or(own))
}

/// How many blocks a task gets, where the search reaches so many `blocks` of a layout.
fn blocks_per_task(
    job: &Job,
    tuning: &Tuning,
    (layout, blocks): (&Layout, usize),
    is_on_disk: bool,
) -> Result<usize, JobError> {
    let side_bytes = blocks as u64 * layout.block_bytes() / 2 / job.cluster.ranks() as u64;
    let mut bytes = (side_bytes / TASKS_PER_SIDE).clamp(TASK_BYTES.0, TASK_BYTES.1);
    if is_on_disk {
        let threads =
            job.cluster.gather(job.settings.threads)?.into_iter().fold(1, usize::max) as u64;
        let even = (side_bytes / (FILES_PER_THREAD * threads))
            .clamp(TASK_BYTES.1, 2 * tuning.file_bytes.max(TASK_BYTES.1));
        bytes = even.max(layout.array_bytes(blocks) / 2 / MAX_FILES as u64);
    }
    Ok((tuning.task_bytes.unwrap_or(bytes) / layout.block_bytes()).max(1) as usize)
}
