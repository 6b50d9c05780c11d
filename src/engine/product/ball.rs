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

    fn after_move(&self, to: Spot) -> Self {
        let from = self.blank();
        let mut places = self.places.map(|place| if place == to { from } else { place });
        places[0] = to;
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

    /// Adds the part of the next layer whose blank is in a `wanted` spot. `path` gives the path of
    /// a row after a move to a spot.
    pub fn grow(
        &mut self,
        wanted: impl Fn(Spot) -> bool + Sync,
        path: impl Fn(&Row<WIDTH>, Spot) -> Path + Sync,
    ) -> Result<(), JobError> {
        let Self { region, stop, radius, rows, others } = self;
        others.par_iter_mut().enumerate().with_max_len(1).try_for_each(|(to, arrivals)| {
            let to = to as Spot;
            if !wanted(to) {
                *arrivals = Vec::new();
                return Ok(());
            }
            let parents = || {
                let near = region.neighbours(to).iter().flat_map(|&from| &rows[usize::from(from)]);
                near.filter(|row| row.depth == *radius && row.came_from != to)
            };
            arrivals.reserve_exact(parents().count());
            parents()
                .for_each(|row| arrivals.push(Row { path: path(row, to), ..row.after_move(to) }));
            arrivals.sort_unstable_by(Row::compare);
            arrivals.dedup_by(|later, first| later.places == first.places);
            stop.check()
        })?;
        mem::swap(rows, others);
        *radius += 1;
        Ok(())
    }

    pub fn into_rows(self) -> Vec<Vec<Row<WIDTH>>> {
        self.rows
    }
}
