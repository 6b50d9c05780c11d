//! One puzzle as the solver sees it: its positions and moves, and what users call them.

use std::cell::OnceCell;

use super::theory::Theory;
use crate::job::Stop;
use crate::notation::Vocabulary;
use crate::notation::cycles::CycleStyle;
use crate::puzzle::{
    Cell, Graph, Kind, Label, Metric, Mode, Model, Move, Names, Position, Puzzle, Slot, State, Tile,
};
use crate::solve::{Goal, Notation, Problem};

/// A puzzle whose start is the goal.
pub struct Rules {
    puzzle: Puzzle,
    model: Model,
    names: Names,
    /// The slots of the blanks in each mode.
    blanks: Vec<Vec<Slot>>,
    /// Of a sliding puzzle: the name of each cell, and the cells in each direction from it.
    cells: Vec<String>,
    rays: Vec<Vec<Vec<Cell>>>,
    /// Of a permutation puzzle: the names in its sequences, and how its cycles are meant.
    vocabulary: Vocabulary,
    cycle_style: CycleStyle,
    theory: OnceCell<Theory>,
}

impl Rules {
    pub fn new(puzzle: Puzzle) -> Self {
        let model = puzzle.model(false);
        let (blanks, graph) = match puzzle.kind() {
            Kind::Plain(plain) => {
                (model.modes().map(|mode| vec![Slot(mode.0)]).collect(), Some(plain.graph()))
            }
            Kind::Sliding(sliding) => (sliding.modes(), Some(sliding.graph().clone())),
            Kind::Permutation(_) => (vec![Vec::new()], None),
        };
        let is_flat = |it: &&Graph| matches!(it, Graph::Board { board, .. } if board.axis_count() == 2 && !board.is_hexagonal());
        let (vocabulary, first) = match puzzle.kind() {
            Kind::Permutation(it) => {
                (Vocabulary::of_moves(it.moves()), it.sets()[0].first_number())
            }
            Kind::Plain(_) | Kind::Sliding(_) => Default::default(),
        };
        Self {
            vocabulary,
            cycle_style: CycleStyle { first, is_gap: false },
            cells: graph.as_ref().map(Graph::names).unwrap_or_default(),
            rays: graph.as_ref().filter(is_flat).map(Graph::rays).unwrap_or_default(),
            names: Names::new(&puzzle),
            puzzle,
            model,
            blanks,
            theory: OnceCell::new(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    /// The rules with what only the puzzle's own description knows: the `vocabulary` of its file, and
    /// the `cycle_style` of its generators.
    pub fn with_notation(mut self, vocabulary: Vocabulary, cycle_style: CycleStyle) -> Self {
        self.vocabulary.0.extend(vocabulary.0);
        Self { cycle_style, ..self }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn cycle_style(&self) -> CycleStyle {
        self.cycle_style
    }

    /// The state with these labels, unless its blanks lie where none can be, or it is illegal.
    pub fn state(&self, labels: &[Label]) -> Option<State> {
        let mode = self
            .blanks
            .iter()
            .position(|slots| slots.iter().all(|slot| labels[slot.index()] == Label::BLANK))?;
        let state = State { mode: Mode(mode as u16), labels: labels.to_vec() };
        self.is_legal(&state).then_some(state)
    }

    pub fn is_legal(&self, state: &State) -> bool {
        self.model.forbidden().iter().all(|&(slot, label)| state.labels[slot.index()] != label)
    }

    pub fn is_goal(&self, state: &State) -> bool {
        self.model.starts().contains(state)
    }

    /// Whether some moves lead from a state to the goal, if theory says so within `memory` bytes
    /// and before `stop`.
    pub fn is_solvable(&self, state: &State, memory: u64, stop: &Stop) -> Option<bool> {
        let theory = self.theory.get_or_init(|| Theory::of(&self.puzzle, &self.model));
        theory.decide(&self.model, state, memory, stop)
    }

    /// A position as a problem for the solver of boxes, if that takes the puzzle.
    pub fn problem(&self, labels: &[Label]) -> Option<(Problem, Metric)> {
        let plain = self.puzzle.plain().filter(|plain| plain.fixed().is_empty())?;
        let position = |labels: &[Label]| {
            Position::new(labels.iter().map(|label| Tile(label.0)).collect()).ok()
        };
        let problem =
            Problem::new(plain.board().shape()?.clone(), position(labels)?, Goal::BlankLast)
                .ok()?;
        Some((problem.with_target(position(&self.model.starts()[0].labels)?).ok()?, plain.metric()))
    }

    /// Whether moves can be written as letters.
    pub fn has_letters(&self) -> bool {
        !self.rays.is_empty() && self.blanks[0].len() == 1
    }

    /// The name of the move with this number from a state.
    pub fn move_name(&self, state: &State, number: usize, notation: Notation) -> String {
        if let Kind::Permutation(puzzle) = self.puzzle.kind() {
            return puzzle.moves()[number].name.clone();
        }
        // A slide lists its slots from the blank's to the farthest tile's.
        let path =
            |step: &Move| step.changes.iter().map(|&(slot, _)| Cell(slot.0)).collect::<Vec<_>>();
        let (moves, own) =
            (self.model.moves(state.mode), path(&self.model.moves(state.mode)[number]));
        let direction = self
            .rays
            .get(own[0].index())
            .and_then(|rays| rays.iter().position(|ray| ray.starts_with(&own[1..])));
        let tile = |step: &Move| step.changes.last().map(|&(slot, _)| state.labels[slot.index()]);
        let is_unique =
            moves.iter().filter(|other| tile(other) == tile(&moves[number])).count() == 1;
        match (direction, tile(&moves[number])) {
            (Some(direction), _) if notation == Notation::Udlr => {
                Notation::letter(direction, own.len() - 1)
            }
            (_, Some(tile)) if is_unique && self.model.has_distinct_labels() => {
                self.names.of(tile).to_owned()
            }
            _ => Vec::from_iter(
                own.iter().rev().map(|cell| self.cells[cell.index()].replace(',', ".")),
            )
            .join(">"),
        }
    }

    /// The state after some moves in any notation, or the number of the first that is not possible.
    pub fn play(&self, state: State, moves: &[String]) -> Result<State, usize> {
        moves.iter().enumerate().try_fold(state, |state, (at, name)| {
            let numbers = 0..self.model.moves(state.mode).len();
            let find = |notation| {
                numbers.clone().find(|&number| self.move_name(&state, number, notation) == *name)
            };
            let number = find(Notation::Tiles)
                .or_else(|| find(Notation::Udlr).filter(|_| self.has_letters()))
                .ok_or(at)?;
            Some(self.model.moves(state.mode)[number].apply(&state))
                .filter(|next| self.is_legal(next))
                .ok_or(at)
        })
    }
}
