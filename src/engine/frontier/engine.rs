//! The order of the steps, and which rank does what.

use std::collections::{BTreeSet, HashSet};
use std::mem;
use std::sync::Arc;

use super::limits::{BYTES_PER_COUNT, PartitionSizes, Tuning};
use super::partition::Partition;
use super::state::{PartialLayer, SearchState};
use super::tasks::{NextLayer, Tasks, tasks_for};
use super::transfer::{expander, has_room_for, next_batch};
use super::work::{Input, Outcome, StepWork};
use crate::cluster::Rank;
use crate::engine::listing::most_listed;
use crate::job::{Engine, Job, JobError, Saved, Step, Task};
use crate::puzzle::{Classes, Label, Layer};
use crate::store::SealedFile;

/// The frontier engine.
pub struct Frontier {
    state: SearchState,
    tasks: Arc<dyn Tasks>,
    tuning: Tuning,
    /// Whether a task has run out of disk while there was a backup to give up.
    is_out_of_disk: bool,
    /// Whether files may have been discarded that only the next checkpoint can delete.
    has_stale_files: bool,
}

impl Frontier {
    fn is_done(&self, job: &Job) -> bool {
        let layers = &self.state.layers;
        layers.last().is_some_and(Layer::is_empty)
            || job.settings.depth.is_some_and(|depth| layers.len() > depth as usize)
    }

    /// Whether the next layer must be stored, so that it can be expanded later.
    fn must_store(&self, job: &Job) -> bool {
        job.settings.depth != Some(self.state.depth + 1)
    }

    /// Counts and stores layer 0.
    fn begin(&mut self, job: &Job) -> Result<(), JobError> {
        let own = (job.cluster.rank() == 0).then(|| self.tasks.write_start(&job.store));
        self.state.parents = job.cluster.gather(own.transpose()?)?.into_iter().flatten().collect();
        let mut counts = vec![0; job.model.mode_count()];
        job.model.starts().iter().for_each(|start| counts[start.mode.index()] += 1);
        self.state.layers = vec![counts.into()];
        Ok(())
    }

    /// Refuses the next layer if the counts of all layers would outgrow the memory.
    fn check_room_for_counts(&self) -> Result<(), JobError> {
        let layers = &self.state.layers;
        let counts: usize =
            layers.iter().chain(layers.last()).map(|layer| layer.by_mode().len()).sum();
        if counts as u64 * BYTES_PER_COUNT <= self.tasks.limits().count_bytes {
            return Ok(());
        }
        Err(JobError::Unfit(format!(
            "the frontier engine keeps a count for each layer and each way to place the blanks, and \
             has no room for those of depth {}; raise --memory",
            layers.len()
        )))
    }

    /// Divides the next layer into shards and sectors, by the children of a sample of the parents.
    fn partition(&self, job: &Job) -> Result<Partition, JobError> {
        self.check_room_for_counts()?;
        let mut parents = Vec::new();
        for (index, file) in self.state.parents.iter().enumerate() {
            if expander(job, index) == job.cluster.rank() {
                parents.extend(file.sample(&job.store)?);
            }
        }
        let limits = self.tasks.limits();
        let own = (
            self.tasks.sample_children(&parents)?,
            limits.workers,
            limits.merge_keys,
            limits.max_shards,
        );
        let (mut all_modes, mut children) = (BTreeSet::new(), Vec::new());
        let (mut all_workers, mut least) = (0, (usize::MAX, u64::MAX));
        for ((modes, sample), workers, merge_keys, max_shards) in job.cluster.gather(own)? {
            all_modes.extend(modes);
            children.extend(sample);
            all_workers += workers;
            least = (least.0.min(merge_keys), least.1.min(max_shards));
        }
        let keys = children.iter().map(|child| child.weight).sum();
        let sizes = PartitionSizes::new(keys, all_workers, least, &self.tuning);
        Ok(Partition::new(&all_modes, children, sizes, job.cluster.ranks()))
    }

    /// Sends a batch of the files that the next step reads. Returns `None` if all are in place.
    fn send_files(&mut self, job: &Job) -> Result<Option<Step<StepWork>>, JobError> {
        // One more file is open for sending.
        let batch = next_batch(job, &self.state, self.tuning.open_files.max(2) - 1)?;
        if batch.is_empty() {
            return Ok(None);
        }
        if !self.state.backup.is_empty() && !has_room_for(job, &batch)? {
            return Ok(Some(self.free_disk(job)));
        }
        job.place_files(&batch)?;
        self.state.batches_sent += 1;
        self.has_stale_files = true;
        Ok(Some(self.empty_step("sending files")))
    }

