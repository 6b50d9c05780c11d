//! One round of IDA*: every sequence of moves that the bounds leave within a limit.
//!
//! The search is depth first, but over batches: each depth has one batch, made from the next nodes of the batch
//! before. So paths are still found in their order.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Mutex, PoisonError};

use super::tree::{Batch, Tree, Worker};
use crate::job::Stop;
use crate::solve::Stopped;
use crate::solve::branches::{BRANCHES_PER_THREAD, first_solution};

/// The fewest and the most nodes of a batch that stays in cache.
const BATCH_NODES: (usize, usize) = (8, 2048);
/// A batch has a node for every this many seconds that each depth of the round is expected to take. The work
/// on a batch is wasted once a solution is found.
const SECONDS_PER_BATCH_NODE: f64 = 4e-6;
/// A shorter round is over before threads would help.
const PARALLEL_FROM_SECONDS: f64 = 2e-3;

/// Receives the batch of each depth, and the number of a goal in the last one.
type Visit<'a, T> = &'a mut dyn FnMut(&[Batch], usize) -> ControlFlow<T>;
/// Gives the most nodes of the next batch, from the batches before it.
type Size<'a> = &'a dyn Fn(&mut [Batch]) -> usize;

pub struct Round<'a> {
    pub tree: Tree<'a>,
    /// The length of the solutions that are sought. None is shorter.
    pub limit: usize,
    /// The bytes that the batches may take.
    pub memory: u64,
    pub expected_seconds: f64,
    /// The work after which a thread gives the round up, as if it were stopped.
    pub most_seconds: f64,
    pub stop: &'a Stop,
}

/// What a search for the first solution found.
pub struct Outcome {
    pub path: Option<Vec<usize>>,
    pub seconds: f64,
    /// The next limit that lets the search go farther, if there is one.
    pub next_limit: Option<usize>,
}

