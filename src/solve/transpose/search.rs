//! Finding the first row of a given length, or proving that there is none.

use rayon::prelude::*;

use super::ledger::Ledger;
use super::paths::Paths;
use super::refine::refine;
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

impl Search<'_> {
    /// Tells the ledger of the first row in each piece that has any.
    pub fn run(&self, length: usize) -> Result<(), SolveError> {
        match Paths::all(self.task, length) {
            Some(paths) => self.sift(paths, self.task.errands.clone(), 0, &[], 1.0),
            None => Ok(()),
        }
    }

    /// Sifts `paths`, which all do the first `done` errands, by the others. They are the piece
    /// at `address`, and that `share` of the whole.
    fn sift(
        &self,
        mut paths: Paths,
        mut errands: Vec<Errand>,
        mut done: usize,
        address: &[u32],
        share: f64,
    ) -> Result<(), SolveError> {
        while done < errands.len() {
            let hardest = done + paths.hardest(&errands[done..]);
            errands.swap(done, hardest);
            match refine(&paths, errands[done], self.task.rules.metric, self.stop)? {
                Some(finer) => paths = finer,
                None => return self.ledger.finish_piece(address, share, None),
            }
            done += 1;
            if paths.node_count() > self.piece_nodes && done < errands.len() {
                return self.divide(&paths, &errands, done, address, share);
            }
        }
        self.ledger.finish_piece(address, share, Some(paths.first_row(self.task)))
    }

    fn divide(
        &self,
        paths: &Paths,
        errands: &[Errand],
        done: usize,
        address: &[u32],
        share: f64,
    ) -> Result<(), SolveError> {
        let cut = paths.cut(&errands[..done]);
        // Pieces overlap away from the cut, so each is about twice its share.
        let count = (2 * paths.node_count() / self.piece_nodes).min(cut.len());
        (0..count).into_par_iter().with_max_len(1).try_for_each(|index| {
            let address = [address, &[index as u32]].concat();
            if self.ledger.is_finished(&address) {
                return Ok(());
            }
            Stopped::check(self.stop)?;
            let piece = paths.piece(&cut, index, count);
            self.sift(piece, errands.to_vec(), done, &address, share / count as f64)
        })?;
        self.ledger.finish_piece(address, share, None)
    }
}
