//! A box in the one orientation that the searches and their tables use.

use std::cmp::Reverse;

use super::problem::strides;
use super::{Goal, Problem};
use crate::puzzle::{Cell, MAX_AXES, Metric};

/// A box with its longest axis first and no axis of length 1, where the blank ends in cell 0.
/// A tile is known by the cell where it belongs.
#[derive(Debug, Clone)]
pub(super) struct Lattice {
    pub axes: Vec<usize>,
    pub metric: Metric,
    coords: Vec<[u16; MAX_AXES]>,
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
    pub bars: u8,
}

impl Ray {
    /// The steps of the longest move from `start`, each as the blank's cell before and after.
    #[inline]
    pub fn steps(self, start: usize) -> impl Iterator<Item = (usize, usize)> {
        let cell = move |step: isize| start.wrapping_add_signed(step * self.stride as isize);
        (0..self.reach as isize).map(move |step| (cell(step), cell(step + 1)))
    }
}

impl Lattice {
    pub fn new(axes: Vec<usize>, metric: Metric) -> Self {
        let strides = strides(&axes);
        let mut coords = vec![[0; MAX_AXES]; axes.iter().product()];
        let mut rays = vec![Vec::new(); coords.len()];
        for (cell, (coord, rays)) in coords.iter_mut().zip(&mut rays).enumerate() {
            for (axis, (&length, &stride)) in axes.iter().zip(&strides).enumerate() {
                coord[axis] = (cell / stride % length) as u16;
                let (down, up) = (1 << (2 * axis), 2 << (2 * axis));
                let ways =
                    [(-1, coord[axis], down, up), (1, length as u16 - 1 - coord[axis], up, down)];
                for (sign, room, direction, back) in ways.into_iter().filter(|way| way.1 > 0) {
                    let (reach, bars) = match metric {
                        Metric::Single => (1, back),
                        Metric::Multi => (room, back | direction),
                    };
                    rays.push(Ray { stride: sign * stride as i16, reach, direction, bars });
                }
            }
        }
        Self { axes, metric, coords, rays }
    }

    /// The lattice of a problem, and the problem's cell for each of the lattice's.
    pub fn of(problem: &Problem, metric: Metric) -> (Self, Vec<Cell>) {
        let real = problem.shape().axes();
        let mut axes: Vec<_> = real.iter().copied().zip(strides(real)).collect();
        axes.retain(|&(length, _)| length > 1);
        axes.sort_by_key(|&(length, _)| Reverse(length));
        let lattice = Self::new(axes.iter().map(|&(length, _)| length).collect(), metric);
        let real_cell = |coord: &[u16; MAX_AXES]| {
            let index = axes.iter().zip(coord).map(|(axis, &value)| axis.1 * value as usize).sum();
            Cell::at(match problem.goal() {
                Goal::BlankFirst => index,
                Goal::BlankLast => lattice.cell_count() - 1 - index,
            })
        };
        let cells = lattice.coords.iter().map(real_cell).collect();
        (lattice, cells)
    }

    pub fn cell_count(&self) -> usize {
        self.coords.len()
    }

    #[inline]
    pub fn rays(&self, cell: usize) -> &[Ray] {
        &self.rays[cell]
    }

    /// How far apart two cells are along each axis.
    #[inline]
    pub fn offsets(&self, a: usize, b: usize) -> [u32; MAX_AXES] {
        let (a, b) = (self.coords[a], self.coords[b]);
        std::array::from_fn(|axis| a[axis].abs_diff(b[axis]).into())
    }

    /// The image of each cell when two axes of equal length are swapped, if there are two.
    pub fn mirror(&self) -> Option<Vec<usize>> {
        let axis = self.axes.windows(2).position(|pair| pair[0] == pair[1])?;
        let strides = strides(&self.axes);
        let image = |&(mut coord): &[u16; MAX_AXES]| {
            coord.swap(axis, axis + 1);
            strides.iter().zip(coord).map(|(stride, value)| stride * value as usize).sum()
        };
        Some(self.coords.iter().map(image).collect())
    }
}
