//! The quarter plane, and the search for its next row.

use std::path::PathBuf;

use super::checkpoint::{Checkpoint, Event, RowKey, Tracker};
use super::plane::Plane;
use super::row::{RowProblem, Rules};
use super::search::Search;
use crate::job::Stop;
use crate::puzzle::Tile;
use crate::solve::SolveError;

/// The greatest goal that may be asked for.
pub(crate) const MAX_GOAL: u16 = 1000;
/// A node takes 12 bytes in a graph and up to 32 while it is filtered, and a piece's ancestors are
/// kept meanwhile.
const BYTES_PER_PIECE_NODE: u64 = 100;
/// Smaller pieces do little but repeat each other's work.
const MIN_PIECE_NODES: u64 = 1 << 16;
/// Larger pieces leave threads idle, and lose more work to a crash.
const MAX_PIECE_NODES: u64 = 1 << 26;

/// How a search uses the machine. No choice here changes a row.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Where long searches keep their checkpoints.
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
/// use slidecount::transpose::{Row, Rules, Settings, Transposition};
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
    is_backwards: bool,
    plane: Plane,
    moves: Vec<Tile>,
    /// The checkpoints of the rows that were found too quickly to be saved.
    unsaved: Vec<Checkpoint>,
    has_gained: bool,
}

impl Transposition {
    /// The plane with every tile where it starts.
    pub fn new(rules: Rules, settings: Settings) -> Self {
        let (plane, moves, unsaved) = Default::default();
        Self { rules, settings, is_backwards: false, plane, moves, unsaved, has_gained: false }
    }

    /// A search in either reading, which goes through each row from its goal backwards.
    pub(crate) fn backwards(literal: bool, settings: Settings) -> Self {
        Self { is_backwards: true, ..Self::new(Rules { literal, ..Rules::default() }, settings) }
    }

    /// Plays a row that is known, if it obeys the rules and reaches `goal`.
    pub(crate) fn play(&mut self, goal: Tile, row: &[Tile]) -> Result<(), SolveError> {
        if goal.0 > MAX_GOAL {
            return Err(SolveError::GoalOutOfReach(goal));
        }
        let problem = RowProblem::new(self.rules, &self.plane, goal);
        let plane = problem.is_within_reach(row.len()).then(|| problem.replay(row)).flatten();
        self.plane = plane.ok_or(SolveError::FailedReplay)?;
        self.moves.extend(row);
        Ok(())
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
        let (rules, is_backwards) = (self.rules, self.is_backwards);
        let problem = RowProblem::new(rules, &self.plane, goal);
        let problem = if is_backwards { problem.backwards() } else { problem };
        let key = RowKey { rules, goal, earlier_moves: self.moves.clone(), is_backwards };
        let tracker = Tracker::open(self.settings.dir.as_deref(), key, observer)?;
        let mut length = tracker.length().max(problem.least_length());
        let row = loop {
            if !problem.is_within_reach(length) {
                return Err(SolveError::GoalOutOfReach(goal));
            }
            let piece_nodes = tracker.begin(length, self.settings.piece_nodes);
            let search = Search { problem: &problem, tracker: &tracker, piece_nodes, stop };
            match if tracker.is_finished(&[]) { Ok(()) } else { search.run(length) } {
                Err(SolveError::Stopped(_)) => break None,
                other => other?,
            }
            match tracker.best() {
                Some(row) => break Some(row),
                None => length += 1,
            }
        };
        let checkpoint = tracker.into_checkpoint();
        self.has_gained |= checkpoint.has_gained;
        let Some(row) = row else {
            // The quick rows too, or repeating them could use up every time slice.
            self.unsaved.iter().chain([&checkpoint]).try_for_each(Checkpoint::save)?;
            self.unsaved.clear();
            return Ok(Row::Unfinished { at_least: length });
        };
        self.play(goal, &row)?;
        match checkpoint.has_gained {
            true if checkpoint.has_file => checkpoint.save()?,
            true => self.unsaved.push(checkpoint),
            false => {}
        }
        Ok(Row::Found(row))
    }

    /// Whether any search so far has got beyond the checkpoint that it began with.
    pub fn has_gained(&self) -> bool {
        self.has_gained
    }
}
