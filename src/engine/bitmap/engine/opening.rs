//! Opening the engine: the array's shape and place are chosen, and a new run gets its start.

use std::collections::BTreeSet;

use super::sweeping::NextBall;
use super::{Bitmap, Phase};
use crate::engine::bitmap::allowance::Allowance;
use crate::engine::bitmap::array::Array;
use crate::engine::bitmap::ball::Ball;
use crate::engine::bitmap::block::Address;
use crate::engine::bitmap::footprint::Footprint;
use crate::engine::bitmap::layout::{Layout, Shape, check_counts_positions};
use crate::engine::bitmap::owners::Owners;
use crate::engine::bitmap::schedule::Schedule;
use crate::engine::bitmap::snapshot::SavedState;
use crate::engine::bitmap::tuning::Tuning;
use crate::engine::listing::most_listed;
use crate::job::{Job, JobError, Saved, release_freed_memory};

/// A side is cut into about this many tasks, as far as `TASK_BYTES` allows.
const TASKS_PER_SIDE: u64 = 128;
const TASK_BYTES: (u64, u64) = (256 << 10, 8 << 20);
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
            let mut snapshot = saved.state.snapshot.clone()?;
            snapshot.next_ball.retain(|it| saved.is_intact(&it.file));
            snapshot.ball.iter().all(|it| saved.is_intact(&it.file)).then_some(snapshot)
        });
        let mut tuning = tuning.clone();
        tuning.remote_bytes = tuning.remote_room(settings.memory, cluster.ranks());
        let memory = settings.memory - tuning.remote_bytes;
        let chosen = Shape::choose(model, memory, cluster.ranks());
        let own = Shape {
            by_rank: tuning.by_rank.unwrap_or(chosen.by_rank),
            outer: tuning.outer_tiles.unwrap_or(chosen.outer),
        };
        let agreed = cluster.gather(own)?.into_iter().max().unwrap_or(own);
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
        let place = |layout: &Layout| {
            let footprint = Footprint::new(layout, owned, &tuning, &allowance)?;
            footprint.check_fits(if is_new { job.store.usage().room() } else { u64::MAX })?;
            Ok::<_, JobError>(footprint)
        };
        // Building the tables is slow, so an array that cannot fit is refused first.
        place(&layout)?;
        job.pool.install(|| layout.prepare(&allowance))?;
        release_freed_memory();
        let footprint = place(&layout)?;
        let spare = cluster.gather(memory.saturating_sub(footprint.memory))?.into_iter().min();
        let side_bytes = reached.len() as u64 * layout.block_bytes() / 2 / cluster.ranks() as u64;
        let task_bytes = (side_bytes / TASKS_PER_SIDE).clamp(TASK_BYTES.0, TASK_BYTES.1);
        let blocks_per_task = tuning.task_bytes.unwrap_or(task_bytes) / layout.block_bytes();
        let mut engine = Self {
            saved_counts: vec![0; layout.blocks().len()],
            ball: Ball::empty(Array::new(layout, &footprint.sides, &job.store)?),
            layers: Vec::new(),
            listed: BTreeSet::new(),
            most_listed: most_listed(model.slot_count(), spare.unwrap_or(0)),
            has_both_sides: true,
            next: NextBall::default(),
            phase: Phase::Resuming,
            save: None,
            state: SavedState { snapshot, ..SavedState::default() },
            schedule: Schedule::new(settings.checkpoint_every),
            owners,
            tuning,
            blocks_per_task: blocks_per_task.max(1) as usize,
            round_bytes: FIRST_ROUND_BYTES,
        };
        match &engine.state.snapshot {
            Some(it) => (engine.ball.depth, engine.layers) = (it.depth(), it.layers.clone()),
            None => engine.start(job)?,
        }
        Ok(engine)
    }

    fn start(&mut self, job: &Job) -> Result<(), JobError> {
        self.ball.add_starts()?;
        let Ball { array, table, .. } = &self.ball;
        let index = |it: Address| array.layout.index(it.block, it.word, it.bit);
        self.listed.extend(array.layout.starts().into_iter().map(index));
        self.layers.push(table.ball_size(&array.layout, 0, job.model.mode_count()).into());
        self.phase = Phase::Sweeping;
        self.begin_sweep(job);
        Ok(())
    }
}
