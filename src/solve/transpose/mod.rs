//! Transposing the quarter plane, goal by goal: A349244, A349245 and their variants.
//!
//! A row is a path of the blank. For each length in turn, start from the graph of all paths of
//! that length and sift it by one tile at a time, hardest first, keeping the paths that deliver
//! the tile. A node is then a step, the blank's place and the places of the tiles taken so far,
//! and it survives only if those tiles alone can be finished in time: each graph is an exact
//! pattern table for the next, on the unbounded board, and holds nothing that is out of reach.
//! After the last tile the graph is the shortest rows and nothing else, and the least label at
//! each step gives the first. A graph that would grow too large is cut into pieces, which bounds the
//! memory and is the unit of parallel and of resumed work.

mod ledger;
mod paths;
mod plane;
mod refine;
mod search;
mod set;
mod task;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::ledger::{Ledger, Question};
use self::plane::Plane;
use self::search::Search;
use self::task::Task;
use super::SolveError;
use crate::job::Stop;
use crate::puzzle::{Metric, Tile};

/// The greatest goal that may be asked for.
pub const MAX_GOAL: u16 = 1000;
/// A node takes 12 bytes in a graph and up to 32 while it is sifted, and a piece's ancestors are
/// kept meanwhile.
const BYTES_PER_PIECE_NODE: u64 = 100;
/// Smaller pieces do little but repeat each other's work.
const MIN_PIECE_NODES: u64 = 1 << 16;
/// Larger pieces leave threads idle, and lose more work to a crash.
const MAX_PIECE_NODES: u64 = 1 << 26;

/// Which rows are allowed. The default is what the OEIS entries' program does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Allows an empty row, and a row that opens by undoing the last move.
    pub literal: bool,
    /// The blank may end anywhere.
    pub free_blank: bool,
    /// What counts as one move. A multi-tile move is named by the farthest tile that it shifts.
    pub metric: Metric,
}

/// How a search uses the machine. No choice here changes a row.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Where long searches keep their progress.
    pub dir: Option<PathBuf>,
    /// A graph that would grow past this many nodes is cut into pieces. Larger pieces repeat less
    /// of each other's work, and take more memory.
    pub piece_nodes: usize,
}

impl Settings {
    /// Pieces that suit this many bytes of memory for each thread, and no directory.
    pub fn within(bytes: u64) -> Self {
        let piece_nodes = (bytes / BYTES_PER_PIECE_NODE).clamp(MIN_PIECE_NODES, MAX_PIECE_NODES);
        Self { dir: None, piece_nodes: piece_nodes as usize }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::within(1 << 30)
    }
}

/// News from the search for a row.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// The search goes on from this ledger.
    Resumed(PathBuf),
    /// This ledger cannot be trusted, so its row starts over.
    Damaged(PathBuf),
    /// Every shorter length is ruled out.
    Searching {
        /// The length being tried.
        length: usize,
        /// Roughly how much of it is done, from 0 to 1.
        done: f64,
    },
}

/// How the search for a row ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Row {
    /// The tiles moved by the first of the shortest rows.
    Found(Vec<Tile>),
    /// The search was stopped.
    Unfinished {
        /// No shorter row exists.
        at_least: usize,
    },
}

/// The quarter plane, some rows into its transposition.
///
/// ```
/// use slidecount::job::Stop;
/// use slidecount::puzzle::Tile;
/// use slidecount::solve::transpose::{Row, Rules, Settings, Transposition};
///
/// let mut plane = Transposition::new(Rules::default(), Settings::default());
/// let row = plane.advance(Tile(1), &Stop::new(), &|_| {})?;
/// assert_eq!(row, Row::Found([1, 4, 2, 1].map(Tile).to_vec()));
/// # Ok::<(), slidecount::solve::SolveError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Transposition {
    rules: Rules,
    settings: Settings,
    plane: Plane,
    moves: Vec<Tile>,
}

impl Transposition {
    /// The plane with every tile where it starts.
    pub fn new(rules: Rules, settings: Settings) -> Self {
        Self { rules, settings, plane: Plane::default(), moves: Vec::new() }
    }

    /// Finds and plays the row that mirrors every tile up to `goal`, on the current rayon pool.
    pub fn advance(
        &mut self,
        goal: Tile,
        stop: &Stop,
        observer: &(dyn Fn(Event) + Sync),
    ) -> Result<Row, SolveError> {
        if goal.0 > MAX_GOAL {
            return Err(SolveError::GoalOutOfReach(goal));
        }
        let task = Task::new(self.rules, &self.plane, goal);
        let question = Question { rules: self.rules, goal, earlier_moves: self.moves.clone() };
        let ledger = Ledger::open(self.settings.dir.as_deref(), question, observer);
        let mut length = ledger.length().max(task.least_length());
        let row = loop {
            if !task.is_within_reach(length) {
                return Err(SolveError::GoalOutOfReach(goal));
            }
            let piece_nodes = ledger.begin(length, self.settings.piece_nodes);
            let search = Search { task: &task, ledger: &ledger, piece_nodes, stop };
            match if ledger.is_finished(&[]) { Ok(()) } else { search.run(length) } {
                Err(SolveError::Stopped(_)) => {
                    return ledger.save().map(|()| Row::Unfinished { at_least: length });
                }
                other => other?,
            }
            match ledger.best() {
                Some(row) => break row,
                None => length += 1,
            }
        };
        self.plane = task.replay(&row).ok_or(SolveError::FailedReplay)?;
        ledger.update()?;
        self.moves.extend(&row);
        Ok(Row::Found(row))
    }
}
