//! A small breadth-first search in memory, which keeps its positions sorted.

use std::cmp::Ordering;
use std::mem;

use rayon::prelude::*;

use super::openings::Path;
use super::region::{Region, Spot};
use crate::job::{JobError, Stop};

/// A position, and how the search got to it.
#[derive(Clone, Copy)]
pub struct Row<const WIDTH: usize> {
    /// Where each tile is, the blank first.
    pub places: [Spot; WIDTH],
    /// Of two ways to one position the search keeps the shorter, then the one with the lesser
    /// `head`, then the one with the lesser `path`.
    pub head: u32,
    pub path: Path,
    pub depth: u8,
    came_from: Spot,
}

impl<const WIDTH: usize> Row<WIDTH> {
    pub fn blank(&self) -> Spot {
        self.places[0]
    }

    /// Which tile is in a spot. A sum, unlike a search, has no branch to mispredict.
    #[inline(always)]
    fn tile_in(&self, spot: Spot) -> usize {
        let if_there = |(tile, &place): (usize, &Spot)| if place == spot { tile as u8 } else { 0 };
        self.places.iter().enumerate().map(if_there).fold(0, u8::wrapping_add).into()
    }

    #[inline(always)]
    fn after_move(&self, to: Spot) -> Self {
        let from = self.blank();
        let swap = |place| if place == to || place == from { place ^ to ^ from } else { place };
        let places = self.places.map(swap);
        Self { places, depth: self.depth + 1, came_from: from, ..*self }
    }

    /// How many of the first tiles are in the same places in both.
    #[inline]
    pub fn shared_places(&self, other: &Self) -> usize {
        let words = self.places.as_chunks().0.iter().zip(other.places.as_chunks().0);
        let differences =
            words.map(|(ours, theirs)| u64::from_le_bytes(*ours) ^ u64::from_le_bytes(*theirs));
        let first = differences.enumerate().find(|&(_, bits)| bits != 0);
        first.map_or(WIDTH, |(word, bits)| 8 * word + bits.trailing_zeros() as usize / 8)
    }

    #[inline]
    fn compare(&self, other: &Self) -> Ordering {
        for (ours, theirs) in self.places.as_chunks().0.iter().zip(other.places.as_chunks().0) {
            let (ours, theirs) = (u128::from_be_bytes(*ours), u128::from_be_bytes(*theirs));
            if ours != theirs {
                return ours.cmp(&theirs);
            }
        }
        (self.depth, self.head, self.path).cmp(&(other.depth, other.head, other.path))
    }
}

/// The direction of a move, and that of the move that undoes it.
#[derive(Clone, Copy)]
pub struct Directions {
    pub there: usize,
    pub back: usize,
}

/// The positions within some number of moves of one.
pub struct Ball<'a, const WIDTH: usize> {
    region: &'a Region,
    stop: &'a Stop,
    pub radius: u8,
    /// For each spot of the blank, those of depth `radius`, `radius - 2`, and so on, sorted by
    /// their places.
    pub rows: Vec<Vec<Row<WIDTH>>>,
    /// The rest.
    others: Vec<Vec<Row<WIDTH>>>,
}

impl<'a, const WIDTH: usize> Ball<'a, WIDTH> {
    /// The ball of radius 0 around the position with tile `i` in `homes[i]`; tile 0 is the blank.
    pub fn new(region: &'a Region, homes: &[Spot], stop: &'a Stop) -> Self {
        // A region that leaves room for padding has no spot with this number.
        let mut places = [Spot::MAX; WIDTH];
        places[..homes.len()].copy_from_slice(homes);
        let centre = Row { places, head: 0, path: Path::default(), depth: 0, came_from: places[0] };
        let others = vec![Vec::new(); region.len()];
        let mut rows = others.clone();
        rows[usize::from(homes[0])].push(centre);
        Self { region, stop, radius: 0, rows, others }
    }

    /// Adds the part of the next layer whose blank is in a `wanted` spot. `path` gives a row's
    /// path after a move.
    pub fn grow(
        &mut self,
        wanted: impl Fn(Spot) -> bool + Sync,
        path: impl Fn(Path, Directions) -> Path + Sync,
    ) -> Result<(), JobError> {
        let (radius, Self { region, stop, rows, others, .. }) = (self.radius, &mut *self);
        others.par_iter_mut().enumerate().with_max_len(1).try_for_each(|(to, arrivals)| {
            let to = to as Spot;
            if !wanted(to) {
                *arrivals = Vec::new();
                return Ok(());
            }
            let parents = |from: Spot| {
                let all = rows[usize::from(from)].iter();
                all.filter(move |row| row.depth == radius && row.came_from != to)
            };
            let near = region.neighbours(to);
            arrivals.reserve_exact(near.iter().map(|&from| parents(from).count()).sum());
            for &from in near {
                let directions = Directions {
                    there: region.direction(from, to),
                    back: region.direction(to, from),
                };
                let child = |row: &Row<WIDTH>| Row {
                    path: path(row.path, directions),
                    ..row.after_move(to)
                };
                append_by_tile(arrivals, parents(from), to, child);
            }
            arrivals.sort_by(Row::compare);
            arrivals.dedup_by(|later, first| later.places == first.places);
            stop.check()
        })?;
        mem::swap(rows, others);
        self.radius += 1;
        Ok(())
    }

    pub fn into_rows(self) -> Vec<Vec<Row<WIDTH>>> {
        self.rows
    }
}

/// Appends the children of sorted parents, those together that move the same tile out of `spot`.
/// Each such group is sorted too, so a stable sort has only to merge a few dozen runs.
fn append_by_tile<'a, const WIDTH: usize>(
    rows: &mut Vec<Row<WIDTH>>,
    parents: impl Iterator<Item = &'a Row<WIDTH>> + Clone,
    spot: Spot,
    child: impl Fn(&Row<WIDTH>) -> Row<WIDTH>,
) {
    let Some(&any) = parents.clone().next() else { return };
    let mut next = [0; WIDTH];
    parents.clone().for_each(|parent| next[parent.tile_in(spot)] += 1);
    let mut end = rows.len();
    for start in &mut next {
        end += mem::replace(start, end);
    }
    rows.resize(end, any);
    for parent in parents {
        let next = &mut next[parent.tile_in(spot)];
        rows[*next] = child(parent);
        *next += 1;
    }
}
