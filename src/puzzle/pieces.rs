//! A model's states as whole pieces, for engines that pack or rank them.
//!
//! One side of a piece tells the others, so a state is a label for each *place* that can change.
//! Places that exchange pieces form an *orbit*, and its identical pieces are one *kind*.

use std::ops::Range;

use itertools::Itertools;

use super::combinatorics::{multinomial, orbit_of};
use super::{Label, Model, Move, Slot};

/// The places of a model.
pub struct Pieces {
    /// An orbit's places are together.
    pub places: Vec<Place>,
    pub orbits: Vec<Orbit>,
    /// For each slot that can change, its place and how many sides it lies past the one that is read.
    sides: Vec<Option<(usize, usize)>>,
    /// For each label, the one on the next side of its piece.
    next_side: Vec<Label>,
}

pub struct Place {
    /// The side that is read.
    pub slot: Slot,
    /// All sides of the place.
    slots: Range<usize>,
}

pub struct Orbit {
    pub places: Range<usize>,
    pub kinds: Vec<Kind>,
}

/// Identical pieces.
#[derive(Clone)]
pub struct Kind {
    /// What the side that is read can show.
    pub labels: Vec<Label>,
    pub count: usize,
}

/// What a move brings to one place.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub place: usize,
    pub source: usize,
    /// By how many sides the move turns the piece.
    pub twist: usize,
}

/// In how many ways pieces of these kinds can fill as many places.
pub fn arrangement_count(kinds: &[Kind]) -> f64 {
    let twists = kinds.iter().map(|kind| (kind.labels.len() as f64).powi(kind.count as i32));
    (multinomial(kinds.iter().map(|kind| kind.count)) * twists.product::<f64>()).round()
}

/// For each of so many slots, the slots that the `changes` fill it from, in order.
pub fn slot_sources<'a>(
    slots: usize,
    changes: impl Iterator<Item = &'a (Slot, Slot)>,
) -> Vec<Vec<usize>> {
    let mut sources = vec![Vec::new(); slots];
    for (slot, source) in changes {
        if let Err(at) = sources[slot.index()].binary_search(&source.index()) {
            sources[slot.index()].insert(at, source.index());
        }
    }
    sources
}

impl Pieces {
    pub fn new(model: &Model) -> Self {
        let start = &model.starts()[0].labels;
        let sources = slot_sources(start.len(), model.changes().flatten());
        let all: Vec<_> = model.piece_sets().iter().flat_map(|set| set.places()).collect();
        let mut pieces = Self {
            places: Vec::new(),
            orbits: Vec::new(),
            sides: vec![None; start.len()],
            next_side: vec![Label(0); model.label_count()],
        };
        for slots in &all {
            for (slot, next) in slots.clone().zip(slots.clone().cycle().skip(1)) {
                pieces.next_side[start[slot].index()] = start[next];
            }
            if pieces.sides[slots.start].is_none() && !sources[slots.start].is_empty() {
                let orbit = orbit_of(slots.start, |slot| sources[slot].iter().copied());
                pieces.add_orbit(&orbit, &all, start);
            }
        }
        pieces
    }

    /// Adds each of `all` places that has a side in `orbit`, which is an orbit of slots.
    fn add_orbit(&mut self, orbit: &[usize], all: &[Range<usize>], start: &[Label]) {
        let (first, mut kinds) = (self.places.len(), Vec::<Kind>::new());
        for slots in all {
            let sides: Vec<_> =
                slots.clone().filter(|side| orbit.binary_search(side).is_ok()).collect();
            let Some(&read) = sides.first() else { continue };
            for side in slots.clone() {
                self.sides[side] =
                    Some((self.places.len(), (side + slots.len() - read) % slots.len()));
            }
            self.places.push(Place { slot: Slot(read as u16), slots: slots.clone() });
            let labels = sides.iter().map(|&side| start[side]).sorted().dedup().collect_vec();
            match kinds.iter_mut().find(|kind| kind.labels == labels) {
                Some(kind) => kind.count += 1,
                None => kinds.push(Kind { labels, count: 1 }),
            }
        }
        self.orbits.push(Orbit { places: first..self.places.len(), kinds });
    }

    /// How many states there would be if the pieces of each orbit could lie in any way.
    pub fn arrangement_count(&self) -> f64 {
        self.orbits.iter().map(|orbit| arrangement_count(&orbit.kinds)).product()
    }

    /// How many sides the pieces of an orbit have.
    pub fn side_count(&self, orbit: usize) -> usize {
        self.places[self.orbits[orbit].places.start].slots.len()
    }

    /// The place of a slot that can change, and how many sides it lies past the one that is read.
    pub fn side(&self, slot: Slot) -> Option<(usize, usize)> {
        self.sides[slot.index()]
    }

    /// What a move does to each place that it changes.
    pub fn transfers(&self, step: &Move) -> Vec<Transfer> {
        let transfer = |&(slot, source): &(Slot, Slot)| {
            let ((place, side), (source, twist)) = (self.side(slot)?, self.side(source)?);
            (side == 0).then_some(Transfer { place, source, twist })
        };
        step.changes.iter().filter_map(transfer).collect()
    }

    /// The label that lies so many sides past `label` on its piece.
    pub fn turned(&self, label: Label, twist: usize) -> Label {
        (0..twist).fold(label, |label, _| self.next_side[label.index()])
    }

    /// Writes all sides of the piece that shows `label` in a place.
    #[inline]
    pub fn put(&self, place: usize, mut label: Label, labels: &mut [Label]) {
        let Place { slot, slots } = &self.places[place];
        for side in (slot.index()..slots.end).chain(slots.start..slot.index()) {
            labels[side] = label;
            label = self.next_side[label.index()];
        }
    }
}
