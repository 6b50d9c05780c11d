//! The order of the steps: sweep, and save when it is time.
//!
//! After a resume the first sweep loads only the blocks that it needs. The rest of the snapshot is
//! loaded when that sweep has ended, before a new snapshot replaces its files.

use std::collections::{BTreeSet, HashSet};
use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::allowance::Allowance;
use super::array::{Array, Staging};
use super::ball::Ball;
use super::block::{Block, Index};
use super::exchange::next_round;
use super::footprint::Footprint;
use super::layout::{Layout, Shape, check_counts_positions};
use super::loader::Loader;
use super::owners::Owners;
use super::save::Save;
use super::schedule::Schedule;
use super::snapshot::{SavedState, Snapshot};
use super::sweep::{Computed, Sweep, lost_positions};
use super::table::BlockTable;
use super::tuning::Tuning;
use super::work::{Outcome, StepWork};
use crate::engine::listing::{MAX_ANTIPODES, most_listed};
use crate::job::{Engine, Job, JobError, Saved, Step, Task, release_freed_memory};
use crate::puzzle::Layer;
use crate::store::SealedFile;

/// A side is cut into about this many tasks, within these bounds on their bytes.
const TASKS_PER_SIDE: u64 = 128;
const TASK_BYTES: (u64, u64) = (256 << 10, 8 << 20);
/// The remote bytes of the first round. Rounds double from here, so that a short time slice does
/// not go on fetching alone.
const FIRST_ROUND_BYTES: u64 = 1 << 20;
/// Where the total is unknown, a layer larger than this is taken not to precede a short last one.
const SMALL_LAYER: u64 = 256 * MAX_ANTIPODES;

/// The bitmap engine.
pub struct Bitmap {
    ball: Ball,
    layers: Vec<Layer>,
    /// The positions of the last layer, if all of them were listed.
    listed: BTreeSet<Index>,
    /// The largest layer that the budget has room to list.
    most_listed: u64,
    /// Whether the side to be written still has the ball before, which tells what is new.
    has_both_sides: bool,
    next: NextBall,
    phase: Phase,
    /// The snapshot being written. No block is computed until it is complete.
    save: Option<Save>,
    state: SavedState,
    /// What `next.counts` was when the snapshot was taken.
    saved_counts: Vec<u32>,
    schedule: Schedule,
    owners: Owners,
    tuning: Tuning,
    blocks_per_task: usize,
    round_bytes: u64,
}

/// How far the current sweep has come.
#[derive(Default)]
struct NextBall {
    /// The blocks that it must compute, in order.
    due: Vec<Block>,
    /// For each block, its positions once it has been computed, and until then 0.
    counts: Vec<u32>,
    /// Some of the new positions: all of them, in a small layer.
    listed: BTreeSet<Index>,
    /// How many it may list.
    most_listed: u64,
    /// See [`Sweep::found`].
    found: Arc<AtomicU64>,
}

impl NextBall {
    fn remaining(&self) -> Vec<Block> {
        self.due.iter().copied().filter(|&block| self.counts[block as usize] == 0).collect()
    }

