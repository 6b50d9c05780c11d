//! Choosing the split for a depth and a memory budget.
//!
//! Products come fastest from few heads, which stay in the cache, but then the tails take longer to
//! build. The sizes of both tables are bounded by counts of walks.

use bytesize::ByteSize;

use super::Tuning;
use super::keys::FREE_CELLS;
use super::openings::Openings;
use super::region::Target;
use super::tails::LEAF_LEVELS;
use super::walks::Walks;
use crate::job::JobError;

/// The most moves of a head or a tail, whose depths are bytes.
const MAX_HALF: u32 = 250;
/// The deepest ball that can be counted.
pub const MAX_DEPTH: u32 = 2 * MAX_HALF;
/// The most rows of a table, which has 32-bit indices and up to three words for each.
const MAX_ROWS: f64 = 1.4e9;

const SECONDS_PER_PRODUCT: f64 = 7.5e-9;
/// This many heads add that time again, since they leave the cache.
const SLOW_HEADS: f64 = 3e5;
/// So, nearly, do as many heads as tails, since each pair then has few products.
const SLOW_EVEN_SPLIT: f64 = 0.85;
/// What each level of the trie adds, past those that a leaf knows.
const SECONDS_PER_LEVEL: f64 = 3e-10;
const SECONDS_PER_ROW_BYTE: f64 = 5e-9;
/// The share of the products that each move of lookahead saves.
const SAVED_PER_MOVE: f64 = 0.03;

/// The program itself, and the ledger.
pub const BASE_BYTES: f64 = 9e6;
/// A key in a pile, with its spare room and the rounding to huge pages.
pub const BYTES_PER_BUCKET_PRODUCT: f64 = 16.0;
/// A thread's hash tables, of all sizes, and its sorted pairs: with the usual tuning, and at least.
pub const BUFFER_BYTES: f64 = 9e6;
const LEAST_BUFFER_BYTES: f64 = 1e6;
/// A thread's lists of pairs, for each head and level. Each list keeps the room that it once needed.
const BYTES_PER_HEAD_LEVEL: f64 = 96.0;
/// Below the leaves the lists shrink, and take as much as this many levels above.
const CUT_LEVELS: f64 = 10.0;

/// Where heads end and tails begin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Split {
    /// The moves of a head.
    pub head: u32,
    /// The most moves of an opening.
    pub lookahead: u32,
}

/// What a process may use.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub threads: usize,
    pub memory: u64,
    pub tuning: &'a Tuning,
    /// How many processes share the products. Each builds all tables.
    pub sharers: usize,
}

/// Bounds on the bytes that a split takes.
pub struct Footprint {
    /// The heads, and the larger of the two searches.
    pub rows: f64,
    pub trie: f64,
    /// For each thread.
    pub lists: f64,
}

/// Bounds on the sizes of the tables for one depth, by radius.
pub struct Sizes {
    depth: u32,
    /// The largest ball around the start, and the sum over the regions.
    pub largest_heads: Vec<f64>,
    all_heads: Vec<f64>,
    /// The largest ball around an end cell, and the sum over the end cells.
    largest_tails: Vec<f64>,
    all_tails: Vec<f64>,
    /// For each end cell, the walks to it and its images.
    pub walks: Vec<f64>,
    /// The walks to all end cells, but one of each class.
    pub classes: f64,
    width: f64,
    levels: f64,
    longest_opening: u32,
}

impl Sizes {
    pub fn new(targets: &[Target], depth: u32) -> Self {
        let zeros = vec![0.0; depth as usize + 1];
        let mut sizes = Self {
            depth,
            largest_heads: zeros.clone(),
            all_heads: zeros.clone(),
            largest_tails: zeros.clone(),
            all_tails: zeros,
            walks: Vec::new(),
            classes: 0.0,
            width: 0.0,
            levels: 0.0,
            longest_opening: 0,
        };
        for (index, target) in targets.iter().enumerate() {
            sizes.add(target, index == 0 || targets[index - 1].region != target.region);
        }
        sizes
    }

    fn add(&mut self, target: &Target, has_own_heads: bool) {
        let (region, depth) = (&target.region, self.depth);
        let orders: f64 = (1..=region.len()).map(|factor| factor as f64).product();
        let add_balls = |layer: &dyn Fn(u32) -> f64, largest: &mut [f64], all: &mut [f64]| {
            let mut balls = [0.0; 2];
            for radius in 0..=depth as usize {
                balls[radius % 2] = (balls[radius % 2] + layer(radius as u32)).min(orders / 2.0);
                largest[radius] = largest[radius].max(balls[radius % 2]);
                all[radius] += balls[radius % 2];
            }
        };
        let from_end = Walks::from(region, target.end, depth);
        let in_time = |length: u32| {
            let is_in_time = |&spot: &u8| region.distances[usize::from(spot)] + length <= depth;
            region.spots().filter(is_in_time).map(|spot| from_end.ending_at(spot, length)).sum()
        };
        add_balls(&in_time, &mut self.largest_tails, &mut self.all_tails);
        if has_own_heads {
            let from_start = Walks::from(region, region.start, depth);
            let layer = |length| from_start.total(length);
            add_balls(&layer, &mut self.largest_heads, &mut self.all_heads);
        }
        if self.walks.is_empty() {
            self.longest_opening = Openings::new(region, super::openings::MAX_MOVES).moves;
        }
        let walks = from_end.ending_at(region.start, depth);
        self.walks.push(walks * target.copies as f64);
        self.classes += walks / target.symmetries.len() as f64;
        self.width = self.width.max(region.width() as f64);
        self.levels = self.levels.max(region.len().saturating_sub(FREE_CELLS) as f64);
    }

