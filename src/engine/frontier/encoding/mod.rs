//! How the positions of a puzzle become keys, and how a key gives the keys of its children.
//!
//! The representative of a symmetry class is in the first mode of its orbit, and is the least of all images
//! in that mode. So a child is compared with as many images as its mode has symmetries. Most cells of a box
//! have one or two.

mod bytes;
mod dense;
mod digits;
#[cfg(target_arch = "x86_64")]
mod digits_avx2;
mod displaced;
mod format;
mod general;
mod interface;
mod lanes;
mod moves;
mod places;
mod skips;
mod sparse;

pub use dense::Dense;
pub use displaced::Displaced;
pub use format::{KeyFormat, MAX_WORDS};
pub use general::General;
pub use interface::{ChildSink, Encoding, OldMarks};
pub use lanes::Lanes;
pub use places::Places;
pub use sparse::Sparse;