    /// Frees disk by a checkpoint, which deletes stale files. If no file is stale, the backup is discarded.
    fn free_disk(&mut self, job: &Job) -> Step<StepWork> {
        if !mem::take(&mut self.has_stale_files) {
            self.state.backup.drain(..).for_each(|stored| job.store.discard(&stored.file.name));
        }
        Step { checkpoint_after: true, ..self.empty_step("freeing disk") }
    }

    /// A step with no tasks, which lets the driver delete files and take a checkpoint.
    fn empty_step(&self, verb: &str) -> Step<StepWork> {
        let work = self.work(NextLayer::default(), Input::Parents(Vec::new()));
        Step::new(format!("depth {}: {verb}", self.state.depth + 1), work, Vec::new())
    }

    fn work(&self, layer: NextLayer, input: Input) -> StepWork {
        let (tasks, can_free_disk) = (self.tasks.clone(), !self.state.backup.is_empty());
        StepWork { tasks, layer, input, can_free_disk, is_out_of_disk: false.into() }
    }

    fn expanding(&self, job: &Job, next: &PartialLayer) -> Step<StepWork> {
        let tasks = self.state.parents.iter().enumerate().map(|(index, parents)| {
            (expander(job, index), parents.file.records, next.expanded[index].is_some())
        });
        self.step(job, next, Input::Parents(self.state.parents.clone()), tasks.collect())
    }

    fn merging(&self, job: &Job, next: &PartialLayer) -> Step<StepWork> {
        let (partition, ranks) = (&next.partition, job.cluster.ranks());
        let tasks = partition.sectors.iter().enumerate().map(|(index, sector)| {
            (partition.owner(index, ranks), sector.keys, next.merged[index].is_some())
        });
        self.step(
            job,
            next,
            Input::Children(next.child_files().cloned().collect()),
            tasks.collect(),
        )
    }

    /// A step from each task's rank, its size, and whether it is done. Each of a layer's two steps
    /// weighs half the positions that the layer is expected to have.
    fn step(
        &self,
        job: &Job,
        next: &PartialLayer,
        input: Input,
        tasks: Vec<(Rank, u64, bool)>,
    ) -> Step<StepWork> {
        let (size, later) = self.expected_sizes(job);
        let (verb, rest, of_layer) = match input {
            Input::Parents(_) => ("expanding", size / 2.0, 0.0..0.5),
            Input::Children(_) => ("merging", 0.0, 0.5..1.0),
        };
        let scale = size / 2.0 / tasks.iter().map(|task| task.1).sum::<u64>().max(1) as f64;
        let (mut to_do, mut weight_done) = (Vec::new(), 0.0);
        for (id, (rank, keys, is_done)) in tasks.into_iter().enumerate() {
            let weight = keys as f64 * scale;
            if is_done {
                weight_done += weight;
            } else {
                to_do.push(Task { id, rank: Some(rank), weight });
            }
        }
        // The longest tasks go first, so that the threads end together.
        to_do.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (depth, partition) = (self.state.depth + 1, next.partition.clone());
        let work =
            self.work(NextLayer { depth, partition, is_stored: self.must_store(job) }, input);
        Step {
            weight_done,
            weight_later: later.map(|later| later + rest),
            of_layer,
            ..Step::new(format!("depth {depth}: {verb}"), work, to_do)
        }
    }

    /// The expected size of the next layer, and of all later layers together.
    fn expected_sizes(&self, job: &Job) -> (f64, Option<f64>) {
        let terms: Vec<_> = self.state.layers.iter().map(|layer| layer.total() as f64).collect();
        let last = terms[terms.len() - 1];
        let growth = (last / terms[terms.len().saturating_sub(3)]).sqrt();
        let size = last * growth;
        let total = job.model.total();
        let unseen = total.map(|total| (total as f64 - terms.iter().sum::<f64>() - size).max(0.0));
        let grown = job.settings.depth.map(|depth| {
            let layers = depth.saturating_sub(self.state.depth + 1).min(1000) as i32;
            (1..=layers).map(|further| size * growth.powi(further)).sum()
        });
        (size, unseen.into_iter().chain(grown).reduce(f64::min))
    }

    /// The positions of the newest stored layer, unless they are too many to keep.
    fn list_parents(&self, job: &Job) -> Result<Vec<Vec<Label>>, JobError> {
        let (size, mut own) = (self.state.layers.last().map_or(0, Layer::total), Vec::new());
        let is_too_large =
            size > most_listed(job.model.slot_count(), self.tasks.limits().count_bytes);
        if job.cluster.any(is_too_large)? || job.model.classes().is_some() {
            return Ok(Vec::new());
        }
        for (index, file) in self.state.parents.iter().enumerate() {
            if expander(job, index) == job.cluster.rank() {
                own.extend(self.tasks.list(&job.store, file)?);
            }
        }
        Ok(job.cluster.gather(own)?.concat())
    }

