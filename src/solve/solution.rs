//! Moves that solve a position, and how they are shown.

use std::{fmt, iter};

use itertools::Itertools;
use serde::Serialize;

use super::replay::{Replay, Step};
use super::{Direction, Notation, Problem, SolveError};
use crate::puzzle::{BLANK, Label};

/// The comment after moves that lead from the goal to a position, and so do not solve it.
pub const FROM_THE_GOAL: &str = "# from the goal";

/// Moves that are known to join a position and its goal. It prints as their number, and then their names.
#[derive(Debug, Clone)]
pub struct Solution {
    /// The problem, with the position that the moves begin in.
    first: Problem,
    steps: Vec<Step>,
    at_least: usize,
}

/// A solution as plain data, for `--json` and for other languages.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SolutionReport {
    /// How many moves there are.
    pub length: usize,
    /// The name of each move, or the number of its tile.
    pub moves: Vec<serde_json::Value>,
    /// Whether it is proven that no solution is shorter.
    pub shortest: bool,
    /// No solution has fewer moves than this.
    pub at_least: usize,
    /// Whether the moves lead from the goal to the position.
    pub from_goal: bool,
}

/// One position of a solution, which prints with its layers side by side.
pub struct Frame {
    /// Which move led to the position.
    pub title: String,
    /// The names in each row. The layers of a box are parted by `|`, and a blank is `_`.
    pub rows: Vec<Vec<String>>,
}

impl Solution {
    /// The solution from `first` whose moves `step` finds for `path`, if it passes a replay.
    pub(super) fn new<'a, T>(
        (problem, first): (&'a Problem, &[Label]),
        path: impl IntoIterator<Item = T>,
        step: impl Fn(&Replay<'a>, T) -> Option<Step>,
        at_least: usize,
    ) -> Result<Self, SolveError> {
        let mut replay = Replay::new(&problem.rules, first);
        let play = |item| step(&replay, item).filter(|&step| replay.play(step).is_some());
        let steps: Option<Vec<_>> = path.into_iter().map(play).collect();
        let mut ends = [first, &replay.labels];
        ends.rotate_left(usize::from(problem.direction == Direction::FromGoal));
        let is_joined =
            ends[0] == problem.labels && problem.rules.goals.iter().any(|it| it == ends[1]);
        let steps =
            steps.filter(|it| is_joined && it.len() >= at_least).ok_or(SolveError::FailedReplay)?;
        let first = Problem::of_labels(&problem.rules, first.to_vec(), problem.direction);
        Ok(Self { first, steps, at_least })
    }

    /// How many moves there are.
    pub fn length(&self) -> usize {
        self.steps.len()
    }

    /// No solution has fewer moves than this.
    pub fn at_least(&self) -> usize {
        self.at_least
    }

    /// Whether it is proven that no solution is shorter.
    pub fn is_shortest(&self) -> bool {
        self.length() == self.at_least
    }

    /// The name of each move. By tiles, a multi-tile move is named by the farthest tile that it shifts.
    pub fn moves(&self, notation: Notation) -> impl Iterator<Item = String> {
        let mut replay = Replay::new(&self.first.rules, &self.first.labels);
        self.steps.iter().map(move |&step| (replay.name(step, notation), replay.play(step)).0)
    }

    /// The number of the moves, their names, and a remark if they lead from the goal.
    pub fn line(&self, notation: Notation) -> String {
        let remark = (self.first.direction == Direction::FromGoal).then(|| FROM_THE_GOAL.into());
        iter::once(self.length().to_string()).chain(self.moves(notation)).chain(remark).join(" ")
    }

    /// The solution as plain data.
    pub fn report(&self, notation: Notation) -> SolutionReport {
        let value = |name: String| match name.parse::<u32>() {
            Ok(tile) if tile.to_string() == name => tile.into(),
            _ => name.into(),
        };
        SolutionReport {
            length: self.length(),
            moves: self.moves(notation).map(value).collect(),
            shortest: self.is_shortest(),
            at_least: self.at_least,
            from_goal: self.first.direction == Direction::FromGoal,
        }
    }

    /// The first position, and the one after each move.
    pub fn frames(&self, notation: Notation) -> impl Iterator<Item = Frame> {
        let (rules, sliding) = (&self.first.rules, self.first.rules.puzzle().sliding());
        let shape = sliding.and_then(|it| it.graph().board()?.shape());
        let height =
            shape.and_then(|it| it.axes().iter().nth_back(1).copied()).unwrap_or(usize::MAX);
        let mut replay = Replay::new(rules, &self.first.labels);
        iter::once(None).chain((1..).zip(&self.steps).map(Some)).map(move |step| {
            let title = step.map_or("start".into(), |(number, &step)| {
                let (name, _) = (replay.name(step, notation), replay.play(step));
                format!("move {number}: {}{name}", name.parse::<u16>().map_or("", |_| "tile "))
            });
            let mut rows = rules.names().rows(&replay.labels);
            let blanks = rows.iter_mut().flatten().filter(|it| *it == BLANK && sliding.is_some());
            blanks.for_each(|name| *name = "_".into());
            let line = |row| {
                Vec::from_iter(rows[row..].iter().step_by(height).cloned()).join(&"|".to_owned())
            };
            Frame { title, rows: (0..height.min(rows.len())).map(line).collect() }
        })
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line(Notation::Tiles))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rows.iter().flatten().map(|name| name.chars().count()).max().unwrap_or(0);
        let cell =
            |name: &String| if name == "|" { " | ".into() } else { format!("{name:>width$}") };
        writeln!(f, "{}", self.title)?;
        self.rows.iter().try_for_each(|row| writeln!(f, "{}", row.iter().map(cell).join(" ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::puzzle::{Cell, Metric};
    use crate::solve::Goal;
    use crate::solve::reading::tiles::read_position;

    #[test]
    fn only_legal_moves_that_reach_the_goal_pass() {
        let (shape, position) = read_position("1 2 3 / 0 4 5", None).unwrap();
        let passes = |metric, path: &[u16]| {
            let problem =
                Problem::of_box(&shape, &position, &Goal::BlankLast.position(&shape), metric)
                    .unwrap();
            Solution::new((&problem, &problem.labels), path, |it, &cell| it.slide_to(Cell(cell)), 0)
                .is_ok()
        };
        assert!(passes(Metric::Single, &[4, 5]) && passes(Metric::Multi, &[5]));
        for path in [&[5][..], &[4], &[2, 3, 4, 5], &[3, 4, 5]] {
            assert!(!passes(Metric::Single, path), "{path:?}");
        }
    }
}
