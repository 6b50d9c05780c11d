//! Running code that is written once for vectors of any width.

use super::lanes::{Lanes, Plain};
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512, heads::TABLE_BYTES};

/// Some work on vectors.
pub trait Kernel {
    type Output;

    /// Must be inlined, with all that it calls, so that it is compiled for the instructions of `lanes`.
    fn run<const N: usize>(self, lanes: impl Lanes<N>) -> Self::Output;

    /// Whether every look-up stays among a table's first 64 entries, which takes one instruction.
    fn has_small_tables(&self) -> bool {
        true
    }
}

/// Runs a kernel on the widest vectors that the processor has, if `vectors` allows any.
#[inline]
pub fn run<K: Kernel>(kernel: K, vectors: bool) -> K::Output {
    #[cfg(target_arch = "x86_64")]
    if vectors {
        if let Some(lanes) = Avx512::<64>::new().filter(|_| kernel.has_small_tables()) {
            return lanes.run(kernel);
        } else if let Some(lanes) = Avx512::<TABLE_BYTES>::new() {
            return lanes.run(kernel);
        } else if let Some(lanes) = Avx2::new() {
            return lanes.run(kernel);
        }
    }
    let _ = vectors;
    kernel.run(Plain)
}
