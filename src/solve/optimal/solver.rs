//! The solver, and its choice of distance tables.

use std::collections::HashMap;
use std::path::PathBuf;

use super::attempt::Attempt;
use super::deepening;
use super::tree::Tree;
use crate::job::Stop;
use crate::puzzle::{Label, Metric, Shape};
use crate::solve::heuristic::{Heuristic, Manhattan};
use crate::solve::moves::Moves;
use crate::solve::tables::{FEW_VIEWS, Lookup, Partition, Size, Tables};
use crate::solve::{Direction, Event, Meeting, Problem, Rules, Solution, Solvability, SolveError};

/// The table entries that can be built in the time that a search takes for one position.
const ENTRIES_BUILT_PER_NODE: u64 = 12;
/// The table entries that can be mapped and checked in the time that a search takes for one position.
const ENTRIES_LOADED_PER_NODE: u64 = 2000;

/// Which distance tables to use. Boxes of more than 32 cells have none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TablePolicy {
    /// Each size as soon as it is worth its cost.
    #[default]
    Auto,
    /// Manhattan distance alone.
    None,
    /// Those that take about a second to build, at most.
    Small,
    /// Those that take up to a minute; 4x4 takes 200 MB, or 1.2 GB with multi-tile moves.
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

impl Options {
    /// The defaults, with the tables in the user's cache directory, and this much memory.
    pub fn cached(memory: u64) -> Self {
        Self {
            cache: dirs::cache_dir().map(|dir| dir.join("slidecount")),
            memory,
            ..Self::default()
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { metric: Metric::Single, tables: TablePolicy::Auto, cache: None, memory: 1 << 30 }
    }
}

/// Solves position after position, keeping its tables. It searches on the current rayon pool.
pub struct Solver {
    options: Options,
    /// By the box, the metric and the blank's home.
    choices: HashMap<(Shape, Metric, usize), TableChoice>,
}

/// The tables in use for one box and goal.
struct TableChoice {
    tables: Option<Tables>,
    /// The larger ones that may yet be loaded, smallest first.
    partitions: Vec<Partition>,
    /// The positions looked at so far, for all problems.
    nodes: u64,
}

impl Solver {
    /// A solver with no tables yet.
    pub fn new(options: Options) -> Self {
        Self { options, choices: HashMap::new() }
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
        let (moves, cells) = &Moves::of(problem, metric);
        let (tiles, manhattan) = (&problem.homes_along(cells), Manhattan::new(moves));
        let mut attempt = Attempt {
            problem,
            cells,
            memory,
            stop,
            observer,
            at_least: manhattan.bound(&manhattan.start(tiles)),
            best: None,
            last_round: 0,
            next_round: 0,
        };
        match self.search(moves, tiles, &mut attempt) {
            Ok(()) | Err(SolveError::Stopped(_)) => {}
            Err(error) => return Err(error),
        }
        let at_least = attempt.at_least;
        Solution::new(problem, metric, attempt.best_path(metric)?.iter().copied(), at_least)
    }

    /// Hands `visit` every shortest solution.
    pub fn solve_all(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
        visit: &mut dyn FnMut(Solution),
    ) -> Result<(), SolveError> {
        let (length, metric) = (self.length(problem, stop, observer)?, self.options.metric);
        let (moves, cells) = &Moves::of(problem, metric);
        let tiles = &problem.homes_along(cells);
        let visit = &mut |path: &[u16]| {
            Solution::new(
                problem,
                metric,
                path.iter().map(|&cell| cells[usize::from(cell)]),
                length,
            )
            .map(&mut *visit)
        };
        match &self.choices[&(moves.shape.clone(), metric, moves.blank_home)].tables {
            Some(tables) => deepening::all(
                &Tree { moves, heuristic: <Lookup>::new(moves, tables), tiles },
                length,
                stop,
                visit,
            ),
            None => deepening::all(
                &Tree { moves, heuristic: Manhattan::new(moves), tiles },
                length,
                stop,
                visit,
            ),
        }
    }

