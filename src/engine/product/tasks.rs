//! The list of tasks for one ball.
//!
//! Read a position's tiles in the order of the levels, and a task is a range of such words. Both come from a
//! fixed sample of walks, so they depend on the puzzle and the pass alone: a task has the same
//! count whatever the machine, the split or the tuning. Any change here changes the fingerprint.

use std::cmp::Ordering;

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::ball::Ball;
use super::moves::{Label, Move, Slot};
use super::order::{drop_implied_sides, exchange_at_leaves, orbits_in_order, tail_moves};
use super::origins::Origin;
use super::pass::{Method, Route};
use super::region::Role;
use super::walks::choose;

/// A task has at most about this many walks, which is a few seconds' work.
const TASK_WALKS: f64 = (1u64 << 29) as f64;
/// Past this many in a ball the tasks grow instead, to keep the manifest small.
pub const MAX_TASKS: usize = 1 << 17;
/// More samples make the tasks more even, and the list slower to make.
const SAMPLES_PER_TASK: usize = 32;
const MAX_SAMPLES: usize = 1 << 20;
/// Past this many levels, symmetry is not worth keeping every side of a piece as a level.
const SYMMETRIC_SIDES: usize = 8;

/// A set of the symmetries that keep a ball's tree, a bit each.
pub type SymmetrySet = u128;
/// The identity alone.
pub const NO_SYMMETRY: SymmetrySet = 1;

/// Where a sampled walk begins, and its moves.
type Walk<'a> = (&'a Origin, Vec<&'a Move>);

pub struct TaskList {
    /// Every slot but the blanks at the end and those that others imply, whole orbits together. A slot's place
    /// here is its *level*.
    pub order: Vec<Slot>,
    /// Symmetry is used on the levels before this one, where an orbit ends.
    pub symmetric_levels: usize,
    /// For each of those levels, the one that began its orbit.
    orbit_starts: Vec<usize>,
    /// The identity first.
    symmetries: Vec<WordSymmetry>,
    has_core: bool,
    /// A hash of the ways from the root of the ball's tree, unless that is all of it.
    tree: Option<u64>,
    /// Where each task but the first begins.
    bounds: Vec<Vec<Label>>,
    /// How many walks reach the end cell.
    pub walks: f64,
}

/// A symmetry, as it acts on words.
struct WordSymmetry {
    /// The class of each tile's image.
    labels: Vec<Label>,
    /// The level from which each level of the image takes its tile.
    sources: Vec<usize>,
}

impl WordSymmetry {
    /// How the image of a word compares with that under the `identity` from level `start`, as far as
    /// its prefix tells.
    fn compare(&self, identity: &Self, prefix: &[Label], start: usize) -> Ordering {
        let image = self.sources[start..].iter().map_while(|&source| prefix.get(source));
        let order = |(&tile, &own): (&Label, &Label)| {
            self.labels[usize::from(tile)].cmp(&identity.labels[usize::from(own)])
        };
        let mut orders = image.zip(&prefix[start..]).map(order);
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

/// The words from `low` up to, but without, `high`. Both are prefixes, and `None` is no limit.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    low: Option<&'a [Label]>,
    high: Option<&'a [Label]>,
}

impl Span<'_> {
    pub const EVERYTHING: Self = Self { low: None, high: None };

    pub fn is_everything(self) -> bool {
        self.low.is_none() && self.high.is_none()
    }

    /// The tile that all its words begin with, if there is one.
    pub fn only_tile(self) -> Option<Label> {
        self.low?.first().copied().filter(|tile| self.high.and_then(<[_]>::first) == Some(tile))
    }

    /// What is left of the span after the first tile of a word; `None` if that lies outside.
    pub fn after(self, tile: Label) -> Option<Self> {
        let low = match self.low {
            Some([first, ..]) if tile < *first => return None,
            Some([first, rest @ ..]) if tile == *first && !rest.is_empty() => Some(rest),
            _ => None,
        };
        let high = match self.high {
            Some([first, ..]) if tile < *first => None,
            Some([first, rest @ ..]) if tile == *first && !rest.is_empty() => Some(rest),
            Some(_) => return None,
            None => None,
        };
        Some(Self { low, high })
    }
}

