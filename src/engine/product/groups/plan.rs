//! One pass of a permutation puzzle on one route: its split, and the tables for that split.
//!
//! Longer tails make longer pairs, and fewer heads for each task to begin with. Longer tails also take more
//! memory, and longer to build. The sizes come from counts of walks, so no table is larger than expected.

use std::cell::OnceCell;
use std::sync::Arc;

use super::super::bounds::MAX_TASKS;
use super::super::cache::{Cache, Kind};
use super::super::costs::{BASE_BYTES, Costs, MAX_HALF, Resources, Seconds, Split, WORKER_BYTES};
use super::super::outline::Outline;
use super::super::pass::{Pass, Route};
use super::super::tuning::Tuning;
use super::ball::{Ball, Tasks};
use super::descent::Counter;
use super::equal_keys::EqualKeys;
use super::heads::{Heads, head_bytes, head_depths};
use super::levels::Levels;
use super::search::least_words;
use super::shortcut::Shortcut;
use super::tails::{Node, Tails, most_nodes, plane_count, record_bytes};
use super::walks::Walks;
use crate::job::{JobError, Stop, release_freed_memory};
use crate::puzzle::Mode;

/// The most rows of a table, which has 32-bit indices.
const MAX_ROWS: f64 = 4e9;
/// The bytes of a position of a search besides its row: its entries in the hash table and in the automaton.
const SEARCH_BYTES: f64 = 34.0;

/// Seconds for a key, as (fixed part, part for each plane of its tail).
const SECONDS_PER_KEY: (f64, f64) = (3.5e-9, 0.7e-9);
/// The extra seconds for each plane as the tails outgrow the cache: the most, and the bytes of tails that
/// cause half of it.
const SLOW_TAILS: (f64, f64) = (1.2e-9, 5e7);
/// The factor by which the products grow if the longest tails are not searched for copies.
const COPIES: f64 = 1.1;
/// Where most walks are copies, tables and openings leave out some copies, but keep at least this fraction of
/// the walks.
const LEAST_SHARE: f64 = 0.35;
/// Seconds to choose the symmetric places, in each pass up to the last, for each symmetry.
const SECONDS_TO_CHOOSE: f64 = 3e-4;
/// Seconds for each head at the start of each task.
const SECONDS_PER_START: f64 = 5e-8;
/// Seconds for a position of a search, for a head, and for a tail with each of its planes. Much of that time
/// goes to fresh memory. One thread does the searches, and half of the work on a tail.
const SECONDS_PER_WORD: f64 = 3.5e-7;
const SECONDS_PER_HEAD: f64 = 1e-6;
const SECONDS_PER_TAIL: (f64, f64) = (1.4e-7, 3.5e-8);

/// The balls of a pass, and what their tables will take.
pub struct GroupPlan {
    pub levels: Levels,
    walks: Arc<Walks>,
    balls: Vec<Ball>,
    period: u32,
    resources: Resources,
}

/// The most rows that the tables of a ball can have.
struct Rows {
    heads: f64,
    tails: f64,
    /// The positions of the search for heads, and of the search for least words.
    searched: f64,
    words: f64,
}

impl GroupPlan {
    pub fn new(
        walks: Arc<Walks>,
        (pass, route): (Pass, Route),
        period: u32,
        resources: Resources,
    ) -> Self {
        let (levels, balls) =
            (Levels::new(&walks, pass, route), Ball::all_of(&walks, pass, period));
        Self { levels, walks, balls, period, resources }
    }

