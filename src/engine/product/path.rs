//! Short paths of the blank, and what they do to the tiles.

use super::moves::{Changes, Moves, RegionSlot, Vertex, compose, image};

/// The most moves of a path that are kept.
pub const MAX_MOVES: u32 = 5;

/// The directions of the first moves of a path, as many as fit. Paths of one length compare as
/// words.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Directions(pub u16);

/// The bits of the directions that a tail keeps while it grows.
pub const TAG_BITS: u32 = 7;

impl Directions {
    /// The first few directions, in seven bits.
    #[inline]
    pub fn tag(self) -> u8 {
        (self.0 >> (u16::BITS - TAG_BITS)) as u8
    }

    #[inline]
    pub fn of_tag(tag: u8) -> Self {
        Self(u16::from(tag) << (u16::BITS - TAG_BITS))
    }
}

/// How many bits each direction takes in [`Directions`].
#[derive(Clone, Copy)]
pub struct DirectionBits(u32);

impl DirectionBits {
    pub fn of(moves: &Moves) -> Self {
        Self(moves.degree().next_power_of_two().ilog2().max(1))
    }

    /// How many directions are known of a tail that has just grown by a `period` of moves.
    pub fn moves(self, period: u32) -> u32 {
        (u16::BITS / self.0).min(period + TAG_BITS / self.0)
    }

    /// `rest`, with one more move before the first.
    #[inline]
    pub fn prepend(self, direction: usize, rest: Directions) -> Directions {
        Directions(rest.0 >> self.0 | (direction as u16) << (u16::BITS - self.0))
    }

    /// The direction of move number `index`.
    #[inline]
    pub fn get(self, directions: Directions, index: u32) -> usize {
        usize::from(directions.0 << (self.0 * index) >> (u16::BITS - self.0))
    }
}

/// A walk of the blank.
#[derive(Clone)]
pub struct Path {
    pub from: Vertex,
    pub to: Vertex,
    /// The direction of each move, and its direction backwards.
    pub moves: Vec<(usize, usize)>,
    changes: Changes,
}

impl Path {
    /// The path of no moves.
    pub fn empty(vertex: Vertex) -> Self {
        Self { from: vertex, to: vertex, moves: Vec::new(), changes: Changes::new() }
    }

    /// The path that goes on in this direction, unless its last move does not allow that.
    pub fn then(&self, moves: &Moves, direction: usize) -> Option<Self> {
        let last = self.moves.last().map(|&(_, back)| moves.arrival(self.to, back));
        last.is_none_or(|last| last.allows[direction]).then(|| {
            let next = &moves.from(self.to)[direction];
            Self {
                from: self.from,
                to: next.to,
                moves: [&self.moves[..], &[(direction, next.back)]].concat(),
                changes: compose(&self.changes, &next.changes),
            }
        })
    }

    /// Where the tile in `slot` ends up.
    pub fn image(&self, slot: RegionSlot) -> RegionSlot {
        image(&self.changes, slot)
    }

    /// [`Path::image`] of many slots, in a form that the compiler turns into vector code.
    #[inline(always)]
    pub fn images<const WIDTH: usize>(&self, slots: &[RegionSlot; WIDTH]) -> [RegionSlot; WIDTH] {
        let mut images = *slots;
        for &(source, place) in &self.changes {
            for (image, &slot) in images.iter_mut().zip(slots) {
                *image ^= if slot == source { source ^ place } else { 0 };
            }
        }
        images
    }
}

/// The paths of `length` moves, from 0 to 2, that lead to a vertex from a vertex that `is_wanted`.
pub fn paths_to(
    moves: &Moves,
    to: Vertex,
    length: u32,
    is_wanted: impl Fn(Vertex) -> bool,
) -> Vec<Path> {
    let mut paths = Vec::new();
    let mut add = |from: Vertex, directions: &[usize]| {
        if is_wanted(from) {
            let then = |path: Path, &next| path.then(moves, next);
            paths.extend(directions.iter().try_fold(Path::empty(from), then));
        }
    };
    match length {
        0 => add(to, &[]),
        1 => moves.arriving(to).for_each(|((from, last), _)| add(from, &[last])),
        _ => {
            for ((before, last), _) in moves.arriving(to) {
                moves.arriving(before).for_each(|((from, first), _)| add(from, &[first, last]));
            }
        }
    }
    paths
}
