//! Any sliding puzzle. It may have identical tiles, several blanks, or a partial goal.

use std::fmt;

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::{Board, Cell, Coord, Geometry, Graph, Position, PuzzleError, Rays, Shape, wilson};
use crate::puzzle::starts::{self, MAX_STARTS, StartsError};
use crate::puzzle::{Label, Metric, exact_multinomial, multinomial, orbit_of};

/// The name of a blank.
pub const BLANK: &str = "0";
/// The name of a tile that does not matter.
pub const ANY: &str = "?";
/// The most ways to place the blanks, since a layer has a count for each.
const MAX_MODES: usize = 1 << 14;
/// The most moves from all placements of the blanks together.
const MAX_MOVES: usize = 1 << 20;

/// Tiles and blanks on a graph. Every value of this type is valid.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct SlidingPuzzle {
    graph: Graph,
    /// The name of what each cell holds. If no cell is blank, the blank may start on any [`ANY`].
    start: Vec<String>,
    fixed: Vec<Cell>,
    metric: Metric,
    /// The starts after `start`, all different.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    further_starts: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct Unchecked {
    graph: Graph,
    start: Vec<String>,
    fixed: Vec<Cell>,
    metric: Metric,
    #[serde(default)]
    further_starts: Vec<Vec<String>>,
}

impl TryFrom<Unchecked> for SlidingPuzzle {
    type Error = PuzzleError;

    fn try_from(raw: Unchecked) -> Result<Self> {
        let puzzle = Self::new(raw.graph, raw.start, raw.fixed, raw.metric)?;
        puzzle.with_further_starts(raw.further_starts)
    }
}

impl SlidingPuzzle {
    /// Checks the parts and joins them.
    pub fn new(
        graph: Graph,
        start: Vec<String>,
        mut fixed: Vec<Cell>,
        metric: Metric,
    ) -> Result<Self> {
        let graph = graph.checked()?;
        let name = |cell: usize| graph.names().into_iter().nth(cell);
        if start.len() != graph.cell_count() {
            let unlabelled = |name| format!(": cell {name} is the first with none");
            let detail = name(start.len()).map(unlabelled).unwrap_or_default();
            let (board, cells) = (graph.to_string(), graph.cell_count());
            return Err(PuzzleError::StartLength { found: start.len(), board, cells, detail });
        } else if metric.of_tiles()? != Metric::Single && graph.board().is_none() {
            return Err(PuzzleError::NoLines);
        }
        fixed.sort();
        fixed.dedup();
        for cell in &fixed {
            if start.get(cell.index()).ok_or(PuzzleError::NoVertex(cell.0.to_string()))? == BLANK {
                return Err(PuzzleError::BlankIsFixed(name(cell.index()).unwrap_or_default()));
            }
        }
        let mut puzzle = Self { graph, start, fixed, metric, further_starts: Vec::new() };
        match puzzle.blank_cells()[..] {
            [] => return Err(PuzzleError::NoBlank),
            [only] => {
                puzzle.start[only.index()] = BLANK.into();
                return Ok(puzzle);
            }
            [first, ref others @ ..] if puzzle.blank_count() == 1 => {
                let region = puzzle.region(first);
                if let Some(apart) = others.iter().find(|cell| !region.contains(cell)) {
                    let name = puzzle.graph.names().swap_remove(apart.index());
                    return Err(PuzzleError::PartedGoal(name));
                }
            }
            _ => {}
        }
        let (cells, blanks) = (puzzle.free_cells().len(), puzzle.blank_count());
        let modes = multinomial([blanks, cells - blanks]).round();
        let moves = puzzle.ray_lengths().iter().sum::<usize>() * blanks / cells;
        if modes > MAX_MODES as f64 || modes * moves as f64 > MAX_MOVES as f64 {
            return Err(PuzzleError::TooManyBlanks { blanks, modes: MAX_MODES, moves: MAX_MOVES });
        }
        Ok(puzzle)
    }

    /// Tiles 1, 2, ... in order, and one blank.
    pub fn ordered(mut geometry: Geometry) -> Result<Self> {
        geometry.fixed.sort();
        geometry.fixed.dedup();
        let Geometry { board, blank, fixed, metric } = &geometry;
        let graph = match board.max_depth() {
            None => Graph::Board { board: board.clone(), wrap: Vec::new() }.checked()?,
            _ if metric.of_tiles()? != Metric::Single => {
                return Err(PuzzleError::InfiniteLayers(board.to_string()));
            }
            // A window's size, symmetries and keys all assume that a step changes one coordinate by 1.
            _ if !board.is_square_lattice() => {
                return Err(PuzzleError::UnreadableBoard(board.to_string()));
            }
            _ => Graph::Window(geometry.clone()),
        };
        fixed.iter().chain([blank]).try_for_each(|coord| board.check(coord))?;
        let coords = graph.coords();
        let cell = |coord: &Coord| coords.iter().position(|other| other == coord).map(Cell::at);
        let start = Self::ordered_start(coords.len(), cell(blank).unwrap_or(Cell(0)));
        Self::new(graph, start, fixed.iter().filter_map(cell).collect(), *metric)
    }