impl TaskList {
    /// The list for a ball, of at most `max_tasks`. It samples on the threads of the current pool.
    pub fn new(ball: &Ball, max_tasks: usize) -> Self {
        let region = &ball.region;
        let to_end = ball.walks_to_end();
        let by_origin = ball.walks_by_origin(&to_end);
        let walks: f64 = by_origin.iter().sum();
        let is_plain = ball.pass.method == Method::default();
        let tasks = task_count(walks / ball.symmetries.len() as f64, max_tasks, is_plain);
        let per_task = SAMPLES_PER_TASK.min(MAX_SAMPLES / tasks);
        let seeds = 0..if walks > 0.0 { (tasks * per_task) as u64 } else { 0 };
        let draw = |seed| {
            let origin = &ball.origins.cells[choose(|| by_origin.iter().copied(), u64::MAX, seed)];
            (origin, to_end.draw(origin.vertex, &origin.exits, ball.pass.depth - origin.lag, seed))
        };
        let sample: Vec<_> = seeds.into_par_iter().map(draw).collect();

        let mut orbits = ball.shared_order.as_deref().map(<[_]>::to_vec).unwrap_or_else(|| {
            let tails = sample.iter().map(|(_, walk)| &walk[walk.len() - tail_moves(walk.len())..]);
            orbits_in_order((region, &ball.last_tiles), &ball.symmetries, tails)
        });
        if ball.route == Route::Second {
            exchange_at_leaves(&mut orbits, region.free_cells);
        }
        let mut order = orbits.concat();
        let has_core = !ball.slot_classes.iter().copied().eq(region.slots());
        let unsymmetric = if is_plain || has_core || region.modes.len() == 1 {
            region.free_cells
        } else {
            region.free_cells / 2
        };
        let last_symmetric = order.len().saturating_sub(unsymmetric).max(order.len() / 2);
        let mut orbit_starts = Vec::new();
        for orbit in &orbits {
            let start = orbit_starts.len();
            let is_sides = matches!(region.roles[usize::from(orbit[0])], Role::Side(..));
            if start + orbit.len() > last_symmetric || is_sides && start >= SYMMETRIC_SIDES {
                break;
            }
            orbit_starts.resize(start + orbit.len(), start);
        }
        let symmetric_levels = orbit_starts.len();
        drop_implied_sides(region, &mut order, symmetric_levels);
        let on_words = |images: &Vec<Slot>| {
            let source = |&slot: &Slot| {
                order.iter().take_while(|&&other| images[usize::from(other)] != slot).count()
            };
            let sources = order[..symmetric_levels].iter().map(source).collect();
            let labels =
                images.iter().map(|&image| ball.slot_classes[usize::from(image)]).collect();
            WordSymmetry { labels, sources }
        };
        let symmetries = ball.symmetries.iter().map(on_words).collect();
        let ways = ball
            .origins
            .cells
            .iter()
            .flat_map(|origin| origin.changes.iter().flat_map(|&(a, b)| [a, b]));
        let tree = (ball.origins.cells.len() > 1).then(|| xxh3_64(&ways.collect::<Vec<_>>()));
        let mut list = Self {
            has_core,
            tree,
            order,
            symmetric_levels,
            orbit_starts,
            symmetries,
            bounds: Vec::new(),
            walks,
        };
        let words = sample.into_par_iter().map(|walk| list.word(ball, &walk)).collect();
        list.bounds = even_bounds(words, per_task, if is_plain { 0 } else { per_task / 3 });
        list
    }

    pub fn len(&self) -> usize {
        self.bounds.len() + 1
    }

