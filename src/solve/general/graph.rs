//! The moves that a search makes: always from the position, until it reaches a goal.
//!
//! Where the solution must lead from a goal to the position, the search makes each move backwards.

use std::mem::take;
use std::sync::Arc;

use crate::puzzle::pieces::{Pieces, slot_sources};
use crate::puzzle::{
    Label, Mode, Model, Move, Slot, State, check_alike, compose, is_odd, orbit_names, orbit_of,
};
use crate::solve::{Direction, Rules};

/// How many positions are sampled, and how long the walk from one to the next is on a board.
const SAMPLES: usize = 8;
const SLIDES_PER_CELL: usize = 64;

/// One puzzle, searched in one direction.
pub struct Graph {
    pub rules: Arc<Rules>,
    pub direction: Direction,
    /// The model whose moves the search makes. Its starts are the goals.
    pub model: Model,
    pub pieces: Pieces,
    /// For each mode and each move of `model`, the move's number in the puzzle, if the two differ.
    numbers: Option<Vec<Vec<usize>>>,
    /// For each slot, a name for its orbit.
    orbits: Vec<usize>,
}

impl Graph {
    pub fn new(rules: Arc<Rules>, direction: Direction) -> Self {
        let (model, numbers) = match direction {
            Direction::ToGoal => (rules.model().clone(), None),
            Direction::FromGoal => {
                let (model, numbers) = rules.model().reversed();
                (model, Some(numbers))
            }
        };
        let sources = sources(&model);
        let orbits =
            orbit_names(sources.len(), |slot| orbit_of(slot, |slot| sources[slot].iter().copied()));
        Self { rules, direction, pieces: Pieces::new(&model), model, numbers, orbits }
    }

    /// Whether this is the graph of a puzzle with these rules, in this direction.
    pub fn is_of(&self, rules: &Arc<Rules>, direction: Direction) -> bool {
        self.direction == direction
            && (Arc::ptr_eq(&self.rules, rules) || self.rules.puzzle() == rules.puzzle())
    }

    /// Whether a position has the goal's pieces in each orbit, without which it has no solution.
    pub fn has_right_pieces(&self, state: &State) -> bool {
        check_alike(&self.model.starts()[0].labels, (0, &state.labels), &self.orbits).is_ok()
    }

    /// Whether the positions are the members of a group, and all moves are allowed.
    fn is_group(&self) -> bool {
        let model = &self.model;
        model.blank().is_none() && model.has_distinct_labels() && model.forbidden().is_empty()
    }

    /// The parity of the length of every solution of a position, if all moves are odd.
    pub fn parity(&self, state: &State) -> Option<usize> {
        let is_fixed = self.is_group() && self.model.moves(Mode(0)).iter().all(Move::is_odd);
        is_fixed
            .then(|| usize::from(is_odd(&state.labels) != is_odd(&self.model.starts()[0].labels)))
    }

    /// The inverse of a position, if that is as far from the goal.
    pub fn inverse(&self, state: &State) -> Option<State> {
        let goal = &self.model.starts()[0].labels;
        (self.is_group() && !self.model.is_directed()).then(|| {
            let (mut homes, mut labels) = (vec![0; goal.len()], goal.clone());
            goal.iter().enumerate().for_each(|(slot, label)| homes[label.index()] = slot);
            state
                .labels
                .iter()
                .zip(goal)
                .for_each(|(own, &label)| labels[homes[own.index()]] = label);
            State { mode: state.mode, labels }
        })
    }

    /// The path that solves a position, from one that solves the position's inverse.
    pub fn undone(&self, path: &[usize]) -> Vec<usize> {
        let moves = self.model.moves(Mode(0));
        let undo = |&number: &usize| moves.iter().position(|back| moves[number].is_undone_by(back));
        path.iter().rev().filter_map(undo).collect()
    }

    /// A path from `state` as the puzzle plays it: the position that it begins in, and its moves' numbers.
    pub fn as_played(&self, state: &State, path: &[usize]) -> (Vec<Label>, Vec<usize>) {
        let Some(numbers) = &self.numbers else { return (state.labels.clone(), path.to_vec()) };
        let (mut state, mut played) = (state.clone(), Vec::new());
        for &number in path {
            played.push(numbers[state.mode.index()][number]);
            state = self.model.moves(state.mode)[number].apply(&state);
        }
        played.reverse();
        (state.labels, played)
    }

    /// A few positions far from the goal, which show how large a bound usually is. An unbounded board has none.
    pub fn samples(&self) -> Vec<State> {
        let (model, mut random) = (&self.model, fastrand::Rng::with_seed(0));
        let (goal, identity) = (&model.starts()[0], Vec::from_iter(0..model.slot_count() as u16));
        let (mut mode, mut walks) = (goal.mode, [identity.clone(), identity]);
        let sample = |_| {
            for _ in
                0..model.slot_count() * if model.blank().is_some() { SLIDES_PER_CELL } else { 1 }
            {
                // Where all moves compose, each walk is the last two together. A plain walk would mix slowly.
                if model.blank().is_none() {
                    walks = [compose(&walks[0], &walks[1]), take(&mut walks[0])];
                }
                let Some(step) = random.choice(model.moves(mode)) else { break };
                let moved = Vec::from_iter(
                    step.changes.iter().map(|&(slot, source)| (slot, walks[0][source.index()])),
                );
                moved.into_iter().for_each(|(slot, source)| walks[0][slot.index()] = source);
                mode = step.to;
            }
            State {
                mode,
                labels: walks[0].iter().map(|&slot| goal.labels[usize::from(slot)]).collect(),
            }
        };
        (0..if model.max_depth().is_some() { 0 } else { SAMPLES }).map(sample).collect()
    }
}

/// The changes of a move that carry a piece, and not a blank.
pub fn carried<'a>(model: &Model, changes: &'a [(Slot, Slot)]) -> &'a [(Slot, Slot)] {
    &changes[..changes.len() - usize::from(model.blank().is_some())]
}

/// For each slot, the slots from which one move brings a piece.
pub fn sources(model: &Model) -> Vec<Vec<usize>> {
    slot_sources(model.slot_count(), model.changes().flat_map(|changes| carried(model, changes)))
}
