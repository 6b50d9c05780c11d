//! The search on files.
//!
//! A hash divides the states into buckets, and each task handles some buckets. A layer takes two steps. The
//! first step writes the successors of the last layer, and the second keeps the new successors. Every task
//! reads and writes files, so a checkpoint can come after any task, and a resume loads nothing.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::sync::Arc;

use bytesize::ByteSize;
use serde::{Deserialize, Serialize};

use super::search::{SparseState, is_counted, layers_to_keep, search, starts, successors, whole};
use crate::engine::listing::most_listed;
use crate::engine::{Estimate, Workload};
use crate::job::{Engine, Job, JobError, Saved, Step, Stop, Task, TaskContext, Work};
use crate::puzzle::{Label, Layer, Model};
use crate::store::{Compression, FrameOffset, SealedFile, Store};

const BUCKETS: usize = 32;
/// A small layer has fewer tasks than buckets, so that each task has about this many states.
const STATES_PER_TASK: u64 = 128;
const SECONDS_PER_STATE: f64 = 2e-6;

/// The expected cost of a run. This engine can do every puzzle.
pub fn estimate(workload: &Workload) -> Result<Estimate, JobError> {
    let Workload { model, layers, threads, .. } = *workload;
    let (total, largest) = (layers.iter().sum(), layers.iter().copied().fold(0.0, f64::max));
    let kept = f64::min(total, largest * layers_to_keep(model) as f64);
    let stored = stored_bytes(model, layers.len());
    // The last layer is expanded only in a complete search, where that layer is small.
    let memory = |&states: &f64| memory_needed(model, layers.len(), states, threads);
    Ok(Estimate {
        cpu_seconds: total * SECONDS_PER_STATE,
        serial_seconds: 0.0,
        fresh_bytes: 0.0,
        disk_traffic: total * stored * 8.0,
        memory: layers.iter().rev().skip(1).map(memory).fold(0.0, f64::max),
        disk: (kept + 2.0 * largest) * stored,
    })
}

/// About the bytes of a state in a file.
fn stored_bytes(model: &Model, depth: usize) -> f64 {
    let moves = model.moves(model.starts()[0].mode).iter();
    let widest = moves.map(|each| each.changes.len()).max().unwrap_or(0);
    2.0 + 2.0 * model.slot_count().min(depth * widest.saturating_sub(1) + 1) as f64
}

/// The memory to expand a layer of `states` states. Each thread holds the successors of one task's part.
fn memory_needed(model: &Model, depth: usize, states: f64, threads: usize) -> f64 {
    let tasks = task_count(states as u64);
    let held = model.degree().max(4.0) * states * threads.min(tasks) as f64 / tasks as f64;
    held * (192.0 + 2.0 * stored_bytes(model, depth))
}

/// How many tasks a layer of `states` states has.
fn task_count(states: u64) -> usize {
    (states / STATES_PER_TASK).clamp(1, BUCKETS as u64) as usize
}

/// What a task writes: states, in a frame for each bucket that has any.
#[derive(Clone, Serialize, Deserialize)]
pub struct StateFile {
    file: SealedFile,
    frames: BTreeMap<usize, FrameOffset>,
    /// How many of the file's states are in each mode. If classes are counted, only representatives count.
    counts: Layer,
}

/// What a checkpoint keeps.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedState {
    layers: Vec<Layer>,
    /// The newest layers, as far back as a move can lead.
    kept: Vec<Vec<StateFile>>,
    /// The successors of the last layer, once the first step has ended.
    successors: Option<Vec<StateFile>>,
    /// The finished tasks of the current step.
    done: BTreeMap<usize, StateFile>,
    /// The positions of the last layer of a complete search, unless they are too many.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    antipodes: Vec<Vec<Label>>,
}

impl SavedState {
    /// How many states the newest layer has.
    fn states(&self) -> u64 {
        self.kept.last().into_iter().flatten().map(|states| states.file.records).sum()
    }

    fn task_count(&self) -> usize {
        task_count(self.states())
    }

