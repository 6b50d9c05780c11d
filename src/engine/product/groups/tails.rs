//! The table of tails: the least words of up to some length, sorted by where they take each level from.
//!
//! A tail's *record* has a byte for each column. The records lie in *planes* of eight bytes each, so that one
//! vector holds the same bytes of several tails. What decides whether a product is needed lies in *arrays* of
//! one byte for each tail, so that a vector holds eight times as many tails. A trie tells how each range of
//! more than a few tails divides at the next level.
//!
//! The longest tails are most of the table. The table has every longest tail that the automaton lets pass, so
//! a few are copies. Copies make more products, but change no count.

use bytemuck::{Pod, Zeroable, cast_slice};
use rayon::prelude::*;

use super::super::table::Table;
use super::group::{Group, Place, Point};
use super::levels::{Level, Levels, Part};
use super::openings::Openings;
use super::search::Search;
use crate::engine::memory::{prefetch, reserve_within};
use crate::engine::words::{Word, Words};
use crate::job::{JobError, Stop};

/// How many columns a plane holds.
pub const PLANE_BYTES: usize = 8;
/// The arrays hold a tail's opening, and by how many periods the tail is shorter than the longest tails. With
/// scores, one more array follows for each followed place. That array says where within its orbit the tail
/// takes the piece in that place.
pub const OPENINGS: usize = 0;
pub const SPARES: usize = 1;
pub const DESTINATIONS: usize = 2;
/// The most tails that a kernel takes at once. Each plane and each array has room for this many past its last
/// tail.
pub const WINDOW: usize = 512;
/// A range of at most this many tails is divided by reading the tails' records.
const SHORT: usize = 16;
/// The first deal of the sort is by this many bits.
const DEALT_BITS: u32 = 12;
/// How many tails a thread takes at once, and how many tails ahead the permutation is prefetched.
const BATCH: usize = 1 << 12;
const AHEAD: usize = 16;

/// The tails of a range that take one level from the same piece or side.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Where the node's tails end. The tails begin where the previous node's tails end, or else at the start
    /// of the range.
    pub end: u32,
    /// The first node of the next level, or [`NO_NODE`].
    pub next: u32,
    /// The side that the node's first tail takes from.
    pub source: u32,
}

pub const NO_NODE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Tails<'a> {
    pub records: &'a [u64],
    pub arrays: &'a [u8],
    /// How many words lie from one plane to the next, and how many bytes from one array to the next.
    pub stride: usize,
    pub nodes: &'a [Node],
}

/// How many planes the records have.
pub fn plane_count(levels: &Levels) -> usize {
    levels.columns.len().div_ceil(PLANE_BYTES).max(1)
}

fn array_count(levels: &Levels) -> usize {
    DESTINATIONS + levels.scores.as_ref().map_or(0, |scores| scores.followed.len())
}

/// The bytes that the planes and the arrays have for one tail.
pub fn record_bytes(levels: &Levels) -> usize {
    PLANE_BYTES * plane_count(levels) + array_count(levels)
}

/// The most nodes for `tails` tails. Where most moves leave most levels alone, many nodes have no sibling.
pub fn most_nodes(levels: &Levels, tails: f64) -> f64 {
    (tails * (levels.levels.len() as f64 / 32.0).max(0.75) + 1024.0).min(NO_NODE.into())
}

impl<'a> Tails<'a> {
    /// Builds the table of the tails of up to `moves` moves, on the threads of the current pool. The `words`
    /// may be one move shorter.
    pub fn build(
        (group, levels): (&Group, &Levels),
        (words, search): (&Words, &Search),
        (moves, period): (u32, u32),
        stop: &Stop,
    ) -> Result<Table, JobError> {
        let builder = Builder::new(group, levels, words, search);
        let mut tails = builder.sorted(builder.list(moves, period), stop)?;
        let (mut nodes, most) = (Vec::new(), most_nodes(levels, tails.len() as f64) as usize);
        reserve_within(&mut nodes, most, most);
        builder.divide(&mut tails, (0, 0), &builder.sort_keys[0], &mut nodes, stop)?;
        let (records, arrays) = builder.records(&tails, (moves, period), stop)?;
        Ok(Table::Built([
            Box::new(records),
            Box::new(nodes),
            Box::new(arrays),
            Box::new(vec![0u8; 0]),
        ]))
    }

