//! Lower bounds on the moves that are left, kept up to date as tiles slide.

use super::lattice::Lattice;
use crate::puzzle::{MAX_AXES, Metric};

/// A move is one [`slide`](Self::slide) for each tile that it shifts, then
/// [`request`](Self::request), then [`settle`](Self::settle). A search requests for all the moves
/// of a position before it settles any, so that their reads from memory overlap.
pub(super) trait Estimator: Sync {
    type State: Copy + Send + Sync;

    /// The state for the tile in each cell.
    fn start(&self, tiles: &[u16]) -> Self::State;

    fn slide(&self, state: &mut Self::State, tile: usize, from: usize, to: usize);

    /// Ends a move, whose last tile came from where the blank now is.
    fn request(&self, _state: &mut Self::State, _tile: usize, _blank: usize) {}

    fn settle(&self, _state: &mut Self::State, _tile: usize) {}

    /// No solution is shorter. It is 0 at the goal alone, and with single-tile moves it has the
    /// parity of every solution.
    fn bound(&self, state: &Self::State) -> usize;

    /// A finer measure of how far the goal seems, which need not be a bound.
    fn guess(&self, state: &Self::State) -> u32;
}

/// The tiles' distances from home, summed along each axis.
pub(super) struct Manhattan<'a>(pub &'a Lattice);

impl Estimator for Manhattan<'_> {
    type State = [u32; MAX_AXES];

    fn start(&self, tiles: &[u16]) -> Self::State {
        let mut state = [0; MAX_AXES];
        for (cell, &tile) in tiles.iter().enumerate().filter(|&(_, &tile)| tile != 0) {
            self.slide(&mut state, tile.into(), tile.into(), cell);
        }
        state
    }

    #[inline]
    fn slide(&self, state: &mut Self::State, tile: usize, from: usize, to: usize) {
        let (before, after) = (self.0.offsets(tile, from), self.0.offsets(tile, to));
        *state = std::array::from_fn(|axis| state[axis] + after[axis] - before[axis]);
    }

    #[inline]
    fn bound(&self, state: &Self::State) -> usize {
        if self.0.metric == Metric::Single {
            return self.guess(state) as usize;
        }
        // A move shifts at most a full line, and no two in a row are along the same axis.
        let moves = self.0.axes.iter().zip(state).map(|(n, sum)| sum.div_ceil(*n as u32 - 1));
        let (total, most) = moves.fold((0, 0), |(total, most), n| (total + n, n.max(most)));
        total.max((2 * most).saturating_sub(1)) as usize
    }

    #[inline]
    fn guess(&self, state: &Self::State) -> u32 {
        state.iter().sum()
    }
}
