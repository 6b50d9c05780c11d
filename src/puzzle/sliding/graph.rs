//! The cells of a sliding puzzle, and the lines that join them.

use std::array::from_fn;
use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Board, Cell, Coord, Geometry, MAX_AXES, MAX_COUNTED_CELLS, PuzzleError, Rays};

/// The cells of a puzzle, and which of them touch.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Graph {
    /// A bounded board, in row-major order, with the axes that close up.
    Board { board: Board, wrap: Vec<usize> },
    /// Any graph.
    Edges { names: Vec<String>, edges: Vec<[Cell; 2]> },
    /// The cells of an unbounded board that the deepest search can touch, nearest the blank first.
    #[serde(skip)]
    Window(Geometry),
}

impl Graph {
    /// Checks the graph, and drops the edges and wraps that add no move.
    pub fn checked(mut self) -> Result<Self, PuzzleError> {
        match &mut self {
            Self::Board { board, wrap } => {
                if board.max_depth().is_some() {
                    return Err(PuzzleError::Unbounded(board.to_string()));
                }
                let bounds = board.bounds().ok_or_else(|| too_many_cells(board))?;
                if let Some(&axis) = wrap.iter().find(|&&axis| !board.can_wrap(axis)) {
                    return Err(PuzzleError::CannotWrap { axis, board: board.to_string() });
                }
                let adds_moves = |axis: &usize| wrap.contains(axis) && bounds.axes()[*axis] > 2;
                *wrap = (0..board.axis_count()).filter(adds_moves).collect();
            }
            Self::Window(_) => return Ok(self),
            Self::Edges { names, edges } => {
                edges.iter_mut().for_each(|edge| edge.sort());
                edges.sort();
                edges.dedup();
                let is_broken = |[a, b]: &&[Cell; 2]| a == b || b.index() >= names.len();
                if let Some(&edge) = edges.iter().find(is_broken) {
                    return Err(PuzzleError::NoEdge(edge));
                }
            }
        }
        if self.cell_count() <= MAX_COUNTED_CELLS { Ok(self) } else { Err(too_many_cells(&self)) }
    }

    /// The board, unless the graph is a list of edges.
    pub fn board(&self) -> Option<&Board> {
        match self {
            Self::Board { board, .. } | Self::Window(Geometry { board, .. }) => Some(board),
            Self::Edges { .. } => None,
        }
    }

    /// The coordinates of each cell of a board.
    pub fn coords(&self) -> Vec<Coord> {
        let mut coords = match self {
            Self::Window(Geometry { board, blank, .. }) => within(blank, board.max_depth()),
            _ => (self.board().and_then(Board::bounds).into_iter())
                .flat_map(|it| it.cells().map(move |cell| it.coord(cell)))
                .collect(),
        };
        coords.retain(|coord| self.board().is_some_and(|board| board.contains(coord)));
        coords
    }

    /// The name of each cell: its vertex, or its coordinates.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Edges { names, .. } => names.clone(),
            _ => self.coords().iter().map(Coord::to_string).collect(),
        }
    }

    pub fn cell_count(&self) -> usize {
        if let Self::Edges { names, .. } = self { names.len() } else { self.coords().len() }
    }

    /// The cell that a user names.
    pub fn cell(&self, name: &str) -> Result<Cell, PuzzleError> {
        let found = match self {
            Self::Board { board, .. } | Self::Window(Geometry { board, .. }) => {
                let (coord, axes) = (name.parse::<Coord>()?, board.axis_count());
                let found = self.coords().iter().position(|other| *other == coord);
                found.ok_or(PuzzleError::OffBoard { coord, board: board.to_string(), axes })
            }
            Self::Edges { names, .. } => (names.iter().position(|other| other == name.trim()))
                .or_else(|| names.iter().position(|other| other.eq_ignore_ascii_case(name.trim())))
                .ok_or_else(|| PuzzleError::NoVertex(name.to_owned())),
        };
        found.map(Cell::at)
    }

    /// For each cell, the cells that it touches.
    pub fn neighbours(&self) -> Vec<Vec<Cell>> {
        let Self::Edges { names, edges } = self else {
            return self.rays(1).into_iter().map(|rays| rays.concat()).collect();
        };
        let mut neighbours = vec![Vec::new(); names.len()];
        for &[a, b] in edges {
            neighbours[a.index()].push(b);
            neighbours[b.index()].push(a);
        }
        neighbours
    }

    /// For each cell and direction, the nearest cells that lie that way, up to `reach` of them.
    pub fn rays(&self, reach: i32) -> Rays {
        let Some(board) = self.board() else {
            let rays = |own: Vec<Cell>| own.into_iter().map(|cell| vec![cell]).collect();
            return self.neighbours().into_iter().map(rays).collect();
        };
        let padded = |it: &Coord| from_fn(|axis| it.0.get(axis).copied().unwrap_or(0));
        let points: Vec<[i32; MAX_AXES]> = self.coords().iter().map(padded).collect();
        let cells: HashMap<_, _> = points.iter().zip((0..).map(Cell)).collect();
        let mut periods = [None; MAX_AXES];
        if let (Self::Board { wrap, .. }, Some(bounds)) = (self, board.bounds()) {
            wrap.iter().for_each(|&axis| periods[axis] = Some(bounds.axes()[axis] as i32));
        }
        let ray = |from: &[i32; MAX_AXES], (step, sign): ([i32; MAX_AXES], i32)| {
            let cell = |steps: i32| {
                let point = from_fn(|axis| {
                    let value = from[axis] + sign * steps * step[axis];
                    periods[axis].map_or(value, |period| value.rem_euclid(period))
                });
                cells.get(&point).copied().filter(|_| point != *from)
            };
            (1..=reach).map_while(cell).collect()
        };
        let ways = Vec::from_iter(board.directions().iter().map(padded).cartesian_product([-1, 1]));
        points.iter().map(|from| ways.iter().map(|&way| ray(from, way)).collect()).collect()
    }

    /// How many cells each row of a bounded board has.
    pub fn row_lengths(&self) -> Vec<usize> {
        let is_same_row = |a: &Coord, b: &Coord| a.0[..a.0.len() - 1] == b.0[..b.0.len() - 1];
        let coords = if matches!(self, Self::Board { .. }) { self.coords() } else { Vec::new() };
        coords.chunk_by(is_same_row).map(<[_]>::len).collect()
    }
}

fn too_many_cells(board: &impl ToString) -> PuzzleError {
    PuzzleError::TooManyCells { board: board.to_string(), limit: MAX_COUNTED_CELLS }
}

/// The points within `radius` steps of `centre`, nearest first.
fn within(centre: &Coord, radius: Option<u32>) -> Vec<Coord> {
    let mut coords = vec![centre.clone()];
    for axis in 0..centre.0.len() {
        let line = |coord: Coord| {
            let room = (radius.unwrap_or(0) - coord.distance(centre)) as i32;
            (-room..=room).map(move |steps| coord.shifted(axis, steps))
        };
        coords = coords.into_iter().flat_map(line).collect();
    }
    coords.sort_by_cached_key(|coord| coord.distance(centre));
    coords
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Window(geometry) => geometry.board.fmt(f),
            Self::Board { board, wrap } if wrap.is_empty() => write!(f, "{board}"),
            Self::Board { board, wrap } if wrap.len() == board.axis_count() => {
                write!(f, "{board} torus")
            }
            Self::Board { board, wrap } => write!(f, "{board} wrap {}", wrap.iter().join(",")),
            Self::Edges { names, edges } => {
                write!(f, "graph of {} cells and {} edges", names.len(), edges.len())
            }
        }
    }
}
