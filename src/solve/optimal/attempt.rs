//! Closing in on one position from both sides.

use super::super::estimator::Estimator;
use super::super::rows;
use super::tree::Tree;
use super::{Event, beam, deepening};
use crate::job::Stop;
use crate::puzzle::{Cell, Metric};
use crate::solve::{Problem, SolveError};

/// A round of fewer positions is over before threads would help.
const PARALLEL_FROM: u64 = 20_000;
/// A round of fewer positions is not worth a beam search before the next.
const BEAM_FROM: u64 = 200_000;
/// How many positions of the last round pay for one in a beam. With this, beams take about a
/// tenth of the time.
const NODES_PER_BEAM_SLOT: u64 = 8;

/// What is known of one problem.
pub(super) struct Attempt<'a> {
    pub problem: &'a Problem,
    /// The problem's cell for each of the lattice's.
    pub cells: &'a [Cell],
    pub memory: u64,
    pub stop: &'a Stop,
    pub observer: &'a dyn Fn(Event),
    /// No solution is shorter.
    pub at_least: usize,
    /// Where the blank stops in the shortest solution so far.
    pub best: Option<Vec<Cell>>,
    /// The positions that the last round looked at.
    pub last_round: u64,
    /// A forecast of the same for the next.
    pub next_round: u64,
}

impl Attempt<'_> {
    pub fn is_proven(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.len() <= self.at_least)
    }

    /// Rules out the least length that is still possible, or finds a solution of that length.
    pub fn raise_bound<E: Estimator>(&mut self, tree: &Tree<E>) -> Result<(), SolveError> {
        self.at_least = self.at_least.max(tree.estimator.bound(&tree.root().state));
        self.report();
        if self.is_proven() {
            return Ok(());
        }
        let threads =
            if self.last_round < PARALLEL_FROM { 1 } else { rayon::current_num_threads() };
        let round = deepening::search(tree, self.at_least, threads, self.stop)?;
        let growth = (round.nodes / self.last_round.max(1)).clamp(3, 16);
        (self.last_round, self.next_round) = (round.nodes, round.nodes * growth);
        match (round.stops, tree.lattice.metric) {
            (Some(stops), _) => self.keep(&stops),
            (None, Metric::Single) => self.at_least += 2,
            (None, Metric::Multi) => self.at_least += 1,
        }
        Ok(())
    }

    /// Looks for a shorter solution, for a share of the time that the last round took.
    pub fn shorten<E: Estimator>(&mut self, tree: &Tree<E>) -> Result<(), SolveError> {
        if self.last_round < BEAM_FROM || self.is_proven() {
            return Ok(());
        }
        let limit = self.fallback(tree.lattice.metric)?.len() - 1;
        let cost = limit * rayon::current_num_threads().isqrt() * (1 + self.cells.len() / 256);
        let width = (self.last_round / NODES_PER_BEAM_SLOT / cost.max(1) as u64)
            .min(self.memory / 2 / beam::bytes_per_width(self.cells.len(), limit) as u64);
        if let Some(stops) = beam::search(tree, limit, width as usize, self.stop)? {
            self.keep(&stops);
        }
        self.report();
        Ok(())
    }

    /// The best solution so far, which is at worst the one row by row.
    pub fn fallback(&mut self, metric: Metric) -> Result<&[Cell], SolveError> {
        let best = self.best.take().map_or_else(|| rows::stops(self.problem, metric), Ok)?;
        Ok(self.best.insert(best))
    }

    fn keep(&mut self, stops: &[u16]) {
        self.best = Some(stops.iter().map(|&stop| self.cells[stop as usize]).collect());
    }

    fn report(&self) {
        let best = self.best.as_ref().map(Vec::len);
        (self.observer)(Event::Bounds { at_least: self.at_least, best });
    }
}
