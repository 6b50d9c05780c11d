//! A permutation puzzle on the sides that move, with a byte for each side.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::Serialize;

use super::super::pass::Route;
use crate::puzzle::{self, Label, Mode, Model, Slot, orbit_of};

/// The symmetries of a model need not be closed. Symmetries that would generate a larger group than this are
/// left out.
const MAX_SYMMETRIES: usize = 480;

/// A side that moves. The sides of a place are numbered consecutively, and so are the places of an orbit.
pub type Point = u8;
/// A place that moves, by its number.
pub type Place = u8;

/// The label on each point. Labels are numbered as points are: the k-th kind of piece in an orbit has
/// the points of its k-th place. So where all pieces differ, a position is a permutation.
pub type Position = Vec<u8>;

#[derive(Serialize)]
pub struct Group {
    /// For each move, the points that it changes, each with the point that it takes from.
    pub moves: Vec<Vec<[Point; 2]>>,
    pub starts: Vec<Position>,
    pub orbits: Vec<Orbit>,
    /// For each place, its first point and its orbit.
    places: Vec<(Point, usize)>,
    /// For each point, its place. For a label, the entry is the label's kind of piece.
    pub place_of: Vec<Place>,
    /// The group of symmetries, as it acts on places and kinds. The identity comes first.
    #[serde(skip)]
    pub symmetries: Vec<Symmetry>,
    /// Whether there is one start, whose pieces all differ.
    pub is_distinct: bool,
    /// Whether a position has the depth of its inverse, and symmetry may be used.
    pub may_use_inverses: bool,
    /// How many positions there are, if that is known.
    #[serde(skip)]
    pub total: Option<u128>,
}

/// Places that exchange pieces.
#[derive(Serialize)]
pub struct Orbit {
    pub points: Range<usize>,
    pub first_place: Place,
    /// How many sides a piece has, and how many kinds of piece there are.
    pub sides: usize,
    pub kinds: usize,
}

/// The image of each point, and of each label.
#[derive(Clone)]
pub struct Symmetry {
    pub points: Vec<Point>,
    pub labels: Vec<u8>,
}

impl Orbit {
    /// How far apart the [codes](Group::codes) of two kinds are. A power of two lets a mask read a twist.
    pub fn stride(&self) -> usize {
        Some(self.sides.next_power_of_two())
            .filter(|it| it * self.kinds <= 256)
            .unwrap_or(self.sides)
    }
}

impl Symmetry {
    pub fn apply(&self, position: &[u8]) -> Position {
        let mut image = position.to_vec();
        for (&point, &label) in self.points.iter().zip(position) {
            image[usize::from(point)] = self.labels[usize::from(label)];
        }
        image
    }

    fn then(&self, next: &Self) -> Self {
        let compose =
            |own: &[u8], next: &[u8]| own.iter().map(|&it| next[usize::from(it)]).collect();
        Self {
            points: compose(&self.points, &next.points),
            labels: compose(&self.labels, &next.labels),
        }
    }
}

impl Group {
    /// The model must have no blank, and at most 255 sides that move. The second route numbers its
    /// places and moves in reverse.
    pub fn new(model: &Model, route: Route) -> Self {
        let (mut orbits, mut moves) = (moving_orbits(model), Vec::from_iter(model.moves(Mode(0))));
        if orbits.len() == 1 {
            // With reversals and the like, fewer products are copies if least words begin with small moves.
            moves.sort_by_key(|step| step.changes.len());
        }
        if route == Route::Second {
            orbits.iter_mut().for_each(|places| places.reverse());
            orbits.reverse();
            moves.reverse();
        }
        let slots: Vec<_> = orbits.iter().flatten().cloned().flatten().collect();
        let mut points = vec![0; model.slot_count()];
        (0..=Point::MAX).zip(&slots).for_each(|(point, &slot)| points[slot] = point);
        let changes = |step: &puzzle::Move| {
            step.changes
                .iter()
                .map(|(slot, source)| [slot, source].map(|it| points[it.index()]))
                .collect()
        };
        let mut group = Self {
            moves: moves.into_iter().map(changes).collect(),
            starts: Vec::new(),
            orbits: Vec::new(),
            places: Vec::new(),
            place_of: Vec::new(),
            symmetries: Vec::new(),
            is_distinct: model.has_distinct_labels(),
            may_use_inverses: model.has_distinct_labels()
                && !model.is_directed()
                && model.uses_symmetry(),
            total: model.total(),
        };
        let mut numbers = HashMap::new();
        for places in &orbits {
            group.add_orbit(places, &model.starts()[0].labels, &mut numbers);
        }
        let orbit_at =
            |slot: usize| group.places[usize::from(group.place_of[usize::from(points[slot])])].1;
        let number = |slot: usize, label: Label| numbers[&(orbit_at(slot), label)];
        let position = |start: &puzzle::State| {
            slots.iter().map(|&slot| number(slot, start.labels[slot])).collect()
        };
        let starts = model.starts().iter().map(position).collect();
        let symmetry = |own: &puzzle::Symmetry| {
            let image = |slot: usize| own.slot(Slot(slot as u16)).index();
            let mut labels = group.identity();
            for (slot, label) in slots.iter().map(|&slot| (slot, model.starts()[0].labels[slot])) {
                labels[usize::from(number(slot, label))] = number(image(slot), own.label(label));
            }
            Symmetry { points: slots.iter().map(|&slot| points[image(slot)]).collect(), labels }
        };
        let symmetries = group.closed(model.symmetries().elements().iter().map(symmetry));
        Self { starts, symmetries, ..group }
    }

