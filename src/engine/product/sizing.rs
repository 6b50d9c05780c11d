//! What the balls of a forest cost with each split.
//!
//! Products come fastest from few heads, which stay in the cache, and long openings, which leave out more
//! duplicates. Both make the tables larger and slower to build. The tables' sizes come from counts of walks,
//! scaled by how many walks of a small real search lead to distinct positions.
//!
//! The costs here only compare splits, for tables far too large to try. A forecast takes its scale from
//! trials.

use std::sync::Arc;

use super::ball::Ball;
use super::batches::BATCH;
use super::costs::{Costs, HEADS_PER_KEPT_PAIR, MAX_HALF, Resources, Seconds, Split, WORKER_BYTES};
use super::encoding::Pair;
use super::moves::Vertex;
use super::openings::Openings;
use super::origins::Origin;
use super::pass::Pass;
use super::region::Region;
use super::tails::{Node, SHORTCUT_LEVELS, SLOT_WORDS, Shortcut};
use super::tuning::Tuning;
use super::walks::{Density, Walks};
use crate::job::{JobError, Stop};

/// The most rows of a table, which has 32-bit indices and up to three words for each row.
const MAX_ROWS: f64 = 1.4e9;

const SECONDS_PER_KEY: f64 = 5e-9;
/// Seconds for each head at each leaf or node that a shortcut leads to.
const SECONDS_PER_PIECE: f64 = 3.5e-8;
/// The slowdown as the heads outgrow the cache: its most, and the number of heads that causes half of it.
const SLOW_HEADS: (f64, f64) = (0.6, 3e5);
/// The slowdown with as many heads as tails, since each pair then has few products.
const SLOW_EVEN_SPLIT: f64 = 0.9;
/// Seconds for each opening that is tried on a head, and for each of the head's bytes.
const SECONDS_PER_OPENING: (f64, f64) = (9e-8, 1.3e-9);
/// Seconds for each byte of the table of tails.
const SECONDS_PER_BYTE: f64 = 1.1e-8;
/// The part of building tables that one thread does alone.
const SERIAL_SHARE: f64 = 0.3;
/// The chance that a given stretch of a path could be replaced by a better one. Duplicates come from such
/// stretches that cross the junction and that neither table sees.
const DUPLICATES_PER_STRETCH: f64 = 0.0058;

const LEAF_BYTES: f64 = (size_of::<Shortcut>() + SLOT_WORDS * size_of::<u64>()) as f64;
/// The bytes of the nodes and shortcuts above a leaf on a board, as (fixed part, part for each level,
/// maximum).
const NODE_BYTES: (f64, f64, f64) = (16.0, 1.2, 180.0);
/// The part of the memory for building tables that the allocator may keep afterwards.
const KEPT_BY_ALLOCATOR: f64 = 0.25;
/// The bytes of a path, with its entries in the lists of a batch, besides its changes.
const PATH_BYTES: f64 = 370.0;
/// The expected sizes of the tables for one depth, by radius.
pub struct Sizes {
    depth: u32,
    /// The fewest moves of a head.
    least_head: u32,
    /// An upper bound on the puzzle's positions.
    states: f64,
    period: u32,
    /// The memory of the program, its counts and the regions.
    pub base_bytes: f64,
    /// The most heads of a ball, and the sum over the balls.
    largest_heads: Vec<f64>,
    all_heads: Vec<f64>,
    /// The most tails of a table, and the sum over the tables.
    largest_tails: Vec<f64>,
    all_tails: Vec<f64>,
    /// The walks of all balls, counting only one walk of each class.
    classes: f64,
    /// For each length, an upper bound on the fraction of walks that lead to distinct positions.
    density: Vec<f64>,
    width: f64,
    /// The maxima over all regions: of the vertices, the moves from one vertex, and the slots that a move
    /// changes.
    junctions: f64,
    degree: f64,
    changes: f64,
    levels: f64,
    /// For a permutation puzzle, whose tails soon differ at every level: the number of slots, and the most
    /// levels of the trie.
    dense_trie: Option<(f64, usize)>,
    /// For each lookahead, how many paths are tried on a head, and their mean length.
    openings: Vec<(f64, f64)>,
}

