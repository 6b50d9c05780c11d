//! The balls of a pass, and their tasks.
//!
//! A position's letters, read level by level, form a word. A task is a range of such words. The ranges come
//! from a fixed sample of walks, so a task has the same count whatever the machine, the split or the tuning.

use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::super::bounds::Bounds;
use super::super::outline::Size;
use super::super::pass::Pass;
use super::levels::Levels;
use super::tails::plane_count;
use super::walks::Walks;
use crate::puzzle::Mode;

/// A small ball gets the cube root of `walks / WALKS_PER_CUBED_TASK` tasks.
const WALKS_PER_CUBED_TASK: f64 = 512.0;

/// The positions within a depth. Where paths have a parity, the ball has only the positions with the depth's
/// parity.
pub struct Ball {
    pub depth: u32,
    /// The sizes that the ball counts: its own depth, and the pass's lesser depths of the same parity.
    pub sizes: Vec<Size>,
    /// About how many products there are, before symmetry.
    pub walks: f64,
}

/// The tasks of one ball.
pub struct Tasks {
    pub bounds: Bounds,
    /// Tells task lists apart, so that counts of different tasks are never added.
    pub fingerprint: u64,
}

impl Ball {
    /// The balls of a pass, where all paths to a position have the same length modulo `period`.
    pub fn all_of(walks: &Walks, pass: Pass, period: u32) -> Vec<Self> {
        let ball = |depth: u32| {
            let depths = (pass.first_depth()..=depth).rev().step_by(period as usize);
            Self {
                depth,
                sizes: depths
                    .map(|depth| Size { depth, end: Mode(0), cells: 1, bits: 1 })
                    .collect(),
                walks: walks.within(depth, period),
            }
        };
        (pass.first_depth()..=pass.depth).rev().take(period as usize).map(ball).collect()
    }

    /// About how many tasks the ball has, but at most `max_tasks`.
    pub fn task_count(&self, levels: &Levels, max_tasks: usize) -> usize {
        Bounds::task_count(
            self.walks * levels.spread.share * (plane_count(levels) as f64 - 2.0).max(1.0),
            max_tasks,
            WALKS_PER_CUBED_TASK,
        )
    }

    /// At most `max_tasks` tasks. The sampling runs on the threads of the current pool.
    pub fn tasks(&self, walks: &Walks, levels: &Levels, max_tasks: usize) -> Tasks {
        let (classes, codes) = (&levels.classes, walks.group.codes());
        let tasks = self.task_count(levels, max_tasks);
        // A position that stands for fewer others is a larger part of the work.
        let draw = |seed| {
            let (position, weight) =
                classes.counted_image(&walks.group, walks.draw(self.depth, seed));
            (levels.letters(&position, &codes), classes.order() / weight as usize)
        };
        let seeds = 0..if tasks > 1 { tasks * Bounds::samples_per_task(tasks) / 2 } else { 0 };
        let sample: Vec<_> = seeds.into_par_iter().map(|seed| draw(seed as u64)).collect();
        let words: Vec<_> = sample
            .iter()
            .flat_map(|(word, copies)| std::iter::repeat_n(&word[..], *copies))
            .collect();
        let per_task = words.len().div_ceil(tasks).max(1);
        let bounds = Bounds::even(words, per_task, per_task / 3);
        let mut hasher = Xxh3Default::new();
        hasher.update(&(classes.order() as u64).to_le_bytes());
        levels.levels.iter().for_each(|level| hasher.update(&[level.point, level.part as u8]));
        levels.scores.iter().flat_map(|it| &*it.terms).for_each(|terms| hasher.update(terms));
        bounds.hash_into(&mut hasher);
        Tasks { bounds, fingerprint: hasher.digest() }
    }
}
