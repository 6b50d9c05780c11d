//! Counting one task of one ball.
//!
//! The products whose word begins with some prefix are a list of pairs, each a head and a branch of the
//! tails. The descent fixes one tile after another, and ends at a bucket.
//!
//! Near the root a list has a pair for nearly every head, which no worker can afford. A list that does not
//! fit is therefore not made. The descent goes on with the last list that was made, and selects from that
//! list once the prefix is long enough. The root's list is shared by all workers.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::ball::Ball;
use super::bounds::Span;
use super::buckets::Buckets;
use super::costs::Split;
use super::encoding::{Bucket, KEY_CELLS, Pair};
use super::heads::Heads;
use super::lists::Lists;
use super::moves::{MAX_SLOTS, RegionTile};
use super::origins::Masks;
use super::outline::Size;
use super::pooler::{Buffers, Pooler};
use super::region::{Region, with_width};
use super::table::Table;
use super::tails::{SHORTCUT_LEVELS, Tails};
use super::tally::Tally;
use super::tasks::{NO_SYMMETRY, SymmetrySet, TaskList};
use super::tuning::Tuning;
use crate::job::{JobError, Stop};

/// With more symmetries than this, shortcuts from inside an orbit would sort lists that are then dropped.
const FEW_SYMMETRIES: u32 = 8;

/// The tasks and the tables of one ball.
pub struct Counter {
    pub tasks: TaskList,
    region: Region,
    /// The labels that the positions have.
    tiles: Vec<RegionTile>,
    pub sizes: Vec<Size>,
    pub masks: Masks,
    /// How many levels lie above the leaves, and below.
    levels: (usize, usize),
    split: Split,
    pub heads: Arc<Table>,
    pub tails: Arc<Table>,
    /// Each head with all tails from its junction.
    pub roots: Vec<Pair>,
    pub weights: Vec<u64>,
    tuning: Tuning,
}

/// What a worker keeps between the tasks of one ball.
#[derive(Default)]
pub struct Scratch {
    pairs: Vec<Pair>,
    /// The tiles that all words of the last task began with, and where `pairs` has the list of each such
    /// tile.
    common: Vec<(RegionTile, Range<usize>)>,
    sorting: Sorting,
    /// Allocated by the first task, like `pairs`.
    buffers: Option<Buffers>,
}

#[derive(Default)]
struct Sorting {
    /// For the shortcuts to the leaves, and to each higher level.
    buckets: [Buckets; MAX_SLOTS / SHORTCUT_LEVELS],
    /// The most pairs that have been kept at once.
    most_pairs: usize,
}

impl Scratch {
    /// About how many bytes the buffers have used.
    pub fn bytes(&self) -> usize {
        self.sorting.most_pairs * size_of::<Pair>()
            + self.sorting.buckets.iter().map(Buckets::bytes).sum::<usize>()
            + self.buffers.as_ref().map_or(0, Buffers::bytes)
    }
}

impl Counter {
    pub fn new(
        ball: &Ball,
        tasks: TaskList,
        (split, tuning): (Split, Tuning),
        (heads, tails): (Arc<Table>, Arc<Table>),
    ) -> Self {
        let (region, tiles, sizes) =
            (ball.region.clone(), ball.first_tiles.clone(), ball.sizes.clone());
        let levels = (tasks.order.len() - region.free_cells, region.free_cells);
        let root = |(head, &junction)| Tails::of(&tails, levels).root(junction, head);
        let roots = (0..).zip(Heads::of(&heads).junctions).filter_map(root).collect();
        let weights = tasks.weights();
        let masks = ball.origins.masks(ball.pass.method.span);
        Self {
            tasks,
            region,
            tiles,
            sizes,
            masks,
            levels,
            split,
            heads,
            tails,
            roots,
            weights,
            tuning,
        }
    }

    /// The memory that all workers share.
    pub fn table_bytes(&self) -> usize {
        self.heads.bytes() + self.tails.bytes() + size_of_val(&self.roots[..])
    }

    pub fn count(
        &self,
        task: usize,
        scratch: &mut Scratch,
        stop: &Stop,
    ) -> Result<Tally, JobError> {
        self.descend(task, true, scratch, stop)
    }

    /// Leaves `scratch` with the lists that it would have after a task, without counting the task.
    pub fn skip(&self, task: usize, scratch: &mut Scratch, stop: &Stop) {
        let _ = self.descend(task, false, scratch, stop);
    }

    fn descend(
        &self,
        task: usize,
        is_counted: bool,
        scratch: &mut Scratch,
        stop: &Stop,
    ) -> Result<Tally, JobError> {
        let Scratch { pairs, common, sorting, buffers } = scratch;
        let buffers = buffers.get_or_insert_with(|| {
            // Zeroed by the system, so that only the pages in use take memory.
            *pairs = bytemuck::zeroed_vec(self.tuning.kept_pairs);
            Buffers::new(self.tuning)
        });
        let (heads, tails) = (Heads::of(&self.heads), Tails::of(&self.tails, self.levels));
        let products = with_width!(self.region, WIDTH => {
            let mut descent = Descent::<WIDTH> {
                counter: self,
                lists: Lists { heads, tails },
                pooler: Pooler::new((heads, tails), &self.masks, self.tuning, buffers),
                sorting,
                stop,
                prefix: Vec::new(),
            };
            let ended = descent.begin(self.tasks.bounds.span(task), (common, pairs), is_counted);
            ended.map(|()| descent.pooler.products)
        });
        let positions = buffers.sums.take(&self.masks, &self.sizes);
        Ok(Tally { positions, products: products?, split: self.split.head })
    }
}

