//! Expanding and merging, for keys of any width.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::child_file::{ChildFile, ChildWriters};
use super::distributor::Distributor;
use super::encoding::{
    ChildSink, Dense, Displaced, Encoding, General, KeyFormat, Lanes, MAX_WORDS, OldMarks, Places,
    Sparse,
};
use super::external_sort::{BatchSink, ExternalSort, MergeBuffers};
use super::frames::read_keys;
use super::key::{Key, compact};
use super::layer_file::{LayerFile, LayerWriter};
use super::limits::{Limits, Tuning};
use super::partition::{Partition, Sample};
use super::state::MergedSector;
use crate::engine::memory::reserve;
use crate::job::{Job, JobError, Sampler, TaskContext};
use crate::puzzle::{Classes, Label, Mode, Model};
use crate::store::{FrameOffset, Store};

/// Room for this many keys is reserved at once, so that the buffer can be on huge pages.
const LARGE_SHARD: usize = 1 << 19;

/// About the most words of the children in a sample.
const SAMPLE_WORDS: usize = 1 << 21;

/// The layer that a task helps to make.
#[derive(Default)]
pub struct NextLayer {
    pub depth: u32,
    pub partition: Partition,
    /// Whether to store the layer, or only to count it.
    pub is_stored: bool,
}

/// All the work that depends on the width of a key.
pub trait Tasks: Send + Sync {
    fn limits(&self) -> Limits;

    /// Stores layer 0.
    fn write_start(&self, store: &Store) -> Result<LayerFile, JobError>;

    /// Every mode that the children may be in, and a sample of the children without marks.
    fn sample_children(
        &self,
        parents: &[Sample],
    ) -> Result<(BTreeSet<Mode>, Vec<Sample>), JobError>;

    /// Writes the children of the keys in `parents[task]`.
    fn expand(
        &self,
        layer: &NextLayer,
        task: usize,
        parents: &[LayerFile],
        context: TaskContext,
    ) -> Result<Vec<ChildFile>, JobError>;

    /// Counts the distinct keys that `files` have in a sector.
    fn merge(
        &self,
        layer: &NextLayer,
        sector: usize,
        files: &[ChildFile],
        context: TaskContext,
    ) -> Result<MergedSector, JobError>;

    /// The labels of the positions that are new in a file of a stored layer.
    fn list(&self, store: &Store, file: &LayerFile) -> Result<Vec<Vec<Label>>, JobError>;
}

/// The tasks on the shortest keys that fit the job's puzzle.
pub fn tasks_for(job: &Job, tuning: &Tuning, has_all_places: bool) -> Arc<dyn Tasks> {
    let (model, format) = (&job.model, KeyFormat::of(&job.model, has_all_places));
    let limits = Limits::new(job.settings.memory, job.settings.threads, (model, format), tuning);
    let vectors = limits.vectors;
    let places = |is_short| {
        let places = Places::new(model, is_short);
        let lanes = Lanes::new(model, &places, vectors);
        General::new(model, places, lanes)
    };
    match format {
        KeyFormat::Box(grid, 2) => keyed(model, Dense::<2>::new(model, grid, vectors), limits),
        KeyFormat::Box(grid, 4) => keyed(model, Dense::<4>::new(model, grid, vectors), limits),
        KeyFormat::Box(grid, _) => keyed(model, Dense::<8>::new(model, grid, vectors), limits),
        KeyFormat::Plane(grid) => keyed(model, Sparse::new(model, grid), limits),
        KeyFormat::Space => keyed(model, General::new(model, Displaced::new(model), None), limits),
        KeyFormat::Places(2, is_short) => keyed::<2>(model, places(is_short), limits),
        KeyFormat::Places(4, is_short) => keyed::<4>(model, places(is_short), limits),
        KeyFormat::Places(8, is_short) => keyed::<8>(model, places(is_short), limits),
        KeyFormat::Places(_, is_short) => keyed::<MAX_WORDS>(model, places(is_short), limits),
    }
}

fn keyed<const W: usize>(
    model: &Model,
    encoding: impl Encoding<W> + 'static,
    limits: Limits,
) -> Arc<dyn Tasks> {
    let buffers = (0..limits.workers).map(|_| Mutex::default()).collect();
    let (model, old_marks) = (model.clone(), encoding.old_marks());
    Arc::new(KeyedTasks { model, encoding: Box::new(encoding), old_marks, limits, buffers })
}

struct KeyedTasks<const W: usize> {
    model: Model,
    encoding: Box<dyn Encoding<W>>,
    old_marks: OldMarks,
    limits: Limits,
    /// Buffers for each task that may run at once. The buffers are reused, since fresh pages are slow.
    buffers: Vec<Mutex<Buffers<W>>>,
}

#[derive(Default)]
struct Buffers<const W: usize> {
    spare_frames: Vec<Vec<Key<W>>>,
    merging: MergeBuffers<W>,
}

/// A frame of a child file, and its shard.
struct Frame<'a> {
    shard: usize,
    source: &'a ChildFile,
    offset: FrameOffset,
}

