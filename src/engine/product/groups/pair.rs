//! A head with some tails.

use super::tails::WINDOW;

/// A head, and a range of the tails whose products with it have some prefix.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Pair {
    pub head: u32,
    pub start: u32,
    pub end: u32,
    /// The first node that divides the range at the next level.
    pub node: u32,
}

impl Pair {
    /// How many vectors of `lanes` lanes the pair's tails fill. The tails must fit a window.
    #[inline(always)]
    pub fn vectors(self, lanes: usize) -> usize {
        (self.end - self.start - 1) as usize % WINDOW / lanes + 1
    }
}
