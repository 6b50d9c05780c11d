//! How the positions of a puzzle become keys, and keys their children's keys.
//!
//! The representative of a symmetry class has its blank in the first cell of that cell's orbit,
//! and the least key of all images that do. So a child is compared with as many images as its
//! blank's cell has symmetries, which is one or two for most cells.

mod dense;
mod digits;
#[cfg(target_arch = "x86_64")]
mod digits_avx2;
mod moves;
mod sparse;

pub use dense::Dense;
pub use moves::Moves;
pub use sparse::Sparse;

use super::key::{Key, SYMMETRIC};
use crate::job::JobError;
use crate::puzzle::{Cell, Grid};

/// Takes some children that all have their blank in one cell.
pub type Sink<'a, const W: usize> = dyn FnMut(Cell, &[Key<W>]) -> Result<(), JobError> + 'a;

/// The positions of one puzzle, as keys of `W` words.
pub trait Space<const W: usize>: Send + Sync {
    /// The moves and symmetries.
    fn moves(&self) -> &Moves;

    /// The key of the start, with no marks.
    fn start(&self) -> Key<W>;

    /// Makes every unmarked move of each parent. A child is marked with the moves back.
    fn expand(&self, blank: Cell, parents: &[Key<W>], sink: &mut Sink<W>) -> Result<(), JobError>;

    /// How many symmetries leave the position as it is, the identity included.
    fn stabiliser(&self, blank: Cell, key: Key<W>) -> u64;
}

/// The kinds of key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// [`Dense`] in two words.
    Narrow,
    /// [`Dense`] in four words.
    Wide,
    /// [`Dense`] in eight words.
    Widest,
    /// [`Sparse`], in four words.
    Sparse,
}

impl Layout {
    /// The shortest key that fits the puzzle.
    pub fn of(grid: &Grid) -> Self {
        if grid.puzzle().board().shape().is_none() {
            Self::Sparse
        } else if Dense::<2>::fits(grid) {
            Self::Narrow
        } else if Dense::<4>::fits(grid) {
            Self::Wide
        } else {
            Self::Widest
        }
    }

    /// The bytes of one key in memory.
    pub fn key_bytes(self) -> usize {
        match self {
            Self::Narrow => size_of::<Key<2>>(),
            Self::Wide | Self::Sparse => size_of::<Key<4>>(),
            Self::Widest => size_of::<Key<8>>(),
        }
    }
}

/// The lesser of two marked images of one position. If they tie it is symmetric, and the moves
/// back of both are moves back.
#[inline]
fn lesser<const W: usize>(least: Key<W>, image: Key<W>) -> Key<W> {
    if image.is_same_position(least) {
        least.with(image.marks() | SYMMETRIC)
    } else {
        std::hint::select_unpredictable(image < least, image, least)
    }
}
