//! The moves of a representative, and the marks that stand for them.
//!
//! In the single-tile metric a mark is one neighbour of the blank. The graph is bipartite, so the
//! unmarked moves of a layer all lead to the next.
//!
//! In the multi-tile metric a mark is an axis: once a position was reached along it, its whole
//! line has been. Unmarked moves may still stay within the layer, so each parent also goes into
//! the next layer's shards as a *ghost*, which removes the children that equal it.

use crate::engine::frontier::key::FIRST_MARK;
use crate::puzzle::{Cell, Grid, MAX_AXES, Metric, Symmetry, SymmetryGroup};

/// A move from the first cell of an orbit.
pub struct Move {
    /// The cells that the blank enters, in turn.
    pub path: Vec<Cell>,
    /// The mark that forbids it.
    pub mark: u8,
    /// The first cell of the orbit where it ends.
    pub target: Cell,
    /// Each symmetry that takes its end to `target`, with the mark of the move back from there.
    pub views: Vec<(usize, u8)>,
}

/// The moves from the first cell of each orbit.
pub struct Moves {
    group: SymmetryGroup,
    by_cell: Vec<Vec<Move>>,
    ghost: u8,
}

impl Moves {
    pub fn new(grid: &Grid, group: &SymmetryGroup) -> Self {
        let first_of_orbit = |cell| group.orbit(cell)[0];
        let mut by_cell: Vec<_> = grid.cells().map(|_| Vec::new()).collect();
        for blank in grid.reachable_cells().into_iter().filter(|&c| first_of_orbit(c) == c) {
            for path in grid.moves(blank) {
                let end = path[path.len() - 1];
                let before_end = path.len().checked_sub(2).map_or(blank, |step| path[step]);
                let target = first_of_orbit(end);
                let views = (group.elements().iter().enumerate())
                    .filter(|(_, symmetry)| symmetry.image(end) == target)
                    .map(|(index, symmetry)| {
                        (index, mark(grid, target, symmetry.image(before_end)))
                    })
                    .collect();
                let mark = mark(grid, blank, path[0]);
                by_cell[blank.index()].push(Move { path: path.clone(), mark, target, views });
            }
        }
        let ghost = match grid.puzzle().metric() {
            Metric::Single => 0,
            Metric::Multi => FIRST_MARK << MAX_AXES,
        };
        Self { group: group.clone(), by_cell, ghost }
    }

    /// The moves of a blank in the first cell of an orbit.
    pub fn from(&self, blank: Cell) -> &[Move] {
        &self.by_cell[blank.index()]
    }

    /// The cells where the next layer may have keys, if this one has some at `blank`.
    pub fn targets(&self, blank: Cell) -> impl Iterator<Item = Cell> + '_ {
        let haunted = (self.ghost != 0).then_some(blank);
        self.from(blank).iter().map(|step| step.target).chain(haunted)
    }

    /// The mark of a ghost, or 0 if the metric needs none.
    pub fn ghost(&self) -> u8 {
        self.ghost
    }

    pub fn symmetries(&self) -> &[Symmetry] {
        self.group.elements()
    }

    /// The symmetries that keep a cell where it is.
    pub fn keeping(&self, cell: Cell) -> impl Iterator<Item = &Symmetry> {
        self.symmetries().iter().filter(move |symmetry| symmetry.image(cell) == cell)
    }
}

/// The mark of the moves from `blank` that begin with its neighbour `next`.
fn mark(grid: &Grid, blank: Cell, next: Cell) -> u8 {
    let place = match grid.puzzle().metric() {
        Metric::Single => grid.neighbours(blank).iter().take_while(|&&cell| cell != next).count(),
        Metric::Multi => {
            let axes = grid.coord(blank).0.iter().zip(&grid.coord(next).0);
            axes.take_while(|(ours, theirs)| ours == theirs).count()
        }
    };
    FIRST_MARK << place
}
