//! Finding the first row of a given length, or proving that there is none.

use rayon::prelude::*;

use super::ledger::Ledger;
use super::paths::Paths;
use super::refine::{Refined, refine};
use super::task::{Errand, Task};
use crate::job::Stop;
use crate::solve::{SolveError, Stopped};

/// One length of one row.
pub(super) struct Search<'a> {
    pub task: &'a Task<'a>,
    pub ledger: &'a Ledger<'a>,
    pub piece_nodes: usize,
    pub stop: &'a Stop,
}

/// A part of the search.
struct Piece {
    /// Which piece of which piece it is.
    address: Vec<u32>,
    /// How much of the whole it counts for.
    share: f64,
}

impl Search<'_> {
    /// Tells the ledger of the first row in each piece that has any.
    pub fn run(&self, length: usize) -> Result<(), SolveError> {
        let Some(paths) = Paths::all(self.task, length) else { return Ok(()) };
        self.sift(paths, self.task.errands.clone(), 0, &Piece { address: Vec::new(), share: 1.0 })
    }

    /// Sifts `paths`, which all do the first `done` errands, by the others.
    fn sift(
        &self,
        mut paths: Paths,
        mut errands: Vec<Errand>,
        done: usize,
        piece: &Piece,
    ) -> Result<(), SolveError> {
        let finish = |row| self.ledger.finish_piece(&piece.address, piece.share, row);
        // A lone path cannot be cut.
        let most_nodes = self.piece_nodes.max(paths.layers.len());
        for done in done..errands.len() {
            let hardest = done + paths.hardest(&errands[done..]);
            errands.swap(done, hardest);
            match refine(&paths, errands[done], self.task.rules.metric, most_nodes, self.stop)? {
                Refined::Nothing => return finish(None),
                Refined::Paths(finer) => paths = finer,
                Refined::TooLarge(nodes) => {
                    // Pieces overlap away from the cut, so each is about twice its share.
                    self.divide(&paths, &errands, done, piece, 2 * nodes / most_nodes)?;
                    return finish(None);
                }
            }
        }
        finish(Some(paths.first_row(self.task)))
    }

    fn divide(
        &self,
        paths: &Paths,
        errands: &[Errand],
        done: usize,
        whole: &Piece,
        count: usize,
    ) -> Result<(), SolveError> {
        let cut = paths.cut(&errands[..done]);
        let count = count.min(cut.len());
        (0..count).into_par_iter().with_max_len(1).try_for_each(|index| {
            let address = [&whole.address[..], &[index as u32]].concat();
            if self.ledger.is_finished(&address) {
                return Ok(());
            }
            Stopped::check(self.stop)?;
            let piece = Piece { address, share: whole.share / count as f64 };
            self.sift(paths.piece(&cut, index, count), errands.to_vec(), done, &piece)
        })
    }
}
