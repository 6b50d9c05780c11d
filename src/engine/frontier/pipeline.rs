//! The tasks, for keys of any width.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::budget::{Budget, Tuning, Vectors};
use super::codec;
use super::distinct::Sieve;
use super::key::{Key, sift};
use super::layer_file::{LayerFile, LayerWriter, unreadable};
use super::plan::{Plan, Sample};
use super::runs::{Dealer, Run};
use super::space::{Dense, Layout, Sink, Space, Sparse};
use super::state::Merged;
use crate::job::{Job, JobError, TaskContext};
use crate::puzzle::Cell;
use crate::store::{FrameOffset, Store};

/// A thread's buffers, whose type depends on the width of the keys.
pub type Scratch = Option<Box<dyn Any>>;

/// The layer that a task helps to make.
pub struct Goal {
    pub depth: u32,
    pub plan: Arc<Plan>,
    /// Whether to store it, or only to count it.
    pub store: bool,
}

/// Everything that needs to know what a key is.
pub trait Pipeline: Send + Sync {
    fn budget(&self) -> Budget;

    /// Stores layer 0.
    fn write_start(&self, blank: Cell, store: &Store) -> Result<LayerFile, JobError>;

    /// Every cell where children may have their blank, and a sample of them without marks.
    fn preview(&self, parents: &[Sample]) -> Result<(BTreeSet<Cell>, Vec<Sample>), JobError>;

    /// Writes the children of a file's keys as runs.
    fn expand(
        &self,
        goal: &Goal,
        parents: &LayerFile,
        scratch: &mut Scratch,
        context: TaskContext,
    ) -> Result<Vec<Run>, JobError>;

    /// Counts the distinct keys that `runs` have in a sector.
    fn merge(
        &self,
        goal: &Goal,
        sector: usize,
        runs: &[Run],
        scratch: &mut Scratch,
        context: TaskContext,
    ) -> Result<Merged, JobError>;
}

/// The pipeline for the shortest keys that fit the job's puzzle.
pub fn pipeline(job: &Job, tuning: &Tuning) -> Arc<dyn Pipeline> {
    let (grid, group, layout) = (&job.grid, &job.symmetries, Layout::of(&job.grid));
    let budget = Budget::new(job.settings.memory, job.settings.threads, layout.key_bytes(), tuning);
    let vectors = Vectors::new(tuning.vectors);
    match layout {
        Layout::Narrow => Keyed::on(Dense::<2>::new(grid, group, vectors), budget, vectors),
        Layout::Wide => Keyed::on(Dense::<4>::new(grid, group, vectors), budget, vectors),
        Layout::Widest => Keyed::on(Dense::<8>::new(grid, group, vectors), budget, vectors),
        Layout::Sparse => Keyed::on(Sparse::new(grid, group), budget, vectors),
    }
}

struct Keyed<const W: usize> {
    space: Box<dyn Space<W>>,
    budget: Budget,
    vectors: Vectors,
}

#[derive(Default)]
struct Buffers<const W: usize> {
    spare_frames: Vec<Vec<Key<W>>>,
    keys: Vec<Key<W>>,
    sieve: Sieve,
    bytes: Vec<u8>,
}

/// Lends a thread's buffers to `task`.
fn with_buffers<const W: usize, T>(
    scratch: &mut Scratch,
    task: impl FnOnce(&mut Buffers<W>) -> T,
) -> T {
    let mut buffers = scratch.take().and_then(|kept| kept.downcast().ok()).unwrap_or_default();
    let result = task(&mut buffers);
    *scratch = Some(buffers);
    result
}

/// A frame of a run, and its shard.
struct Frame<'a> {
    shard: usize,
    run: &'a Run,
    offset: FrameOffset,
}

impl<const W: usize> Keyed<W> {
    fn on(space: impl Space<W> + 'static, budget: Budget, vectors: Vectors) -> Arc<dyn Pipeline> {
        Arc::new(Self { space: Box::new(space), budget, vectors })
    }

    /// Passes on all that `parents` put into the next layer: their children, and their ghosts.
    fn emit(
        &self,
        blank: Cell,
        parents: &mut [Key<W>],
        sink: &mut Sink<W>,
    ) -> Result<(), JobError> {
        self.space.expand(blank, parents, sink)?;
        let ghost = self.space.moves().ghost();
        if ghost == 0 {
            return Ok(());
        }
        parents.iter_mut().for_each(|parent| *parent = parent.without(Key::<W>::MARKS).with(ghost));
        sink(blank, parents)
    }

