//! The searches for a box with distinct tiles and one blank, which know a tile by its *home*: its cell in the goal.

mod attempt;
mod beam;
mod deepening;
mod heuristic;
mod moves;
mod parity;
mod rows;
mod search;
mod tables;
mod tree;

pub use rows::by_rows;
pub use search::Search;

use super::{Direction, Problem};
use crate::puzzle::{Cell, Label, Metric, Shape};

/// A position of a box, as the home of the tile in each cell.
pub struct Homes<'a> {
    pub shape: &'a Shape,
    pub metric: Metric,
    pub homes: Vec<u16>,
    pub blank: Cell,
    pub blank_home: Cell,
}

impl<'a> Homes<'a> {
    /// The position of a problem, if its puzzle is such a box.
    pub fn of(Problem { rules, labels, direction }: &'a Problem) -> Option<Self> {
        let is_to_goal = *direction == Direction::ToGoal;
        let plain = rules.geometry.as_ref().filter(|it| it.fixed.is_empty() && is_to_goal)?;
        let (shape, mut homes) = (plain.board.shape()?, vec![0; labels.len()]);
        (0..).zip(&rules.goals[0]).for_each(|(cell, label)| homes[label.index()] = cell);
        let blank = Cell::at(labels.iter().position(|&label| label == Label::BLANK)?);
        let blank_home = Cell(homes[0]);
        let homes = labels.iter().map(|label| homes[label.index()]).collect();
        Some(Self { shape, metric: plain.metric, homes, blank, blank_home })
    }

    /// For each of `cells`, which lists the whole box, where in that list its tile belongs.
    fn along(&self, cells: &[Cell]) -> Vec<u16> {
        let mut places = vec![0; cells.len()];
        (0..).zip(cells).for_each(|(place, cell)| places[cell.index()] = place);
        cells.iter().map(|cell| places[usize::from(self.homes[cell.index()])]).collect()
    }
}
