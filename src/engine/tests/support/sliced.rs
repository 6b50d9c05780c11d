//! Time slices that are measured in tasks instead of seconds, so that they always end alike.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use crate::cluster::Cluster;
use crate::job::{Engine, Job, JobError, Saved, Step, Work, drive};
use crate::puzzle::Layer;
use crate::store::SealedFile;
use tempfile::tempdir;

use super::trial::{Notes, Trial};

/// Steps with one of these words in their label only move saved work, and are not counted.
const UNCOUNTED: [&str; 2] = ["loading", "saving"];

impl<E: Engine<Tuning: Default + Sync, Work: Send>> Trial<E> {
    /// The count ends in time slices that each allow under a quarter of the tasks of the longest
    /// layer, which must have five at least. Every slice must gain something.
    pub fn check_time_slices(&self) {
        let (root, whole) = (tempdir().unwrap(), Allowance::of(usize::MAX));
        let run = |root, allowance: &Allowance| {
            let (settings, mut notes) = (self.settings(root), Notes::default());
            let tuning = (&self.tuning, allowance);
            let result = drive::<Sliced<E>>(&settings, &tuning, &Cluster::alone(), &mut notes);
            assert_eq!(notes.0, [""; 0], "{}", self.identity);
            result
        };
        self.assert_right(run(root.path(), &whole), "in one slice");
        let by_layer = whole.used.into_inner();
        let longest = by_layer.values().copied().max().unwrap_or(0);
        assert!(longest > 4, "the longest layer has only {longest} tasks");

        let (root, tasks) = (tempdir().unwrap(), (longest - 1) / 4);
        for slice in 0..by_layer.values().sum() {
            let result = run(root.path(), &Allowance::of(tasks));
            if !matches!(result, Err(JobError::Stopped)) {
                self.assert_right(result, &format!("in slice {slice} of {tasks} tasks"));
                return assert!(slice >= 4, "it took only {slice} stops");
            }
        }
        panic!("{}: slices of {tasks} tasks never end the count", self.identity);
    }
}

/// The tasks that one slice may do.
struct Allowance {
    left: Cell<usize>,
    /// How many it has done, by the number of layers known then.
    used: RefCell<BTreeMap<usize, usize>>,
}

impl Allowance {
    fn of(tasks: usize) -> Self {
        Self { left: Cell::new(tasks), used: RefCell::default() }
    }
}

/// An engine whose slice ends, in the middle of a step, when its allowance does.
struct Sliced<'a, E> {
    engine: E,
    allowance: &'a Allowance,
    has_cut_step: bool,
}

impl<'a, E: Engine<Tuning: 'a>> Engine for Sliced<'a, E> {
    type Tuning = (&'a E::Tuning, &'a Allowance);
    type State = E::State;
    type Work = E::Work;

    fn open(
        job: &Job,
        &(tuning, allowance): &Self::Tuning,
        saved: Option<Saved<E::State>>,
    ) -> Result<Self, JobError> {
        Ok(Self { engine: E::open(job, tuning, saved)?, allowance, has_cut_step: false })
    }

    fn next_step(&mut self, job: &Job) -> Result<Option<Step<E::Work>>, JobError> {
        if self.has_cut_step {
            job.settings.stop.end_time_slice();
            return Err(JobError::Stopped);
        }
        let Some(mut step) = self.engine.next_step(job)? else { return Ok(None) };
        if !UNCOUNTED.iter().any(|word| step.label.contains(word)) {
            let Allowance { left, used } = self.allowance;
            self.has_cut_step = step.tasks.len() > left.get();
            step.tasks.truncate(left.get());
            left.set(left.get() - step.tasks.len());
            *used.borrow_mut().entry(self.engine.layers().len()).or_default() += step.tasks.len();
        }
        Ok(Some(step))
    }

    fn record(
        &mut self,
        job: &Job,
        task: usize,
        outcome: <E::Work as Work>::Outcome,
    ) -> Result<(), JobError> {
        self.engine.record(job, task, outcome)
    }

    fn save_step(&mut self, job: &Job) -> Result<Option<Step<E::Work>>, JobError> {
        self.engine.save_step(job)
    }

    fn layers(&self) -> &[Layer] {
        self.engine.layers()
    }

    fn state(&self) -> E::State {
        self.engine.state()
    }

    fn files(&self) -> Vec<SealedFile> {
        self.engine.files()
    }
}
