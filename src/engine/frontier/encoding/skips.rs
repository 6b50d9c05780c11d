//! Marks that spare a permutation puzzle the moves that can lead to nothing new.
//!
//! If two moves together are one move or none, the second is never needed after the first: two turns of one
//! face, for example. The moves that are needless after some move are its *skip*. The three skips that save
//! most get a mark each. A child carries the mark of its move's skip, and duplicates pool their marks.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use crate::engine::frontier::key::FIRST_MARK;
use crate::puzzle::{Mode, Model, Move, Slot, Symmetry};

/// The marks that are free for skips in keys of every width.
const MARKS: [u8; 3] = [FIRST_MARK << 3, FIRST_MARK << 4, FIRST_MARK << 5];
/// A set of moves, with a bit for each move. A puzzle with more moves gets no skip marks.
type Moves = u128;

#[derive(Default)]
pub struct Skips {
    /// For each move, the marks that skip it.
    skipping: Vec<u8>,
    /// For each move and each symmetry, the mark of that image of the child.
    after: Vec<Vec<u8>>,
}

impl Skips {
    pub fn new(model: &Model) -> Self {
        let moves = model.moves(Mode(0));
        if model.mode_count() > 1 || moves.len() > Moves::BITS as usize {
            return Self::default();
        }
        let identity = Vec::from_iter((0..model.slot_count() as u16).map(Slot));
        let then = |before: &[Slot], step: &Move| {
            let mut after = before.to_vec();
            step.changes
                .iter()
                .for_each(|&(slot, source)| after[slot.index()] = before[source.index()]);
            after
        };
        let sources: Vec<_> = moves.iter().map(|step| then(&identity, step)).collect();
        let numbers: HashMap<_, _> = sources.iter().zip(0..).collect();
        let skip = |first: &Vec<Slot>| {
            let is_needless = |both: Vec<Slot>| both == identity || numbers.contains_key(&both);
            moves
                .iter()
                .enumerate()
                .map(|(number, step)| Moves::from(is_needless(then(first, step))) << number)
                .sum()
        };
        let skips: Vec<Moves> = sources.iter().map(skip).collect();
        let skip_of_image = |sources: &[Slot], symmetry: &Symmetry| {
            let mut image = identity.clone();
            identity.iter().zip(sources).for_each(|(&slot, &source)| {
                image[symmetry.slot(slot).index()] = symmetry.slot(source)
            });
            numbers.get(&image).map_or(0, |&number: &usize| skips[number])
        };
        let of_images = |sources: &Vec<Slot>| {
            Vec::from_iter(
                model.symmetries().elements().iter().map(|it| skip_of_image(sources, it)),
            )
        };
        let of_images: Vec<_> = sources.iter().map(of_images).collect();

        let saving = |skip: Moves| {
            skips.iter().filter(|&&it| it == skip).count() * skip.count_ones() as usize
        };
        let mut marked = Vec::from_iter(BTreeSet::from_iter(skips.iter().copied()));
        marked.sort_by_key(|&skip| Reverse(saving(skip)));
        let marks = |test: &dyn Fn(Moves) -> bool| {
            marked.iter().zip(MARKS).filter(|it| test(*it.0)).map(|it| it.1).sum()
        };
        Self {
            skipping: (0..moves.len())
                .map(|number| marks(&|skip| skip >> number & 1 == 1))
                .collect(),
            after: of_images
                .iter()
                .map(|skips| skips.iter().map(|&own| marks(&|skip| skip == own)).collect())
                .collect(),
        }
    }

    /// The marks of a parent that does not need this move.
    #[inline]
    pub fn skipping(&self, step: usize) -> u8 {
        self.skipping.get(step).copied().unwrap_or(0)
    }

    /// The mark of the image of a child by this move.
    #[inline]
    pub fn after(&self, step: usize, symmetry: usize) -> u8 {
        self.after.get(step).map_or(0, |marks| marks[symmetry])
    }
}
