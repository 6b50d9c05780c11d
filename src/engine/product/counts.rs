//! What the finished tasks found. These counts are the engine's whole state, kept in the checksummed
//! manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::bounds::MAX_TASKS;
use super::counter::Tasks;
use super::graph::ModeGraph;
use super::options::GivenLayer;
use super::outline::{Outline, Size};
use super::pass::{MAX_SPAN, MAX_TREE_CELLS, Method, Pass, Route};
use super::share::Share;
use crate::engine::EngineKind;
use crate::job::JobError;
use crate::puzzle::{Layer, Mode};
use crate::store::Manifest;

/// In a task's sum, the difference between the factors of consecutive sizes of a ball.
const SUM_STEP: u64 = 0x9e37_79b9_7f4a_7c16;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// The passes of the first route, each at its last depth.
    pub depths: Vec<PassCounts>,
    /// The passes of the second route, as far as the run was double-checked.
    #[serde(default, rename = "inverse_depths")]
    pub second_depths: Vec<PassCounts>,
    /// The most cells of a tree, for the passes that have not begun. A share never changes this value.
    #[serde(default)]
    pub tree_cells: Option<usize>,
    /// The most tasks of a ball. A run never changes this value, so that its shares have the same tasks.
    #[serde(default = "max_tasks_of_format_1")]
    pub max_tasks: usize,
    /// How many tables have been written to files. A written table also counts as progress of a time slice.
    #[serde(default)]
    pub tables_written: u64,
}

fn max_tasks_of_format_1() -> usize {
    1 << 15
}

