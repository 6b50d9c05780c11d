//! The choice between vector code and portable code.

use crate::engine::simd;

/// Whether to use vector code. True only on a processor with AVX2.
#[derive(Debug, Clone, Copy)]
pub struct Vectors(bool);

impl Vectors {
    pub fn new(wanted: bool) -> Self {
        Self(wanted && simd::has_avx2())
    }

    pub fn has_avx2(self) -> bool {
        self.0
    }
}
