//! The notations that people write puzzles in. Each has one grammar, which must consume all of its
//! input, so nothing is ever dropped for not being understood.
//!
//! `syntax` runs any grammar to its end. `figures` goes the other way, and writes numbers for people.

pub mod cycles;
pub mod error_cells;
pub mod figures;
pub mod grid;
pub mod sequence;
pub mod slides;
pub mod syntax;
pub mod units;
mod value_error;
mod vocabulary;

pub use syntax::SyntaxError;
pub use value_error::{ValueError, did_you_mean, excerpt};
pub use vocabulary::{MAX_TURNS, MoveError, Named, Turn, Vocabulary};

/// Writes a path for people to read. JSON has only Unicode, and a path may have other bytes.
pub(crate) fn path_as_text<S: serde::Serializer>(
    path: &std::path::Path,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_str(&path.display())
}
