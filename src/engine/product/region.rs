//! The part of the board that the ball of one end cell can touch.

use crate::job::JobError;
use crate::puzzle::{Cell, Grid, Metric, SymmetryGroup};

/// A cell, by its number within a region.
pub type Spot = u8;
/// A tile, by the spot where it starts.
pub type Label = u8;

/// The most cells of a region.
pub const MAX_SPOTS: usize = 256;

/// Evaluates an expression with a constant that is a region's [`Region::width`].
macro_rules! with_width {
    ($region:expr, $width:ident => $body:expr) => {
        match $region.width() {
            32 => {
                const $width: usize = 32;
                $body
            }
            64 => {
                const $width: usize = 64;
                $body
            }
            _ => {
                const $width: usize = $crate::engine::product::region::MAX_SPOTS;
                $body
            }
        }
    };
}
pub(super) use with_width;

/// Some cells of a grid, numbered afresh so that each fits a byte.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    cells: Vec<Cell>,
    neighbours: Vec<Vec<Spot>>,
    pub start: Spot,
    /// The fewest steps from the start to each spot.
    pub distances: Vec<u32>,
}

impl Region {
    fn new(grid: &Grid, cells: Vec<Cell>, from_start: &[Option<u32>]) -> Self {
        let spots = |wanted: &[Cell]| -> Vec<Spot> {
            wanted.iter().filter_map(|cell| Some(cells.binary_search(cell).ok()? as Spot)).collect()
        };
        Self {
            neighbours: cells.iter().map(|&cell| spots(grid.neighbours(cell))).collect(),
            start: spots(&[grid.start()])[0],
            distances: cells.iter().filter_map(|cell| from_start[cell.index()]).collect(),
            cells,
        }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn spots(&self) -> impl Iterator<Item = Spot> + use<> {
        (0..self.len()).map(|index| index as Spot)
    }

    pub fn neighbours(&self, spot: Spot) -> &[Spot] {
        &self.neighbours[usize::from(spot)]
    }

    /// Which of the neighbours of `from` is `to`.
    pub fn direction(&self, from: Spot, to: Spot) -> usize {
        self.neighbours(from).iter().take_while(|&&neighbour| neighbour != to).count()
    }

    /// The bytes that hold a position, rounded up to one of the widths that tables come in.
    pub fn width(&self) -> usize {
        [32, 64].into_iter().find(|&width| self.len() <= width).unwrap_or(MAX_SPOTS)
    }

    fn spot(&self, cell: Cell) -> Spot {
        self.cells.partition_point(|&other| other < cell) as Spot
    }
}

/// One ball to count.
#[derive(Debug, Clone)]
pub struct Target {
    pub depth: u32,
    pub end_cell: Cell,
    pub end: Spot,
    pub region: Region,
    /// Where each symmetry that keeps the end cell sends each spot. The identity comes first.
    pub symmetries: Vec<Vec<Spot>>,
    /// How many end cells have a ball of this size, by symmetry.
    pub copies: usize,
}

/// The balls of one depth: one for each orbit of cells that the blank can then be in.
pub fn targets(grid: &Grid, group: &SymmetryGroup, depth: u32) -> Result<Vec<Target>, JobError> {
    if grid.puzzle().metric() != Metric::Single {
        return Err(JobError::Unfit(
            "the product engine counts single-tile moves only; use --engine frontier".into(),
        ));
    }
    let from_start = grid.distances(grid.start());
    let is_end = |cell: &Cell| {
        from_start[cell.index()].is_some_and(|steps| steps <= depth && steps % 2 == depth % 2)
            && group.orbit(*cell)[0] == *cell
    };
    let target = |end_cell: Cell| {
        let region = Region::new(grid, touched(grid, &from_start, end_cell, depth)?, &from_start);
        let keeping = group.elements().iter().filter(|each| each.image(end_cell) == end_cell);
        let symmetries = keeping
            .map(|each| region.cells.iter().map(|&cell| region.spot(each.image(cell))).collect())
            .collect();
        let (end, copies) = (region.spot(end_cell), group.orbit(end_cell).len());
        Ok(Target { depth, end_cell, end, region, symmetries, copies })
    };
    grid.cells().filter(is_end).map(target).collect()
}

/// On a box, every cell within reach, so that all end cells share their heads. On an unbounded
/// board, the cells of the walks that get to `end` in time.
fn touched(
    grid: &Grid,
    from_start: &[Option<u32>],
    end: Cell,
    depth: u32,
) -> Result<Vec<Cell>, JobError> {
    let board = grid.puzzle().board();
    let limit = if board.shape().is_some() { u32::MAX } else { depth };
    let from_end = grid.distances(end);
    let is_on_the_way = |cell: &Cell| {
        let steps = from_start[cell.index()].zip(from_end[cell.index()]);
        steps.is_some_and(|(there, on)| there + on <= limit)
    };
    let cells: Vec<_> = grid.cells().filter(is_on_the_way).collect();
    if cells.len() > MAX_SPOTS {
        return Err(JobError::Unfit(format!(
            "at depth {depth} the walks to one cell of the {board} touch more than the {MAX_SPOTS} \
             cells that the product engine can follow; use --engine frontier"
        )));
    }
    Ok(cells)
}
