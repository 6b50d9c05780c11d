//! A sequence over n that comes from the layers of its puzzles. A stage is a puzzle.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::counted::Records;
use super::folder::Folder;
use super::layers::Layers;
use super::members::Members;
use super::sequence::{Leader, Sequence, StageCost};
use super::submission::Submission;
use crate::config::{Member, RunOptions, catalogue};
use crate::error::Result;
use crate::job::Machine;
use crate::run::Request;

pub struct Family {
    members: Members,
    options: RunOptions,
    dir: PathBuf,
    machine: Machine,
    /// The layers of each different puzzle, with the name of its directory.
    counts: Vec<(String, Layers)>,
    /// For each member, the index of its puzzle in `counts`.
    count_of: Vec<usize>,
}

impl Family {
    pub fn new(
        members: Members,
        options: RunOptions,
        dir: &Path,
        machine: &Machine,
    ) -> Result<Self> {
        let options = RunOptions { against: None, ..options };
        let (dir, machine) = (dir.to_owned(), machine.clone());
        let mut family =
            Self { members, options, dir, machine, counts: Vec::new(), count_of: Vec::new() };
        family.add_counts()?;
        Ok(family)
    }

    /// Gives each newly listed member its layers. Returns whether there was any such member.
    fn add_counts(&mut self) -> Result<bool> {
        let new = &self.members.list[self.count_of.len()..];
        for Member { name, puzzle, .. } in new {
            let name = match self.members.sequence.is_of_family() {
                true => name.replace(' ', "-"),
                false => catalogue::puzzle_name(puzzle),
            };
            let index = self
                .counts
                .iter()
                .position(|(other, layers)| *other == name && layers.is_of(puzzle));
            self.count_of.push(index.unwrap_or(self.counts.len()));
            if index.is_none() {
                let records = Records { folder: Folder::of(&self.dir), prefix: format!("{name}-") };
                let request = Request::new(puzzle.clone(), self.options.clone());
                let layers = Layers::new(request, &self.dir.join(&name), records, &self.machine)?;
                self.counts.push((name, layers));
            }
        }
        Ok(!new.is_empty())
    }

    /// Each member with its layers.
    fn members(&self) -> impl Iterator<Item = (&Member, &Layers)> {
        self.members.list.iter().zip(self.count_of.iter().map(|&index| &self.counts[index].1))
    }

    /// The terms of each confirmed member.
    fn rows(&self) -> Vec<Vec<u64>> {
        let confirmed = self.members().take_while(|(member, layers)| layers.reaches(member.depth));
        confirmed
            .map_while(|(member, layers)| {
                self.members.sequence.quantity.of(member, &layers.terms())
            })
            .collect()
    }

    /// For each puzzle of the first members, its index in `counts` and the last layer that they need.
    fn needs(&self, members: usize) -> impl Iterator<Item = (usize, Option<u32>)> + use<> {
        let depths =
            self.count_of.iter().zip(&self.members.list).map(|(&index, it)| (index, it.depth));
        depths.take(members).into_grouping_map().max().into_iter().sorted()
    }
}

/// The cheapest way to confirm the layers to `depth`, or all of them.
fn cheapest(layers: &Layers, depth: Option<u32>) -> Option<StageCost> {
    let order = |a: &StageCost, b: &StageCost| {
        a.disk_needed().total_cmp(&b.disk_needed()).then(a.seconds.total_cmp(&b.seconds))
    };
    layers.costs(layers.stage_for(depth)).into_iter().min_by(order)
}

impl Sequence for Family {
    fn refresh(&mut self) -> Result<()> {
        let mut fresh = 0;
        loop {
            self.counts[fresh..].iter_mut().try_for_each(|(_, layers)| layers.refresh())?;
            fresh = self.counts.len();
            if let [(_, layers)] = &self.counts[..]
                && layers.is_complete()
                && self.members.sequence.is_of_one_puzzle()
            {
                let depths = layers.terms().len() as u32;
                let within = self
                    .members
                    .list
                    .iter()
                    .take_while(|it| it.depth < Some(depths))
                    .count()
                    .max(1);
                // Later members are listed until one lies past the last layer.
                if within < self.members.list.len() {
                    self.members.end_at(within);
                    self.count_of.truncate(within);
                }
            }
            self.members.refresh(&self.rows())?;
            if !self.add_counts()? {
                return Ok(());
            }
        }
    }

    fn confirmed(&self) -> usize {
        self.rows().len()
    }

    fn first_new(&self) -> Option<usize> {
        self.members.first_new()
    }

    fn last(&self) -> usize {
        self.members.list.len()
    }

    fn stage_of(&self, depth: u32) -> usize {
        self.members.stage_of(depth)
    }

    fn describe(&self, stage: usize) -> String {
        self.members.describe(stage)
    }

    fn costs(&self, stage: usize) -> Vec<StageCost> {
        let add = |sum: StageCost, (index, depth): (usize, Option<u32>)| {
            let layers = &self.counts[index].1;
            match cheapest(layers, depth) {
                // Layers that only records are left of cost nothing more.
                cost if layers.reaches(depth) => {
                    let spent = cost.filter(|cost| cost.spent > 0.0 && cost.lacking_disk.is_none());
                    Some(sum.plus(spent.unwrap_or_default()))
                }
                cost => Some(sum.plus(cost?)),
            }
        };
        Vec::from_iter(self.needs(stage).try_fold(StageCost::default(), add))
    }

    fn advance(&mut self, stage: usize, _: usize, leader: &mut Leader) -> Result<()> {
        for (index, depth) in self.needs(stage) {
            let layers = &mut self.counts[index].1;
            while let Some(cost) = cheapest(layers, depth).filter(|_| !layers.reaches(depth)) {
                layers.advance(layers.stage_for(depth), cost.way, leader)?;
                layers.refresh()?;
            }
        }
        Ok(())
    }

    fn submission(&self) -> Submission {
        let verdict = "Every table equals someone else's, or was counted in two ways";
        let mut submission = self.members.submission(self.rows(), verdict);
        self.needs(self.confirmed())
            .for_each(|(index, _)| self.counts[index].1.add_evidence(&mut submission));
        submission
    }
}
