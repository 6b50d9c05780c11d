//! The moves of a class's representative on a box or a plane, and the marks that stand for them.
//!
//! In the single-tile metric a mark is one move. The graph is bipartite, so the unmarked moves of a layer all
//! lead to the next layer.
//!
//! In the multi-tile metric a mark is an axis. Once a position is reached along an axis, its whole line has
//! been reached. Unmarked moves may still stay within the layer, so each parent also goes into the next
//! layer's shards with a *parent mark*. The merge drops each child that equals a parent.

use super::interface::OldMarks;
use crate::engine::frontier::key::FIRST_MARK;
use crate::puzzle::{Cell, Grid, MAX_AXES, Metric, Mode, Model, Move, Symmetry, SymmetryGroup};

/// A move from the first mode of an orbit, and the symmetries that may follow it.
pub struct ClassMove {
    pub slide: Move,
    /// The mark that forbids the move.
    pub mark: u8,
    /// The first mode of the orbit where the move ends.
    pub target: Mode,
    /// Each symmetry that takes the move's end to `target`, with the mark of the move back from there.
    pub images: Vec<(usize, u8)>,
}

/// The moves from the first mode of each orbit.
pub struct ClassMoves {
    group: SymmetryGroup,
    by_mode: Vec<Vec<ClassMove>>,
    parent_mark: u8,
}

impl ClassMoves {
    pub fn new(model: &Model, grid: &Grid) -> Self {
        let (group, metric) = (model.symmetries(), grid.geometry.metric);
        let mark = |from: Mode, to: Mode| {
            let axes = grid.coord(Cell(from.0)).0.iter().zip(&grid.coord(Cell(to.0)).0);
            let number = match metric {
                Metric::Single => model.moves(from).iter().take_while(|each| each.to != to).count(),
                _ => axes.take_while(|(ours, theirs)| ours == theirs).count(),
            };
            FIRST_MARK << number
        };
        let class_move = |from, slide: &Move| {
            let target = group.mode_orbit(slide.to)[0];
            let images = (group.elements().iter().enumerate())
                .filter(|(_, symmetry)| symmetry.mode(slide.to) == target)
                .map(|(index, symmetry)| (index, mark(target, symmetry.mode(from))))
                .collect();
            ClassMove { slide: slide.clone(), mark: mark(from, slide.to), target, images }
        };
        let mut by_mode: Vec<_> = model.modes().map(|_| Vec::new()).collect();
        let reachable = grid.reachable_cells().into_iter().map(Mode::from);
        for mode in reachable.filter(|&mode| group.mode_orbit(mode)[0] == mode) {
            let moves = model.moves(mode).iter();
            by_mode[mode.index()].extend(moves.map(|slide| class_move(mode, slide)));
        }
        let parent_mark = match metric {
            Metric::Single => 0,
            _ => FIRST_MARK << MAX_AXES,
        };
        Self { group: group.clone(), by_mode, parent_mark }
    }

    /// The moves from a mode, if it is the first of its orbit.
    pub fn from(&self, mode: Mode) -> &[ClassMove] {
        &self.by_mode[mode.index()]
    }

    pub fn old_marks(&self) -> OldMarks {
        OldMarks { parent: self.parent_mark, earlier: 0, dropped: self.parent_mark }
    }

    pub fn symmetries(&self) -> &[Symmetry] {
        self.group.elements()
    }
}
