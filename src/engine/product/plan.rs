//! One pass on one route, with a forest or by a base: its balls, their split, and a counter for each ball.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::cache::Cache;
use super::costs::{Costs, Resources, Split};
use super::counter::{Counter, Tasks};
use super::graph::ModeGraph;
use super::groups::{self, GroupPlan};
use super::outline::Outline;
use super::pass::{Pass, Passes, Route};
use super::tasks::TaskList;
use super::tree_plan::TreePlan;
use super::walks::{Density, walks_by_length};
use crate::job::{JobError, Stop};

/// A forecast does not build regions that take longer than this.
const SLOW_REGIONS_SECONDS: f64 = 0.25;

/// The balls of a pass, and what their tables will take.
pub struct Plan {
    pub pass: Pass,
    pub balls: Balls,
    resources: Resources,
}

pub enum Balls {
    Trees(TreePlan),
    Group(GroupPlan),
}

/// Makes the [`Plan`]s of one model.
pub struct Plans {
    pub graph: Arc<ModeGraph>,
    pub passes: Passes,
    deepest: u32,
    /// How many walks of each length a forest has, and how many positions each walk stands for.
    tree_walks: OnceLock<(Vec<f64>, Density)>,
    /// The walks by which a base is chosen, on each route.
    group_walks: [OnceLock<Arc<groups::Walks>>; 2],
    resources: Resources,
    stop: Stop,
}

impl Plans {
    /// For depths up to `deepest`, and trees of at most `tree_cells`.
    pub fn new(
        graph: Arc<ModeGraph>,
        (deepest, tree_cells): (u32, Option<usize>),
        resources: Resources,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let passes = Passes::new(&graph.model, graph.period, tree_cells);
        resources.room_for(graph.set_up(passes.at(0), passes)?.bytes, deepest)?;
        let (tree_walks, group_walks) = Default::default();
        Ok(Self { graph, passes, deepest, tree_walks, group_walks, resources, stop: stop.clone() })
    }

    fn tree_walks(&self) -> Result<&(Vec<f64>, Density), JobError> {
        kept(&self.tree_walks, || {
            let walks = walks_by_length(&self.graph, self.deepest, &self.stop)?;
            let density = Density::measure(&self.graph, &walks);
            Ok((walks, density))
        })
    }

    fn group_walks(&self, route: Route) -> Result<&Arc<groups::Walks>, JobError> {
        let new = || groups::Walks::new(&self.graph.model, route, self.deepest, &self.stop);
        kept(&self.group_walks[route as usize], || new().map(Arc::new))
    }

    /// How many walks the balls of a pass's last depth have. The pass's work is proportional to this number.
    pub fn walks(&self, Pass { depth, method }: Pass) -> Result<f64, JobError> {
        Ok(match method.by_base {
            true => self.group_walks(Route::First)?.within(depth, self.graph.period),
            false => self.tree_walks()?.0.get(depth as usize).copied().unwrap_or(0.0),
        })
    }

    pub fn of(&self, pass: Pass, route: Route) -> Result<Plan, JobError> {
        self.sized(pass, route, f64::INFINITY)
    }

    /// A plan that is quick to make, and whose tables are no smaller than the real ones.
    pub fn forecast(&self, pass: Pass, route: Route) -> Result<Plan, JobError> {
        self.sized(pass, route, SLOW_REGIONS_SECONDS)
    }

    fn sized(&self, pass: Pass, route: Route, seconds: f64) -> Result<Plan, JobError> {
        let (graph, resources) = (&*self.graph, self.resources);
        let balls = if pass.method.by_base {
            let walks = self.group_walks(route)?.clone();
            Balls::Group(GroupPlan::new(walks, (pass, route), graph.period, resources))
        } else {
            let (walks, density) = self.tree_walks()?;
            let place = (pass, route, self.passes);
            Balls::Trees(TreePlan::new(
                (graph, walks, density),
                place,
                (resources, seconds),
                &self.stop,
            )?)
        };
        Ok(Plan { pass, balls, resources })
    }
}

fn kept<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T, JobError>) -> Result<&T, JobError> {
    cell.get().map_or_else(|| make().map(|made| cell.get_or_init(|| made)), Ok)
}

impl Plan {
    pub fn outlines(&self) -> Vec<Outline<'_>> {
        match &self.balls {
            Balls::Trees(plan) => plan.balls.iter().map(|ball| ball.outline()).collect(),
            Balls::Group(plan) => plan.outlines(),
        }
    }

    pub fn costs(&self) -> &dyn Costs {
        match &self.balls {
            Balls::Trees(plan) => &plan.sizes,
            Balls::Group(plan) => plan,
        }
    }

    /// The quickest split that fits, with heads of `head` moves if that is given. In a pass with a forest, a
    /// head must have at least span - 1 moves.
    pub fn split(&self, head: Option<u32>) -> Result<Split, JobError> {
        let least = if self.pass.method.by_base { 0 } else { self.pass.method.span - 1 };
        let is_allowed = |each| head.is_none_or(|head| head.max(least) == each);
        self.costs().choose(&is_allowed, head, self.resources)
    }

    /// The quickest split that fits and is none of `used`, or failing that the quickest.
    pub fn other_split(&self, used: &BTreeSet<u32>) -> Result<Split, JobError> {
        let other = self.costs().choose(&|head| !used.contains(&head), None, self.resources);
        other.or_else(|_| self.split(None))
    }

    /// At most `max_tasks` tasks of a ball. The sampling runs on the threads of the current pool.
    pub fn tasks(&self, ball: usize, max_tasks: usize) -> Tasks {
        match &self.balls {
            Balls::Trees(plan) => Tasks::Tree(TaskList::new(&plan.balls[ball], max_tasks)),
            Balls::Group(plan) => Tasks::Group(plan.tasks(ball, max_tasks)),
        }
    }

    /// The counter of a ball with its own `tasks`. Tables that `cache` lacks are built on the current
    /// pool's threads. If the tails turn out too large for the memory, the `split` moves on to longer heads.
    pub fn counter(
        &self,
        (ball, tasks): (usize, Tasks),
        split: &mut Split,
        cache: &mut Cache,
        stop: &Stop,
    ) -> Result<Counter, JobError> {
        Ok(match (&self.balls, tasks) {
            (Balls::Trees(plan), Tasks::Tree(tasks)) => {
                Counter::Tree(plan.counter((&plan.balls[ball], tasks), split, cache, stop)?.into())
            }
            (Balls::Group(plan), Tasks::Group(tasks)) => {
                Counter::Group(plan.counter((ball, tasks), *split, cache, stop)?.into())
            }
            _ => unreachable!("a plan makes its own kind of tasks"),
        })
    }
}
