//! Transposing the quarter plane, goal by goal: A349244, A349245 and their variants.
//!
//! A row is a path of the blank. For each length in turn, start from the graph of all paths of
//! that length, and filter it by one tile at a time, hardest first, keeping the paths that bring
//! the tile to its goal. A node then stands for the number of moves made, the blank's cell and the
//! cells of the tiles filtered so far, and it is kept only if those tiles can be placed in time.
//! Each graph is thus an exact pattern table for the next, on the unbounded board.
//!
//! After the last tile the graph holds exactly the shortest rows, and the least label at each move
//! gives the first. A graph that would grow too large is cut into *pieces*, which bound the memory
//! and are the unit of parallel work and of checkpoints.
//!
//! A search from the goal backwards has other graphs, tile orders and pieces, so it confirms a row.

mod bit_set;
mod checkpoint;
mod filter;
mod options;
mod paths;
mod plane;
mod record;
mod row;
mod rows;
mod search;
mod transposition;

pub use checkpoint::Event;
pub use options::TransposeOptions;
pub(crate) use record::{RowRecord, Variant};
pub use row::Rules;
pub(crate) use rows::RowSearch;
pub use rows::transpose;
use transposition::MAX_GOAL;
pub use transposition::{Row, Settings, Transposition};
