//! The order in which buckets fix the slots.
//!
//! Slots that tails seldom visit come first. Few tails differ there, so many tails stay together in each
//! bucket. Tasks are ranges in this order, so any change here changes the tasks' fingerprint.

use std::collections::HashSet;

use super::moves::{RegionMove, RegionSlot, Vertex};
use super::region::{Region, Role};
use super::walks::Walks;
use crate::puzzle::orbit_of;

/// The most walks that are drawn for the order of shared tails.
const TAIL_SAMPLES: f64 = 4096.0;

/// How many of a walk's `depth` moves are assumed to be the tail, whatever the split.
pub fn tail_moves(depth: usize) -> usize {
    depth - depth * 2 / 5
}

/// The orbits of the `tiles`, in order, for the tails that lead to `end` from anywhere.
pub fn order_of_tails(
    region: &Region,
    (end, tiles): (Vertex, &[RegionSlot]),
    symmetries: &[Vec<RegionSlot>],
    depth: u32,
) -> Vec<Vec<RegionSlot>> {
    let moves = tail_moves(depth as usize) as u32;
    let walks = Walks::to(&region.backwards, None, moves);
    let any_direction = vec![true; region.backwards.from(end).len()];
    let seeds = 0..walks.from(end, moves).min(TAIL_SAMPLES) as u64;
    let sample: Vec<_> = seeds.map(|seed| walks.draw(end, &any_direction, moves, seed)).collect();
    orbits_in_order((region, tiles), symmetries, sample.iter().map(Vec::as_slice))
}

/// The orbits of the `tiles`, in order. Orbits of whole pieces come first, then the orbits that a sample of
/// `tails` visits least.
pub fn orbits_in_order<'a>(
    (region, tiles): (&Region, &[RegionSlot]),
    symmetries: &[Vec<RegionSlot>],
    tails: impl Iterator<Item = &'a [&'a RegionMove]>,
) -> Vec<Vec<RegionSlot>> {
    // A move visits the slots whose tiles it takes.
    let (mut visits, mut last_visitors) = (vec![0u64; region.len()], vec![0; region.len()]);
    for (visitor, tail) in (1..).zip(tails) {
        for slot in tail.iter().flat_map(|step| &step.changes).map(|it| usize::from(it.0)) {
            visits[slot] +=
                u64::from(std::mem::replace(&mut last_visitors[slot], visitor) != visitor);
        }
    }
    let orbit = |slot: RegionSlot| {
        let images = orbit_of(slot, |slot| symmetries.iter().map(move |to| to[usize::from(slot)]));
        let visits: u64 = images.iter().map(|&image| visits[usize::from(image)]).sum();
        let visits = visits * symmetries.len() as u64 / images.len() as u64;
        (!matches!(region.roles[usize::from(slot)], Role::Piece(_)), visits, images)
    };
    let mut orbits: Vec<_> = tiles.iter().copied().map(orbit).collect();
    orbits.sort();
    orbits.dedup();
    orbits.into_iter().map(|(.., slots)| slots).collect()
}

/// Leaves out, between the symmetric levels and the free levels, each side of a piece that already has a
/// level. One side tells where the other sides are.
pub fn drop_implied_sides(region: &Region, order: &mut Vec<RegionSlot>, symmetric_levels: usize) {
    let (droppable, mut level) = (symmetric_levels..order.len() - region.free_cells, 0);
    let mut pieces = HashSet::new();
    order.retain(|&slot| {
        let is_implied =
            matches!(region.roles[usize::from(slot)], Role::Side(_, piece) if !pieces.insert(piece));
        level += 1;
        !(is_implied && droppable.contains(&(level - 1)))
    });
}

/// Moves the last orbit that buckets fix behind the next one. Where a ball is its own inverse, the
/// two routes would otherwise have the same buckets.
pub fn exchange_at_leaves(orbits: &mut [Vec<RegionSlot>], free_cells: usize) {
    let mut free = 0;
    let is_free = |orbit: &&Vec<RegionSlot>| {
        free += orbit.len();
        free <= free_cells
    };
    let last_fixed =
        orbits.len().saturating_sub(orbits.iter().rev().take_while(is_free).count() + 1);
    if last_fixed + 1 < orbits.len() {
        orbits.swap(last_fixed, last_fixed + 1);
    }
}