/// The pairs of the first `level` tiles of the prefix.
#[derive(Clone, Copy)]
struct List<'a> {
    pairs: &'a [Pair],
    level: usize,
}

struct Descent<'a, const WIDTH: usize> {
    counter: &'a Counter,
    lists: Lists<'a, WIDTH>,
    pooler: Pooler<'a, WIDTH>,
    sorting: &'a mut Sorting,
    stop: &'a Stop,
    prefix: Vec<RegionTile>,
}

impl<const WIDTH: usize> Descent<'_, WIDTH> {
    /// Counts a task. Consecutive tasks mostly begin with the same tiles. So the lists of those tiles are
    /// kept for the next task, in up to a quarter of the room.
    fn begin(
        &mut self,
        mut span: Span,
        (common, room): (&mut Vec<(RegionTile, Range<usize>)>, &mut [Pair]),
        is_counted: bool,
    ) -> Result<(), JobError> {
        let Counter { tasks, roots, .. } = self.counter;
        let (mut keeping, most) = (tasks.all_symmetries(), room.len() / 4);
        while let Some(tile) = span.only_tile() {
            let level = self.prefix.len();
            if common.get(level).is_none_or(|kept| kept.0 != tile) {
                common.truncate(level);
                let last = common.last().map(|kept| kept.1.clone());
                let (lists, rest) =
                    room[..most].split_at_mut(last.as_ref().map_or(0, |last| last.end));
                let pairs = last.map_or(&roots[..], |last| &lists[last]);
                let Some(length) = self.lists.select(pairs, level, &[tile], rest) else { break };
                common.push((tile, lists.len()..lists.len() + length));
            }
            self.prefix.push(tile);
            let Some(next) = span.after(tile).zip(tasks.narrow(keeping, &self.prefix)) else {
                return Ok(());
            };
            (span, keeping) = next;
        }
        common.truncate(self.prefix.len());
        let last = common.last().map(|kept| kept.1.clone());
        let (lists, room) = room.split_at_mut(last.as_ref().map_or(0, |last| last.end));
        let pairs = last.map_or(&roots[..], |last| &lists[last]);
        let list = List { pairs, level: common.len() };
        if is_counted { self.visit(list, room, span, keeping) } else { Ok(()) }
    }

    /// Counts the positions in `span` that begin with the prefix, and their images. `keeping` has the
    /// symmetries that may leave the prefix unchanged. `room` is for the lists of longer prefixes.
    fn visit(
        &mut self,
        list: List,
        room: &mut [Pair],
        span: Span,
        keeping: SymmetrySet,
    ) -> Result<(), JobError> {
        self.stop.check()?;
        self.note_pairs(room.len());
        let (Counter { tasks, weights, .. }, level) = (self.counter, self.prefix.len());
        let (tails, tiles) = (self.lists.tails, &self.prefix[list.level..]);
        let may_decide =
            span.is_everything() && (keeping == NO_SYMMETRY || tasks.may_end_symmetry(level));
        let is_decided = may_decide && (keeping == NO_SYMMETRY || level >= tasks.symmetric_levels);
        let weight = weights[keeping.count_ones() as usize];
        if let Some(tile) = span.only_tile() {
            return self.visit_tile(tile, list, room, span, keeping);
        }
        if is_decided && level >= tails.trie_levels + tails.free_cells.min(KEY_CELLS) {
            let pairs =
                list.pairs.iter().filter_map(|&pair| self.lists.follow(pair, list.level, tiles));
            self.pooler.count_key(pairs, weight);
            return Ok(());
        }
        if tiles.is_empty() {
            let below = list.pairs.iter().map(|pair| pair.range().len()).sum();
            let (pairs, is_at_leaves) = (list.pairs, level >= tails.trie_levels);
            if let (true, &[pair]) = (may_decide, pairs) {
                self.pooler.count_pair(pair, tails.count(pair, level), weight);
                return Ok(());
            }
            let bucket = Bucket { pairs, onwards: pairs, products: below };
            let is_short = below < self.counter.tuning.short_pairs * pairs.len();
            if (is_decided || may_decide && is_short)
                && is_at_leaves
                && self.pooler.count_bucket(bucket, weight)
            {
                return Ok(());
            }
            let is_narrow = is_decided
                || tasks.all_symmetries().count_ones() <= FEW_SYMMETRIES
                || keeping.count_ones() <= FEW_SYMMETRIES && tasks.begins_orbit(level);
            let may_skip =
                span.is_everything() && is_narrow && below <= self.counter.tuning.sorted_pairs;
            return match may_skip && !is_at_leaves {
                true => self.take_shortcuts((list, below), room, keeping),
                false => self.fork(list, room, span, keeping),
            };
        }
        let half = room.len() / 2;
        if let Some(length) = self.lists.select(list.pairs, list.level, tiles, &mut room[..half]) {
            let (pairs, room) = room.split_at_mut(length);
            return self.visit(List { pairs, level }, room, span, keeping);
        }
        let mut tiles = self.counter.tiles.iter();
        tiles.try_for_each(|&tile| self.visit_tile(tile, list, room, span, keeping))
    }

    /// Visits each next tile, making as many of their lists at once as a quarter of the room holds.
    fn fork(
        &mut self,
        list: List,
        room: &mut [Pair],
        span: Span,
        keeping: SymmetrySet,
    ) -> Result<(), JobError> {
        // No new list is longer than `list`. If there is room for that length, the new lists need not be
        // counted.
        let (slots, most) = (self.counter.region.len(), list.pairs.len() | 1);
        let mut lengths = match slots * most <= room.len() / 4 {
            true => [most as u32; WIDTH],
            false => self.lists.lengths(list.pairs, list.level),
        };
        let mut first = 0;
        while first < slots {
            let most = (room.len() / 4).max(lengths[first] as usize).min(room.len() / 2);
            let (mut used, mut end) = (0, first);
            while let Some(length) = lengths[..slots].get_mut(end) {
                *length *= u32::from(span.after(end as RegionTile).is_some());
                if used + *length as usize > most {
                    break;
                }
                (used, end) = (used + *length as usize, end + 1);
            }
            if end == first {
                self.visit_tile(first as RegionTile, list, room, span, keeping)?;
            } else if used > 0 {
                self.note_pairs(room.len() - used);
                let kept = self.lists.fork(
                    list.pairs,
                    list.level,
                    (first..end, &mut lengths),
                    &mut room[..used],
                );
                let (lists, room) = room.split_at_mut(kept);
                let mut lists = &*lists;
                for tile in (first..end).filter(|&tile| lengths[tile] > 0) {
                    let pairs;
                    (pairs, lists) = lists.split_at(lengths[tile] as usize);
                    let list = List { pairs, level: list.level + 1 };
                    self.visit_tile(tile as RegionTile, list, room, span, keeping)?;
                }
            }
            first = end.max(first + 1);
        }
        Ok(())
    }

    fn note_pairs(&mut self, room_left: usize) {
        self.sorting.most_pairs =
            self.sorting.most_pairs.max(self.counter.tuning.kept_pairs - room_left);
    }

    /// Visits the prefix that goes on with `tile`, unless another task or an image counts that prefix.
    fn visit_tile(
        &mut self,
        tile: RegionTile,
        list: List,
        room: &mut [Pair],
        span: Span,
        keeping: SymmetrySet,
    ) -> Result<(), JobError> {
        let Some(span) = span.after(tile) else { return Ok(()) };
        self.prefix.push(tile);
        let keeping = self.counter.tasks.narrow(keeping, &self.prefix);
        let result = keeping.map_or(Ok(()), |keeping| self.visit(list, room, span, keeping));
        self.prefix.pop();
        result
    }

    /// Visits the prefixes that the list's `pieces` shortcuts lead to.
    fn take_shortcuts(
        &mut self,
        (list, pieces): (List, usize),
        room: &mut [Pair],
        keeping: SymmetrySet,
    ) -> Result<(), JobError> {
        let (Counter { tasks, weights, tuning, .. }, Lists { heads, tails }) =
            (self.counter, self.lists);
        let level = tails.shortcut_level(list.level);
        let to_leaves = level == tails.trie_levels;
        let height = (tails.trie_levels - level) / SHORTCUT_LEVELS;
        let mut sorted = mem::take(&mut self.sorting.buckets[height]);
        sorted.fill::<WIDTH>((heads, tails), list.pairs, pieces, tuning.vectors);
        // Most lists are kept by no symmetry, and can then be counted without their prefix.
        let is_symmetric = keeping != NO_SYMMETRY;
        if !is_symmetric {
            let lone_pairs = sorted.lone_pairs().iter();
            lone_pairs
                .for_each(|&pair| self.pooler.count_pair(pair, pair.tails() as usize, weights[1]));
        }
        if !to_leaves {
            sorted.find_nodes(tails, is_symmetric);
        }
        for (tiles, bucket) in sorted.iter(is_symmetric) {
            if to_leaves && !is_symmetric && self.pooler.count_bucket(bucket, weights[1]) {
                continue;
            }
            self.prefix.extend(tiles[..level - list.level].iter().rev());
            let mut ends = (list.level + 1..=level).filter(|_| is_symmetric);
            let keeping =
                ends.try_fold(keeping, |keeping, end| tasks.narrow(keeping, &self.prefix[..end]));
            if let Some(keeping) = keeping {
                let list = List { pairs: bucket.pairs, level };
                self.visit(list, room, Span::EVERYTHING, keeping)?;
            }
            self.prefix.truncate(list.level);
        }
        self.sorting.buckets[height] = sorted;
        Ok(())
    }
}