    /// The quickest split that fits, with heads of `head` moves if that is given, and the tuning
    /// to go with it.
    pub fn choose(&self, head: Option<u32>, means: Means) -> Result<(Split, Tuning), JobError> {
        let memory = |split: &Split| self.memory(*split, means);
        let fitting = self.splits(head, means).filter(|split| memory(split) <= means.memory as f64);
        let cost = |split: &Split| {
            let products = self.classes * (1.0 - SAVED_PER_MOVE * f64::from(split.lookahead));
            self.table_seconds(*split)
                + products * self.seconds_per_product(*split) / means.sharers as f64
        };
        if let Some(split) = fitting.min_by(|a, b| cost(a).total_cmp(&cost(b))) {
            return Ok((split, self.fitted_tuning(split, means)));
        }
        let (depth, budget) = (self.depth, ByteSize(means.memory));
        let with = head.map(|head| format!(" with --split {head}")).unwrap_or_default();
        let threads = match means.threads {
            1 => String::new(),
            threads => format!(" on {threads} threads"),
        };
        let least = self.splits(head, means).map(|split| memory(&split)).reduce(f64::min);
        Err(JobError::Unfit(match least {
            Some(bytes) => format!(
                "the product engine needs about {} for depth {depth}{with}{threads}, more than the \
                 {budget} of --memory",
                ByteSize(bytes as u64)
            ),
            None => format!("the product engine's tables cannot reach depth {depth}{with}"),
        }))
    }

    fn splits(&self, head: Option<u32>, means: Means) -> impl Iterator<Item = Split> {
        let most = means.tuning.lookahead.min(self.longest_opening);
        let heads = (0..=self.depth).filter(move |&each| head.is_none_or(|head| head == each));
        let splits = heads.flat_map(move |head| {
            let most = most.min(self.depth - head);
            // One move is always worth its price: it stops a tail from undoing the head.
            (most.min(1)..=most).map(move |lookahead| Split { head, lookahead })
        });
        splits.filter(|&split| {
            let (searched, tail) = self.radii(split);
            split.head.max(tail as u32) <= MAX_HALF
                && self.largest_heads[searched].max(self.largest_tails[tail]) <= MAX_ROWS
        })
    }

    /// The radii of the searches around the start and around the end.
    pub fn radii(&self, split: Split) -> (usize, usize) {
        ((split.head + split.lookahead) as usize, (self.depth - split.head) as usize)
    }

    pub fn footprint(&self, split: Split) -> Footprint {
        let (searched, tail) = self.radii(split);
        let row = self.width + 8.0;
        let search =
            |balls: &[f64], radius: usize| row * (balls[radius] + balls[radius.saturating_sub(1)]);
        let heads = self.largest_heads[split.head as usize];
        let search = search(&self.largest_heads, searched).max(search(&self.largest_tails, tail));
        Footprint {
            rows: heads * (row + 26.0) + search,
            trie: self.largest_tails[tail] * (12.0 + 2.0 * self.levels),
            lists: heads * (self.levels + CUT_LEVELS) * BYTES_PER_HEAD_LEVEL,
        }
    }

    /// The most memory that a split can take, with the least buffers and no piles. The allocator
    /// may keep what the threads freed while the next tables are built, so all parts add.
    fn memory(&self, split: Split, means: Means) -> f64 {
        let Footprint { rows, trie, lists } = self.footprint(split);
        BASE_BYTES + rows + trie + means.threads as f64 * (lists + LEAST_BUFFER_BYTES)
    }

    /// The tuning, with buffers and then piles that fit the memory that a split leaves.
    fn fitted_tuning(&self, split: Split, means: Means) -> Tuning {
        let spare = (means.memory as f64 - self.memory(split, means)) / means.threads as f64;
        let (spare, wanted) = (spare + LEAST_BUFFER_BYTES, means.tuning);
        let scaled = |count: usize| (count as f64 * (spare / BUFFER_BYTES).min(1.0)) as usize;
        let table_products = scaled(wanted.table_products);
        let piled = ((spare - BUFFER_BYTES) / BYTES_PER_BUCKET_PRODUCT) as usize;
        Tuning {
            bucket_products: wanted.bucket_products.min(piled.max(table_products)),
            table_products,
            sorted_pairs: scaled(wanted.sorted_pairs),
            ..wanted.clone()
        }
    }

    pub fn table_seconds(&self, split: Split) -> f64 {
        let (searched, tail) = self.radii(split);
        let rows = |balls: &[f64], radius: usize| balls[..=radius].iter().sum::<f64>();
        let rows = rows(&self.all_heads, searched) + rows(&self.all_tails, tail);
        rows * (self.width + 8.0) * SECONDS_PER_ROW_BYTE
    }

    pub fn seconds_per_product(&self, split: Split) -> f64 {
        let heads = self.largest_heads[split.head as usize];
        let evenness = heads / self.largest_tails[self.radii(split).1].max(1.0);
        let crowding = heads / SLOW_HEADS + SLOW_EVEN_SPLIT * evenness.cbrt();
        let levels = (self.levels - LEAF_LEVELS as f64).max(0.0);
        SECONDS_PER_PRODUCT * (1.0 + crowding) + SECONDS_PER_LEVEL * levels
    }
}
