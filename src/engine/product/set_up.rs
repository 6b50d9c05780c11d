//! What the regions of a pass cost, known before any is built.
//!
//! A region relates each move to each move that may follow it. This costs little on a small board. On a dense
//! graph or a wide board, the cost can outweigh the tables.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::forest::trees_by_region;
use super::graph::ModeGraph;
use super::moves::{RegionMove, RegionSlot, Vertex};
use super::pass::{Pass, Passes, Route};
use crate::job::JobError;
use crate::puzzle::{Mode, allocated};

/// Seconds to build a region, as (for each move, for each slot that the second of two moves changes).
const SECONDS_TO_BUILD: (f64, f64) = (6e-7, 3e-9);
/// How many times longer a pair of moves takes if two moves along a line equal a single move.
const SLOW_LINES: f64 = 3.0;
/// Seconds to prepare one ball, as (for each move of its region, for each pair of moves).
const SECONDS_PER_BALL: (f64, f64) = (2e-7, 2e-9);

/// The set-up of one route, for one pass or for all passes up to a depth.
#[derive(Debug, Clone, Copy, Default)]
pub struct SetUp {
    /// The most memory that the set-up takes.
    pub bytes: f64,
    pub seconds: f64,
    /// The time to build the regions of the last pass that no two balls share.
    pub own_regions_seconds: f64,
    /// Whether a ball has the region of all slots, which is built once and then kept.
    has_whole_region: bool,
}

/// The [`SetUp`] of each pass that has been asked for, without the region of all slots.
#[derive(Default)]
pub struct SetUps(Mutex<HashMap<Pass, SetUp>>);

/// The cost of one region, at most.
#[derive(Clone, Copy, Default)]
struct RegionCost {
    bytes: f64,
    /// The bytes of the counts of the region's walks of one length.
    walk_bytes: f64,
    seconds_to_build: f64,
    seconds_per_ball: f64,
}

impl ModeGraph {
    /// The set-up of a pass, and of the `passes` before it. A pass by a base has no regions.
    pub fn set_up(&self, last: Pass, passes: Passes) -> Result<SetUp, JobError> {
        if last.method.by_base {
            return Ok(SetUp::default());
        }
        let (whole, mut sum) = (self.region_cost(&self.modes), None::<SetUp>);
        let mut known = self.set_ups.0.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier =
            last.first_depth().checked_sub(1).into_iter().flat_map(|it| passes.down_from(it));
        for pass in [last].into_iter().chain(earlier) {
            let own =
                known.get(&pass).map_or_else(|| self.set_up_of(pass, whole), |own| Ok(*own))?;
            known.insert(pass, own);
            sum = Some(sum.map_or(own, |sum| SetUp {
                bytes: sum.bytes.max(own.bytes),
                seconds: sum.seconds + own.seconds,
                has_whole_region: sum.has_whole_region || own.has_whole_region,
                ..sum
            }));
        }
        let mut sum = sum.unwrap_or_default();
        sum.bytes += f64::from(sum.has_whole_region) * whole.bytes;
        sum.seconds += f64::from(sum.has_whole_region) * whole.seconds_to_build;
        Ok(sum)
    }

    fn set_up_of(&self, pass: Pass, whole: RegionCost) -> Result<SetUp, JobError> {
        let (mut set_up, mut walk_bytes) = (SetUp::default(), 0.0);
        for (modes, trees) in trees_by_region(self, pass, Route::First)? {
            let is_whole = modes.len() == self.modes.len();
            let cost = if is_whole { whole } else { self.region_cost(&modes) };
            if !is_whole {
                set_up.bytes += cost.bytes;
                set_up.own_regions_seconds += cost.seconds_to_build;
            }
            set_up.has_whole_region |= is_whole;
            set_up.seconds += cost.seconds_per_ball * trees.len() as f64;
            walk_bytes = cost.walk_bytes.max(walk_bytes);
        }
        // Sizing holds the walks to the end, and those to anywhere.
        set_up.bytes += 2.0 * f64::from(pass.depth) * walk_bytes;
        set_up.seconds += set_up.own_regions_seconds;
        Ok(set_up)
    }

    fn region_cost(&self, modes: &[Mode]) -> RegionCost {
        let (mut cost, has_blank) = (RegionCost::default(), self.model.blank().is_some());
        for &mode in modes {
            let moves = self.model.moves(mode);
            let (degree, changes) = match self.has_one_region {
                true => {
                    let changes: usize = moves.iter().map(|each| each.changes.len()).sum();
                    (moves.len(), changes.div_ceil(moves.len().max(1)))
                }
                false => (moves.len().min(modes.len() - 1), 2),
            };
            // Each move is stored forwards and backwards. A third copy of its changes exists while they are
            // made.
            let each = 2
                * (size_of::<RegionMove>() + size_of::<(Vertex, usize)>() + allocated(degree))
                + (2 + usize::from(self.has_one_region))
                    * allocated(changes * size_of::<[RegionSlot; 2]>());
            let (count, pairs) = (degree as f64, (degree * degree) as f64);
            let slowness = if has_blank && changes > 2 { SLOW_LINES } else { 1.0 };
            cost.bytes += count * each as f64 + 200.0;
            cost.walk_bytes = cost.walk_bytes.max((modes.len() * degree * size_of::<f64>()) as f64);
            cost.seconds_to_build +=
                count * SECONDS_TO_BUILD.0 + pairs * changes as f64 * slowness * SECONDS_TO_BUILD.1;
            cost.seconds_per_ball += count * SECONDS_PER_BALL.0 + pairs * SECONDS_PER_BALL.1;
        }
        cost
    }
}
