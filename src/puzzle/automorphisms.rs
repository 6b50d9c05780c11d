//! Finding the symmetries of any model from its moves.
//!
//! A backtracking search gives one slot after another its image. For each move it keeps the moves
//! that could still be that move's image, and turns back when one has none. What it finds is checked
//! against the whole model, and joins the group unless that would grow too large.
//!
//! Stored layers and finished tasks depend on the group, so its choice is part of the run format.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use super::{Cell, Label, Mode, Model, Move, Slot, Symmetry, SymmetryGroup, allocated};

/// The most symmetries to use: those of the icosahedron.
pub const MAX_ORDER: usize = 120;
/// The search ends after about this many steps, a tenth of a second, with the group so far.
const MAX_STEPS: usize = 1 << 24;
/// A search that must find all symmetries has this many steps.
const THOROUGH_STEPS: usize = 1 << 28;
/// The steps that the search counts for each attempt to add an element to the group.
const STEPS_PER_ELEMENT: usize = 1 << 14;
/// A list of candidates that is longer than this is narrowed once for all permutations that share it.
const SHORT_LIST: usize = 8;

/// About the most bytes that the search takes for a permutation of so many slots.
pub fn bytes_per_permutation(changes: usize) -> usize {
    allocated(changes * size_of::<(Slot, Slot)>()) + changes * size_of::<Change>() + 160
}

/// The symmetries of `model`, whose modes have their blanks in the cells `blanks`.
pub fn find(model: &Model, blanks: &[Vec<Cell>]) -> SymmetryGroup {
    let mut search = Search::new(model, blanks);
    search.assign(0);
    let symmetry = |element: &Element| search.symmetry(&element.slots);
    SymmetryGroup { elements: search.group.iter().filter_map(symmetry).collect() }
}

/// How many symmetries `model` has in all, unless they are too many or take too long to find.
pub fn count_all(model: &Model, blanks: &[Vec<Cell>]) -> Option<usize> {
    let mut search = Search { is_thorough: true, ..Search::new(model, blanks) };
    search.assign(0);
    (!search.must_end()).then_some(search.group.len())
}

/// A symmetry, as the images of the slots and, where there is no blank, of the moves.
#[derive(Clone)]
struct Element {
    slots: Vec<usize>,
    moves: Vec<usize>,
}

impl Element {
    fn then(&self, other: &Self) -> Self {
        let compose = |own: &[usize], next: &[usize]| own.iter().map(|&at| next[at]).collect();
        let slots = compose(&self.slots, &other.slots);
        Self { slots, moves: compose(&self.moves, &other.moves) }
    }

    /// Two symmetries that map the moves alike act alike on every state that one start leads to.
    fn key(&self) -> &[usize] {
        if self.moves.is_empty() { &self.slots } else { &self.moves }
    }
}

/// What one permutation does at one slot.
#[derive(Clone, Copy)]
struct Change {
    permutation: u32,
    /// How many slots the permutation changes.
    size: u16,
    /// The slot that this one takes from, and the one that it gives to.
    neighbours: [Slot; 2],
}

/// Some permutations. On a dense graph thousands have the same candidates, so lists are shared.
type Candidates = Rc<[u32]>;
/// Permutations with their earlier candidates, which the search puts back when it backtracks.
type Replaced = Vec<(usize, Candidates)>;

struct Search<'a> {
    model: &'a Model,
    blanks: &'a [Vec<Cell>],
    modes: HashMap<&'a [Cell], Mode>,
    /// For each slot, in the order of the moves' distinct permutations.
    changes: Vec<Vec<Change>>,
    /// For each slot, its label in the starts and the first slot of its place.
    classes: Vec<[usize; 2]>,
    /// For each slot, what its image must have in common with it.
    colours: Vec<[usize; 5]>,
    order: Vec<usize>,
    images: Vec<Option<usize>>,
    is_taken: Vec<bool>,
    /// For each permutation, its possible images; none until one of its slots has an image.
    candidates: Vec<Candidates>,
    generators: Vec<Element>,
    group: Vec<Element>,
    steps: usize,
    /// Whether to go on past a group that is the largest that can be used, to prove it complete.
    is_thorough: bool,
    /// Whether a symmetry has been found that would make the group too large.
    has_left_out: bool,
}