    pub fn of(table: &'a Table, levels: &Levels) -> Self {
        let [records, nodes, arrays, _] = table.sections();
        let (records, nodes): (&[u64], _) = (cast_slice(records), cast_slice(nodes));
        Self { records, arrays, stride: records.len() / plane_count(levels), nodes }
    }

    pub fn len(self) -> usize {
        self.stride - WINDOW
    }

    /// A plane from some tail on. The fixed length spares a kernel its checks of indices.
    #[inline(always)]
    pub fn plane(self, number: usize, tail: u32) -> &'a [u64; WINDOW] {
        let first = number * self.stride + tail as usize;
        &self.records[first..first + WINDOW].as_chunks().0[0]
    }

    /// An array from some tail on.
    #[inline(always)]
    pub fn array(self, number: usize, tail: u32) -> &'a [u8; WINDOW] {
        let first = number * self.stride + tail as usize;
        &self.arrays[first..first + WINDOW].as_chunks().0[0]
    }

    #[inline(always)]
    pub fn prefetch(self, tail: u32, column: usize) {
        prefetch(self.records, column / PLANE_BYTES * self.stride + tail as usize);
    }

    /// The side from which a tail takes a column.
    #[inline(always)]
    pub fn source(self, tail: u32, column: usize) -> Point {
        let word = self.records[column / PLANE_BYTES * self.stride + tail as usize];
        (word >> (column % PLANE_BYTES * 8)) as Point
    }
}

/// A tail while the table is built: a sort key, and below that a word and a move or none.
type Item = u64;

/// Some levels, as the bits of a sort key.
struct SortKey {
    first_level: usize,
    /// For each level, the lowest of its bits, and those bits for each side that a tail may take from.
    levels: Vec<(u32, [u64; 256])>,
}

struct Builder<'a> {
    group: &'a Group,
    levels: &'a Levels,
    words: &'a Words,
    search: &'a Search<'a>,
    width: usize,
    /// For no move and then for each move, the side from which the move takes each column, plane by plane.
    sources: Vec<Vec<[Point; PLANE_BYTES]>>,
    /// For no move and then for each move, the side from which the move takes each followed place.
    followed_sources: Vec<Vec<Point>>,
    move_bits: u32,
    /// The bits of an item that name its tail.
    name: u64,
    sort_keys: Vec<SortKey>,
}

impl<'a> Builder<'a> {
    fn new(group: &'a Group, levels: &'a Levels, words: &'a Words, search: &'a Search<'a>) -> Self {
        let planes = |sources: &Vec<Point>| {
            let mut planes = vec![[0; PLANE_BYTES]; plane_count(levels)];
            for (byte, column) in planes.as_flattened_mut().iter_mut().zip(&levels.columns) {
                *byte = sources[usize::from(group.point(column.place))];
            }
            planes
        };
        let moves = (0..group.moves.len()).map(|step| group.sources(step));
        let moves: Vec<_> = [group.identity()].into_iter().chain(moves).collect();
        let followed = |sources: &Vec<Point>| {
            let places = levels.scores.iter().flat_map(|scores| &scores.followed);
            places.map(|&place| sources[usize::from(group.point(place))]).collect()
        };
        let sources: Vec<_> = moves.iter().map(planes).collect();
        let move_bits = bits_for(sources.len());
        let name_bits = move_bits + bits_for(words.len());
        let mut sort_keys = vec![SortKey { first_level: 0, levels: Vec::new() }];
        let mut shift = u64::BITS;
        for (number, level) in levels.levels.iter().enumerate() {
            let digits = sort_digits(group, levels, level);
            let bits = bits_for(digits.iter().max().map_or(0, |most| most + 1)).max(1);
            if shift < name_bits + bits {
                sort_keys.push(SortKey { first_level: number, levels: Vec::new() });
                shift = u64::BITS;
            }
            shift -= bits;
            let last = sort_keys.len() - 1;
            sort_keys[last].levels.push((shift, digits.map(|digit| (digit as u64) << shift)));
        }
        Self {
            group,
            levels,
            words,
            search,
            width: group.width(),
            sources,
            followed_sources: moves.iter().map(followed).collect(),
            move_bits,
            name: (1 << name_bits) - 1,
            sort_keys,
        }
    }

