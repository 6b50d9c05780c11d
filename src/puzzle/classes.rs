//! Counting symmetry classes in place of positions.

use serde::{Deserialize, Serialize};

use super::{Label, Model, Puzzle, Slot, State, automorphisms};

/// Which positions count as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Classes {
    /// Positions that a symmetry of the moves turns into each other.
    Symmetry,
    /// Positions that a symmetry turns into each other, or into each other's inverses.
    Inverse,
}

/// Why the classes of a puzzle cannot be counted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClassesError {
    /// The puzzle may have more symmetries than so many.
    #[error(
        "--classes needs all symmetries of the moves, and only a subgroup of {0} is known. All are found \
         for one start, where there are at most {max}",
        max = automorphisms::MAX_ORDER
    )]
    Subgroup(usize),
    /// The puzzle's positions have no inverses at their own depth.
    #[error(
        "--classes=inverse needs a permutation puzzle whose pieces all differ, with no illegal position \
         and an inverse of each move"
    )]
    NoInverses,
}

impl Puzzle {
    /// Fails if the puzzle asks for classes that cannot be counted. `model` is the puzzle's model.
    pub(crate) fn check_classes(&self, model: &Model) -> Result<(), ClassesError> {
        let Some(classes) = self.classes() else { return Ok(()) };
        let is_group =
            model.blank().is_none() && model.has_distinct_labels() && model.forbidden().is_empty();
        if classes == Classes::Inverse && (!is_group || model.is_directed()) {
            return Err(ClassesError::NoInverses);
        }
        let order = model.symmetries().order();
        let blanks = self.sliding().map_or(vec![Vec::new()], |sliding| sliding.modes());
        // A box is a product of paths, whose symmetries all come from its axes.
        let has_all = self.geometry().is_some_and(|plain| plain.fixed.is_empty())
            || self.max_depth().is_none()
                && automorphisms::count_all(model, &blanks) == Some(order);
        let is_countable = has_all && model.starts().len() == 1;
        if is_countable { Ok(()) } else { Err(ClassesError::Subgroup(order)) }
    }
}

impl Model {
    /// Whether a symmetry turns a position into its inverse.
    /// The labels must be a permutation of the slots.
    pub fn is_inverse_alike(&self, State { labels, .. }: &State) -> bool {
        self.symmetries().elements().iter().any(|symmetry| {
            let is_undone = |(slot, &Label(label))| {
                labels[symmetry.slot(Slot(label)).index()].0 == symmetry.slot(Slot(slot)).0
            };
            (0..).zip(labels).all(is_undone)
        })
    }
}
