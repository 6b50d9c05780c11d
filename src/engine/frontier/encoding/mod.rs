//! How the positions of a puzzle become keys, and keys their children's keys.
//!
//! The representative of a symmetry class is in the first mode of its orbit, and is the first of
//! all images that are. So a child is compared with as many images as its mode has symmetries,
//! which is one or two for most cells of a box.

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
