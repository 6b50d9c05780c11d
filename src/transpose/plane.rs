//! The unbounded quarter plane, with its real labels.

use std::collections::HashMap;
use std::iter::successors;

use crate::puzzle::Tile;

/// No coordinate may pass this, so that every label fits a [`Tile`].
pub(super) const MAX_COORDINATE: usize = 180;

/// A cell of the quarter plane: its row and its column.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Point(pub [u8; 2]);

/// Which way the blank goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Direction {
    pub axis: usize,
    pub outward: bool,
}

impl Point {
    pub const CORNER: Self = Self([0, 0]);

    /// Where `tile` starts.
    pub fn home(tile: Tile) -> Self {
        let diagonal = ((8 * tile.index() + 1).isqrt() - 1) / 2;
        let row = tile.index() - diagonal * (diagonal + 1) / 2;
        Self([row as u8, (diagonal - row) as u8])
    }

    /// The tile that starts here.
    fn first_tile(self) -> Tile {
        let [row, col] = self.0.map(usize::from);
        Tile(((row + col) * (row + col + 1) / 2 + row) as u16)
    }

    pub fn mirrored(self) -> Self {
        Self([self.0[1], self.0[0]])
    }

    /// A number for indexing, in row-major order.
    #[inline]
    pub fn index(self) -> usize {
        u16::from_be_bytes(self.0).into()
    }

    pub fn distance(self, other: Self) -> usize {
        (0..2).map(|axis| usize::from(self.0[axis].abs_diff(other.0[axis]))).sum()
    }

    /// This point, with another coordinate along `axis`.
    pub fn with(mut self, axis: usize, value: u8) -> Self {
        self.0[axis] = value;
        self
    }

    /// The direction of another point of the same row or column.
    pub fn direction(self, to: Self) -> Direction {
        Direction { axis: usize::from(self.0[0] == to.0[0]), outward: to > self }
    }

    /// The next point on the way to another of the same row or column.
    #[inline]
    pub fn towards(self, to: Self) -> Self {
        let step = |from: u8, to: u8| from + u8::from(to > from) - u8::from(to < from);
        Self([step(self.0[0], to.0[0]), step(self.0[1], to.0[1])])
    }

    /// Where a tile on this point is once the blank has gone from `from` to `to`.
    #[inline]
    pub fn after(self, from: Self, to: Self) -> Self {
        let between = |axis: usize| {
            (from.0[axis].min(to.0[axis])..=from.0[axis].max(to.0[axis])).contains(&self.0[axis])
        };
        if between(0) && between(1) { self.towards(from) } else { self }
    }
}

impl Direction {
    pub fn reversed(self) -> Self {
        Self { outward: !self.outward, ..self }
    }
}

/// A position, as the tiles that have ever moved.
#[derive(Debug, Clone, Default)]
pub(super) struct Plane {
    moved: HashMap<Point, Tile>,
    blank: Point,
    direction: Option<Direction>,
}

impl Plane {
    pub fn blank(&self) -> Point {
        self.blank
    }

    /// The direction of the blank's last move.
    pub fn direction(&self) -> Option<Direction> {
        self.direction
    }

    pub fn tile(&self, point: Point) -> Tile {
        self.moved.get(&point).copied().unwrap_or_else(|| point.first_tile())
    }

    pub fn find(&self, tile: Tile) -> Point {
        let moved = self.moved.iter().find(|&(_, &found)| found == tile);
        moved.map_or_else(|| Point::home(tile), |(&point, _)| point)
    }

    /// The greatest coordinate that the blank has had.
    pub fn extent(&self) -> u8 {
        self.moved.keys().flat_map(|point| point.0).max().unwrap_or(0)
    }

    /// Takes the blank to another point of its row or column.
    pub fn slide(&mut self, to: Point) {
        self.direction = Some(self.blank.direction(to));
        let way = successors(Some(self.blank), |&point| (point != to).then(|| point.towards(to)));
        for next in way.skip(1) {
            self.moved.insert(self.blank, self.tile(next));
            self.blank = next;
        }
        self.moved.insert(to, Tile::BLANK);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_run_along_falling_antidiagonals() {
        let row = |row| [0, 1, 2, 3].map(|col| Point([row, col]).first_tile().0);
        assert_eq!([row(0), row(1), row(2)], [[0, 1, 3, 6], [2, 4, 7, 11], [5, 8, 12, 17]]);
        assert!((0..5000).map(Tile).all(|tile| Point::home(tile).first_tile() == tile));
        let farthest = Point([MAX_COORDINATE as u8; 2]);
        assert_eq!(farthest.first_tile(), Tile(65160));
    }
}
