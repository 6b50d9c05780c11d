//! What a run knows of a ball, whichever method counts the ball.

use super::origins::Mask;
use crate::puzzle::Mode;

/// One of the numbers that a ball gives: the positions within a depth, in one orbit of end cells.
#[derive(Debug, Clone, Copy)]
pub struct Size {
    pub depth: u32,
    /// The first mode of the orbit.
    pub end: Mode,
    /// How many of the tree's cells are in the orbit.
    pub cells: u64,
    /// A bit for each of those cells, or for each member of a subgroup.
    pub bits: Mask,
}

pub struct Outline<'a> {
    /// The root of the ball's tree.
    pub root: Mode,
    /// The sizes that the ball counts, the deepest first.
    pub sizes: &'a [Size],
    /// How many balls this ball stands for, by symmetry.
    pub copies: usize,
    /// How many walks the ball has, and about how many remain after symmetry.
    pub walks: f64,
    pub classes: f64,
}

impl Outline<'_> {
    /// The walks of the ball and its images.
    pub fn all_walks(&self) -> f64 {
        self.walks * self.copies as f64
    }

    /// How many positions of the ball at `depth` these `sizes` and their images make.
    pub fn positions(&self, depth: u32, sizes: &[u64]) -> f64 {
        let last = self.sizes.iter().zip(sizes).filter(|(size, _)| size.depth == depth);
        last.map(|(_, &positions)| positions as f64).sum::<f64>() * self.copies as f64
    }
}
