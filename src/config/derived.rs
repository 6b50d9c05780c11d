//! Sequences that come from the complete tables of many puzzles.

use std::fmt;

use serde::Deserialize;

use super::{ANumber, Family, Known, PuzzleOptions, Source, TermStatus, catalogue};
use crate::puzzle::Puzzle;

/// A sequence of radii, of antipode counts or of whole tables.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DerivedSequence {
    /// Its name in the OEIS.
    pub id: ANumber,
    /// Who computed its terms.
    pub credit: String,
    /// What it takes from each table.
    pub quantity: Quantity,
    #[serde(alias = "boards", alias = "family")]
    puzzles: Puzzles,
    /// The n of its first term.
    #[serde(default = "one")]
    pub offset: usize,
    /// Its published terms.
    pub terms: Vec<u64>,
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
    /// The same, with zeros up to a term for each piece.
    PaddedLayers,
    /// The fewest moves that reverse the pieces. A search finds it, since no table shows it.
    Reversal,
}

impl Quantity {
    /// Its terms for puzzle number `size`, whose layers have these sizes.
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
    /// Its puzzles in order, each with its name, as far as they can be counted at all.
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
                vec![PuzzleOptions::member(family, n).map(|it| (it.to_string(), it))]
            }
        });
        all.map_while(|named| named)
    }

    /// Its first terms, from the complete `tables` of its first puzzles.
    pub(crate) fn terms_from(&self, tables: impl Iterator<Item = Vec<u64>>) -> Vec<u64> {
        (1..).zip(tables).flat_map(|(size, table)| self.quantity.of(size, &table)).collect()
    }

    /// Whether its puzzles are boards.
    pub(crate) fn is_of_boards(&self) -> bool {
        !matches!(self.puzzles, Puzzles::Family(_))
    }

    /// The published terms of puzzle number `size`, which follow so many others, if all are there.
    pub(crate) fn published_part(
        &self,
        size: usize,
        puzzle: &Puzzle,
        before: usize,
    ) -> Option<&[u64]> {
        self.first_part(size, puzzle, self.terms.get(before..)?)
    }

    fn first_part<'a>(&self, size: usize, puzzle: &Puzzle, terms: &'a [u64]) -> Option<&'a [u64]> {
        if !matches!(self.quantity, Quantity::Layers | Quantity::PaddedLayers) {
            return terms.get(..1);
        }
        // A row ends where it adds up to its puzzle's positions.
        let (total, sum) = (puzzle.known_total()?, |length: usize| {
            terms[..length].iter().copied().map(u128::from).sum::<u128>()
        });
        let length = (1..=terms.len()).find(|&length| sum(length) == total)?;
        terms.get(..self.quantity.of(size, &terms[..length]).len())
    }

    /// How many puzzles these first terms cover in full.
    pub(crate) fn puzzles_for(&self, mut terms: &[u64]) -> usize {
        let take = |(size, (_, puzzle))| {
            let length = self.first_part(size, &puzzle, terms)?.len();
            terms.split_off(..length)
        };
        (1..).zip(self.puzzles()).map_while(take).count()
    }

    /// Its terms in the OEIS, elsewhere and in `results/`.
    pub(crate) fn known(&self) -> Known {
        let (name, credit, terms) = (self.id.into(), self.credit.clone(), self.terms.clone());
        let published =
            Source { name, credit, status: TermStatus::Published, first: self.offset, terms };
        let elsewhere = self.elsewhere.clone().map(|Elsewhere { credit, terms }| Source {
            name: credit.clone(),
            credit,
            status: TermStatus::Elsewhere,
            first: self.offset + self.terms.len(),
            terms,
        });
        let sources = [Some(published), elsewhere, catalogue::recorded(self.id)];
        Known { id: Some(self.id), sources: sources.into_iter().flatten().collect() }
    }
}
