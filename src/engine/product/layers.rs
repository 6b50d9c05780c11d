//! The search for tails, backwards from the end, a whole leaf at a time.
//!
//! A path only renames sources, so it takes all tails of a leaf to one other leaf, and renames their nibbles
//! alike. Only leaves are therefore sorted by their places. A leaf's tails stay 64-bit words. One shuffle
//! renames a tail, and one numeric sort merges the tails.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::batches::{Reached, Row, Source, map_batches, shared_places};
use super::encoding::{FREE_CELLS, KEY_CELLS, OPENING_SHIFT, nibble_shift, rename_all};
use super::moves::{MAX_SLOTS, Moves, RegionSlot, Vertex};
use super::path::{DirectionBits, Directions, Path, TAG_BITS, paths_to};
use super::region::Region;
use crate::job::{JobError, Stop};

/// A leaf with more records than this is sorted by all threads.
const MANY_RECORDS: usize = 1 << 20;

/// Leaves in order, with their tails.
#[derive(Default, Clone)]
pub struct Leaves<const WIDTH: usize> {
    /// A row for each leaf. The places are the sources of the fixed levels, and then the free slots in order.
    /// The data is where the leaf's records start and end.
    pub rows: Vec<Row<WIDTH, [u32; 2]>>,
    /// For each tail its nibbles, and above them a tag of seven bits.
    pub records: Vec<u64>,
}

/// The tag of a tail, from the directions of its first moves. `None` if no shortest path begins with those
/// moves.
type Tag<'a> = &'a (dyn Fn(Directions) -> Option<u8> + Sync);

/// The tails of each length so far. Their tags are the directions of their first moves.
pub struct Layers<'a, const WIDTH: usize> {
    backwards: &'a Moves,
    period: u32,
    /// How many levels are fixed at a leaf, and how many lie below.
    levels: (usize, usize),
    vectors: bool,
    stop: &'a Stop,
    /// For each length, the leaves of each vertex.
    layers: Vec<Vec<Leaves<WIDTH>>>,
}

impl<'a, const WIDTH: usize> Layers<'a, WIDTH> {
    /// The empty tail, whose levels are in `order`.
    pub fn new(
        region: &'a Region,
        (end, order): (Vertex, &[RegionSlot]),
        vectors: bool,
        stop: &'a Stop,
    ) -> Self {
        let &Region { ref backwards, period, free_cells, .. } = region;
        let (fixed, mut places) = (order.len() - free_cells, [0; WIDTH]);
        places[..order.len()].copy_from_slice(order);
        places[fixed..order.len()].sort_unstable();
        // On a small board the last nibbles repeat the first.
        let source = |index: usize| order[fixed..].get(index).or(order.get(fixed));
        let nibble = |index| {
            places[fixed..order.len()].iter().filter(|&slot| Some(slot) < source(index)).count()
        };
        let record =
            (0..KEY_CELLS).map(|index| (nibble(index) as u64) << nibble_shift(index)).sum();
        let mut first = vec![Leaves::default(); backwards.vertices().len()];
        first[usize::from(end)] =
            Leaves { rows: vec![Row { places, data: [0, 1] }], records: vec![record] };
        Self { backwards, period, levels: (fixed, free_cells), vectors, stop, layers: vec![first] }
    }

    /// Adds the tails that are 1 or 2 `moves` longer, from the vertices that are wanted. The tails of the
    /// other parity are dropped.
    pub fn grow(&mut self, moves: u32, is_wanted: impl Fn(Vertex) -> bool) -> Result<(), JobError> {
        let tag = &|directions: Directions| Some(directions.tag());
        let layer = |vertex| match is_wanted(vertex) {
            true => self.longer(vertex, moves, tag).map(Leaves::joined),
            false => Ok(Leaves::default()),
        };
        let layer = self.backwards.vertices().map(layer).collect::<Result<_, _>>()?;
        self.layers.retain(|_| moves == self.period);
        self.layers.push(layer);
        Ok(())
    }

    /// The tails from a vertex that are `moves` longer than the last layer's, in batches. If `moves` is 0,
    /// the result is the last layer's own tails.
    pub fn longer(
        &self,
        vertex: Vertex,
        moves: u32,
        tag: Tag,
    ) -> Result<Vec<Leaves<WIDTH>>, JobError> {
        let (last, earlier) = self.layers.split_last().expect("there is a layer from the start");
        let paths = paths_to(self.backwards, vertex, moves, |from| {
            !last[usize::from(from)].rows.is_empty()
        });
        let empty = Path::empty(vertex);
        // A record leaves two cells to parity, so records tell only tails of one parity apart.
        let known = earlier.iter().chain((moves == self.period).then_some(last));
        let known = known.map(|layer| (layer, &empty, None));
        self.merge(Vec::from_iter(paths.iter().map(|path| (last, path, Some(tag))).chain(known)))
    }

    /// The tails of all layers from a vertex, in batches, with the tag 0.
    pub fn all(&self, vertex: Vertex) -> Result<Vec<Leaves<WIDTH>>, JobError> {
        let (empty, tag): (_, Tag) = (Path::empty(vertex), &|_| Some(0));
        self.merge(self.layers.iter().map(|layer| (layer, &empty, Some(tag))).collect())
    }

