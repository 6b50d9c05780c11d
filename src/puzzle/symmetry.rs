//! The symmetries of a model.
//!
//! A symmetry permutes the slots and the modes so that the starts and the set of moves stay the
//! same, once the labels are renamed to match. It therefore maps a state to one of equal depth.

use itertools::Itertools;

use super::{Label, Mode, Slot, State};

/// One symmetry, as the image of each slot, label and mode.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symmetry {
    pub(super) slots: Vec<Slot>,
    pub(super) labels: Vec<Label>,
    pub(super) modes: Vec<Mode>,
}

impl Symmetry {
    /// Where the symmetry sends a slot.
    #[inline]
    pub fn slot(&self, slot: Slot) -> Slot {
        self.slots[slot.index()]
    }

    /// Where the symmetry sends a mode.
    #[inline]
    pub fn mode(&self, mode: Mode) -> Mode {
        self.modes[mode.index()]
    }

    /// What the symmetry renames a label to.
    #[inline]
    pub fn label(&self, label: Label) -> Label {
        self.labels[label.index()]
    }

    /// The image of a state: each label is renamed, and goes to the image of its slot.
    pub fn apply(&self, state: &State) -> State {
        let mut labels = state.labels.clone();
        for (image, &label) in self.slots.iter().zip(&state.labels) {
            labels[image.index()] = self.label(label);
        }
        State { mode: self.mode(state.mode), labels }
    }
}

/// A group of symmetries. The identity comes first.
///
/// Of the symmetries that act alike on all reachable states, the group may hold only one. So the
/// product of two members may send slots elsewhere than any member does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SymmetryGroup {
    pub(super) elements: Vec<Symmetry>,
}

impl SymmetryGroup {
    /// The identity alone, on this many slots, labels and modes.
    pub fn identity(slots: usize, labels: usize, modes: usize) -> Self {
        let slots = (0..slots).map(|slot| Slot(slot as u16)).collect();
        let labels = (0..labels).map(|label| Label(label as u16)).collect();
        let modes = (0..modes).map(|mode| Mode(mode as u16)).collect();
        Self { elements: vec![Symmetry { slots, labels, modes }] }
    }

    /// The symmetries.
    pub fn elements(&self) -> &[Symmetry] {
        &self.elements
    }

    /// How many symmetries there are.
    pub fn order(&self) -> usize {
        self.elements.len()
    }

    /// The least image of a mode.
    pub fn first_of_orbit(&self, mode: Mode) -> Mode {
        self.elements.iter().map(|each| each.mode(mode)).min().unwrap_or(mode)
    }

    /// The distinct images of a mode, in order.
    pub fn mode_orbit(&self, mode: Mode) -> Vec<Mode> {
        self.elements.iter().map(|each| each.mode(mode)).sorted_unstable().dedup().collect()
    }
}
