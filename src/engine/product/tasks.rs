//! The list of tasks for one ball.
//!
//! A position's tiles, read in the order of the levels, form a *word*. A task is a range of words. The order
//! and the ranges come from a fixed sample of walks, so they depend only on the puzzle and the pass. A task
//! therefore has the same count whatever the machine, the split or the tuning. Any change here changes the
//! fingerprint.

use std::cmp::Ordering;

use rayon::prelude::*;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::ball::Ball;
use super::bounds::Bounds;
use super::moves::{RegionMove, RegionSlot, RegionTile};
use super::order::{drop_implied_sides, exchange_at_leaves, orbits_in_order, tail_moves};
use super::origins::Origin;
use super::pass::{Method, Route};
use super::region::Role;
use super::walks::choose;

/// Past this many levels, symmetry is not worth keeping every side of a piece as a level.
const SYMMETRIC_SIDES: usize = 8;

/// A set of the symmetries that keep a ball's tree, a bit each.
pub type SymmetrySet = u128;
/// The identity alone.
pub const NO_SYMMETRY: SymmetrySet = 1;

/// Where a sampled walk begins, and its moves.
type Walk<'a> = (&'a Origin, Vec<&'a RegionMove>);

pub struct TaskList {
    /// The slots, with each orbit kept together. The blanks at the end and the implied slots are left out. A
    /// slot's place here is its *level*.
    pub order: Vec<RegionSlot>,
    /// Symmetry is used on the levels before this one, where an orbit ends.
    pub symmetric_levels: usize,
    /// For each symmetric level, the level where its orbit begins.
    orbit_starts: Vec<usize>,
    /// Each symmetry with each renaming, the identity first.
    symmetries: Vec<WordSymmetry>,
    /// How many keys a coset has. These keys stand for the same positions, not for images.
    renamings: usize,
    has_core: bool,
    /// A hash of the paths from the root of the ball's tree; `None` if the tree is only its root.
    tree: Option<u64>,
    pub bounds: Bounds,
}

/// A symmetry, as it acts on words.
struct WordSymmetry {
    /// The class of each tile's image.
    labels: Vec<RegionTile>,
    /// The level from which each level of the image takes its tile.
    sources: Vec<usize>,
}

impl WordSymmetry {
    /// Compares a word's image with the word's image under the `identity`, from level `start`, as far as
    /// `prefix` tells.
    fn compare(&self, identity: &Self, prefix: &[RegionTile], start: usize) -> Ordering {
        let image = self.sources[start..].iter().map_while(|&source| prefix.get(source));
        let order = |(&tile, &own): (&RegionTile, &RegionTile)| {
            self.labels[usize::from(tile)].cmp(&identity.labels[usize::from(own)])
        };
        let mut orders = image.zip(&prefix[start..]).map(order);
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl TaskList {
    /// The list of at most `max_tasks` tasks for a ball. The sampling runs on the threads of the current
    /// pool.
    pub fn new(ball: &Ball, max_tasks: usize) -> Self {
        let region = &ball.region;
        let to_end = ball.walks_to_end();
        let by_origin = ball.walks_by_origin(&to_end);
        let walks: f64 = by_origin.iter().sum();
        let is_plain = ball.pass.method == Method::default();
        // Each task begins with a pair for every head, and a forest has more heads.
        let least_walks = if is_plain { 64.0 } else { 512.0 };
        let tasks = Bounds::task_count(walks / ball.images() as f64, max_tasks, least_walks);
        let per_task = Bounds::samples_per_task(tasks);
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
        let on_words = |(images, names): (&[RegionSlot], &[RegionTile])| {
            let source = |&slot: &RegionSlot| {
                order.iter().take_while(|&&other| images[usize::from(other)] != slot).count()
            };
            let sources = order[..symmetric_levels].iter().map(source).collect();
            let class =
                |&image: &RegionSlot| ball.slot_classes[usize::from(names[usize::from(image)])];
            WordSymmetry { labels: images.iter().map(class).collect(), sources }
        };
        let symmetries = renamed_symmetries(ball).map(on_words).collect();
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
            renamings: ball.renamings.len(),
            bounds: Bounds::default(),
        };
        let words: Vec<_> = sample.into_par_iter().map(|walk| list.word(ball, &walk)).collect();
        let words = words.iter().map(Vec::as_slice).collect();
        list.bounds = Bounds::even(words, per_task, if is_plain { 0 } else { per_task / 3 });
        list
    }

    /// Tells task lists apart, so that counts of different tasks are never added.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        hasher.update(&[self.symmetric_levels as u8, self.symmetries.len() as u8]);
        hasher.update(&[self.order.len() as u8]);
        hasher.update(&self.order);
        self.bounds.hash_into(&mut hasher);
        self.tree.inspect(|tree| hasher.update(&tree.to_le_bytes()));
        hasher.digest()
    }

