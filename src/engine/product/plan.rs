//! The order of the cells and the list of tasks for one ball.
//!
//! Read a position's tiles in that order, and a task is a range of such words. Both come from a
//! fixed sample of walks, so they depend on the puzzle and the depth alone: a task has the same
//! count whatever the machine, the split or the tuning. Any change here changes the fingerprint.

use std::ops::Range;

use xxhash_rust::xxh3::Xxh3Default;

use super::keys::FREE_CELLS;
use super::region::{Label, Spot, Target};
use super::walks::Walks;

/// A task has at most about this many walks, which is a few seconds' work.
const TASK_WALKS: f64 = (1u64 << 29) as f64;
/// Past this the tasks grow instead, to keep the ledger and the sample small.
const MAX_TASKS: usize = 1 << 15;
/// More samples make the tasks more even, and the plan slower.
const SAMPLES_PER_TASK: usize = 32;

/// A set of the symmetries that keep the end cell, a bit each. There are at most 48.
pub type SymmetrySet = u64;
/// The identity alone.
pub const NO_SYMMETRY: SymmetrySet = 1;

pub struct Plan {
    /// Every spot but the end, whole orbits together. A spot's place here is its *level*.
    pub order: Vec<Spot>,
    /// Symmetry is used on the levels before this one, where an orbit ends.
    pub symmetric_levels: usize,
    /// For each of those levels that ends an orbit, the level that began it.
    orbit_starts: Vec<Option<usize>>,
    mirrors: Vec<Mirror>,
    /// Where each task but the first begins.
    bounds: Vec<Vec<Label>>,
    /// How many walks reach the end cell.
    pub walks: f64,
}

/// A symmetry, as it acts on words.
struct Mirror {
    labels: Vec<Label>,
    /// The level from which each level of the image takes its tile.
    sources: Vec<usize>,
}

impl Mirror {
    fn image(&self, word: &[Label], levels: Range<usize>) -> impl Iterator<Item = Label> {
        self.sources[levels].iter().map(|&source| self.labels[usize::from(word[source])])
    }
}

/// The words from `low` up to, but without, `high`. Both are prefixes, and `None` is no limit.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    low: Option<&'a [Label]>,
    high: Option<&'a [Label]>,
}

