//! A plain puzzle as numbered cells.

use std::collections::{HashMap, VecDeque};

use super::{Cell, Coord, Geometry, SlidingPuzzle, slides};

/// The cells of a puzzle of distinct tiles and one blank, and the moves between the cells.
///
/// A box keeps all its cells, fixed ones too, in row-major order. An unbounded board keeps the
/// cells that its deepest search can touch, nearest the start first.
#[derive(Debug, Clone)]
pub struct Grid {
    pub(crate) geometry: Geometry,
    coords: Vec<Coord>,
    cells: HashMap<Coord, Cell>,
    start: Cell,
    neighbours: Vec<Vec<Cell>>,
    moves: Vec<Vec<Vec<Cell>>>,
}

impl Grid {
    /// The grid of a puzzle, if the puzzle is plain.
    pub(crate) fn of(puzzle: &SlidingPuzzle) -> Option<Self> {
        let (geometry, coords, rays) = (puzzle.geometry()?, puzzle.graph().coords(), puzzle.rays());
        let cells: HashMap<_, _> = coords.iter().cloned().zip((0..).map(Cell)).collect();
        let paths =
            |cell| slides(&rays, &[Cell::at(cell)]).map(|it| it.path(&rays).to_vec()).collect();
        let firsts =
            |own: &Vec<Vec<Cell>>| own.iter().flat_map(|ray| ray.first()).copied().collect();
        let moves = (0..rays.len()).map(paths).collect();
        let neighbours = rays.iter().map(firsts).collect();
        Some(Self { start: cells[&geometry.blank], geometry, coords, cells, neighbours, moves })
    }

    /// How many cells there are, fixed ones included.
    pub fn cell_count(&self) -> usize {
        self.coords.len()
    }

    /// Every cell, in order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        (0..self.cell_count()).map(Cell::at)
    }

    /// Where the blank starts.
    pub fn start(&self) -> Cell {
        self.start
    }

    /// The coordinates of a cell.
    pub fn coord(&self, cell: Cell) -> &Coord {
        &self.coords[cell.index()]
    }

    /// The cell at these coordinates, if there is one.
    pub fn cell(&self, coord: &Coord) -> Option<Cell> {
        self.cells.get(coord).copied()
    }

    /// Whether the blank may not enter the cell.
    pub fn is_fixed(&self, cell: Cell) -> bool {
        self.geometry.fixed.binary_search(self.coord(cell)).is_ok()
    }

    /// The cells that the blank can enter in one step from `cell`.
    #[inline]
    pub fn neighbours(&self, cell: Cell) -> &[Cell] {
        &self.neighbours[cell.index()]
    }

    /// The moves of a blank at `cell` in the puzzle's metric, each as the cells it enters in turn.
    #[inline]
    pub fn moves(&self, cell: Cell) -> &[Vec<Cell>] {
        &self.moves[cell.index()]
    }

    /// The fewest steps from `from` to each cell; `None` where the blank cannot go.
    pub fn distances(&self, from: Cell) -> Vec<Option<u32>> {
        let mut distances = vec![None; self.cell_count()];
        let mut queue = VecDeque::from([(from, 0)]);
        while let Some((cell, distance)) = queue.pop_front() {
            if distances[cell.index()].is_none() {
                distances[cell.index()] = Some(distance);
                queue.extend(self.neighbours(cell).iter().map(|&next| (next, distance + 1)));
            }
        }
        distances
    }

    /// The cells that the blank can ever reach, in order. No other cell's tile moves.
    pub fn reachable_cells(&self) -> Vec<Cell> {
        let distances = self.distances(self.start);
        self.cells().filter(|cell| distances[cell.index()].is_some()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::{Metric, Puzzle};

    #[test]
    fn a_multi_tile_move_stops_before_a_fixed_cell() {
        let board = "2x5".parse().unwrap();
        let grid =
            Puzzle::new(board, None, vec![[0, 3].into()], Metric::Multi).unwrap().grid().unwrap();
        assert_eq!(grid.moves(Cell(0)), [vec![Cell(5)], vec![Cell(1)], vec![Cell(1), Cell(2)]]);
        assert_eq!(grid.neighbours(Cell(2)), [Cell(7), Cell(1)]);
        assert_eq!(grid.reachable_cells().len(), 9);
    }

    #[test]
    fn a_plane_is_numbered_nearest_first() {
        let grid = "quarter-plane".parse::<Puzzle>().unwrap().grid().unwrap();
        let first: Vec<_> = grid.cells().take(4).map(|cell| grid.coord(cell).to_string()).collect();
        assert_eq!(first, ["0,0", "0,1", "1,0", "0,2"]);
    }
}
