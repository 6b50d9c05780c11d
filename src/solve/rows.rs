//! Solving any box at once, as a person would: row by row, and the last two rows by columns.
//!
//! Tiles are led home one at a time, around those that are finished. The last two of a line
//! cannot be, so they are brought into a window of six cells, where a small search places both.
//! A box of more axes is first unfolded into a flat one whose rows wind through its layers.

use std::collections::{HashSet, VecDeque};

use super::estimator::{Estimator, Manhattan};
use super::lattice::Lattice;
use super::problem::strides;
use super::{Goal, Problem, Solution, Solvability, SolveError};
use crate::puzzle::{Cell, Metric};

/// A solution that is found at once, and is seldom the shortest.
pub fn solve_by_rows(problem: &Problem, metric: Metric) -> Result<Solution, SolveError> {
    if !Solvability::of(problem).is_solvable() {
        return Err(SolveError::Unsolvable);
    }
    let (lattice, cells) = Lattice::of(problem, metric);
    let manhattan = Manhattan(&lattice);
    let at_least = manhattan.bound(&manhattan.start(&problem.homes_along(&cells)));
    Solution::new(problem, metric, stops(problem, metric)?, at_least)
}

/// Where each move leaves the blank, for a solvable problem.
pub(super) fn stops(problem: &Problem, metric: Metric) -> Result<Vec<Cell>, SolveError> {
    let (cells, width) = unfold(problem);
    let mut sheet = Sheet::new(problem.homes_along(&cells), width);
    sheet.solve().ok_or(SolveError::FailedReplay)?;
    let trail: Vec<_> = sheet.trail.iter().map(|&place| cells[place]).collect();
    let step = |at: usize| trail[at].0.wrapping_sub(trail[at - 1].0);
    let ends_move =
        |&at: &usize| metric == Metric::Single || at + 1 == trail.len() || step(at) != step(at + 1);
    Ok((1..trail.len()).filter(ends_move).map(|at| trail[at]).collect())
}

/// The box's cells as a flat sheet that ends where the blank does, and that sheet's width.
fn unfold(problem: &Problem) -> (Vec<Cell>, usize) {
    let mut axes = problem.shape().axes().to_vec();
    axes.retain(|&length| length > 1);
    let count = problem.shape().cell_count();
    let mut winding = vec![0];
    for (&length, stride) in axes.iter().zip(strides(&axes)).skip(1).rev() {
        let layer = std::mem::take(&mut winding);
        for index in 0..length {
            winding.extend(layer.iter().map(|cell| index * stride + cell));
            if index % 2 == 1 {
                winding[index * layer.len()..].reverse();
            }
        }
    }
    let width = winding.len();
    let cell = |place: usize| {
        let from_end = count - 1 - place;
        let index = from_end / width * width + winding[from_end % width];
        Cell::at(if problem.goal() == Goal::BlankFirst { index } else { count - 1 - index })
    };
    ((0..count).map(cell).collect(), width)
}

/// A flat board where tile n belongs in place n, and the last tile is the blank. Its methods give
/// `None` only for an unsolvable position.
struct Sheet {
    width: usize,
    tiles: Vec<usize>,
    places: Vec<usize>,
    is_locked: Vec<bool>,
    /// The places that the blank has been in, without the steps that it took back.
    trail: Vec<usize>,
    /// For each place, the last search that came to it and where from.
    visits: Vec<(usize, usize)>,
    searches: usize,
}

impl Sheet {
    fn new(tiles: Vec<u16>, width: usize) -> Self {
        let (count, tiles) = (tiles.len(), tiles.into_iter().map(usize::from).collect::<Vec<_>>());
        let mut places: Vec<_> = (0..count).collect();
        places.sort_by_key(|&place| tiles[place]);
        let (trail, is_locked) = (vec![places[count - 1]], vec![false; count]);
        Self { width, tiles, places, is_locked, trail, visits: vec![(0, 0); count], searches: 0 }
    }

    fn solve(&mut self) -> Option<()> {
        let (width, count) = (self.width, self.tiles.len());
        if width == 1 {
            return self.lead_blank(&[count - 1], None);
        }
        let last_two_rows = count - 2 * width;
        for row in (0..last_two_rows).step_by(width) {
            for tile in row..row + width - 2 {
                self.lead_tile(tile, tile, &[tile])?;
                self.is_locked[tile] = true;
            }
            self.place_pair([row + width - 2, row + width - 1], width)?;
        }
        for top in last_two_rows..last_two_rows + width - 2 {
            self.place_pair([top, top + width], 1)?;
        }
        let corner = [count - width - 2, count - width - 1, count - 2, count - 1];
        self.arrange(&corner[..3], &corner)
    }

