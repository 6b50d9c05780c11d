//! A sweep from its first round to the layer that it finds.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::Bitmap;
use crate::engine::bitmap::ball::Ball;
use crate::engine::bitmap::block::{Block, Index};
use crate::engine::bitmap::exchange::next_round;
use crate::engine::bitmap::sweep::{Computed, Sweep, lost_positions};
use crate::engine::bitmap::work::StepWork;
use crate::engine::listing::MAX_ANTIPODES;
use crate::job::{Job, JobError, Step};
use crate::puzzle::Layer;

/// The progress of the current sweep.
#[derive(Default)]
pub(super) struct NextBall {
    /// The blocks that the sweep must compute, in order.
    due: Vec<Block>,
    /// For each block, its number of positions, or 0 until the block is computed.
    pub counts: Vec<u32>,
    /// Some of the new positions: all of them, in a small layer.
    pub listed: BTreeSet<Index>,
    /// How many positions the sweep may list.
    most_listed: u64,
    /// See [`Sweep::found`].
    found: Arc<AtomicU64>,
}

impl NextBall {
    pub fn remaining(&self) -> Vec<Block> {
        self.due.iter().copied().filter(|&block| self.counts[block as usize] == 0).collect()
    }

    pub fn record(&mut self, Computed { counts, listed }: Computed) {
        counts.into_iter().for_each(|(block, count)| self.counts[block as usize] = count);
        if (self.listed.len() as u64) < self.most_listed {
            self.listed.extend(listed);
        }
    }
}

impl Bitmap {
    pub(super) fn begin_sweep(&mut self, job: &Job) {
        // Only the last layer is worth listing, and only if old positions can be told from new ones.
        let will_list = self.has_both_sides && self.is_nearly_over(job).unwrap_or(true);
        let Ball { array, table, depth, .. } = &mut self.ball;
        let due = match self.is_on_disk {
            true => Arc::make_mut(table).renew_all(&array.layout, *depth),
            false => table.due(&array.layout, *depth),
        };
        self.next = NextBall {
            due,
            counts: vec![0; self.layout().blocks().len()],
            listed: BTreeSet::new(),
            most_listed: if will_list { self.most_listed } else { 0 },
            found: Arc::default(),
        };
    }

    /// The next round of the sweep.
    pub(super) fn sweep_step(&mut self, job: &Job) -> Result<Step<StepWork>, JobError> {
        let (remaining, limit) = (self.next.remaining(), self.round_bytes);
        self.round_bytes = limit.saturating_mul(2);
        let limit = limit.min(self.tuning.remote_bytes);
        let (round, remote) = next_round(job, &self.ball, &self.owners, &remaining, limit)?;
        let (found, deadline) = (self.next.found.clone(), self.schedule.deadline());
        let (ball, most_listed) = (self.ball.clone(), self.next.most_listed);
        let sweep = Sweep { ball, remote, found, most_listed, deadline };
        let (blocks, tasks) = self.divide_into_tasks(&round);
        let label = format!("depth {}", self.ball.depth + 1);
        let done = |left: usize| 1.0 - left as f64 / self.next.due.len().max(1) as f64;
        Ok(Step {
            of_layer: done(remaining.len())..done(remaining.len() - round.len()),
            ..Step::new(label, StepWork::Sweep(sweep, blocks), tasks)
        })
    }

    /// Takes in the next ball. Returns the bytes of files that a checkpoint would now free.
    pub(super) fn end_sweep(&mut self, job: &Job) -> Result<u64, JobError> {
        let NextBall { counts, listed, .. } = mem::take(&mut self.next);
        self.ball.grow((0..).zip(counts));
        let depth = self.ball.depth;
        let layer = self.uncounted(job, depth).filter(|it| it.total() >= listed.len() as u64);
        let layer = layer.ok_or_else(|| lost_positions(depth))?;
        if layer.is_empty() {
            let labels = self.listed.iter().map(|&index| self.layout().labels(index));
            self.state.antipodes = labels.collect::<Option<_>>().unwrap_or_default();
        }
        self.listed = if listed.len() as u64 == layer.total() { listed } else { BTreeSet::new() };
        self.layers.push(layer);
        self.has_both_sides = true;
        self.schedule.end_sweep();
        let dropped = if self.is_on_disk { self.end_files(job)? } else { 0 };
        self.begin_sweep(job);
        Ok(dropped)
    }

    /// The positions of the ball of radius `depth` that are in no layer yet; `None` if the ball has fewer
    /// positions than were counted.
    pub(super) fn uncounted(&self, job: &Job, depth: usize) -> Option<Layer> {
        let ball = self.ball.table.ball_size(self.layout(), depth, job.model.mode_count());
        let stride = if self.layout().alternates { 2 } else { 1 };
        let earlier = || self.layers.iter().skip(depth % stride).step_by(stride);
        let counted = |mode| earlier().map(|layer| layer.ending_at(mode)).sum();
        let by_mode = job.model.modes().zip(ball).map(|(mode, n)| n.checked_sub(counted(mode)));
        by_mode.collect::<Option<Vec<_>>>().map(Layer::from)
    }

    /// Whether few enough positions are left to list them all; `None` if the puzzle's total is unknown.
    pub(super) fn is_nearly_over(&self, job: &Job) -> Option<bool> {
        let counted: u128 = self.layers.iter().map(|layer| u128::from(layer.total())).sum();
        Some(job.model.total()? <= counted + u128::from(MAX_ANTIPODES))
    }
}
