//! Sequences that take one number from the complete table of each of many boards.

use serde::Deserialize;

use super::ANumber;

/// A sequence of radii or of antipode counts, from n = 1.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DerivedSequence {
    /// Its name in the OEIS.
    pub id: ANumber,
    /// Who computed its terms.
    pub credit: String,
    /// What it takes from each table.
    pub quantity: Quantity,
    boards: Boards,
    /// Its published terms.
    pub terms: Vec<u64>,
}

/// A number that a complete table gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quantity {
    /// The depth of the last layer.
    Radius,
    /// The size of the last layer.
    Antipodes,
}

impl Quantity {
    /// Its value for the board whose layers have these sizes.
    pub fn of(self, table: &[u64]) -> u64 {
        match self {
            Self::Radius => table.len().saturating_sub(1) as u64,
            Self::Antipodes => table.last().copied().unwrap_or(0),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Boards {
    Squares,
    TwoRows,
    Triangle,
    Antidiagonals,
}

impl DerivedSequence {
    /// The rows and columns of the boards of a(1), a(2), and so on without end.
    pub fn boards(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let boards = self.boards;
        (1..).flat_map(move |n| match boards {
            Boards::Squares => vec![[n, n]],
            Boards::TwoRows => vec![[2, n]],
            Boards::Triangle => (1..=n).map(|k| [n, k]).collect(),
            Boards::Antidiagonals => (1..=n).map(|k| [k, n + 1 - k]).collect(),
        })
    }
}
