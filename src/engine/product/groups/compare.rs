//! Comparing in full the products of wide keys whose hashes agree.

use std::array;

use super::kernel::Kernel;
use super::key_format::Plane;
use super::keys::KeyMaker;
use super::lanes::{Lanes, Plain};
use crate::engine::memory::prefetch_far;

impl KeyMaker<'_> {
    /// The digits of the product of a head and a tail, which are the halves of `factors`.
    #[inline]
    pub fn digits(self, factors: u64) -> impl Iterator<Item = u64> {
        let (codes, tail) = (self.heads.row((factors >> 32) as u32).1, factors as u32 as usize);
        let sides =
            move |plane: &Plane| self.tails.records[plane.number * self.tails.stride + tail];
        self.format.planes.iter().map(move |plane| Plain.digits(codes, [sides(plane)], plane)[0])
    }
}

/// For each pair of factors, finds whether their products have the same digits.
pub struct Compare<'a>(pub KeyMaker<'a>, pub &'a [[u64; 2]], pub &'a mut [bool]);

impl Kernel for Compare<'_> {
    type Output = ();

    /// Each lane of a vector holds one plane.
    #[inline(always)]
    fn run<const N: usize>(self, lanes: impl Lanes<N>) {
        let Self(KeyMaker { heads, tails, format, .. }, factors, are_equal) = self;
        for &both in factors.as_flattened() {
            heads.prefetch((both >> 32) as u32);
            for plane in &format.planes {
                prefetch_far(tails.records, plane.number * tails.stride + both as u32 as usize);
            }
        }
        are_equal.fill(true);
        for planes in format.planes.chunks(N) {
            let plane = |lane: usize| &planes[lane.min(planes.len() - 1)];
            let (firsts, masks): ([_; N], [_; N]) = (
                array::from_fn(|lane| plane(lane).number * tails.stride),
                array::from_fn(|lane| plane(lane).mask),
            );
            let points = planes
                .iter()
                .map(|it| it.points.clone())
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            let points = points.unwrap_or_default();
            for (is_equal, both) in are_equal.iter_mut().zip(factors) {
                let mut differences = [0; N];
                for &both in both {
                    let sides =
                        array::from_fn(|lane| tails.records[firsts[lane] + both as u32 as usize]);
                    let codes =
                        lanes.look_up(heads.row((both >> 32) as u32).1, sides, points.clone());
                    differences =
                        array::from_fn(|lane| differences[lane] ^ codes[lane] & masks[lane]);
                }
                *is_equal &= differences.into_iter().fold(0, |all, own| all | own) == 0;
            }
        }
    }

    fn has_small_tables(&self) -> bool {
        self.0.format.has_small_tables()
    }
}
