//! Which keys a puzzle gets.

use super::dense::Dense;
use super::places::Places;
use crate::puzzle::{Grid, Model};

/// The words of the longest key, which has room for the most pieces that a puzzle can have.
pub const MAX_WORDS: usize = 42;

/// The kinds of key. The keys of boxes and planes are the quickest.
#[derive(Debug, Clone, Copy)]
pub enum KeyFormat<'a> {
    /// [`Dense`], in 2, 4 or 8 words.
    Box(&'a Grid, usize),
    /// [`Sparse`](super::sparse::Sparse), in 4 words.
    Plane(&'a Grid),
    /// [`Displaced`](super::displaced::Displaced), in 8 words.
    Space,
    /// [`Places`], in 2, 4, 8 or [`MAX_WORDS`] words, and whether the keys leave out implied places.
    Places(usize, bool),
}

impl<'a> KeyFormat<'a> {
    /// The shortest key that fits the puzzle. A run of format 2 `has_all_places` in its keys.
    pub fn of(model: &'a Model, has_all_places: bool) -> Self {
        match model.grid() {
            Some(grid) if model.max_depth().is_some() => match grid.geometry.board.axis_count() {
                2 => Self::Plane(grid),
                _ => Self::Space,
            },
            Some(grid) if Dense::<2>::fits(grid) => Self::Box(grid, 2),
            Some(grid) if Dense::<4>::fits(grid) => Self::Box(grid, 4),
            Some(grid) if Dense::<8>::fits(grid) => Self::Box(grid, 8),
            _ => match Places::new(model, !has_all_places).words() {
                words @ ..=8 => Self::Places(words.next_power_of_two().max(2), !has_all_places),
                _ => Self::Places(MAX_WORDS, !has_all_places),
            },
        }
    }

    /// The bytes of one key in memory.
    pub fn key_bytes(self) -> usize {
        8 * match self {
            Self::Box(_, words) | Self::Places(words, _) => words,
            Self::Plane(_) => 4,
            Self::Space => 8,
        }
    }
}
