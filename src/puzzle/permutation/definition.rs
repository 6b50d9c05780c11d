//! A permutation puzzle: sets of pieces, and its moves.

use std::collections::HashMap;

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::{Generator, GroupError, MAX_MOVES, MAX_PIECES, MAX_SLOTS};
use crate::puzzle::combinatorics::{exact_multinomial, orbit_of};
use crate::puzzle::starts::{self, MAX_STARTS, StartsError};
use crate::puzzle::{Label, PieceSet, Slot};

/// A piece, as the start has it in one place. Pieces of one name and set are identical.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Piece {
    pub name: String,
    /// The piece's orientation, unless the orientation does not matter.
    pub twist: Option<usize>,
}

/// Pieces that moves exchange only with each other.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Set {
    pub name: String,
    pub orientations: usize,
    pub start: Vec<Piece>,
    /// The places, from 0, that the piece of some name may never be in.
    pub illegal: Vec<(usize, String)>,
}

impl Set {
    /// Distinct pieces in orientation 0, named by the numbers from `first`.
    pub fn numbered(name: &str, pieces: usize, orientations: usize, first: usize) -> Self {
        let piece = |number: usize| Piece { name: number.to_string(), twist: Some(0) };
        let start = (first..first + pieces).map(piece).collect();
        Self { name: name.to_owned(), orientations, start, illegal: Vec::new() }
    }

    /// The number that the pieces count from: 0 if a piece has that name, and otherwise 1.
    pub fn first_number(&self) -> usize {
        usize::from(self.start.iter().all(|piece| piece.name != "0"))
    }

    /// Refuses a `start` of this set that has a piece in an illegal place, or lacks such a place.
    fn check_legal(&self, start: &[Piece]) -> Result<(), GroupError> {
        let mut rules = self.illegal.iter();
        let broken =
            rules.find(|(place, name)| start.get(*place).is_none_or(|it| it.name == *name));
        broken.map_or(Ok(()), |(_, name)| Err(GroupError::IllegalStart(name.clone())))
    }

    /// How many slots the set has: one for each side of each piece.
    pub fn slot_count(&self) -> usize {
        self.start.len().saturating_mul(self.orientations)
    }
}

/// Pieces and the permutations that move them. Every value of this type is valid.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[display("{title}{}", starts::in_title(further_starts.len()))]
#[serde(try_from = "Unchecked")]
pub struct PermutationPuzzle {
    title: String,
    sets: Vec<Set>,
    moves: Vec<Generator>,
    /// The starts besides the one in `sets`, all different.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    further_starts: Vec<Start>,
}

/// The piece in each place of each set.
type Start = Vec<Vec<Piece>>;

#[derive(Deserialize)]
struct Unchecked {
    title: String,
    sets: Vec<Set>,
    moves: Vec<Generator>,
    #[serde(default)]
    further_starts: Vec<Start>,
}

impl TryFrom<Unchecked> for PermutationPuzzle {
    type Error = GroupError;

    fn try_from(raw: Unchecked) -> Result<Self, GroupError> {
        Self::new(raw.title, raw.sets, raw.moves)?.with_further_starts(raw.further_starts)
    }
}

impl PermutationPuzzle {
    /// Checks the parts and joins them. `moves` are all that count as one step.
    pub fn new(title: String, sets: Vec<Set>, moves: Vec<Generator>) -> Result<Self, GroupError> {
        let pieces: usize = sets.iter().map(|set| set.start.len()).sum();
        let slots = sets.iter().map(Set::slot_count).fold(0, usize::saturating_add);
        let has_empty_set = sets.iter().any(|set| set.slot_count() == 0);
        if !(1..=MAX_PIECES).contains(&pieces) || slots > MAX_SLOTS || has_empty_set {
            return Err(GroupError::Size);
        } else if moves.len() > MAX_MOVES {
            return Err(GroupError::TooManyMoves);
        }
        for set in &sets {
            let is_odd_one = |piece: &&Piece| {
                let differs = |other: &Piece| other.name == piece.name && other.twist.is_none();
                let is_wrong = |twist| twist >= set.orientations || set.start.iter().any(differs);
                piece.twist.is_some_and(is_wrong)
            };
            if let Some(piece) = set.start.iter().find(is_odd_one) {
                let (set, piece) = (set.name.clone(), piece.name.clone());
                return Err(GroupError::Orientation { set, piece });
            }
            set.check_legal(&set.start)?;
        }
        let puzzle = Self { title, sets, moves, further_starts: Vec::new() };
        match puzzle.moves.iter().find(|each| !puzzle.moves_whole_pieces(&each.sources, slots)) {
            Some(broken) => Err(GroupError::NoPermutation(broken.name.clone())),
            None => Ok(puzzle),
        }
    }

