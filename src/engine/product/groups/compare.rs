//! Comparing in full the products of wide keys whose hashes agree.

use std::array;

use super::heads::TABLE_BYTES;
use super::key_format::Plane;
use super::keys::{KeyMaker, look_up};
use crate::engine::memory::prefetch_far;

impl KeyMaker<'_> {
    /// The digits of the product of a head and a tail, which are the halves of `factors`.
    #[inline]
    pub fn digits(self, factors: u64) -> impl Iterator<Item = u64> {
        let (codes, tail) = (self.heads.row((factors >> 32) as u32).1, factors as u32 as usize);
        let sides =
            move |plane: &Plane| self.tails.records[plane.number * self.tails.stride + tail];
        self.format.planes.iter().map(move |plane| look_up(codes, sides(plane), plane))
    }

    /// For each two `factors`, whether their products have the same digits.
    pub fn compare(self, factors: &[[u64; 2]], are_equal: &mut [bool], vectors: bool) {
        for &both in factors.as_flattened() {
            self.heads.prefetch((both >> 32) as u32);
            for plane in &self.format.planes {
                prefetch_far(
                    self.tails.records,
                    plane.number * self.tails.stride + both as u32 as usize,
                );
            }
        }
        #[cfg(target_arch = "x86_64")]
        if vectors && crate::engine::simd::has_avx512() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { super::avx512::compare(self, factors, are_equal) };
        } else if vectors && crate::engine::simd::has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { super::avx2::compare(self, factors, are_equal) };
        }
        let _ = vectors;
        for (is_equal, &[first, second]) in are_equal.iter_mut().zip(factors) {
            *is_equal = self.digits(first).eq(self.digits(second));
        }
    }

    /// Compares with a plane in each lane of a vector.
    #[inline(always)]
    pub fn compare_by<const LANES: usize>(
        self,
        factors: &[[u64; 2]],
        are_equal: &mut [bool],
        look_up: impl Fn(&[u8; TABLE_BYTES], [u64; LANES], &Plane) -> [u64; LANES],
    ) {
        are_equal.fill(true);
        for planes in self.format.planes.chunks(LANES) {
            let plane = |lane: usize| &planes[lane.min(planes.len() - 1)];
            let (firsts, masks): ([_; LANES], [_; LANES]) = (
                array::from_fn(|lane| plane(lane).number * self.tails.stride),
                array::from_fn(|lane| plane(lane).mask),
            );
            let points = planes
                .iter()
                .map(|it| it.points.clone())
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            let all =
                Plane { points: points.unwrap_or_default(), mask: u64::MAX, ..Plane::default() };
            for (is_equal, both) in are_equal.iter_mut().zip(factors) {
                let mut differences = [0; LANES];
                for &both in both {
                    let sides = array::from_fn(|lane| {
                        self.tails.records[firsts[lane] + both as u32 as usize]
                    });
                    let codes = look_up(self.heads.row((both >> 32) as u32).1, sides, &all);
                    differences =
                        array::from_fn(|lane| differences[lane] ^ codes[lane] & masks[lane]);
                }
                *is_equal &= differences.into_iter().fold(0, |all, own| all | own) == 0;
            }
        }
    }
}
