//! Positions packed into a few words, and the moves on them.
//!
//! A key has a field for the mode, and a field for the label in each place that can change.

use crate::puzzle::pieces::{Pieces, Transfer};
use crate::puzzle::{Label, Mode, Model, Move, State};

/// Where a label lies in a key.
#[derive(Clone, Copy)]
struct Field {
    word: u16,
    shift: u8,
}

/// What a move brings to one field. `turn` is where the labels of its twist begin in [`Keys::turned`].
struct Change {
    field: Field,
    source: Field,
    turn: u32,
}

/// A move on keys.
pub struct Step {
    to: Mode,
    changes: Vec<Change>,
}

impl Step {
    pub fn change_count(&self) -> usize {
        self.changes.len()
    }
}

pub struct Keys {
    /// The words of a key.
    pub width: usize,
    /// The mode has the lowest bits of the first word.
    mode_mask: u64,
    label_mask: u64,
    fields: Vec<Field>,
    /// For each twist and each label, the label that the twist brings to the side that is read.
    turned: Vec<u16>,
    forbidden: Vec<(Field, u64)>,
}

impl Keys {
    pub fn new(model: &Model, pieces: &Pieces) -> Self {
        let [mode_bits, bits] = [model.mode_count(), model.label_count().max(2)]
            .map(|count| count.next_power_of_two().ilog2() as usize);
        let mut used = mode_bits;
        let field = |_| {
            let start = if used % 64 + bits > 64 { used.next_multiple_of(64) } else { used };
            used = start + bits;
            Field { word: (start / 64) as u16, shift: (start % 64) as u8 }
        };
        let fields = Vec::from_iter(pieces.places.iter().map(field));
        let labels = || (0..model.label_count() as u16).map(Label);
        let twists = (0..pieces.orbits.len()).map(|orbit| pieces.side_count(orbit)).max();
        let turned = std::iter::successors(Some(Vec::from_iter(labels())), |before| {
            Some(before.iter().map(|&label| pieces.turned(label, 1)).collect())
        });
        let forbidden = model.forbidden().iter().filter_map(|&(slot, label)| {
            let (place, twist) = pieces.side(slot)?;
            let shown = labels().find(|&shown| pieces.turned(shown, twist) == label)?;
            Some((fields[place], shown.0.into()))
        });
        Self {
            width: used.div_ceil(64).max(1),
            mode_mask: (1 << mode_bits) - 1,
            label_mask: (1 << bits) - 1,
            turned: turned.take(twists.unwrap_or(0)).flatten().map(|label| label.0).collect(),
            forbidden: forbidden.collect(),
            fields,
        }
    }

    pub fn of(&self, state: &State, pieces: &Pieces) -> Vec<u64> {
        let mut key = vec![0; self.width];
        key[0] = state.mode.0.into();
        for (field, place) in self.fields.iter().zip(&pieces.places) {
            let label = state.labels[place.slot.index()];
            key[usize::from(field.word)] |= u64::from(label.0) << field.shift;
        }
        key
    }

    /// For each mode, the moves of `model` in their order.
    pub fn steps(&self, model: &Model, pieces: &Pieces) -> Vec<Vec<Step>> {
        let change = |Transfer { place, source, twist }| Change {
            field: self.fields[place],
            source: self.fields[source],
            turn: (twist * model.label_count()) as u32,
        };
        let step = |step: &Move| Step {
            to: step.to,
            changes: pieces.transfers(step).into_iter().map(change).collect(),
        };
        model.modes().map(|mode| model.moves(mode).iter().map(step).collect()).collect()
    }

    #[inline(always)]
    pub fn mode(&self, key: &[u64]) -> usize {
        (key[0] & self.mode_mask) as usize
    }

    /// Writes the key after a step to `child`, and says whether that position is legal.
    #[inline(always)]
    pub fn apply(&self, step: &Step, key: &[u64], child: &mut [u64]) -> bool {
        // With no index to follow, a key of one word stays in a register.
        let word = |field: Field| if key.len() == 1 { 0 } else { usize::from(field.word) };
        let label = |key: &[u64], field: Field| key[word(field)] >> field.shift & self.label_mask;
        child.copy_from_slice(key);
        child[0] = child[0] & !self.mode_mask | u64::from(step.to.0);
        for &Change { field, source, turn } in &step.changes {
            let new = self.turned[turn as usize + label(key, source) as usize];
            child[word(field)] ^= (label(key, field) ^ u64::from(new)) << field.shift;
        }
        self.forbidden.iter().all(|&(field, shown)| label(child, field) != shown)
    }
}