    fn record(&mut self, Computed { counts, listed }: Computed) {
        counts.into_iter().for_each(|(block, count)| self.counts[block as usize] = count);
        if (self.listed.len() as u64) < self.most_listed {
            self.listed.extend(listed);
        }
    }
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
        // The tables take long, so an array that cannot fit is refused before them.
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
            ball: Ball {
                table: Arc::new(BlockTable::new(&layout)),
                array: Arc::new(Array::new(layout, &footprint.sides, &job.store)?),
                loader: Arc::default(),
                depth: 0,
            },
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

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<StepWork>>, JobError> {
        match (&self.phase, &self.state.snapshot) {
            (Phase::Resuming, Some(snapshot)) => {
                self.place_files(job, snapshot)?;
                match self.upgrade_step(snapshot) {
                    None => self.resume(job, &snapshot.clone())?,
                    step => return Ok(step),
                }
            }
            (Phase::Loading, _) => {
                (self.ball.loader, self.phase) = (Arc::default(), Phase::Sweeping)
            }
            _ => {}
        }
        self.schedule.end_save();
        let is_deep_enough = |depth| job.settings.depth.is_some_and(|goal| depth >= goal as usize);
        if !is_deep_enough(self.ball.depth) && self.next.remaining().is_empty() {
            self.end_sweep(job)?;
            if self.layers[self.ball.depth].is_empty() {
                self.replace_snapshot(job, None);
                return Ok(None);
            }
            if matches!(self.phase, Phase::FirstSweep) && !is_deep_enough(self.ball.depth) {
                self.phase = Phase::Loading;
                return Ok(Some(self.load_step()));
            }
        }
        if is_deep_enough(self.ball.depth) {
            // The last snapshot is what lets the run go deeper.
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
        match (outcome, &mut self.save, &mut self.state.snapshot) {
            (Outcome::Swept(computed), ..) => self.next.record(computed),
            (Outcome::Saved(file), Some(save), _) => {
                save.record(task, file);
                self.end_save_if_complete(job);
            }
            (Outcome::Upgraded(file), _, Some(snapshot)) => {
                job.store.discard(&mem::replace(&mut snapshot.ball[task], file).file.name);
            }
            _ => {}
        }
        Ok(())
    }

    fn save_step(&mut self, job: &Job) -> Result<Option<Step<StepWork>>, JobError> {
        let saved_depth = self.state.snapshot.as_ref().map_or(0, Snapshot::depth);
        let is_saved = saved_depth == self.ball.depth && self.saved_counts == self.next.counts;
        if is_saved || matches!(self.phase, Phase::Resuming) {
            return Ok(None);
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
        Ok(Some(Step { checkpoint_after: true, ..step }))
    }

    fn layers(&self) -> &[Layer] {
        &self.layers
    }

    fn state(&self) -> SavedState {
        self.state.clone()
    }

    fn files(&self) -> Vec<SealedFile> {
        self.state.snapshot.iter().flat_map(Snapshot::files).map(|it| it.file.clone()).collect()
    }
}

/// Starting and resuming.
impl Bitmap {
    fn start(&mut self, job: &Job) -> Result<(), JobError> {
        let Ball { array, table, .. } = &mut self.ball;
        for starts in array.layout.starts().chunk_by(|a, b| a.block == b.block) {
            let (block, mut words) = (starts[0].block, vec![0; array.layout.block_words()]);
            for start in starts {
                words[start.word] |= 1 << start.bit;
                self.listed.insert(array.layout.index(block, start.word, start.bit));
            }
            if array.holds(0, block) {
                array.write(0, (block, starts.len() as u32), &words, &mut Staging::default())?;
            }
            Arc::make_mut(table).update([(block, starts.len() as u32)]);
        }
        self.layers.push(table.ball_size(&array.layout, 0, job.model.mode_count()).into());
        self.phase = Phase::Sweeping;
        self.begin_sweep(job);
        Ok(())
    }

    /// Brings each file to the ranks whose ranges it overlaps, whichever rank wrote it.
    fn place_files(&self, job: &Job, snapshot: &Snapshot) -> Result<(), JobError> {
        let mut wanted = Vec::new();
        for it in snapshot.files() {
            wanted.extend(self.owners.between(it.first, it.last).map(|rank| (&it.file, rank)));
        }
        job.place_files(&wanted)
    }

    /// The step that rewrites the files of format 1, if there are any.
    fn upgrade_step(&self, snapshot: &Snapshot) -> Option<Step<StepWork>> {
        let old = snapshot.ball.iter().enumerate().filter(|(_, it)| it.index.is_none());
        let tasks: Vec<_> =
            old.map(|(id, it)| self.task(id, it.first, it.file.records as usize)).collect();
        let work = StepWork::Upgrade(self.ball.clone(), snapshot.ball.clone());
        let step = self.step("loading an older format", work, tasks);
        (!step.tasks.is_empty()).then_some(Step { checkpoint_after: true, ..step })
    }

    fn resume(&mut self, job: &Job, snapshot: &Snapshot) -> Result<(), JobError> {
        let (loader, own) = Loader::new(job, snapshot, &self.ball.array, &self.owners)?;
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
        (self.ball.loader, self.phase) = (Arc::new(loader), Phase::FirstSweep);
        Ok(())
    }

    fn load_step(&self) -> Step<StepWork> {
        let stored = self.layout().blocks().filter(|&block| self.ball.table.is_stored(block));
        let (blocks, tasks) = self.divide_into_tasks(&stored.collect::<Vec<_>>());
        self.step("loading", StepWork::Load(self.ball.clone(), blocks), tasks)
    }
}

/// Sweeping.
impl Bitmap {
    fn begin_sweep(&mut self, job: &Job) {
        // Only the last layer is worth listing, and only if old positions can be told from new ones.
        let will_list = self.has_both_sides && self.is_nearly_over(job).unwrap_or(true);
        self.next = NextBall {
            due: self.ball.table.due(self.layout(), self.ball.depth),
            counts: vec![0; self.layout().blocks().len()],
            listed: BTreeSet::new(),
            most_listed: if will_list { self.most_listed } else { 0 },
            found: Arc::default(),
        };
    }

    /// The next round of the sweep.
    fn sweep_step(&mut self, job: &Job) -> Result<Step<StepWork>, JobError> {
        let (remaining, limit) = (self.next.remaining(), self.round_bytes);
        self.round_bytes = limit.saturating_mul(2);
        let limit = limit.min(self.tuning.remote_bytes);
        let (round, remote) = next_round(job, &self.ball, &self.owners, &remaining, limit)?;
        let (found, deadline) = (self.next.found.clone(), self.schedule.deadline());
        let (ball, most_listed) = (self.ball.clone(), self.next.most_listed);
        let sweep = Sweep { ball, remote, found, most_listed, deadline };
        let (blocks, tasks) = self.divide_into_tasks(&round);
        let label = format!("depth {}", self.ball.depth + 1);
        let done = |left: usize| 1.0 - left as f64 / self.next.due.len().max(1) as f64;
        Ok(Step {
            of_layer: done(remaining.len())..done(remaining.len() - round.len()),
            ..Step::new(label, StepWork::Sweep(sweep, blocks), tasks)
        })
    }

    fn end_sweep(&mut self, job: &Job) -> Result<(), JobError> {
        let NextBall { counts, listed, .. } = mem::take(&mut self.next);
        let Ball { array, table, depth, .. } = &mut self.ball;
        let table = Arc::make_mut(table);
        table.end_sweep(&array.layout, *depth);
        table.update((0..).zip(counts));
        let depth = *depth + 1;
        let layer = self.uncounted(job, depth).filter(|it| it.total() >= listed.len() as u64);
        let layer = layer.ok_or_else(|| lost_positions(depth))?;
        if layer.is_empty() {
            let labels = self.listed.iter().map(|&index| self.layout().labels(index));
            self.state.antipodes = labels.collect::<Option<_>>().unwrap_or_default();
        }
        self.listed = if listed.len() as u64 == layer.total() { listed } else { BTreeSet::new() };
        self.layers.push(layer);
        (self.ball.depth, self.has_both_sides) = (depth, true);
        self.schedule.end_sweep();
        self.begin_sweep(job);
        Ok(())
    }

    /// The positions of the ball of radius `depth` that are in no layer yet; `None` if it has too few.
    fn uncounted(&self, job: &Job, depth: usize) -> Option<Layer> {
        let ball = self.ball.table.ball_size(self.layout(), depth, job.model.mode_count());
        let stride = if self.layout().alternates { 2 } else { 1 };
        let earlier = || self.layers.iter().skip(depth % stride).step_by(stride);
        let counted = |mode| earlier().map(|layer| layer.ending_at(mode)).sum();
        let by_mode = job.model.modes().zip(ball).map(|(mode, n)| n.checked_sub(counted(mode)));
        by_mode.collect::<Option<Vec<_>>>().map(Layer::from)
    }

    /// Whether so few positions are left that they could be listed, if their total is known.
    fn is_nearly_over(&self, job: &Job) -> Option<bool> {
        let counted: u128 = self.layers.iter().map(|layer| u128::from(layer.total())).sum();
        Some(job.model.total()? <= counted + u128::from(MAX_ANTIPODES))
    }
}

/// Saving.
impl Bitmap {
    fn begin_save(&mut self, job: &Job) -> Save {
        self.schedule.begin_save();
        let is_small = self.layers[self.ball.depth].total() <= SMALL_LAYER;
        let snapshot = Snapshot {
            shape: self.layout().shape,
            layers: self.layers.clone(),
            has_both_sides: self.layout().alternates
                && (job.sampler.is_on() || self.is_nearly_over(job).unwrap_or(is_small)),
            listed: [self.listed.clone(), self.next.listed.clone()],
            ball: Vec::new(),
            next_ball: Vec::new(),
        };
        let (last, counts) =
            (self.state.snapshot.as_ref(), [&self.next.counts, &self.saved_counts]);
        let counts = counts.map(Vec::as_slice);
        Save::new(snapshot, last, &self.ball, counts, &self.owners, self.tuning.file_bytes)
    }

    fn end_save_if_complete(&mut self, job: &Job) {
        if let Some(save) = self.save.take_if(|save| save.is_complete()) {
            self.replace_snapshot(job, Some(save.snapshot));
            self.saved_counts = self.next.counts.clone();
        }
    }

    fn replace_snapshot(&mut self, job: &Job, snapshot: Option<Snapshot>) {
        let old = self.files();
        self.state.snapshot = snapshot;
        let kept: HashSet<_> = self.files().into_iter().map(|file| file.name).collect();
        old.iter().filter(|it| !kept.contains(&it.name)).for_each(|it| job.store.discard(&it.name));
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

    /// Cuts `blocks`, which are in order, into a list for each task.
    fn divide_into_tasks(&self, blocks: &[Block]) -> (Vec<Vec<Block>>, Vec<Task>) {
        let by_rank = self.owners.divide(blocks).into_iter();
        let lists = by_rank.flat_map(|own| own.chunks(self.blocks_per_task));
        lists.enumerate().map(|(id, it)| (it.to_vec(), self.task(id, it[0], it.len()))).unzip()
    }

    /// A task of so many `blocks`, for the rank that owns the `first`.
    fn task(&self, id: usize, first: Block, blocks: usize) -> Task {
        Task { id, rank: Some(self.owners.of(first)), weight: self.weight(blocks) }
    }

    fn weight(&self, blocks: usize) -> f64 {
        blocks as f64 * f64::from(self.layout().capacity())
    }
}
