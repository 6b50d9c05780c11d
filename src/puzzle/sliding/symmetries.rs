//! The symmetries of a box or a plane.
//!
//! A symmetry of the board that keeps the start and the fixed cells maps a position to one of
//! equal depth: move the cells, and rename each tile after the image of its home. Since it keeps
//! the start, it only reorders and flips the axes through that cell, so all are tried.

use super::{Cell, Coord, Grid, Position};
use crate::puzzle::combinatorics::permutations;
use crate::puzzle::{Label, Symmetry, SymmetryGroup};

impl Symmetry {
    /// With one blank, slots and modes are both cells, so one map serves for both.
    fn of_cells(images: &[Cell], start: Cell) -> Self {
        let start = Position::ordered(images.len(), start);
        let mut labels = vec![Label(0); images.len()];
        for (tile, image) in start.tiles().iter().zip(images) {
            labels[tile.index()] = Label(start.tiles()[image.index()].0);
        }
        let slots = images.iter().map(|&cell| cell.into()).collect();
        Self { labels, slots, modes: images.iter().map(|&cell| cell.into()).collect() }
    }

    /// Where the symmetry sends a cell.
    #[inline]
    pub fn image(&self, cell: Cell) -> Cell {
        Cell(self.slot(cell.into()).0)
    }
}

impl SymmetryGroup {
    /// Every symmetry of the puzzle. No two act alike on the cells that the blank can reach.
    pub fn of(grid: &Grid) -> Self {
        let axes = grid.geometry.board.axis_count();
        let mut elements: Vec<_> = permutations(axes)
            .flat_map(|order| (0..1 << axes).filter_map(move |flips| try_map(grid, &order, flips)))
            .collect();
        let reachable = grid.reachable_cells();
        let action = |s: &Symmetry| reachable.iter().map(|&c| s.image(c)).collect::<Vec<_>>();
        elements.sort_by_cached_key(action);
        elements.dedup_by_key(|symmetry| action(symmetry));
        Self { elements }
    }

    /// The distinct images of a cell, in order.
    pub fn orbit(&self, cell: Cell) -> Vec<Cell> {
        self.mode_orbit(cell.into()).into_iter().map(|mode| Cell(mode.0)).collect()
    }
}

/// The map that reads axis `order[i]` as axis `i`, flipped where `flips` has bit `i`, if it is a
/// symmetry.
fn try_map(grid: &Grid, order: &[usize], flips: u32) -> Option<Symmetry> {
    let (board, start) = (&grid.geometry.board, &grid.geometry.blank);
    let flipped = |axis: usize| flips >> axis & 1 == 1;
    for (axis, &source) in order.iter().enumerate() {
        let [down, up] = board.room(start, source);
        if board.room(start, axis) != if flipped(axis) { [up, down] } else { [down, up] } {
            return None;
        }
    }
    let map = |coord: &Coord| {
        let value = |(axis, &source): (usize, &usize)| {
            let offset = coord.0[source] - start.0[source];
            start.0[axis] + if flipped(axis) { -offset } else { offset }
        };
        Coord(order.iter().enumerate().map(value).collect())
    };
    let image = |cell| {
        let image = grid.cell(&map(grid.coord(cell)))?;
        (grid.is_fixed(image) == grid.is_fixed(cell)).then_some(image)
    };
    Some(Symmetry::of_cells(&grid.cells().map(image).collect::<Option<Vec<_>>>()?, grid.start()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::{Metric, Puzzle};

    fn group(board: &str, blank: &str, fixed: &[&str]) -> (Grid, SymmetryGroup) {
        let fixed = fixed.iter().map(|coord| coord.parse().unwrap()).collect();
        let puzzle = Puzzle::new(board.parse().unwrap(), blank.parse().ok(), fixed, Metric::Single);
        let grid = puzzle.unwrap().grid().unwrap();
        let group = SymmetryGroup::of(&grid);
        (grid, group)
    }

    #[test]
    fn groups_have_their_known_orders_and_are_closed() {
        let cases: [(&str, &str, &[&str], usize); 11] = [
            ("3x3x3", "0,0,0", &[], 6),
            ("3x3x3", "0,0,1", &[], 4),
            ("3x3x3", "0,1,1", &["1,1,1"], 8),
            ("3x3x3", "1,1,1", &[], 48),
            ("3x3x3", "0,0,0", &["0,0,2"], 2),
            ("2x2x2x2", "0,0,0,0", &[], 24),
            ("3x4", "0,0", &[], 1),
            ("1x1x5", "0,0,2", &[], 2),
            ("quarter-plane", "0,0", &[], 2),
            ("half-plane", "0,0", &[], 2),
            ("plane", "0,0", &[], 8),
        ];
        for (board, blank, fixed, order) in cases {
            let (grid, group) = group(board, blank, fixed);
            assert_eq!(group.order(), order, "{board} from {blank}");
            assert!(grid.cells().all(|cell| group.elements()[0].image(cell) == cell));
            for a in group.elements() {
                for b in group.elements() {
                    let images: Vec<_> = grid.cells().map(|cell| a.image(b.image(cell))).collect();
                    assert!(group.elements().contains(&Symmetry::of_cells(&images, grid.start())));
                }
            }
        }
    }
}