impl Default for Counts {
    fn default() -> Self {
        Self {
            depths: vec![],
            second_depths: vec![],
            tree_cells: Some(MAX_TREE_CELLS),
            max_tasks: MAX_TASKS,
            tables_written: 0,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassCounts {
    #[serde(default)]
    pub method: Method,
    /// Whether every task of this share has its count.
    pub is_done: bool,
    /// The splits that the pass's tasks were done with.
    pub splits: BTreeSet<u32>,
    /// How many keys the tasks made.
    pub products: u64,
    pub balls: Vec<BallCounts>,
    /// The sizes of the balls by a first count, if a first count replaces the first route. These sizes are
    /// only compared with the second route's, and the layer comes from the second route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Vec<u64>>,
}

impl PassCounts {
    /// For the first cell of each orbit, the positions within `depth` that have the blank there.
    fn ball_sizes(&self, depth: usize) -> Result<BallSizes, JobError> {
        let sizes = self.balls.iter().flat_map(|ball| &ball.sizes);
        let per_cell = |&SizeCount { end, cells, positions, .. }: &SizeCount| {
            let even = positions.checked_div(cells).filter(|each| each * cells == positions);
            even.map(|each| (end, each)).ok_or_else(|| {
                JobError::Disagreement(format!(
                    "{cells} end cells are alike by symmetry, but have {positions} positions within \
                     {depth} moves in all"
                ))
            })
        };
        sizes.filter(|size| size.depth as usize == depth).map(per_cell).collect()
    }
}

type BallSizes = BTreeMap<Mode, u64>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BallCounts {
    /// The root of the ball's tree.
    pub end: Mode,
    /// The fingerprint of the list that defines the tasks.
    #[serde(rename = "plan")]
    pub fingerprint: u64,
    /// How many tasks all shares have.
    pub tasks: usize,
    /// The [`task_sum`] of each finished task.
    pub counts: BTreeMap<usize, u64>,
    /// What the finished tasks found in all.
    #[serde(default)]
    pub sizes: Vec<SizeCount>,
}

/// The positions within `depth` moves that have the blank in one of a tree's `cells` cells in the
/// orbit of `end`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SizeCount {
    pub depth: u32,
    pub end: Mode,
    pub cells: u64,
    pub positions: u64,
}

/// One number for all that a task found, by which the task can be checked. If the ball has only one size, the
/// sum is that size.
pub fn task_sum(positions: &[u64]) -> u64 {
    let factors = (0..).map(|index| SUM_STEP.wrapping_mul(index).wrapping_add(1));
    positions
        .iter()
        .zip(factors)
        .map(|(count, factor)| count.wrapping_mul(factor))
        .fold(0, u64::wrapping_add)
}

impl BallCounts {
    /// A ball with no task done.
    pub fn new(ball: &Outline, list: &Tasks) -> Self {
        let size = |&Size { depth, end, cells, .. }| SizeCount { depth, end, cells, positions: 0 };
        let sizes = ball.sizes.iter().map(size).collect();
        Self {
            end: ball.root,
            fingerprint: list.fingerprint(),
            tasks: list.len(),
            counts: BTreeMap::new(),
            sizes,
        }
    }

    /// Whether both balls have the same tasks, done or not.
    pub fn has_tasks_of(&self, other: &Self) -> bool {
        let kind = |size: &SizeCount| (size.depth, size.end, size.cells);
        (self.end, self.fingerprint, self.tasks) == (other.end, other.fingerprint, other.tasks)
            && self.sizes.iter().map(kind).eq(other.sizes.iter().map(kind))
    }

    /// Adds finished tasks, with their sums and the positions that they found in all.
    pub fn add(&mut self, tasks: impl IntoIterator<Item = (usize, u64)>, positions: &[u64]) {
        self.counts.extend(tasks);
        self.sizes.iter_mut().zip(positions).for_each(|(size, more)| size.positions += more);
    }

    pub fn positions(&self) -> Vec<u64> {
        self.sizes.iter().map(|size| size.positions).collect()
    }

    /// Whether the sizes agree with the tasks' sums.
    pub fn adds_up(&self) -> bool {
        task_sum(&self.positions()) == self.counts.values().copied().fold(0, u64::wrapping_add)
    }

    /// The tasks of a share. In each ball another share gets the first range, to even out the rounding.
    pub fn tasks_of(&self, share: Share) -> Range<usize> {
        let shares = share.count() as usize;
        let turn = ((self.fingerprint % shares as u64) as usize + share.index() as usize) % shares;
        turn * self.tasks / shares..(turn + 1) * self.tasks / shares
    }

    /// The tasks of a share that have no count yet.
    pub fn tasks_left(&self, share: Share) -> impl Iterator<Item = usize> {
        self.tasks_of(share).filter(|task| !self.counts.contains_key(task))
    }
}

impl Counts {
    /// The counts of a product run; `None` for other runs.
    pub fn of(manifest: &Manifest) -> Option<Self> {
        EngineKind::of(&manifest.identity).filter(|&engine| engine == EngineKind::Product)?;
        let read = manifest.state.as_ref().map_or(Some(Self::default()), |state| state.read().ok());
        read.map(Self::upgraded)
    }

    /// Adds the sizes that formats 1 and 2 lack. There a ball has one size, which is the sum of its tasks.
    pub fn upgraded(mut self) -> Self {
        for (depth, pass) in (0..).zip(&mut self.depths).chain((0..).zip(&mut self.second_depths)) {
            for ball in pass.balls.iter_mut().filter(|ball| ball.sizes.is_empty()) {
                let positions = ball.counts.values().sum();
                ball.sizes.push(SizeCount { depth, end: ball.end, cells: 1, positions });
            }
        }
        self
    }

    pub fn on(&self, route: Route) -> &[PassCounts] {
        match route {
            Route::First => &self.depths,
            Route::Second => &self.second_depths,
        }
    }

    /// The counts of the pass that ends at a depth. Empty counts are created if there are none.
    pub fn at(&mut self, route: Route, depth: u32) -> &mut PassCounts {
        let depths = match route {
            Route::First => &mut self.depths,
            Route::Second => &mut self.second_depths,
        };
        depths.resize_with(depths.len().max(depth as usize + 1), PassCounts::default);
        &mut depths[depth as usize]
    }

    /// The passes that this run has begun or finished.
    pub fn begun(&self, route: Route) -> impl Iterator<Item = (Pass, &PassCounts)> {
        let passes =
            (0..).zip(self.on(route)).map(|(depth, it)| (Pass { depth, method: it.method }, it));
        passes.filter(|(_, it)| it.given.is_none() && (it.is_done || !it.balls.is_empty()))
    }

    /// The finished passes of this run that count a depth, each with how much deeper it ends.
    fn counting(&self, route: Route, depth: usize) -> impl Iterator<Item = (u32, &PassCounts)> {
        let later = (0..MAX_SPAN).zip(self.on(route).iter().skip(depth));
        later.filter(|&(deeper, it)| it.is_done && it.given.is_none() && deeper < it.method.span)
    }

    fn given(&self, depth: usize) -> Option<&Vec<u64>> {
        self.depths.get(depth)?.given.as_ref()
    }

    /// How many depths, from 0, are counted or given.
    pub fn depths_done(&self, route: Route) -> usize {
        let is_done = |&depth: &usize| {
            route == Route::First && self.given(depth).is_some()
                || self.counting(route, depth).next().is_some()
        };
        (0..).take_while(is_done).count()
    }

    /// The moves of the heads with which the first route has counted a depth.
    pub fn splits(&self, depth: usize) -> BTreeSet<u32> {
        let given = self.depths.get(depth).filter(|it| it.given.is_some()).map(|it| (0, it));
        let passes = self.counting(Route::First, depth).chain(given);
        passes
            .flat_map(|(deeper, it)| {
                it.splits.iter().filter_map(move |head| head.checked_sub(deeper))
            })
            .collect()
    }

    /// Replaces the first route by a first count, at the depths that this run has not done. Any earlier first
    /// count is dropped, since it may have been wrong.
    pub fn take_first_count(&mut self, layers: &[GivenLayer], graph: &ModeGraph) {
        for entry in self.depths.iter_mut().filter(|it| it.given.is_some() && !layers.is_empty()) {
            *entry = PassCounts::default();
        }
        for (depth, layer) in layers.iter().enumerate() {
            if self.counting(Route::First, depth).next().is_some() {
                continue;
            }
            let within = layers[..=depth].iter().rev().step_by(graph.period as usize);
            let size = |end: Mode| {
                within.clone().fold(0, |sum: u64, it| sum.saturating_add(it.layer.ending_at(end)))
            };
            *self.at(Route::First, depth as u32) = PassCounts {
                is_done: true,
                splits: layer.splits.clone(),
                given: Some(graph.end_modes(depth as u32).map(size).collect()),
                ..PassCounts::default()
            };
        }
    }

    /// The last depth at which a first count replaces the first route.
    pub fn last_given(&self) -> Option<usize> {
        self.depths.iter().rposition(|entry| entry.given.is_some())
    }

    /// The sizes that a route has counted for a depth, if any. Passes that overlap must agree.
    fn ball_sizes(&self, route: Route, depth: usize) -> Result<Option<BallSizes>, JobError> {
        let mut found: Option<BallSizes> = None;
        for (_, pass) in self.counting(route, depth) {
            let sizes = pass.ball_sizes(depth)?;
            if let Some(first) = found.as_ref().filter(|first| **first != sizes) {
                let [first, second] = [first, &sizes].map(|it| Vec::from_iter(it.values()));
                return Err(JobError::Disagreement(format!(
                    "depth {depth} was counted twice and differs: by end cell, {first:?} positions \
                     within that many moves, then {second:?}"
                )));
            }
            found = Some(sizes);
        }
        Ok(found)
    }

    /// The layers, up to the first empty one. The counts must include all shares. Fails if the run's own two
    /// routes differ anywhere. A first count may be the user's mistake, so the caller compares a first count
    /// with the layers.
    pub fn layers(&self, graph: &ModeGraph) -> Result<Vec<Layer>, JobError> {
        let (model, period) = (&graph.model, graph.period as usize);
        let mut layers: Vec<Layer> = Vec::new();
        while layers.last().is_none_or(|last| !last.is_empty()) {
            let depth = layers.len();
            let [first, second] =
                [self.ball_sizes(Route::First, depth)?, self.ball_sizes(Route::Second, depth)?];
            if let (Some(first), Some(second)) = (&first, &second) {
                compare_routes(depth, first.values(), second)?;
            }
            let Some(sizes) = (if self.given(depth).is_some() { second } else { first }) else {
                break;
            };
            let mut by_mode = vec![0; model.mode_count()];
            for (end, within) in sizes {
                let inner = layers.iter().skip(depth % period).step_by(period);
                let nearer: u64 = inner.map(|layer| layer.ending_at(end)).sum();
                let count = within.checked_sub(nearer).ok_or_else(|| {
                    JobError::Disagreement(format!(
                        "{within} positions of one end cell lie within {depth} moves, but {nearer} \
                         within fewer"
                    ))
                })?;
                let orbit = model.symmetries().mode_orbit(end);
                orbit.into_iter().for_each(|mode| by_mode[mode.index()] = count);
            }
            layers.push(by_mode.into());
        }
        Ok(layers)
    }

    /// Whether the second route agrees with the first route, or with the first count that replaces it.
    fn routes_agree(&self, depth: usize) -> bool {
        let [first, second] =
            [Route::First, Route::Second].map(|route| self.ball_sizes(route, depth));
        let (Ok(first), Ok(Some(second))) = (first, second) else { return false };
        let own = first.map(|first| first.into_values().collect());
        own.iter()
            .chain(self.given(depth))
            .all(|first| compare_routes(depth, first.iter(), &second).is_ok())
    }
}

fn compare_routes<'a>(
    depth: usize,
    first: impl Iterator<Item = &'a u64>,
    second: &'a BallSizes,
) -> Result<(), JobError> {
    let (first, second) = (Vec::from_iter(first), Vec::from_iter(second.values()));
    if first == second {
        return Ok(());
    }
    Err(JobError::Disagreement(format!(
        "the double check of depth {depth} failed: by end cell, the first route found \
         {first:?} positions within that many moves, and the second {second:?}"
    )))
}

/// The splits with which a product run counted each depth; none for other runs.
pub fn splits(manifest: &Manifest) -> Vec<BTreeSet<u32>> {
    let of_all =
        |counts: Counts| (0..counts.depths.len()).map(|depth| counts.splits(depth)).collect();
    Counts::of(manifest).map(of_all).unwrap_or_default()
}

/// Whether two runs have the same finished tasks.
pub fn have_equal_counts(first: &Manifest, second: &Manifest) -> bool {
    Counts::of(first) == Counts::of(second)
}

/// The depths that a product run is at, also if it is a share; `None` for other runs.
pub fn next_depths(manifest: &Manifest) -> Option<RangeInclusive<u32>> {
    let counts = Counts::of(manifest)?;
    let is_checked = !counts.second_depths.is_empty() || counts.last_given().is_some();
    let first = counts.depths_done(if is_checked { Route::Second } else { Route::First }) as u32;
    let begun =
        counts.begun(Route::First).map(|(pass, _)| pass.depth).find(|&depth| depth >= first);
    Some(first..=begun.unwrap_or(first).min(manifest.depth.unwrap_or(u32::MAX)).max(first))
}

/// The last depth at which a first count replaces the first route of a run.
pub fn last_given(manifest: &Manifest) -> Option<usize> {
    Counts::of(manifest)?.last_given()
}

/// How many terms of a run, from a(0), both routes have counted alike. For a share, how many depths the share
/// has done on both routes.
pub fn double_checked(manifest: &Manifest) -> usize {
    let Some(counts) = Counts::of(manifest) else { return 0 };
    let done = counts.depths_done(Route::First).min(counts.depths_done(Route::Second));
    let is_share = Share::of(&manifest.identity).is_some();
    (0..done).take_while(|&depth| is_share || counts.routes_agree(depth)).count()
}
