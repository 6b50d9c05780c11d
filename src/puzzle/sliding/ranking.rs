//! Numbering the positions of a board, without gaps.
//!
//! Every move swaps the blank with a neighbour, so it changes both the parity of the permutation
//! and the blank's colour on a chessboard. Given the blank's cell, the order of the last two tiles
//! is therefore forced, and half of a Lehmer code is enough.

use super::{Cell, Grid, Position, Tile};
use crate::puzzle::combinatorics::{MAX_RANKED_ITEMS, lehmer_digits};
use crate::puzzle::{rank_permutation, unrank_permutation};

/// A one-to-one map between `0..count()` and the positions that parity allows.
///
/// The start is [`Position::ordered`], and only the cells that the blank can reach take part. On a
/// box with no fixed cell, unless it is a single row, these are exactly the reachable positions.
///
/// ```
/// use slidecount::puzzle::{Puzzle, Ranking};
///
/// let ranking = Ranking::new(&"4x4".parse::<Puzzle>()?.grid().unwrap()).unwrap();
/// assert_eq!(ranking.count(), 10_461_394_944_000);
/// let position = ranking.unrank(10_000_000_000_000).unwrap();
/// assert_eq!(ranking.rank(&position), Some(10_000_000_000_000));
/// # Ok::<(), slidecount::puzzle::PuzzleError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Ranking {
    start: Position,
    cells: Vec<Cell>,
    /// The tiles that can move, in order.
    tiles: Vec<Tile>,
    /// For the blank in each of `cells`, the parity of the order of the tiles.
    parities: Vec<usize>,
    per_cell: u128,
}

impl Ranking {
    /// `None` if the blank can reach more than 34 cells.
    pub fn new(grid: &Grid) -> Option<Self> {
        let cells = Some(grid.reachable_cells()).filter(|all| all.len() <= MAX_RANKED_ITEMS)?;
        let start = Position::ordered(grid.cell_count(), grid.start());
        let home = cells.binary_search(&grid.start()).ok()?;
        let steps = |cell| grid.coord(cell).distance(grid.coord(grid.start())) as usize;
        let tiles = cells.iter().map(|cell| start.tiles()[cell.index()]);
        Some(Self {
            tiles: tiles.filter(|&tile| tile != Tile::BLANK).collect(),
            parities: (0..cells.len()).map(|at| (steps(cells[at]) + at + home) % 2).collect(),
            per_cell: (3..cells.len() as u128).product(),
            start,
            cells,
        })
    }

    /// How many positions have a rank: half the factorial of the cells, if there are three or more.
    pub fn count(&self) -> u128 {
        self.per_cell * self.cells.len() as u128
    }

    /// The position's rank; `None` for a wrong size or parity, or if a fixed tile has moved.
    pub fn rank(&self, position: &Position) -> Option<u128> {
        let (now, then) = (position.tiles(), self.start.tiles());
        let is_in_order =
            |at| now[at] == then[at] || self.cells.binary_search(&Cell::at(at)).is_ok();
        if now.len() != then.len() || !(0..now.len()).all(is_in_order) {
            return None;
        }
        let blank = self.cells.binary_search(&position.blank()).ok()?;
        let mut sequence: Vec<_> = self.cells.iter().map(|cell| now[cell.index()]).collect();
        sequence.remove(blank);
        self.has_parity(&sequence, blank)
            .then(|| blank as u128 * self.per_cell + rank_permutation(&sequence) / 2)
    }

    /// The position of this rank, if the rank is less than [`Ranking::count`].
    pub fn unrank(&self, rank: u128) -> Option<Position> {
        let blank = (rank < self.count()).then_some((rank / self.per_cell) as usize)?;
        let order = unrank_permutation(self.tiles.len(), rank % self.per_cell * 2)?;
        let mut sequence: Vec<_> = order.iter().map(|&at| self.tiles[at]).collect();
        if !self.has_parity(&sequence, blank) {
            sequence.last_chunk_mut::<2>()?.reverse();
        }
        sequence.insert(blank, Tile::BLANK);
        let mut tiles = self.start.tiles().to_vec();
        for (cell, tile) in self.cells.iter().zip(sequence) {
            tiles[cell.index()] = tile;
        }
        Position::new(tiles).ok()
    }

    fn has_parity(&self, sequence: &[Tile], blank: usize) -> bool {
        lehmer_digits(sequence).sum::<usize>() % 2 == self.parities[blank]
    }
}
