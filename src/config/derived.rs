//! Sequences that come from the complete tables of many puzzles.

use std::fmt;
use std::ops::Range;

use serde::Deserialize;

use super::{ANumber, EntryCopy, Family, Known, Source, TermStatus, catalogue, family_tables};
use crate::puzzle::{Puzzle, Shape};

/// More positions than this take years.
const MAX_POSITIONS: u128 = 1 << 52;

/// A sequence of radii, of antipode counts or of whole tables.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DerivedSequence {
    /// The sequence's name in the OEIS.
    pub id: ANumber,
    /// Who computed the terms.
    pub credit: String,
    /// What the sequence takes from each table.
    pub quantity: Quantity,
    #[serde(alias = "boards", alias = "family")]
    puzzles: Puzzles,
    /// The n of the first term.
    #[serde(default = "one")]
    pub offset: usize,
    /// The published terms.
    pub terms: Vec<u64>,
    entry: Option<EntryCopy>,
    elsewhere: Option<Elsewhere>,
}

/// The terms after the published ones that someone else has computed.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Elsewhere {
    credit: String,
    terms: Vec<u64>,
}

fn one() -> usize {
    1
}

/// What a puzzle adds to a sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity {
    /// The depth of the last layer.
    Radius,
    /// The size of the last layer.
    Antipodes,
    /// The size of each layer: a row of a triangle.
    Layers,
    /// The size of each layer, with zeros up to a term for each piece.
    PaddedLayers,
    /// The fewest moves that reverse the pieces. No table shows this number, so a search finds it.
    Reversal,
}

impl Quantity {
    /// Whether each puzzle adds a row of a triangle, and not one term.
    fn is_row(self) -> bool {
        matches!(self, Self::Layers | Self::PaddedLayers)
    }