impl Round<'_> {
    /// The first solution from `root`. The result is the same on any number of threads.
    pub fn first(&self, root: Batch) -> Result<Outcome, Stopped> {
        let threads = if self.expected_seconds < PARALLEL_FROM_SECONDS {
            1
        } else {
            rayon::current_num_threads()
        };
        let (mut top, mut worker) = (vec![root], Worker::default());
        let is_narrow =
            |top: &[Batch]| top[top.len() - 1].nodes.len() < (threads - 1) * BRANCHES_PER_THREAD;
        while top.len() <= self.limit && is_narrow(&top) {
            top.push(Batch::default());
            let left = self.limit + 1 - top.len();
            self.fill(&mut top, left, usize::MAX, &mut worker, &|| self.stop.is_requested())?;
        }
        let (last, workers) = (&top[top.len() - 1], Mutex::new(vec![(worker, Vec::new())]));
        let lock = || workers.lock().unwrap_or_else(PoisonError::into_inner);
        let (limit, size) = (self.limit + 1 - top.len(), self.batch_nodes(threads));
        let path =
            first_solution((0..last.nodes.len()).collect(), self.stop, |node, should_stop| {
                let (mut worker, mut batches) = lock().pop().unwrap_or_default();
                batches.resize_with(limit + 1, Batch::default);
                batches[0] = self.tree.branch(last, node);
                let visit = &mut |batches: &[Batch], goal| {
                    Break([self.path(&top, node), self.path(batches, goal)].concat())
                };
                let found = self.descend(&mut batches, &|_| size, &mut worker, should_stop, visit);
                lock().push((worker, batches));
                Ok(found?.break_value())
            })?;
        let workers = lock();
        let least_excess = workers.iter().map(|(it, _)| it.least_excess).min();
        let next_limit = least_excess
            .and_then(|excess| self.limit.checked_add(excess))
            .filter(|&it| it < usize::MAX);
        Ok(Outcome { path, seconds: workers.iter().map(|(it, _)| it.seconds).sum(), next_limit })
    }

    /// Hands `visit` every solution from `root`.
    pub fn all<T>(
        mut self,
        root: Batch,
        visit: &mut dyn FnMut(&[usize]) -> ControlFlow<T>,
    ) -> Result<ControlFlow<T>, Stopped> {
        self.tree.merges = false;
        let size = self.batch_nodes(1);
        self.descend_alone(root, &|_| size, &mut |batches, goal| visit(&self.path(batches, goal)))
    }

    /// How many solutions there are from `root`, or the largest number if there are more.
    ///
    /// The batches are as large as the memory allows. If each holds its whole depth, no position is expanded
    /// twice, however many paths lead to it.
    pub fn count(&self, root: Batch) -> Result<u128, Stopped> {
        let room = self.memory as usize / self.tree.node_bytes();
        let size = |earlier: &mut [Batch]| {
            // A count needs no paths, so a batch is done with once its nodes are expanded.
            earlier.iter_mut().filter(|it| it.is_expanded()).for_each(|it| *it = Batch::default());
            let kept: usize = earlier.iter().map(|batch| batch.nodes.len()).sum();
            (room.saturating_sub(kept) / 2).clamp(1, u32::MAX as usize / 2)
        };
        let mut count = 0_u128;
        let _ = self.descend_alone::<()>(root, &size, &mut |batches, goal| {
            count = count.saturating_add(batches[batches.len() - 1].nodes[goal].paths);
            Continue(())
        })?;
        Ok(count)
    }

    fn batch_nodes(&self, threads: usize) -> usize {
        let batches = threads * (self.limit + 1);
        let useful = self.expected_seconds / batches as f64 / SECONDS_PER_BATCH_NODE;
        let room = self.memory as usize / self.tree.node_bytes() / batches;
        (useful as usize).clamp(BATCH_NODES.0, BATCH_NODES.1).min(room).max(1)
    }

    fn descend_alone<T>(
        &self,
        root: Batch,
        size: Size,
        visit: Visit<T>,
    ) -> Result<ControlFlow<T>, Stopped> {
        let mut batches = vec![root];
        batches.resize_with(self.limit + 1, Batch::default);
        self.descend(
            &mut batches,
            size,
            &mut Worker::default(),
            &|| self.stop.is_requested(),
            visit,
        )
    }

    /// Searches from the first of the `batches`, and visits the goals that reach the last.
    fn descend<T>(
        &self,
        batches: &mut [Batch],
        size: Size,
        worker: &mut Worker,
        should_stop: &dyn Fn() -> bool,
        visit: Visit<T>,
    ) -> Result<ControlFlow<T>, Stopped> {
        let (last, mut depth) = (batches.len() - 1, 0);
        loop {
            if depth == last {
                let mut goals = (0..batches[last].nodes.len())
                    .filter(|&it| self.tree.is_goal(&batches[last], it));
                if let flow @ Break(_) = goals.try_for_each(|goal| visit(batches, goal)) {
                    return Ok(flow);
                }
                // A node that is no goal needs at least one more move.
                if !batches[last].nodes.is_empty() {
                    worker.least_excess = 1;
                }
            } else if !batches[depth].is_expanded() {
                depth += 1;
                let size = size(&mut batches[..depth]);
                self.fill(&mut batches[..=depth], last - depth, size, worker, should_stop)?;
                continue;
            }
            let Some(above) = depth.checked_sub(1) else { return Ok(Continue(())) };
            depth = above;
        }
    }

    /// Makes the last of the `batches` anew, with about `size` nodes that may be `left` moves from a goal.
    fn fill(
        &self,
        batches: &mut [Batch],
        left: usize,
        size: usize,
        worker: &mut Worker,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<(), Stopped> {
        let [.., parents, batch] = batches else { return Ok(()) };
        batch.clear();
        while !parents.is_expanded() && batch.nodes.len() < size {
            if should_stop() || worker.seconds > self.most_seconds {
                return Err(Stopped);
            }
            self.tree.expand(parents, size - batch.nodes.len() / 2, left, batch, worker);
        }
        Ok(())
    }

    /// The moves from the first of the `batches` to a node of the last.
    fn path(&self, batches: &[Batch], mut node: usize) -> Vec<usize> {
        let mut path = vec![0; batches.len() - 1];
        for (step, batch) in path.iter_mut().zip(&batches[1..]).rev() {
            *step = self.tree.words.last_move(batch.nodes[node].word);
            node = batch.nodes[node].parent as usize;
        }
        path
    }
}
