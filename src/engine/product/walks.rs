//! Walks of the blank that never undo their last move.
//!
//! They are cheap to count and to draw, there are at least as many as positions, and they spread
//! much as products do. Only sums and products of floats are used, which every machine rounds alike.

use std::collections::HashMap;
use std::mem;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::region::{Region, Spot};
use crate::puzzle::{Grid, MAX_AXES};

/// Counts stop growing here, far beyond any run, so that they stay finite.
const MAX_COUNT: f64 = 1e30;

/// How many walks from one spot, of each length, arrive at each spot from each direction.
pub struct Walks<'a> {
    region: &'a Region,
    arrivals: Vec<Vec<[f64; 2 * MAX_AXES]>>,
}

impl<'a> Walks<'a> {
    pub fn from(region: &'a Region, origin: Spot, longest: u32) -> Self {
        let mut arrivals = vec![vec![[0.0; 2 * MAX_AXES]; region.len()]; longest as usize + 1];
        arrivals[0][usize::from(origin)][0] = 1.0;
        for length in 1..arrivals.len() {
            for spot in region.spots() {
                for (direction, &before) in region.neighbours(spot).iter().enumerate() {
                    let mut ways = arrivals[length - 1][usize::from(before)];
                    if length > 1 {
                        ways[region.direction(before, spot)] = 0.0;
                    }
                    arrivals[length][usize::from(spot)][direction] =
                        ways.iter().sum::<f64>().min(MAX_COUNT);
                }
            }
        }
        Self { region, arrivals }
    }

    /// How many walks of this length end in `spot`.
    pub fn ending_at(&self, spot: Spot, length: u32) -> f64 {
        self.arrivals[length as usize][usize::from(spot)].iter().sum()
    }

    /// How many walks have this length.
    pub fn total(&self, length: u32) -> f64 {
        self.region.spots().map(|spot| self.ending_at(spot, length)).sum()
    }

    /// One of the longest walks, drawn evenly by `seed` and reversed: the spots that the blank
    /// enters on its way from `spot` to the origin. There must be such a walk.
    pub fn draw(&self, mut spot: Spot, seed: u64) -> impl Iterator<Item = Spot> {
        let mut came_from = None;
        (1..self.arrivals.len()).rev().map(move |length| {
            let mut ways = self.arrivals[length][usize::from(spot)];
            if let Some(before) = came_from {
                ways[self.region.direction(spot, before)] = 0.0;
            }
            // A hash, since a generator's stream may change with the version of its crate.
            let bits = xxh3_64_with_seed(&(length as u64).to_le_bytes(), seed) >> 32;
            let mut rest = ways.iter().sum::<f64>() * (bits as f64 / (1u64 << 32) as f64);
            let passed = ways.iter().take_while(|&&count| {
                rest -= count;
                rest >= 0.0
            });
            came_from = Some(spot);
            spot = self.region.neighbours(spot)[passed.count()];
            spot
        })
    }
}

/// How many walks there are from the start, of each length up to `longest`.
pub fn walks_by_length(grid: &Grid, longest: u32) -> Vec<f64> {
    let mut arrivals = HashMap::from([((grid.start(), grid.start()), 1.0)]);
    let step = |_| {
        let total = arrivals.values().sum();
        for ((came_from, cell), walks) in mem::take(&mut arrivals) {
            for &next in grid.neighbours(cell).iter().filter(|&&next| next != came_from) {
                *arrivals.entry((cell, next)).or_default() += f64::min(walks, MAX_COUNT);
            }
        }
        total
    };
    (0..=longest).map(step).collect()
}
