//! A set of the blank's paths, all of one length, as a graph with a level for each move.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::plane::Point;
use super::row::{RowProblem, TileGoal};
use crate::puzzle::{Metric, Tile};

/// The paths drawn to judge which tile is the hardest to place.
const SAMPLES: u64 = 256;
/// The tiles whose places decide which piece a node goes to.
const SORTING_TILES: usize = 6;

/// The nodes that paths reach after some number of moves.
#[derive(Debug, Clone)]
pub(super) struct Level {
    /// Where the blank is at each node.
    pub blanks: Vec<Point>,
    /// Where each node's edges start in `edges`, and where the last one's end.
    pub starts: Vec<u32>,
    /// Nodes of the next level.
    pub edges: Vec<u32>,
}

impl Level {
    pub fn new() -> Self {
        Self { blanks: Vec::new(), starts: vec![0], edges: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.blanks.len()
    }

    /// Adds a node, whose edges are those pushed since the last.
    #[inline]
    pub fn close_node(&mut self, blank: Point) {
        self.blanks.push(blank);
        self.starts.push(self.edges.len() as u32);
    }

    #[inline]
    pub fn children(&self, node: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let edges = &self.edges[self.starts[node] as usize..self.starts[node + 1] as usize];
        edges.iter().map(|&child| child as usize)
    }
}

/// Every node lies on a path from the only node of the first level to a node of the last.
#[derive(Debug, Clone)]
pub(super) struct Paths {
    pub levels: Vec<Level>,
}

/// The nodes of one level, in an order that keeps similar positions together.
pub(super) struct Cut {
    level: usize,
    nodes: Vec<u32>,
}

impl Cut {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }
}

impl Paths {
    /// Every path of `length` moves that leaves the blank where it may end, if there is any.
    pub fn all(problem: &RowProblem, length: usize) -> Option<Self> {
        let mut levels = Vec::new();
        let mut nodes = vec![(problem.ends()[0], None)];
        for step in 0..=length {
            let (mut level, mut next, mut numbers) = (Level::new(), Vec::new(), HashMap::new());
            for (blank, last) in nodes {
                let targets =
                    if step < length { problem.targets(blank, last, step, length) } else { vec![] };
                for node in targets.into_iter().map(|to| (to, Some(blank.direction(to)))) {
                    level.edges.push(*numbers.entry(node).or_insert_with(|| {
                        next.push(node);
                        next.len() as u32 - 1
                    }));
                }
                level.close_node(blank);
            }
            levels.push(level);
            nodes = next;
        }
        let ends: Vec<_> =
            levels[length].blanks.iter().map(|&end| problem.may_end_at(end)).collect();
        ends.contains(&true).then(|| Self { levels }.through(length, ends))
    }

    pub fn length(&self) -> usize {
        self.levels.len() - 1
    }

    /// The paths through the chosen nodes of one level.
    fn through(&self, cut: usize, chosen: Vec<bool>) -> Self {
        let mut kept = vec![Vec::new(); self.levels.len() + 1];
        kept[cut] = chosen;
        for (step, level) in self.levels[..cut].iter().enumerate().rev() {
            let leads_on = |node| level.children(node).any(|child| kept[step + 1][child]);
            kept[step] = (0..level.len()).map(leads_on).collect();
        }
        for step in cut..self.length() {
            let mut reached = vec![false; self.levels[step + 1].len()];
            for node in (0..kept[step].len()).filter(|&node| kept[step][node]) {
                self.levels[step].children(node).for_each(|child| reached[child] = true);
            }
            kept[step + 1] = reached;
        }
        let levels = self.levels.iter().zip(kept.windows(2)).map(|(level, kept)| {
            let numbers = running_totals(kept[1].iter().map(|&is_kept| is_kept.into()));
            let mut smaller = Level::new();
            for node in (0..level.len()).filter(|&node| kept[0][node]) {
                let children = level.children(node).filter(|&child| kept[1][child]);
                smaller.edges.extend(children.map(|child| numbers[child]));
                smaller.close_node(level.blanks[node]);
            }
            smaller
        });
        Self { levels: levels.collect() }
    }

    /// The widest level, sorted by where the first tiles of `placed` are. Tiles move seldom, so
    /// paths through distant parts of this order share few nodes in the levels around it.
    pub fn cut(&self, placed: &[TileGoal]) -> Cut {
        let widest = (0..self.levels.len()).max_by_key(|&step| self.levels[step].len());
        let level = widest.unwrap_or(0);
        let mut tiles = vec![[Point::CORNER; SORTING_TILES]];
        tiles[0].iter_mut().zip(placed).for_each(|(point, goal)| *point = goal.from);
        for pair in self.levels[..=level].windows(2) {
            let mut next = vec![tiles[0]; pair[1].len()];
            for (node, &from) in pair[0].blanks.iter().enumerate() {
                for child in pair[0].children(node) {
                    next[child] = tiles[node].map(|point| point.after(from, pair[1].blanks[child]));
                }
            }
            tiles = next;
        }
        let mut nodes: Vec<_> = (0..tiles.len() as u32).collect();
        nodes.sort_by_key(|&node| tiles[node as usize]);
        Cut { level, nodes }
    }