impl<'a> Search<'a> {
    fn new(model: &'a Model, blanks: &'a [Vec<Cell>]) -> Self {
        let slots = model.slot_count();
        // One at a time, since `collect` would first hold every mode's copy of each.
        let mut permutations = BTreeSet::new();
        permutations.extend(model.changes().map(|all| sorted(all.to_vec())));
        let mut lengths = vec![0; slots];
        permutations.iter().flatten().for_each(|(slot, _)| lengths[slot.index()] += 1);
        let mut changes: Vec<_> = lengths.into_iter().map(Vec::with_capacity).collect();
        for (permutation, all) in (0..).zip(&permutations) {
            let inverse = sorted(all.iter().map(|&(slot, source)| (source, slot)).collect());
            for (&(slot, source), &(_, target)) in all.iter().zip(&inverse) {
                let (size, neighbours) = (all.len() as u16, [source, target]);
                changes[slot.index()].push(Change { permutation, size, neighbours });
            }
        }
        let labels = |slot: usize| model.starts().iter().map(move |start| start.labels[slot]);
        let places = model.piece_sets().iter().flat_map(|set| set.places());
        let firsts = places.flat_map(|place| place.clone().map(move |_| place.start));
        let class = |(slot, first)| [labels(slot).max().map_or(0, Label::index), first];
        let classes: Vec<_> = firsts.enumerate().map(class).collect();
        let colour = |slot: usize| {
            let size =
                |kind: usize| classes.iter().filter(|it| it[kind] == classes[slot][kind]).count();
            let has_blank = labels(slot).any(|label| Some(label) == model.blank());
            // A slot that never changes is its own image.
            let own = if changes[slot].is_empty() { slot } else { 0 };
            [has_blank.into(), changes[slot].len(), size(0), size(1), own]
        };
        let colours: Vec<_> = (0..slots).map(colour).collect();
        let moves = if model.blank().is_some() { 0 } else { permutations.len() };
        Self {
            model,
            blanks,
            modes: blanks.iter().map(Vec::as_slice).zip(model.modes()).collect(),
            order: order(&changes, &colours),
            changes,
            classes,
            colours,
            images: vec![None; slots],
            is_taken: vec![false; slots],
            candidates: vec![Candidates::default(); permutations.len()],
            generators: Vec::new(),
            group: vec![Element { slots: (0..slots).collect(), moves: (0..moves).collect() }],
            steps: 0,
            is_thorough: false,
            has_left_out: false,
        }
    }

    fn must_end(&self) -> bool {
        match self.is_thorough {
            true => self.steps > THOROUGH_STEPS || self.has_left_out,
            false => self.steps > MAX_STEPS || 2 * self.group.len() > MAX_ORDER,
        }
    }

    /// Tries every image of the slot at `depth` in the order, and says whether one led to a symmetry.
    fn assign(&mut self, depth: usize) -> bool {
        let Some(&slot) = self.order.get(depth) else { return self.add_element() };
        // Once every move has its image, all symmetries that remain act alike.
        let needs_only_one = self.candidates.iter().all(|images| images.len() == 1);
        let relatives = [0, 1].map(|kind| {
            let is_alike = |&&other: &&usize| self.classes[other][kind] == self.classes[slot][kind];
            self.order[..depth].iter().find(is_alike).and_then(|&other| self.images[other])
        });
        let mut has_found = false;
        self.steps += self.order.len();
        for image in 0..self.order.len() {
            if self.must_end() || has_found && needs_only_one {
                break;
            }
            let keeps_class = |kind: usize| {
                relatives[kind]
                    .is_none_or(|other| self.classes[other][kind] == self.classes[image][kind])
            };
            let is_open = !self.is_taken[image] && self.colours[image] == self.colours[slot];
            if !is_open || !(0..2).all(keeps_class) {
                continue;
            }
            (self.images[slot], self.is_taken[image]) = (Some(image), true);
            let mut replaced = Vec::new();
            has_found |= self.narrow(slot, image, &mut replaced) && self.assign(depth + 1);
            replaced.into_iter().for_each(|(permutation, old)| self.candidates[permutation] = old);
            (self.images[slot], self.is_taken[image]) = (None, false);
        }
        has_found
    }

    /// Keeps the candidates that do at `image` what their permutations do at `slot`, and says
    /// whether each permutation still has one.
    fn narrow(&mut self, slot: usize, image: usize, replaced: &mut Replaced) -> bool {
        let there = &self.changes[image];
        let mut narrowed = HashMap::new();
        for own in &self.changes[slot] {
            let wanted = own.neighbours.map(|neighbour| self.images[neighbour.index()]);
            let fits = |other: &&Change| {
                let is_wanted = |way: usize| {
                    wanted[way].is_none_or(|slot| slot == other.neighbours[way].index())
                };
                other.size == own.size && (0..2).all(is_wanted)
            };
            let find =
                |id: &u32| Some(&there[there.binary_search_by_key(id, |it| it.permutation).ok()?]);
            let old = &mut self.candidates[own.permutation as usize];
            let narrow = || match old.is_empty() {
                true => there.iter().filter(fits).map(|it| it.permutation).collect(),
                false if old.iter().all(|id| find(id).filter(fits).is_some()) => old.clone(),
                false => {
                    old.iter().filter_map(find).filter(fits).map(|it| it.permutation).collect()
                }
            };
            let tried = if old.is_empty() { there.len() } else { old.len() };
            // No old list is freed here, so its address tells it from the others.
            let key = ((!old.is_empty()).then_some(old.as_ptr()), own.size, wanted);
            let new: Candidates = match tried > SHORT_LIST {
                true => narrowed.entry(key).or_insert_with(narrow).clone(),
                false => narrow(),
            };
            self.steps += 4 + tried;
            if new.is_empty() {
                return false;
            } else if new.len() != old.len() {
                replaced.push((own.permutation as usize, mem::replace(old, new)));
            }
        }
        true
    }