    /// The terms for puzzle number `size`, whose layers have these sizes.
    pub fn of(self, size: usize, table: &[u64]) -> Vec<u64> {
        match self {
            Self::Radius => vec![table.len().saturating_sub(1) as u64],
            Self::Antipodes => Vec::from_iter(table.last().copied()),
            Self::Layers => table.to_vec(),
            Self::PaddedLayers => {
                (0..size.max(table.len())).map(|n| table.get(n).copied().unwrap_or(0)).collect()
            }
            Self::Reversal => Vec::new(),
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Radius => "radii",
            Self::Antipodes => "antipode counts",
            Self::Layers | Self::PaddedLayers => "layers",
            Self::Reversal => "moves to reverse",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Puzzles {
    Squares,
    TwoRows,
    Triangle,
    Antidiagonals,
    #[serde(untagged)]
    Family(Family),
}

impl DerivedSequence {
    /// The sequence's puzzles in order, with their names, up to the first that cannot be built.
    pub(crate) fn puzzles(&self) -> impl Iterator<Item = (String, Puzzle)> + use<> {
        let board = |rows: usize, columns: usize| {
            let name = format!("{rows}x{columns}");
            name.parse().ok().map(|puzzle| (name, puzzle))
        };
        let puzzles = self.puzzles;
        let all = (1..).flat_map(move |n| match puzzles {
            Puzzles::Squares => vec![board(n, n)],
            Puzzles::TwoRows => vec![board(2, n)],
            Puzzles::Triangle => (1..=n).map(|k| board(n, k)).collect(),
            Puzzles::Antidiagonals => (1..=n).map(|k| board(k, n + 1 - k)).collect(),
            Puzzles::Family(family) => {
                vec![Puzzle::family(family, Some(n)).ok().map(|it| (it.to_string(), it))]
            }
        });
        all.map_while(|named| named)
    }

    /// The sequence's first terms, from the complete `tables` of its first puzzles.
    pub(crate) fn terms_from(&self, tables: impl Iterator<Item = Vec<u64>>) -> Vec<u64> {
        (1..).zip(tables).flat_map(|(size, table)| self.quantity.of(size, &table)).collect()
    }

    /// Whether the sequence's puzzles are boards.
    pub(crate) fn is_of_boards(&self) -> bool {
        !matches!(self.puzzles, Puzzles::Family(_))
    }

    /// The sequence's first puzzles, up to the first that no machine could finish.
    pub(crate) fn countable_puzzles(&self) -> impl Iterator<Item = (String, Puzzle)> + use<> {
        self.puzzles().take_while(|(_, puzzle)| {
            // A single row has no total, and few positions.
            puzzle.geometry().is_some_and(|it| it.board.shape().is_some_and(Shape::is_line))
                || puzzle.known_total().is_some_and(|total| total <= MAX_POSITIONS)
        })
    }

    /// The terms that puzzle number `size` adds, if `terms` start with all of them.
    pub(crate) fn part<'a>(
        &self,
        size: usize,
        puzzle: &Puzzle,
        terms: &'a [u64],
    ) -> Option<&'a [u64]> {
        if !self.quantity.is_row() {
            return terms.get(..1);
        }
        // A row ends where it adds up to its puzzle's positions.
        let total = puzzle.known_total()?;
        let sum = |length: usize| terms[..length].iter().copied().map(u128::from).sum::<u128>();
        let length = (1..=terms.len()).find(|&length| sum(length) == total)?;
        terms.get(..self.quantity.of(size, &terms[..length]).len())
    }

    /// Each countable puzzle with the n of its terms, as far as `known` or the tables of others
    /// show where the rows end.
    pub(crate) fn places(&self, known: &Known) -> impl Iterator<Item = (Puzzle, Range<usize>)> {
        (1..).zip(self.countable_puzzles()).scan(self.offset, |next, (size, (_, puzzle))| {
            let of_table =
                || Some(self.quantity.of(size, &vec![0; self.layers_of_table(size)?]).len());
            let of_known = || self.part(size, &puzzle, &known.terms_from(*next)).map(<[_]>::len);
            let length = if self.quantity.is_row() { of_known().or_else(of_table)? } else { 1 };
            *next += length;
            Some((puzzle, *next - length..*next))
        })
    }

    /// How many layers someone's complete table of puzzle number `size` has.
    fn layers_of_table(&self, size: usize) -> Option<usize> {
        let Puzzles::Family(family) = self.puzzles else { return None };
        family_tables::sources(family, size).first().map(Source::end)
    }

    /// The terms that stand under the sequence's A-number: in the OEIS, elsewhere and in `results/`.
    fn own_known(&self) -> Known {
        let published =
            Source::new(self.id, TermStatus::Published, self.offset, self.terms.clone())
                .of_entry(&self.credit, self.entry.clone());
        let elsewhere = self.elsewhere.clone().map(|Elsewhere { credit, terms }| {
            Source::elsewhere(&credit, self.offset + self.terms.len(), terms)
        });
        let sources = [Some(published), elsewhere, catalogue::recorded(&self.id.to_string())];
        Known { id: Some(self.id), sources: sources.into_iter().flatten().collect() }
    }

    /// Who has the layers of one puzzle of a family as a row of this sequence.
    pub(super) fn row(&self, family: Family, size: usize) -> Vec<Source> {
        if !self.quantity.is_row() || self.puzzles != Puzzles::Family(family) {
            return Vec::new();
        }
        let known = self.own_known();
        let Some((_, row)) = self.places(&known).nth(size - 1) else { return Vec::new() };
        let within_row = |source: &Source| {
            let (first, end) = (source.first.max(row.start), source.end().min(row.end));
            let terms = (first..end).map_while(|n| source.term(n)).collect();
            let entry = source.entry.clone().unwrap_or_default();
            let uploader = entry.b_file_by.filter(|_| entry.data_to.is_some_and(|n| n + 1 < end));
            (first < end).then(|| Source {
                credit: uploader.unwrap_or_else(|| source.credit.clone()),
                last: Some(end - 1 - row.start),
                ..Source::new(&source.name, source.status, first - row.start, terms)
            })
        };
        known.sources.iter().filter_map(within_row).collect()
    }

    /// All known terms of the sequence. Whoever has a puzzle's table has that puzzle's terms too.
    pub(crate) fn known(&self) -> Known {
        let (own, mut implied) = (self.own_known(), Vec::<Source>::new());
        let unpublished = |(_, (_, place)): &(_, (_, Range<usize>))| {
            self.quantity != Quantity::Reversal && place.end > self.offset + self.terms.len()
        };
        for (size, (puzzle, place)) in (1..).zip(self.places(&own)).filter(unpublished) {
            for source in self.implied_terms(size, &puzzle, place) {
                let continues = |it: &&mut Source| {
                    (&it.name, it.end()) == (&source.name, source.first)
                        && it.terms.is_empty() == source.terms.is_empty()
                };
                match implied.iter_mut().find(continues) {
                    Some(earlier) => {
                        earlier.last = source.last;
                        earlier.terms.extend(source.terms);
                    }
                    None => implied.push(source),
                }
            }
        }
        own.with(&Known { id: None, sources: implied })
    }

    /// The terms at `place`, from each source of the complete table of puzzle number `size`.
    fn implied_terms(&self, size: usize, puzzle: &Puzzle, place: Range<usize>) -> Vec<Source> {
        let of_puzzle = catalogue::known(puzzle, &Known::default()).without_recorded();
        let (table, is_at_hand) = (of_puzzle.terms(), of_puzzle.adds_up_to(puzzle.known_total()));
        let layers = if is_at_hand { Some(table.len()) } else { self.layers_of_table(size) };
        let implied = |source: &Source| {
            let radius = layers.filter(|&layers| source.end() >= layers)? - 1;
            let has_values = is_at_hand && source.term(radius).is_some();
            let values = if has_values { self.quantity.of(size, &table) } else { Vec::new() };
            let credit = match source.status {
                TermStatus::Published => format!("{} ({})", source.credit, source.name),
                _ => source.credit.clone(),
            };
            let terms = Source::new(&source.name, TermStatus::Elsewhere, place.start, values);
            Some(Source { credit, last: Some(place.end - 1), ..terms })
        };
        let others = of_puzzle.sources.iter().filter(|source| source.name != self.id.to_string());
        others.filter_map(implied).collect()
    }
}