    /// The paths through slice `index` of `count` of a cut, which has at least `count` nodes.
    pub fn piece(&self, cut: &Cut, index: usize, count: usize) -> Self {
        let mut chosen = vec![false; cut.len()];
        for &node in &cut.nodes[cut.len() * index / count..cut.len() * (index + 1) / count] {
            chosen[node as usize] = true;
        }
        self.through(cut.level, chosen)
    }

    /// Which of `goals` a sample of the paths leaves farthest from being met. The sample is
    /// fixed, so that a resumed search makes the same pieces.
    pub fn hardest(&self, goals: &[TileGoal]) -> usize {
        let mut misses = vec![0; goals.len()];
        for sample in 0..SAMPLES {
            let mut points: Vec<_> = goals.iter().map(|goal| goal.from).collect();
            let mut node = 0;
            for (step, pair) in (0u64..).zip(self.levels.windows(2)) {
                let mut children = pair[0].children(node);
                let draw = xxh3_64_with_seed(&step.to_le_bytes(), sample) % children.len() as u64;
                let child = children.nth(draw as usize).unwrap_or(0);
                let (from, to) = (pair[0].blanks[node], pair[1].blanks[child]);
                points.iter_mut().for_each(|point| *point = point.after(from, to));
                node = child;
            }
            for ((miss, point), goal) in misses.iter_mut().zip(points).zip(goals) {
                *miss += point.distance(goal.to);
            }
        }
        (0..goals.len()).max_by_key(|&index| misses[index]).unwrap_or(0)
    }

    /// Like [`Paths::first_row`], for paths that lead back from the goal. Many nodes may stand for
    /// one beginning of a row.
    pub fn first_row_backwards(&self, problem: &RowProblem) -> Vec<Tile> {
        let (mut plane, mut row) = (problem.plane.clone(), Vec::new());
        let mut chosen = vec![true; self.levels[self.length()].len()];
        for level in self.levels[..self.length()].iter().rev() {
            let leads_on = |node: &usize| level.children(*node).any(|child| chosen[child]);
            let points = (0..level.len()).filter(leads_on).map(|node| level.blanks[node]);
            let Some(to) = points.min_by_key(|&point| plane.tile(point)) else { break };
            chosen =
                (0..level.len()).map(|node| level.blanks[node] == to && leads_on(&node)).collect();
            row.push(plane.tile(to));
            plane.slide(to);
        }
        row
    }

    /// The least list of real labels that any of the paths stands for.
    pub fn first_row(&self, problem: &RowProblem) -> Vec<Tile> {
        let mut plane = problem.plane.clone();
        let mut points: Vec<_> = problem.goals.iter().map(|goal| goal.from).collect();
        let (mut row, mut node) = (Vec::new(), 0);
        for pair in self.levels.windows(2) {
            let (from, real_from) = (pair[0].blanks[node], plane.blank());
            let real_target = |to: Point| {
                let axis = from.direction(to).axis;
                let floor = if row.is_empty() { from.0[axis] } else { 0 };
                let outermost = points.iter().map(|point| point.0[axis]).fold(floor, u8::max);
                // Past the tiles that count, a multi-tile move may end wherever the label is least.
                let values = match problem.rules.metric {
                    Metric::Multi if to.0[axis] > outermost => {
                        outermost + 1..=outermost.max(plane.extent()) + 2
                    }
                    _ => to.0[axis]..=to.0[axis],
                };
                let targets = values.map(|value| real_from.with(axis, value));
                targets.filter(|&real| real != real_from).map(|real| (plane.tile(real), real)).min()
            };
            let choices = pair[0].children(node).filter_map(|child| {
                let to = pair[1].blanks[child];
                Some((real_target(to)?, to, child))
            });
            let Some(((tile, real_to), _, child)) = choices.min() else { break };
            points.iter_mut().for_each(|point| *point = point.after(real_from, real_to));
            plane.slide(real_to);
            row.push(tile);
            node = child;
        }
        row
    }
}

/// The sum of the counts before each.
pub(super) fn running_totals(counts: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut total = 0;
    let before = |count| {
        total += count;
        total - count
    };
    counts.map(before).collect()
}
