//! The moves of a region, and which may follow which.

use std::collections::{HashSet, VecDeque};

use serde::Serialize;

use crate::job::{JobError, Stop};

/// A slot, by its number within a region.
pub type RegionSlot = u8;
/// A mode, by its number within a region: the blank's cell, or the cells of several.
pub type Vertex = u16;
/// A tile, by the slot where it starts.
pub type RegionTile = u8;
/// Each slot whose tile is displaced, and the slot where that tile ends up. Blanks are left out, so
/// that they need not be told apart.
pub type Changes = Vec<(RegionSlot, RegionSlot)>;

/// The distance of a vertex that no path reaches.
pub const FAR: u32 = u32::MAX / 2;
/// The most slots of a region.
pub const MAX_SLOTS: usize = 256;
/// Each slot in its own place.
const IDENTITY: [RegionSlot; MAX_SLOTS] = {
    let (mut slots, mut slot) = ([0; MAX_SLOTS], 0);
    while slot < MAX_SLOTS {
        slots[slot] = slot as RegionSlot;
        slot += 1;
    }
    slots
};

/// One move. Its *direction* is its index among the moves from its vertex.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RegionMove {
    pub to: Vertex,
    pub changes: Changes,
    /// The move's direction when it is made backwards, from `to`.
    #[serde(skip)]
    pub back: usize,
    /// For each direction from `to`, whether a shortest path may continue in that direction. A path may not
    /// if the two moves cancel, or equal a single move.
    #[serde(skip)]
    pub allows: Vec<bool>,
    /// The directions in which a counted walk may continue; `None` means the directions of `allows`.
    #[serde(skip)]
    in_order: Option<Vec<bool>>,
    /// The direction that a counted walk may not take, if there is just one. A swap bars only the way back.
    #[serde(skip)]
    pub only_barred: Option<u16>,
}

impl RegionMove {
    fn new(to: Vertex, changes: Changes, back: usize, allows: Vec<bool>) -> Self {
        let mut barred = (0..).zip(&allows).filter(|(_, allows)| !**allows);
        let only_barred = barred.next().filter(|_| barred.next().is_none()).map(|first| first.0);
        Self { to, changes, back, allows, in_order: None, only_barred }
    }

    /// For each direction from `to`, whether a counted walk may continue in that direction.
    pub fn walks_on(&self) -> &[bool] {
        self.in_order.as_ref().unwrap_or(&self.allows)
    }
}

/// Where `changes` take the tile in `slot`.
pub fn image(changes: &[(RegionSlot, RegionSlot)], slot: RegionSlot) -> RegionSlot {
    changes.iter().find(|&&(source, _)| source == slot).map_or(slot, |&(_, place)| place)
}

/// What `first` and then `second` do, in the order of sources.
pub fn compose(first: &[(RegionSlot, RegionSlot)], second: &[(RegionSlot, RegionSlot)]) -> Changes {
    let (mut places, mut is_filled) = (IDENTITY, [false; MAX_SLOTS]);
    second.iter().for_each(|&(source, place)| places[usize::from(source)] = place);
    first.iter().for_each(|&(_, place)| is_filled[usize::from(place)] = true);
    let mut changes = Changes::with_capacity((first.len() + second.len()).min(MAX_SLOTS));
    changes.extend(first.iter().map(|&(source, place)| (source, places[usize::from(place)])));
    changes.extend(second.iter().filter(|(source, _)| !is_filled[usize::from(*source)]));
    changes.retain(|(source, place)| source != place);
    changes.sort_unstable();
    changes
}

/// What the paths of zero or one move from some vertex do.
///
/// A dense graph has millions of pairs of moves to compare with these paths. A hash that needs no product
/// rules out nearly all pairs, and the rest are compared in full.
struct ShortPaths {
    changes: HashSet<Changes>,
    is_end: Vec<bool>,
    /// Whether some short path has this hash, indexed by the hash's top bits.
    has_hash: Vec<bool>,
}