    pub fn span(&self, task: usize) -> Span<'_> {
        let bound = |index: usize| self.bounds.get(index).map(Vec::as_slice);
        Span { low: task.checked_sub(1).and_then(bound), high: bound(task) }
    }

    /// Tells lists apart, so that counts of different tasks are never added.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        hasher.update(&[self.symmetric_levels as u8, self.symmetries.len() as u8]);
        for bytes in [&self.order].into_iter().chain(&self.bounds) {
            hasher.update(&[bytes.len() as u8]);
            hasher.update(bytes);
        }
        self.tree.inspect(|tree| hasher.update(&tree.to_le_bytes()));
        hasher.digest()
    }

    pub fn all_symmetries(&self) -> SymmetrySet {
        (1 << self.symmetries.len()) - 1
    }

    /// How many prefixes one stands for, by the number of symmetries that leave it as it is.
    pub fn weights(&self) -> Vec<u64> {
        let order = self.symmetries.len() as u64;
        (0..=order).map(|keeping| order / keeping.max(1)).collect()
    }

    /// Whether the levels before this one are whole orbits.
    pub fn begins_orbit(&self, level: usize) -> bool {
        self.orbit_starts.get(level).is_none_or(|&start| start == level)
    }

    /// Whether all words of a prefix of this length may be counted as they are, though a symmetry keeps
    /// it. With a core, their images could have other prefixes, which would all have to do the same.
    pub fn may_end_symmetry(&self, level: usize) -> bool {
        level >= self.symmetric_levels || !self.has_core && self.begins_orbit(level)
    }

    /// Of the symmetries that may keep `prefix` without its last tile, those that still may. `None`
    /// if one makes it smaller: that image is counted in its place.
    pub fn narrow(&self, mut keeping: SymmetrySet, prefix: &[Label]) -> Option<SymmetrySet> {
        let Some(&start) = self.orbit_starts.get(prefix.len() - 1) else {
            return Some(keeping);
        };
        let mut untried = keeping & !NO_SYMMETRY;
        while untried != 0 {
            let index = untried.trailing_zeros() as usize;
            untried &= untried - 1;
            match self.symmetries[index].compare(&self.symmetries[0], prefix, start) {
                Ordering::Less => return None,
                Ordering::Equal => {}
                Ordering::Greater => keeping &= !(1 << index),
            }
        }
        Some(keeping)
    }

    /// The least image of the position that a walk leads to.
    fn word(&self, ball: &Ball, (origin, walk): &Walk) -> Vec<Label> {
        let mut tiles: Vec<Label> = ball.region.slots().collect();
        let mut before = tiles.clone();
        for changes in [&origin.changes].into_iter().chain(walk.iter().map(|step| &step.changes)) {
            before.copy_from_slice(&tiles);
            for &(source, place) in changes {
                tiles[usize::from(place)] = before[usize::from(source)];
            }
        }
        let image = |images: &Vec<Slot>| {
            for (&place, &tile) in images.iter().zip(&tiles) {
                before[usize::from(place)] = images[usize::from(tile)];
            }
            self.order.iter().map(|&slot| before[usize::from(slot)]).collect()
        };
        let classes = |word: &[Label]| {
            word.iter().map(|&tile| ball.slot_classes[usize::from(tile)]).collect::<Vec<_>>()
        };
        let images = ball.symmetries.iter().map(image);
        images.min_by_key(|word: &Vec<Label>| classes(word)).unwrap_or_default()
    }
}

/// Enough tasks to keep each short, and in a small ball enough to share among threads. Each task
/// begins with a pair for every head, and a forest has more of those.
fn task_count(walks: f64, max_tasks: usize, is_plain: bool) -> usize {
    let least_walks = if is_plain { 64.0 } else { 512.0 };
    let is_enough = |&tasks: &usize| {
        let tasks = tasks as f64;
        tasks * TASK_WALKS >= walks && tasks * tasks * tasks * least_walks >= walks
    };
    (1..max_tasks).find(is_enough).unwrap_or(max_tasks)
}

/// The prefixes that cut the sampled words into even ranges. A long prefix cuts buckets into small
/// pieces, so each may lie up to `leeway` words off, if it is shorter there.
fn even_bounds(mut words: Vec<Vec<Label>>, per_task: usize, leeway: usize) -> Vec<Vec<Label>> {
    words.par_sort_unstable();
    let prefix = |index: usize| {
        let (before, word) = (&words[index - 1], &words[index]);
        Some(&word[..=before.iter().zip(word).position(|(a, b)| a != b)?])
    };
    let bound = |index: usize| {
        (index - leeway..=index + leeway).filter_map(prefix).min_by_key(|it| it.len())
    };
    (0..words.len()).step_by(per_task).skip(1).filter_map(bound).map(<[_]>::to_vec).collect()
}