    /// The word of an item, and the item's move plus 1, or 0 for no move.
    #[inline(always)]
    fn parts(&self, item: Item) -> (usize, usize) {
        (
            ((item & self.name) >> self.move_bits) as usize,
            item as usize & ((1 << self.move_bits) - 1),
        )
    }

    /// The side from which the tail of an item takes a column.
    #[inline(always)]
    fn source(&self, item: Item) -> impl Fn(usize) -> Point {
        let (word, step) = self.parts(item);
        let (row, sources) = (self.search.row(word), self.sources[step].as_flattened());
        move |column| row[usize::from(sources[column])]
    }

    fn list(&self, moves: u32, period: u32) -> Vec<Item> {
        let words = self.words;
        let whole = || {
            (0..=moves).rev().step_by(period as usize).flat_map(|length| words.of_length(length))
        };
        let extended = words.of_length(words.longest() + u32::from(moves != words.longest() + 1));
        let count = whole().count()
            + extended.clone().map(|word| words.after(word as Word).len()).sum::<usize>();
        let mut items = Vec::new();
        reserve_within(&mut items, count, count);
        items.extend(whole().map(|word| (word as Item) << self.move_bits));
        for word in extended {
            let item =
                |next| (word as Item) << self.move_bits | (words.last_move(next) as Item + 1);
            items.extend(words.after(word as Word).map(item));
        }
        items
    }

    fn give_keys(&self, items: &mut [Item], key: &SortKey) {
        let levels = &self.levels.levels[key.first_level..];
        for item in items {
            let source = self.source(*item);
            let bits = key
                .levels
                .iter()
                .zip(levels)
                .map(|((_, digits), level)| digits[usize::from(source(level.column))]);
            *item = bits.fold(*item & self.name, |item, bits| item | bits);
        }
    }

    /// The items in the order of the first sort key.
    fn sorted(&self, mut items: Vec<Item>, stop: &Stop) -> Result<Vec<Item>, JobError> {
        items.par_chunks_mut(BATCH).try_for_each(|items| {
            self.give_keys(items, &self.sort_keys[0]);
            stop.check()
        })?;
        let bits = bits_for(items.len()).clamp(1, DEALT_BITS);
        let pile = |item: Item| (item >> (u64::BITS - bits)) as usize;
        let (mut sizes, mut sorted) = (vec![0; 1 << bits], zeroed(items.len()));
        items.iter().for_each(|&item| sizes[pile(item)] += 1);
        let mut ends: Vec<_> =
            sizes.iter().scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect();
        for item in items {
            let end = &mut ends[pile(item)];
            sorted[*end] = item;
            *end += 1;
        }
        let mut rest = &mut sorted[..];
        let piles: Vec<_> = sizes.iter().filter_map(|&size| rest.split_off_mut(..size)).collect();
        piles.into_par_iter().try_for_each(|pile| {
            pile.sort_unstable();
            stop.check()
        })?;
        Ok(sorted)
    }

    /// Adds the nodes that divide `items` at a level, and returns the first such node. The items begin at
    /// `first` in the table, and are in the order of `key`.
    fn divide(
        &self,
        items: &mut [Item],
        (first, level): (usize, usize),
        key: &SortKey,
        nodes: &mut Vec<Node>,
        stop: &Stop,
    ) -> Result<u32, JobError> {
        let has_room = nodes.len() + items.len().min(256) <= nodes.capacity();
        let Some(own) = self.levels.levels.get(level).filter(|_| items.len() > SHORT && has_room)
        else {
            return Ok(NO_NODE);
        };
        let key = self.sort_keys.iter().find(|it| level > 0 && it.first_level == level).map_or(
            key,
            |next| {
                self.give_keys(items, next);
                items.sort_unstable();
                next
            },
        );
        if items.len() > BATCH {
            stop.check()?;
        }
        let (shift, first_node, mut end) = (key.levels[level - key.first_level].0, nodes.len(), 0);
        while let Some(&item) = items.get(end) {
            end += items[end..].partition_point(|other| other >> shift == item >> shift);
            nodes.push(Node {
                end: (first + end) as u32,
                next: NO_NODE,
                source: self.source(item)(own.column).into(),
            });
        }
        let mut start = first;
        for node in first_node..nodes.len() {
            let end = nodes[node].end as usize;
            nodes[node].next = self.divide(
                &mut items[start - first..end - first],
                (start, level + 1),
                key,
                nodes,
                stop,
            )?;
            start = end;
        }
        Ok(first_node as u32)
    }