    /// A box whose start is a position that fills it. The box may be too large to count, for solving.
    pub fn of_box(shape: Shape, start: &Position, metric: Metric) -> Self {
        let graph = Graph::Board { board: shape.into(), wrap: Vec::new() };
        let start = start.tiles().iter().map(ToString::to_string).collect();
        Self { graph, start, fixed: Vec::new(), metric, further_starts: Vec::new() }
    }

    /// The puzzle with these starts too. A repeated start is left out.
    pub fn with_further_starts(mut self, further: Vec<Vec<String>>) -> Result<Self> {
        if further.is_empty() {
            return Ok(self);
        } else if self.further_starts.len() + further.len() >= MAX_STARTS {
            return Err(StartsError::TooMany.into());
        }
        let (first, free) = (self.starts().swap_remove(0), self.free_cells());
        let region = |slot: usize| match free.contains(&Cell::at(slot)) {
            true => self.region(Cell::at(slot)).iter().map(|cell| cell.index()).collect(),
            false => Vec::new(),
        };
        let orbits = starts::orbit_names(first.len(), region);
        for (number, start) in (2..).zip(further) {
            let start =
                Self::new(self.graph.clone(), start, self.fixed.clone(), self.metric)?.start;
            for labels in self.positions_of(&start) {
                starts::check_alike(&first, (number, &labels), &orbits)?;
            }
            if start != self.start && !self.further_starts.contains(&start) {
                self.further_starts.push(start);
            }
        }
        Ok(self)
    }

    /// Tiles 1, 2, ... in order in all cells but `blank`.
    pub fn ordered_start(cells: usize, blank: Cell) -> Vec<String> {
        let mut start: Vec<_> = (1..cells).map(|tile| tile.to_string()).collect();
        start.insert(blank.index().min(start.len()), BLANK.into());
        start
    }

    /// The puzzle in coordinates and without its tiles' names, if it is plain.
    pub fn geometry(&self) -> Option<Geometry> {
        let board = match &self.graph {
            Graph::Window(geometry) => return Some(geometry.clone()),
            Graph::Board { board, wrap } if wrap.is_empty() => board.clone(),
            _ => return None,
        };
        let (shape, [blank]) = (board.shape()?, &self.blank_cells()[..]) else { return None };
        let fixed = self.fixed.iter().map(|&cell| shape.coord(cell)).collect();
        let (blank, metric) = (shape.coord(*blank), self.metric);
        // The code for plain puzzles knows only these metrics.
        let is_plain = matches!(metric, Metric::Single | Metric::Multi)
            && self.further_starts.is_empty()
            && self.start.iter().all_unique();
        is_plain.then_some(Geometry { board, blank, fixed, metric })
    }

    /// The deepest layer that can be counted, if the board has no end.
    pub fn max_depth(&self) -> Option<u32> {
        self.graph.board().and_then(Board::max_depth)
    }

    /// Whether the puzzle has one blank, and tiles 1, 2, ... in order.
    pub fn is_ordered(&self) -> bool {
        self.further_starts.is_empty()
            && self.start == Self::ordered_start(self.start.len(), self.blank_cells()[0])
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn blank_count(&self) -> usize {
        self.start.iter().filter(|name| *name == BLANK).count().max(1)
    }

    /// The cells where the first start may have a blank.
    fn blank_cells(&self) -> Vec<Cell> {
        self.blank_cells_of(&self.start)
    }

    fn blank_cells_of(&self, start: &[String]) -> Vec<Cell> {
        let name = if start.iter().any(|name| name == BLANK) { BLANK } else { ANY };
        let cells = start.iter().positions(|own| own == name).map(Cell::at);
        cells.filter(|cell| !self.fixed.contains(cell)).collect()
    }

    /// The name of each label: the blank's, and then the tiles' as the start has them.
    pub fn label_names(&self) -> IndexSet<&str> {
        [BLANK].into_iter().chain(self.start.iter().map(String::as_str)).collect()
    }

    /// The labels of each position of layer 0.
    pub fn starts(&self) -> Vec<Vec<Label>> {
        let all = [&self.start].into_iter().chain(&self.further_starts);
        all.flat_map(|start| self.positions_of(start)).unique().collect()
    }

    /// The labels of each position that one start stands for.
    fn positions_of(&self, start: &[String]) -> Vec<Vec<Label>> {
        let names = self.label_names();
        let label =
            |name: &String| Label(names.get_index_of(&**name).unwrap_or(names.len()) as u16);
        let labels: Vec<_> = start.iter().map(label).collect();
        if labels.contains(&Label::BLANK) {
            return vec![labels];
        }
        let with_blank = |cell: Cell| {
            let mut labels = labels.clone();
            labels[cell.index()] = Label::BLANK;
            labels
        };
        self.blank_cells_of(start).into_iter().map(with_blank).collect()
    }

    /// The neighbours of each cell that are not fixed.
    fn neighbours(&self) -> Vec<Vec<Cell>> {
        let mut neighbours = self.graph.neighbours();
        neighbours.iter_mut().for_each(|own| own.retain(|cell| !self.fixed.contains(cell)));
        neighbours
    }

    /// The cells that a blank in `first` can reach.
    fn region(&self, first: Cell) -> Vec<Cell> {
        let neighbours = self.neighbours();
        orbit_of(first, |cell| neighbours[cell.index()].iter().copied())
    }

    /// The cells that a blank can reach, in order. No other cell's tile moves.
    pub fn free_cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        for blank in self.blank_cells() {
            cells.extend(if cells.contains(&blank) { Vec::new() } else { self.region(blank) });
        }
        cells.sort();
        cells
    }