    pub fn outlines(&self) -> Vec<Outline<'_>> {
        let classes = |ball: &Ball| ball.walks * self.levels.spread.share;
        let outlines = self.balls.iter().map(|ball| Outline {
            root: Mode(0),
            sizes: &ball.sizes,
            copies: 1,
            walks: ball.walks,
            classes: classes(ball),
        });
        outlines.collect()
    }

    pub fn tasks(&self, ball: usize, max_tasks: usize) -> Tasks {
        self.balls[ball].tasks(&self.walks, &self.levels, max_tasks)
    }

    /// The moves of a ball's heads and tails. The balls of a pass share their tails if they can.
    fn moves(&self, ball: &Ball, head: u32) -> [u32; 2] {
        let head = head.saturating_sub(self.balls[0].depth - ball.depth);
        [head, ball.depth - head]
    }

    /// The length of the longest least words that are searched for, if tails have `tail` moves. With a
    /// lookahead, the search includes the longest tails.
    fn word_length(&self, tail: u32, split: Split) -> u32 {
        tail - u32::from(tail > self.walks.exact_length() && split.lookahead == 0)
            + u32::from(tail == 0)
    }

    fn rows(&self, ball: &Ball, split: Split) -> Rows {
        let (moves, group) = (self.moves(ball, split.head), &self.walks.group);
        let count = |length| self.walks.count(length);
        let positions = |walks: f64| {
            (walks * group.starts.len() as f64).min(group.total.map_or(f64::MAX, |it| it as f64))
        };
        Rows {
            heads: positions(head_depths(moves, self.period).map(count).sum()),
            tails: (0..=moves[1]).rev().step_by(self.period as usize).map(count).sum(),
            searched: positions((0..=moves[0]).map(count).sum()),
            words: (0..=self.word_length(moves[1], split)).map(count).sum(),
        }
    }

    fn base_bytes(&self) -> f64 {
        BASE_BYTES + self.walks.bytes() * if self.resources.has_both_routes { 2.0 } else { 1.0 }
    }

    /// The counter of a ball. Tables that `cache` lacks are built on the current pool's threads.
    pub fn counter(
        &self,
        (ball, tasks): (usize, Tasks),
        split: Split,
        cache: &mut Cache,
        stop: &Stop,
    ) -> Result<Counter, JobError> {
        let (Self { walks, levels, period, .. }, ball) = (self, &self.balls[ball]);
        let (group, moves, searched) =
            (&walks.group, self.moves(ball, split.head), OnceCell::new());
        let longest = self.word_length(moves[1], split);
        let words = || match searched.get() {
            Some(words) => Ok(words),
            None => least_words(group, |length, _| length <= longest, stop)
                .map(|it| searched.get_or_init(|| it)),
        };
        let inputs = (group, levels, period, longest);
        let heads = cache.get(Kind::Heads, (inputs, moves), || {
            Heads::build((group, levels), &words()?.0, (moves, *period), stop)
        })?;
        let tails = cache.get(Kind::Tails, (inputs, moves[1]), || {
            let (words, search) = words()?;
            Tails::build((group, levels), (words, search), (moves[1], *period), stop)
        })?;
        drop(searched);
        let rows = [Heads::of(&heads, group).spares.len(), Tails::of(&tails, levels).len()];
        let table_bytes = (heads.bytes() + tails.bytes()) as f64
            + Shortcut::most_bytes(group, levels, rows.map(|it| it as f64));
        let tuning = self.tuning(split, table_bytes, self.resources);
        let workers = self.resources.threads as f64 * (WORKER_BYTES + tuning.bytes() as f64);
        // Fresh pages are slow, so the allocator keeps the memory of the searches, unless the workers may
        // need it.
        if self.memory(split, table_bytes, (0, 0.0)) + workers > self.resources.memory as f64 {
            release_freed_memory();
        }
        Ok(Counter::new(
            (walks, levels, ball.sizes.len()),
            tasks,
            (split.head, tuning),
            [heads, tails],
        ))
    }
}

impl Costs for GroupPlan {
    fn depth(&self) -> u32 {
        self.balls[0].depth
    }

    fn density(&self, _: u32) -> f64 {
        1.0
    }

    fn heads(&self, split: Split) -> f64 {
        self.rows(&self.balls[0], split).heads
    }

