//! The one form in which engines see every puzzle.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use super::{Classes, Grid, Label, Mode, Move, PieceSet, Slot, State, SymmetryGroup};

/// Start states, moves and symmetries. Clones share all that can be large.
#[derive(Debug, Clone)]
pub struct Model {
    pub(super) starts: Vec<State>,
    /// The moves, by the mode that they start from.
    pub(super) moves: Arc<[Vec<Move>]>,
    pub(super) symmetries: Arc<SymmetryGroup>,
    pub(super) piece_sets: Vec<PieceSet>,
    pub(super) label_count: usize,
    pub(super) is_directed: bool,
    pub(super) forbidden: Vec<(Slot, Label)>,
    pub(super) blank: Option<Label>,
    pub(super) total: Option<u128>,
    pub(super) max_depth: Option<u32>,
    pub(super) grid: Option<Arc<Grid>>,
    pub(super) classes: Option<Classes>,
    pub(super) uses_symmetry: bool,
}

impl Model {
    /// A model from its starts and the moves of each mode. The model has one set of pieces with
    /// one orientation, no blank and no symmetry; a builder sets what differs.
    pub(crate) fn new(starts: Vec<State>, moves: Vec<Vec<Move>>) -> Self {
        let slots = starts[0].labels.len();
        let labels = starts.iter().flat_map(|start| &start.labels).max();
        let label_count = labels.map_or(0, |last| last.index() + 1);
        let has_inverse = |from: usize, forth: &Move| {
            let undoes = |back: &Move| back.to.index() == from && forth.is_undone_by(back);
            moves[forth.to.index()].iter().any(undoes)
        };
        let is_undirected = |from: usize| moves[from].iter().all(|forth| has_inverse(from, forth));
        Self {
            symmetries: SymmetryGroup::identity(slots, label_count, moves.len()).into(),
            piece_sets: vec![PieceSet { first: Slot(0), pieces: slots, orientations: 1 }],
            is_directed: !(0..moves.len()).all(is_undirected),
            label_count,
            starts,
            moves: moves.into(),
            forbidden: Vec::new(),
            blank: None,
            total: None,
            max_depth: None,
            grid: None,
            classes: None,
            uses_symmetry: false,
        }
    }

    /// The states of layer 0: at least one, all different, and perhaps in different modes.
    pub fn starts(&self) -> &[State] {
        &self.starts
    }

    /// How many slots a state has.
    pub fn slot_count(&self) -> usize {
        self.starts[0].labels.len()
    }

    /// How many labels there are.
    pub fn label_count(&self) -> usize {
        self.label_count
    }

    /// The sets of pieces, in the order of their slots, which they cover.
    pub fn piece_sets(&self) -> &[PieceSet] {
        &self.piece_sets
    }

    /// Whether there is one start and all its labels differ, so that states compose.
    pub fn has_distinct_labels(&self) -> bool {
        let [start] = &self.starts[..] else { return false };
        start.labels.iter().collect::<HashSet<_>>().len() == start.labels.len()
    }

    /// Whether some move has no inverse.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// A state with one of these labels in its slot does not exist.
    pub fn forbidden(&self) -> &[(Slot, Label)] {
        &self.forbidden
    }

    /// The slots that each move from any mode changes, with the slots that they take from.
    pub fn changes(&self) -> impl Iterator<Item = &[(Slot, Slot)]> {
        self.moves.iter().flatten().map(|each| &each.changes[..])
    }

    /// The mean number of moves from a mode that has any.
    pub fn degree(&self) -> f64 {
        let modes = self.moves.iter().filter(|moves| !moves.is_empty()).count();
        self.changes().count() as f64 / modes.max(1) as f64
    }

    /// The label of the blanks, if this is a sliding puzzle. The mode tells the blanks' slots: with one
    /// blank, mode k has the blank in slot k.
    pub fn blank(&self) -> Option<Label> {
        self.blank
    }

    /// How many modes there are, reachable or not.
    pub fn mode_count(&self) -> usize {
        self.moves.len()
    }

    /// Every mode, in order.
    pub fn modes(&self) -> impl Iterator<Item = Mode> + use<> {
        (0..self.mode_count()).map(|index| Mode(index as u16))
    }

    /// The moves from a mode.
    #[inline]
    pub fn moves(&self, mode: Mode) -> &[Move] {
        &self.moves[mode.index()]
    }

    /// The symmetries that an engine may use: a group of at most 384.
    pub fn symmetries(&self) -> &SymmetryGroup {
        &self.symmetries
    }

    /// Whether an engine may count one state for several, even if only by inverses.
    pub fn uses_symmetry(&self) -> bool {
        self.uses_symmetry
    }

    /// Which states a layer counts as one, if any. The symmetries are then all that there are.
    pub fn classes(&self) -> Option<Classes> {
        self.classes
    }

    /// The model whose layers count every state.
    pub fn of_positions(&self) -> Self {
        Self { classes: None, ..self.clone() }
    }

    /// The model with the inverse of each move, and no board. Also, for each of its modes and moves, the number
    /// that the move's inverse has in this model.
    pub fn reversed(&self) -> (Self, Vec<Vec<usize>>) {
        let mut moves = vec![Vec::new(); self.mode_count()];
        let mut numbers = vec![Vec::new(); self.mode_count()];
        for from in self.modes() {
            for (number, step) in self.moves(from).iter().enumerate() {
                let changes = step.changes.iter().map(|&(slot, source)| (source, slot)).collect();
                moves[step.to.index()].push(Move { to: from, changes });
                numbers[step.to.index()].push(number);
            }
        }
        (Self { moves: moves.into(), grid: None, ..self.clone() }, numbers)
    }

    /// The model in which each label is replaced by its entry in `labels`, with no symmetry and no board. Of the
    /// forbidden states, only those remain whose label is still alone.
    pub fn relabelled(&self, labels: &[Label]) -> Self {
        let label_count = labels.iter().max().map_or(0, |last| last.index() + 1);
        let starts = self.starts.iter().map(|start| start.relabelled(labels));
        let is_alone = |label: Label| labels.iter().filter(|&&other| other == label).count() == 1;
        let forbidden = self.forbidden.iter().map(|&(slot, label)| (slot, labels[label.index()]));
        Self {
            starts: starts.unique().collect(),
            forbidden: forbidden.filter(|&(_, label)| is_alone(label)).collect(),
            symmetries: SymmetryGroup::identity(self.slot_count(), label_count, self.mode_count())
                .into(),
            total: self.total.filter(|_| label_count == self.label_count),
            label_count,
            grid: None,
            ..self.of_positions()
        }
    }

    /// How many states a complete search must find, where theory says so.
    pub fn total(&self) -> Option<u128> {
        self.total
    }

    /// The model with this total.
    pub(crate) fn with_total(self, total: Option<u128>) -> Self {
        Self { total, ..self }
    }

    /// The last layer that the model gets right, if the model is cut from an unbounded puzzle.
    pub fn max_depth(&self) -> Option<u32> {
        self.max_depth
    }

    /// The board, if this is a puzzle of distinct tiles and one blank on a box or a plane. The
    /// grid is for kernels that depend on geometry.
    pub fn grid(&self) -> Option<&Grid> {
        self.grid.as_deref()
    }
}
