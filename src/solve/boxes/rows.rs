//! Solving any box at once, as a person would: row by row, and the last two rows by columns.
//!
//! Tiles are moved home one at a time, around those that are finished. The last two of a line
//! cannot be, so they are brought into a window of six cells, where a small search places both.
//! A box of more axes is first unfolded into a flat one whose rows wind through its layers.

use std::collections::{HashSet, VecDeque};

use super::Homes;
use super::heuristic::{Heuristic, Manhattan};
use super::moves::Moves;
use crate::puzzle::{Cell, Metric, Shape};
use crate::solve::SolveError;

/// A path that is found at once and is seldom the shortest, and a lower bound on the length of any.
pub fn by_rows(problem: &Homes) -> Result<(Vec<Cell>, usize), SolveError> {
    let (moves, cells) = Moves::of(problem);
    let manhattan = Manhattan::new(&moves);
    Ok((path(problem)?, manhattan.bound(&manhattan.start(&problem.along(&cells)))))
}

/// Where each move leaves the blank, for a solvable problem.
pub(super) fn path(problem: &Homes) -> Result<Vec<Cell>, SolveError> {
    let ((cells, width), metric) = (unfold(problem.shape, problem.blank_home), problem.metric);
    let path = flat_path(problem, &cells, width).ok_or(SolveError::FailedReplay)?;
    let path: Vec<_> = path.iter().map(|&place| cells[place]).collect();
    let step = |at: usize| path[at].0.wrapping_sub(path[at - 1].0);
    let ends_move =
        |&at: &usize| metric == Metric::Single || at + 1 == path.len() || step(at) != step(at + 1);
    Ok((1..path.len()).filter(ends_move).map(|at| path[at]).collect())
}

/// The blank's path on the unfolded box. The method ends with the blank in the last corner, so it
/// aims at the goal with its blank moved there, and then takes the blank back.
fn flat_path(problem: &Homes, cells: &[Cell], width: usize) -> Option<Vec<usize>> {
    let mut tiles = problem.along(cells);
    let mut way_back = vec![cells.iter().position(|&cell| cell == problem.blank_home)?];
    while let Some(&place) = way_back.last().filter(|&&place| place + 1 < cells.len()) {
        let next = place + if place + width < cells.len() { width } else { 1 };
        let [blank, tile] =
            [place, next].map(|home| tiles.iter().position(|&it| usize::from(it) == home));
        tiles.swap(blank?, tile?);
        way_back.push(next);
    }
    let mut board = FlatBoard::new(tiles, width);
    board.solve()?;
    way_back.into_iter().rev().skip(1).for_each(|place| board.step(place));
    Some(board.path)
}

/// The box's cells as a flat board that ends in the corner nearer to `blank`, and its width.
fn unfold(shape: &Shape, blank: Cell) -> (Vec<Cell>, usize) {
    let mut axes: Vec<_> = shape.axes().iter().copied().zip(shape.strides()).collect();
    axes.retain(|&(length, _)| length > 1);
    let count = shape.cell_count();
    let mut winding = vec![0];
    for &(length, stride) in axes.iter().skip(1).rev() {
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
        Cell::at(if 2 * blank.index() < count { index } else { count - 1 - index })
    };
    ((0..count).map(cell).collect(), width)
}

/// A flat board where tile n belongs in place n, and the last tile is the blank. Its methods give
/// `None` only for an unsolvable position.
struct FlatBoard {
    width: usize,
    tiles: Vec<usize>,
    places: Vec<usize>,
    is_locked: Vec<bool>,
    /// The places that the blank has been in, without the steps that it took back.
    path: Vec<usize>,
    /// For each place, the last search that came to it and where from.
    visits: Vec<(usize, usize)>,
    searches: usize,
}

impl FlatBoard {
    fn new(tiles: Vec<u16>, width: usize) -> Self {
        let (count, tiles) = (tiles.len(), tiles.into_iter().map(usize::from).collect::<Vec<_>>());
        let mut places: Vec<_> = (0..count).collect();
        places.sort_by_key(|&place| tiles[place]);
        let (path, is_locked) = (vec![places[count - 1]], vec![false; count]);
        Self { width, tiles, places, is_locked, path, visits: vec![(0, 0); count], searches: 0 }
    }

    fn solve(&mut self) -> Option<()> {
        let (width, count) = (self.width, self.tiles.len());
        if width == 1 {
            return self.move_blank(&[count - 1], None);
        }
        let last_two_rows = count - 2 * width;
        for row in (0..last_two_rows).step_by(width) {
            for tile in row..row + width - 2 {
                self.move_tile(tile, tile, &[tile])?;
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

    /// Finishes a line with its last two tiles. The next line is `beyond` places further on.
    fn place_pair(&mut self, pair: [usize; 2], beyond: usize) -> Option<()> {
        if pair.iter().any(|&tile| self.places[tile] != tile) {
            let window: Vec<_> = (0..3).flat_map(|line| pair.map(|p| p + line * beyond)).collect();
            let [first, second] = pair;
            self.move_tile(first, second, &[second])?;
            self.is_locked[second] = true;
            self.move_tile(second, second + beyond, &window)?;
            self.move_blank(&window, Some(self.places[second]))?;
            self.arrange(&pair, &window)?;
        }
        pair.iter().for_each(|&place| self.is_locked[place] = true);
        Some(())
    }

    /// Moves a tile towards `target` until it is in one of `enough`.
    fn move_tile(&mut self, tile: usize, target: usize, enough: &[usize]) -> Option<()> {
        while !enough.contains(&self.places[tile]) {
            let here = self.places[tile];
            let nearer =
                self.open_neighbours(here).filter(|&next| self.is_nearer(next, here, target));
            // The step nearest the blank makes a staircase, at 3 moves a step instead of 5.
            let next = nearer.min_by_key(|&next| self.distance(next, self.blank()))?;
            self.move_blank(&[next], Some(here))?;
            self.step(here);
        }
        Some(())
    }

    /// Moves the blank to any of `targets` without passing through `avoid`.
    fn move_blank(&mut self, targets: &[usize], avoid: Option<usize>) -> Option<()> {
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
        if self.path.ends_with(&[to, from]) {
            self.path.pop();
        } else {
            self.path.push(to);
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
