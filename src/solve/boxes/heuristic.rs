//! Lower bounds on the moves that are left, kept up to date as tiles slide.

use std::array::from_fn;

use super::moves::Moves;
use crate::puzzle::{Coord, MAX_AXES, Metric};

/// A move is one [`slide`](Self::slide) for each tile that it shifts, then
/// [`prefetch`](Self::prefetch), then [`look_up`](Self::look_up). A search prefetches for all the
/// moves of a position before it looks any up, so that their reads from memory overlap.
pub(super) trait Heuristic: Sync {
    type Estimate: Copy + Send + Sync;

    /// Whether every move is known to shift one tile, which spares the search a loop.
    const IS_SINGLE_TILE: bool = false;

    /// The estimate for a position, given the tile in each cell.
    fn start(&self, tiles: &[u16]) -> Self::Estimate;

    /// Follows one tile from a cell to the next.
    fn slide(&self, estimate: &mut Self::Estimate, tile: usize, from: usize, to: usize);

    /// Starts to load what a move needs, given its last tile and where it leaves the blank.
    fn prefetch(&self, _estimate: &mut Self::Estimate, _tile: usize, _blank: usize) {}

    /// Completes the estimate from what was loaded.
    fn look_up(&self, _estimate: &mut Self::Estimate, _tile: usize) {}

    /// No solution is shorter. It is 0 at the goal alone, and with single-tile moves it has the
    /// parity of every solution.
    fn bound(&self, estimate: &Self::Estimate) -> usize;

    /// A finer measure of how far the goal seems, which need not be a bound.
    fn guess(&self, estimate: &Self::Estimate) -> u32;
}

/// The tiles' distances from home, summed along each axis.
pub(super) struct Manhattan<'a> {
    moves: &'a Moves,
    /// The coordinates of each cell, padded to a fixed size for speed.
    coords: Vec<[u16; MAX_AXES]>,
}

impl<'a> Manhattan<'a> {
    pub fn new(moves: &'a Moves) -> Self {
        let padded = |coord: Coord| from_fn(|axis| coord.0.get(axis).map_or(0, |&v| v as u16));
        let coords = moves.shape.cells().map(|cell| padded(moves.shape.coord(cell))).collect();
        Self { moves, coords }
    }
}

impl Heuristic for Manhattan<'_> {
    type Estimate = [u32; MAX_AXES];

    fn start(&self, tiles: &[u16]) -> Self::Estimate {
        let mut estimate = [0; MAX_AXES];
        for (cell, tile) in tiles.iter().map(|&tile| usize::from(tile)).enumerate() {
            if tile != self.moves.blank_home {
                self.slide(&mut estimate, tile, tile, cell);
            }
        }
        estimate
    }

    #[inline]
    fn slide(&self, estimate: &mut Self::Estimate, tile: usize, from: usize, to: usize) {
        let (home, from, to) = (self.coords[tile], self.coords[from], self.coords[to]);
        let away = |cell: [u16; MAX_AXES], axis: usize| u32::from(home[axis].abs_diff(cell[axis]));
        *estimate = from_fn(|axis| estimate[axis] + away(to, axis) - away(from, axis));
    }

    #[inline]
    fn bound(&self, estimate: &Self::Estimate) -> usize {
        if self.moves.metric == Metric::Single {
            return self.guess(estimate) as usize;
        }
        // A move shifts at most a full line, and no two in a row are along the same axis.
        let axes = self.moves.shape.axes().iter().zip(estimate);
        let fewest = axes.map(|(&length, sum)| sum.div_ceil(length.max(2) as u32 - 1));
        let (total, most) = fewest.fold((0, 0), |(total, most), n| (total + n, n.max(most)));
        total.max((2 * most).saturating_sub(1)) as usize
    }

    #[inline]
    fn guess(&self, estimate: &Self::Estimate) -> u32 {
        estimate.iter().sum()
    }
}