    fn splits(&self) -> Vec<Split> {
        let splits =
            (0..=self.depth()).flat_map(|head| [0, 1].map(|lookahead| Split { head, lookahead }));
        let can_be_indexed = |&split: &Split| {
            let Rows { tails, searched, words, .. } = self.rows(&self.balls[0], split);
            tails.max(searched).max(words) <= MAX_ROWS
        };
        splits
            .filter(|it| it.head.max(self.depth() - it.head) <= MAX_HALF)
            .filter(can_be_indexed)
            .collect()
    }

    fn table_bytes(&self, split: Split) -> f64 {
        let Rows { heads, tails, .. } = self.rows(&self.balls[0], split);
        heads * head_bytes(&self.walks.group, &self.levels) as f64
            + Shortcut::most_bytes(&self.walks.group, &self.levels, [heads, tails])
            + tails * record_bytes(&self.levels) as f64
            + most_nodes(&self.levels, tails) * size_of::<Node>() as f64
    }

    fn memory(&self, split: Split, table_bytes: f64, (threads, worker_bytes): (usize, f64)) -> f64 {
        let Rows { tails, searched, words, .. } = self.rows(&self.balls[0], split);
        let position = self.walks.group.width() as f64 + SEARCH_BYTES;
        let building = words * position + (searched * position).max(8.0 * tails);
        self.base_bytes() + table_bytes + building.max(threads as f64 * worker_bytes)
    }

    fn tuning(&self, split: Split, table_bytes: f64, resources: Resources) -> Tuning {
        let Resources { threads, memory, tuning, .. } = resources;
        let fixed = WORKER_BYTES + EqualKeys::BYTES as f64;
        let each = (memory as f64 - self.base_bytes() - table_bytes) / threads as f64 - fixed;
        // One head can have a pair for each of its tails.
        let Rows { heads, tails, .. } = self.rows(&self.balls[0], split);
        Tuning { sorted_pairs: 0, ..tuning }.within(
            each.max(0.0) as usize,
            (heads + tails) as usize,
            1,
        )
    }

    fn seconds(&self, split: Split, density: &dyn Fn(u32) -> f64) -> Seconds {
        let (planes, spread) = (plane_count(&self.levels) as f64, &self.levels.spread);
        let choices = f64::from(self.depth()) * self.walks.group.symmetries.len() as f64;
        let mut serial = choices * SECONDS_TO_CHOOSE;
        let of_ball = |(index, ball): (usize, &Ball)| {
            let Rows { heads, tails, searched, words } = self.rows(ball, split);
            // Many walks lead to one position, so the group's order is no limit to the products.
            let products = ball.walks.max(self.walks.of_length(ball.depth)).min(heads * tails);
            let products = products.max(1.0) * if split.lookahead == 0 { COPIES } else { 1.0 };
            let products = products * density(self.depth()).sqrt().clamp(LEAST_SHARE, 1.0);
            let keys = products
                * spread.cost([products, tails], self.resources.tuning.bucket_products as f64);
            let tasks = ball.task_count(&self.levels, MAX_TASKS) as f64;
            let [words, new_tails] = if index == 0 { [words, tails] } else { [0.0; 2] };
            let slowness = SLOW_TAILS.0 / (1.0 + SLOW_TAILS.1 / (8.0 * planes * tails));
            serial += (searched + words) * SECONDS_PER_WORD + new_tails * SECONDS_PER_TAIL.0 / 2.0;
            keys * SECONDS_PER_KEY.0
                + products * spread.share * planes * (SECONDS_PER_KEY.1 + slowness)
                + heads * (tasks * SECONDS_PER_START + SECONDS_PER_HEAD)
                + new_tails * (SECONDS_PER_TAIL.0 / 2.0 + planes * SECONDS_PER_TAIL.1)
        };
        Seconds { parallel: self.balls.iter().enumerate().map(of_ball).sum(), serial }
    }
}
