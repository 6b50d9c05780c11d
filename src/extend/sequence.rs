//! What a campaign needs of each kind of sequence.

use super::submission::Submission;
use crate::error::Result;
use crate::job::{Control, Machine, Stop};
use crate::run::{Request, Run, on_rank_0};

/// A sequence whose stages are confirmed in order. Stage n stands for the first n.
pub trait Sequence {
    /// Reads how far the sequence's runs have got. A disagreement among the runs is an error.
    fn refresh(&mut self) -> Result<()>;

    /// How many stages are confirmed.
    fn confirmed(&self) -> usize;

    /// The first stage that has a term which nobody else has, if there is one.
    fn first_new(&self) -> Option<usize>;

    /// The last stage that there may be.
    fn last(&self) -> usize;

    /// The stage that `--depth` means.
    fn stage_of(&self, depth: u32) -> usize {
        depth as usize
    }

    /// A stage in words, such as `a(22)`.
    fn describe(&self, stage: usize) -> String;

    /// The cost of each way to confirm a stage. Ways that do not fit the memory are left out.
    fn costs(&self, stage: usize) -> Vec<StageCost>;

    /// How many stages a way confirms for the price of the last.
    fn stages_at_once(&self, _way: usize) -> usize {
        1
    }

    /// Confirms a stage in one of the ways that [`Self::costs`] gives.
    fn advance(&mut self, stage: usize, way: usize, leader: &mut Leader) -> Result<()>;

    /// All that is confirmed.
    fn submission(&self) -> Submission;
}

/// The cost of one way to confirm a stage, from the start.
#[derive(Clone, Copy, Default)]
pub struct StageCost {
    /// The sequence's own number for this way.
    pub way: usize,
    /// The estimates of time on the clock, and of processor time.
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// The processor time that has gone into this way so far.
    pub spent: f64,
    /// The bytes of disk that are needed and the bytes that are allowed, if too few are allowed.
    pub lacking_disk: Option<[f64; 2]>,
}

impl StageCost {
    /// The cost of doing `other` afterwards.
    pub fn plus(self, other: Self) -> Self {
        let lacking = self.lacking_disk.into_iter().chain(other.lacking_disk);
        Self {
            way: self.way,
            seconds: self.seconds + other.seconds,
            cpu_seconds: self.cpu_seconds + other.cpu_seconds,
            spent: self.spent + other.spent,
            lacking_disk: lacking.max_by(|a, b| a[0].total_cmp(&b[0])),
        }
    }

    /// The bytes of disk that are needed, if so many are not allowed; otherwise 0.
    pub fn disk_needed(&self) -> f64 {
        self.lacking_disk.map_or(0.0, |[needed, _]| needed)
    }
}

/// Rank 0, which decides on each run and has all ranks do it.
pub struct Leader<'a, 'b> {
    pub machine: Machine,
    pub control: &'a mut Control<'b>,
    /// The control's stop, with the campaign's deadline.
    pub stop: Stop,
}

impl Leader<'_, '_> {
    pub fn count(&mut self, mut request: Request) -> Result<()> {
        request.options.time_limit = self.stop.time_left();
        let mut run = Run::prepare(request, &self.machine)?;
        run.notes_new_terms = false;
        on_rank_0(&self.control.cluster, || Ok(Some(run.clone())))?;
        self.execute(&run)
    }

    /// Tells the other ranks that there are no more runs.
    pub fn dismiss(&self) -> Result<()> {
        on_rank_0(&self.control.cluster, || Ok(None::<Run>)).map(drop)
    }

    /// What the other ranks do. Rank 0 learns of every error, and reports it.
    pub fn follow(&mut self) -> Result<()> {
        while let Some(run) = on_rank_0(&self.control.cluster, || Ok(None::<Run>))? {
            let _ = self.execute(&run);
        }
        Ok(())
    }

    fn execute(&mut self, run: &Run) -> Result<()> {
        let Control { cluster, observer, .. } = self.control;
        run.execute(&self.machine, cluster, &self.stop, &mut **observer).map(drop)
    }
}