    /// The distinct tails that each part's path makes of its layer. A part with no tag instead removes its
    /// tails from the result.
    fn merge(
        &self,
        parts: Vec<(&Vec<Leaves<WIDTH>>, &Path, Option<Tag>)>,
    ) -> Result<Vec<Leaves<WIDTH>>, JobError> {
        let ((fixed, free), bits) = (self.levels, DirectionBits::of(self.backwards));
        let part = |index: u32| {
            let (layer, path, tag) = parts[index as usize];
            (&layer[usize::from(path.from)], path, tag)
        };
        let source = |path_id| Source {
            rows: &part(path_id).0.rows,
            first_row: 0,
            path_id,
            path: part(path_id).1,
        };
        let rank = |source: &Source<WIDTH, _>, index| {
            Some(u64::from(source.path_id) << 32 | (u64::from(source.first_row) + index as u64))
        };
        let marks: Vec<Marks> =
            parts.iter().map(|_| [const { AtomicU8::new(UNKNOWN) }; _]).collect();
        let merge_batch = |batch: &[&Reached<WIDTH>]| {
            let (mut leaves, mut nibbles, mut tails) =
                (Leaves::default(), [0; MAX_SLOTS], Vec::new());
            for copies in batch.chunk_by(|a, b| shared_places(&a.places, &b.places) >= fixed) {
                let mut places = copies[0].places;
                sort_slots(&mut places[fixed..][..free]);
                (0..)
                    .zip(&places[fixed..][..free])
                    .for_each(|(nibble, &slot)| nibbles[usize::from(slot)] = nibble);
                tails.clear();
                for Reached { places, rank } in copies {
                    let (from, path, tag) = part((rank >> 32) as u32);
                    let [start, end] = from.rows[*rank as u32 as usize].data;
                    let names =
                        std::array::from_fn(|index| nibbles[usize::from(places[fixed + index])]);
                    let first = tails.len();
                    rename_all(
                        &from.records[start as usize..end as usize],
                        names,
                        &mut tails,
                        self.vectors,
                    );
                    tag_all(&mut tails, first, &marks[(rank >> 32) as usize], |old| {
                        let before = |rest, step: &(usize, usize)| bits.prepend(step.1, rest);
                        tag.map_or(Some(0), |tag| {
                            Some(1 + tag(path.moves.iter().fold(Directions::of_tag(old), before))?)
                        })
                    });
                }
                leaves.push(places, &mut tails);
            }
            leaves
        };
        let sources = (0..parts.len() as u32).map(source).collect();
        map_batches((sources, fixed), rank, merge_batch, self.stop)
    }
}

/// Sorts a few different slots, with no branch that depends on the slots.
#[inline]
fn sort_slots(slots: &mut [RegionSlot]) {
    let mut all = [RegionSlot::MAX; FREE_CELLS];
    all[..slots.len()].copy_from_slice(slots);
    for &slot in &all[..slots.len()] {
        slots[usize::from(all.iter().map(|&other| u8::from(other < slot)).sum::<u8>())] = slot;
    }
}

/// The mark that one path gives to each tag, once that is known.
type Marks = [AtomicU8; 1 << TAG_BITS];
const UNKNOWN: u8 = u8::MAX;
const DROPPED: u8 = u8::MAX - 1;

/// Puts the new mark below the nibbles of each of `tails[first..]`, or drops the tail.
#[inline]
fn tag_all(tails: &mut Vec<u64>, first: usize, known: &Marks, mark: impl Fn(u8) -> Option<u8>) {
    let mut kept = first;
    for index in first..tails.len() {
        let (tail, old) = (tails[index], (tails[index] >> OPENING_SHIFT) as u8);
        let known = &known[usize::from(old) % known.len()];
        let mut new = known.load(Relaxed);
        if new == UNKNOWN {
            new = mark(old).unwrap_or(DROPPED);
            known.store(new, Relaxed);
        }
        tails[kept] = tail << u8::BITS | u64::from(new);
        kept += usize::from(new != DROPPED);
    }
    tails.truncate(kept);
}

impl<const WIDTH: usize> Leaves<WIDTH> {
    /// Adds a leaf, unless it has no new tail. The lowest byte of each of `tails` is the tail's tag plus 1,
    /// or 0 if the tail is not new.
    fn push(&mut self, places: [RegionSlot; WIDTH], tails: &mut [u64]) {
        if tails.len() > MANY_RECORDS {
            tails.par_sort_unstable()
        } else {
            tails.sort_unstable()
        }
        let (start, mut before) = (self.records.len(), None);
        self.records.resize(start + tails.len(), 0);
        let mut end = start;
        for &tail in &*tails {
            let (nibbles, mark) = (tail >> u8::BITS, tail as u8);
            self.records[end] = nibbles | u64::from(mark.wrapping_sub(1)) << OPENING_SHIFT;
            end += usize::from((before.replace(nibbles) != Some(nibbles)) & (mark != 0));
        }
        self.records.truncate(end);
        self.rows.extend((start < end).then_some(Row { places, data: [start as u32, end as u32] }));
    }

    fn joined(batches: Vec<Self>) -> Self {
        let mut all = Self::default();
        all.rows.reserve_exact(batches.iter().map(|batch| batch.rows.len()).sum());
        all.records.reserve_exact(batches.iter().map(|batch| batch.records.len()).sum());
        for Self { rows, records } in batches {
            let first = all.records.len() as u32;
            all.rows.extend(
                rows.into_iter().map(|row| Row { data: row.data.map(|it| first + it), ..row }),
            );
            all.records.extend(records);
        }
        all
    }
}
