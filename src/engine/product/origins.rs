//! The cells of a tree as the origins of a search, and the masks that say what a key stands for.
//!
//! A path may begin in any cell of the tree. A path's first moves along the tree change no key, so a search
//! keeps only paths that begin by leaving the tree. A path that has moves to spare stands for all cells that
//! those moves reach, and for smaller depths too. A *mask* has a bit for each cell and depth.

use indexmap::IndexMap;
use serde::Serialize;

use super::moves::{Changes, Moves, Vertex, compose};
use super::pass::{MAX_SPAN, MAX_TREE_CELLS};

/// The most spare moves that a mask's number can express.
const MOST_SPARE: u32 = MAX_SPAN - 1;
/// How many masks a ball has. A byte of each key holds the number of a mask.
pub const MASKS: usize = MAX_TREE_CELLS * MAX_SPAN as usize;

/// A set of cells and depths.
pub type Mask = u64;
/// The masks by their numbers, and then the empty mask.
pub type Masks = [Mask; MASKS + 1];

/// A cell where paths begin.
#[derive(Debug, Clone, Serialize)]
pub struct Origin {
    pub vertex: Vertex,
    /// What the way from the root does to the tiles.
    pub changes: Changes,
    /// By how many moves, 0 or 1, the longest paths from this origin fall short of the depth because of
    /// parity.
    pub lag: u32,
    /// For each direction, whether the move leaves the tree.
    pub exits: Vec<bool>,
}

/// The cells of a tree, the root first.
#[derive(Debug, Clone, Serialize)]
pub struct Origins {
    pub cells: Vec<Origin>,
    pub period: u32,
    /// The moves along the tree between any two cells.
    distances: Vec<Vec<u8>>,
}

impl Origins {
    /// The tree of these `vertices`, each after its parent, whose root has this lag.
    pub fn new(
        moves: &Moves,
        vertices: &[Vertex],
        parents: &[usize],
        (lag, period): (u32, u32),
    ) -> Self {
        let origin = |vertex: Vertex, changes, lag| Origin {
            vertex,
            changes,
            lag,
            exits: vec![true; moves.from(vertex).len()],
        };
        let (mut cells, mut distances) =
            (vec![origin(vertices[0], Changes::new(), lag)], vec![vec![0]]);
        for (&vertex, &index) in vertices.iter().zip(parents).skip(1) {
            let parent = &mut cells[index];
            let mut directions = moves.from(parent.vertex).iter().zip(&mut parent.exits);
            let (step, is_exit) =
                directions.find(|(step, _)| step.to == vertex).expect("a tree's edge is a move");
            *is_exit = false;
            let mut child =
                origin(vertex, compose(&parent.changes, &step.changes), (parent.lag + 1) % period);
            for (back, is_exit) in moves.from(vertex).iter().zip(&mut child.exits) {
                *is_exit = back.to != parent.vertex;
            }
            cells.push(child);
            let own: Vec<_> = distances[index].iter().map(|moves| moves + 1).chain([0]).collect();
            distances.iter_mut().zip(&own).for_each(|(other, &moves)| other.push(moves));
            distances.push(own);
        }
        Self { cells, period, distances }
    }

    /// The members of a subgroup as cells, all at the only vertex. `is_free` marks the subgroup's moves.
    pub fn of_subgroup(moves: &Moves, is_free: &[bool], period: u32) -> Self {
        let free = || moves.from(0).iter().zip(is_free).filter(|it| *it.1).map(|it| &it.0.changes);
        // The members that the free moves reach from `first`, each with its distance.
        let search = |first: &Changes| {
            let (mut members, mut next) = (IndexMap::from([(first.clone(), 0u8)]), 0);
            while let Some((member, &distance)) = members.get_index(next) {
                for longer in Vec::from_iter(free().map(|step| compose(member, step))) {
                    members.entry(longer).or_insert(distance + 1);
                }
                next += 1;
            }
            members
        };
        let members = search(&Changes::new());
        let origin = |(changes, &distance): (&Changes, &u8)| Origin {
            vertex: 0,
            changes: changes.clone(),
            lag: u32::from(distance) % period,
            exits: is_free.iter().map(|is_free| !is_free).collect(),
        };
        let distances = members.keys().map(search);
        let distances = distances.map(|own| members.keys().map(|other| own[other]).collect());
        Self { cells: members.iter().map(origin).collect(), period, distances: distances.collect() }
    }

    /// The moves along the tree between two cells.
    #[inline]
    pub fn distance(&self, from: u8, to: u8) -> u32 {
        self.distances[usize::from(from)][usize::from(to)].into()
    }

    /// Each bit of a mask in a pass of `span` depths: its cell, and how far its depth lies below the last.
    pub fn bits(&self, span: u32) -> impl Iterator<Item = (Mask, u8, u32)> {
        let of_cell = move |(cell, origin): (u8, &Origin)| {
            (origin.lag..span).step_by(self.period as usize).map(move |below| (cell, below))
        };
        let all = (0..).zip(&self.cells).flat_map(of_cell);
        all.enumerate().map(|(bit, (cell, below))| (1 << bit, cell, below))
    }

    /// The mask of a path from `cell` with `spare` moves to spare.
    fn mask(&self, cell: u8, spare: u32, span: u32) -> Mask {
        let reached =
            self.bits(span).filter(|&(_, end, below)| self.distance(cell, end) + below <= spare);
        reached.map(|(bit, ..)| bit).sum()
    }

    /// The masks of a pass of `span` depths.
    pub fn masks(&self, span: u32) -> Masks {
        std::array::from_fn(|number| {
            let (cell, spare) = (number / MAX_SPAN as usize, number as u32 % MAX_SPAN);
            if cell < self.cells.len() { self.mask(cell as u8, spare, span) } else { 0 }
        })
    }

    /// The numbers of masks whose union is the mask of a path from `cell` with `spare` moves to spare. Only
    /// the few paths with very many spare moves need more than one number.
    pub fn mask_numbers(&self, cell: u8, spare: u32, span: u32) -> Vec<u8> {
        let (told, mut covered) = (spare.min(MOST_SPARE), 0);
        let cells = 0..self.cells.len() as u8;
        let mut near: Vec<_> =
            cells.filter(|&other| self.distance(cell, other) <= spare - told).collect();
        near.sort_by_key(|&other| std::cmp::Reverse(self.distance(cell, other)));
        near.retain(|&other| {
            let before = covered;
            covered |= self.mask(other, told, span);
            covered != before
        });
        near.into_iter().map(|other| other * MAX_SPAN as u8 + told as u8).collect()
    }
}