impl Sizes {
    pub fn new(
        balls: &[Ball],
        (Pass { depth, method }, states): (Pass, f64),
        density: &Density,
        (base_bytes, tuning): (f64, &Tuning),
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let zeros = vec![0.0; depth as usize + 1];
        let mut sizes = Self {
            depth,
            least_head: method.span - 1,
            states,
            period: balls.first().map_or(1, |ball| ball.region.period),
            base_bytes,
            largest_heads: zeros.clone(),
            all_heads: zeros.clone(),
            largest_tails: zeros.clone(),
            all_tails: zeros,
            classes: 0.0,
            density: (0..=depth).map(|length| density.at(length)).collect(),
            width: 0.0,
            junctions: 0.0,
            degree: 0.0,
            changes: 0.0,
            levels: 0.0,
            dense_trie: None,
            openings: (0..=tuning.lookahead).map(|moves| openings(balls.first(), moves)).collect(),
        };
        let share_walks = |a: &Ball, b: &Ball| {
            Arc::ptr_eq(&a.region.forwards, &b.region.forwards) && a.end == b.end
        };
        for alike in balls.chunk_by(share_walks) {
            let region = &alike[0].region;
            let walks = [alike[0].walks_to_end(), Walks::to(&region.forwards, None, depth)];
            sizes.add_region(region);
            for (index, ball) in alike.iter().enumerate() {
                stop.check()?;
                if index == 0 || ball.shared_order.is_none() {
                    sizes.add_tails(ball, &walks[0], density);
                }
                sizes.add_heads(ball, &walks, density);
                // Further balls only make the tables larger.
                if sizes.splits().is_empty() {
                    return Ok(sizes);
                }
            }
        }
        Ok(sizes)
    }

    /// The rows within each radius, if `layer` gives the walks of a length and there are `most` rows.
    fn rows(&self, layer: impl Fn(u32) -> f64, most: f64, density: &Density) -> Vec<f64> {
        let mut balls = [0.0; 2];
        let within = |radius: u32| {
            let ball = &mut balls[(radius % self.period) as usize];
            *ball = (*ball + layer(radius) * density.at(radius)).min(most / f64::from(self.period));
            *ball
        };
        (0..=self.depth).map(within).collect()
    }

    fn positions(&self, region: &Region) -> f64 {
        (1..=region.len()).map(|factor| factor as f64).product::<f64>().min(self.states)
    }

    fn add_tails(
        &mut self,
        Ball { region, head_distances, .. }: &Ball,
        to_end: &Walks,
        density: &Density,
    ) {
        let tails = |length: u32| {
            let is_in_time =
                |&vertex: &Vertex| head_distances[usize::from(vertex)] + length <= self.depth;
            region
                .forwards
                .vertices()
                .filter(is_in_time)
                .map(|vertex| to_end.from(vertex, length))
                .sum()
        };
        let rows = self.rows(tails, self.positions(region), density);
        add_rows(&rows, &mut self.largest_tails, &mut self.all_tails);
    }

    fn add_heads(&mut self, ball: &Ball, [to_end, anywhere]: &[Walks; 2], density: &Density) {
        let origins = &ball.origins.cells;
        let heads = |radius: u32| {
            let of_origin = |it: &Origin| {
                Some(anywhere.allowed_from(it.vertex, &it.exits, radius.checked_sub(it.lag)?))
            };
            origins.iter().filter_map(of_origin).sum()
        };
        let rows = self.rows(heads, self.positions(&ball.region) * origins.len() as f64, density);
        add_rows(&rows, &mut self.largest_heads, &mut self.all_heads);
        self.classes += ball.walks_by_origin(to_end).iter().sum::<f64>() / ball.images() as f64;
    }

    fn add_region(&mut self, region: &Region) {
        let lists = || region.forwards.vertices().map(|vertex| region.forwards.from(vertex));
        let changes = lists().flatten().map(|each| each.changes.len()).max().unwrap_or(0);
        self.junctions = self.junctions.max(lists().len() as f64);
        self.degree = self.degree.max(region.forwards.degree() as f64);
        self.changes = self.changes.max(changes as f64);
        self.width = self.width.max(region.width() as f64);
        self.levels = self.levels.max(region.trie_levels() as f64);
        if lists().len() == 1 {
            self.dense_trie =
                Some((region.len() as f64, region.len().saturating_sub(1 + region.free_cells)));
        }
    }

    /// How many tails the largest table has.
    pub fn tails(&self, split: Split) -> f64 {
        self.largest_tails[(self.depth - split.head) as usize]
    }