impl<const W: usize> KeyedTasks<W> {
    /// Waits for idle buffers. A task opens no file until it has buffers, which bounds the open files.
    fn lock_buffers(&self, task: usize) -> MutexGuard<'_, Buffers<W>> {
        self.buffers.iter().find_map(|buffers| buffers.try_lock().ok()).unwrap_or_else(|| {
            self.buffers[task % self.buffers.len()].lock().unwrap_or_else(PoisonError::into_inner)
        })
    }

    /// Passes on the children of `parents`, and then the parents too if a child may equal a parent.
    fn emit(
        &self,
        mode: Mode,
        parents: &mut [Key<W>],
        sink: &mut ChildSink<W>,
    ) -> Result<(), JobError> {
        self.encoding.expand(mode, parents, sink)?;
        let OldMarks { parent, earlier, .. } = self.old_marks;
        if parent == 0 {
            return Ok(());
        }
        for key in &mut *parents {
            *key = key.without(Key::<W>::MARKS).with(if key.marks() & parent == 0 {
                parent
            } else {
                earlier
            });
        }
        sink(mode, parents)
    }

    /// Reads each frame of a shard once, and passes on its deduplicated keys. Keys that fit the memory go in
    /// one batch, and otherwise through an external sort. Returns the number of keys read.
    fn read_shard(
        &self,
        mode: Mode,
        frames: &[Frame],
        buffers: &mut MergeBuffers<W>,
        context: TaskContext,
        sink: &mut BatchSink<W>,
    ) -> Result<u64, JobError> {
        let (mut keys_read, mut sort) = (0, None);
        buffers.keys.clear();
        reserve(&mut buffers.keys, self.limits.merge_keys.min(LARGE_SHARD));
        for frames in frames.chunk_by(|a, b| std::ptr::eq(a.source, b.source)) {
            let reader = context.store.open(&frames[0].source.file)?;
            for frame in frames {
                context.stop.check()?;
                let MergeBuffers { keys, bytes, .. } = buffers;
                let before = keys.len();
                read_keys(&reader, frame.offset, bytes, keys, self.limits.vectors)?;
                keys_read += (keys.len() - before) as u64;
                if keys.len() > self.limits.merge_keys {
                    let sort = match &mut sort {
                        Some(sort) => sort,
                        none => none.insert(ExternalSort::new(mode, self.limits, context)?),
                    };
                    sort.add(buffers)?;
                }
            }
        }
        if let Some(sort) = sort {
            sort.finish(buffers, sink)?;
        } else {
            buffers.deduplicator.pool_marks(&mut buffers.keys);
            sink(&mut buffers.keys)?;
        }
        Ok(keys_read)
    }

    /// Offers to the sampler the new positions that some deduplicated keys stand for.
    fn sample(&self, depth: usize, mode: Mode, keys: &[Key<W>], sampler: &Sampler) {
        for &key in keys {
            let seed = [&key.bare().0[..], &[mode.0.into()]].concat();
            for (image, rank) in
                sampler.draw(depth, bytemuck::cast_slice(&seed), self.positions(mode, &[key]))
            {
                let state = self.encoding.state(mode, key, &self.model);
                let images: BTreeSet<_> =
                    self.model.symmetries().elements().iter().map(|it| it.apply(&state)).collect();
                images
                    .iter()
                    .nth(image as usize)
                    .inspect(|state| sampler.add(depth, rank, &state.labels));
            }
        }
    }

    /// What some deduplicated keys add to [`MergedSector::positions`].
    fn tally(&self, mode: Mode, keys: &[Key<W>]) -> u64 {
        let is_new = lacks(self.old_marks.parent | self.old_marks.earlier);
        let new = keys.iter().filter(|&&key| is_new(key));
        let is_inverse_alike =
            |key| self.model.is_inverse_alike(&self.encoding.state(mode, key, &self.model));
        match self.model.classes() {
            None => self.positions(mode, keys),
            Some(Classes::Symmetry) => new.count() as u64,
            Some(Classes::Inverse) => new.map(|&key| 1 + u64::from(is_inverse_alike(key))).sum(),
        }
    }

    /// How many new positions some deduplicated keys stand for.
    fn positions(&self, mode: Mode, keys: &[Key<W>]) -> u64 {
        let order = self.model.symmetries().order() as u64;
        let is_new = lacks(self.old_marks.parent | self.old_marks.earlier);
        let (mut classes, mut lacking) = (0, 0);
        for &key in keys {
            classes += u64::from(is_new(key));
            if key.is_symmetric() && is_new(key) {
                lacking += order - order / self.encoding.stabiliser_order(mode, key);
            }
        }
        order * classes - lacking
    }
}

/// The test for a deduplicated key that is no duplicate, and has none of `marks`.
fn lacks<const W: usize>(marks: u8) -> impl Fn(Key<W>) -> bool {
    move |key| (key.marks() != 0) & (key.marks() & marks == 0)
}