impl ShortPaths {
    fn new(from: Vertex, moves: &[(Vertex, Changes)], vertices: usize) -> Self {
        let mut paths = Self {
            changes: HashSet::new(),
            is_end: vec![false; vertices],
            has_hash: vec![false; 128 * moves.len().next_power_of_two()],
        };
        for (to, changes) in moves.iter().chain([&(from, Changes::new())]) {
            let entry = paths.entry(added_hash(&IDENTITY, changes));
            (paths.is_end[usize::from(*to)], paths.has_hash[entry]) = (true, true);
            paths.changes.insert(compose(changes, &[]));
        }
        paths
    }

    fn entry(&self, hash: u64) -> usize {
        (hash >> (u64::BITS - self.has_hash.len().ilog2())) as usize
    }

    /// For each of the `next` moves, whether `first` and then that move do what no short path does.
    fn allowed_after(&self, first: &Changes, next: &[(Vertex, Changes)]) -> Vec<bool> {
        let (hash, mut tiles) = (added_hash(&IDENTITY, first), IDENTITY);
        first.iter().for_each(|&(source, place)| tiles[usize::from(place)] = source);
        let is_short = |(end, second): &(Vertex, Changes)| {
            self.is_end[usize::from(*end)]
                && self.has_hash[self.entry(hash.wrapping_add(added_hash(&tiles, second)))]
                && self.changes.contains(&compose(first, second))
        };
        next.iter().map(|second| !is_short(second)).collect()
    }
}

/// What `changes` add to the hash of the position with these `tiles`. That hash is a sum with a term
/// for each tile and its slot.
fn added_hash(tiles: &[RegionTile; MAX_SLOTS], changes: &[(RegionSlot, RegionSlot)]) -> u64 {
    let term = |tile: RegionTile, slot: RegionSlot| {
        let mixed = (u64::from(tile) << 8 | u64::from(slot)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed.wrapping_mul(mixed >> 32)
    };
    changes.iter().fold(0, |sum: u64, &(source, place)| {
        let tile = tiles[usize::from(source)];
        sum.wrapping_add(term(tile, place)).wrapping_sub(term(tile, source))
    })
}

/// The moves from each vertex.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Moves {
    by_vertex: Vec<Vec<RegionMove>>,
    /// The vertex and the direction of each move that leads to a vertex, by its [`RegionMove::back`].
    #[serde(skip)]
    arrivals: Vec<Vec<(Vertex, usize)>>,
}

impl Moves {
    /// `lists` has the end and the changes of each move, by the vertex that the move starts from.
    pub fn new(lists: &[Vec<(Vertex, Changes)>], stop: &Stop) -> Result<Self, JobError> {
        let mut arrivals = vec![Vec::new(); lists.len()];
        let moves_from = |(from, list): (usize, &Vec<(Vertex, Changes)>)| {
            stop.check()?;
            let short = ShortPaths::new(from as Vertex, list, lists.len());
            let made = list.iter().enumerate().map(|(direction, (to, changes))| {
                let arrivals: &mut Vec<_> = &mut arrivals[usize::from(*to)];
                arrivals.push((from as Vertex, direction));
                let allows = short.allowed_after(changes, &lists[usize::from(*to)]);
                RegionMove::new(*to, changes.clone(), arrivals.len() - 1, allows)
            });
            Ok(made.collect())
        };
        let by_vertex =
            lists.iter().enumerate().map(moves_from).collect::<Result<_, JobError>>()?;
        Ok(Self { by_vertex, arrivals })
    }

    /// Lets counted walks make two moves that share no slot in only one order. Several blanks would
    /// otherwise have far more walks than positions.
    pub fn order_independent_moves(&mut self) {
        let slots =
            |each: &RegionMove| Vec::from_iter(each.changes.iter().flat_map(|&(a, b)| [a, b]));
        for (vertex, direction) in self.arrivals.concat() {
            let first = &self.from(vertex)[direction];
            let own = slots(first);
            let is_in_order = |(second, &allows): (&RegionMove, &bool)| {
                let other = slots(second);
                allows
                    && (own.iter().min() < other.iter().min()
                        || other.iter().any(|it| own.contains(it)))
            };
            let in_order = self.from(first.to).iter().zip(&first.allows).map(is_in_order).collect();
            let first = &mut self.by_vertex[usize::from(vertex)][direction];
            (first.in_order, first.only_barred) = (Some(in_order), None);
        }
    }

