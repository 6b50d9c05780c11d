//! Boxes, and reading their sizes and coordinates.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::{Cell, Coord, MAX_AXES, PuzzleError};

/// The most cells of any box: 100x100, which can be solved but not counted.
pub const MAX_SHAPE_CELLS: usize = 10_000;

/// A box, by the lengths of its axes. `3x4` is 3 rows of 4; the last axis is the fastest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    axes: Vec<usize>,
}

impl Shape {
    /// A box of 1 to 4 axes and at most 10,000 cells.
    pub fn new(axes: &[usize]) -> Result<Self, PuzzleError> {
        if !(1..=MAX_AXES).contains(&axes.len()) {
            return Err(PuzzleError::AxisCount(axes.len()));
        } else if axes.contains(&0) {
            return Err(PuzzleError::EmptyAxis);
        }
        let shape = Self { axes: axes.to_vec() };
        if axes.iter().fold(1usize, |cells, &n| cells.saturating_mul(n)) > MAX_SHAPE_CELLS {
            let board = shape.to_string();
            return Err(PuzzleError::TooManyCells { board, limit: MAX_SHAPE_CELLS });
        }
        Ok(shape)
    }

    /// The length of each axis.
    pub fn axes(&self) -> &[usize] {
        &self.axes
    }

    /// How many cells the box has.
    pub fn cell_count(&self) -> usize {
        self.axes.iter().product()
    }

    /// Every cell, in row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        (0..self.cell_count()).map(Cell::at)
    }

    /// The coordinates of a cell.
    pub fn coord(&self, cell: Cell) -> Coord {
        let mut rest = cell.index();
        let mut coord = Coord::origin(self.axes.len());
        for (value, length) in coord.0.iter_mut().zip(&self.axes).rev() {
            *value = (rest % length) as i32;
            rest /= length;
        }
        coord
    }

    /// The cell at these coordinates, if the box has one.
    pub fn cell(&self, coord: &Coord) -> Option<Cell> {
        if coord.0.len() != self.axes.len() {
            return None;
        }
        let mut index = 0;
        for (&value, &length) in coord.0.iter().zip(&self.axes) {
            index = index * length + usize::try_from(value).ok().filter(|&v| v < length)?;
        }
        Some(Cell::at(index))
    }

    /// For each axis, how far apart in row-major order two neighbours along it are.
    pub fn strides(&self) -> Vec<usize> {
        (1..=self.axes.len()).map(|rest| self.axes[rest..].iter().product()).collect()
    }

    /// Whether the box is a single row, where tiles can never pass each other.
    pub fn is_line(&self) -> bool {
        self.axes.iter().filter(|&&length| length > 1).count() < 2
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.axes.iter().join("x"))
    }
}

impl FromStr for Shape {
    type Err = PuzzleError;

    /// Reads `3x3x3`, `3X3X3`, `3 x 3 x 3`, `3×3×3` or `[3, 3, 3]`.
    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        let axes = split_numbers(text, &['x', 'X', '×', '*', ','])
            .ok_or_else(|| PuzzleError::UnreadableBoard(text.to_owned()))?;
        Self::new(&axes)
    }
}

impl FromStr for Coord {
    type Err = PuzzleError;

    /// Reads `0,1,1`, `0 1 1`, `[0, 1, 1]` or `(0, 1, 1)`.
    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        let values = split_numbers(text, &[',']);
        values.map(Self).ok_or_else(|| PuzzleError::UnreadableCoord(text.to_owned()))
    }
}

/// Reads a list of numbers, perhaps in brackets, parted by `separators` or else by spaces.
fn split_numbers<T: FromStr>(text: &str, separators: &[char]) -> Option<Vec<T>> {
    let text = text.trim();
    let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let bare = inside('[', ']').or(inside('(', ')')).unwrap_or(text);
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
    fn boxes_read_as_people_type_them() {
        for text in ["3x4x2", "3X4X2", "3 x 4 x 2", "3×4×2", "[3, 4, 2]"] {
            assert_eq!(text.parse(), Shape::new(&[3, 4, 2]), "{text}");
        }
        for text in ["", "3x", "0x3", "2x2x2x2x2", "-1x2", "99999999999x99999999999"] {
            assert!(text.parse::<Shape>().is_err(), "{text}");
        }
    }

    #[test]
    fn cells_and_coordinates_round_trip_in_row_major_order() {
        let shape = Shape::new(&[2, 3, 4]).unwrap();
        assert_eq!(shape.coord(Cell(7)), Coord::from([0, 1, 3]));
        assert!(shape.cells().all(|cell| shape.cell(&shape.coord(cell)) == Some(cell)));
        assert_eq!(shape.strides(), [12, 4, 1]);
    }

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