    /// Loads the distinct keys of a shard from `floor` upwards, as far as memory allows. Returns
    /// how many keys the shard has in all, and where it had to stop, if it did.
    fn load(
        &self,
        frames: &[Frame],
        floor: Key<W>,
        Buffers { keys, sieve, bytes, .. }: &mut Buffers<W>,
        context: TaskContext,
    ) -> Result<(u64, Option<Key<W>>), JobError> {
        let (mut total, mut ceiling) = (0, None);
        keys.clear();
        for frames in frames.chunk_by(|a, b| std::ptr::eq(a.run, b.run)) {
            context.stop.check()?;
            let reader = context.store.open(&frames[0].run.file)?;
            for frame in frames {
                let from = keys.len();
                reader.read_frame(frame.offset, bytes)?;
                codec::decode(bytes, keys, self.vectors).ok_or_else(|| unreadable(&reader))?;
                total += (keys.len() - from) as u64;
                if floor != Key::ZERO || ceiling.is_some() {
                    let ceiling = ceiling.unwrap_or(Key::MAX);
                    sift(keys, from, |key| !key.lt(&floor) & key.lt(&ceiling));
                }
                if keys.len() > self.budget.merge_keys {
                    sieve.run(keys);
                    let kept = self.budget.merge_keys * 3 / 4;
                    if keys.len() > kept {
                        ceiling = Some(keys.select_nth_unstable(kept).1.bare());
                        keys.truncate(kept);
                    }
                }
            }
        }
        sieve.run(keys);
        let ghost = self.space.moves().ghost();
        if ghost != 0 {
            sift(keys, 0, |key| key.marks() & ghost == 0);
        }
        Ok((total, ceiling))
    }

    /// How many positions the keys stand for.
    fn positions(&self, blank: Cell, keys: &[Key<W>]) -> u64 {
        let order = self.space.moves().symmetries().len() as u64;
        let symmetric = keys.iter().filter(|key| key.is_symmetric());
        let lacking = symmetric.map(|&key| order - order / self.space.stabiliser(blank, key));
        order * keys.len() as u64 - lacking.sum::<u64>()
    }

    fn layer_writer<'a>(&self, store: &'a Store, depth: u32) -> Result<LayerWriter<'a>, JobError> {
        Ok(LayerWriter::create(store, depth, self.budget.frame_keys, self.vectors)?)
    }
}

impl<const W: usize> Pipeline for Keyed<W> {
    fn budget(&self) -> Budget {
        self.budget
    }

    fn write_start(&self, blank: Cell, store: &Store) -> Result<LayerFile, JobError> {
        let mut writer = self.layer_writer(store, 0)?;
        writer.write(blank, &[self.space.start()])?;
        writer.seal()
    }

    fn preview(&self, parents: &[Sample]) -> Result<(BTreeSet<Cell>, Vec<Sample>), JobError> {
        let (mut blanks, mut children) = (BTreeSet::new(), Vec::new());
        for alike in parents.chunk_by(|a, b| (a.blank, a.weight) == (b.blank, b.weight)) {
            let Sample { blank, weight, .. } = alike[0];
            blanks.extend(self.space.moves().targets(blank));
            let mut keys: Vec<_> =
                alike.iter().map(|parent| Key::from_words(&parent.words)).collect();
            self.emit(blank, &mut keys, &mut |blank, keys| {
                let sample = |key: &Key<W>| Sample { blank, words: key.bare().0.to_vec(), weight };
                children.extend(keys.iter().map(sample));
                Ok(())
            })?;
        }
        Ok((blanks, children))
    }

    fn expand(
        &self,
        goal: &Goal,
        parents: &LayerFile,
        scratch: &mut Scratch,
        context: TaskContext,
    ) -> Result<Vec<Run>, JobError> {
        with_buffers(scratch, |buffers| {
            let (store, spare) = (context.store, &mut buffers.spare_frames);
            let mut dealer =
                Dealer::new(&goal.plan, store, goal.depth, spare, self.budget, self.vectors);
            parents.read(store, self.vectors, |blank, keys| {
                context.stop.check()?;
                self.emit(blank, keys, &mut |blank, children| dealer.deal(blank, children))
            })?;
            dealer.finish()
        })
    }

    fn merge(
        &self,
        goal: &Goal,
        sector: usize,
        runs: &[Run],
        scratch: &mut Scratch,
        context: TaskContext,
    ) -> Result<Merged, JobError> {
        let mut frames = Vec::new();
        for run in runs.iter().filter(|run| run.lane == goal.plan.lane_of(sector)) {
            let listed = run.frames(context.store, sector)?.into_iter();
            frames.extend(listed.map(|(shard, offset)| Frame { shard, run, offset }));
        }
        frames.sort_by_key(|frame| frame.shard);
        let writer = goal.store.then(|| self.layer_writer(context.store, goal.depth));
        let (mut writer, mut merged) = (writer.transpose()?, Merged::default());
        for frames in frames.chunk_by(|a, b| a.shard == b.shard) {
            let (blank, mut next) = (goal.plan.shards[frames[0].shard].blank, Some(Key::ZERO));
            while let Some(floor) = next {
                next = with_buffers(scratch, |buffers| {
                    let (total, ceiling) = self.load(frames, floor, buffers, context)?;
                    merged.keys_read += if ceiling.is_none() { total } else { 0 };
                    *merged.positions.entry(blank).or_default() +=
                        self.positions(blank, &buffers.keys);
                    if let Some(writer) = &mut writer {
                        buffers.keys.sort_unstable();
                        writer.write(blank, &buffers.keys)?;
                    }
                    Ok::<_, JobError>(ceiling)
                })?;
            }
        }
        merged.stored = writer.map(LayerWriter::seal).transpose()?;
        Ok(merged)
    }
}
