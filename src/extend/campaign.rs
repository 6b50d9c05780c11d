//! Doing a campaign: its stages in order, until they are done or its time is up.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::folder::Folder;
use super::load::Order;
use super::schedule::{Entry, Stage, schedule};
use super::sequence::Leader;
use crate::cluster::FaultKind;
use crate::config::{ExtendOptions, RunOptions};
use crate::error::{Partial, Result, RunError, refuse};
use crate::job::{Control, JobError, Machine};
use crate::notation::figures::{bytes, plural, seconds};
use crate::notation::path_as_text;
use crate::run::{Target, disk_size};

/// What a pace is taken to rest on besides the work so far: this much processor time at pace 1.
const PRIOR_SECONDS: f64 = 0.5;

/// The submission of one sequence.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Extended {
    /// The A-number, or else the name of the puzzle or of the sequence's file.
    pub name: String,
    /// The folder of the files that go to the OEIS.
    #[serde(serialize_with = "path_as_text")]
    pub folder: PathBuf,
    /// The index of the first term.
    pub offset: usize,
    /// The confirmed terms.
    pub terms: Vec<u64>,
    /// What the terms add to the entry, and what the next one would take.
    pub summary: String,
}

/// Counts and confirms terms of some sequences for as long as the options allow, and writes the files for
/// the OEIS. A target may be a campaign file. Every rank calls this, and rank 0 gets the submissions.
pub fn extend(
    targets: impl IntoIterator<Item = impl Into<Target>>,
    run: RunOptions,
    options: ExtendOptions,
    control: &mut Control,
) -> Result<Vec<Extended>, Partial<Vec<Extended>>> {
    let (machine, stop) = (Machine::of_rank(&control.cluster)?, control.stop.clone());
    let order = Order { targets: targets.into_iter().map(Into::into).collect(), run, options };
    let mut leader = Leader { machine, control, stop };
    let campaign = (leader.control.cluster.rank() == 0).then(|| Campaign::new(order, &mut leader));
    // The stages are priced while a signal still ends the process at once, and the prices are kept
    // until new terms change the forecast.
    campaign.iter().flatten().for_each(|campaign| drop(campaign.stages()));
    leader.stop.begin_work(&leader.control.cluster)?;
    let Some(campaign) = campaign else { return Ok(leader.follow().map(|()| Vec::new())?) };
    let mut found = Vec::new();
    let result = campaign.and_then(|mut campaign| {
        let result = campaign.run(&mut leader);
        found.extend(campaign.entries.iter().filter_map(summary));
        result
    });
    let again = "; run the same command again to go on";
    let advise = |it: RunError| {
        it.with_remedy().advising(FaultKind::Stopped, again).advising(FaultKind::NoDisk, again)
    };
    Partial::unless(found, result.and(leader.dismiss()).err().map(advise))
}

pub(super) struct Campaign {
    pub entries: Vec<Entry>,
    /// Gives the seconds since this start.
    pub clock: Box<dyn Fn() -> f64>,
    /// The seconds of `--time`, and how many of them this start has.
    pub time: Option<[f64; 2]>,
    pub time_slice: Option<Duration>,
    pub has_gained: bool,
}

impl Campaign {
    fn new(mut order: Order, leader: &mut Leader) -> Result<Self> {
        let began = Instant::now();
        let mut entries = order.entries(leader)?;
        let unused = entries.iter_mut().filter_map(|entry| entry.plan.unused_time.take()).last();
        let time = order.options.time.map(|time| time.as_secs_f64());
        let time = time.map(|time| unused.filter(|unused| unused[0] == time).unwrap_or([time; 2]));
        for entry in &mut entries {
            entry.refresh()?;
            let sequence = &entry.sequence;
            if time.is_none() {
                let earlier = Some(entry.plan.stage).filter(|&stage| stage > 0);
                entry.seeks_first_new = entry.goal.or(earlier).is_none();
                entry.goal = entry.goal.or(earlier).or(sequence.first_new()).or(Some(usize::MAX));
            }
            entry.check_goal()?;
        }
        let clock = Box::new(move || began.elapsed().as_secs_f64());
        Ok(Self { entries, clock, time, time_slice: order.run.time_limit, has_gained: false })
    }

    fn seconds_left(&self) -> f64 {
        let Some([_, time]) = self.time else { return f64::INFINITY };
        (time - (self.clock)()).max(0.0)
    }

