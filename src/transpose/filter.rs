//! Keeping only the paths that bring one more tile to its goal.
//!
//! A backward pass finds, for each node, the points from which the rest of some path brings the
//! tile there. A forward pass keeps those that it can reach. Each (node, point) that is left
//! becomes a node of the new graph. Points are bits of a word and new nodes are numbered by
//! counting bits, so nothing is hashed or sorted.

use std::array::from_fn;

use super::bit_set::BitSet;
use super::paths::{Level, Paths, running_totals};
use super::plane::Point;
use super::row::TileGoal;
use crate::job::Stop;
use crate::puzzle::Metric;
use crate::solve::Stopped;

/// What filtering leaves of some paths.
pub(super) enum Filtered {
    Nothing,
    Paths(Paths),
    /// A graph of this many nodes, which was not built.
    TooLarge(usize),
}

/// The paths that meet `goal`, if they take at most `most_nodes`.
pub(super) fn filter(
    paths: &Paths,
    goal: TileGoal,
    metric: Metric,
    most_nodes: usize,
    stop: &Stop,
) -> Result<Filtered, Stopped> {
    let Some(numbering) = Numbering::new(goal, paths, metric) else {
        return Ok(Filtered::Nothing);
    };
    let filter = Filter { paths, goal, numbering, stop };
    match filter.numbering.points.len().div_ceil(64) {
        0..=1 => filter.apply::<1>(most_nodes),
        2 => filter.apply::<2>(most_nodes),
        3..=4 => filter.apply::<4>(most_nodes),
        5..=8 => filter.apply::<8>(most_nodes),
        // Enough for the longest row that `RowProblem::is_within_reach` lets through.
        _ => filter.apply::<32>(most_nodes),
    }
}

struct Filter<'a> {
    paths: &'a Paths,
    goal: TileGoal,
    numbering: Numbering,
    stop: &'a Stop,
}

impl Filter<'_> {
    fn apply<const N: usize>(&self, most_nodes: usize) -> Result<Filtered, Stopped> {
        let mut sets = self.backward_pass::<N>()?;
        let start = self.numbering.number(self.goal.from);
        if !sets[0][0].contains(start) {
            return Ok(Filtered::Nothing);
        }
        sets[0][0] = BitSet::of(start);
        self.forward_pass(&mut sets)?;
        match sets.iter().flatten().map(|set| set.len() as usize).sum() {
            nodes if nodes > most_nodes => Ok(Filtered::TooLarge(nodes)),
            _ => self.build(sets).map(Filtered::Paths),
        }
    }

    /// For each node, the points from which the tile can still get to its goal.
    fn backward_pass<const N: usize>(&self) -> Result<Vec<Vec<BitSet<N>>>, Stopped> {
        let (levels, goal) = (&self.paths.levels, self.goal.to);
        let at_end = |&blank| {
            if blank == goal { BitSet::EMPTY } else { BitSet::of(self.numbering.number(goal)) }
        };
        let mut sets: Vec<Vec<_>> =
            vec![levels[levels.len() - 1].blanks.iter().map(at_end).collect()];
        for (done, pair) in levels.windows(2).rev().enumerate() {
            Stopped::check(self.stop)?;
            let before = |(node, &from)| {
                pair[0].children(node).fold(BitSet::EMPTY, |set, child| {
                    set | self.numbering.set_after(sets[done][child], pair[1].blanks[child], from)
                })
            };
            sets.push(pair[0].blanks.iter().enumerate().map(before).collect());
        }
        sets.reverse();
        Ok(sets)
    }

    /// Keeps only the points that the tile can get to from those of the first level.
    fn forward_pass<const N: usize>(&self, sets: &mut [Vec<BitSet<N>>]) -> Result<(), Stopped> {
        for (step, pair) in self.paths.levels.windows(2).enumerate() {
            Stopped::check(self.stop)?;
            let mut reached = vec![BitSet::EMPTY; pair[1].len()];
            for (node, &set) in
                sets[step].iter().enumerate().filter(|(_, set)| **set != BitSet::EMPTY)
            {
                for child in pair[0].children(node) {
                    let (from, to) = (pair[0].blanks[node], pair[1].blanks[child]);
                    reached[child] = reached[child] | self.numbering.set_after(set, from, to);
                }
            }
            sets[step + 1].iter_mut().zip(reached).for_each(|(set, reached)| *set = *set & reached);
        }
        Ok(())
    }

    /// The graph with a node for each point of each set.
    fn build<const N: usize>(&self, mut sets: Vec<Vec<BitSet<N>>>) -> Result<Paths, Stopped> {
        sets.push(Vec::new());
        let mut levels = Vec::new();
        for (step, level) in self.paths.levels.iter().enumerate() {
            Stopped::check(self.stop)?;
            let (own, next) = (std::mem::take(&mut sets[step]), &sets[step + 1]);
            let blanks = self.paths.levels.get(step + 1).map_or(&[][..], |next| &next.blanks);
            let firsts = running_totals(next.iter().map(BitSet::len));
            let mut filtered = Level::new();
            for (node, (set, &from)) in own.into_iter().zip(&level.blanks).enumerate() {
                set.for_each(|number| {
                    for child in level.children(node) {
                        let number = self.numbering.number_after(number, from, blanks[child]);
                        if next[child].contains(number) {
                            filtered.edges.push(firsts[child] + next[child].count_below(number));
                        }
                    }
                    filtered.close_node(from);
                });
            }
            levels.push(filtered);
        }
        Ok(Paths { levels })
    }
}

