//! The values that flags and config keys share.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::engine::{EngineKind, Share};
use crate::notation::units::parse_within;
use crate::notation::{ValueError, did_you_mean};
use crate::puzzle::PuzzleError::{TooManyCells, UnreadableBoard};
use crate::puzzle::{Board, Classes, MAX_COUNTED_CELLS, MAX_PIECES, Metric};

/// The greatest depth that can be asked for.
pub const MAX_DEPTH: u32 = 10_000;
/// The most positions of each layer that a run keeps.
const MAX_SAMPLE: u32 = 1000;
/// The name of a sequence in the OEIS.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ANumber(u32);

impl ANumber {
    /// What the OEIS calls this sequence's b-file, such as `b090573.txt`.
    pub fn b_file_name(self) -> String {
        format!("b{:06}.txt", self.0)
    }

    /// The entry of a file that is named as the OEIS names its b-file.
    pub(crate) fn of_b_file(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let id = Self(name.get(1..7)?.parse().ok()?);
        (id.b_file_name() == name).then_some(id)
    }

    /// The entry of a sequence or of its variant, such as `A349244-literal`.
    pub(crate) fn of_name(name: &str) -> Option<Self> {
        name.split('-').next()?.parse().ok()
    }
}

impl fmt::Display for ANumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("A{:06}", self.0))
    }
}

impl FromStr for ANumber {
    type Err = ValueError;

    /// Reads `A090573`, `a090573` or `A90573`.
    fn from_str(text: &str) -> Result<Self, ValueError> {
        let digits = text.trim().strip_prefix(['A', 'a']).filter(|rest| !rest.starts_with('+'));
        let number = digits.and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| ValueError::new(text, "an A-number, such as A090573"))
    }
}

impl TryFrom<String> for ANumber {
    type Error = ValueError;

    fn try_from(text: String) -> Result<Self, ValueError> {
        text.parse()
    }
}

impl From<ANumber> for String {
    fn from(id: ANumber) -> Self {
        id.to_string()
    }
}

/// What `--classes` takes. With `None`, positions are counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClassesChoice(pub Option<Classes>);

impl FromStr for ClassesChoice {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.trim().to_lowercase().as_str() {
            "true" | "symmetry" => Ok(Self(Some(Classes::Symmetry))),
            "inverse" => Ok(Self(Some(Classes::Inverse))),
            "false" => Ok(Self(None)),
            _ => Err(ValueError::new(text, "true, false or inverse")),
        }
    }
}

/// What `--engine` takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineChoice {
    /// Whichever engine will finish soonest within the budgets.
    Auto,
    /// The engine that the user names.
    #[serde(untagged)]
    Named(EngineKind),
}

impl EngineChoice {
    /// The engine, unless the choice is left open.
    pub fn named(self) -> Option<EngineKind> {
        if let Self::Named(engine) = self { Some(engine) } else { None }
    }
}

impl FromStr for EngineChoice {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let name = text.trim().to_lowercase();
        let names = ["auto"].into_iter().chain(EngineKind::ALL.map(EngineKind::name));
        let named = EngineKind::named(&name).map(Self::Named);
        let choice = named.or((name == "auto").then_some(Self::Auto));
        choice.ok_or_else(|| {
            ValueError::new(text, format!("an engine; {}", did_you_mean(text, names)))
        })
    }
}

pub(super) fn parse_board(text: &str) -> Result<Board, ValueError> {
    // A multiplication sign that was saved as Latin-1 is decoded as U+FFFD.
    text.replace('\u{fffd}', "x").parse().map_err(|error| {
        let hint = did_you_mean(text, Board::NAMED.map(|board| board.to_string()));
        let has_number = text.contains(char::is_numeric);
        let expected = match error {
            UnreadableBoard(_) if has_number => Board::FORMS.into(),
            UnreadableBoard(_) => format!("a box, such as 3x3x3, or a plane; {hint}"),
            TooManyCells { .. } => format!("within the limit of {MAX_COUNTED_CELLS} cells"),
            other => format!("a board: {other}"),
        };
        ValueError::new(text, expected)
    })
}

pub(super) fn parse_metric(text: &str) -> Result<Metric, ValueError> {
    let hint = || did_you_mean(text, Metric::NAMES.map(|(_, names)| names[0]));
    text.parse().map_err(|_| ValueError::new(text, format!("a metric; {}", hint())))
}

/// What `--wrap` takes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wrap {
    /// A torus.
    All,
    /// The axes that wrap, counted from 0.
    Axes(Vec<usize>),
}

impl Wrap {
    pub(super) fn axes(&self, count: usize) -> Vec<usize> {
        match self {
            Self::All => (0..count).collect(),
            Self::Axes(axes) => axes.clone(),
        }
    }
}

impl FromStr for Wrap {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let axes = text.split([',', ' ', '[', ']']).filter(|axis| !axis.is_empty()).map(str::parse);
        match text.trim().to_lowercase().as_str() {
            "all" | "true" => Ok(Self::All),
            "none" | "false" => Ok(Self::Axes(Vec::new())),
            _ => (axes.collect::<Result<_, _>>().map(Self::Axes))
                .map_err(|_| ValueError::new(text, "all, or axes such as 0,2")),
        }
    }
}

/// Reads how many positions of a layer to keep, within the limit.
pub fn parse_sample_size(text: &str) -> Result<usize, ValueError> {
    parse_within(text, 1..=MAX_SAMPLE).map(|size| size as usize)
}

pub(super) fn parse_pieces(text: &str) -> Result<usize, ValueError> {
    parse_within(text, 1..=MAX_PIECES as u32).map(|pieces| pieces as usize)
}

pub(super) fn parse_depth(text: &str) -> Result<u32, ValueError> {
    parse_within(text, 0..=MAX_DEPTH)
}

pub(super) fn parse_part(text: &str) -> Result<Share, ValueError> {
    let part = || {
        let (index, count) = text.split_once('/')?;
        Share::new(index.trim().parse().ok()?, count.trim().parse().ok()?)
    };
    part().ok_or_else(|| {
        ValueError::new(text, format!("a share I/N with 0 <= I < N <= {}", Share::MAX_COUNT))
    })
}

pub(super) fn parse_switch(text: &str) -> Result<bool, ValueError> {
    text.to_lowercase().parse().map_err(|_| ValueError::new(text, "true or false"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numbers_read_as_people_type_them() {
        for text in ["A090573", "a090573", "A90573", " a90573 "] {
            let id: ANumber = text.parse().unwrap();
            assert_eq!([id.to_string(), id.b_file_name()], ["A090573", "b090573.txt"]);
        }
        assert!(["", "A", "090573", "A+5", "A9x"].iter().all(|t| t.parse::<ANumber>().is_err()));
    }

    #[test]
    fn shares_count_from_zero() {
        assert_eq!(parse_part("0 / 4").ok(), Share::new(0, 4));
        assert!(["4/4", "0/0", "1", "-1/2", "0/10001"].iter().all(|t| parse_part(t).is_err()));
    }
}
