//! The order of the steps, and which rank does what.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::budget::{Grain, Tuning};
use super::layer_file::LayerFile;
use super::pipeline::{Goal, Pipeline, pipeline};
use super::plan::Plan;
use super::runs::Run;
use super::state::{Advance, Merged, State};
use crate::cluster::Rank;
use crate::job::{Engine, Job, JobError, Saved, Step, Task, TaskContext, Work};
use crate::puzzle::Layer;
use crate::store::SealedFile;

/// Runs travel in at least this many lots, since a rank holds both what it sent and what it got of
/// one lot.
const LEAST_LOTS: u64 = 8;
/// The most bytes for each rank in one lot, since checkpoints fall only between lots.
const LOT_BYTES: u64 = 1 << 30;

/// The frontier engine.
pub struct Frontier {
    state: State,
    pipeline: Arc<dyn Pipeline>,
    tuning: Tuning,
    /// How many of the next layer's runs are known to be with the ranks that merge them.
    delivered: usize,
}

/// What the tasks of a step share.
pub struct Stage {
    pipeline: Arc<dyn Pipeline>,
    goal: Goal,
    input: Input,
}

enum Input {
    Parents(Vec<LayerFile>),
    Runs(Vec<Run>),
}

/// What a task made.
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Expanded(Vec<Run>),
    Merged(Merged),
}

impl Work for Stage {
    type Outcome = Outcome;
    type Scratch = ();

    fn perform(&self, task: usize, (): &mut (), context: TaskContext) -> Result<Outcome, JobError> {
        let Self { pipeline, goal, input } = self;
        match input {
            Input::Parents(files) => {
                pipeline.expand(goal, &files[task], context).map(Outcome::Expanded)
            }
            Input::Runs(runs) => pipeline.merge(goal, task, runs, context).map(Outcome::Merged),
        }
    }
}

impl Frontier {
    fn is_done(&self, job: &Job) -> bool {
        let layers = &self.state.layers;
        layers.last().is_some_and(Layer::is_empty)
            || job.settings.depth.is_some_and(|depth| layers.len() > depth as usize)
    }

    /// Whether the next layer will have to be expanded in turn.
    fn must_store(&self, job: &Job) -> bool {
        job.settings.depth != Some(self.state.depth + 1)
    }

    fn begin(&mut self, job: &Job) -> Result<(), JobError> {
        let start = job.grid.start();
        let own = (job.cluster.rank() == 0).then(|| self.pipeline.write_start(start, &job.store));
        self.state.parents = job.cluster.gather(own.transpose()?)?.into_iter().flatten().collect();
        self.state.layers =
            vec![job.grid.cells().map(|c| u64::from(c == start)).collect::<Vec<_>>().into()];
        Ok(())
    }

    /// Brings each file of parents to the rank that expands it, which as a rule wrote it.
    fn place_parents(&self, job: &Job) -> Result<(), JobError> {
        let files = self.state.parents.iter().enumerate();
        job.place_files(
            &files.map(|(i, parents)| (&parents.file, expander(job, i))).collect::<Vec<_>>(),
        )
    }

    fn plan(&self, job: &Job) -> Result<Plan, JobError> {
        self.place_parents(job)?;
        let mut parents = Vec::new();
        for (index, file) in self.state.parents.iter().enumerate() {
            if expander(job, index) == job.cluster.rank() {
                parents.extend(file.sample(&job.store)?);
            }
        }
        let own = (
            self.pipeline.preview(&parents)?,
            job.settings.threads,
            self.pipeline.budget().merge_keys,
        );
        let (mut blanks, mut children) = (BTreeSet::new(), Vec::new());
        let (mut all_threads, mut least_room) = (0, usize::MAX);
        for ((cells, sample), threads, room) in job.cluster.gather(own)? {
            blanks.extend(cells);
            children.extend(sample);
            (all_threads, least_room) = (all_threads + threads, least_room.min(room));
        }
        let keys = children.iter().map(|child| child.weight).sum();
        let grain = Grain::new(keys, all_threads, least_room, &self.tuning);
        Ok(Plan::new(&blanks, children, grain, job.cluster.ranks()))
    }

