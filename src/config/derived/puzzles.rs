//! The ways to give a puzzle for each n.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::config::error::Result;
use crate::config::{ConfigError, Family, ValueError};
use crate::puzzle::Puzzle;

#[derive(Debug, Clone, PartialEq)]
pub enum Puzzles {
    Boards(Boards),
    Family(Family),
    Listed(Vec<Puzzle>),
    /// One puzzle for every n, which is then a depth.
    One(Box<Puzzle>),
    Function(Function),
}

/// The orders in which the OEIS lists boxes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Boards {
    Squares,
    TwoRows,
    Triangle,
    Antidiagonals,
}

#[derive(Clone)]
pub struct Function(pub Arc<dyn Fn(usize) -> Result<Option<Puzzle>> + Send + Sync>);

impl Puzzles {
    /// The puzzle with this index and this n, and its name. Boards and families end at their limits.
    pub fn get(&self, index: usize, n: usize) -> Result<Option<(String, Puzzle)>> {
        let titled = |puzzle: Puzzle| (puzzle.to_string(), puzzle);
        let named = match self {
            Self::Boards(boards) => {
                let name = boards.name(index, n);
                name.parse().map(|puzzle| (name, puzzle)).map_err(ConfigError::from)
            }
            // No pieces have one position, as one piece has.
            Self::Family(family) if n == 0 => {
                Puzzle::generators(&[[0]]).map(|it| (format!("{family} 0"), it))
            }
            Self::Family(family) => Puzzle::family(*family, Some(n)).map(titled),
            Self::Listed(puzzles) => return Ok(puzzles.get(index).cloned().map(titled)),
            Self::One(puzzle) => Ok(titled(*puzzle.clone())),
            Self::Function(Function(puzzle)) => return Ok(puzzle(n)?.map(titled)),
        };
        if index == 0 { named.map(Some) } else { Ok(named.ok()) }
    }
}

impl Boards {
    fn name(self, index: usize, n: usize) -> String {
        let mut triangle = (1..).flat_map(|row| (1..=row).map(move |column| (row, column)));
        let (row, column) = triangle.nth(index).unwrap_or_default();
        match self {
            Self::Squares => format!("{n}x{n}"),
            Self::TwoRows => format!("2x{n}"),
            Self::Triangle => format!("{row}x{column}"),
            Self::Antidiagonals => format!("{column}x{}", row + 1 - column),
        }
    }
}

impl FromStr for Boards {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.trim().to_lowercase().replace([' ', '_'], "-").as_str() {
            "squares" => Ok(Self::Squares),
            "two-rows" => Ok(Self::TwoRows),
            "triangle" => Ok(Self::Triangle),
            "antidiagonals" => Ok(Self::Antidiagonals),
            _ => Err(ValueError::new(text, "squares, two-rows, triangle or antidiagonals")),
        }
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a function")
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
