//! Where each position of any puzzle has its bit.
//!
//! A few pieces are *inner*, some more are *outer*, and together they are *open*. A *block* fixes the mode
//! and all other pieces. Within a block, a *run* fixes which open places hold inner pieces. A word fixes the
//! arrangement of the outer pieces, and a bit fixes the arrangement of the inner pieces.
//!
//! A move sends a whole block to a whole block. What happens inside the block depends only on how the move
//! reorders the open places, so few tables serve all blocks.

mod arrangements;
mod division;
mod graph;
mod sizes;
mod tables;

pub use division::{Division, Parity};
pub use graph::PieceLayout;
pub use sizes::Sizes;
