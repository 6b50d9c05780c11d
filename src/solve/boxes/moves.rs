//! The blank's moves on a box, tabulated for the inner loops of the searches.

use std::cmp::Reverse;

use super::Homes;
use crate::puzzle::{Cell, Metric, Shape};

/// The moves from each cell of a box.
#[derive(Debug, Clone)]
pub(super) struct Moves {
    pub shape: Shape,
    pub metric: Metric,
    /// The blank's cell in the goal, which is thus also its number as a tile.
    pub blank_home: usize,
    rays: Vec<Vec<Ray>>,
}

/// The moves of the blank in one direction.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ray {
    pub stride: i16,
    /// How many cells a move can cover.
    pub reach: u16,
    /// This direction, as a bit.
    pub direction: u8,
    /// The directions that no shortest solution takes next.
    pub forbidden: u8,
}

impl Ray {
    /// The steps of the longest move from `start`, each as the blank's cell before and after.
    #[inline]
    pub fn steps(self, start: usize) -> impl Iterator<Item = (usize, usize)> {
        let cell = move |step: isize| start.wrapping_add_signed(step * self.stride as isize);
        (0..self.reach as isize).map(move |step| (cell(step), cell(step + 1)))
    }
}

impl Moves {
    pub fn new(shape: Shape, metric: Metric, blank_home: usize) -> Self {
        let strides = shape.strides();
        let rays_from = |cell| {
            let mut rays = Vec::new();
            for (axis, value) in shape.coord(cell).0.into_iter().enumerate() {
                let (down, up) = (1 << (2 * axis), 2 << (2 * axis));
                let last = shape.axes()[axis] as i32 - 1;
                let ways = [(-1, value, down, up), (1, last - value, up, down)];
                for (sign, room, direction, back) in ways.into_iter().filter(|way| way.1 > 0) {
                    let (reach, forbidden) = match metric {
                        Metric::Single => (1, back),
                        _ => (room as u16, back | direction),
                    };
                    let stride = sign * strides[axis] as i16;
                    rays.push(Ray { stride, reach, direction, forbidden });
                }
            }
            rays
        };
        let rays = shape.cells().map(rays_from).collect();
        Self { shape, metric, blank_home, rays }
    }

    /// The moves on a problem's box, and the problem's cell for each new cell. The box is turned
    /// so that its longest axis comes first and the blank's home is nearest to cell 0, which lets
    /// congruent problems use the same distance tables.
    pub fn of(problem: &Homes) -> (Self, Vec<Cell>) {
        let (given, home) = (problem.shape, problem.blank_home);
        let (lengths, strides, home_coord) = (given.axes(), given.strides(), given.coord(home));
        let mut axes: Vec<_> = (0..lengths.len()).collect();
        axes.sort_by_key(|&axis| Reverse(lengths[axis]));
        axes.truncate(lengths.iter().filter(|&&length| length > 1).count().max(1));
        let shape = Shape::new(&axes.iter().map(|&axis| lengths[axis]).collect::<Vec<_>>())
            .expect("a turned box is within the same limits");
        let offset = |(&axis, value): (&usize, i32)| {
            let last = lengths[axis] as i32 - 1;
            let value = if 2 * home_coord.0[axis] > last { last - value } else { value };
            strides[axis] * value as usize
        };
        let given_cell = |cell| Cell::at(axes.iter().zip(shape.coord(cell).0).map(offset).sum());
        let cells: Vec<_> = shape.cells().map(given_cell).collect();
        let blank_home = cells.iter().take_while(|&&cell| cell != home).count();
        (Self::new(shape, problem.metric, blank_home), cells)
    }

    #[inline]
    pub fn rays(&self, cell: usize) -> &[Ray] {
        &self.rays[cell]
    }

    /// The image of each cell under a swap of two axes that keeps the box and the blank's home.
    pub fn mirror(&self) -> Option<Vec<usize>> {
        (1..self.shape.axes().len()).find_map(|axis| {
            let image = |cell| {
                let mut coord = self.shape.coord(cell);
                coord.0.swap(axis - 1, axis);
                self.shape.cell(&coord).map(Cell::index)
            };
            let images: Vec<_> = self.shape.cells().map(image).collect::<Option<_>>()?;
            (images[self.blank_home] == self.blank_home).then_some(images)
        })
    }
}
