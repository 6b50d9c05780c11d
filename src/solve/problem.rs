//! A position of any puzzle, which is to reach the puzzle's start.

use std::fmt;
use std::sync::Arc;

use super::boxes::Homes;
use super::reading::tiles;
use super::{NotationError, Rules};
use crate::puzzle::{Cell, Label, Metric, Position, Puzzle, Shape};

/// Where the blank of a box ends. The tiles end in reading order either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Goal {
    /// 1, 2, 3 and so on, and then the blank.
    #[default]
    BlankLast,
    /// The blank, and then 1, 2, 3 and so on.
    BlankFirst,
}

impl Goal {
    /// The goal with a name such as `blank-first`.
    pub(crate) fn named(text: &str) -> Option<Self> {
        match text.trim().replace([' ', '_'], "-").to_lowercase().as_str() {
            "blank-last" => Some(Self::BlankLast),
            "blank-first" => Some(Self::BlankFirst),
            _ => None,
        }
    }

    /// The position that `text` names or lists.
    pub(crate) fn read(text: &str, shape: &Shape) -> Result<Position, NotationError> {
        let listed = || Ok(tiles::read_position(text, Some(shape))?.1);
        Self::named(text).map_or_else(listed, |goal| Ok(goal.position(shape)))
    }

    /// This goal on a box.
    pub fn position(self, shape: &Shape) -> Position {
        let cells = shape.cell_count();
        Position::ordered(cells, Cell::at(if self == Self::BlankLast { cells - 1 } else { 0 }))
    }
}

/// Which way the moves lead. The direction matters only where some move has no inverse.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    ToGoal,
    FromGoal,
}

/// Whether a position can reach its goal. It prints as `solvable` or `unsolvable`, and then any reason.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Solvability {
    /// Whether some moves lead to the goal.
    pub is_solvable: bool,
    /// On a box, the parity argument.
    pub reason: Option<String>,
}

impl fmt::Display for Solvability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_solvable { "solvable" } else { "unsolvable" })?;
        self.reason.iter().try_for_each(|reason| write!(f, " ({reason})"))
    }
}

/// A position to solve.
#[derive(Clone)]
pub struct Problem {
    pub(super) rules: Arc<Rules>,
    pub(super) labels: Vec<Label>,
    pub(super) direction: Direction,
}

impl Problem {
    /// Reads a position of a puzzle whose start is the goal: its tiles or pieces, cycles, or a scramble.
    pub fn new(puzzle: &Puzzle, text: &str) -> Result<Self, NotationError> {
        let rules = Arc::new(Rules::new(puzzle.clone()));
        Ok(Self::of_labels(&rules, rules.read(text)?, Direction::ToGoal))
    }

    /// Reads a position of a box with single-tile moves. `board` is needed where the text shows no shape.
    pub fn read(text: &str, board: Option<&Shape>, goal: Goal) -> Result<Self, NotationError> {
        let (shape, position) = tiles::read_position(text, board)?;
        Self::of_box(&shape, &position, &goal.position(&shape), Metric::Single)
    }

    /// A position of a box of up to 10,000 cells, with any goal.
    pub fn of_box(
        shape: &Shape,
        position: &Position,
        goal: &Position,
        metric: Metric,
    ) -> Result<Self, NotationError> {
        tiles::check_count(shape, position.tiles().len())?;
        tiles::check_count(shape, goal.tiles().len())?;
        let rules = Rules::of_box(shape, Some(goal.clone()), metric.of_tiles()?);
        Ok(Self::of_tiles(&rules.into(), position))
    }

    pub(crate) fn of_labels(rules: &Arc<Rules>, labels: Vec<Label>, direction: Direction) -> Self {
        Self { rules: rules.clone(), labels, direction }
    }

    /// The problem of getting from the start to a position, as a count does.
    pub(crate) fn from_start(rules: &Arc<Rules>, labels: Vec<Label>) -> Self {
        let is_directed = rules.model().is_directed();
        let direction = if is_directed { Direction::FromGoal } else { Direction::ToGoal };
        Self::of_labels(rules, labels, direction)
    }

    /// The pieces of a permutation puzzle in reverse order.
    pub(crate) fn of_reversal(puzzle: &Puzzle, direction: Direction) -> Self {
        let rules = Arc::new(Rules::new(puzzle.clone()));
        Self::of_labels(&rules, rules.goals[0].iter().rev().copied().collect(), direction)
    }

    /// A position that fills the box of [`Rules::of_box`].
    pub(crate) fn of_tiles(rules: &Arc<Rules>, position: &Position) -> Self {
        let labels = position.tiles().iter().map(|tile| rules.tile_labels[tile.index()]);
        Self::of_labels(rules, labels.collect(), Direction::ToGoal)
    }

    /// Whether the moves can be written as U, D, L and R.
    pub fn has_letters(&self) -> bool {
        self.rules.has_letters
    }

    /// Whether the position misses a goal that nobody chose, and can reach the one with the blank first.
    pub(crate) fn wants_blank_first(&self) -> bool {
        let own = Homes::of(self).filter(|_| self.rules.has_default_goal);
        let Some(own) = own else { return false };
        let homes = self.labels.iter().map(|label| label.0).collect();
        !own.parity().is_solvable
            && Homes { homes, blank_home: Cell(0), ..own }.parity().is_solvable
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {}", self.rules.names().write(&self.labels), self.rules.puzzle())
    }
}
