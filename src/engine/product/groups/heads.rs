//! The table of heads: the positions at one depth, each with the openings that may follow.

use std::ops::Range;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::super::table::Table;
use super::group::Group;
use super::levels::Levels;
use super::openings::{Openings, SET_BYTES};
use super::scores::MAX_SCORED;
use super::search::Search;
use crate::engine::memory::prefetch;
use crate::engine::words::{Positions, Word, Words, check_at};
use crate::job::{JobError, Stop};

/// The bytes of a cache line.
pub const LINE_BYTES: usize = 64;
/// The most bytes that a kernel reads of a head's codes. This many bytes of padding follow the last row.
pub const TABLE_BYTES: usize = 256;

/// The depths of the heads, the deepest first, for tails of up to `tail` moves. Each depth reaches the
/// positions that lie too near the start for the depth before it.
pub fn head_depths([head, tail]: [u32; 2], period: u32) -> impl Iterator<Item = u32> {
    let (least, step) = (head % period, tail - tail % period + period);
    (least + 1..=head).rev().step_by(step as usize).chain([least])
}

/// The bytes of a head's row.
fn row_bytes(group: &Group) -> usize {
    SET_BYTES + group.width().next_multiple_of(16)
}

/// The bytes that the table has for one head.
pub fn head_bytes(group: &Group, levels: &Levels) -> usize {
    row_bytes(group) + 1 + levels.scores.as_ref().map_or(0, |_| MAX_SCORED)
}

#[derive(Clone, Copy)]
pub struct Heads<'a> {
    /// For each head, its set of openings and then the code on each point.
    rows: &'a [u8],
    row_bytes: usize,
    /// For each head, by how many periods the head is shorter than the deepest heads.
    pub spares: &'a [u8],
    /// With scores, each head's [holders](super::scores::Scores::holders).
    pub holders: &'a [[u8; MAX_SCORED]],
}

impl<'a> Heads<'a> {
    /// Builds the table for heads and tails of these `moves`, on the threads of the current pool. Heads that
    /// have the same kinds in the orbits of the symmetric places lie together.
    pub fn build(
        (group, levels): (&Group, &Levels),
        words: &Words,
        (moves, period): ([u32; 2], u32),
        stop: &Stop,
    ) -> Result<Table, JobError> {
        let (search, ends, layers) = search(group, words, moves[0], stop)?;
        let (size, codes, openings) = (row_bytes(group), group.codes(), Openings::new(words));
        let count: usize =
            head_depths(moves, period).map(|depth| layers[depth as usize].len()).sum();
        let (mut rows, mut spares) =
            (vec![0; count * size + TABLE_BYTES], Vec::with_capacity(count));
        let (near, mut holders) = (group.places_of_orbits(&levels.classes.places), Vec::new());
        let points: Vec<_> = near.into_iter().map(|place| group.point(place)).collect();
        let hashed = |number: usize| {
            let (row, mut kinds) = (search.row(number), [0; TABLE_BYTES]);
            kinds.iter_mut().zip(&points).for_each(|(kind, &point)| {
                *kind = group.place_of[usize::from(row[usize::from(point)])]
            });
            (xxh3_64(&kinds[..points.len()]) as u32, number as u32)
        };
        for depth in head_depths(moves, period) {
            let fill = |((_, number), row): ((u32, u32), &mut [u8])| {
                let number = number as usize;
                let (set, own) = row.split_at_mut(SET_BYTES);
                own.iter_mut()
                    .zip(search.row(number))
                    .for_each(|(code, &label)| *code = codes[usize::from(label)]);
                // After an odd depth, the start is a move and its inverse, which is not a least word.
                openings.allow(if depth < period { 0 } else { ends[number] }, set);
                check_at(number, stop)
            };
            let layer = layers[depth as usize].clone();
            let own = rows[spares.len() * size..].par_chunks_exact_mut(size);
            let mut order: Vec<_> = layer.clone().into_par_iter().map(hashed).collect();
            order.par_sort_unstable();
            if let Some(scores) = &levels.scores {
                let kinds = order.iter().map(|it| group.on_places(search.row(it.1 as usize)));
                holders.extend(kinds.flat_map(|kinds| scores.holders(&kinds)));
            }
            order.into_par_iter().zip(own).with_min_len(256).try_for_each(fill)?;
            spares.extend(layer.map(|_| ((moves[0] - depth) / period) as u8));
        }
        Ok(Table::Built([
            Box::new(rows),
            Box::new(spares),
            Box::new(holders),
            Box::new(vec![0u8; 0]),
        ]))
    }

    pub fn of(table: &'a Table, group: &Group) -> Self {
        let [rows, spares, holders, _] = table.sections();
        Self { rows, row_bytes: row_bytes(group), spares, holders: holders.as_chunks().0 }
    }

    /// A head's set of openings and its codes, each padded with whatever bytes follow.
    #[inline(always)]
    pub fn row(self, head: u32) -> (&'a [u8; TABLE_BYTES], &'a [u8; TABLE_BYTES]) {
        let row = &self.rows[head as usize * self.row_bytes..][..SET_BYTES + TABLE_BYTES];
        (&row.as_chunks().0[0], &row[SET_BYTES..].as_chunks().0[0])
    }

    #[inline(always)]
    pub fn prefetch(self, head: u32) {
        let start = head as usize * self.row_bytes;
        let (mut byte, last) = (start, start + self.row_bytes - 1);
        while byte < last {
            prefetch(self.rows, byte);
            byte += LINE_BYTES;
        }
        prefetch(self.rows, last);
    }
}

/// The numbers of the positions at each depth.
type Layers = Vec<Range<usize>>;

/// The positions within `depth` moves, what the least word of each ends with, and the layers.
fn search<'a>(
    group: &'a Group,
    words: &Words,
    depth: u32,
    stop: &Stop,
) -> Result<(Search<'a>, Vec<Word>, Layers), JobError> {
    let mut search = Search::new(group, &group.starts);
    let (mut ends, mut layer, mut layers) = (vec![0; search.len()], 0..search.len(), Vec::new());
    for _ in 0..depth {
        let most = ends[layer.clone()].iter().map(|&end| words.after(end).len()).sum();
        search.reserve(most);
        ends.reserve_exact(most);
        for number in layer.clone() {
            check_at(number, stop)?;
            ends.extend(
                words.after(ends[number]).filter(|&end| search.add(number, words.last_move(end))),
            );
        }
        let next = layer.end..search.len();
        layers.push(std::mem::replace(&mut layer, next));
    }
    layers.push(layer);
    Ok((search, ends, layers))
}
