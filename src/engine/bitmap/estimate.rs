//! What a run is expected to cost.
//!
//! Time goes with the words swept. A layer can touch only the blocks within that many moves of the
//! start, and its positions come in clusters, so it touches fewer blocks than it has positions.

use super::Tuning;
use super::footprint::{Footprint, choose_outer};
use super::layout::Layout;
use crate::engine::{Demand, Estimate};
use crate::job::JobError;

/// Seconds for each word of each block that is read or written.
const SECONDS_PER_WORD: f64 = 0.35e-9;
/// Seconds for each byte that is packed, passed to or from the kernel, and checked.
const SECONDS_PER_DISK_BYTE: f64 = 2e-9;
/// Seconds for the kernel to provide a byte of memory.
const SECONDS_PER_NEW_BYTE: f64 = 1e-9;
/// A layer of n positions is due in about n to this power blocks, until it is in most of them.
const SPREAD: f64 = 0.7;
/// The mean size of a packed block that is being swept, relative to a plain one.
const PACKED: f64 = 0.22;

/// The expected cost of a run, or the reason why no machine could do it.
pub fn estimate(demand: &Demand) -> Result<Estimate, JobError> {
    let (grid, tuning) = (demand.puzzle.grid(), Tuning::default());
    let layout = Layout::new(&grid, choose_outer(&grid, &tuning, demand.memory, 1))?;
    let reach = layout.reach(Some(demand.layers.len().saturating_sub(1) as u32));
    let reached = reach.concat();
    let footprint = Footprint::new(&layout, &reached, &tuning, demand.threads, demand.memory)?;
    let [even, odd] = &footprint.shares;
    let blocks = (even.blocks.len() + odd.blocks.len()) as f64;
    let on_side = blocks / 2.0 / reached.len() as f64;
    let due = |(depth, &size): (usize, &f64)| {
        let near = reach.iter().take(depth + 1).map(Vec::len).sum::<usize>() as f64;
        size.powf(SPREAD).min(near * on_side)
    };
    let swept =
        demand.layers.iter().enumerate().map(due).sum::<f64>() * layout.block_bytes() as f64;
    let moves = grid.cells().map(|cell| grid.moves(cell).len()).sum::<usize>() as f64;
    let reads = moves / grid.reachable_cells().len() as f64;
    let spilled = (even.spilled() + odd.spilled()) as f64 / blocks;
    let disk_traffic = swept * spilled * PACKED * (1.0 + reads / 2.0);
    let side = blocks / 2.0 * layout.block_bytes() as f64;
    // A snapshot is kept until the next is whole. A ball of n positions has at most n words.
    let snapshot = side.min(side / 64.0 + 8.0 * demand.layers.iter().sum::<f64>());
    Ok(Estimate {
        cpu_seconds: swept / 8.0 * (reads + 1.0) * SECONDS_PER_WORD
            + disk_traffic * SECONDS_PER_DISK_BYTE
            + footprint.memory as f64 * SECONDS_PER_NEW_BYTE,
        disk_traffic,
        memory: footprint.memory as f64,
        disk: footprint.disk as f64 + 2.0 * snapshot,
    })
}