    fn length(
        &mut self,
        problem: &Problem,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<usize, SolveError> {
        let solution = self.solve(problem, stop, observer)?;
        let at_least = solution.at_least();
        if solution.is_shortest() {
            Ok(at_least)
        } else {
            Err(SolveError::Unfinished { at_least, is_full: false })
        }
    }

    /// How many moves lead from the start of any puzzle to a position.
    pub(crate) fn distance(
        &mut self,
        rules: &Rules,
        labels: &[Label],
        stop: &Stop,
    ) -> Result<usize, SolveError> {
        let Some((problem, metric)) = rules.problem(labels) else {
            return Ok(self.meet(rules, labels, stop)?.length());
        };
        self.options.metric = metric;
        self.length(&problem, stop, &|_| {})
    }

    /// The distance of a position, and how many shortest paths lead there.
    pub(crate) fn count_paths(
        &mut self,
        rules: &Rules,
        labels: &[Label],
        stop: &Stop,
    ) -> Result<(usize, u128), SolveError> {
        let Some((problem, metric)) = rules.problem(labels) else {
            let meeting = self.meet(rules, labels, stop)?;
            return Ok((meeting.length(), meeting.count()?));
        };
        self.options.metric = metric;
        let mut found = (0, 0);
        self.solve_all(&problem, stop, &|_| {}, &mut |solution| {
            found = (solution.moves().len(), found.1 + 1)
        })?;
        Ok(found)
    }

    fn meet<'a>(
        &self,
        rules: &'a Rules,
        labels: &[Label],
        stop: &Stop,
    ) -> Result<Meeting<'a>, SolveError> {
        Meeting::find(rules, (labels, Direction::FromGoal), self.options.memory, stop, &|_| {})
    }

    fn search(
        &mut self,
        moves: &Moves,
        tiles: &[u16],
        attempt: &mut Attempt,
    ) -> Result<(), SolveError> {
        let choice = (self.choices.entry((moves.shape.clone(), moves.metric, moves.blank_home)))
            .or_insert_with(|| TableChoice::new(moves, &self.options));
        while !attempt.is_proven() {
            choice.upgrade(moves, &self.options, attempt)?;
            match &choice.tables {
                Some(tables) if tables.have_few_views(moves) => attempt.narrow(&Tree {
                    moves,
                    heuristic: Lookup::<FEW_VIEWS>::new(moves, tables),
                    tiles,
                }),
                Some(tables) => {
                    attempt.narrow(&Tree { moves, heuristic: <Lookup>::new(moves, tables), tiles })
                }
                None => attempt.narrow(&Tree { moves, heuristic: Manhattan::new(moves), tiles }),
            }?;
            choice.nodes += attempt.last_round;
        }
        Ok(())
    }
}

impl TableChoice {
    fn new(moves: &Moves, options: &Options) -> Self {
        let sizes: &[Size] = match options.tables {
            TablePolicy::Auto => &[Size::Small, Size::Large],
            TablePolicy::None => &[],
            TablePolicy::Small => &[Size::Small],
            TablePolicy::Large => &[Size::Large],
        };
        let mut partitions: Vec<_> =
            sizes.iter().filter_map(|&size| Partition::new(moves, size)).collect();
        partitions.dedup();
        Self { tables: None, partitions, nodes: 0 }
    }

    /// Loads the largest tables that were asked for, or that cost less than the search will
    /// have after its next round.
    fn upgrade(
        &mut self,
        moves: &Moves,
        options: &Options,
        attempt: &Attempt,
    ) -> Result<(), SolveError> {
        let (cache, is_asked) = (options.cache.as_deref(), options.tables != TablePolicy::Auto);
        let forecast = self.nodes + attempt.next_round;
        for (index, partition) in self.partitions.iter().enumerate().rev() {
            if !is_asked && forecast < partition.entries / ENTRIES_LOADED_PER_NODE {
                continue;
            }
            if !Tables::are_cached(moves, partition, cache) {
                let (needed, allowed) = (partition.memory, options.memory);
                if is_asked && needed > allowed {
                    return Err(SolveError::TablesTooLarge { needed, allowed });
                }
                if !is_asked
                    && (needed > allowed || forecast < partition.entries / ENTRIES_BUILT_PER_NODE)
                {
                    continue;
                }
            }
            self.tables =
                Some(Tables::load(moves, partition, cache, attempt.stop, attempt.observer)?);
            self.partitions.drain(..=index);
            break;
        }
        Ok(())
    }
}