    fn records(
        &self,
        items: &[Item],
        (moves, period): (u32, u32),
        stop: &Stop,
    ) -> Result<(Vec<u64>, Vec<u8>), JobError> {
        let (Self { group, levels, .. }, stride) = (self, items.len() + WINDOW);
        let mut records = zeroed(plane_count(levels) * stride);
        let mut arrays = zeroed(array_count(levels) * stride);
        let openings = Openings::new(self.words).of_all_words();
        let followed = levels.scores.as_ref().map_or(&[][..], |scores| &scores.followed);
        let array_of = |&place: &Place| DESTINATIONS + followed.partition_point(|&it| it < place);
        let array_of: Vec<_> = group.place_of.iter().map(array_of).collect();
        let letters: Vec<_> = followed.iter().map(|&it| it - group.orbit(it).first_place).collect();
        let batches = (items.par_chunks(BATCH))
            .zip(in_batches(&mut records, stride))
            .zip(in_batches(&mut arrays, stride));
        batches.try_for_each(|((items, mut planes), mut arrays)| {
            for (index, &item) in items.iter().enumerate() {
                if let Some((later, _)) = items.get(index + AHEAD).map(|&it| self.parts(it)) {
                    prefetch(self.search.rows(), later * self.width);
                    prefetch(self.search.rows(), (later + 1) * self.width - 1);
                    prefetch(&openings, later);
                }
                let (word, step) = self.parts(item);
                let row = self.search.row(word);
                for (plane, sources) in planes.iter_mut().zip(&self.sources[step]) {
                    let bytes =
                        sources.map(|source| row.get(usize::from(source)).copied().unwrap_or(0));
                    plane[index] = u64::from_le_bytes(bytes);
                }
                arrays[OPENINGS][index] = openings[word];
                if step == 0 {
                    arrays[SPARES][index] =
                        ((moves - self.words.length(word as Word)) / period) as u8;
                }
                for (&source, &letter) in self.followed_sources[step].iter().zip(&letters) {
                    arrays[array_of[usize::from(row[usize::from(source)])]][index] = letter;
                }
            }
            stop.check()
        })?;
        Ok((records, arrays))
    }
}

/// A vector of `count` zeros, on huge pages if the vector is large enough.
fn zeroed<T: Pod>(count: usize) -> Vec<T> {
    let mut zeros = Vec::new();
    reserve_within(&mut zeros, count, count);
    zeros.resize(count, T::zeroed());
    zeros
}

/// For each batch of tails, its part of each plane or array.
fn in_batches<T>(all: &mut [T], stride: usize) -> Vec<Vec<&mut [T]>> {
    let mut batches: Vec<_> = (0..stride.div_ceil(BATCH)).map(|_| Vec::new()).collect();
    for one in all.chunks_mut(stride) {
        batches.iter_mut().zip(one.chunks_mut(BATCH)).for_each(|(batch, part)| batch.push(part));
    }
    batches
}

/// What tails are sorted by at a level, for each side that they may take from.
fn sort_digits(group: &Group, levels: &Levels, level: &Level) -> [usize; 256] {
    let (orbit, mut digits) = (group.orbit(levels.columns[level.column].place), [0; 256]);
    for (side, digit) in digits[orbit.points.clone()].iter_mut().enumerate() {
        *digit = match level.part {
            Part::Kind => side / orbit.sides,
            Part::Twist => side % orbit.sides,
            Part::Both => side,
        };
    }
    digits
}

/// How many bits tell `count` things apart.
fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2()
}
