//! The sequences that come from many puzzles, from their complete tables.

use std::collections::HashMap;
use std::path::PathBuf;

use super::{Evidence, RunError, count};
use crate::config::{DerivedSequence, Quantity, TermStatus};
use crate::job::{JobError, Stop};
use crate::puzzle::{CanonicalForm, Puzzle};
use crate::solve::{Options, Rules, SolveError, Solver};

/// The most cells of a board that is searched on the spot: about a third of a second.
pub const INSTANT_CELLS: usize = 12;

/// The most positions of a permutation puzzle that is searched on the spot.
const INSTANT_POSITIONS: u128 = 40_000_000;

/// Where an entry's value comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// A search done just now.
    Searched,
    /// The complete run at this path.
    Run(PathBuf),
    /// It is only quoted, from this source.
    Quoted(String),
}

/// One term of a derived sequence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Its index, from 1.
    pub n: usize,
    /// The name of its puzzle.
    pub puzzle: String,
    /// Its value.
    pub value: u64,
    /// Where that comes from.
    pub origin: Origin,
    /// Who has it, in words, unless the sequence's entry in the OEIS does.
    pub standing: Option<String>,
}

/// The complete tables at hand.
#[derive(Debug, Default)]
pub struct Tables(HashMap<CanonicalForm, (Vec<u64>, Origin)>);

impl Tables {
    /// The tables of those `runs` that are complete. Each must agree with the known terms.
    pub fn new(runs: &[Evidence]) -> Result<Self, JobError> {
        let mut tables = Self::default();
        for Evidence { path, record, .. } in runs.iter().filter(|run| run.record.complete) {
            let named = |error| JobError::Disagreement(format!("{}: {error}", path.display()));
            record.check().map_err(named)?;
            let table = (record.terms(), Origin::Run(path.clone()));
            tables.0.insert(record.config.puzzle.canonical_form(), table);
        }
        Ok(tables)
    }

    /// The terms of `sequence`, up to the first that is neither computed nor quoted. Small boards
    /// are searched now. A value that differs from a known one is an error.
    pub fn entries(&mut self, sequence: &DerivedSequence) -> Result<Vec<Entry>, RunError> {
        let mut entries = Vec::new();
        let known = sequence.known();
        for (size, (name, puzzle)) in (1..).zip(sequence.puzzles()) {
            let is_small = match puzzle.plain().and_then(|plain| plain.board().shape()) {
                Some(shape) => shape.cell_count() <= INSTANT_CELLS,
                None => puzzle.known_total().is_some_and(|total| total <= INSTANT_POSITIONS),
            };
            let counted = match sequence.quantity {
                Quantity::Reversal => is_small
                    .then(|| reversal(&puzzle))
                    .transpose()?
                    .flatten()
                    .map(|it| (vec![it], Origin::Searched)),
                quantity => self
                    .table(&puzzle, is_small)?
                    .map(|(table, origin)| (quantity.of(size, table), origin.clone())),
            };
            let first = sequence.offset + entries.len();
            let quoted = || {
                let values = sequence.part(size, &puzzle, &known.terms_from(first))?.to_vec();
                let source = known.source_of_value(first + values.len() - 1)?;
                Some((values, Origin::Quoted(source.name.clone())))
            };
            let Some((values, origin)) = counted.or_else(quoted) else { break };
            for (n, value) in (first..).zip(values) {
                known
                    .check(n, value)
                    .map_err(|problem| JobError::Disagreement(format!("{name}: {problem}")))?;
                let standing =
                    (known.status(n) != TermStatus::Published).then(|| known.status_in_words(n));
                entries.push(Entry {
                    n,
                    puzzle: name.clone(),
                    value,
                    origin: origin.clone(),
                    standing,
                });
            }
        }
        Ok(entries)
    }

    fn table(
        &mut self,
        puzzle: &Puzzle,
        is_small: bool,
    ) -> Result<Option<&(Vec<u64>, Origin)>, RunError> {
        let form = puzzle.canonical_form();
        if is_small && !self.0.contains_key(&form) {
            self.0.insert(form.clone(), (count(puzzle, None)?, Origin::Searched));
        }
        Ok(self.0.get(&form))
    }
}

/// The fewest moves that reverse the pieces of `puzzle`, unless the search needs too much memory.
fn reversal(puzzle: &Puzzle) -> Result<Option<u64>, RunError> {
    let rules = Rules::new(puzzle.clone());
    let reversed: Vec<_> = rules.model().starts()[0].labels.iter().rev().copied().collect();
    let options =
        Options { memory: super::Machine::detect().default_memory(), ..Options::default() };
    match Solver::new(options).distance(&rules, &reversed, &Stop::new()) {
        Err(SolveError::Unfinished { is_full: true, .. }) => Ok(None),
        distance => Ok(Some(distance? as u64)),
    }
}
