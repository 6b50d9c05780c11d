//! What the finished tasks found. It is the engine's whole state, kept in the checksummed manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::ball::{Route, end_modes};
use super::graph::Graph;
use super::options::GivenLayer;
use super::share::Share;
use super::tasks::MAX_TASKS;
use crate::engine::EngineKind;
use crate::job::JobError;
use crate::puzzle::{Layer, Mode};
use crate::store::Manifest;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// By depth, from 0.
    pub depths: Vec<DepthCounts>,
    /// The same for the inverse route, as far as the run was double-checked.
    #[serde(default)]
    pub inverse_depths: Vec<DepthCounts>,
    /// The most tasks of a ball. A run keeps it for life, so that its shares have the same tasks.
    #[serde(default = "max_tasks_of_format_1")]
    pub max_tasks: usize,
    /// How many tables have been written to files. That too is work that a time slice has gained.
    #[serde(default)]
    pub tables_written: u64,
}

fn max_tasks_of_format_1() -> usize {
    1 << 15
}

impl Default for Counts {
    fn default() -> Self {
        Self { depths: vec![], inverse_depths: vec![], max_tasks: MAX_TASKS, tables_written: 0 }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DepthCounts {
    /// Whether every task of this share has its count.
    pub is_done: bool,
    /// The splits that its tasks were done with.
    pub splits: BTreeSet<u32>,
    /// How many keys they made.
    pub products: u64,
    pub balls: Vec<BallCounts>,
    /// The sizes of the balls by a first count, if that stands for the direct route. They are only
    /// compared with those of the inverse route, which gives the layer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<Vec<u64>>,
}

impl DepthCounts {
    fn ball_sizes(&self) -> Vec<u64> {
        self.given.clone().unwrap_or_else(|| self.balls.iter().map(BallCounts::positions).collect())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BallCounts {
    pub end: Mode,
    /// That of the list that defines the tasks.
    #[serde(rename = "plan")]
    pub fingerprint: u64,
    /// How many tasks all shares have.
    pub tasks: usize,
    /// The positions in each finished task.
    pub counts: BTreeMap<usize, u64>,
}

impl BallCounts {
    /// The tasks that fall to a share. The stretches are handed out from another share in each
    /// ball, to even out the rounding.
    pub fn tasks_of(&self, share: Share) -> Range<usize> {
        let shares = share.count() as usize;
        let turn = ((self.fingerprint % shares as u64) as usize + share.index() as usize) % shares;
        turn * self.tasks / shares..(turn + 1) * self.tasks / shares
    }

    /// The tasks of a share that have no count yet.
    pub fn tasks_left(&self, share: Share) -> impl Iterator<Item = usize> {
        self.tasks_of(share).filter(|task| !self.counts.contains_key(task))
    }

    pub fn positions(&self) -> u64 {
        self.counts.values().sum()
    }
}

impl Counts {
    /// The counts of a product run; `None` for other runs.
    pub fn of(manifest: &Manifest) -> Option<Self> {
        EngineKind::of(&manifest.identity).filter(|&engine| engine == EngineKind::Product)?;
        manifest.state.as_ref().map_or(Some(Self::default()), |state| state.read().ok())
    }

    pub fn on(&self, route: Route) -> &[DepthCounts] {
        match route {
            Route::Direct => &self.depths,
            Route::Inverse => &self.inverse_depths,
        }
    }

    /// The counts of a depth, which are made if it is the next.
    pub fn at(&mut self, route: Route, depth: u32) -> &mut DepthCounts {
        let depths = match route {
            Route::Direct => &mut self.depths,
            Route::Inverse => &mut self.inverse_depths,
        };
        depths.resize_with(depths.len().max(depth as usize + 1), DepthCounts::default);
        &mut depths[depth as usize]
    }

    /// How many depths, from 0, are done.
    pub fn depths_done(&self, route: Route) -> usize {
        self.on(route).iter().take_while(|entry| entry.is_done).count()
    }

    /// Lets a first count stand for the direct route, at the depths that this run has not done. It
    /// takes the place of any earlier first count, which may have been wrong.
    pub fn take_first_count(&mut self, layers: &[GivenLayer], graph: &Graph) {
        for entry in self.depths.iter_mut().filter(|it| it.given.is_some() && !layers.is_empty()) {
            *entry = DepthCounts::default();
        }
        for (depth, layer) in layers.iter().enumerate() {
            if self.depths.get(depth).is_some_and(|entry| entry.is_done) {
                continue;
            }
            let within = layers[..=depth].iter().rev().step_by(graph.period as usize);
            let size = |end: Mode| {
                within.clone().fold(0, |sum: u64, it| sum.saturating_add(it.layer.ending_at(end)))
            };
            *self.at(Route::Direct, depth as u32) = DepthCounts {
                is_done: true,
                splits: layer.splits.clone(),
                given: Some(end_modes(graph, depth as u32).map(size).collect()),
                ..DepthCounts::default()
            };
        }
    }

    /// The last depth at which a first count stands for the direct route.
    pub fn last_given(&self) -> Option<usize> {
        self.depths.iter().rposition(|entry| entry.given.is_some())
    }

    /// The depths that this run has itself counted, from 0: on the direct route, unless that is given.
    pub fn counted(&self) -> impl Iterator<Item = &DepthCounts> {
        self.depths.iter().enumerate().map_while(|(depth, direct)| {
            let own =
                direct.given.as_ref().map_or(Some(direct), |_| self.inverse_depths.get(depth));
            own.filter(|own| own.is_done)
        })
    }

    /// The layers of counts that hold all shares, as far as the first empty one. It is an error if
    /// the run's own two routes differ anywhere. A first count may be the user's mistake, so its
    /// caller compares that with the layers.
    pub fn layers(&self, graph: &Graph) -> Result<Vec<Layer>, JobError> {
        let (model, period) = (&graph.model, graph.period as usize);
        let mut layers: Vec<Layer> = Vec::new();
        for (depth, entry) in self.counted().enumerate() {
            if self.depths[depth].given.is_none() {
                self.compare_routes(depth)?;
            }
            let mut by_mode = vec![0; model.mode_count()];
            for ball in &entry.balls {
                let within = ball.positions();
                let inner = layers.iter().skip(depth % period).step_by(period);
                let nearer: u64 = inner.map(|layer| layer.ending_at(ball.end)).sum();
                let count = within.checked_sub(nearer).ok_or_else(|| {
                    JobError::Disagreement(format!(
                        "{within} positions of one end cell lie within {depth} moves, but {nearer} \
                         within fewer"
                    ))
                })?;
                let orbit = model.symmetries().mode_orbit(ball.end);
                orbit.into_iter().for_each(|mode| by_mode[mode.index()] = count);
            }
            layers.push(by_mode.into());
            if layers[depth].is_empty() {
                break;
            }
        }
        Ok(layers)
    }

    fn compare_routes(&self, depth: usize) -> Result<(), JobError> {
        let Some(inverse) = self.inverse_depths.get(depth).filter(|entry| entry.is_done) else {
            return Ok(());
        };
        let [first, second] = [&self.depths[depth], inverse].map(DepthCounts::ball_sizes);
        if first == second {
            return Ok(());
        }
        Err(JobError::Disagreement(format!(
            "the double check of depth {depth} failed: by end cell, the first route found \
             {first:?} positions within that many moves, and the second {second:?}"
        )))
    }
}

/// The splits with which a product run counted each depth; none for other runs.
pub fn splits(manifest: &Manifest) -> Vec<BTreeSet<u32>> {
    let depths = Counts::of(manifest).into_iter().flat_map(|counts| counts.depths);
    depths.map(|entry| entry.splits).collect()
}

/// Whether two runs have the same finished tasks.
pub fn have_equal_counts(first: &Manifest, second: &Manifest) -> bool {
    Counts::of(first) == Counts::of(second)
}

/// The depth that a product run is at, also if it is a share; `None` for other runs.
pub fn next_depth(manifest: &Manifest) -> Option<u32> {
    let counts = Counts::of(manifest)?;
    let is_checked = !counts.inverse_depths.is_empty() || counts.last_given().is_some();
    Some(counts.depths_done(if is_checked { Route::Inverse } else { Route::Direct }) as u32)
}

/// The last depth at which a first count stands for the direct route of a run.
pub fn last_given(manifest: &Manifest) -> Option<usize> {
    Counts::of(manifest)?.last_given()
}

/// How many terms of a run, from a(0), both routes have counted alike. For a share, how many
/// depths it has done on both.
pub fn double_checked(manifest: &Manifest) -> usize {
    let Some(counts) = Counts::of(manifest) else { return 0 };
    let done = counts.depths_done(Route::Direct).min(counts.depths_done(Route::Inverse));
    let is_share = Share::of(&manifest.identity).is_some();
    (0..done).take_while(|&depth| is_share || counts.compare_routes(depth).is_ok()).count()
}
