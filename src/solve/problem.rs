//! A position of a box, and the goal that it is to reach.

use super::notation::{self, NotationError};
use crate::puzzle::{Cell, Position, Shape};

/// Where the blank ends. The tiles end in reading order either way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Goal {
    /// 1, 2, 3, ... and then the blank.
    #[default]
    BlankLast,
    /// The blank, and then 1, 2, 3, ...
    BlankFirst,
}

/// A position to solve.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    shape: Shape,
    position: Position,
    goal: Goal,
}

impl Problem {
    /// Joins the parts, if the position fills the box.
    pub fn new(shape: Shape, position: Position, goal: Goal) -> Result<Self, NotationError> {
        notation::check_count(&shape, position.tiles().len())?;
        Ok(Self { shape, position, goal })
    }

    /// Reads a position as people type it. `board` is needed where the text shows no shape.
    pub fn read(text: &str, board: Option<&Shape>, goal: Goal) -> Result<Self, NotationError> {
        let (shape, position) = notation::read_position(text, board)?;
        Self::new(shape, position, goal)
    }

    /// The box.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The position to start from.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Where the blank ends.
    pub fn goal(&self) -> Goal {
        self.goal
    }

    /// The position to reach.
    pub fn target(&self) -> Position {
        let cells = self.shape.cell_count();
        Position::ordered(cells, Cell::at(if self.goal == Goal::BlankLast { cells - 1 } else { 0 }))
    }

    /// For each of `cells`, which lists the whole box, where in that list its tile belongs.
    pub(super) fn homes_along(&self, cells: &[Cell]) -> Vec<u16> {
        let target = self.target();
        let mut places = vec![0; cells.len()];
        for (place, cell) in (0..).zip(cells) {
            places[target.tiles()[cell.index()].index()] = place;
        }
        cells.iter().map(|cell| places[self.position.tiles()[cell.index()].index()]).collect()
    }
}

/// How far apart in reading order the neighbours along each axis are.
pub(super) fn strides(axes: &[usize]) -> Vec<usize> {
    (1..=axes.len()).map(|rest| axes[rest..].iter().product()).collect()
}
