//! Cells and tiles, and the slots and modes that cells stand for.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::puzzle::state::index_types;
use crate::puzzle::{Layer, Mode, Slot};

/// The most coordinates of a cell.
pub const MAX_AXES: usize = 4;

index_types! {
    /// A place on the board, by number: row-major on a box, nearest the start first on a plane.
    Cell;
    /// A tile, by the label written on it. The blank is tile 0.
    #[derive(derive_more::Display)]
    Tile;
}

impl Cell {
    /// The cell with this number. No board has more cells than a `u16` can number.
    #[inline]
    pub const fn at(index: usize) -> Self {
        debug_assert!(index <= u16::MAX as usize);
        Self(index as u16)
    }
}

impl From<Cell> for Slot {
    #[inline]
    fn from(cell: Cell) -> Self {
        Self(cell.0)
    }
}

impl From<Cell> for Mode {
    /// The mode with the one blank in `cell`.
    #[inline]
    fn from(cell: Cell) -> Self {
        Self(cell.0)
    }
}

/// The layer of a puzzle with one blank, whose modes are cells.
impl Layer {
    /// How many cells a board must have to hold the layer.
    pub fn cells(&self) -> usize {
        self.by_mode().len()
    }

    /// The cells where some position has its blank, with their counts.
    pub fn ends(&self) -> impl Iterator<Item = (Cell, u64)> + '_ {
        (0..).map(Cell).zip(self.by_mode().iter().copied()).filter(|&(_, count)| count > 0)
    }
}

impl Tile {
    /// The empty place.
    pub const BLANK: Self = Self(0);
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
        f.pad(&self.0.iter().join(","))
    }
}