    pub fn run(&mut self, leader: &mut Leader) -> Result<()> {
        let time = Duration::try_from_secs_f64(self.seconds_left()).ok();
        let limit = time.into_iter().chain(self.time_slice).min();
        leader.stop = leader.stop.within(limit.unwrap_or(Duration::MAX));
        self.entries.iter_mut().try_for_each(Entry::submit)?;
        let mut is_first = true;
        let error = loop {
            let stages = self.stages();
            self.announce(&stages, is_first, leader)?;
            let Some(&Stage { entry, .. }) = stages.first() else {
                let lacking = self.entries.iter().find_map(Entry::lacks_disk_to_go_on);
                return lacking.filter(|_| is_first).map_or(Ok(()), Err);
            };
            let own = stages.iter().filter(|stage| stage.entry == entry);
            let goal = own.map(|stage| stage.stage).max().unwrap_or(0);
            if let Err(error) = self.entries[entry].advance(goal, self.time.is_none(), leader) {
                break error;
            }
            (self.has_gained, is_first) = (true, false);
        };
        let is_stop = matches!(error.kind(), FaultKind::Stopped | FaultKind::NoProgress);
        if is_stop && !leader.stop.is_interrupted() {
            return self.end_time_slice(error);
        }
        Err(error)
    }

    /// The stages that fit the time. If none does and nothing is done, the time goes into the nearest stage.
    fn stages(&self) -> Vec<Stage> {
        let (stages, left) = (schedule(&self.entries, self.seconds_left()), self.seconds_left());
        if !stages.is_empty() || self.has_gained || self.time.is_none() || left == 0.0 {
            return stages;
        }
        let next = |(entry, each): (usize, &Entry)| {
            let stage = each.sequence.confirmed() + 1;
            let is_wanted = stage <= each.sequence.last() && each.goal.is_none();
            Some(Stage { entry, stage, seconds: each.quickest(stage).filter(|_| is_wanted)?.0 })
        };
        let nearest = self.entries.iter().enumerate().filter_map(next);
        Vec::from_iter(nearest.min_by(|a, b| a.seconds.total_cmp(&b.seconds)))
    }

    /// Saves each sequence's plan. The plan is announced at first, and whenever it changes.
    fn announce(&mut self, stages: &[Stage], is_first: bool, leader: &mut Leader) -> Result<()> {
        let time = self.seconds_left();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let (sequence, plan) = (&entry.sequence, &mut entry.plan);
            let last = stages.iter().rfind(|stage| stage.entry == index);
            let (stage, left) =
                last.map_or((sequence.confirmed(), 0.0), |last| (last.stage, last.seconds));
            if last.is_some() && (is_first || stage != plan.stage) {
                let (goal, about) = (sequence.describe(stage), seconds(left.ceil()));
                let remark = match sequence.first_new() {
                    _ if left > time => "; the time is too short for that, and the work is kept",
                    Some(new) if new <= stage => "",
                    _ => "; others have those terms",
                };
                let now = if is_first { "" } else { "now " };
                let aim = format!("counting and confirming to {goal}, in about {about}{remark}");
                leader.control.note(format!("{}: {now}{aim}", entry.name));
            }
            (plan.stage, plan.seconds_left) = (stage, left);
            [plan.goal, plan.confirmed] = [stage, sequence.confirmed()].map(|stage| match stage {
                0 => "nothing".into(),
                _ => sequence.describe(stage),
            });
            plan.write(&entry.dir)?;
        }
        Ok(())
    }

    /// The campaign has used its time as planned, unless this was only one slice of it.
    fn end_time_slice(&mut self, stopped: RunError) -> Result<()> {
        let left = self.seconds_left();
        if left < 0.5 {
            return Ok(());
        }
        for entry in &mut self.entries {
            entry.plan.unused_time = self.time.map(|[time, _]| [time, left]);
            entry.plan.write(&entry.dir)?;
        }
        Err(if self.has_gained { JobError::Stopped.into() } else { stopped })
    }
}

impl Entry {
    /// Fails if the sequence's goal cannot be confirmed within the memory and the disk.
    fn check_goal(&self) -> Result<()> {
        let Self { name, sequence, .. } = self;
        let goal = self.goal.unwrap_or(0).min(sequence.last());
        if goal <= sequence.confirmed() || self.quickest(goal).is_some() {
            return Ok(());
        }
        // No cleaning up would make room for more than the whole disk.
        let size = disk_size(&self.dir)?.map_or(f64::INFINITY, |size| size as f64);
        let could_fit = self.lacking_disk(goal).is_some_and(|[needed, _]| needed <= size);
        let lacking = self.lacks_disk(goal).filter(|_| could_fit);
        if let Some(error) = lacking.or(self.lacks_disk_to_go_on()) {
            return Err(error);
        }
        let fitting =
            (sequence.confirmed() + 1..goal).take_while(|&it| self.quickest(it).is_some());
        let advice = match fitting.last().map(|stage| sequence.describe(stage)) {
            Some(reach) => format!(
                "they should reach {reach}, and a --time with no --depth goes as far as fits"
            ),
            None => "it needs more --memory, or another --engine".into(),
        };
        let goal = sequence.describe(goal);
        refuse!(
            "{name}: no engines can count and confirm {goal} within the memory and the disk; {advice}"
        )
    }

