//! Finding the first row of a given length, or proving that there is none.

use rayon::prelude::*;

use super::checkpoint::Tracker;
use super::filter::{Filtered, filter};
use super::paths::Paths;
use super::row::{RowProblem, TileGoal};
use crate::job::Stop;
use crate::solve::{SolveError, Stopped};

/// One length of one row.
pub(super) struct Search<'a> {
    pub problem: &'a RowProblem<'a>,
    pub tracker: &'a Tracker<'a>,
    pub piece_nodes: usize,
    pub stop: &'a Stop,
}

/// A subset of the paths, which one thread searches.
struct Piece {
    /// The piece's index in each of the cuts that led to it.
    address: Vec<u32>,
    /// The piece's fraction of the whole, for showing progress.
    fraction: f64,
}

impl Search<'_> {
    /// Records the first row in each piece that has any.
    pub fn run(&self, length: usize) -> Result<(), SolveError> {
        let Some(paths) = Paths::all(self.problem, length) else { return Ok(()) };
        let whole = Piece { address: Vec::new(), fraction: 1.0 };
        self.search(paths, self.problem.goals.clone(), 0, &whole)
    }

    /// Filters `paths`, which all meet the first `done` of the `goals`, by the others.
    fn search(
        &self,
        mut paths: Paths,
        mut goals: Vec<TileGoal>,
        done: usize,
        piece: &Piece,
    ) -> Result<(), SolveError> {
        let finish = |row| Ok(self.tracker.finish_piece(&piece.address, piece.fraction, row)?);
        // A lone path cannot be cut.
        let most_nodes = self.piece_nodes.max(paths.levels.len());
        for done in done..goals.len() {
            let hardest = done + paths.hardest(&goals[done..]);
            goals.swap(done, hardest);
            match filter(&paths, goals[done], self.problem.rules.metric, most_nodes, self.stop)? {
                Filtered::Nothing => return finish(None),
                Filtered::Paths(filtered) => paths = filtered,
                Filtered::TooLarge(nodes) => {
                    // Pieces overlap away from the cut, so each is about twice the size of an even split.
                    self.divide(&paths, &goals, done, piece, 2 * nodes / most_nodes)?;
                    return finish(None);
                }
            }
        }
        finish(Some(match self.problem.is_backwards {
            false => paths.first_row(self.problem),
            true => paths.first_row_backwards(self.problem),
        }))
    }

    fn divide(
        &self,
        paths: &Paths,
        goals: &[TileGoal],
        done: usize,
        whole: &Piece,
        count: usize,
    ) -> Result<(), SolveError> {
        let cut = paths.cut(&goals[..done]);
        let count = count.min(cut.len());
        (0..count).into_par_iter().with_max_len(1).try_for_each(|index| {
            let address = [&whole.address[..], &[index as u32]].concat();
            if self.tracker.is_finished(&address) {
                return Ok(());
            }
            Stopped::check(self.stop)?;
            let piece = Piece { address, fraction: whole.fraction / count as f64 };
            self.search(paths.piece(&cut, index, count), goals.to_vec(), done, &piece)
        })
    }
}
