//! The free moves of a permutation puzzle: a few moves that make a small subgroup, as the rotations of LRX
//! do.
//!
//! The members of the subgroup take the place of a tree's cells, so a key stands for a coset. The heads begin
//! with every member, and so make each coset once for each of its keys. Only the least of those keys is
//! counted, just as only the least image is. The first tile of a key tells which key is least, since no
//! member but the identity leaves a tile where it was.

use std::collections::BTreeSet;

use crate::puzzle::{Mode, Model, Slot, Symmetry, compose};

/// The most images that a key may have, since a set of them is a `u128`.
pub const MAX_IMAGES: usize = 127;
/// A subgroup pays for its extra heads only if at least one in this many moves is a member.
const MOVES_PER_FREE_MOVE: usize = 4;
/// With fewer slots, symmetry may not reach even the first tile.
const LEAST_SLOTS: usize = 8;

/// The powers of one move.
pub struct Subgroup {
    /// How many members there are.
    pub order: usize,
    /// For each move, whether it is a member.
    pub is_free: Vec<bool>,
}

/// For each slot, the slot whose tile it takes.
type Sources = Vec<u16>;

impl Subgroup {
    /// The subgroup of at most `most` members that has the most moves, if any is worth having.
    pub fn of(model: &Model, most: usize) -> Option<Self> {
        if model.blank().is_some() || model.is_directed() {
            return None;
        }
        let (moves, symmetries) = (model.moves(Mode(0)), model.symmetries().elements());
        let moving: BTreeSet<_> = model.changes().flatten().map(|&(slot, _)| slot).collect();
        let moves: Vec<_> = moves.iter().map(|step| step.sources(model.slot_count())).collect();
        let most = most.min(MAX_IMAGES / symmetries.len());
        let of_move = |step: &Sources| {
            let members = powers(step, &moving, most)?;
            let is_free: Vec<_> = moves.iter().map(|other| members.contains(other)).collect();
            let is_kept = symmetries.iter().all(|it| members.contains(&conjugate(step, it)));
            is_kept.then_some(Self { order: members.len(), is_free })
        };
        let best = moves.iter().filter_map(of_move).max_by_key(Self::free_moves)?;
        (moving.len() >= LEAST_SLOTS && MOVES_PER_FREE_MOVE * best.free_moves() >= moves.len())
            .then_some(best)
    }

    fn free_moves(&self) -> usize {
        self.is_free.iter().filter(|&&is_free| is_free).count()
    }
}

/// All powers of a move; `None` if there are more than `most`, or if a power moves only some of the `moving`
/// slots.
fn powers(step: &Sources, moving: &BTreeSet<Slot>, most: usize) -> Option<Vec<Sources>> {
    let mut powers = vec![step.clone()];
    while let Some(last) = powers.last().filter(|_| powers.len() <= most) {
        match moving.iter().filter(|&&slot| last[slot.index()] == slot.0).count() {
            0 => powers.push(compose(last, step)),
            unmoved => return (unmoved == moving.len()).then_some(powers),
        }
    }
    None
}

/// The image of a move under a symmetry.
fn conjugate(step: &Sources, symmetry: &Symmetry) -> Sources {
    let mut image = step.clone();
    for (slot, &source) in (0..).map(Slot).zip(step) {
        image[symmetry.slot(slot).index()] = symmetry.slot(Slot(source)).0;
    }
    image
}
