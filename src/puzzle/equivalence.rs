//! Recognising one puzzle in another numbering.
//!
//! A puzzle's *outline* is a square matrix that no numbering changes, but for the order of its rows
//! and columns. On a board it holds the distances between the cells. In a permutation puzzle it holds
//! the order of each product of two moves. A backtracking search matches the rows of two outlines.
//!
//! Matched cells are the same graph. Matched moves are the same puzzle only if the match extends
//! to the groups, which it does if doing each pair of moves together gives a group no larger than
//! either. So a match is a proof, however the pieces are described: by stickers, or by twists.

use std::collections::{BTreeSet, HashMap};

use super::permutation::group_order;
use super::{Cell, Kind, PermutationPuzzle, Puzzle, distances, orbit_names, orbit_of};

/// The search gives up after comparing this many rows, and the puzzles then count as different.
const MAX_STEPS: usize = 1 << 18;
/// What a test of the groups counts for, in steps of the search.
const STEPS_PER_TEST: usize = 1 << 9;

type Matrix = Vec<Vec<u64>>;

/// What decides the layers of a puzzle of distinct pieces.
pub enum Outline {
    /// The neighbours of each cell that a lone blank can reach, and the cell that it starts in.
    Board { neighbours: Vec<Vec<usize>>, start: usize },
    /// The distinct moves, and the order of their group.
    Group { moves: Vec<Vec<u16>>, order: u128 },
}

impl Outline {
    /// The outline of `puzzle`, if the puzzle is of a kind that can be recognised.
    pub fn of(puzzle: &Puzzle) -> Option<Self> {
        match puzzle.kind() {
            // Another description of the pieces may have other symmetries.
            _ if puzzle.classes().is_some() || puzzle.max_depth().is_some() => None,
            Kind::Permutation(permutation) => Self::of_group(permutation),
            Kind::Sliding(sliding) => {
                let [start] = &sliding.starts()[..] else { return None };
                let cells = sliding.free_cells();
                let labels: BTreeSet<_> = cells.iter().map(|cell| start[cell.index()]).collect();
                let rays = sliding.rays();
                if labels.len() < cells.len() || rays.iter().flatten().any(|ray| ray.len() > 1) {
                    return None;
                }
                let blank = cells.iter().find(|cell| start[cell.index()].index() == 0)?;
                let number = |cell: &Cell| cells.binary_search(cell).ok();
                let around =
                    |it: &Cell| rays[it.index()].iter().flatten().filter_map(number).collect();
                let neighbours = cells.iter().map(around).collect();
                Some(Self::Board { neighbours, start: number(blank)? })
            }
        }
    }

    /// Identical pieces are allowed where the moves keep them together, as they do the sides of a
    /// centre whose twist does not matter. Each such block of slots then acts as one.
    fn of_group(puzzle: &PermutationPuzzle) -> Option<Self> {
        if puzzle.sets().iter().any(|set| !set.illegal.is_empty()) || puzzle.starts().len() > 1 {
            return None;
        }
        let (labels, _) = puzzle.labels();
        let sources = |slot: usize| puzzle.moves().iter().map(move |it| it.sources[slot].into());
        let orbits = orbit_names(labels.len(), |slot| orbit_of(slot, sources));
        let mut numbers = HashMap::new();
        let mut block_of = |slot: usize| {
            let next = numbers.len() as u16;
            *numbers.entry((orbits[slot], labels[slot])).or_insert(next)
        };
        let blocks: Vec<u16> = (0..labels.len()).map(&mut block_of).collect();
        let mut moves = BTreeSet::new();
        for each in puzzle.moves() {
            let mut on_blocks = vec![None; numbers.len()];
            for (&block, &source) in blocks.iter().zip(&each.sources) {
                let source = blocks[usize::from(source)];
                if *on_blocks[usize::from(block)].get_or_insert(source) != source {
                    return None;
                }
            }
            moves.insert(on_blocks.into_iter().collect::<Option<Vec<u16>>>()?);
        }
        moves.retain(|each| !each.iter().copied().eq(0..each.len() as u16));
        let moves = Vec::from_iter(moves);
        Some(Self::Group { order: order_of_group(moves.clone())?, moves })
    }

    /// The order of the group, if the outline is of a permutation puzzle.
    pub fn group_order(&self) -> Option<u128> {
        self.size().1
    }

