//! From what people type to the positions of a puzzle. The grammars are in `notation`.
//!
//! `tiles` and `labels` read one position. The other modules read files of positions.

mod error;
mod file;
mod labels;
mod scrambles;
mod table;
pub mod tiles;
mod titles;

pub use error::{LineError, NotationError};
pub use file::PositionsFile;