    /// Adds an orbit, and numbers the labels that `start` has in its `places`.
    fn add_orbit(
        &mut self,
        places: &[Range<usize>],
        start: &[Label],
        numbers: &mut HashMap<(usize, Label), u8>,
    ) {
        let (orbit, first, sides) = (self.orbits.len(), self.width(), places[0].len());
        let (first_place, mut kinds) = (self.places.len() as Place, 0);
        for slots in places {
            if !numbers.contains_key(&(orbit, start[slots.start])) {
                for (side, &label) in start[slots.clone()].iter().enumerate() {
                    numbers.entry((orbit, label)).or_insert((first + kinds * sides + side) as u8);
                }
                kinds += 1;
            }
            self.places.push((self.width() as Point, orbit));
            self.place_of.extend(slots.clone().map(|_| self.places.len() as Place - 1));
        }
        self.orbits.push(Orbit { points: first..self.width(), first_place, sides, kinds });
    }

    /// The group that `symmetries` make, with one member for each way to move places and kinds.
    fn closed(&self, symmetries: impl Iterator<Item = Symmetry>) -> Vec<Symmetry> {
        let key = |it: &Symmetry| [self.on_places(&it.points), self.on_places(&it.labels)];
        let identity = Symmetry { points: self.identity(), labels: self.identity() };
        let closure = |generators: &[Symmetry]| {
            let (mut members, mut keys) = (vec![identity.clone()], HashSet::from([key(&identity)]));
            for next in 0..=MAX_SYMMETRIES {
                let Some(member) = members.get(next).cloned() else { return Some((members, keys)) };
                let products = generators.iter().map(|generator| member.then(generator));
                members.extend(products.filter(|product| keys.insert(key(product))));
            }
            None
        };
        let (mut generators, mut closed) = (Vec::new(), closure(&[]).unwrap_or_default());
        for symmetry in symmetries {
            if !closed.1.contains(&key(&symmetry)) {
                generators.push(symmetry);
                match closure(&generators) {
                    Some(larger) => closed = larger,
                    None => drop(generators.pop()),
                }
            }
        }
        closed.0
    }

    /// How many points there are.
    pub fn width(&self) -> usize {
        self.place_of.len()
    }

    pub fn identity(&self) -> Vec<Point> {
        (0..self.width() as Point).collect()
    }

    pub fn places(&self) -> Range<Place> {
        0..self.places.len() as Place
    }

    /// The side of a place that is read.
    pub fn point(&self, place: Place) -> Point {
        self.places[usize::from(place)].0
    }

    pub fn orbit(&self, place: Place) -> &Orbit {
        &self.orbits[self.places[usize::from(place)].1]
    }

    /// All places of the orbits that have any of these `places`.
    pub fn places_of_orbits(&self, places: &[Place]) -> Vec<Place> {
        let orbit = |place: &Place| self.places[usize::from(*place)].1;
        self.places().filter(|own| places.iter().any(|it| orbit(it) == orbit(own))).collect()
    }

    /// What a map of points or labels does to whole places or kinds. For a position, the result is the kind
    /// in each place.
    pub fn on_places(&self, images: &[u8]) -> Vec<Place> {
        self.places
            .iter()
            .map(|&(point, _)| self.place_of[usize::from(images[usize::from(point)])])
            .collect()
    }

    /// For each label its *code*, which counts within its orbit: the kind times the stride, plus the twist.
    pub fn codes(&self) -> Vec<u8> {
        let of_orbit = |orbit: &Orbit| {
            let (sides, stride) = (orbit.sides, orbit.stride());
            (0..orbit.points.len()).map(move |label| (label / sides * stride + label % sides) as u8)
        };
        self.orbits.iter().flat_map(of_orbit).collect()
    }

    /// Writes what a move makes of `before` into `after`, which must be a copy of `before`.
    #[inline]
    pub fn apply(&self, step: usize, before: &[u8], after: &mut [u8]) {
        for &[point, source] in &self.moves[step] {
            after[usize::from(point)] = before[usize::from(source)];
        }
    }

    /// For each point, the point that a move takes from.
    pub fn sources(&self, step: usize) -> Vec<Point> {
        let mut sources = self.identity();
        self.apply(step, &self.identity(), &mut sources);
        sources
    }
}

/// The inverse of a permutation.
pub fn inverse(images: &[u8]) -> Vec<u8> {
    let mut inverse = images.to_vec();
    (0..=u8::MAX).zip(images).for_each(|(point, &image)| inverse[usize::from(image)] = point);
    inverse
}

/// The slots of each place that moves, orbit by orbit.
fn moving_orbits(model: &Model) -> Vec<Vec<Range<usize>>> {
    let places: Vec<_> = model.piece_sets().iter().flat_map(|set| set.places()).collect();
    let place_of: Vec<_> = places
        .iter()
        .enumerate()
        .flat_map(|(place, slots)| slots.clone().map(move |_| place))
        .collect();
    let mut sources = vec![Vec::new(); places.len()];
    for (slot, source) in model.changes().flatten() {
        sources[place_of[slot.index()]].push(place_of[source.index()]);
    }
    for sources in &mut sources {
        sources.sort_unstable();
        sources.dedup();
    }
    let mut orbits: Vec<Vec<usize>> = Vec::new();
    for first in (0..places.len()).filter(|&place| !sources[place].is_empty()) {
        if orbits.iter().all(|orbit| !orbit.contains(&first)) {
            orbits.push(orbit_of(first, |place| sources[place].iter().copied()));
        }
    }
    orbits.iter().map(|orbit| orbit.iter().map(|&place| places[place].clone()).collect()).collect()
}
