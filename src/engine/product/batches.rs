//! Following paths from sorted positions, and getting the results in order with little memory.
//!
//! A position is written as the place of each tile. A path only renames places, so positions with a common
//! prefix lead to positions with a common prefix. The results with some prefix therefore come from one
//! stretch of rows for each path. Stretches are cut by longer prefixes until their results fit the cache.
//! Each such *batch* is then made and sorted on its own, in parallel.

use std::ops::Range;

use rayon::prelude::*;

use super::moves::{MAX_SLOTS, RegionSlot};
use super::path::Path;
use crate::engine::simd::vectorised;
use crate::job::{JobError, Stop};

/// The most results of a batch, unless they are all the same position.
pub const BATCH: usize = 1 << 12;
/// About how many jobs the work is cut into for the threads.
const JOBS: usize = 1 << 10;
/// How many places a sort key holds, above the index of its result.
const KEY_PLACES: usize = 5;
const INDEX_BITS: usize = 64 - 8 * KEY_PLACES;

/// A position, and what a search knows about it.
#[derive(Clone, Copy)]
pub struct Row<const WIDTH: usize, T> {
    /// Where each tile is.
    pub places: [RegionSlot; WIDTH],
    pub data: T,
}

/// Sorted rows, and a path to follow from each.
#[derive(Clone, Copy)]
pub struct Source<'a, const WIDTH: usize, T> {
    pub rows: &'a [Row<WIDTH, T>],
    /// The caller's number for the first of these rows, and for the path.
    pub first_row: u32,
    pub path_id: u32,
    pub path: &'a Path,
}

/// Where a path led from a row. Of results with equal places, the least `rank` comes first.
#[derive(Clone, Copy)]
pub struct Reached<const WIDTH: usize> {
    pub places: [RegionSlot; WIDTH],
    pub rank: u64,
}

/// Sources whose results agree in their first `shared` places.
struct Group<'a, const WIDTH: usize, T> {
    sources: Vec<Source<'a, WIDTH, T>>,
    rows: usize,
    shared: usize,
}

/// Calls `visit` with the results of all sources, in sorted batches, and returns the values of `visit` in
/// order. Only the first `compared` places count, and results that agree in those places are in one batch.
/// `rank` gets a source and the index of one of its rows, and gives `None` to leave that result out.
pub fn map_batches<const WIDTH: usize, T: Copy + Sync, U: Send>(
    (sources, compared): (Vec<Source<WIDTH, T>>, usize),
    rank: impl Fn(&Source<WIDTH, T>, usize) -> Option<u64> + Sync,
    visit: impl Fn(&[&Reached<WIDTH>]) -> U + Sync,
    stop: &Stop,
) -> Result<Vec<U>, JobError> {
    let rows = sources.iter().map(|source| source.rows.len()).sum::<usize>();
    let jobs: Vec<_> =
        Group { sources, rows, shared: 0 }.cut(BATCH.max(rows / JOBS), compared).collect();
    let job = |group: Group<WIDTH, T>| {
        let (mut made, mut keys) = (Vec::new(), Vec::new());
        let batch = |batch: Group<WIDTH, T>| {
            stop.check()?;
            made.clear();
            vectorised(
                true,
                #[inline(always)]
                || {
                    for source in &batch.sources {
                        for (index, row) in source.rows.iter().enumerate() {
                            let Some(rank) = rank(source, index) else { continue };
                            made.push(Reached { places: source.path.images(&row.places), rank });
                        }
                    }
                },
            );
            keys.clear();
            keys.extend(0..made.len() as u64);
            sort(&made, &mut keys, batch.shared..compared);
            Ok(visit(&Vec::from_iter(keys.iter().map(|&key| &made[index_of(key)]))))
        };
        group.cut(BATCH, compared).map(batch).collect()
    };
    let done: Result<Vec<Vec<U>>, JobError> =
        jobs.into_par_iter().with_max_len(1).map(job).collect();
    Ok(done?.into_iter().flatten().collect())
}

