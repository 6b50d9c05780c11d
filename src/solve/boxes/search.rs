//! Shortest solutions of a box, or the best that the time allows.
//!
//! Rounds of IDA* raise a lower bound. Between them, ever wider beam searches lower an upper one,
//! so that there is always an answer to give, and the last round is skipped when the two meet.
//! The search starts with no tables, and loads larger ones once it has cost as much as they do.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;

use super::attempt::Attempt;
use super::heuristic::{Heuristic, Manhattan};
use super::moves::Moves;
use super::tables::{Lookup, Partition, Size, Tables};
use super::tree::Tree;
use super::{Homes, deepening};
use crate::job::Stop;
use crate::puzzle::{Cell, Metric, Shape};
use crate::solve::error::Result;
use crate::solve::limits::Limits;
use crate::solve::{Event, SolveError, TablePolicy};

/// The table entries that can be built in the time that a search takes for one position.
const ENTRIES_BUILT_PER_NODE: u64 = 12;
/// The table entries that can be mapped and checked in the time that a search takes for one position.
const ENTRIES_LOADED_PER_NODE: u64 = 2000;

/// Searches position after position, keeping its tables.
pub struct Search {
    limits: Limits,
    /// The tables in use, by the box, the metric and the blank's home.
    choices: HashMap<(Shape, Metric, usize), TableChoice>,
}

/// The tables in use for one box and goal.
struct TableChoice {
    tables: Option<Tables>,
    /// The larger tables that may yet be loaded, smallest first.
    partitions: Vec<Partition>,
    /// The positions looked at so far, for all problems.
    nodes: u64,
    /// Whether the user chose the size, so that the tables are loaded whatever they cost.
    is_asked: bool,
}

impl Search {
    pub fn new(limits: Limits) -> Self {
        Self { limits, choices: HashMap::new() }
    }

    /// The blank's cell after each move of the best path that is found before `stop`, and a lower bound
    /// on the length of any. The problem must be solvable.
    pub fn shortest(
        &mut self,
        problem: &Homes,
        stop: &Stop,
        observer: &dyn Fn(Event),
    ) -> Result<(Vec<Cell>, usize)> {
        let ((moves, cells), memory) = (&Moves::of(problem), self.limits.memory());
        let (tiles, manhattan) = (&problem.along(cells), Manhattan::new(moves));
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
            Ok(()) | Err(SolveError::Stopped(_)) => {
                Ok((attempt.best_path()?.to_vec(), attempt.at_least))
            }
            Err(error) => Err(error),
        }
    }

    /// Hands `visit` every path of the `length` that [`Search::shortest`] has proven.
    pub fn all<T>(
        &self,
        problem: &Homes,
        length: usize,
        stop: &Stop,
        visit: &mut dyn FnMut(&[Cell]) -> ControlFlow<T>,
    ) -> Result<ControlFlow<T>> {
        let (moves, cells) = &Moves::of(problem);
        let tiles = &problem.along(cells);
        let visit = &mut |path: &[u16]| {
            visit(&Vec::from_iter(path.iter().map(|&it| cells[usize::from(it)])))
        };
        let tables = &self.choices[&(moves.shape.clone(), moves.metric, moves.blank_home)].tables;
        if let Some(tables) = tables {
            let heuristic = <Lookup>::new(moves, tables);
            return deepening::all(&Tree { moves, heuristic, tiles }, length, stop, visit);
        }
        let heuristic = Manhattan::new(moves);
        deepening::all(&Tree { moves, heuristic, tiles }, length, stop, visit)
    }

    fn search(&mut self, moves: &Moves, tiles: &[u16], attempt: &mut Attempt) -> Result<()> {
        let choice = (self.choices.entry((moves.shape.clone(), moves.metric, moves.blank_home)))
            .or_insert_with(|| TableChoice::new(moves, self.limits.policy));
        while !attempt.is_proven() {
            choice.upgrade(moves, self.limits.cache.as_deref(), attempt)?;
            match choice.tables.as_ref().map(|tables| (tables, tables.mirrored_views(moves))) {
                // The large and the small tables of the 15 puzzle get code of their own.
                Some((tables, Some(4))) => attempt.narrow(&Tree {
                    moves,
                    heuristic: Lookup::<4>::new(moves, tables),
                    tiles,
                }),
                Some((tables, Some(6))) => attempt.narrow(&Tree {
                    moves,
                    heuristic: Lookup::<6>::new(moves, tables),
                    tiles,
                }),
                Some((tables, _)) => {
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
    fn new(moves: &Moves, policy: TablePolicy) -> Self {
        let sizes: &[Size] = match policy {
            TablePolicy::Auto => &[Size::Small, Size::Large],
            TablePolicy::None => &[],
            TablePolicy::Small => &[Size::Small],
            TablePolicy::Large => &[Size::Large],
        };
        let mut partitions: Vec<_> =
            sizes.iter().filter_map(|&size| Partition::new(moves, size)).collect();
        partitions.dedup();
        Self { tables: None, partitions, nodes: 0, is_asked: policy != TablePolicy::Auto }
    }

    /// Loads the largest tables that were asked for, or that cost less than the search will
    /// have after its next round.
    fn upgrade(&mut self, moves: &Moves, cache: Option<&Path>, attempt: &Attempt) -> Result<()> {
        let (is_asked, forecast) = (self.is_asked, self.nodes + attempt.next_round);
        for (index, partition) in self.partitions.iter().enumerate().rev() {
            if !is_asked && forecast < partition.entries / ENTRIES_LOADED_PER_NODE {
                continue;
            }
            if !Tables::are_cached(moves, partition, cache) {
                let (needed, allowed) = (partition.memory, attempt.memory);
                let is_worth_building = forecast >= partition.entries / ENTRIES_BUILT_PER_NODE;
                if is_asked && needed > allowed {
                    return Err(SolveError::TablesTooLarge { needed, allowed });
                } else if !is_asked && (needed > allowed || !is_worth_building) {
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