    /// These moves, made backwards.
    pub fn reversed(&self) -> Self {
        let backwards = |&(from, direction): &(Vertex, usize)| {
            let changes = self.from(from)[direction].changes.iter().map(|&(a, b)| (b, a));
            let allows = self.arriving(from).map(|(_, before)| before.allows[direction]);
            RegionMove::new(from, changes.collect(), direction, allows.collect())
        };
        let arrivals =
            |moves: &Vec<RegionMove>| moves.iter().map(|each| (each.to, each.back)).collect();
        Self {
            by_vertex: self
                .arrivals
                .iter()
                .map(|all| all.iter().map(backwards).collect())
                .collect(),
            arrivals: self.by_vertex.iter().map(arrivals).collect(),
        }
    }

    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vertex> + use<> {
        (0..self.by_vertex.len()).map(|index| index as Vertex)
    }

    pub fn from(&self, vertex: Vertex) -> &[RegionMove] {
        &self.by_vertex[usize::from(vertex)]
    }

    /// The moves that lead to a vertex, each with the vertex and the direction that it comes from.
    pub fn arriving(&self, to: Vertex) -> impl Iterator<Item = ((Vertex, usize), &RegionMove)> {
        let arrivals = self.arrivals[usize::from(to)].iter();
        arrivals.map(|&(from, direction)| ((from, direction), &self.from(from)[direction]))
    }

    /// The move that leads to a vertex and has this [`RegionMove::back`].
    #[inline]
    pub fn arrival(&self, to: Vertex, back: usize) -> &RegionMove {
        let (from, direction) = self.arrivals[usize::from(to)][back];
        &self.from(from)[direction]
    }

    /// The most moves from one vertex, forwards or backwards.
    pub fn degree(&self) -> usize {
        let degrees = self.by_vertex.iter().map(Vec::len).chain(self.arrivals.iter().map(Vec::len));
        degrees.max().unwrap_or(0)
    }

    /// The fewest moves from any of `starts` to each vertex, or [`FAR`].
    pub fn distances(&self, starts: impl IntoIterator<Item = Vertex>) -> Vec<u32> {
        let mut distances = vec![FAR; self.by_vertex.len()];
        let mut queue: VecDeque<_> = starts.into_iter().map(|start| (start, 0)).collect();
        while let Some((vertex, distance)) = queue.pop_front() {
            if distance < distances[usize::from(vertex)] {
                distances[usize::from(vertex)] = distance;
                queue.extend(self.from(vertex).iter().map(|each| (each.to, distance + 1)));
            }
        }
        distances
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_bars_those_that_undo_it_or_that_one_move_stands_for() {
        let mut random = fastrand::Rng::with_seed(2);
        let as_changes = |places: &Vec<RegionSlot>| {
            (0, (0..).zip(places.iter().copied()).filter(|(a, b)| a != b).collect::<Changes>())
        };
        let mut orders = vec![vec![0, 1, 2, 3, 4]; 40];
        orders.iter_mut().for_each(|order| random.shuffle(order));
        let moves = Moves::new(&[orders.iter().map(as_changes).collect()], &Stop::new()).unwrap();
        for (first, made) in orders.iter().zip(moves.from(0)) {
            let allows = |second: &Vec<RegionSlot>| {
                let both: Vec<_> = first.iter().map(|&place| second[usize::from(place)]).collect();
                !both.is_sorted() && !orders.contains(&both)
            };
            assert_eq!(made.allows, orders.iter().map(allows).collect::<Vec<_>>());
        }
    }
}
