//! Cells, which stay, and tiles, which move.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::PuzzleError;

/// A place on the board, by number: row-major on a box, nearest the start first on a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell(pub u16);

impl Cell {
    /// The cell with this number. No board has more cells than a `u16` can number.
    #[inline]
    pub const fn at(index: usize) -> Self {
        debug_assert!(index <= u16::MAX as usize);
        Self(index as u16)
    }

    /// The cell's number, for indexing.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A tile, by the label written on it. The blank is tile 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tile(pub u16);

impl Tile {
    /// The empty place.
    pub const BLANK: Self = Self(0);

    /// The tile's label, for indexing.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A place on the board, by its 0-based coordinates in the order of the board's axes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Coord(pub Vec<i32>);

impl Coord {
    /// The cell whose coordinates are all zero.
    pub fn origin(axes: usize) -> Self {
        Self(vec![0; axes])
    }

    /// The place `steps` further along `axis`.
    pub fn shifted(&self, axis: usize, steps: i32) -> Self {
        let mut shifted = self.clone();
        shifted.0[axis] += steps;
        shifted
    }

    /// The Manhattan distance to `other`.
    pub fn distance(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a.abs_diff(*b)).sum()
    }
}

impl<const N: usize> From<[i32; N]> for Coord {
    fn from(values: [i32; N]) -> Self {
        Self(values.to_vec())
    }
}

impl fmt::Display for Coord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> = self.0.iter().map(i32::to_string).collect();
        f.pad(&values.join(","))
    }
}

impl FromStr for Coord {
    type Err = PuzzleError;

    /// Reads `0,1,1`, `0 1 1`, `[0, 1, 1]` or `(0, 1, 1)`.
    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        split_numbers(text, &[','])
            .map(Self)
            .ok_or_else(|| PuzzleError::UnreadableCoord(text.to_owned()))
    }
}

/// Reads a list of numbers, perhaps in brackets, parted by `separators` or else by spaces.
pub(super) fn split_numbers<T: FromStr>(text: &str, separators: &[char]) -> Option<Vec<T>> {
    let text = text.trim();
    let bare = [('[', ']'), ('(', ')')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(text);
    let words: Vec<_> = if bare.contains(separators) {
        bare.split(separators).map(str::trim).collect()
    } else {
        bare.split_whitespace().collect()
    };
    if words.is_empty() {
        return None;
    }
    words.into_iter().map(|word| word.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_read_as_people_type_them() {
        for text in ["0,1,2", "0 1 2", "[0, 1, 2]", " (0 , 1,2) "] {
            assert_eq!(text.parse(), Ok(Coord::from([0, 1, 2])), "{text}");
        }
        for text in ["", "0,,1", "a", "[0,1", "1.5"] {
            assert!(text.parse::<Coord>().is_err(), "{text}");
        }
    }
}
