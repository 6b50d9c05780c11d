//! Shortest solutions, or the best that the time allows.
//!
//! Rounds of IDA* raise a lower bound. Between them, ever wider beam searches lower an upper one,
//! so that there is always an answer to give, and the last round is spared when the two meet.
//! The search starts with no tables, and takes up larger ones once it has cost as much as they do.

mod attempt;
mod beam;
mod deepening;
mod tree;

use std::collections::HashMap;
use std::path::PathBuf;

use self::attempt::Attempt;
use self::tree::Tree;
use super::estimator::{Estimator, Manhattan};
use super::lattice::Lattice;
use super::tables::{Lookup, Plan, Size, Tables};
use super::{Problem, Solution, Solvability, SolveError};
use crate::job::Stop;
use crate::puzzle::Metric;
use crate::store::StoreError;

/// The table entries that can be built in the time that a search takes for one position.
const ENTRIES_BUILT_PER_NODE: u64 = 12;
/// The same for entries that need only be mapped and checked.
const ENTRIES_LOADED_PER_NODE: u64 = 2000;

/// Which distance tables to use. Boxes of more than 32 cells have none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TablePolicy {
    /// Each size as soon as it is worth its cost.
    #[default]
    Auto,
    /// Manhattan distance alone.
    None,
    /// Those that take about a second to build, at most.
    Small,
    /// Those that take about a minute to build, at most.
    Large,
}

/// How to solve.
#[derive(Debug, Clone)]
pub struct Options {
    /// What counts as one move.
    pub metric: Metric,
    /// Which tables to use.
    pub tables: TablePolicy,
    /// Where tables are kept from run to run.
    pub cache: Option<PathBuf>,
    /// The bytes that building tables, or a beam search, may take.
    pub memory: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { metric: Metric::Single, tables: TablePolicy::Auto, cache: None, memory: 1 << 30 }
    }
}

/// News from a solver.
#[derive(Debug)]
pub enum Event {
    /// A table is about to be built.
    Building {
        /// The tiles in its pattern.
        tiles: u32,
        /// Its size.
        bytes: u64,
    },
    /// This cached table cannot be trusted, and will be built again.
    Damaged(PathBuf),
    /// A table could not be cached, and is used from memory.
    NotCached(StoreError),
    /// What is known so far of the shortest solution's length.
    Bounds {
        /// It is no less than this.
        at_least: usize,
        /// A solution of this length is in hand.
        best: Option<usize>,
    },
}

/// Solves position after position, keeping its tables. It searches on the current rayon pool.
pub struct Solver {
    options: Options,
    /// By the axes of the lattice.
    shelves: HashMap<Vec<usize>, Shelf>,
}

/// The tables of one lattice.
struct Shelf {
    tables: Option<Tables>,
    /// The larger ones that may yet be taken up, smallest first.
    plans: Vec<Plan>,
    /// The positions looked at so far, for all problems.
    nodes: u64,
}

impl Solver {
    /// A solver with no tables yet.
    pub fn new(options: Options) -> Self {
        Self { options, shelves: HashMap::new() }
    }

    /// A shortest solution or, if `stop` comes first, the best one found and a lower bound.
    pub fn solve(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<Solution, SolveError> {
        if !Solvability::of(problem).is_solvable() {
            return Err(SolveError::Unsolvable);
        }
        let Options { metric, memory, .. } = self.options;
        let (lattice, cells) = Lattice::of(problem, metric);
        let (tiles, manhattan) = (problem.homes_along(&cells), Manhattan(&lattice));
        let at_least = manhattan.bound(&manhattan.start(&tiles));
        let cells = &cells;
        let mut attempt = Attempt {
            problem,
            cells,
            memory,
            stop,
            observer,
            at_least,
            best: None,
            last_round: 0,
            next_round: 0,
        };
        match self.close_in(&lattice, &tiles, &mut attempt) {
            Ok(()) | Err(SolveError::Stopped(_)) => {}
            Err(error) => return Err(error),
        }
        let at_least = attempt.at_least;
        Solution::new(problem, metric, attempt.fallback(metric)?.iter().copied(), at_least)
    }

    fn close_in(
        &mut self,
        lattice: &Lattice,
        tiles: &[u16],
        attempt: &mut Attempt,
    ) -> Result<(), SolveError> {
        let options = &self.options;
        let shelf = self
            .shelves
            .entry(lattice.axes.clone())
            .or_insert_with(|| Shelf::new(lattice, options));
        while !attempt.is_proven() {
            shelf.upgrade(lattice, options, attempt)?;
            match &shelf.tables {
                Some(tables) => {
                    step(attempt, &Tree { lattice, estimator: Lookup::new(lattice, tables), tiles })
                }
                None => step(attempt, &Tree { lattice, estimator: Manhattan(lattice), tiles }),
            }?;
            shelf.nodes += attempt.last_round;
        }
        Ok(())
    }
}

fn step<E: Estimator>(attempt: &mut Attempt, tree: &Tree<E>) -> Result<(), SolveError> {
    attempt.raise_bound(tree)?;
    attempt.shorten(tree)
}

impl Shelf {
    fn new(lattice: &Lattice, options: &Options) -> Self {
        let sizes: &[Size] = match options.tables {
            TablePolicy::Auto => &[Size::Small, Size::Large],
            TablePolicy::None => &[],
            TablePolicy::Small => &[Size::Small],
            TablePolicy::Large => &[Size::Large],
        };
        let mut plans: Vec<_> = sizes.iter().filter_map(|&size| Plan::new(lattice, size)).collect();
        plans.dedup();
        Self { tables: None, plans, nodes: 0 }
    }

    /// Takes up the largest tables that were asked for, or that cost less than the search will
    /// have after its next round.
    fn upgrade(
        &mut self,
        lattice: &Lattice,
        options: &Options,
        attempt: &Attempt,
    ) -> Result<(), SolveError> {
        let (cache, is_asked) = (options.cache.as_deref(), options.tables != TablePolicy::Auto);
        let forecast = self.nodes + attempt.next_round;
        for (index, plan) in self.plans.iter().enumerate().rev() {
            if !is_asked && forecast < plan.entries / ENTRIES_LOADED_PER_NODE {
                continue;
            }
            if !Tables::are_cached(lattice, plan, cache) {
                let (needed, allowed) = (plan.memory, options.memory);
                if is_asked && needed > allowed {
                    return Err(SolveError::TablesTooLarge { needed, allowed });
                }
                if !is_asked
                    && (needed > allowed || forecast < plan.entries / ENTRIES_BUILT_PER_NODE)
                {
                    continue;
                }
            }
            self.tables = Some(Tables::load(lattice, plan, cache, attempt.stop, attempt.observer)?);
            self.plans.drain(..=index);
            break;
        }
        Ok(())
    }
}
