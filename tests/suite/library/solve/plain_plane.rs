//! The definition of a transposition row, as a depth-first search on real labels.

use slidecount::puzzle::{Metric, Tile};
use slidecount::solve::transpose::Rules;

/// Farther than any single-tile row of the tests can lead.
const SIDE: usize = 64;
/// How far out a multi-tile move may end: well past the tiles that the tests place.
const MULTI_SIDE: usize = 7;

type Spot = (usize, usize);
type Step = (isize, isize);

pub struct PlainPlane {
    rules: Rules,
    labels: [[u16; SIDE]; SIDE],
    spots: Vec<Spot>,
    homes: Vec<Spot>,
    last: Option<Step>,
}

impl PlainPlane {
    pub fn new(rules: Rules) -> Self {
        let (mut labels, mut homes) = ([[0; SIDE]; SIDE], vec![(0, 0); 2 * SIDE * SIDE]);
        for (r, c) in (0..SIDE).flat_map(|r| (0..SIDE).map(move |c| (r, c))) {
            let label = (r + c) * (r + c + 1) / 2 + r;
            (labels[r][c], homes[label]) = (label as u16, (r, c));
        }
        Self { rules, labels, spots: homes.clone(), homes, last: None }
    }

    /// Finds and plays the next row.
    pub fn row(&mut self, goal: u16) -> Vec<Tile> {
        let mut row = Vec::new();
        let mut length = usize::from(!self.rules.literal);
        while !self.search(goal.into(), length, &mut row) {
            length += 1;
        }
        row
    }

    /// Plays a row that must be made of single-tile moves and reach `goal`.
    pub fn check(&mut self, goal: u16, row: &[Tile]) {
        for tile in row {
            let moves = self.moves(!self.rules.literal);
            let &(_, step, count) = moves.iter().find(|way| way.0 == tile.0).expect("a legal move");
            self.go(step, count);
        }
        assert_eq!(self.least_moves(goal.into()), 0, "goal {goal}");
    }

    fn search(&mut self, goal: usize, left: usize, row: &mut Vec<Tile>) -> bool {
        match self.least_moves(goal) {
            least if least > left => return false,
            _ if left == 0 => return true,
            _ => {}
        }
        // Within a shortest row, undoing a move never helps under either reading.
        for (label, step, count) in self.moves(!self.rules.literal || !row.is_empty()) {
            let last = self.last;
            // Two multi-tile moves in one direction are one.
            if self.rules.metric == Metric::Multi && !row.is_empty() && last == Some(step) {
                continue;
            }
            self.go(step, count);
            row.push(Tile(label));
            if self.search(goal, left - 1, row) {
                return true;
            }
            row.pop();
            self.go((-step.0, -step.1), count);
            self.last = last;
        }
        false
    }

    /// 0 at the goal alone. A move takes no tile more than one cell, and the blank must first
    /// come to it.
    fn least_moves(&self, goal: usize) -> usize {
        let apart = |a: Spot, b: Spot| a.0.abs_diff(b.0) + a.1.abs_diff(b.1);
        let walk = |a: Spot, b: Spot| match self.rules.metric {
            Metric::Single => apart(a, b),
            _ => usize::from(a.0 != b.0) + usize::from(a.1 != b.1),
        };
        let for_tile = |tile: usize| {
            let (spot, (c, r)) = (self.spots[tile], self.homes[tile]);
            if spot == (r, c) { 0 } else { walk(self.spots[0], spot) + apart(spot, (r, c)) - 1 }
        };
        let blank = if self.rules.free_blank { 0 } else { walk(self.spots[0], (0, 0)) };
        (1..=goal).map(for_tile).fold(blank, usize::max)
    }

    /// Each move's label, direction and number of tiles, least label first.
    fn moves(&self, bars_undoing: bool) -> Vec<(u16, Step, isize)> {
        let (r, c) = self.spots[0];
        let (reach, side) =
            if self.rules.metric == Metric::Multi { (MULTI_SIDE, MULTI_SIDE) } else { (1, SIDE) };
        let mut moves = Vec::new();
        for step in [(0, 1), (1, 0), (0, -1), (-1, 0)] {
            for count in 1..=reach as isize {
                let (r, c) =
                    (r.wrapping_add_signed(step.0 * count), c.wrapping_add_signed(step.1 * count));
                if r < side && c < side && !(bars_undoing && self.last == Some((-step.0, -step.1)))
                {
                    moves.push((self.labels[r][c], step, count));
                }
            }
        }
        moves.sort();
        moves
    }

    fn go(&mut self, step: Step, count: isize) {
        for _ in 0..count {
            let (r, c) = self.spots[0];
            let next = (r.wrapping_add_signed(step.0), c.wrapping_add_signed(step.1));
            self.labels[r][c] = std::mem::take(&mut self.labels[next.0][next.1]);
            self.spots.swap(0, self.labels[r][c].into());
        }
        self.last = Some(step);
    }
}
