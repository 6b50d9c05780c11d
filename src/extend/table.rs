//! The sequences that come from many puzzles, from their complete tables.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use crate::config::{ANumber, DerivedSequence, Quantity, TermStatus, catalogue};
use crate::error::{Result, RunError, refuse};
use crate::evidence::{Evidence, Survey};
use crate::job::{Control, Stop};
use crate::puzzle::{CanonicalForm, Puzzle};
use crate::run::{RUNS_DIR, count};
use crate::solve::{Options, Problem, Rules, SolveError, Solver};

/// The most cells of a board that is searched on the spot: about a third of a second.
const INSTANT_CELLS: usize = 12;
/// The most positions of a permutation puzzle that is searched on the spot.
const INSTANT_POSITIONS: u128 = 40_000_000;

/// Where an entry's value comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// A search done just now.
    Searched,
    /// The complete run at this path.
    Run(PathBuf),
    /// The value is only quoted, from this source.
    Quoted(String),
}

/// One term of a derived sequence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TableEntry {
    /// The term's index, from 1.
    pub n: usize,
    /// The name of the term's puzzle.
    pub puzzle: String,
    /// The term's value.
    pub value: u64,
    /// Where the value comes from.
    pub origin: Origin,
    /// Who has the term, in words, unless the sequence's entry in the OEIS does.
    pub standing: Option<String>,
}

/// The terms of a sequence over n.
#[derive(Debug, Clone)]
pub struct Table {
    /// The A-number.
    pub id: ANumber,
    /// What the sequence takes from each puzzle.
    pub quantity: Quantity,
    /// Whether the puzzles are boards.
    pub is_of_boards: bool,
    /// The terms, up to the first that is neither computed nor quoted.
    pub entries: Vec<TableEntry>,
}

/// The radii, antipode counts or layers of many puzzles, from the complete runs at `paths` or else in `runs/`.
/// Small puzzles are searched on the spot. With no `ids`, the sequences are those of boards.
pub fn table(ids: &[ANumber], paths: &[PathBuf], control: &mut Control) -> Result<Vec<Table>> {
    let (mut survey, unread) = Survey::noted(paths, control);
    unread.map_or(Ok(()), Err)?;
    if paths.is_empty() && !matches!(Path::new(RUNS_DIR).try_exists(), Ok(false)) {
        // Nobody asked for these runs, so one that cannot be read only gets a warning.
        survey = Survey::of(&[RUNS_DIR.into()]);
        control.note_each(survey.errors.iter().map(|error| format!("warning: {error}")));
    }
    let (mut tables, all) = (Tables::default(), catalogue::derived());
    for Evidence { path, record, .. } in survey.runs {
        if record.complete {
            let in_run = |problem| RunError::disagreement(format!("{}: {problem}", path.display()));
            record.check().map_err(in_run)?;
            let form = record.config.puzzle.canonical_form();
            tables.0.insert(form, (record.terms(), Origin::Run(path)));
        } else if paths.contains(&path) {
            control.note(format_args!("{} is not a complete search", path.display()));
        }
    }
    if let Some(odd) = ids.iter().find(|&&id| all.iter().all(|sequence| sequence.id != id)) {
        refuse!("{odd} is not one of {}", all.iter().map(|sequence| sequence.id).join(", "));
    }
    let table = |it: &DerivedSequence| {
        let entries = tables.entries(it)?;
        Ok(Table { id: it.id, quantity: it.quantity, is_of_boards: it.is_of_boards(), entries })
    };
    let is_wanted =
        |it: &&DerivedSequence| ids.is_empty() && it.is_of_boards() || ids.contains(&it.id);
    all.iter().filter(is_wanted).map(table).collect()
}

/// The complete tables at hand.
#[derive(Default)]
struct Tables(HashMap<CanonicalForm, (Vec<u64>, Origin)>);

impl Tables {
    /// The terms of `sequence`, up to the first that is neither computed nor quoted. Small boards
    /// are searched now. A value that differs from a known one is an error.
    fn entries(&mut self, sequence: &DerivedSequence) -> Result<Vec<TableEntry>> {
        let mut entries = Vec::new();
        let known = sequence.known();
        for (size, (name, puzzle)) in (1..).zip(sequence.puzzles()) {
            let is_small = match puzzle.geometry().and_then(|plain| plain.board.bounds()) {
                Some(shape) => shape.cell_count() <= INSTANT_CELLS,
                None => puzzle.known_total().is_some_and(|total| total <= INSTANT_POSITIONS),
            };
            let counted = match sequence.quantity {
                Quantity::Reversal if is_small => {
                    reversal(&puzzle)?.map(|it| (vec![it], Origin::Searched))
                }
                Quantity::Reversal => None,
                quantity => (self.table(&puzzle, is_small)?)
                    .map(|it| (quantity.of(size, &it.0), it.1.clone())),
            };
            let first = sequence.offset + entries.len();
            let quoted = || {
                let values = sequence.part(size, &puzzle, &known.terms_from(first))?.to_vec();
                let source = known.source_of_value(first + values.len() - 1)?;
                Some((values, Origin::Quoted(source.name.clone())))
            };
            let Some((values, origin)) = counted.or_else(quoted) else { break };
            let in_puzzle = |problem| RunError::disagreement(format!("{name}: {problem}"));
            for (n, value) in (first..).zip(values) {
                known.check(n, value).map_err(in_puzzle)?;
                let standing =
                    (known.status(n) != TermStatus::Published).then(|| known.status_in_words(n));
                let (puzzle, origin) = (name.clone(), origin.clone());
                entries.push(TableEntry { n, puzzle, value, origin, standing });
            }
        }
        Ok(entries)
    }

    fn table(&mut self, puzzle: &Puzzle, is_small: bool) -> Result<Option<&(Vec<u64>, Origin)>> {
        let form = puzzle.canonical_form();
        if is_small && !self.0.contains_key(&form) {
            self.0.insert(form.clone(), (count(puzzle, None)?, Origin::Searched));
        }
        Ok(self.0.get(&form))
    }
}

/// The fewest moves that reverse the pieces of `puzzle`, unless the search needs too much memory.
fn reversal(puzzle: &Puzzle) -> Result<Option<u64>> {
    let rules = Arc::new(Rules::new(puzzle.clone()));
    let reversed = rules.model().starts()[0].labels.iter().rev().copied().collect();
    let problem = Problem::from_start(&rules, reversed);
    match Solver::new(Options::default()).distance(&problem, &Stop::new(), &|_| {}) {
        Err(SolveError::Unfinished { is_full: true, .. }) => Ok(None),
        distance => Ok(Some(distance? as u64)),
    }
}
