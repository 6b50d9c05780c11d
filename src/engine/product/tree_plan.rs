//! One pass with a forest, on one route: its balls, and a counter for each ball.

use std::sync::Arc;

use super::ball::Ball;
use super::cache::{Cache, Kind};
use super::costs::{Costs, Resources, Split, out_of_reach};
use super::descent::Counter;
use super::encoding::Pair;
use super::forest::trees_by_region;
use super::graph::ModeGraph;
use super::heads::Heads;
use super::moves::{MAX_SLOTS, RegionSlot};
use super::openings::Openings;
use super::pass::{Pass, Passes, Route};
use super::sizing::Sizes;
use super::table::Table;
use super::tasks::TaskList;
use super::trie::{TailsSize, build_tails};
use super::walks::Density;
use crate::job::{JobError, Stop, release_freed_memory};

/// No split fits where the ball of half the depth has this many positions.
const HOPELESS_ROWS: f64 = 1e13;

/// The balls of a pass, and what their tables will take.
pub struct TreePlan {
    pub balls: Vec<Ball>,
    pub sizes: Sizes,
    resources: Resources,
}

impl TreePlan {
    /// If the balls' own regions take more than `seconds` to build, each ball gets the whole board.
    pub fn new(
        (graph, walks, density): (&ModeGraph, &[f64], &Density),
        (pass, route, passes): (Pass, Route, Passes),
        (resources, seconds): (Resources, f64),
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let (depth, states) =
            (pass.depth, graph.model.total().map_or(f64::MAX, |total| total as f64));
        // Sizing each ball of a hopeless depth would take seconds on a large board.
        let half = walks.get(depth as usize / 2).unwrap_or(&0.0) * density.at(depth / 2);
        if half.min(states) > HOPELESS_ROWS {
            return Err(out_of_reach(depth, ""));
        }
        let set_up = graph.set_up(pass, passes)?;
        let bytes = resources.room_for(set_up.bytes, depth)?;
        let is_rough = set_up.own_regions_seconds > seconds && graph.roles.len() <= MAX_SLOTS;
        let mut balls = Vec::new();
        for (modes, trees) in trees_by_region(graph, pass, route)? {
            let region = match is_rough {
                true => graph.whole_region(route, stop)?,
                false => graph.region(modes, route, stop)?,
            };
            balls.extend(Ball::all_of(graph, &trees, region, (pass, route), stop)?);
        }
        let sizes = Sizes::new(&balls, (pass, states), density, (bytes, &resources.tuning), stop)?;
        Ok(Self { balls, sizes, resources })
    }

    /// The counter of a ball. Tables that `cache` lacks are built on the current pool's threads. If the
    /// tails turn out too large for the memory, the `split` moves on to longer heads.
    pub fn counter(
        &self,
        (ball, tasks): (&Ball, TaskList),
        split: &mut Split,
        cache: &mut Cache,
        stop: &Stop,
    ) -> Result<Counter, JobError> {
        let (heads, tails) = loop {
            match self.tables((ball, &tasks.order), *split, cache, stop) {
                Err(error @ JobError::Unfit(_)) => {
                    let longer = self.sizes.choose(&|head| head > split.head, None, self.resources);
                    *split = longer.map_err(|_| error)?;
                }
                tables => break tables?,
            }
        };
        let table_bytes = head_bytes(&heads) + tails.bytes() as f64;
        if self.sizes.is_tight(*split, table_bytes, self.resources) {
            release_freed_memory();
        }
        let tuning = self.sizes.tuning(*split, table_bytes, self.resources);
        Ok(Counter::new(ball, tasks, (*split, tuning), (heads, tails)))
    }

    fn tables(
        &self,
        (ball, order): (&Ball, &[RegionSlot]),
        split: Split,
        cache: &mut Cache,
        stop: &Stop,
    ) -> Result<(Arc<Table>, Arc<Table>), JobError> {
        let Ball { region, origins, end, pass, .. } = ball;
        let openings = Openings::new(region, split.lookahead);
        let inputs =
            (region.key(), &ball.first_tiles, origins, end, pass.depth, pass.method.span, split);
        let heads =
            cache.get(Kind::Heads, inputs, || Heads::build(ball, split.head, &openings, stop))?;
        let size = TailsSize {
            moves: pass.depth - split.head,
            expected: self.sizes.tails(split) as usize,
            most_bytes: self.sizes.most_tail_bytes(split, head_bytes(&heads), self.resources)
                as usize,
        };
        let inputs = (region.key(), &*ball.head_distances, end, pass.depth, split, order);
        let tails = cache.get(Kind::Tails, inputs, || {
            build_tails((ball, order), size, (&openings, self.resources.tuning.vectors), stop)
        })?;
        Ok((heads, tails))
    }
}

/// The bytes of the heads, and of their pairs with the root.
fn head_bytes(heads: &Table) -> f64 {
    (heads.bytes() + Heads::of(heads).junctions.len() * size_of::<Pair>()) as f64
}