    /// The puzzle with these starts too. A repeated start is left out.
    pub fn with_further_starts(mut self, further: Vec<Start>) -> Result<Self, GroupError> {
        if further.is_empty() {
            return Ok(self);
        } else if self.further_starts.len() + further.len() >= MAX_STARTS {
            return Err(StartsError::TooMany.into());
        }
        let (mut known, pieces) = (self.starts(), self.labels().1);
        let sources = |slot: usize| self.moves.iter().map(move |it| usize::from(it.sources[slot]));
        let orbits = starts::orbit_names(known[0].len(), |slot| orbit_of(slot, sources));
        for (number, start) in (2..).zip(further) {
            let labels = self.labels_of(&start, &pieces).ok_or(StartsError::OtherPieces(number))?;
            starts::check_alike(&known[0], (number, &labels), &orbits)?;
            self.sets.iter().zip(&start).try_for_each(|(set, own)| set.check_legal(own))?;
            if !known.contains(&labels) {
                known.push(labels);
                self.further_starts.push(start);
            }
        }
        Ok(self)
    }

    /// The label in each slot of `start`, if that start fits the sets. `pieces` has each label's piece.
    fn labels_of(&self, start: &Start, pieces: &[(usize, Piece)]) -> Option<Vec<Label>> {
        let known: HashMap<_, _> = pieces.iter().cloned().zip((0..).map(Label)).collect();
        let mut labels = Vec::new();
        start.iter().map(Vec::len).eq(self.sets.iter().map(|set| set.start.len())).then_some(())?;
        for (number, (set, own)) in self.sets.iter().zip(start).enumerate() {
            let sides = set.orientations;
            for (piece, side) in own.iter().cartesian_product(0..sides) {
                let twist = piece.twist.map(|twist| (twist % sides + side) % sides);
                labels.push(*known.get(&(number, Piece { name: piece.name.clone(), twist }))?);
            }
        }
        Some(labels)
    }

    /// The labels of each position of layer 0.
    pub fn starts(&self) -> Vec<Vec<Label>> {
        let (first, pieces) = self.labels();
        let further = self.further_starts.iter().filter_map(|start| self.labels_of(start, &pieces));
        [first].into_iter().chain(further).collect()
    }

    fn moves_whole_pieces(&self, sources: &[u16], slots: usize) -> bool {
        let sorted = sources.iter().copied().sorted_unstable();
        let keeps = |set: PieceSet| {
            set.places().all(|place| {
                let first = usize::from(sources[place.start]);
                let source = set.places().find(|source| source.contains(&first));
                let sides = source.map(|source| source.cycle().skip_while(|&side| side != first));
                let takes_from = |(at, side): (usize, usize)| usize::from(sources[at]) == side;
                sides.is_some_and(|sides| place.zip(sides).all(takes_from))
            })
        };
        sorted.eq(0..slots as u16) && self.piece_sets().into_iter().all(keeps)
    }

    /// The sets, with the start.
    pub fn sets(&self) -> &[Set] {
        &self.sets
    }

    /// All that counts as one move.
    pub fn moves(&self) -> &[Generator] {
        &self.moves
    }

    /// Where each set has its slots.
    pub fn piece_sets(&self) -> Vec<PieceSet> {
        let next = |first: &mut u16, set: &Set| {
            let own = Slot(*first);
            *first += set.slot_count() as u16;
            Some(PieceSet { first: own, pieces: set.start.len(), orientations: set.orientations })
        };
        self.sets.iter().scan(0, next).collect()
    }