    /// Finishes a line with its last two tiles. The unfinished lines lie `beyond` places apart.
    fn place_pair(&mut self, pair: [usize; 2], beyond: usize) -> Option<()> {
        if pair.iter().any(|&tile| self.places[tile] != tile) {
            let window: Vec<_> = (0..3).flat_map(|line| pair.map(|p| p + line * beyond)).collect();
            let [first, second] = pair;
            self.lead_tile(first, second, &[second])?;
            self.is_locked[second] = true;
            self.lead_tile(second, second + beyond, &window)?;
            self.lead_blank(&window, Some(self.places[second]))?;
            self.arrange(&pair, &window)?;
        }
        pair.iter().for_each(|&place| self.is_locked[place] = true);
        Some(())
    }

    /// Leads a tile towards `target` until it is in one of `enough`.
    fn lead_tile(&mut self, tile: usize, target: usize, enough: &[usize]) -> Option<()> {
        while !enough.contains(&self.places[tile]) {
            let here = self.places[tile];
            let nearer =
                self.open_neighbours(here).filter(|&next| self.is_nearer(next, here, target));
            // The step nearest the blank makes a staircase, at 3 moves a step instead of 5.
            let next = nearer.min_by_key(|&next| self.distance(next, self.blank()))?;
            self.lead_blank(&[next], Some(here))?;
            self.step(here);
        }
        Some(())
    }

    /// Leads the blank to any of `targets` without passing through `avoid`.
    fn lead_blank(&mut self, targets: &[usize], avoid: Option<usize>) -> Option<()> {
        // Going straight for most of the way keeps the search small.
        while let [target] = *targets
            && self.distance(self.blank(), target) > 3
            && let Some(next) = (self.open_neighbours(self.blank()))
                .find(|&next| Some(next) != avoid && self.is_nearer(next, self.blank(), target))
        {
            self.step(next);
        }
        self.searches += 1;
        let mut queue = VecDeque::from([(self.blank(), self.blank())]);
        let mut way = loop {
            let (place, from) = queue.pop_front()?;
            if Some(place) != avoid && self.visits[place].0 != self.searches {
                self.visits[place] = (self.searches, from);
                if targets.contains(&place) {
                    break vec![place];
                }
                queue.extend(self.open_neighbours(place).map(|next| (next, place)));
            }
        };
        while let Some(&place) = way.last().filter(|&&place| place != self.blank()) {
            way.push(self.visits[place].1);
        }
        way.into_iter().rev().skip(1).for_each(|place| self.step(place));
        Some(())
    }

    /// Brings `tiles` home by the fewest moves within `window`, which holds them and the blank.
    fn arrange(&mut self, tiles: &[usize], window: &[usize]) -> Option<()> {
        let places: Vec<_> = tiles.iter().map(|&tile| self.places[tile]).collect();
        let mut queue = VecDeque::from([(places, self.blank(), Vec::new())]);
        let mut seen = HashSet::new();
        loop {
            let (places, blank, way) = queue.pop_front()?;
            if places == tiles {
                way.into_iter().for_each(|place| self.step(place));
                return Some(());
            }
            for &next in window.iter().filter(|&&next| self.distance(next, blank) == 1) {
                let moved: Vec<_> =
                    places.iter().map(|&place| if place == next { blank } else { place }).collect();
                if seen.insert((moved.clone(), next)) {
                    queue.push_back((moved, next, [&way[..], &[next]].concat()));
                }
            }
        }
    }

    fn step(&mut self, to: usize) {
        let from = self.blank();
        self.places.swap(self.tiles[from], self.tiles[to]);
        self.tiles.swap(from, to);
        if self.trail.ends_with(&[to, from]) {
            self.trail.pop();
        } else {
            self.trail.push(to);
        }
    }

    fn blank(&self) -> usize {
        self.places[self.places.len() - 1]
    }

    fn open_neighbours(&self, place: usize) -> impl Iterator<Item = usize> + use<> {
        let col = place % self.width;
        let sides = [(col > 0).then(|| place - 1), (col + 1 < self.width).then_some(place + 1)];
        let all = [sides[0], sides[1], place.checked_sub(self.width), Some(place + self.width)];
        let open = all.map(|next| next.filter(|&next| self.is_locked.get(next) == Some(&false)));
        open.into_iter().flatten()
    }

    fn is_nearer(&self, place: usize, than: usize, target: usize) -> bool {
        self.distance(place, target) < self.distance(than, target)
    }

    fn distance(&self, a: usize, b: usize) -> usize {
        (a / self.width).abs_diff(b / self.width) + (a % self.width).abs_diff(b % self.width)
    }
}
