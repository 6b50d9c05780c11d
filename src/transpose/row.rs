//! What one row must do: its rules, and where the tiles that count must go.

use serde::{Deserialize, Serialize};

use super::plane::{Direction, MAX_COORDINATE, Plane, Point};
use crate::puzzle::{Metric, Tile};

/// Which rows are allowed. The default is what the OEIS entries' program does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::Args)]
pub struct Rules {
    /// Follow the entries' text, not their program: a row may be empty, or undo the last move
    #[arg(long)]
    pub literal: bool,
    /// Let the blank end anywhere
    #[arg(long)]
    pub free_blank: bool,
    /// single, or multi: a move shifts any part of a line, and is named by its farthest tile
    #[arg(long, default_value_t)]
    pub metric: Metric,
}

/// Where a tile that counts begins and ends a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct TileGoal {
    pub from: Point,
    pub to: Point,
}

/// The problem of getting from a position to the next goal.
pub(super) struct RowProblem<'a> {
    pub rules: Rules,
    pub plane: &'a Plane,
    /// Whether paths lead from the goal back to `plane`.
    pub is_backwards: bool,
    pub goals: Vec<TileGoal>,
    /// The greatest row and column of the blank and of the cells in `goals`.
    span: [u8; 2],
}

impl<'a> RowProblem<'a> {
    pub fn new(rules: Rules, plane: &'a Plane, goal: Tile) -> Self {
        let tile_goal =
            |tile| TileGoal { from: plane.find(tile), to: Point::home(tile).mirrored() };
        let goals: Vec<_> = (1..=goal.0).map(Tile).map(tile_goal).collect();
        let span = [0, 1].map(|axis| {
            let ends = goals.iter().flat_map(|tile_goal| [tile_goal.from, tile_goal.to]);
            ends.map(|point| point.0[axis]).fold(plane.blank().0[axis], u8::max)
        });
        Self { rules, plane, is_backwards: false, goals, span }
    }

    /// This problem with every path reversed. The blank must have a goal, and single moves.
    pub fn backwards(&self) -> Self {
        let swapped = |goal: &TileGoal| TileGoal { from: goal.to, to: goal.from };
        Self { is_backwards: true, goals: self.goals.iter().map(swapped).collect(), ..*self }
    }

    /// Where the blank begins a path, and where it ends unless it is free.
    pub fn ends(&self) -> [Point; 2] {
        let blank = self.plane.blank();
        if self.is_backwards { [Point::CORNER, blank] } else { [blank, Point::CORNER] }
    }

    /// The fewest moves that the rules allow in a row.
    pub fn least_length(&self) -> usize {
        usize::from(!self.rules.literal)
    }

    /// Whether every point that a row of this length could touch can be numbered.
    pub fn is_within_reach(&self, length: usize) -> bool {
        let extent = self.span.into_iter().fold(self.plane.extent(), u8::max);
        usize::from(extent) + length + 4 <= MAX_COORDINATE
    }

    /// The direction that the first move may not take.
    pub fn forbidden_opening(&self) -> Option<Direction> {
        self.plane.direction().filter(|_| !self.rules.literal).map(Direction::reversed)
    }

    pub fn may_end_at(&self, blank: Point) -> bool {
        self.rules.free_blank || blank == self.ends()[1]
    }

    /// Whether the blank could still end where it must in exactly `moves` moves.
    fn may_end_from(&self, blank: Point, moves: usize) -> bool {
        let spare = moves.checked_sub(blank.distance(self.ends()[1]));
        self.rules.free_blank
            || self.rules.metric == Metric::Multi
            || spare.is_some_and(|spare| spare % 2 == 0)
    }

    /// Where the blank may go from `from` in move `step`, counted from 0, of `length`.
    ///
    /// No shortest row has a move that undoes the last, or two multi-tile moves along one line.
    /// A multi-tile move has endless targets, but all those beyond the outermost tile that counts
    /// do the same to those tiles, so the nearest two stand for the rest. That outermost
    /// coordinate takes four moves to rise by one, and four to fall.
    pub fn targets(
        &self,
        from: Point,
        last: Option<Direction>,
        step: usize,
        length: usize,
    ) -> Vec<Point> {
        let mut targets = Vec::new();
        for axis in 0..2 {
            let here = from.0[axis];
            let values = match self.rules.metric {
                Metric::Single => here.saturating_sub(1)..=here + 1,
                Metric::Multi if last.is_some_and(|last| last.axis == axis) => continue,
                _ => 0..=self.span[axis] + step.min(length - step).div_ceil(4) as u8 + 2,
            };
            targets.extend(values.filter(|&v| v != here).map(|v| from.with(axis, v)));
        }
        targets.retain(|&to| {
            let opening = match self.is_backwards {
                false => (step == 0).then(|| from.direction(to)),
                true => (step + 1 == length).then(|| to.direction(from)),
            };
            Some(from.direction(to)) != last.map(Direction::reversed)
                && opening.is_none_or(|opening| Some(opening) != self.forbidden_opening())
                && self.may_end_from(to, length - step - 1)
        });
        targets
    }

    /// Plays a row by its labels. `None` unless it obeys the rules and reaches the goal.
    pub fn replay(&self, moves: &[Tile]) -> Option<Plane> {
        let (mut plane, mut forbidden) = (self.plane.clone(), self.forbidden_opening());
        for &tile in moves {
            let (from, to) = (plane.blank(), plane.find(tile));
            let is_move = match self.rules.metric {
                Metric::Single => from.distance(to) == 1,
                _ => (from.0[0] == to.0[0]) != (from.0[1] == to.0[1]),
            };
            if !is_move || forbidden == Some(from.direction(to)) {
                return None;
            }
            plane.slide(to);
            forbidden = plane.direction().map(Direction::reversed);
        }
        let is_placed =
            (1..).zip(&self.goals).all(|(n, tile_goal)| plane.tile(tile_goal.to).0 == n);
        (is_placed && self.may_end_at(plane.blank()) && moves.len() >= self.least_length())
            .then_some(plane)
    }
}
