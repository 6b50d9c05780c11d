//! The moves of a sliding puzzle, and its model.

use std::collections::HashMap;

use super::{Cell, Grid, SlidingPuzzle};
use crate::puzzle::{Label, Mode, Model, Move, Slot, State, SymmetryGroup, automorphisms, subsets};

/// For each cell and direction, some cells that lie that way, nearest first.
pub type Rays = Vec<Vec<Vec<Cell>>>;

/// A move: so many tiles in one direction from a blank each step towards it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slide {
    pub blank: Cell,
    pub direction: u16,
    pub tiles: u16,
}

impl Slide {
    /// The cells that the blank enters in turn.
    pub fn path(self, rays: &Rays) -> &[Cell] {
        &rays[self.blank.index()][usize::from(self.direction)][..self.tiles.into()]
    }
}

/// The moves of blanks in these cells, in the order of the model's moves.
pub fn slides<'a>(rays: &'a Rays, blanks: &'a [Cell]) -> impl Iterator<Item = Slide> + 'a {
    blanks.iter().flat_map(move |&blank| {
        (0..).zip(&rays[blank.index()]).flat_map(move |(direction, ray)| {
            let most = ray.iter().take_while(|cell| !blanks.contains(cell)).count() as u16;
            (1..=most).map(move |tiles| Slide { blank, direction, tiles })
        })
    })
}

impl SlidingPuzzle {
    /// The cells of the blanks in each mode.
    pub fn modes(&self) -> Vec<Vec<Cell>> {
        let cells = match self.blank_count() {
            1 => (0..self.graph().cell_count()).map(Cell::at).collect(),
            _ => self.free_cells(),
        };
        let blanks = |subset: Vec<usize>| subset.into_iter().map(|at| cells[at]).collect();
        subsets(cells.len(), self.blank_count()).map(blanks).collect()
    }

    /// The puzzle as engines see it, with its symmetries or with the identity alone.
    pub fn model(&self, use_symmetry: bool) -> Model {
        let (blanks, rays, grid) = (self.modes(), self.rays(), Grid::of(self));
        let modes: HashMap<_, _> = blanks.iter().zip(0..=u16::MAX).collect();
        let mode_of = |mut cells: Vec<Cell>| {
            cells.sort_unstable();
            Mode(modes[&cells])
        };
        let moves_from = |cells: &Vec<Cell>| {
            let step = |slide: Slide| {
                // The changes run from the blank's slot to the farthest tile's.
                let cycle = [&[slide.blank], slide.path(&rays)].concat();
                let change = |at: usize| (cycle[at].into(), cycle[(at + 1) % cycle.len()].into());
                let after = |&cell| if cell == slide.blank { cycle[cycle.len() - 1] } else { cell };
                let changes: Vec<(Slot, Slot)> = (0..cycle.len()).map(change).collect();
                Move { to: mode_of(cells.iter().map(after).collect()), changes }
            };
            slides(&rays, cells).map(step).collect::<Box<[_]>>().into_vec()
        };
        let state = |labels: Vec<Label>| {
            let blanks = (0..).map(Cell).zip(&labels).filter(|(_, label)| **label == Label::BLANK);
            State { mode: mode_of(blanks.map(|(cell, _)| cell).collect()), labels }
        };
        let starts = self.starts().into_iter().map(state).collect();
        let bare = Model::new(starts, blanks.iter().map(moves_from).collect());
        let mut model = Model { blank: Some(Label::BLANK), total: self.known_total(), ..bare };
        if use_symmetry {
            let symmetries = grid.as_ref().map(SymmetryGroup::of);
            model.symmetries =
                symmetries.unwrap_or_else(|| automorphisms::find(&model, &blanks)).into();
        }
        Model { max_depth: self.max_depth(), grid: grid.map(Into::into), ..model }
    }
}
