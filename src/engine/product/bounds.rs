//! Tasks as ranges of words, which a sample makes about equally long.

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::moves::RegionTile;

/// A task has at most about this many walks, which is a few seconds' work.
const TASK_WALKS: f64 = (1u64 << 29) as f64;
/// The most tasks of a ball, which keeps the manifest small. At this limit, the tasks grow longer.
pub const MAX_TASKS: usize = 1 << 17;
/// More samples make the tasks more even, and the list slower to make.
const SAMPLES_PER_TASK: usize = 32;
const MAX_SAMPLES: usize = 1 << 20;

/// Where each task but the first begins.
#[derive(Default)]
pub struct Bounds(Vec<Vec<RegionTile>>);

impl Bounds {
    /// Enough tasks to keep each task short. A small ball also needs enough tasks for the threads, and gets
    /// the cube root of `walks / least_walks`.
    pub fn task_count(walks: f64, max_tasks: usize, least_walks: f64) -> usize {
        let is_enough = |&tasks: &usize| {
            let tasks = tasks as f64;
            tasks * TASK_WALKS >= walks && tasks * tasks * tasks * least_walks >= walks
        };
        (1..max_tasks).find(is_enough).unwrap_or(max_tasks)
    }

    pub fn samples_per_task(tasks: usize) -> usize {
        SAMPLES_PER_TASK.min(MAX_SAMPLES / tasks)
    }

    /// The prefixes that cut the sampled words into even ranges. A long prefix cuts buckets into small
    /// pieces. So a cut may move by up to `leeway` words to get a shorter prefix.
    pub fn even(mut words: Vec<&[RegionTile]>, per_task: usize, leeway: usize) -> Self {
        words.par_sort_unstable();
        let prefix = |index: usize| {
            let (word, before) = (*words.get(index)?, words[index - 1]);
            Some(&word[..=before.iter().zip(word).position(|(a, b)| a != b)?])
        };
        let bound = |index: usize| {
            (index - leeway..=index + leeway).filter_map(prefix).min_by_key(|it| it.len())
        };
        Self(
            (0..words.len())
                .step_by(per_task)
                .skip(1)
                .filter_map(bound)
                .map(<[_]>::to_vec)
                .collect(),
        )
    }

    /// How many tasks there are.
    pub fn len(&self) -> usize {
        self.0.len() + 1
    }

    pub fn span(&self, task: usize) -> Span<'_> {
        let bound = |index: usize| self.0.get(index).map(Vec::as_slice);
        Span { low: task.checked_sub(1).and_then(bound), high: bound(task) }
    }

    pub fn hash_into(&self, hasher: &mut Xxh3Default) {
        for bound in &self.0 {
            hasher.update(&[bound.len() as u8]);
            hasher.update(bound);
        }
    }
}

/// The words from `low` up to, but not including, `high`. Both are prefixes, and `None` is no limit.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    low: Option<&'a [RegionTile]>,
    high: Option<&'a [RegionTile]>,
}

impl Span<'_> {
    pub const EVERYTHING: Self = Self { low: None, high: None };

    pub fn is_everything(self) -> bool {
        self.low.is_none() && self.high.is_none()
    }

    /// The tile that all words of the span begin with, if there is one.
    pub fn only_tile(self) -> Option<RegionTile> {
        self.low?.first().copied().filter(|tile| self.high.and_then(<[_]>::first) == Some(tile))
    }

    /// What is left of the span after the first tile of a word; `None` if the tile lies outside the span.
    pub fn after(self, tile: RegionTile) -> Option<Self> {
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
