//! A position of a box, and the goal that it is to reach.

use super::NotationError;
use super::reading::tiles;
use crate::puzzle::{Cell, Position, Shape};

/// Where the blank ends. The tiles end in reading order either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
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
        clap::ValueEnum::from_str(&text.trim().replace([' ', '_'], "-"), true).ok()
    }
}

/// A position to solve.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    shape: Shape,
    position: Position,
    target: Position,
}

impl Problem {
    /// The problem of reaching `goal`, if the position fills the box.
    pub fn new(shape: Shape, position: Position, goal: Goal) -> Result<Self, NotationError> {
        tiles::check_count(&shape, position.tiles().len())?;
        let cells = shape.cell_count();
        let blank = Cell::at(if goal == Goal::BlankLast { cells - 1 } else { 0 });
        Ok(Self { shape, position, target: Position::ordered(cells, blank) })
    }

    /// This problem with any other goal, if that fills the box.
    pub fn with_target(self, target: Position) -> Result<Self, NotationError> {
        tiles::check_count(&self.shape, target.tiles().len())?;
        Ok(Self { target, ..self })
    }

    /// Reads a position as people type it. `board` is needed where the text shows no shape.
    pub fn read(text: &str, board: Option<&Shape>, goal: Goal) -> Result<Self, NotationError> {
        let (shape, position) = tiles::read_position(text, board)?;
        Self::new(shape, position, goal)
    }

    /// This problem with the goal in `text`: a position, or a name that `--goal` takes.
    pub fn with_goal(self, text: &str) -> Result<Self, NotationError> {
        match Goal::named(text) {
            Some(goal) => Self::new(self.shape, self.position, goal),
            None => {
                let target = tiles::read_position(text, Some(&self.shape))?.1;
                self.with_target(target)
            }
        }
    }

    /// The box.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The position to start from.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The position to reach.
    pub fn target(&self) -> &Position {
        &self.target
    }

    /// For each of `cells`, which lists the whole box, where in that list its tile belongs.
    pub(super) fn homes_along(&self, cells: &[Cell]) -> Vec<u16> {
        let mut homes = vec![0; cells.len()];
        for (home, cell) in (0..).zip(cells) {
            homes[self.target.tiles()[cell.index()].index()] = home;
        }
        cells.iter().map(|cell| homes[self.position.tiles()[cell.index()].index()]).collect()
    }
}
