//! One pass on one route: its balls, their split, and a counter for each.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ball::Ball;
use super::cache::{Cache, Kind};
use super::descent::Counter;
use super::encoding::Pair;
use super::forest::trees_by_region;
use super::graph::Graph;
use super::heads::{Heads, Split};
use super::moves::{MAX_SLOTS, Slot};
use super::openings::Openings;
use super::pass::{Pass, Passes, Route};
use super::sizing::{Resources, Sizes, out_of_reach};
use super::table::Table;
use super::tasks::TaskList;
use super::trie::{TailsSize, build_tails};
use super::walks::{Density, walks_by_length};
use crate::job::{JobError, Stop, release_freed_memory};

/// No split fits where the ball of half the depth has this many positions.
const HOPELESS_ROWS: f64 = 1e13;
/// A forecast does not build regions that take longer than this.
const SLOW_REGIONS_SECONDS: f64 = 0.25;

/// The balls of a pass, and what their tables will take.
pub struct Plan {
    pub pass: Pass,
    pub balls: Vec<Ball>,
    pub sizes: Sizes,
    resources: Resources,
}

/// Makes the [`Plan`]s of one model.
pub struct Plans {
    pub graph: Arc<Graph>,
    pub passes: Passes,
    /// How many walks there are of each length, which the work is in proportion to.
    pub walks: Vec<f64>,
    density: Density,
    resources: Resources,
    stop: Stop,
}

impl Plans {
    /// For depths up to `deepest`, and trees of at most `tree_cells`.
    pub fn new(
        graph: Arc<Graph>,
        (deepest, tree_cells): (u32, Option<usize>),
        resources: Resources,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let passes = Passes::new(&graph.model, graph.period, tree_cells);
        resources.room_for(graph.set_up(passes.at(0), passes)?, deepest)?;
        let (walks, stop) = (walks_by_length(&graph, deepest, stop)?, stop.clone());
        Ok(Self {
            density: Density::measure(&graph, &walks),
            graph,
            passes,
            walks,
            resources,
            stop,
        })
    }

    pub fn of(&self, pass: Pass, route: Route) -> Result<Plan, JobError> {
        self.sized(pass, route, f64::INFINITY)
    }

    /// A plan that is quick to make, and whose tables are no smaller than the real ones.
    pub fn forecast(&self, pass: Pass, route: Route) -> Result<Plan, JobError> {
        self.sized(pass, route, SLOW_REGIONS_SECONDS)
    }

    /// If the balls' own regions take more than `seconds` to build, each gets the whole board.
    fn sized(&self, pass: Pass, route: Route, seconds: f64) -> Result<Plan, JobError> {
        let (Self { graph, density, resources, stop, .. }, depth) = (self, pass.depth);
        let states = self.graph.model.total().map_or(f64::MAX, |total| total as f64);
        // Sizing each ball of a hopeless depth would take seconds on a large board.
        let half = self.walks.get(depth as usize / 2).unwrap_or(&0.0) * self.density.at(depth / 2);
        if half.min(states) > HOPELESS_ROWS {
            return Err(out_of_reach(depth, ""));
        }
        let set_up = graph.set_up(pass, self.passes)?;
        let bytes = resources.room_for(set_up, depth)?;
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
        Ok(Plan { pass, balls, sizes, resources: *resources })
    }
}

impl Plan {
    /// The quickest split that fits, with heads of `head` moves if that is given. A head must have a
    /// move for each depth of the pass but one.
    pub fn split(&self, head: Option<u32>) -> Result<Split, JobError> {
        let is_allowed = |each| head.is_none_or(|head| head.max(self.pass.method.span - 1) == each);
        self.sizes.choose(is_allowed, head, self.resources)
    }

    /// The quickest split that fits and is none of `used`, or failing that the quickest.
    pub fn other_split(&self, used: &BTreeSet<u32>) -> Result<Split, JobError> {
        let other = self.sizes.choose(|head| !used.contains(&head), None, self.resources);
        other.or_else(|_| self.split(None))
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
                    let longer = self.sizes.choose(|head| head > split.head, None, self.resources);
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
        (ball, order): (&Ball, &[Slot]),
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
