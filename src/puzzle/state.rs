//! States, and the moves between them.
//!
//! A *state* is a label for each *slot*, and a *mode*. The mode says which *moves* apply: for a
//! sliding puzzle it is where the blanks are, and a Cayley graph has only one. A move permutes the
//! slots, and leads from one mode to another.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::combinatorics::is_odd;

/// Declares wrappers of a `u16` that serve as indices.
macro_rules! index_types {
    ($($(#[$attribute:meta])* $name:ident;)*) => {$(
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u16);

        impl $name {
            /// The number as a `usize`, for indexing.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(super) use index_types;

index_types! {
    /// A place that holds one label. On a board, slot k is cell k.
    Slot;
    /// What a slot holds. Equal labels are identical pieces. A model's labels count from 0, with no gap.
    Label;
    /// Which moves apply to a state. On a board with one blank, mode k has the blank in cell k.
    Mode;
}

impl Label {
    /// What the blanks of a sliding puzzle hold.
    pub const BLANK: Self = Self(0);
}

/// One position of a puzzle.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State {
    /// Which moves apply.
    pub mode: Mode,
    /// The label in each slot.
    pub labels: Vec<Label>,
}

impl State {
    /// The state in which each label is replaced by its entry in `labels`.
    pub fn relabelled(&self, labels: &[Label]) -> Self {
        Self { mode: self.mode, labels: self.labels.iter().map(|it| labels[it.index()]).collect() }
    }
}

/// A permutation of the slots, and the mode that it leads to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    /// The mode after the move.
    pub to: Mode,
    /// Each slot that changes, with the slot that its new label comes from.
    pub changes: Vec<(Slot, Slot)>,
}

impl Move {
    /// The state that this move makes of `state`.
    pub fn apply(&self, state: &State) -> State {
        let mut labels = state.labels.clone();
        for &(slot, source) in &self.changes {
            labels[slot.index()] = state.labels[source.index()];
        }
        State { mode: self.to, labels }
    }

    /// For each of so many `slots`, the slot that its new label comes from.
    pub(crate) fn sources(&self, slots: usize) -> Vec<u16> {
        let mut sources = Vec::from_iter(0..slots as u16);
        self.changes.iter().for_each(|&(slot, source)| sources[slot.index()] = source.0);
        sources
    }

    /// Whether the move is an odd permutation of the slots.
    pub fn is_odd(&self) -> bool {
        let mut changes = self.changes.clone();
        changes.sort_unstable();
        is_odd(&changes.iter().map(|&(_, source)| source).collect::<Vec<_>>())
    }

    /// Whether `other` puts back every label that this move displaces.
    pub fn is_undone_by(&self, other: &Self) -> bool {
        self.changes.len() == other.changes.len()
            && self.changes.iter().all(|&(slot, source)| other.changes.contains(&(source, slot)))
    }
}

/// Pieces that moves exchange only with each other.
///
/// Place p in orientation o is slot `first + p * orientations + o`. A move carries the slots of a
/// piece together, and turns them cyclically.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PieceSet {
    /// The set's first slot.
    pub first: Slot,
    /// How many pieces, and places, the set has.
    pub pieces: usize,
    /// How many ways a piece can sit in a place.
    pub orientations: usize,
}

impl PieceSet {
    /// The slots of each place of the set.
    pub fn places(self) -> impl Iterator<Item = Range<usize>> {
        let first = move |place| self.first.index() + place * self.orientations;
        (0..self.pieces).map(move |place| first(place)..first(place + 1))
    }
}