    /// Takes in the images of all slots, and says whether they are a symmetry.
    fn add_element(&mut self) -> bool {
        let moves = self.candidates.iter().map(|images| images[0] as usize);
        let moves = moves.take(self.group[0].moves.len()).collect();
        let element = Element { slots: self.images.iter().flatten().copied().collect(), moves };
        self.steps += STEPS_PER_ELEMENT;
        if self.group.iter().any(|other| other.key() == element.key()) {
            return true;
        }
        self.steps += self.model.changes().count();
        if !self.symmetry(&element.slots).is_some_and(|symmetry| keeps(&symmetry, self.model)) {
            return false;
        }
        self.generators.push(element);
        match closure(&self.group[0], &self.generators) {
            Some(group) => self.group = group,
            None => self.has_left_out = self.generators.pop().is_some(),
        }
        true
    }

    /// The symmetry that sends each slot to its image, if that sends modes to modes.
    fn symmetry(&self, images: &[usize]) -> Option<Symmetry> {
        let slots: Vec<_> = images.iter().map(|&image| Slot(image as u16)).collect();
        // With several starts, a label may be that of no class, and then stays as it is.
        let mut labels = Vec::from_iter((0..self.model.label_count() as u16).map(Label));
        for (class, &image) in self.classes.iter().zip(images) {
            labels[class[0]] = Label(self.classes[image][0] as u16);
        }
        let mode = |blanks: &Vec<Cell>| {
            let blanks = sorted(blanks.iter().map(|blank| Cell(slots[blank.index()].0)).collect());
            self.modes.get(&blanks[..]).copied()
        };
        let modes = self.blanks.iter().map(mode).collect::<Option<_>>()?;
        Some(Symmetry { slots, labels, modes })
    }
}

/// The slots, each soon after its neighbours. Blanks and the slots that most moves change come
/// first, since they tell most.
fn order(changes: &[Vec<Change>], colours: &[[usize; 5]]) -> Vec<usize> {
    let mut firsts: Vec<_> = (0..changes.len()).collect();
    firsts.sort_by_key(|&slot| Reverse(colours[slot]));
    let (mut order, mut is_listed) = (Vec::new(), vec![false; changes.len()]);
    let mut is_new = |&slot: &usize| !mem::replace(&mut is_listed[slot], true);
    for first in firsts {
        let mut next = order.len();
        order.extend(Some(first).filter(&mut is_new));
        while let Some(&slot) = order.get(next) {
            let neighbours = changes[slot].iter().flat_map(|it| it.neighbours.map(Slot::index));
            order.extend(neighbours.filter(&mut is_new));
            next += 1;
        }
    }
    order
}

/// The group that `generators` make, unless it is too large.
fn closure(identity: &Element, generators: &[Element]) -> Option<Vec<Element>> {
    let (mut group, mut next) = (vec![identity.clone()], 0);
    let mut seen = HashSet::from([identity.key().to_vec()]);
    while let Some(element) = group.get(next).filter(|_| group.len() <= MAX_ORDER) {
        let products: Vec<_> = generators.iter().map(|generator| element.then(generator)).collect();
        group.extend(products.into_iter().filter(|product| seen.insert(product.key().to_vec())));
        next += 1;
    }
    (group.len() <= MAX_ORDER).then_some(group)
}

/// Whether `symmetry` keeps the starts, the moves and the forbidden states.
fn keeps(symmetry: &Symmetry, model: &Model) -> bool {
    let keeps_moves = |mode: Mode| {
        let plain = |each: &Move| (each.to, sorted(each.changes.clone()));
        let there: HashSet<_> = model.moves(symmetry.mode(mode)).iter().map(plain).collect();
        model.moves(mode).iter().all(|each| {
            let changes = each.changes.iter().map(|&(a, b)| (symmetry.slot(a), symmetry.slot(b)));
            there.contains(&(symmetry.mode(each.to), sorted(changes.collect())))
        })
    };
    let forbidden = model.forbidden();
    let image = |&(slot, label): &(Slot, Label)| (symmetry.slot(slot), symmetry.label(label));
    model.starts().iter().all(|start| model.starts().contains(&symmetry.apply(start)))
        && forbidden.iter().all(|pair| forbidden.contains(&image(pair)))
        && model.modes().all(keeps_moves)
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items
}
