//! The positions of a task: the masks of all its products, less their overlaps.

use super::bit_counts::BitCounts;
use super::origins::{MASKS, Mask, Masks};
use super::outline::Size;

/// For each mask, how many products have it, with their images.
pub type Products = [u64; MASKS];

pub struct Sums {
    pub products: Products,
    /// The overlaps, by the number of images that each overlap stands for.
    overlaps: Vec<(u64, BitCounts)>,
}

impl Default for Sums {
    fn default() -> Self {
        Self { products: [0; MASKS], overlaps: Vec::new() }
    }
}

impl Sums {
    /// The products, and the overlaps that each stand for `weight` images.
    #[inline]
    pub fn parts(&mut self, weight: u64) -> (&mut Products, &mut BitCounts) {
        let index = self.overlaps.iter().position(|it| it.0 == weight).unwrap_or_else(|| {
            self.overlaps.push((weight, BitCounts::default()));
            self.overlaps.len() - 1
        });
        (&mut self.products, &mut self.overlaps[index].1)
    }

    /// The positions for each of `sizes`. Resets the sums to 0.
    pub fn take(&mut self, masks: &Masks, sizes: &[Size]) -> Vec<u64> {
        let products = std::mem::replace(&mut self.products, [0; MASKS]);
        let mut by_bit = [0; Mask::BITS as usize];
        for (&mask, &products) in masks.iter().zip(&products).filter(|it| *it.1 > 0) {
            bits(mask).for_each(|bit| by_bit[bit] += products);
        }
        for (weight, overlaps) in &mut self.overlaps {
            by_bit.iter_mut().zip(overlaps.take()).for_each(|(sum, count)| *sum -= *weight * count);
        }
        sizes.iter().map(|size| bits(size.bits).map(|bit| by_bit[bit]).sum()).collect()
    }
}

fn bits(mask: Mask) -> impl Iterator<Item = usize> {
    (0..Mask::BITS as usize).filter(move |bit| mask >> bit & 1 == 1)
}
