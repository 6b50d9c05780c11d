//! Puzzles: what engines search, and the ways to describe one. Nothing here does I/O.
//!
//! Engines see every puzzle as a model: start states, moves that permute slots, and symmetries.
//!
//! | where | what |
//! |---|---|
//! | `permutation`, `state`, `symmetry`, `layer` | any puzzle, with no notion of a board or a blank |
//! | `boards/`, `groups/` | sliding puzzles, and permutation puzzles |
//! | `model`, `model_size`, `pieces`, `automorphisms` | what engines see, its memory, its whole pieces, and finding its symmetries |
//! | `builders/` | a file for each way to build a model |
//! | `definition` | the [`Puzzle`] that a user asks about, with a kind for each builder |
//! | `classes` | counting its symmetry classes in place of its positions |
//! | `equivalence` | recognising one puzzle in another numbering |
//! | `starts` | what several starts must have in common |
//! | `names` | its states as text |

mod automorphisms;
mod boards;
mod builders;
mod classes;
mod definition;
mod equivalence;
mod groups;
mod layer;
mod model;
mod model_size;
mod names;
mod permutation;
pub(crate) mod pieces;
mod starts;
mod state;
mod symmetry;

pub(crate) use boards::{
    ANY, BLANK, Graph, GraphKind, MAX_AXES, MAX_COUNTED_CELLS, MAX_PLANAR_DEPTH, MAX_SPATIAL_DEPTH,
    PlainForm, SlidingPuzzle,
};
pub use boards::{
    Board, Cell, Coord, Grid, Metric, PlainPuzzle, Position, PuzzleError, Ranking, Shape, Tile,
};
pub use classes::{Classes, ClassesError};
pub use definition::Puzzle;
pub(crate) use definition::{CanonicalForm, Kind};
pub(crate) use equivalence::Outline;
pub(crate) use groups::{
    Base, Chain, Generator, MAX_MOVES, MAX_PIECES, MAX_SLOTS, PermutationPuzzle, Piece, Set,
    compose, group_order, implied_pieces, inverse,
};
pub use groups::{GroupError, TurnMetric};
pub use layer::Layer;
pub(crate) use model::Model;
pub(crate) use model_size::allocated;
pub(crate) use names::Names;
pub(crate) use permutation::{
    is_odd, multinomial, orbit_of, rank_permutation, subsets, unrank_permutation,
};
pub use starts::StartsError;
pub(crate) use starts::orbit_names;
pub use state::Mode;
pub(crate) use state::{Label, Move, PieceSet, Slot, State};
pub(crate) use symmetry::{Symmetry, SymmetryGroup};
