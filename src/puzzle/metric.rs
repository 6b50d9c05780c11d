//! What counts as one move.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::PuzzleError;

/// What counts as one move.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Metric {
    /// In a sliding puzzle, the blank swaps with a neighbour.
    #[default]
    Single,
    /// In a sliding puzzle, the blank goes any distance along one line, never past a fixed cell.
    Multi,
    /// In a permutation puzzle, any power of a generator.
    Half,
    /// In a permutation puzzle, a generator or its inverse.
    Quarter,
}

impl Metric {
    /// Each metric in the order of its variant, with its name and then its other spellings.
    pub(crate) const NAMES: [(Self, &[&str]); 4] = [
        (Self::Single, &["single", "single-tile", "stm"]),
        (Self::Multi, &["multi", "multi-tile", "mtm"]),
        (Self::Half, &["half", "half-turn", "htm", "ftm"]),
        (Self::Quarter, &["quarter", "quarter-turn", "qtm"]),
    ];

    /// The names of all metrics, for a message.
    pub(crate) fn list() -> String {
        let [others @ .., last] = Self::NAMES.map(|(_, names)| names[0]);
        format!("{} or {last}", others.join(", "))
    }

    /// Whether the metric is for sliding puzzles, and not for permutation puzzles.
    pub fn is_of_tiles(self) -> bool {
        matches!(self, Self::Single | Self::Multi)
    }

    /// This metric, if a sliding puzzle can have it.
    pub(crate) fn of_tiles(self) -> Result<Self, PuzzleError> {
        if self.is_of_tiles() { Ok(self) } else { Err(PuzzleError::WrongMetric(self)) }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1[0])
    }
}

impl FromStr for Metric {
    type Err = PuzzleError;

    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        let name = text.trim().to_lowercase();
        let found = Self::NAMES.into_iter().find(|(_, names)| names.contains(&&*name));
        found.map(|(metric, _)| metric).ok_or_else(|| PuzzleError::UnknownMetric(text.to_owned()))
    }
}
