//! A sequence that comes from the complete tables of many puzzles. A stage is a puzzle.

use std::path::Path;

use super::counted::Records;
use super::folder::Folder;
use super::layers::Layers;
use super::sequence::{Leader, Sequence, StageCost};
use super::submission::Submission;
use crate::config::{DerivedSequence, Known, Quantity, RunOptions, catalogue};
use crate::error::{Result, RunError, refuse};
use crate::job::Machine;
use crate::run::Request;

pub struct Family {
    sequence: DerivedSequence,
    known: Known,
    /// How many puzzles the terms of others cover.
    known_puzzles: usize,
    /// Each puzzle with its name, up to the first that no machine could finish.
    members: Vec<(String, Layers)>,
}

impl Family {
    pub fn new(
        sequence: DerivedSequence,
        options: RunOptions,
        dir: &Path,
        machine: &Machine,
    ) -> Result<Self> {
        let against = Known::from_file(options.against.as_deref(), sequence.offset)?;
        let known = sequence.known().with(&against);
        let (options, mut members) = (RunOptions { against: None, ..options }, Vec::new());
        if sequence.quantity == Quantity::Reversal {
            refuse!("{0} lists distances, not counts: see `slidecount table {0}`", sequence.id);
        }
        for (name, puzzle) in sequence.countable_puzzles() {
            let name = match sequence.is_of_boards() {
                true => catalogue::puzzle_name(&puzzle),
                false => name.replace(' ', "-"),
            };
            let records = Records { folder: Folder::of(dir), prefix: format!("{name}-") };
            let request = Request::new(puzzle, options.clone());
            let layers = Layers::new(request, &dir.join(&name), records, machine)?;
            members.push((name, layers));
        }
        let places = sequence.places(&known);
        let known_puzzles = places.take_while(|(_, place)| place.end <= known.first_new()).count();
        Ok(Self { known_puzzles, sequence, known, members })
    }

    fn terms(&self) -> Vec<u64> {
        let tables = self.members[..self.confirmed()].iter().map(|(_, layers)| layers.terms());
        self.sequence.terms_from(tables)
    }

    fn cheapest(layers: &Layers) -> Option<StageCost> {
        let order = |a: &StageCost, b: &StageCost| {
            a.disk_needed().total_cmp(&b.disk_needed()).then(a.seconds.total_cmp(&b.seconds))
        };
        layers.costs(layers.last()).into_iter().min_by(order)
    }
}

impl Sequence for Family {
    fn refresh(&mut self) -> Result<()> {
        self.members.iter_mut().try_for_each(|(_, layers)| layers.refresh())?;
        let mut terms = (self.sequence.offset..).zip(self.terms());
        terms.try_for_each(|(n, term)| self.known.check(n, term)).map_err(RunError::disagreement)
    }

    fn confirmed(&self) -> usize {
        self.members.iter().take_while(|(_, layers)| layers.is_complete()).count()
    }

    fn first_new(&self) -> Option<usize> {
        Some(self.known_puzzles + 1).filter(|&stage| stage <= self.last())
    }

    fn last(&self) -> usize {
        self.members.len()
    }

    fn describe(&self, stage: usize) -> String {
        let member = self.members.get(stage.wrapping_sub(1));
        member.map_or("nothing".into(), |member| format!("all of {}", member.0))
    }

    fn costs(&self, stage: usize) -> Vec<StageCost> {
        let add = |sum: StageCost, (_, layers): &(String, Layers)| match Self::cheapest(layers) {
            // A table that only records are left of costs nothing more.
            cost if layers.is_complete() => {
                let spent = cost.filter(|cost| cost.spent > 0.0 && cost.lacking_disk.is_none());
                Some(sum.plus(spent.unwrap_or_default()))
            }
            cost => Some(sum.plus(cost?)),
        };
        Vec::from_iter(self.members.iter().take(stage).try_fold(StageCost::default(), add))
    }

    fn advance(&mut self, stage: usize, _: usize, leader: &mut Leader) -> Result<()> {
        for (_, layers) in self.members.iter_mut().take(stage) {
            while let Some(cost) = Self::cheapest(layers).filter(|_| !layers.is_complete()) {
                layers.advance(layers.last(), cost.way, leader)?;
                layers.refresh()?;
            }
        }
        Ok(())
    }

    fn submission(&self) -> Submission {
        let DerivedSequence { id, quantity, offset, .. } = &self.sequence;
        let subject =
            format!("The {quantity} of the complete tables of the puzzles below, in order.");
        let mut submission = Submission {
            name: id.to_string(),
            subject,
            offset: *offset,
            terms: self.terms(),
            known: self.known.clone().without_recorded(),
            verdicts: vec!["Every table equals someone else's, or was counted in two ways".into()],
            ..Submission::default()
        };
        for (_, layers) in &self.members[..self.confirmed()] {
            layers.add_evidence(&mut submission);
        }
        submission
    }
}