    pub fn all_symmetries(&self) -> SymmetrySet {
        (1 << self.symmetries.len()) - 1
    }

    /// How many prefixes one prefix stands for, indexed by the number of symmetries that leave it unchanged.
    pub fn weights(&self) -> Vec<u64> {
        let order = (self.symmetries.len() / self.renamings) as u64;
        (0..=self.symmetries.len() as u64).map(|keeping| order / keeping.max(1)).collect()
    }

    /// Whether the levels before this one are whole orbits.
    pub fn begins_orbit(&self, level: usize) -> bool {
        self.orbit_starts.get(level).is_none_or(|&start| start == level)
    }

    /// Whether all words with a prefix of this length may be counted without further symmetry, even if a
    /// symmetry keeps the prefix. With a core, the words' images could have other prefixes, which would all
    /// have to make the same choice. The empty prefix has every key of a coset.
    pub fn may_end_symmetry(&self, level: usize) -> bool {
        (level > 0 || self.renamings == 1)
            && (level >= self.symmetric_levels || !self.has_core && self.begins_orbit(level))
    }

    /// Narrows `keeping`, the symmetries that may keep `prefix` without its last tile, to those that may keep
    /// all of `prefix`. `None` if a symmetry makes the prefix smaller, because that image is counted instead.
    pub fn narrow(&self, mut keeping: SymmetrySet, prefix: &[RegionTile]) -> Option<SymmetrySet> {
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
    fn word(&self, ball: &Ball, (origin, walk): &Walk) -> Vec<RegionTile> {
        let mut tiles: Vec<RegionTile> = ball.region.slots().collect();
        let mut before = tiles.clone();
        for changes in [&origin.changes].into_iter().chain(walk.iter().map(|step| &step.changes)) {
            before.copy_from_slice(&tiles);
            for &(source, place) in changes {
                tiles[usize::from(place)] = before[usize::from(source)];
            }
        }
        let image = |(images, names): (&[RegionSlot], &[RegionTile])| {
            for (&place, &tile) in images.iter().zip(&tiles) {
                before[usize::from(place)] = names[usize::from(images[usize::from(tile)])];
            }
            self.order.iter().map(|&slot| before[usize::from(slot)]).collect()
        };
        let classes = |word: &[RegionTile]| {
            word.iter().map(|&tile| ball.slot_classes[usize::from(tile)]).collect::<Vec<_>>()
        };
        let images = renamed_symmetries(ball).map(image);
        images.min_by_key(|word: &Vec<RegionTile>| classes(word)).unwrap_or_default()
    }
}

/// Where each symmetry of a ball sends the slots, with each renaming of the tiles. The identity comes first.
fn renamed_symmetries(ball: &Ball) -> impl Iterator<Item = (&[RegionSlot], &[RegionTile])> {
    let symmetries = ball.symmetries.iter();
    symmetries.flat_map(|images| ball.renamings.iter().map(move |names| (&images[..], &names[..])))
}