    /// The label in each slot of the start; and for each label, its set and the piece that a place
    /// has if its first slot holds that label.
    pub fn labels(&self) -> (Vec<Label>, Vec<(usize, Piece)>) {
        let (mut start, mut pieces, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
        for (number, set) in self.sets.iter().enumerate() {
            for (piece, side) in set.start.iter().cartesian_product(0..set.orientations) {
                let twist = piece.twist.map(|twist| (twist + side) % set.orientations);
                start.push(*numbers.entry((number, &piece.name, twist)).or_insert_with(|| {
                    pieces.push((number, Piece { name: piece.name.clone(), twist }));
                    Label(pieces.len() as u16 - 1)
                }));
            }
        }
        (start, pieces)
    }

    /// The number of positions, if theory gives the number and a `u128` holds it. With distinct
    /// pieces, each class of starts adds the order of the group. With identical pieces, the group
    /// must be the symmetric group, and every arrangement counts.
    pub fn known_total(&self) -> Option<u128> {
        if self.sets.iter().any(|set| !set.illegal.is_empty()) {
            return None;
        }
        let (start, labels) = self.labels();
        let all_orders = exact_multinomial(start.iter().map(|_| 1));
        // The group of many identical pieces takes long to find, and would give no total.
        if labels.len() < start.len() && all_orders.is_none() {
            return None;
        }
        let sides = self.sets.iter().flat_map(|set| vec![set.orientations; set.start.len()]);
        let generators = self.moves.iter().map(|each| each.sources.clone());
        let chain = Chain::whole(&sides.collect_vec(), generators.collect())?;
        let order = chain.order()?;
        let count = |label| start.iter().filter(|other| other.index() == label).count();
        match labels.len() == start.len() {
            true => order.checked_mul(self.class_count(&chain) as u128),
            false => exact_multinomial((0..labels.len()).map(count))
                .filter(|_| all_orders == Some(order)),
        }
    }

    /// Into how many classes the starts fall, where moves join the starts within a class.
    fn class_count(&self, chain: &Chain) -> usize {
        let (mut firsts, mut tries) = (Vec::<Vec<Label>>::new(), usize::MAX);
        for start in self.starts() {
            if firsts.iter().all(|first| chain.joins(first, &start, &mut tries) == Some(false)) {
                firsts.push(start);
            }
        }
        firsts.len()
    }

    /// This puzzle with the places of each set shuffled. The order is fixed, since checkpoints rest on it.
    pub fn renumbered(&self) -> Self {
        // Multiples of 2^32 over the golden ratio scatter, so few neighbours stay together.
        let scattered = |&place: &usize| (place as u32 + 1).wrapping_mul(0x9e37_79b9);
        let (mut sets, mut old_slots) = (self.sets.clone(), Vec::new());
        let mut further_starts = self.further_starts.clone();
        for (number, (set, slots)) in sets.iter_mut().zip(self.piece_sets()).enumerate() {
            let old_places = (0..set.start.len()).sorted_by_key(scattered).collect_vec();
            for start in further_starts.iter_mut().map(|it| &mut it[number]).chain([&mut set.start])
            {
                *start = old_places.iter().map(|&old| start[old].clone()).collect();
            }
            for (place, _) in &mut set.illegal {
                *place = old_places.iter().take_while(|old| *old != place).count();
            }
            old_slots
                .extend(old_places.iter().filter_map(|&old| slots.places().nth(old)).flatten());
        }
        let mut new_slots = vec![0; old_slots.len()];
        (0..).zip(&old_slots).for_each(|(new, &old)| new_slots[old] = new);
        let renumbered = |Generator { name, sources }: &Generator| Generator {
            name: name.clone(),
            sources: old_slots.iter().map(|&old| new_slots[usize::from(sources[old])]).collect(),
        };
        let moves = self.moves.iter().map(renumbered).collect();
        Self { title: self.title.clone(), sets, moves, further_starts }
    }

    /// This puzzle without its names, and with its moves in order.
    pub fn unnamed(&self) -> Self {
        let number = |set: &Set, name: &str| {
            set.start.iter().take_while(|it| it.name != name).count().to_string()
        };
        let pieces = |(set, start): (&Set, &Vec<Piece>)| -> Vec<_> {
            start.iter().map(|it| Piece { name: number(set, &it.name), twist: it.twist }).collect()
        };
        let unnamed = |set: &Set| Set {
            name: String::new(),
            orientations: set.orientations,
            start: pieces((set, &set.start)),
            illegal: set.illegal.iter().map(|(place, name)| (*place, number(set, name))).collect(),
        };
        let start = |start: &Start| -> Start { self.sets.iter().zip(start).map(pieces).collect() };
        let further_starts = self.further_starts.iter().map(start).sorted().collect();
        let nameless = |each: &Generator| Generator { name: String::new(), ..each.clone() };
        let moves = self.moves.iter().map(nameless).sorted().collect();
        let sets = self.sets.iter().map(unnamed).collect();
        Self { title: String::new(), sets, moves, further_starts }
    }
}