    /// The error for a stage that only the disk is in the way of.
    fn lacks_disk(&self, stage: usize) -> Option<RunError> {
        let [needed, allowed] = self.lacking_disk(stage)?.map(bytes);
        let (name, stage) = (&self.name, self.sequence.describe(stage));
        Some(RunError::NoDisk(format!(
            "{name}: {stage} needs about {needed} of disk, and may use {allowed}; free some space, \
             raise --disk, or choose another --dir"
        )))
    }

    fn lacks_disk_to_go_on(&self) -> Option<RunError> {
        let next = self.sequence.confirmed() + 1;
        let is_wanted = next <= self.goal.unwrap_or(usize::MAX).min(self.sequence.last());
        is_wanted.then(|| self.lacks_disk(next)).flatten()
    }

    fn submit(&mut self) -> Result<()> {
        let (submission, author) = (self.sequence.submission(), self.plan.author.as_deref());
        self.earlier_terms = Folder::of(&self.dir).replace(&submission, author)?;
        Ok(())
    }

    /// Terms that anything disagrees with must not be submitted.
    fn withdraw_after<T>(&self, result: Result<T>) -> Result<T> {
        if result.as_ref().is_err_and(|error| error.kind() == FaultKind::Disagreement) {
            Folder::of(&self.dir).withdraw()?;
        }
        result
    }

    fn refresh(&mut self) -> Result<()> {
        let result = self.sequence.refresh();
        self.withdraw_after(result)
    }

    /// Does the next stages on the way to `goal`, and submits what is then confirmed. The goal `is_sure` if
    /// no `--time` can cut it short.
    fn advance(&mut self, goal: usize, is_sure: bool, leader: &mut Leader) -> Result<()> {
        leader.stop.check()?;
        let stage = self.next_stage(goal, is_sure);
        let way = self.quickest(stage).map_or(0, |(_, cost)| cost.way);
        let result = self.sequence.advance(stage, way, leader);
        let result = self.withdraw_after(result);
        if result.as_ref().is_err_and(|error| error.kind() == FaultKind::Disagreement) {
            return result;
        }
        self.refresh()?;
        self.submit()?;
        self.goal = self.sequence.first_new().filter(|_| self.seeks_first_new).or(self.goal);
        result?;
        if let Some(cost) = self.sequence.costs(stage).into_iter().find(|cost| cost.way == way) {
            let pace = (cost.spent + PRIOR_SECONDS) / (cost.cpu_seconds + PRIOR_SECONDS);
            self.plan.pace = Some(pace);
        }
        let confirmed = self.sequence.describe(self.sequence.confirmed());
        leader.control.note(format!("{}: confirmed to {confirmed}", self.name));
        Ok(())
    }
}

/// What a sequence's submission holds, and what the next stage would take.
fn summary(entry: &Entry) -> Option<Extended> {
    let (sequence, folder) = (&entry.sequence, Folder::of(&entry.dir).path);
    let stage = sequence.first_new().unwrap_or(0).max(sequence.confirmed() + 1);
    let next = (stage <= sequence.last()).then(|| entry.quickest(stage)).flatten();
    let remark = |left| format!("; {} would take about {left} more", sequence.describe(stage));
    let next = next.map(|(left, _)| remark(seconds(left.ceil())));
    let submission = sequence.submission();
    let contents = match entry.earlier_terms.map(|terms| plural(terms, "term")) {
        Some(terms) if folder.exists() => {
            format!("left as it was, since it has {terms} and its records confirm fewer")
        }
        Some(terms) => format!(
            "withdrawn, since its claims are out of date; it is written again once its {terms} are confirmed"
        ),
        None if folder.exists() => submission.summary(),
        None => return None,
    };
    let summary = contents + &next.unwrap_or_default();
    Some(Extended {
        name: entry.name.clone(),
        offset: submission.offset,
        folder,
        terms: submission.terms,
        summary,
    })
}
