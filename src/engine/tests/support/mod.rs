//! What the tests of all engines share.

// Each engine's tests use a different part of this.
#![allow(dead_code, unused_imports)]

mod checks;
mod chopped;
mod disk;
mod files;
mod puzzles;
mod sliced;
mod state;
mod trial;

pub use disk::{Fault, FaultyDisk, QuickDisk, store_in};
pub use files::{contents, copy_of, shared_data};
pub use puzzles::{depth_within, from_flags, puzzle, random_puzzle};
pub use state::{edit_state, state_of};
pub use trial::{Notes, Trial};
