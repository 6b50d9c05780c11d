//! The bounds that need no table. Each is a sum that a move lowers by at most some amount.
//!
//! One sum is of the pieces' distances from home, which on a board is the Manhattan distance. The other is the
//! number of [broken pairs](super::gaps). A node keeps its sums, and a move changes only a few terms.
//!
//! Identical pieces share their homes. With the goal `a a a b b b`, the position `b a a a b b` has only one `a` away
//! from home, and only by one place, yet three must move. So the homes of `a` count as -2, -1 and 0, by their
//! distance from the other places, and the goal's own sum is subtracted.

use std::sync::OnceLock;

use super::gaps::Gaps;
use super::graph::{Graph, carried, sources};
use crate::puzzle::{Label, Model, Move, State, distances};

/// The sum of the distances, and the broken pairs. A sum that is not in use is 0.
pub type Sums = [u32; 2];

/// A sum is not worth its cost if its bounds are usually less than this part of the best ones.
const LEAST_PART: f64 = 0.6;

pub struct Bounds {
    model: Model,
    /// For each slot, the slots from which one move brings a piece, and those to which one move takes it.
    sources: Vec<Vec<usize>>,
    targets: Vec<Vec<usize>>,
    /// For each label, how far each slot is from one where a goal has the label. Most tiles of an unbounded board
    /// never move, so a label gets its distances when it needs them.
    distances: Vec<OnceLock<Vec<i16>>>,
    gaps: Option<Gaps>,
    /// For each sum, the most that a move takes off, the mean bound of the samples, and whether it is in use.
    pub most: Sums,
    means: [f64; 2],
    is_used: [bool; 2],
}

impl Bounds {
    pub fn new(Graph { model, .. }: &Graph, samples: &[State]) -> Self {
        let gaps = Gaps::best(model, samples);
        let most_carried = model.changes().map(|all| carried(model, all).len()).fold(1, usize::max);
        let (sources, mut targets) = (sources(model), vec![Vec::new(); model.slot_count()]);
        for (slot, own) in sources.iter().enumerate() {
            own.iter().for_each(|&source| targets[source].push(slot));
        }
        let mut bounds = Self {
            model: model.clone(),
            sources,
            targets,
            distances: vec![OnceLock::new(); model.label_count()],
            most: [most_carried as u32, gaps.as_ref().map_or(1, |gaps| gaps.most)],
            means: [f64::INFINITY, 0.0],
            is_used: [true, gaps.is_some()],
            gaps,
        };
        if !samples.is_empty() {
            let sums = Vec::from_iter(samples.iter().map(|state| bounds.of(state)));
            let total =
                |at: usize| sums.iter().map(|own| own[at].div_ceil(bounds.most[at])).sum::<u32>();
            bounds.means = [0, 1].map(|at| f64::from(total(at)) / samples.len() as f64);
        }
        bounds.keep_beside(0.0);
        bounds
    }

    /// The mean bound of a position far from the goal.
    pub fn mean(&self) -> f64 {
        self.means[0].max(self.means[1])
    }

    /// Whether tables whose bounds have this `mean` are worth their cost.
    pub fn is_helped_by(&self, mean: f64) -> bool {
        mean >= LEAST_PART * self.mean()
    }

    /// Stops using the sums that add little to each other, or to tables whose bounds have this `mean`.
    pub fn keep_beside(&mut self, mean: f64) {
        let least = LEAST_PART * self.mean().max(mean);
        // A slide changes one term or a few, which costs next to nothing.
        self.is_used[0] = self.means[0] >= least || self.model.blank().is_some();
        self.is_used[1] = self.means[1] >= least && self.gaps.is_some();
    }

    pub fn of(&self, state: &State) -> Sums {
        let goal = &self.model.starts()[0].labels;
        let distance = |slot: usize, label: Label| match Some(label) == self.model.blank() {
            true => 0,
            false => i32::from(self.distances(label.0)[slot]),
        };
        let strays =
            (0..goal.len()).filter(|&slot| self.is_used[0] && state.labels[slot] != goal[slot]);
        let sum: i32 = strays
            .map(|slot| distance(slot, state.labels[slot]) - distance(slot, goal[slot]))
            .sum();
        let gaps = self.gaps.as_ref().filter(|_| self.is_used[1]);
        [sum as u32, gaps.map_or(0, |gaps| gaps.of(state))]
    }

    /// The sums after the move with this `number`, from the sums and the labels before it.
    #[inline]
    pub fn after(
        &self,
        [mut distance, mut broken]: Sums,
        labels: &[u16],
        number: usize,
        step: &Move,
    ) -> Sums {
        if self.is_used[0] {
            for &(slot, source) in carried(&self.model, &step.changes) {
                let distances = self.distances(labels[source.index()]);
                distance = distance.wrapping_add_signed(
                    (distances[slot.index()] - distances[source.index()]).into(),
                );
            }
        }
        if let (Some(gaps), true) = (&self.gaps, self.is_used[1]) {
            broken = gaps.after(broken, labels, number);
        }
        [distance, broken]
    }

    /// No solution is shorter.
    #[inline]
    pub fn bound(&self, sums: Sums) -> usize {
        sums[0].div_ceil(self.most[0]).max(sums[1].div_ceil(self.most[1])) as usize
    }

    #[inline]
    fn distances(&self, label: u16) -> &[i16] {
        self.distances[usize::from(label)].get_or_init(|| {
            let goals = self.model.starts();
            let is_home = |&slot: &usize| goals.iter().any(|goal| goal.labels[slot].0 == label);
            let (homes, others): (Vec<_>, Vec<_>) = (0..self.sources.len()).partition(is_home);
            // A piece is never in a slot from which no moves lead home.
            let mut all = Vec::from_iter(
                distances(&self.sources, &homes).into_iter().map(|it| it.unwrap_or(0) as i16),
            );
            if goals.len() == 1 && homes.len() > 1 {
                let depths = distances(&self.targets, &others);
                homes.into_iter().for_each(|home| all[home] = 1 - depths[home].unwrap_or(1) as i16);
            }
            all
        })
    }
}
