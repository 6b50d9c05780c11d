//! The shapes that a puzzle can have.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::cell::split_numbers;
use super::{Cell, Coord, PuzzleError};

/// The most axes of a box.
pub const MAX_AXES: usize = 4;
/// The most cells of any box: 100x100, which only the row-by-row solver can use.
pub const MAX_SHAPE_CELLS: usize = 10_000;
/// No search gets this far, so an unbounded axis can end here and sums never overflow.
const HORIZON: i32 = 1_000_000;

/// A box, by the lengths of its axes. `3x4` is 3 rows of 4; the last axis is the fastest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    axes: Vec<usize>,
}

impl Shape {
    /// A box of 1 to [`MAX_AXES`] axes and at most [`MAX_SHAPE_CELLS`] cells.
    pub fn new(axes: &[usize]) -> Result<Self, PuzzleError> {
        if !(1..=MAX_AXES).contains(&axes.len()) {
            return Err(PuzzleError::AxisCount(axes.len()));
        }
        if axes.contains(&0) {
            return Err(PuzzleError::EmptyAxis);
        }
        let shape = Self { axes: axes.to_vec() };
        if axes.iter().fold(1usize, |cells, &n| cells.saturating_mul(n)) > MAX_SHAPE_CELLS {
            return Err(PuzzleError::TooManyCells {
                board: shape.to_string(),
                limit: MAX_SHAPE_CELLS,
            });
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

    /// The cells one step from `cell`, in increasing order.
    pub fn neighbours(&self, cell: Cell) -> Vec<Cell> {
        let coord = self.coord(cell);
        let mut cells: Vec<_> = (0..self.axes.len())
            .flat_map(|axis| [coord.shifted(axis, -1), coord.shifted(axis, 1)])
            .filter_map(|next| self.cell(&next))
            .collect();
        cells.sort();
        cells
    }

    /// Whether the box is a single row, where tiles can never pass each other.
    pub fn is_line(&self) -> bool {
        self.axes.iter().filter(|&&length| length > 1).count() < 2
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths: Vec<_> = self.axes.iter().map(usize::to_string).collect();
        f.pad(&lengths.join("x"))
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

/// The cells that exist. On the unbounded boards a cell is (row, column).
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Board {
    /// A finite box.
    Box(Shape),
    /// Rows and columns from 0 upwards.
    QuarterPlane,
    /// Rows from 0 upwards, and every column.
    HalfPlane,
    /// Every row and column.
    Plane,
}

impl Board {
    /// The box, unless the board is unbounded.
    pub fn shape(&self) -> Option<&Shape> {
        match self {
            Self::Box(shape) => Some(shape),
            _ => None,
        }
    }

    /// How many coordinates a cell has.
    pub fn axis_count(&self) -> usize {
        self.shape().map_or(2, |shape| shape.axes.len())
    }

    /// Whether the board has a cell at these coordinates.
    pub fn contains(&self, coord: &Coord) -> bool {
        coord.0.len() == self.axis_count()
            && coord.0.iter().enumerate().all(|(axis, value)| self.extent(axis).contains(value))
    }

    /// How far the board reaches from `coord` down and up `axis`; `None` is without end.
    pub(super) fn room(&self, coord: &Coord, axis: usize) -> [Option<i32>; 2] {
        let (low, high) = self.extent(axis).into_inner();
        let value = coord.0[axis];
        [(low > -HORIZON).then_some(value - low), (high < HORIZON).then_some(high - value)]
    }

    fn extent(&self, axis: usize) -> RangeInclusive<i32> {
        match (self, axis) {
            (Self::Box(shape), _) => 0..=shape.axes[axis] as i32 - 1,
            (Self::QuarterPlane, _) | (Self::HalfPlane, 0) => 0..=HORIZON,
            (Self::HalfPlane | Self::Plane, _) => -HORIZON..=HORIZON,
        }
    }
}

impl From<Shape> for Board {
    fn from(shape: Shape) -> Self {
        Self::Box(shape)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Box(shape) => shape.fmt(f),
            Self::QuarterPlane => f.pad("quarter-plane"),
            Self::HalfPlane => f.pad("half-plane"),
            Self::Plane => f.pad("plane"),
        }
    }
}

impl FromStr for Board {
    type Err = PuzzleError;

    fn from_str(text: &str) -> Result<Self, PuzzleError> {
        match text.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "quarterplane" => Ok(Self::QuarterPlane),
            "halfplane" => Ok(Self::HalfPlane),
            "plane" => Ok(Self::Plane),
            _ => text.parse().map(Self::Box),
        }
    }
}

impl TryFrom<String> for Board {
    type Error = PuzzleError;

    fn try_from(text: String) -> Result<Self, PuzzleError> {
        text.parse()
    }
}

impl From<Board> for String {
    fn from(board: Board) -> Self {
        board.to_string()
    }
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
            assert!(text.parse::<Board>().is_err(), "{text}");
        }
    }

    #[test]
    fn cells_and_coordinates_round_trip_in_row_major_order() {
        let shape = Shape::new(&[2, 3, 4]).unwrap();
        assert_eq!(shape.coord(Cell(7)), Coord::from([0, 1, 3]));
        assert!(shape.cells().all(|cell| shape.cell(&shape.coord(cell)) == Some(cell)));
        assert_eq!(shape.neighbours(Cell(7)), [3, 6, 11, 19].map(Cell));
    }
}
