//! From what people type to the positions of a puzzle. The grammars are in `notation`.
//!
//! | file | reads |
//! |---|---|
//! | `tiles` | a position of a box with numbered tiles |
//! | `labels` | a position of any other puzzle: its names, its cycles, or the scramble that makes it |
//! | `file`, `titles`, `table`, `scrambles` | files of positions: lines and grids, tables, and those of twsearch and ksolve |

mod error;
mod file;
mod labels;
mod scrambles;
mod table;
pub mod tiles;
mod titles;

pub use error::{LineError, NotationError};
pub use file::PositionsFile;
