//! The terms of sequences over n, from the runs at hand and from short searches.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::reversal::reverse;
use crate::config::{DerivedSequence, Member, RunOptions, TermStatus, catalogue};
use crate::error::{Result, RunError};
use crate::evidence::{Evidence, Survey};
use crate::job::{Control, Stop};
use crate::notation::path_as_text;
use crate::puzzle::CanonicalForm;
use crate::run::plan::expected_positions;
use crate::run::{RUNS_DIR, run_once};
use crate::solve::{Direction, Options};

/// The most cells of a board that is searched on the spot: about a third of a second.
const INSTANT_CELLS: usize = 12;
/// The most positions of any other puzzle that is searched on the spot.
const INSTANT_POSITIONS: u128 = 40_000_000;

/// How many puzzles are searched on the spot to a depth, since those may stay small for ever.
const MOST_SHALLOW_SEARCHES: usize = 30;

/// Where an entry's value comes from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "origin", content = "source", rename_all = "lowercase")]
pub enum Origin {
    /// A search done just now.
    Searched,
    /// The run at this path.
    Run(#[serde(serialize_with = "path_as_text")] PathBuf),
    /// The value is only quoted, from this source.
    Quoted(String),
}

/// One term of a derived sequence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TableEntry {
    /// The term's index.
    pub n: usize,
    /// The name of the term's puzzle.
    pub puzzle: String,
    /// The term's value.
    pub value: u64,
    /// Where the value comes from.
    #[serde(flatten)]
    pub origin: Origin,
    /// Who has the term, in words, unless the sequence's entry in the OEIS does.
    pub standing: Option<String>,
}

/// The terms of a sequence over n.
#[derive(Debug, Clone, Serialize)]
pub struct Table {
    /// The A-number, or the name of the sequence's file.
    pub name: String,
    /// What the sequence takes from each puzzle, in words.
    pub quantity: String,
    /// Whether the puzzles are boards.
    #[serde(skip)]
    pub is_of_boards: bool,
    /// The terms, up to the first that is neither computed nor quoted.
    pub entries: Vec<TableEntry>,
}

impl Table {
    /// The values of the entries.
    pub fn terms(&self) -> Vec<u64> {
        self.entries.iter().map(|entry| entry.value).collect()
    }
}

/// The terms of sequences over n, from the runs at `paths` or else in `runs/`. Small puzzles are searched on the
/// spot. With no `sequences`, those of the catalogue's boards are taken.
pub fn table(
    sequences: &[DerivedSequence],
    paths: &[PathBuf],
    control: &mut Control,
) -> Result<Vec<Table>> {
    let (mut survey, unread) = Survey::noted(paths, control);
    unread.map_or(Ok(()), Err)?;
    if paths.is_empty() && !matches!(Path::new(RUNS_DIR).try_exists(), Ok(false)) {
        // Nobody asked for these runs, so one that cannot be read only gets a warning.
        survey = Survey::of(&[RUNS_DIR.into()]);
        control.note_each(survey.errors.iter().map(|error| format!("warning: {error}")));
    }
    let mut tables = Tables { counted: HashMap::new(), stop: control.stop.clone() };
    let has_depths = sequences.iter().any(|sequence| sequence.depth.is_some());
    for Evidence { path, record, .. } in survey.runs {
        if record.complete || has_depths && record.own_name().is_none() {
            let in_run = |problem| RunError::disagreement(format!("{}: {problem}", path.display()));
            record.check().map_err(in_run)?;
            let counted = Counted {
                layers: record.terms(),
                is_complete: record.complete,
                origin: Origin::Run(path),
            };
            tables.counted.entry(record.config.puzzle.canonical_form()).or_default().push(counted);
        } else if paths.contains(&path) {
            control.note(format_args!("{} is not a complete search", path.display()));
        }
    }
    let of_boards =
        catalogue::derived().iter().filter(|it| sequences.is_empty() && it.is_of_boards());
    let table = |it: &DerivedSequence| {
        let (name, entries) = (it.name.clone(), tables.entries(it)?);
        Ok(Table { name, quantity: it.subject(), is_of_boards: it.is_of_boards(), entries })
    };
    sequences.iter().chain(of_boards).map(table).collect()
}

