//! One puzzle as the solver sees it: its positions and moves, and what users call them.

use std::sync::{Mutex, OnceLock, PoisonError};

use itertools::Itertools;

use super::Goal;
use super::general::Theory;
use crate::job::Stop;
use crate::notation::Vocabulary;
use crate::notation::cycles::CycleStyle;
use crate::puzzle::{
    Cell, Geometry, Kind, Label, Metric, Mode, Model, Names, Position, Puzzle, Rays, Shape,
    SlidingPuzzle, State,
};

/// A puzzle whose start is the goal.
pub struct Rules {
    puzzle: Puzzle,
    names: Names,
    pub(super) goals: Vec<Vec<Label>>,
    /// Of a sliding puzzle: the name of each cell, and the cells that one move from it can enter.
    pub(super) cells: Vec<String>,
    pub(super) rays: Rays,
    pub(super) geometry: Option<Geometry>,
    /// Whether a tile's name says which tile is meant, and whether moves can be written as letters.
    pub(super) has_distinct_tiles: bool,
    pub(super) has_letters: bool,
    /// Of a box with numbered tiles: the label of each tile, and whether the user chose no goal.
    pub(super) tile_labels: Vec<Label>,
    pub(super) has_default_goal: bool,
    /// Of a permutation puzzle: the names in its sequences, and how its cycles are meant.
    pub(super) vocabulary: Vocabulary,
    pub(super) cycle_style: CycleStyle,
    /// The model, and the cells of the blanks in each mode. A box may be too large for them, and needs neither.
    model: OnceLock<(Model, Vec<Vec<Cell>>)>,
    theory: OnceLock<Mutex<Theory>>,
}

impl Rules {
    pub fn new(puzzle: Puzzle) -> Self {
        let (goals, vocabulary, first) = match puzzle.kind() {
            Kind::Permutation(it) => {
                (it.starts(), Vocabulary::of_moves(it.moves()), it.sets()[0].first_number())
            }
            Kind::Sliding(it) => (it.starts(), Vocabulary::default(), 0),
        };
        let sliding = puzzle.sliding();
        let board = sliding.filter(|it| it.blank_count() == 1).and_then(|it| it.graph().board());
        Self {
            names: Names::new(&puzzle),
            cells: sliding.map(|it| it.graph().names()).unwrap_or_default(),
            rays: sliding.map(SlidingPuzzle::rays).unwrap_or_default(),
            geometry: puzzle.geometry(),
            has_distinct_tiles: goals.len() == 1 && goals[0].iter().all_unique(),
            has_letters: board.is_some_and(|it| it.axis_count() == 2 && it.is_square_lattice()),
            tile_labels: Vec::new(),
            has_default_goal: false,
            cycle_style: CycleStyle { first, is_gap: false },
            model: OnceLock::new(),
            theory: OnceLock::new(),
            vocabulary,
            goals,
            puzzle,
        }
    }

    /// The rules of a box with numbered tiles, and a `goal` that fills it.
    pub fn of_box(shape: &Shape, goal: Option<Position>, metric: Metric) -> Self {
        let has_default_goal = goal.is_none();
        let goal = goal.unwrap_or_else(|| Goal::default().position(shape));
        let rules = Self::new(SlidingPuzzle::of_box(shape.clone(), &goal, metric).into());
        let tile_labels =
            goal.tiles().iter().zip(&rules.goals[0]).sorted().map(|it| *it.1).collect();
        Self { tile_labels, has_default_goal, ..rules }
    }

    /// The rules with what only the puzzle's own description knows: the `vocabulary` of its file, and
    /// the `cycle_style` of its generators.
    pub fn with_notation(mut self, vocabulary: Vocabulary, cycle_style: CycleStyle) -> Self {
        self.vocabulary.0.extend(vocabulary.0);
        Self { cycle_style, ..self }
    }

    pub fn puzzle(&self) -> &Puzzle {
        &self.puzzle
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn model(&self) -> &Model {
        &self.model_and_blanks().0
    }

    fn model_and_blanks(&self) -> &(Model, Vec<Vec<Cell>>) {
        let blanks = || self.puzzle.sliding().map_or(vec![Vec::new()], SlidingPuzzle::modes);
        self.model.get_or_init(|| (self.puzzle.bare_model(), blanks()))
    }

    /// The state with these labels, unless its blanks lie where none can be, or it is illegal.
    pub fn state(&self, labels: &[Label]) -> Option<State> {
        let (_, blanks) = self.model_and_blanks();
        let is_blank = |cell: &Cell| labels[cell.index()] == Label::BLANK;
        let mode = blanks.iter().position(|cells| cells.iter().all(is_blank))?;
        self.is_legal(labels).then(|| State { mode: Mode(mode as u16), labels: labels.to_vec() })
    }

    /// Whether no piece is in a place that the puzzle forbids.
    pub fn is_legal(&self, labels: &[Label]) -> bool {
        self.model().forbidden().iter().all(|&(slot, label)| labels[slot.index()] != label)
    }

    /// Whether some moves lead from a position to the goal, if theory says so within `memory` bytes
    /// and before `stop`.
    pub fn is_solvable(&self, labels: &[Label], memory: u64, stop: &Stop) -> Option<bool> {
        let Some(state) = self.state(labels) else { return Some(false) };
        let theory = self.theory.get_or_init(|| Theory::of(&self.puzzle, self.model()).into());
        let theory = theory.lock().unwrap_or_else(PoisonError::into_inner);
        theory.decide(self.model(), &state, memory, stop)
    }
}