impl<'a, const WIDTH: usize, T: Copy> Group<'a, WIDTH, T> {
    /// Groups of at most `most` rows, in the order of their results.
    fn cut(self, most: usize, compared: usize) -> impl Iterator<Item = Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            loop {
                let group = stack.pop()?;
                if group.rows <= most || group.shared == compared {
                    return Some(group);
                }
                stack.extend(group.cut_by_next_place(most).into_iter().rev());
            }
        })
    }

    /// Cuts the group by one more place. Small neighbouring groups are joined again, up to `most` rows.
    fn cut_by_next_place(self, most: usize) -> Vec<Self> {
        let level = self.shared;
        let image =
            |source: &Source<WIDTH, T>, row: &Row<WIDTH, T>| source.path.image(row.places[level]);
        let mut ends = self.sources.iter().flat_map(|it| {
            it.rows.first().into_iter().chain(it.rows.last()).map(|row| image(it, row))
        });
        // On a wide board, all results agree at most levels.
        if ends.next().is_none_or(|first| ends.all(|place| place == first)) {
            return vec![Self { shared: level + 1, ..self }];
        }
        let mut by_place: [Vec<Source<WIDTH, T>>; MAX_SLOTS] = std::array::from_fn(|_| Vec::new());
        for mut source in self.sources {
            while let Some(place) = source.rows.first().map(|row| row.places[level]) {
                let length = source.rows.partition_point(|row| row.places[level] == place);
                let (rows, rest) = source.rows.split_at(length);
                by_place[usize::from(source.path.image(place))].push(Source { rows, ..source });
                (source.rows, source.first_row) = (rest, source.first_row + length as u32);
            }
        }
        let mut groups: Vec<Self> = Vec::new();
        for sources in by_place.into_iter().filter(|sources| !sources.is_empty()) {
            let rows = sources.iter().map(|source| source.rows.len()).sum();
            match groups.last_mut().filter(|last| last.rows + rows <= most) {
                Some(last) => {
                    last.sources.extend(sources);
                    (last.rows, last.shared) = (last.rows + rows, level);
                }
                None => groups.push(Self { sources, rows, shared: level + 1 }),
            }
        }
        groups
    }
}

fn index_of(key: u64) -> usize {
    (key % (1 << INDEX_BITS)) as usize
}

/// Sorts the indices of results by the places of some `levels`, a few at a time.
fn sort<const WIDTH: usize>(made: &[Reached<WIDTH>], keys: &mut [u64], levels: Range<usize>) {
    let shared = levels.start;
    if levels.is_empty() {
        return keys.sort_unstable_by_key(|&key| made[index_of(key)].rank);
    }
    let start = shared.min(WIDTH - 8);
    for key in &mut *keys {
        let word = made[index_of(*key)].places[start..].first_chunk().copied().unwrap_or_default();
        let places = u64::from_be_bytes(word) << (8 * (shared - start)) >> INDEX_BITS;
        *key = places << INDEX_BITS | index_of(*key) as u64;
    }
    keys.sort_unstable();
    for ties in keys.chunk_by_mut(|a, b| (a ^ b) >> INDEX_BITS == 0).filter(|ties| ties.len() > 1) {
        let first = &made[index_of(ties[0])].places;
        let agreeing =
            ties[1..].iter().map(|&key| shared_places(first, &made[index_of(key)].places));
        sort(made, ties, agreeing.min().unwrap_or(WIDTH)..levels.end);
    }
}

/// How many of the first tiles are in the same places in `a` and `b`.
#[inline]
pub fn shared_places<const WIDTH: usize>(
    a: &[RegionSlot; WIDTH],
    b: &[RegionSlot; WIDTH],
) -> usize {
    let words = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let differences = words.map(|(a, b)| u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b));
    let first = differences.enumerate().find(|&(_, bits)| bits != 0);
    first.map_or(WIDTH, |(word, bits)| 8 * word + bits.trailing_zeros() as usize / 8)
}