    fn expansion(&self, job: &Job, next: &Advance) -> Result<Step<Stage>, JobError> {
        self.place_parents(job)?;
        let tasks = self.state.parents.iter().enumerate().map(|(index, parents)| {
            (expander(job, index), parents.file.records, next.expanded[index].is_some())
        });
        Ok(self.step(job, next, Input::Parents(self.state.parents.clone()), tasks.collect()))
    }

    /// Brings the next lot of runs to the ranks that merge them. Returns how many it had.
    fn deliver(&self, job: &Job, next: &Advance) -> Result<usize, JobError> {
        let ranks = job.cluster.ranks();
        let total: u64 = next.runs().map(|run| run.file.bytes).sum();
        let limit = (total / LEAST_LOTS).min(LOT_BYTES * ranks as u64);
        let owners = next.plan.lane_owners(ranks);
        let (mut wanted, mut count, mut bytes) = (Vec::new(), 0, 0);
        for run in next.runs().skip(self.delivered) {
            wanted.extend(owners[run.lane].iter().map(|&rank| (&run.file, rank)));
            (count, bytes) = (count + 1, bytes + run.file.bytes);
            // Whole rounds of all ranks' runs, so that all send at once.
            if bytes >= limit && count % (ranks * next.plan.lanes) == 0 {
                break;
            }
        }
        job.place_files(&wanted)?;
        Ok(count)
    }

    /// A step with no tasks, which lets the driver delete what was sent and take a checkpoint.
    fn pause(&self, job: &Job, next: &Advance) -> Step<Stage> {
        let label = format!("layer {}: exchanging", self.state.depth + 1);
        Step { label, ..self.step(job, next, Input::Runs(Vec::new()), Vec::new()) }
    }

    fn merging(&self, job: &Job, next: &Advance) -> Step<Stage> {
        let (plan, ranks) = (&next.plan, job.cluster.ranks());
        let tasks = plan.sectors.iter().enumerate().map(|(index, sector)| {
            (plan.owner(index, ranks), sector.keys, next.merged[index].is_some())
        });
        self.step(job, next, Input::Runs(next.runs().cloned().collect()), tasks.collect())
    }

