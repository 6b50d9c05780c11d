//! A plain puzzle in coordinates, and telling when two are one puzzle, turned, mirrored or shifted.
//!
//! Seen from a cell, a puzzle is the room that the board leaves along each axis, and the offsets
//! of its fixed cells. The least such view, over all orders and flips of the axes, is equal
//! for 3x4 and 4x3, or for one corner and another.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Board, Coord};
use crate::puzzle::{Metric, permutations};

/// The coordinates that describe a plain puzzle. The fixed cells are in order.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Geometry {
    pub board: Board,
    pub blank: Coord,
    pub fixed: Vec<Coord>,
    pub metric: Metric,
}

/// A puzzle with a start and an end for the blank, up to turns, mirrors and shifts. Equal
/// forms have equally many positions in every layer.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlainForm {
    metric: Metric,
    room: Vec<[Option<i32>; 2]>,
    fixed: Vec<Vec<i32>>,
    end: Vec<i32>,
}

impl Geometry {
    /// The canonical form of this board with the blank going from `start` to `end`.
    pub fn form_between(&self, start: &Coord, end: &Coord) -> PlainForm {
        let room = |axis: usize| self.board.room(start, axis);
        let axes: Vec<_> =
            (0..self.board.axis_count()).filter(|&axis| room(axis) != [Some(0); 2]).collect();
        let view = |order: &[usize], flips: u32| {
            let turned = || order.iter().map(|&at| (axes[at], flips >> at & 1 == 1));
            let offsets = |coord: &Coord| -> Vec<_> {
                let offset = |axis: usize| coord.0[axis] - start.0[axis];
                let signed = |(axis, flip)| if flip { -offset(axis) } else { offset(axis) };
                turned().map(signed).collect()
            };
            let mut fixed: Vec<_> = self.fixed.iter().map(offsets).collect();
            fixed.sort();
            let sides = |(axis, flip)| {
                let [down, up] = room(axis);
                if flip { [up, down] } else { [down, up] }
            };
            let room = turned().map(sides).collect();
            PlainForm { metric: self.metric, room, fixed, end: offsets(end) }
        };
        let views = permutations(axes.len())
            .flat_map(|order| (0..1 << axes.len()).map(move |flips| view(&order, flips)));
        views.min().expect("the identity is a permutation")
    }

    /// A name for a file, such as `2x3x4-single-blank-0.1.1`.
    pub fn file_name(&self) -> String {
        let cell = |coord: &Coord| coord.to_string().replace(',', ".");
        let mut name = format!("{}-{}", self.board, self.metric);
        if self.blank != Coord::origin(self.board.axis_count()) {
            name += &format!("-blank-{}", cell(&self.blank));
        }
        let fixed = self.fixed.iter().map(cell).collect::<Vec<_>>().join("_");
        match fixed.len() {
            0 => name,
            1..=40 => format!("{name}-fixed-{fixed}"),
            _ => format!("{name}-fixed-{:016x}", xxh3_64(fixed.as_bytes())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::{CanonicalForm, Puzzle, PuzzleError};

    fn form(board: &str, blank: &str, fixed: &[&str]) -> CanonicalForm {
        let fixed = fixed.iter().map(|coord| coord.parse().unwrap()).collect();
        let puzzle = Puzzle::new(board.parse().unwrap(), blank.parse().ok(), fixed, Metric::Single);
        puzzle.unwrap().canonical_form()
    }

    #[test]
    fn turned_mirrored_and_shifted_puzzles_are_congruent() {
        assert_eq!(form("3x4", "0,0", &[]), form("4x1x3", "3,0,2", &[]));
        assert_eq!(form("3x3", "0,0", &["0,1"]), form("3x3", "2,2", &["1,2"]));
        assert_eq!(form("half-plane", "0,0", &[]), form("half-plane", "0,-7", &[]));
        assert_eq!(form("1", "0", &[]), form("1x1", "0,0", &[]));
    }

    #[test]
    fn other_puzzles_are_not() {
        assert_ne!(form("3x4", "0,1", &[]), form("3x4", "1,0", &[]));
        assert_ne!(form("3x3", "0,0", &["0,1"]), form("3x3", "0,0", &["2,1"]));
        assert_ne!(form("half-plane", "0,0", &[]), form("half-plane", "1,0", &[]));
        assert_ne!(form("half-plane", "0,0", &[]), form("quarter-plane", "0,0", &[]));
    }

    #[test]
    fn a_cell_far_out_on_a_plane_is_told_the_limit() {
        let new =
            |row| Puzzle::new(Board::QuarterPlane, Some([row, 0].into()), vec![], Metric::Single);
        assert!(new(1000).is_ok());
        for row in [1001, 1_000_000, i32::MAX] {
            assert!(new(row).unwrap_err().to_string().ends_with("a coordinate is 1000"));
        }
    }

    #[test]
    fn bad_cells_are_refused() {
        let new = |blank: [i32; 2], fixed: [i32; 2]| {
            Puzzle::new(
                "3x3".parse().unwrap(),
                Some(blank.into()),
                vec![fixed.into()],
                Metric::Single,
            )
        };
        assert!(matches!(new([0, 3], [1, 1]), Err(PuzzleError::OffBoard { .. })));
        assert!(matches!(new([0, 0], [-1, 1]), Err(PuzzleError::OffBoard { .. })));
        assert!(matches!(new([1, 1], [1, 1]), Err(PuzzleError::BlankIsFixed(_))));
    }
}