    /// How many leaves a table of `tails` tails has. The formula is fitted to boxes and planes, where most
    /// tails leave the first cells alone. On a wide board with many directions, tails leave the last cells
    /// sooner.
    fn usual_leaves(&self, tails: f64) -> f64 {
        let is_wide = self.levels > SHORTCUT_LEVELS as f64;
        let spread = if is_wide { (self.degree / 4.0).max(1.0).powi(2) } else { 1.0 };
        tails.powf(1.0 - 0.4 / (self.levels * spread).max(1.0).cbrt())
    }

    /// How many leaves to keep memory for.
    fn leaves(&self, tails: f64) -> f64 {
        let most = |(slots, levels): (f64, usize)| slots.powi(levels as i32).min(tails);
        self.dense_trie.map_or_else(|| self.usual_leaves(tails), most)
    }

    /// The bytes of a table of `tails` tails.
    fn tail_bytes(&self, tails: f64) -> f64 {
        let Some((slots, levels)) = self.dense_trie else {
            return 8.0 * tails + self.leaves(tails) * self.bytes_per_leaf();
        };
        let nodes: f64 = (1..levels).map(|level| slots.powi(level as i32).min(tails)).sum();
        8.0 * tails + self.leaves(tails) * LEAF_BYTES + nodes * size_of::<Node>() as f64
    }

    /// The bytes of a leaf on a board, with its share of the trie above.
    fn bytes_per_leaf(&self) -> f64 {
        LEAF_BYTES + (NODE_BYTES.0 + NODE_BYTES.1 * self.levels).min(NODE_BYTES.2)
    }

    /// The extra bytes that building the tables takes.
    fn build_bytes(&self, split: Split) -> f64 {
        let heads = 1.6 * self.heads(split) * (self.width + 20.0);
        heads.max(self.search_bytes(split)) + self.path_bytes(split)
    }

    /// The bytes of the search for tails: its layers, one junction's tails, and the nodes' copy.
    fn search_bytes(&self, split: Split) -> f64 {
        let bytes = |tails: f64| 8.0 * tails + self.leaves(tails) * (self.width + 8.0);
        let shorter = (self.depth - split.head).saturating_sub(self.period) as usize;
        let of_one_junction = (3.0 / self.junctions).clamp(0.1, 1.0);
        1.3 * bytes(self.largest_tails[shorter])
            + of_one_junction * bytes(self.tails(split))
            + 0.1 * self.tail_bytes(self.tails(split))
    }

    /// The most bytes that the table of tails may turn out to have, beside heads of `head_bytes`.
    pub fn most_tail_bytes(&self, split: Split, head_bytes: f64, resources: Resources) -> f64 {
        let expected = self.tail_bytes(self.tails(split));
        let left = resources.memory as f64 - self.base_bytes - head_bytes - self.path_bytes(split);
        let workers = resources.threads as f64 * self.worker_bytes(split);
        let with_search = 1.0 + self.search_bytes(split) / expected.max(1.0);
        (left / with_search).min(left - workers).max(expected + WORKER_BYTES / 2.0)
    }

    /// The bytes of every junction's openings, and of the paths that one step of a search follows.
    fn path_bytes(&self, split: Split) -> f64 {
        let moves = split.head.max(self.depth - split.head).min(self.period);
        let openings = self.junctions * self.openings[split.lookahead as usize].0 / 0.75;
        (openings + self.degree.powi(moves as i32)) * (PATH_BYTES + 4.0 * self.changes)
    }

    /// A worker's least memory.
    fn worker_bytes(&self, split: Split) -> f64 {
        WORKER_BYTES + self.heads(split) / HEADS_PER_KEPT_PAIR * size_of::<Pair>() as f64
    }

    /// Whether the workers may need the memory that building the tables took. Fresh pages are slow, so
    /// otherwise the allocator keeps that memory for the next tables.
    pub fn is_tight(&self, split: Split, table_bytes: f64, resources: Resources) -> bool {
        let worker = WORKER_BYTES + self.tuning(split, table_bytes, resources).bytes() as f64;
        let most = self.memory(split, table_bytes, (resources.threads, worker));
        most + table_bytes + self.build_bytes(split) > resources.memory as f64
    }

    /// The processor time for all tables of the depth.
    fn table_seconds(&self, split: Split) -> f64 {
        let openings =
            self.all_heads[split.head as usize] * self.openings[split.lookahead as usize].0;
        let tables =
            self.all_tails[(self.depth - split.head) as usize] / self.tails(split).max(1.0);
        let tails = self.tails(split);
        let usual_bytes = 8.0 * tails + self.usual_leaves(tails) * self.bytes_per_leaf();
        openings * (SECONDS_PER_OPENING.0 + self.width * SECONDS_PER_OPENING.1)
            + tables * usual_bytes * SECONDS_PER_BYTE
    }
}