    /// Counts the layer whose sectors are all merged, and drops the files that it makes needless.
    fn finish_layer(&mut self, job: &Job, next: &PartialLayer) -> Result<(), JobError> {
        let layer = count(job, next).map_err(|reason| {
            let depth = self.state.depth + 1;
            JobError::Disagreement(format!("layer {depth} cannot be right: {reason}"))
        })?;
        if layer.is_empty() {
            self.state.antipodes = self.list_parents(job)?;
        }
        let (before, state) = (self.files(), &mut self.state);
        if layer.is_empty() {
            (state.backup, state.parents) = Default::default();
        } else if next.stored().count() == next.merged.len() {
            state.backup = mem::replace(&mut state.parents, next.stored().cloned().collect());
            state.depth += 1;
        }
        state.layers.push(layer);
        state.next = None;
        let kept: HashSet<_> = state.files().map(|file| &file.name).collect();
        for file in before.iter().filter(|file| !kept.contains(&file.name)) {
            job.store.discard(&file.name);
        }
        self.has_stale_files = true;
        Ok(())
    }
}

/// Adds up the sectors of a layer, or says why they cannot be right.
fn count(job: &Job, next: &PartialLayer) -> Result<Layer, String> {
    let (mut tallies, mut read) = (vec![0; job.model.mode_count()], 0);
    for merged in next.merged.iter().flatten() {
        read += merged.keys_read;
        merged.positions.iter().for_each(|(mode, count)| tallies[mode.index()] += count);
    }
    let written: u64 = next.child_files().map(|children| children.file.records).sum();
    if read != written {
        return Err(format!("{written} keys were written and {read} were read"));
    }
    match (job.model.classes(), &tallies[..]) {
        (None, _) => Layer::from_class_tallies(&tallies, job.model.symmetries())
            .ok_or_else(|| "it does not divide evenly among symmetric cells".into()),
        (Some(Classes::Symmetry), _) => Ok(tallies.into()),
        (Some(Classes::Inverse), &[tally]) if tally.is_multiple_of(2) => Ok(vec![tally / 2].into()),
        (Some(Classes::Inverse), _) => Err("one of its classes lacks its inverse".into()),
    }
}

impl Engine for Frontier {
    type Tuning = Tuning;
    type State = SearchState;
    type Work = StepWork;

    fn open(
        job: &Job,
        tuning: &Tuning,
        saved: Option<Saved<SearchState>>,
    ) -> Result<Self, JobError> {
        let mut state = SearchState::default();
        if let Some(saved) = saved {
            state = saved.state.clone();
            state.forget_lost(|file| saved.is_intact(file));
        }
        let (tasks, tuning) = (tasks_for(job, tuning, state.has_all_places), tuning.clone());
        let mut engine =
            Self { state, tasks, tuning, is_out_of_disk: false, has_stale_files: false };
        // The run now goes deeper, so sectors that were only counted must be merged again and stored.
        if !engine.is_done(job) && engine.must_store(job) {
            engine.state.layers.truncate(engine.state.depth as usize + 1);
            for merged in engine.state.next.iter_mut().flat_map(|next| &mut next.merged) {
                merged.take_if(|merged| merged.stored.is_none());
            }
        }
        Ok(engine)
    }

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<StepWork>>, JobError> {
        if mem::take(&mut self.is_out_of_disk) {
            return Ok(Some(self.free_disk(job)));
        }
        while !self.is_done(job) {
            if let Some(step) = self.send_files(job)? {
                return Ok(Some(step));
            }
            match &self.state.next {
                None if self.state.layers.is_empty() => self.begin(job)?,
                None => {
                    let next = PartialLayer::new(self.partition(job)?, self.state.parents.len());
                    self.state.next = Some(next);
                }
                Some(next) if !next.is_expanded() => return Ok(Some(self.expanding(job, next))),
                Some(next) if next.merged.iter().any(Option::is_none) => {
                    return Ok(Some(self.merging(job, next)));
                }
                Some(next) => self.finish_layer(job, &next.clone())?,
            }
        }
        Ok(None)
    }

    fn record(&mut self, _: &Job, task: usize, outcome: Outcome) -> Result<(), JobError> {
        if let Some(next) = &mut self.state.next {
            match outcome {
                Outcome::Expanded(files) => next.expanded[task] = Some(files),
                Outcome::Merged(merged) => next.merged[task] = Some(merged),
                Outcome::OutOfDisk => self.is_out_of_disk = true,
            }
        }
        Ok(())
    }

    fn layers(&self) -> &[Layer] {
        &self.state.layers
    }

    fn state(&self) -> SearchState {
        self.state.clone()
    }

    fn files(&self) -> Vec<SealedFile> {
        self.state.files().cloned().collect()
    }
}