    /// Whether `puzzle` is proved to have the same layers as this outline's puzzle.
    pub fn fits(&self, puzzle: &Puzzle) -> bool {
        // Counting the moves spares most puzzles the order of their group.
        let may_fit = match (self, puzzle.kind()) {
            (Self::Group { moves, .. }, Kind::Permutation(it)) => it.moves().len() == moves.len(),
            (Self::Board { .. }, Kind::Sliding(_)) => true,
            _ => false,
        };
        let other = may_fit.then(|| Self::of(puzzle)).flatten();
        other.is_some_and(|other| self.size() == other.size() && self.matches(&other))
    }

    fn matches(&self, other: &Self) -> bool {
        let extends = |images: &[usize]| match (self, other) {
            (Self::Group { moves, order }, Self::Group { moves: others, .. }) => {
                let together = |(own, &image): (&Vec<u16>, &usize)| {
                    let after = others[image].iter().map(|slot| slot + own.len() as u16);
                    own.iter().copied().chain(after).collect::<Vec<_>>()
                };
                order_of_group(moves.iter().zip(images).map(together).collect()) == Some(*order)
            }
            _ => true,
        };
        Matching::new([self.matrix(), other.matrix()]).complete(&extends)
    }

    /// The number of rows of the matrix, and the order of the group.
    fn size(&self) -> (usize, Option<u128>) {
        match self {
            Self::Board { neighbours, .. } => (neighbours.len(), None),
            Self::Group { moves, order } => (moves.len(), Some(*order)),
        }
    }

    fn matrix(&self) -> Matrix {
        match self {
            Self::Board { neighbours, start } => {
                let entry = |distance: Option<u32>| distance.map_or(u64::MAX, u64::from);
                let row = |cell| distances(neighbours, &[cell]).into_iter().map(entry).collect();
                let mut rows: Matrix = (0..neighbours.len()).map(row).collect();
                rows[*start][*start] = u64::MAX;
                rows
            }
            Self::Group { moves, .. } => {
                let row =
                    |one: &Vec<u16>| moves.iter().map(|it| order_of_product(one, it)).collect();
                moves.iter().map(row).collect()
            }
        }
    }
}

/// A search for an order of the second matrix's rows and columns that gives the first.
struct Matching {
    matrices: [Matrix; 2],
    /// Each row's entries in order, which its image must share.
    sorted: [Matrix; 2],
    /// The images of the first rows.
    images: Vec<usize>,
    steps: usize,
}

impl Matching {
    fn new(matrices: [Matrix; 2]) -> Self {
        let mut sorted = matrices.clone();
        sorted.iter_mut().flatten().for_each(|row| row.sort_unstable());
        Self { matrices, sorted, images: Vec::new(), steps: 0 }
    }

    /// Whether the remaining rows have images that `accept` takes.
    fn complete(&mut self, accept: &impl Fn(&[usize]) -> bool) -> bool {
        let (row, rows) = (self.images.len(), self.matrices[0].len());
        if row == rows {
            self.steps += STEPS_PER_TEST;
            return accept(&self.images);
        }
        (0..rows).any(|image| {
            self.steps += 1;
            let [own, other] = [&self.matrices[0][row], &self.matrices[1][image]];
            let agrees =
                |(column, &its): (usize, &usize)| its != image && own[column] == other[its];
            let is_alike = || self.sorted[0][row] == self.sorted[1][image];
            if self.steps > MAX_STEPS || !is_alike() || !self.images.iter().enumerate().all(agrees)
            {
                return false;
            }
            self.images.push(image);
            let is_found = self.complete(accept);
            self.images.pop();
            is_found
        })
    }
}

fn order_of_group(moves: Vec<Vec<u16>>) -> Option<u128> {
    group_order(&vec![1; moves.first().map_or(0, Vec::len)], moves)
}

/// The least common multiple of the product's cycles. An order past 2^64 is only a poorer filter.
fn order_of_product(first: &[u16], second: &[u16]) -> u64 {
    let (mut order, mut is_seen) = (1_u64, vec![false; first.len()]);
    for start in 0..first.len() {
        let (mut slot, mut length) = (start, 0);
        while !std::mem::replace(&mut is_seen[slot], true) {
            (slot, length) = (first[usize::from(second[slot])].into(), length + 1);
        }
        let factor = (1..=length).find(|factor| (order % length * factor).is_multiple_of(length));
        order = order.saturating_mul(factor.unwrap_or(1));
    }
    order
}