/// The first layers of a puzzle.
struct Counted {
    layers: Vec<u64>,
    is_complete: bool,
    origin: Origin,
}

/// The layers at hand.
struct Tables {
    counted: HashMap<CanonicalForm, Vec<Counted>>,
    stop: Stop,
}

impl Tables {
    /// The terms of `sequence`, up to the first that is neither computed nor quoted. A value that differs
    /// from a known one is an error.
    fn entries(&mut self, sequence: &DerivedSequence) -> Result<Vec<TableEntry>> {
        let (mut entries, mut members, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for member in sequence.members() {
            self.stop.check()?;
            members.push(member?);
            let member = &members[members.len() - 1];
            let first = sequence.offset + entries.len();
            let may_search = member.depth.is_none() || members.len() <= MOST_SHALLOW_SEARCHES;
            let computed = match sequence.quantity.is_solved() {
                true if is_small(member) => {
                    let (_, term) = reverse(
                        sequence,
                        member,
                        Direction::ToGoal,
                        Options::default(),
                        &self.stop,
                    )?;
                    Some((vec![term], Origin::Searched))
                }
                true => None,
                false => match self.layers(member, may_search)? {
                    Some(all)
                        if sequence.is_of_one_puzzle()
                            && member.depth >= Some(all.layers.len() as u32) =>
                    {
                        break;
                    }
                    counted => counted.and_then(|it| {
                        Some((sequence.quantity.of(member, &it.layers)?, it.origin.clone()))
                    }),
                },
            };
            rows.extend(computed.iter().map(|(values, _)| values.clone()));
            let known = sequence.known(&members, &rows);
            let quoted = || {
                let values = sequence.part(member, &known.terms_from(first))?.to_vec();
                let source = known.source_of_value(first + values.len() - 1)?;
                Some((values, Origin::Quoted(source.name.clone())))
            };
            let Some((values, origin)) = computed.or_else(quoted) else { break };
            rows.resize(members.len(), values.clone());
            let in_puzzle = |problem| RunError::disagreement(format!("{}: {problem}", member.name));
            for (n, value) in (first..).zip(values) {
                known.check(n, value).map_err(in_puzzle)?;
                let standing =
                    (known.status(n) != TermStatus::Published).then(|| known.status_in_words(n));
                let (puzzle, origin) = (member.name.clone(), origin.clone());
                entries.push(TableEntry { n, puzzle, value, origin, standing });
            }
        }
        Ok(entries)
    }

    /// The layers that a member's terms need, if a run has them or they are few enough to count now.
    fn layers(&mut self, member: &Member, may_search: bool) -> Result<Option<&Counted>> {
        let all = self.counted.entry(member.puzzle.canonical_form()).or_default();
        let is_enough = |it: &&Counted| {
            it.is_complete || member.depth.is_some_and(|depth| it.layers.len() > depth as usize)
        };
        if !all.iter().any(|it| is_enough(&it)) && may_search && is_small(member) {
            let options = RunOptions { depth: member.depth, ..RunOptions::default() };
            let control = &mut Control { stop: self.stop.clone(), ..Control::default() };
            let record = run_once(&member.puzzle, options, control)?.record;
            all.push(Counted {
                layers: record.terms(),
                is_complete: record.complete,
                origin: Origin::Searched,
            });
        }
        Ok(all.iter().rfind(is_enough))
    }
}

/// Whether the layers that a member needs are counted in an instant.
fn is_small(Member { puzzle, depth, .. }: &Member) -> bool {
    if puzzle
        .geometry()
        .and_then(|plain| plain.board.bounds())
        .is_some_and(|it| it.cell_count() <= INSTANT_CELLS)
    {
        return true;
    }
    let positions = || expected_positions(puzzle, *depth);
    puzzle.known_total().is_some_and(|total| total <= INSTANT_POSITIONS)
        || positions() <= INSTANT_POSITIONS as f64
}