impl Costs for Sizes {
    fn depth(&self) -> u32 {
        self.depth
    }

    fn density(&self, length: u32) -> f64 {
        self.density[length as usize]
    }

    fn splits(&self) -> Vec<Split> {
        let splits = (self.least_head..=self.depth).flat_map(|head| {
            let most = (self.openings.len() as u32 - 1).min(self.depth - head);
            // One move of lookahead always pays, because it stops a tail from undoing the head.
            (most.min(1)..=most).map(move |lookahead| Split { head, lookahead })
        });
        splits
            .filter(|&split| {
                split.head.max(self.depth - split.head) <= MAX_HALF
                    && self.heads(split).max(self.tails(split)) <= MAX_ROWS
            })
            .collect()
    }

    fn heads(&self, split: Split) -> f64 {
        self.largest_heads[split.head as usize]
    }

    fn table_bytes(&self, split: Split) -> f64 {
        self.heads(split) * (self.width + 36.0) + self.tail_bytes(self.tails(split))
    }

    fn memory(&self, split: Split, table_bytes: f64, (threads, worker_bytes): (usize, f64)) -> f64 {
        let heads = self.heads(split) * self.openings[split.lookahead as usize].0;
        let batch = 4.0 * heads.max(self.tails(split)).min(BATCH as f64) * (self.width + 8.0);
        let (threads, building) = (threads as f64, self.build_bytes(split));
        let counting = KEPT_BY_ALLOCATOR * building + threads * worker_bytes;
        self.base_bytes + table_bytes + counting.max(building + threads * batch)
    }

    fn tuning(&self, split: Split, table_bytes: f64, resources: Resources) -> Tuning {
        let taken = self.base_bytes + table_bytes + KEPT_BY_ALLOCATOR * self.build_bytes(split);
        let each = (resources.memory as f64 - taken) / resources.threads as f64 - WORKER_BYTES;
        let shortcuts = (self.levels as usize).div_ceil(SHORTCUT_LEVELS).max(1);
        resources.tuning.within(each.max(0.0) as usize, self.heads(split) as usize, shortcuts)
    }

    fn seconds(&self, split: Split, density: &dyn Fn(u32) -> f64) -> Seconds {
        let seen = f64::from(split.head) + self.openings[split.lookahead as usize].1;
        let unseen = f64::from(split.head) * (f64::from(self.depth) - seen);
        let keys =
            self.classes * density(self.depth) * (DUPLICATES_PER_STRETCH * unseen).min(20.0).exp();
        let (heads, tails) = (self.heads(split), self.tails(split).max(1.0));
        let crowding = SLOW_HEADS.0 * heads / (heads + SLOW_HEADS.1)
            + SLOW_EVEN_SPLIT * (heads / tails).cbrt();
        let pieces = self.usual_leaves(tails) / tails;
        let longer = split.head.max(self.depth - split.head);
        let tables = self.table_seconds(split) * density(longer) / self.density(longer);
        let counting = keys * (SECONDS_PER_KEY + SECONDS_PER_PIECE * pieces) * (1.0 + crowding);
        Seconds {
            parallel: counting + tables * (1.0 - SERIAL_SHARE),
            serial: tables * SERIAL_SHARE,
        }
    }
}

fn add_rows(rows: &[f64], largest: &mut [f64], all: &mut [f64]) {
    for ((rows, largest), all) in rows.iter().zip(largest).zip(all) {
        (*largest, *all) = (largest.max(*rows), *all + rows);
    }
}

/// How many paths are tried on a head of `ball`, and the mean length of its openings.
fn openings(ball: Option<&Ball>, lookahead: u32) -> (f64, f64) {
    let Some(Ball { region, .. }) = ball else { return (1.0, 0.0) };
    let degree = |&vertex: &Vertex| region.forwards.from(vertex).len();
    let junction = region.forwards.vertices().max_by_key(degree).unwrap_or_default();
    let openings = Openings::new(region, lookahead);
    let branches = openings.branches(junction);
    let leaves = branches.iter().filter(|branch| branch.openings.count_ones() == 1);
    let (count, moves) =
        leaves.fold((0, 0), |sum, leaf| (sum.0 + 1, sum.1 + leaf.path.moves.len()));
    // About a quarter of the paths undo the head's last move.
    (0.75 * branches.len() as f64 + 1.0, moves as f64 / f64::from(count.max(1)))
}
