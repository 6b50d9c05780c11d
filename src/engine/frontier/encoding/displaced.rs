//! Packing a state of the octant or of space as its displaced tiles, each with its cell.

use super::general::Packing;
use crate::engine::frontier::key::Key;
use crate::puzzle::{Label, MAX_SPATIAL_DEPTH, Mode, Model, Move, Slot, State, Symmetry};

/// The bits of a cell, and of a tile. The deepest search of space touches 8,473 cells.
const BITS: usize = 14;
/// Each move displaces at most one more tile.
const MAX_TILES: usize = MAX_SPATIAL_DEPTH as usize;
const _: () = assert!(2 * BITS * MAX_TILES <= 8 * 64 - 8, "a deeper position may not fit its key");

pub struct Displaced {
    start: Vec<Label>,
    symmetries: Vec<Symmetry>,
}

impl Displaced {
    pub fn new(model: &Model) -> Self {
        Self {
            start: model.starts()[0].labels.clone(),
            symmetries: model.symmetries().elements().to_vec(),
        }
    }

    /// Whether a slot must be listed if it holds this label. The blank's slot is always listed.
    fn is_listed(&self, &(slot, label): &(Slot, Label)) -> bool {
        label == Label::BLANK || label != self.start[slot.index()]
    }
}

fn offset(number: usize) -> usize {
    8 * 64 - 2 * BITS * (number + 1)
}

impl Packing<8> for Displaced {
    type Position = Vec<(Slot, Label)>;

    fn position(&self, state: &State) -> Self::Position {
        (0..).map(Slot).zip(state.labels.iter().copied()).filter(|it| self.is_listed(it)).collect()
    }

    fn labels(&self, position: Self::Position) -> Vec<Label> {
        let mut labels = self.start.clone();
        position.into_iter().for_each(|(slot, label)| labels[slot.index()] = label);
        labels
    }

    fn unpack(&self, mode: Mode, key: Key<8>, position: &mut Self::Position) {
        let fields = (0..MAX_TILES).map(|number| key.field(offset(number), 2 * BITS));
        let tile = |field: u64| (Slot((field >> BITS) as u16), Label((field % (1 << BITS)) as u16));
        position.clear();
        position.extend(fields.take_while(|&field| field != 0).map(tile));
        position.push((Slot(mode.0), Label::BLANK));
    }

    fn apply(&self, step: &Move, parent: &Self::Position, child: &mut Self::Position) -> bool {
        let label = |slot: Slot| {
            parent.iter().find(|it| it.0 == slot).map_or(self.start[slot.index()], |it| it.1)
        };
        child.clear();
        child.extend(parent.iter().filter(|it| step.changes.iter().all(|change| change.0 != it.0)));
        let moved = step.changes.iter().map(|&(slot, source)| (slot, label(source)));
        child.extend(moved.filter(|it| self.is_listed(it)));
        true
    }

    fn least(&self, position: &Self::Position, symmetries: &[usize]) -> (Key<8>, u64) {
        let image = |&number: &usize| {
            let (symmetry, mut fields, mut key) =
                (&self.symmetries[number], [0; MAX_TILES], Key::ZERO);
            let tiles = position.iter().filter(|it| it.1 != Label::BLANK);
            for (field, &(slot, label)) in fields.iter_mut().zip(tiles) {
                *field =
                    u64::from(symmetry.slot(slot).0) << BITS | u64::from(symmetry.label(label).0);
            }
            let fields = &mut fields[..position.len() - 1];
            fields.sort_unstable();
            fields
                .iter()
                .enumerate()
                .for_each(|(number, &field)| key.put(offset(number), 2 * BITS, field));
            key
        };
        symmetries.iter().map(image).fold((Key::MAX, 0), |(least, ties), key| match key < least {
            true => (key, 1),
            false => (least, ties + u64::from(key == least)),
        })
    }
}
