//! One row's question: where the tiles that count are, and where they must go.

use super::Rules;
use super::plane::{Heading, MAX_COORDINATE, Plane, Spot};
use crate::puzzle::{Metric, Tile};

/// Where a tile that counts begins and ends a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Errand {
    pub from: Spot,
    pub to: Spot,
}

/// The way from a position to the next goal.
pub(super) struct Task<'a> {
    pub rules: Rules,
    pub plane: &'a Plane,
    pub errands: Vec<Errand>,
    /// The greatest row and column of the blank and of the errands' ends.
    span: [u8; 2],
}

impl<'a> Task<'a> {
    pub fn new(rules: Rules, plane: &'a Plane, goal: Tile) -> Self {
        let errand = |tile| Errand { from: plane.find(tile), to: Spot::home(tile).mirrored() };
        let errands: Vec<_> = (1..=goal.0).map(Tile).map(errand).collect();
        let span = [0, 1].map(|axis| {
            let ends = errands.iter().flat_map(|errand| [errand.from, errand.to]);
            ends.map(|spot| spot.0[axis]).fold(plane.blank().0[axis], u8::max)
        });
        Self { rules, plane, errands, span }
    }

    /// The fewest moves that the rules allow in a row.
    pub fn least_length(&self) -> usize {
        usize::from(!self.rules.literal)
    }

    /// Whether every spot that a row of this length could touch can be numbered.
    pub fn is_within_reach(&self, length: usize) -> bool {
        let extent = self.span.into_iter().fold(self.plane.extent(), u8::max);
        usize::from(extent) + length + 4 <= MAX_COORDINATE
    }

    /// The way that the first move may not go.
    pub fn barred_opening(&self) -> Option<Heading> {
        self.plane.heading().filter(|_| !self.rules.literal).map(Heading::reversed)
    }

    pub fn may_end_at(&self, blank: Spot) -> bool {
        self.rules.free_blank || blank == Spot::CORNER
    }

    /// Whether the blank could still end where it must in exactly `moves` moves.
    fn may_end_from(&self, blank: Spot, moves: usize) -> bool {
        let spare = moves.checked_sub(blank.distance(Spot::CORNER));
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
        from: Spot,
        last: Option<Heading>,
        step: usize,
        length: usize,
    ) -> Vec<Spot> {
        let mut targets = Vec::new();
        for axis in 0..2 {
            let here = from.0[axis];
            let values = match self.rules.metric {
                Metric::Single => here.saturating_sub(1)..=here + 1,
                Metric::Multi if last.is_some_and(|last| last.axis == axis) => continue,
                Metric::Multi => {
                    0..=self.span[axis] + step.min(length - step).div_ceil(4) as u8 + 2
                }
            };
            targets.extend(values.filter(|&v| v != here).map(|v| from.with(axis, v)));
        }
        let barred = last.map_or(self.barred_opening(), |last| Some(last.reversed()));
        targets.retain(|&to| {
            Some(from.heading(to)) != barred && self.may_end_from(to, length - step - 1)
        });
        targets
    }

    /// Plays a row by its labels. `None` unless it obeys the rules and reaches the goal.
    pub fn replay(&self, moves: &[Tile]) -> Option<Plane> {
        let (mut plane, mut barred) = (self.plane.clone(), self.barred_opening());
        for &tile in moves {
            let (from, to) = (plane.blank(), plane.find(tile));
            let is_move = match self.rules.metric {
                Metric::Single => from.distance(to) == 1,
                Metric::Multi => (from.0[0] == to.0[0]) != (from.0[1] == to.0[1]),
            };
            if !is_move || barred == Some(from.heading(to)) {
                return None;
            }
            plane.slide(to);
            barred = plane.heading().map(Heading::reversed);
        }
        let is_placed = (1..).zip(&self.errands).all(|(n, errand)| plane.tile(errand.to).0 == n);
        (is_placed && self.may_end_at(plane.blank()) && moves.len() >= self.least_length())
            .then_some(plane)
    }
}