    fn files(&self) -> impl Iterator<Item = &SealedFile> {
        let whole = self.kept.iter().chain(&self.successors).flatten();
        whole.chain(self.done.values()).map(|states| &states.file)
    }
}

/// The reference engine. In a cluster, rank 0 does all the work.
pub struct Reference {
    model: Arc<Model>,
    /// Layer 0, which is known before its files are written.
    first_layer: Vec<Layer>,
    saved: SavedState,
}

impl Reference {
    /// The positions of the newest layer, unless they are too many to keep.
    fn list(&self, job: &Job) -> Result<Vec<Vec<Label>>, JobError> {
        let most = most_listed(self.model.slot_count(), job.settings.memory / 2);
        let (files, mut own) = (self.saved.kept.last().map_or(&[][..], |it| it), Vec::new());
        let is_listed = job.cluster.rank() == 0
            && self.saved.states() <= most
            && self.model.classes().is_none();
        for bucket in (0..BUCKETS).filter(|_| is_listed) {
            read(files, bucket, (&job.store, &Stop::new()), |state| {
                own.push(whole(&self.model, &state).labels)
            })?;
        }
        Ok(job.cluster.gather(own)?.concat())
    }

    fn end_step(&mut self, job: &Job) {
        let SavedState { layers, kept, successors, done, .. } = &mut self.saved;
        let files: Vec<_> = mem::take(done).into_values().collect();
        let Some(mut obsolete) = successors.take() else {
            return *successors = Some(files);
        };
        let count = |mode| files.iter().map(|file| file.counts.ending_at(mode)).sum();
        let layer = Layer::from(self.model.modes().map(count).collect::<Vec<u64>>());
        let most_kept = if layer.is_empty() { 0 } else { layers_to_keep(&self.model) };
        layers.push(layer);
        kept.push(files);
        obsolete.extend(kept.drain(..kept.len().saturating_sub(most_kept)).flatten());
        obsolete.iter().for_each(|states| job.store.discard(&states.file.name));
    }
}

impl Engine for Reference {
    type Tuning = ();
    type State = SavedState;
    type Work = StepWork;

    fn open(job: &Job, (): &(), saved: Option<Saved<SavedState>>) -> Result<Self, JobError> {
        let whole = saved.filter(|saved| saved.state.files().all(|file| saved.is_intact(file)));
        let saved = whole.map(|saved| saved.state).unwrap_or_default();
        let first_layer = search(&job.model).take(1).collect();
        Ok(Self { model: Arc::new(job.model.clone()), first_layer, saved })
    }

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<StepWork>>, JobError> {
        let SavedState { done, successors, .. } = &self.saved;
        if done.len() == self.saved.task_count() {
            if successors.is_some() && done.values().all(|states| states.file.records == 0) {
                job.place_files(&self.saved.files().map(|file| (file, 0)).collect::<Vec<_>>())?;
                self.saved.antipodes = self.list(job)?;
            }
            self.end_step(job);
        }
        let (saved, settings) = (&self.saved, job.settings);
        let (depth, last) = (saved.layers.len(), saved.layers.last());
        if last.is_some_and(Layer::is_empty) || settings.depth.is_some_and(|d| depth > d as usize) {
            return Ok(None);
        }
        let states = saved.states() as f64;
        if memory_needed(&self.model, depth, states, settings.threads) > settings.memory as f64 {
            let memory = ByteSize(settings.memory);
            return Err(JobError::Unfit(format!(
                "the reference engine cannot hold layer {depth} in {memory}; use --engine frontier"
            )));
        }
        job.place_files(&saved.files().map(|file| (file, 0)).collect::<Vec<_>>())?;
        let weight = states.max(1.0) / saved.task_count() as f64;
        let ids = (0..saved.task_count()).filter(|id| !saved.done.contains_key(id));
        let tasks = ids.map(|id| Task { id, rank: Some(0), weight }).collect();
        let (action, of_layer) = match saved.successors {
            None => ("expanding", 0.0..0.5),
            Some(_) => ("removing duplicates", 0.5..1.0),
        };
        let work = StepWork { model: self.model.clone(), saved: saved.clone() };
        let step = Step::new(format!("depth {depth}: {action}"), work, tasks);
        Ok(Some(Step { weight_done: weight * saved.done.len() as f64, of_layer, ..step }))
    }

