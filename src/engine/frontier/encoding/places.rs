//! Packing a state as a digit for the piece in each place.

use std::cmp::Ordering;
use std::ops::Range;

use super::general::Packing;
use crate::engine::frontier::key::Key;
use crate::puzzle::pieces::Pieces;
use crate::puzzle::{Label, Mode, Model, Move, Slot, State, Symmetry};

/// The bits of a key that lie below its digits.
const MARK_BITS: usize = 8;

pub struct Places {
    pub(super) pieces: Pieces,
    /// The fields of the places that can hold more than one label, the most significant first.
    pub(super) fields: Vec<Field>,
    pub(super) implied: Vec<Implied>,
    /// For each orbit, the label of each digit and the digit of each label.
    pub(super) digits: Vec<(Vec<Label>, Vec<u16>)>,
    /// Each symmetry, with the slot from which it fills each field.
    pub(super) images: Vec<(Symmetry, Vec<Slot>)>,
    forbidden: Vec<(Slot, Label)>,
}

pub(super) struct Field {
    pub place: usize,
    pub orbit: usize,
    /// How many bits of the key lie above the field, and how many bits the field has.
    pub above: usize,
    pub width: usize,
}

/// A place that keys leave out: the last place of an orbit whose pieces do not twist.
pub(super) struct Implied {
    pub field: Field,
    /// The sum of the orbit's digits, and the fields of the orbit's other places.
    pub sum: usize,
    pub others: Range<usize>,
}

impl Places {
    /// If `is_short`, keys leave out the places that the other places imply.
    pub fn new(model: &Model, is_short: bool) -> Self {
        let (pieces, mut fields) = (Pieces::new(model), Vec::<Field>::new());
        let (mut digits, mut implied) = (Vec::new(), Vec::new());
        for (orbit, each) in pieces.orbits.iter().enumerate() {
            let labels: Vec<_> = each.kinds.iter().flat_map(|kind| kind.labels.clone()).collect();
            let mut by_label = vec![0; model.label_count()];
            (0..).zip(&labels).for_each(|(digit, label)| by_label[label.index()] = digit);
            let (width, first) = (labels.len().next_power_of_two().ilog2() as usize, fields.len());
            for place in each.places.clone().filter(|_| width > 0) {
                let above = fields.last().map_or(0, |last| last.above + last.width);
                fields.push(Field { place, orbit, above, width });
            }
            let has_implied = is_short && width > 0 && labels.len() == each.kinds.len();
            if let Some(field) = fields.pop_if(|_| has_implied) {
                let sum =
                    each.kinds.iter().enumerate().map(|(digit, kind)| digit * kind.count).sum();
                implied.push(Implied { field, sum, others: first..fields.len() });
            }
            digits.push((labels, by_label));
        }
        let image = |symmetry: &Symmetry| {
            let mut sources = vec![Slot(0); model.slot_count()];
            (0..sources.len() as u16)
                .map(Slot)
                .for_each(|slot| sources[symmetry.slot(slot).index()] = slot);
            let source = |field: &Field| sources[pieces.places[field.place].slot.index()];
            (symmetry.clone(), fields.iter().map(source).collect())
        };
        let images = model.symmetries().elements().iter().map(image).collect();
        Self { images, pieces, fields, implied, digits, forbidden: model.forbidden().to_vec() }
    }

    /// How many words a key needs.
    pub fn words(&self) -> usize {
        (self.fields.last().map_or(0, |last| last.above + last.width) + MARK_BITS).div_ceil(64)
    }

    /// The labels in the fields of a position's image.
    #[inline]
    fn image(&self, symmetry: usize, labels: &[Label]) -> impl Iterator<Item = Label> {
        let (symmetry, sources) = &self.images[symmetry];
        sources.iter().map(|source| symmetry.label(labels[source.index()]))
    }
}

impl<const W: usize> Packing<W> for Places {
    type Position = Vec<Label>;

    fn position(&self, state: &State) -> Vec<Label> {
        state.labels.clone()
    }

    fn labels(&self, labels: Vec<Label>) -> Vec<Label> {
        labels
    }

    fn unpack(&self, _: Mode, key: Key<W>, labels: &mut Vec<Label>) {
        let digit =
            |field: &Field| key.field(64 * W - field.above - field.width, field.width) as usize;
        let written = self.fields.iter().map(|field| (field, digit(field)));
        let implied = self.implied.iter().map(|it| {
            (&it.field, it.sum - self.fields[it.others.clone()].iter().map(digit).sum::<usize>())
        });
        for (field, digit) in written.chain(implied) {
            self.pieces.put(field.place, self.digits[field.orbit].0[digit], labels);
        }
    }

    fn apply(&self, step: &Move, parent: &Vec<Label>, child: &mut Vec<Label>) -> bool {
        child.copy_from_slice(parent);
        step.changes
            .iter()
            .for_each(|&(slot, source)| child[slot.index()] = parent[source.index()]);
        self.forbidden.iter().all(|&(slot, label)| child[slot.index()] != label)
    }

    fn least(&self, labels: &Vec<Label>, symmetries: &[usize]) -> (Key<W>, u64) {
        let (mut best, mut ties) = (symmetries[0], 1);
        for &symmetry in &symmetries[1..] {
            match self.image(symmetry, labels).cmp(self.image(best, labels)) {
                Ordering::Less => (best, ties) = (symmetry, 1),
                Ordering::Equal => ties += 1,
                Ordering::Greater => {}
            }
        }
        let mut key = Key::ZERO;
        for (&Field { orbit, above, width, .. }, label) in
            self.fields.iter().zip(self.image(best, labels))
        {
            key.put(64 * W - above - width, width, self.digits[orbit].1[label.index()].into());
        }
        (key, ties)
    }
}