impl Span<'_> {
    pub fn is_everything(self) -> bool {
        self.low.is_none() && self.high.is_none()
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

impl Plan {
    pub fn new(target: &Target) -> Self {
        let region = &target.region;
        let to_end = Walks::from(region, target.end, target.depth);
        let walks = to_end.ending_at(region.start, target.depth);
        let tasks = task_count(walks / target.symmetries.len() as f64);
        let seeds = 0..if walks > 0.0 { (tasks * SAMPLES_PER_TASK) as u64 } else { 0 };
        let sample: Vec<Vec<Spot>> =
            seeds.map(|seed| to_end.draw(region.start, seed).collect()).collect();

        let orbits = orbits_in_order(target, &sample);
        let order = orbits.concat();
        let last_symmetric = order.len().saturating_sub(FREE_CELLS).max(order.len() / 2);
        let mut orbit_starts = Vec::new();
        for orbit in &orbits {
            let start = orbit_starts.len();
            if start + orbit.len() > last_symmetric {
                break;
            }
            orbit_starts.extend((1..=orbit.len()).map(|n| (n == orbit.len()).then_some(start)));
        }
        let mirror = |images: &Vec<Spot>| {
            let source = |&spot: &Spot| {
                order.iter().take_while(|&&other| images[usize::from(other)] != spot).count()
            };
            Mirror { labels: images.clone(), sources: order.iter().map(source).collect() }
        };
        let mirrors = target.symmetries.iter().map(mirror).collect();
        let symmetric_levels = orbit_starts.len();
        let mut plan =
            Self { order, symmetric_levels, orbit_starts, mirrors, bounds: Vec::new(), walks };
        plan.bounds = even_bounds(sample.iter().map(|walk| plan.word(target, walk)).collect());
        plan
    }

    pub fn tasks(&self) -> usize {
        self.bounds.len() + 1
    }

    pub fn span(&self, task: usize) -> Span<'_> {
        let bound = |index: usize| self.bounds.get(index).map(Vec::as_slice);
        Span { low: task.checked_sub(1).and_then(bound), high: bound(task) }
    }

    /// Tells plans apart, so that counts of different tasks are never added.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = Xxh3Default::new();
        hasher.update(&[self.symmetric_levels as u8, self.mirrors.len() as u8]);
        for bytes in [&self.order].into_iter().chain(&self.bounds) {
            hasher.update(&[bytes.len() as u8]);
            hasher.update(bytes);
        }
        hasher.digest()
    }

    pub fn all_symmetries(&self) -> SymmetrySet {
        (1 << self.mirrors.len()) - 1
    }

    /// How many prefixes one stands for, if only these symmetries leave it as it is.
    pub fn weight(&self, keeping: SymmetrySet) -> u64 {
        self.mirrors.len() as u64 / u64::from(keeping.count_ones())
    }

    /// Of the symmetries that keep `prefix` up to its last orbit, those that keep that too. `None`
    /// if one makes it smaller: that image is counted in its place.
    pub fn narrow(&self, mut keeping: SymmetrySet, prefix: &[Label]) -> Option<SymmetrySet> {
        let Some(&Some(start)) = self.orbit_starts.get(prefix.len() - 1) else {
            return Some(keeping);
        };
        let mut untried = keeping & !NO_SYMMETRY;
        while untried != 0 {
            let index = untried.trailing_zeros() as usize;
            untried &= untried - 1;
            let image = self.mirrors[index].image(prefix, start..prefix.len());
            match image.cmp(prefix[start..].iter().copied()) {
                std::cmp::Ordering::Less => return None,
                std::cmp::Ordering::Equal => {}
                std::cmp::Ordering::Greater => keeping &= !(1 << index),
            }
        }
        Some(keeping)
    }

    /// The least image of the position that a walk from the start leads to.
    fn word(&self, target: &Target, walk: &[Spot]) -> Vec<Label> {
        let mut tiles: Vec<Label> = target.region.spots().collect();
        let mut blank = target.region.start;
        for &next in walk {
            tiles.swap(usize::from(blank), usize::from(next));
            blank = next;
        }
        let word: Vec<_> = self.order.iter().map(|&spot| tiles[usize::from(spot)]).collect();
        let images = self.mirrors.iter().map(|mirror| mirror.image(&word, 0..word.len()).collect());
        images.min().unwrap_or_default()
    }
}

/// Enough tasks to keep each short, and in a small ball enough to share among threads.
fn task_count(walks: f64) -> usize {
    let is_enough = |&tasks: &usize| {
        let tasks = tasks as f64;
        tasks * TASK_WALKS >= walks && tasks * tasks * tasks * 64.0 >= walks
    };
    (1..MAX_TASKS).find(is_enough).unwrap_or(MAX_TASKS)
}

/// The orbits of the spots, those first that the second half of a walk visits least. Few tails
/// differ there, so many stay together in each bucket.
fn orbits_in_order(target: &Target, sample: &[Vec<Spot>]) -> Vec<Vec<Spot>> {
    let mut visits = vec![0u64; target.region.len()];
    for walk in sample {
        let mut late = walk[walk.len() * 2 / 5..].to_vec();
        late.sort_unstable();
        late.dedup();
        late.into_iter().for_each(|spot| visits[usize::from(spot)] += 1);
    }
    let orbit = |spot: Spot| {
        let mut images: Vec<_> =
            target.symmetries.iter().map(|images| images[usize::from(spot)]).collect();
        let visits: u64 = images.iter().map(|&image| visits[usize::from(image)]).sum();
        images.sort_unstable();
        images.dedup();
        (visits, images)
    };
    let mut orbits: Vec<_> =
        target.region.spots().filter(|&spot| spot != target.end).map(orbit).collect();
    orbits.sort();
    orbits.dedup();
    orbits.into_iter().map(|(_, spots)| spots).collect()
}

/// The shortest prefixes that cut the sampled words into even ranges.
fn even_bounds(mut words: Vec<Vec<Label>>) -> Vec<Vec<Label>> {
    words.sort_unstable();
    let bound = |index: usize| {
        let (before, word) = (&words[index - 1], &words[index]);
        let differs = before.iter().zip(word).position(|(a, b)| a != b)?;
        Some(word[..=differs].to_vec())
    };
    (0..words.len()).step_by(SAMPLES_PER_TASK).skip(1).filter_map(bound).collect()
}