    fn record(&mut self, _: &Job, task: usize, file: StateFile) -> Result<(), JobError> {
        self.saved.done.insert(task, file);
        Ok(())
    }

    fn layers(&self) -> &[Layer] {
        if self.saved.layers.is_empty() { &self.first_layer } else { &self.saved.layers }
    }

    fn state(&self) -> SavedState {
        self.saved.clone()
    }

    fn files(&self) -> Vec<SealedFile> {
        self.saved.files().cloned().collect()
    }
}

/// The files as they were when a step began.
pub struct StepWork {
    model: Arc<Model>,
    saved: SavedState,
}

impl Work for StepWork {
    type Outcome = StateFile;
    type Scratch = ();

    fn perform(
        &self,
        task: usize,
        _: &mut (),
        context: TaskContext,
    ) -> Result<StateFile, JobError> {
        let (model, saved, place) = (&*self.model, &self.saved, (context.store, context.stop));
        let mut found = Vec::new();
        for bucket in (task..BUCKETS).step_by(saved.task_count()) {
            match (&saved.successors, saved.kept.last()) {
                (None, None) => found.extend(starts(model).filter(|at| bucket_of(at) == bucket)),
                (None, Some(last)) => {
                    read(last, bucket, place, |state| found.extend(successors(model, &state)))?
                }
                (Some(successors), _) => {
                    let mut new = HashSet::new();
                    read(successors, bucket, place, |state| _ = new.insert(state))?;
                    for layer in &saved.kept {
                        read(layer, bucket, place, |state| _ = new.remove(&state))?;
                    }
                    for state in
                        new.iter().filter(|_| context.sampler.is_on() && !saved.layers.is_empty())
                    {
                        context.sampler.offer(saved.layers.len(), &whole(model, state).labels);
                    }
                    found.extend(new);
                }
            }
        }
        write(model, (found, saved.successors.is_some()), context)
    }
}

/// Stored files depend on this hash, so it must never change.
fn bucket_of((mode, labels): &SparseState) -> usize {
    let mix = |hash: u64, word: u16| (hash ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let words = labels.iter().flat_map(|(slot, label)| [slot.0, label.0]);
    (words.fold(mix(0, mode.0), mix) >> 48) as usize % BUCKETS
}

/// Calls `take` with each state that `files` have in `bucket`.
fn read(
    files: &[StateFile],
    bucket: usize,
    (store, stop): (&Store, &Stop),
    mut take: impl FnMut(SparseState),
) -> Result<(), JobError> {
    let mut frame = Vec::new();
    for StateFile { file, frames, .. } in files {
        let Some(&offset) = frames.get(&bucket) else { continue };
        stop.check()?;
        let reader = store.open(file)?;
        reader.read_frame(offset, &mut frame)?;
        let states = postcard::from_bytes::<Vec<_>>(&frame);
        let states = states.map_err(|_| reader.damage("a frame is not a list of states"))?;
        states.into_iter().for_each(&mut take);
    }
    Ok(())
}

fn write(
    model: &Model,
    (states, is_layer): (Vec<SparseState>, bool),
    context: TaskContext,
) -> Result<StateFile, JobError> {
    let (mut buckets, mut counts) = (BTreeMap::<_, Vec<_>>::new(), vec![0; model.mode_count()]);
    for state in states {
        counts[state.0.index()] += u64::from(!is_layer || is_counted(model, &state));
        buckets.entry(bucket_of(&state)).or_default().push(state);
    }
    let (mut writer, mut frames) = (context.store.create("states")?, BTreeMap::new());
    for (bucket, states) in buckets {
        let frame = postcard::to_stdvec(&states)
            .map_err(|error| JobError::Failed(format!("states cannot be encoded: {error}")))?;
        frames.insert(bucket, writer.write_frame(&frame, states.len() as u64, Compression::None)?);
    }
    Ok(StateFile { file: writer.seal(), frames, counts: counts.into() })
}
