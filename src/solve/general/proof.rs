//! The shortest solutions of a position, once their length is proven.

use std::ops::ControlFlow;

use super::attempt::{Found, round, with_bound};
use super::automaton::Wanted;
use super::equipment::Stage;
use super::graph::Graph;
use super::meeting::Met;
use super::paths::Paths;
use super::round::Round;
use super::tree::Batch;
use crate::job::Stop;
use crate::puzzle::{Label, State};
use crate::solve::error::Result;
use crate::solve::{SolveError, Stopped};

/// Receives the position that a solution begins in, and the numbers of its moves.
type Visit<'a, T> = &'a mut dyn FnMut(&[Label], &[usize]) -> ControlFlow<T>;

/// A position whose distance is proven.
pub struct Proof<'a> {
    pub(super) stage: &'a mut Stage,
    pub(super) state: State,
    pub(super) stop: &'a Stop,
    pub(super) found: Found,
}

impl Proof<'_> {
    /// One shortest solution: the position that it begins in, and its moves' numbers.
    pub fn first(&self) -> Option<(Vec<Label>, Vec<usize>)> {
        let path = match &self.found {
            Found::Path(path, _) => path.clone(),
            Found::Met(met) => self.paths(met).ok()?.first()?,
        };
        Some(self.stage.parts().0.as_played(&self.state, &path))
    }

    fn paths<'a>(&'a self, met: &'a Met) -> Result<Paths<'a>> {
        Paths::new(self.stage.parts().1, met).ok_or(SolveError::FailedReplay)
    }

    /// Hands `visit` each shortest solution, in the form of [`Self::first`].
    pub fn for_each<T>(&mut self, visit: Visit<T>) -> Result<ControlFlow<T>> {
        let state = self.state.clone();
        let mut play = |graph: &Graph, path: &[usize]| {
            let (first, moves) = graph.as_played(&state, path);
            visit(&first, &moves)
        };
        match &self.found {
            Found::Met(met) => self
                .paths(met)?
                .for_each(&mut |path| play(self.stage.parts().0, path), self.stop)
                .map_err(|stopped| with_bound(stopped, met.length())),
            Found::Path(..) => {
                self.last_round(|graph, round, root| round.all(root, &mut |path| play(graph, path)))
            }
        }
    }

    /// How many shortest solutions there are.
    pub fn count(&mut self) -> Result<u128> {
        let count = match &self.found {
            Found::Met(met) => self
                .paths(met)?
                .count(self.stop)
                .map_err(|stopped| with_bound(stopped, met.length()))?,
            Found::Path(..) => self.last_round(|_, round, root| round.count(root))?,
        };
        if count < u128::MAX { Ok(count) } else { Err(SolveError::TooManySolutions) }
    }

    /// Repeats the last round, with an automaton that skips no shortest solution.
    fn last_round<T>(
        &mut self,
        search: impl FnOnce(&Graph, Round, Batch) -> Result<T, Stopped>,
    ) -> Result<T> {
        let (Stage::Equipped(equipment), Found::Path(path, seconds)) =
            (&mut *self.stage, &self.found)
        else {
            return Err(SolveError::FailedReplay);
        };
        let (length, seconds) = (path.len(), *seconds);
        equipment
            .grow_automaton(Wanted::All, seconds, self.stop)
            .map_err(|it| with_bound(it, length))?;
        let (round, root) =
            round(equipment, (&self.state, Wanted::All), (length, seconds), self.stop)?;
        search(&equipment.graph, round, root).map_err(|error| with_bound(error, length))
    }
}
