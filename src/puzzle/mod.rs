//! Puzzles: what engines search, and the two kinds that users describe. Nothing here does I/O.
//!
//! Engines see every puzzle as a model: start states, moves that permute slots, and symmetries.
//! `sliding/` and `permutation/` each define one kind of puzzle and build its model, and a
//! [`Puzzle`] is of either kind.

mod automorphisms;
mod classes;
mod combinatorics;
mod definition;
mod equivalence;
mod layer;
mod metric;
mod model;
mod model_size;
mod names;
mod permutation;
pub(crate) mod pieces;
mod sliding;
mod starts;
mod state;
mod symmetry;

pub use classes::{Classes, ClassesError};
pub(crate) use combinatorics::*;
pub use definition::Puzzle;
pub(crate) use definition::{CanonicalForm, Kind};
pub(crate) use equivalence::Outline;
pub use layer::Layer;
pub use metric::Metric;
pub(crate) use model::Model;
pub(crate) use model_size::allocated;
pub(crate) use names::{NameError, Names};
pub use permutation::GroupError;
pub(crate) use permutation::*;
pub(crate) use sliding::*;
pub use sliding::{Board, Cell, Coord, Grid, Position, PuzzleError, Ranking, Shape, Tile};
pub use starts::StartsError;
pub(crate) use starts::{check_alike, orbit_names};
pub use state::Mode;
pub(crate) use state::{Label, Move, PieceSet, Slot, State};
pub(crate) use symmetry::{Symmetry, SymmetryGroup};
