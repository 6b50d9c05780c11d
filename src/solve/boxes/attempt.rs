//! The lower and upper bounds on one problem, and narrowing them.

use super::heuristic::Heuristic;
use super::tree::Tree;
use super::{Homes, beam, deepening, rows};
use crate::job::Stop;
use crate::puzzle::{Cell, Metric};
use crate::solve::{Event, SolveError};

/// A round of fewer positions is over before threads would help.
const PARALLEL_FROM: u64 = 20_000;
/// A round of fewer positions is not worth a beam search before the next.
const BEAM_FROM: u64 = 200_000;
/// A beam search keeps one position for this many of the last round, which gives beams about a
/// tenth of the time.
const NODES_PER_BEAM_POSITION: u64 = 8;

/// What is known of one problem.
pub(super) struct Attempt<'a> {
    pub problem: &'a Homes<'a>,
    /// The problem's cell for each cell of the search's box.
    pub cells: &'a [Cell],
    pub memory: u64,
    pub stop: &'a Stop,
    pub observer: &'a dyn Fn(Event),
    /// No solution is shorter.
    pub at_least: usize,
    /// Where each move of the shortest solution so far leaves the blank.
    pub best: Option<Vec<Cell>>,
    /// The positions that the last round looked at.
    pub last_round: u64,
    /// How many positions the next round is expected to look at.
    pub next_round: u64,
}

impl Attempt<'_> {
    pub fn is_proven(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.len() <= self.at_least)
    }

    /// One round of IDA*, and then a beam search.
    pub fn narrow<H: Heuristic>(&mut self, tree: &Tree<H>) -> Result<(), SolveError> {
        self.raise_bound(tree)?;
        self.shorten(tree)
    }

    /// Rules out the least length that is still possible, or finds a solution of that length.
    fn raise_bound<H: Heuristic>(&mut self, tree: &Tree<H>) -> Result<(), SolveError> {
        let root = tree.root();
        self.at_least = self.at_least.max(tree.heuristic.bound(&root.estimate));
        self.report();
        if self.is_proven() {
            return Ok(());
        }
        let threads =
            if self.last_round < PARALLEL_FROM { 1 } else { rayon::current_num_threads() };
        let round = deepening::search(tree, root, self.at_least, threads, self.stop)?;
        let growth = (round.nodes / self.last_round.max(1)).clamp(3, 16);
        (self.last_round, self.next_round) = (round.nodes, round.nodes * growth);
        match (round.path, tree.moves.metric) {
            (Some(path), _) => self.keep(&path),
            (None, Metric::Single) => self.at_least += 2,
            (None, _) => self.at_least += 1,
        }
        Ok(())
    }

    /// Looks for a shorter solution, for a fraction of the time that the last round took.
    fn shorten<H: Heuristic>(&mut self, tree: &Tree<H>) -> Result<(), SolveError> {
        if self.last_round < BEAM_FROM || self.is_proven() {
            return Ok(());
        }
        let limit = self.best_path()?.len() - 1;
        let cost = limit * rayon::current_num_threads().isqrt() * (1 + self.cells.len() / 256);
        let width = (self.last_round / NODES_PER_BEAM_POSITION / cost.max(1) as u64)
            .min(self.memory / 2 / beam::bytes_per_width(self.cells.len(), limit) as u64);
        if let Some(path) = beam::search(tree, limit, width as usize, self.stop)? {
            self.keep(&path);
        }
        self.report();
        Ok(())
    }

    /// The best solution so far, which is at worst the one row by row.
    pub fn best_path(&mut self) -> Result<&[Cell], SolveError> {
        let best = self.best.take().map_or_else(|| rows::path(self.problem), Ok)?;
        Ok(self.best.insert(best))
    }

    fn keep(&mut self, path: &[u16]) {
        self.best = Some(path.iter().map(|&cell| self.cells[cell as usize]).collect());
    }

    fn report(&self) {
        let best = self.best.as_ref().map(Vec::len);
        (self.observer)(Event::Bounds { at_least: self.at_least, best });
    }
}
