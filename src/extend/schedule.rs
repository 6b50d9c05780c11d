//! Which stages a campaign does in its time, and in what order.

use std::path::PathBuf;

use super::sequence::{Sequence, StageCost};
use crate::evidence::campaign::SavedPlan;

/// The share of the time that is planned, since estimates err.
const PLANNED: f64 = 0.9;
/// Stages that take less than this share of the time come first, so that every sequence has a
/// submission, and a measured pace, early.
const CHEAP: f64 = 0.01;
/// Stages are done together while they take less than these seconds, since each start of a run has
/// its cost.
const SHORT_SECONDS: f64 = 1.0;

/// A sequence in a campaign.
pub struct Entry {
    pub name: String,
    pub dir: PathBuf,
    pub sequence: Box<dyn Sequence>,
    pub plan: SavedPlan,
    /// The stage to reach, whatever that takes. Without a goal, the sequence goes as far as fits.
    pub goal: Option<usize>,
    /// Whether the goal is the first stage that no one else has, which may move as stages are found.
    pub seeks_first_new: bool,
    /// How many terms the submission has, if that is more than the runs and records confirm.
    pub earlier_terms: Option<usize>,
}

/// A stage of the sequence with this index, and the seconds until it is confirmed.
#[derive(Clone, Copy)]
pub struct Stage {
    pub entry: usize,
    pub stage: usize,
    pub seconds: f64,
}

impl Entry {
    /// The seconds that are left until a stage is confirmed, in the quickest way that fits.
    pub fn quickest(&self, stage: usize) -> Option<(f64, StageCost)> {
        let left = |cost: StageCost| {
            let all = cost.cpu_seconds.max(1e-3) * self.plan.pace.unwrap_or(1.0);
            // What was expected to be done by now is taken to have a tenth left.
            let share = (1.0 - cost.spent / all).max(0.1);
            (share * cost.seconds.max(1e-3) * self.plan.pace.unwrap_or(1.0), cost)
        };
        let fitting = self.sequence.costs(stage).into_iter().filter(|it| it.lacking_disk.is_none());
        fitting.map(left).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The least disk that a stage needs and the disk that is allowed, if only disk is in the way.
    pub fn lacking_disk(&self, stage: usize) -> Option<[f64; 2]> {
        let costs = self.sequence.costs(stage).into_iter();
        costs.min_by(|a, b| a.disk_needed().total_cmp(&b.disk_needed()))?.lacking_disk
    }

    /// The next stage to do on the way to `goal`: at most twice the work so far, unless it is short.
    /// If the goal `is_sure`, the stages that come with a later one for free are not done on their own.
    pub fn next_stage(&self, goal: usize, is_sure: bool) -> usize {
        let is_short = |(left, cost): (f64, StageCost)| {
            left <= SHORT_SECONDS.max(2.0 * cost.spent * cost.seconds / cost.cpu_seconds)
        };
        let is_near = |&stage: &usize| self.quickest(stage).is_some_and(is_short);
        let first = self.sequence.confirmed() + 1;
        let near = (first..=goal).take_while(is_near).last().unwrap_or(first);
        let way = self.quickest(goal).filter(|_| is_sure).map(|(_, cost)| cost.way);
        near + goal.saturating_sub(near) % way.map_or(1, |way| self.sequence.stages_at_once(way))
    }
}

/// The stages that should fit `seconds`, in order: cheap ones, then new terms with the cheapest
/// first, then known terms.
pub fn schedule(entries: &[Entry], seconds: f64) -> Vec<Stage> {
    let start = |(entry, each): (usize, &Entry)| {
        let stage = each.sequence.confirmed();
        Stage { entry, stage, seconds: 0.0 }
    };
    let mut reached: Vec<_> = entries.iter().enumerate().map(start).collect();
    let (mut stages, mut left) = (Vec::new(), seconds * PLANNED);
    loop {
        let mut candidates = Vec::new();
        for (each, from) in entries.iter().zip(&reached) {
            let last = each.goal.unwrap_or(usize::MAX).min(each.sequence.last());
            let new = each.sequence.first_new().or(each.goal);
            let new = new.map(|new| new.min(last).max(from.stage + 1));
            for stage in [from.stage + 1].into_iter().chain(new).filter(|&it| it <= last) {
                let Some((all, _)) = each.quickest(stage) else { continue };
                let more = (all - from.seconds).max(0.0);
                let is_cheap = more <= (CHEAP * seconds).min(SHORT_SECONDS);
                if more <= left || each.goal.is_some() {
                    let urgency = (!is_cheap, !is_cheap && Some(stage) != new);
                    candidates.push((urgency, more, Stage { stage, seconds: all, ..*from }));
                }
            }
        }
        let first = candidates.into_iter().min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let Some((_, more, stage)) = first else { return stages };
        (reached[stage.entry], left) = (stage, left - more);
        stages.push(stage);
    }
}