/// The points that a tile has time to visit, numbered from 1. Number 0 is every other point.
struct Numbering {
    points: Vec<Point>,
    numbers: Vec<u16>,
    metric: Metric,
}

impl Numbering {
    fn new(goal: TileGoal, paths: &Paths, metric: Metric) -> Option<Self> {
        // The blank takes two moves to come round a tile that it has just moved.
        let steps = paths.length().div_ceil(3);
        let detour = (steps.checked_sub(goal.from.distance(goal.to))? / 2) as u8;
        let [rows, cols] = from_fn(|axis| goal.from.0[axis].max(goal.to.0[axis]) + detour);
        // A single-tile move puts a tile only where the blank has been.
        let mut is_open = vec![metric == Metric::Multi; 1 << 16];
        for blank in paths.levels.iter().flat_map(|level| &level.blanks).chain([&goal.from]) {
            is_open[blank.index()] = true;
        }
        let mut points = vec![Point::CORNER];
        points.extend(
            (0..=rows)
                .flat_map(|row| (0..=cols).map(move |col| Point([row, col])))
                .filter(|point| is_open[point.index()])
                .filter(|point| point.distance(goal.from) + point.distance(goal.to) <= steps),
        );
        let mut numbers = vec![0; 1 << 16];
        (0..).zip(&points).skip(1).for_each(|(number, point)| numbers[point.index()] = number);
        Some(Self { points, numbers, metric })
    }

    #[inline]
    fn number(&self, point: Point) -> usize {
        self.numbers[point.index()].into()
    }

    /// Where a tile on the point with this number is after the blank has moved.
    #[inline]
    fn number_after(&self, number: usize, from: Point, to: Point) -> usize {
        match self.metric {
            Metric::Single => std::hint::select_unpredictable(
                number == self.number(to),
                self.number(from),
                number,
            ),
            _ => self.number(self.points[number].after(from, to)),
        }
    }

    /// Where the tiles on a set of points are after the blank has moved.
    #[inline]
    fn set_after<const N: usize>(
        &self,
        mut set: BitSet<N>,
        mut from: Point,
        to: Point,
    ) -> BitSet<N> {
        loop {
            let next = if self.metric == Metric::Single { to } else { from.towards(to) };
            set = set.with_moved(self.number(next), self.number(from));
            if next == to {
                return set;
            }
            from = next;
        }
    }
}