impl<const W: usize> Tasks for KeyedTasks<W> {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn list(&self, store: &Store, file: &LayerFile) -> Result<Vec<Vec<Label>>, JobError> {
        let (mut positions, old) =
            (BTreeSet::new(), self.old_marks.parent | self.old_marks.earlier);
        file.read(store, self.limits.vectors, |mode, keys| {
            for &key in keys.iter().filter(|key| key.marks() & old == 0) {
                let state = self.encoding.state(mode, key, &self.model);
                positions.extend(
                    self.model.symmetries().elements().iter().map(|it| it.apply(&state).labels),
                );
            }
            Ok(())
        })?;
        Ok(positions.into_iter().collect())
    }

    fn write_start(&self, store: &Store) -> Result<LayerFile, JobError> {
        let mut writer = LayerWriter::create(store, 0, 1, self.limits)?;
        for (mode, key) in BTreeSet::from_iter(self.encoding.starts(&self.model)) {
            writer.write(mode, &[key])?;
        }
        writer.seal()
    }

    fn sample_children(
        &self,
        parents: &[Sample],
    ) -> Result<(BTreeSet<Mode>, Vec<Sample>), JobError> {
        let (mut modes, mut children) = (BTreeSet::new(), Vec::new());
        // Long keys and many moves would make a sample too large for the memory.
        let words = parents.len() * W * self.model.degree() as usize;
        let most_words = SAMPLE_WORDS.min((self.limits.sample_keys as usize).saturating_mul(W));
        let (stride, mut random) = (words.div_ceil(most_words).max(1), fastrand::Rng::with_seed(0));
        for alike in parents.chunk_by(|a, b| (a.mode, a.weight) == (b.mode, b.weight)) {
            let Sample { mode, weight, .. } = alike[0];
            let targets = self
                .model
                .moves(mode)
                .iter()
                .map(|each| self.model.symmetries().first_of_orbit(each.to));
            modes.extend(targets.chain((self.old_marks.parent != 0).then_some(mode)));
            let mut keys: Vec<_> =
                alike.iter().map(|parent| Key::from_words(&parent.words)).collect();
            let weight = weight * stride as u64;
            self.emit(mode, &mut keys, &mut |mode, keys| {
                let sample = |key: &Key<W>| Sample { mode, words: key.bare().0.to_vec(), weight };
                children.extend(
                    keys.iter().filter(|_| stride == 1 || random.usize(..stride) == 0).map(sample),
                );
                Ok(())
            })?;
        }
        Ok((modes, children))
    }

    fn expand(
        &self,
        layer: &NextLayer,
        task: usize,
        parents: &[LayerFile],
        context: TaskContext,
    ) -> Result<Vec<ChildFile>, JobError> {
        let (mut buffers, partition) = (self.lock_buffers(task), &layer.partition);
        if !layer.is_stored {
            // The run's last checkpoint will name these parents.
            context.store.start_writeback(&parents[task].file);
        }
        let files = ChildWriters::new(partition, layer.depth, self.limits, context);
        let mut shards = Distributor::new(partition, files, &mut buffers.spare_frames, self.limits);
        parents[task].read(context.store, self.limits.vectors, |mode, keys| {
            context.stop.check()?;
            self.emit(mode, keys, &mut |mode, children| shards.add(mode, children))
        })?;
        let mut sealed = Vec::new();
        let finished = shards.finish()?.finish(&mut sealed);
        if finished.is_err() {
            sealed.iter().for_each(|children| context.store.discard(&children.file.name));
        }
        finished.map(|()| sealed)
    }

    fn merge(
        &self,
        layer: &NextLayer,
        sector: usize,
        files: &[ChildFile],
        context: TaskContext,
    ) -> Result<MergedSector, JobError> {
        let (mut buffers, partition) = (self.lock_buffers(sector), &layer.partition);
        let mut frames = Vec::new();
        for source in files.iter().filter(|file| file.group == partition.group_of(sector)) {
            context.stop.check()?;
            let listed = source.frames(context.store, sector)?.into_iter();
            frames.extend(listed.map(|(shard, offset)| Frame { shard, source, offset }));
        }
        frames.sort_by_key(|frame| frame.shard);
        let create =
            || LayerWriter::create(context.store, layer.depth, partition.keys(), self.limits);
        let mut writer = layer.is_stored.then(create).transpose()?;
        let mut merged = MergedSector::default();
        for frames in frames.chunk_by(|a, b| a.shard == b.shard) {
            let mode = partition.shards[frames[0].shard].mode;
            let mut count_and_store = |keys: &mut [Key<W>]| {
                *merged.positions.entry(mode).or_default() += self.tally(mode, keys);
                if context.sampler.is_on() {
                    self.sample(layer.depth as usize, mode, keys, context.sampler);
                }
                if let Some(writer) = &mut writer {
                    let new = compact(keys, lacks(self.old_marks.dropped));
                    new.sort_unstable();
                    writer.write(mode, new)?;
                }
                Ok(())
            };
            merged.keys_read +=
                self.read_shard(mode, frames, &mut buffers.merging, context, &mut count_and_store)?;
        }
        merged.stored = writer.map(LayerWriter::seal).transpose()?;
        Ok(merged)
    }
}