    /// A step from each task's rank, its size, and whether it is done. Each of a layer's two steps
    /// weighs half the positions that the layer is expected to have.
    fn step(
        &self,
        job: &Job,
        next: &Advance,
        input: Input,
        tasks: Vec<(Rank, u64, bool)>,
    ) -> Step<Stage> {
        let (depth, plan) = (self.state.depth + 1, Arc::new(next.plan.clone()));
        let (size, later) = self.outlook(job);
        let (verb, rest) = match input {
            Input::Parents(_) => ("expanding", size / 2.0),
            Input::Runs(_) => ("merging", 0.0),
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
        // The longest first, so that the threads end together.
        to_do.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let goal = Goal { depth, plan, store: self.must_store(job) };
        let stage = Stage { pipeline: self.pipeline.clone(), goal, input };
        Step {
            weight_done,
            weight_later: later.map(|later| later + rest),
            ..Step::new(format!("layer {depth}: {verb}"), stage, to_do)
        }
    }

    /// About how many positions the next layer has, and the layers after it together.
    fn outlook(&self, job: &Job) -> (f64, Option<f64>) {
        let terms: Vec<_> = self.state.layers.iter().map(|layer| layer.total() as f64).collect();
        let last = terms[terms.len() - 1];
        let growth = (last / terms[terms.len().saturating_sub(3)]).sqrt();
        let size = last * growth;
        let total = job.grid.puzzle().known_total();
        let unseen = total.map(|total| (total as f64 - terms.iter().sum::<f64>() - size).max(0.0));
        let grown = job.settings.depth.map(|depth| {
            let layers = depth.saturating_sub(self.state.depth + 1).min(1000) as i32;
            (1..=layers).map(|further| size * growth.powi(further)).sum()
        });
        (size, unseen.into_iter().chain(grown).reduce(f64::min))
    }

    /// Counts the layer whose sectors are all merged, and drops the files that it makes needless.
    fn finish_layer(&mut self, job: &Job, next: &Advance) -> Result<(), JobError> {
        let layer = count(job, next).map_err(|reason| {
            let depth = self.state.depth + 1;
            JobError::Disagreement(format!("layer {depth} cannot be right: {reason}"))
        })?;
        let before = self.files();
        if layer.is_empty() {
            self.state.parents.clear();
        } else if next.stored().count() == next.merged.len() {
            self.state.parents = next.stored().cloned().collect();
            self.state.depth += 1;
        }
        self.state.layers.push(layer);
        (self.state.next, self.delivered) = (None, 0);
        let kept: HashSet<_> = self.state.files().map(|file| &file.name).collect();
        for file in before.iter().filter(|file| !kept.contains(&file.name)) {
            job.store.discard(&file.name);
        }
        Ok(())
    }
}

/// The rank that expands a file of parents.
fn expander(job: &Job, file: usize) -> Rank {
    file % job.cluster.ranks()
}

fn count(job: &Job, next: &Advance) -> Result<Layer, String> {
    let (mut tallies, mut read) = (vec![0; job.grid.cell_count()], 0);
    for merged in next.merged.iter().flatten() {
        read += merged.keys_read;
        merged.positions.iter().for_each(|(blank, count)| tallies[blank.index()] += count);
    }
    let written: u64 = next.runs().map(|run| run.file.records).sum();
    if read != written {
        return Err(format!("{written} keys were written and {read} were read"));
    }
    Layer::from_class_tallies(&tallies, &job.symmetries)
        .ok_or_else(|| "it does not divide evenly among symmetric cells".into())
}

impl Engine for Frontier {
    type Tuning = Tuning;
    type State = State;
    type Work = Stage;

    fn open(job: &Job, tuning: &Tuning, saved: Option<Saved<State>>) -> Result<Self, JobError> {
        let mut state = State::default();
        if let Some(saved) = saved {
            state = saved.state.clone();
            state.forget_lost(|file| saved.is_intact(file));
        }
        let mut engine =
            Self { state, pipeline: pipeline(job, tuning), tuning: tuning.clone(), delivered: 0 };
        // Going deeper: what was only counted must now be merged again, and stored.
        if !engine.is_done(job) && engine.must_store(job) {
            engine.state.layers.truncate(engine.state.depth as usize + 1);
            for merged in engine.state.next.iter_mut().flat_map(|next| &mut next.merged) {
                merged.take_if(|merged| merged.stored.is_none());
            }
        }
        Ok(engine)
    }

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<Stage>>, JobError> {
        while !self.is_done(job) {
            match &self.state.next {
                None if self.state.layers.is_empty() => self.begin(job)?,
                None => {
                    self.state.next = Some(Advance::new(self.plan(job)?, self.state.parents.len()))
                }
                Some(next) if next.expanded.iter().any(Option::is_none) => {
                    return self.expansion(job, next).map(Some);
                }
                Some(next) if job.cluster.ranks() > 1 && self.delivered < next.runs().count() => {
                    self.delivered += self.deliver(job, next)?;
                    return Ok(Some(self.pause(job, next)));
                }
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
                Outcome::Expanded(runs) => next.expanded[task] = Some(runs),
                Outcome::Merged(merged) => next.merged[task] = Some(merged),
            }
        }
        Ok(())
    }

    fn layers(&self) -> &[Layer] {
        &self.state.layers
    }

    fn state(&self) -> State {
        self.state.clone()
    }

    fn files(&self) -> Vec<SealedFile> {
        self.state.files().cloned().collect()
    }
}
