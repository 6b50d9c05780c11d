//! Sliding puzzles: tiles and blanks on a [`Graph`], which is often a [`Board`].
//!
//! A *plain* [`SlidingPuzzle`] has distinct tiles and one blank on a square lattice. Theory and the fastest
//! kernels know more about such a puzzle, through its [`Geometry`] and its [`Grid`].

mod board;
mod cell;
mod definition;
mod error;
mod geometry;
mod graph;
mod grid;
mod model;
mod position;
mod ranking;
mod shape;
mod symmetries;
mod wilson;

pub use board::{Board, MAX_COUNTED_CELLS, MAX_PLANAR_DEPTH, MAX_SPATIAL_DEPTH};
pub use cell::{Cell, Coord, MAX_AXES, Tile};
pub use definition::{ANY, BLANK, SlidingPuzzle};
pub use error::PuzzleError;
pub use geometry::{Geometry, PlainForm};
pub use graph::Graph;
pub use grid::Grid;
pub use model::{Rays, Slide, slides};
pub use position::Position;
pub use ranking::Ranking;
pub use shape::Shape;
pub use wilson::GraphKind;