    /// For each cell and direction, the cells that one move of a lone blank can enter.
    pub fn rays(&self) -> Rays {
        let mut rays = self.graph.rays(if self.metric == Metric::Multi { i32::MAX } else { 1 });
        // A plain puzzle keeps the moves among cells that no blank reaches, as its stored runs do.
        let free = self.geometry().is_none().then(|| self.free_cells());
        let is_free = |cell: &Cell| match &free {
            Some(free) => free.binary_search(cell).is_ok(),
            None => self.fixed.binary_search(cell).is_err(),
        };
        for (cell, own) in (0..).map(Cell).zip(&mut rays) {
            for ray in own {
                let length = ray.iter().take_while(|&next| is_free(&cell) && is_free(next)).count();
                ray.truncate(length);
            }
        }
        rays
    }

    /// The lengths of the [`SlidingPuzzle::rays`], in any order. A dense graph's rays take megabytes.
    pub fn ray_lengths(&self) -> Vec<usize> {
        let Graph::Edges { edges, .. } = &self.graph else {
            return self.rays().iter().flatten().map(Vec::len).collect();
        };
        let free = self.free_cells();
        let is_free = |edge: &&[Cell; 2]| edge.iter().all(|cell| free.binary_search(cell).is_ok());
        vec![1; 2 * edges.iter().filter(is_free).count()]
    }

    /// How many positions a complete search must find, where theory says so and it fits.
    pub fn known_total(&self) -> Option<u128> {
        let (starts, cells) =
            self.max_depth().is_none().then(|| (self.starts(), self.free_cells()))?;
        let mut copies = vec![0; self.start.len() + 1];
        cells.iter().for_each(|cell| copies[starts[0][cell.index()].index()] += 1);
        let tiles: Vec<_> = copies[1..].iter().copied().filter(|&count| count > 0).collect();
        // Two starts of distinct tiles may or may not lead to the same positions.
        let is_decided = starts.len() == 1 || tiles.iter().any(|&count| count > 1);
        let every_order = exact_multinomial(copies.iter().copied());
        let total = wilson::total(&cells, &self.neighbours(), copies[0], &tiles);
        total.filter(|_| is_decided || total == every_order)
    }

    /// This puzzle, with its tiles named by their labels and its vertices by their numbers.
    pub fn unnamed(&self) -> Self {
        let (names, mut unnamed) = (self.label_names(), self.clone());
        let has_blank = |start: &Vec<String>| start.iter().any(|name| name == BLANK);
        let has_blanks = has_blank(&self.start) && self.further_starts.iter().all(has_blank);
        let all = unnamed.further_starts.iter_mut().flatten().chain(&mut unnamed.start);
        for name in all.filter(|name| has_blanks || *name != ANY) {
            *name = names.get_index_of(&**name).unwrap_or(names.len()).to_string();
        }
        unnamed.further_starts.sort();
        if let Graph::Edges { names, .. } = &mut unnamed.graph {
            *names = (0..names.len()).map(|number| number.to_string()).collect();
        }
        unnamed
    }

    /// The names of some cells' contents, with `/` between the rows.
    pub fn in_rows(&self, mut names: &[&str]) -> String {
        let mut rows = Vec::new();
        for length in self.graph.row_lengths() {
            rows.extend(names.split_off(..length).map(|row| row.join(" ")));
        }
        if rows.is_empty() { names.join(" ") } else { rows.join("/") }
    }
}

impl fmt::Display for SlidingPuzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (graph, names) = (&self.graph, self.graph.names());
        let start = self.start.iter().map(String::as_str).collect_vec();
        match self.is_ordered() {
            true => write!(f, "{graph}, blank at {}", names[self.blank_cells()[0].index()])?,
            false => write!(f, "{graph}, start {}", self.in_rows(&start))?,
        }
        f.write_str(&starts::in_title(self.further_starts.len()))?;
        match graph {
            Graph::Window(all) => all.fixed.iter().try_for_each(|cell| write!(f, ", fixed {cell}")),
            _ => self.fixed.iter().try_for_each(|it| write!(f, ", fixed {}", names[it.index()])),
        }?;
        f.write_str(if self.metric == Metric::Multi { ", multi-tile moves" } else { "" })
    }
}
