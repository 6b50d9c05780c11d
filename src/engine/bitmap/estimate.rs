//! What a run is expected to cost.
//!
//! Time is proportional to the words swept. Layer n touches at most one block for each of its positions, and
//! only blocks within n moves of the start.

use super::allowance::{Allowance, Overhead};
use super::cosets::Cosets;
use super::footprint::{Footprint, room_for_array};
use super::layout::{Layout, Shape, check_counts_positions, smaller_cosets};
use super::packing::max_bytes;
use super::pieces::{Division, Parity, Sizes};
use super::tuning::Tuning;
use crate::engine::{Estimate, Workload};
use crate::job::{JobError, Stop};
use crate::puzzle::Model;
use crate::store::ScratchFile;

/// Seconds for each word of each block that is read or written. A packed block takes twice as long.
const SECONDS_PER_WORD: f64 = 0.5e-9;
/// Seconds for each byte that passes to or from the kernel and is checked.
const SECONDS_PER_DISK_BYTE: f64 = 1.4e-9;
/// The size of a packed block that is empty or full, relative to a plain one.
const LEAST_PACKED: f64 = 1.0 / 64.0;
/// Seconds for each word that is scattered, and for each run.
pub const SECONDS_TO_SCATTER: (f64, f64) = (0.8e-9, 3.2e-9);
/// Seconds to find each edge between blocks.
pub const SECONDS_PER_EDGE: f64 = 4e-7;
/// Seconds to rank one member of a group.
pub const SECONDS_PER_RANK: f64 = 1e-7;
/// A run shorter than this ends before a snapshot is due, so the run never holds two snapshots.
const SHORT_RUN_SECONDS: f64 = 300.0;

/// The expected cost of a run, or the reason why no machine could do it.
pub fn estimate(workload: &Workload) -> Result<Estimate, JobError> {
    check_counts_positions(workload.model)?;
    let (model, tuning) = (workload.model, Tuning::default());
    let remote = tuning.remote_room(workload.memory, workload.ranks);
    let allowance = Allowance {
        threads: workload.threads,
        memory: workload.memory - remote,
        stop: Stop::new(),
    };
    let memory = allowance.memory as f64 * workload.ranks as f64;
    let mut cost = if model.grid().is_some() {
        let shape = Shape::choose(model, allowance.memory, workload.ranks);
        of_box(workload, &Layout::new(model, shape, &allowance)?, &allowance)?
    } else if let Some(cosets) = smaller_cosets(model, memory) {
        allowance.admit(cosets.overhead())?;
        of_outline(workload, Outline::of_cosets(&cosets), &allowance)
    } else {
        let division =
            Division::new(model, Division::choose_outer(model, memory)).checked(model)?;
        allowance.admit(Sizes::at_least(model, &division).overhead(&division))?;
        of_outline(workload, Outline::of_pieces(model, &division), &allowance)
    };
    cost.memory += remote as f64;
    Ok(cost)
}

/// The words that all sweeps of a run pass over, unpacked and packed.
struct Swept {
    words: f64,
    packed: f64,
}

impl Swept {
    /// `words_of` gives the words of one sweep, from its depth and its layer. The array has `bits`.
    fn new(layers: &[f64], mut words_of: impl FnMut(usize, f64) -> f64, bits: f64) -> Self {
        let (mut ball, mut swept) = (0.0, Self { words: 0.0, packed: 0.0 });
        for (depth, &size) in layers.iter().enumerate() {
            let words = words_of(depth, size);
            ball += size;
            // A word that is neither empty nor full has a position inside the ball and one outside.
            let mixed = ball.min(bits - ball).max(0.0) / 2.0;
            swept.words += words;
            swept.packed += words.min(words * LEAST_PACKED + mixed);
        }
        swept
    }
}

fn of_box(
    workload: &Workload,
    layout: &Layout,
    allowance: &Allowance,
) -> Result<Estimate, JobError> {
    let (model, tuning) = (workload.model, Tuning::default());
    let reach = layout.reach(Some(workload.layers.len().saturating_sub(1) as u32));
    let reached = reach.concat();
    let footprint = Footprint::new(layout, &reached, &tuning, allowance)?;
    let [even, odd] = &footprint.sides;
    let blocks = (even.blocks.len() + odd.blocks.len()) as f64;
    let on_side = blocks / 2.0 / reached.len() as f64;
    let block_words = layout.block_words() as f64;
    let mut near = 0.0;
    let swept = Swept::new(
        workload.layers,
        |depth, size| {
            near += reach.get(depth).map_or(0, Vec::len) as f64 * on_side;
            size.min(near) * block_words
        },
        blocks * f64::from(layout.capacity()),
    );
    let reads = model.degree();
    let spilled = (even.spilled() + odd.spilled()) as f64 / blocks;
    let disk_traffic = 8.0 * swept.packed * spilled * (1.0 + reads / 2.0);
    let cpu_seconds = swept.words * (reads + 1.0) * (1.0 + spilled) * SECONDS_PER_WORD
        + disk_traffic * SECONDS_PER_DISK_BYTE;
    let side_words = blocks / 2.0 * block_words;
    let snapshot =
        8.0 * side_words.min(side_words * LEAST_PACKED + workload.layers.iter().sum::<f64>());
    // A snapshot is kept until the next snapshot is complete.
    let snapshots = if cpu_seconds < SHORT_RUN_SECONDS { 1.0 } else { 2.0 };
    Ok(Estimate {
        cpu_seconds,
        serial_seconds: 0.0,
        fresh_bytes: footprint.memory as f64,
        disk_traffic,
        memory: footprint.memory as f64,
        disk: footprint.disk as f64 + snapshots * snapshot,
    })
}

/// The sizes of a layout other than a box's. Finding the blocks of such a layout would take too long.
struct Outline {
    overhead: Overhead,
    side_bytes: f64,
    run_words: f64,
    set_up_seconds: f64,
}

impl Outline {
    fn of_cosets(cosets: &Cosets) -> Self {
        Self {
            overhead: cosets.overhead(),
            side_bytes: cosets.side_bytes(),
            run_words: cosets.run_words() as f64,
            set_up_seconds: cosets.ranks_to_find() * SECONDS_PER_RANK,
        }
    }

    fn of_pieces(model: &Model, division: &Division) -> Self {
        let moves = || model.modes().flat_map(|mode| model.moves(mode));
        let alternates = !model.is_directed()
            && model.has_distinct_labels()
            && moves().all(|each| each.is_odd());
        let halves = alternates
            && division.parity == Parity::InBlock
            && (model.blank().is_none() || division.is_halved(model));
        let edges = division.blocks(model) * model.degree();
        let runs = edges.min(2.0 * moves().count() as f64) * division.runs();
        Self {
            overhead: Sizes::at_most(model, division).overhead(division),
            side_bytes: division.side_bytes(model) / if halves { 2.0 } else { 1.0 },
            run_words: division.run_words(),
            set_up_seconds: edges * SECONDS_PER_EDGE
                + runs * division.open_in_inner_orbit() as f64 * SECONDS_TO_SCATTER.1,
        }
    }
}

fn of_outline(workload: &Workload, outline: Outline, allowance: &Allowance) -> Estimate {
    let (degree, side) = (workload.model.degree(), outline.side_bytes);
    let (overhead, block_words) = (allowance.bytes(outline.overhead), outline.overhead.block_words);
    let words = |_, size: f64| (size * block_words).min(side / 8.0);
    let swept = Swept::new(workload.layers, words, 16.0 * side);
    let room =
        room_for_array((2.0 * side) as u64, allowance.memory.saturating_sub(overhead as u64));
    let block_bytes = 8.0 * block_words;
    let resident = match room as f64 {
        room if room >= 2.0 * side => 2.0 * side,
        // Each side keeps a whole number of blocks.
        room => ((room / block_bytes).floor() - 1.0).max(0.0) * block_bytes,
    };
    let spilled_blocks = ((2.0 * side - resident) / block_bytes).ceil() as u64;
    let scratch = ScratchFile::size(spilled_blocks, max_bytes(block_words as usize));
    let spilled = 1.0 - resident / (2.0 * side);
    let disk_traffic = 8.0 * swept.packed * spilled * (1.0 + degree / 2.0);
    let cpu_seconds = swept.words
        * (degree + 1.0)
        * (SECONDS_TO_SCATTER.0 + SECONDS_TO_SCATTER.1 / outline.run_words)
        + outline.set_up_seconds
        + disk_traffic * SECONDS_PER_DISK_BYTE;
    let snapshots = if cpu_seconds < SHORT_RUN_SECONDS { 1.0 } else { 2.0 };
    let snapshot = side.min(side * LEAST_PACKED + 8.0 * workload.layers.iter().sum::<f64>());
    Estimate {
        cpu_seconds,
        serial_seconds: 0.0,
        fresh_bytes: resident,
        disk_traffic,
        memory: resident + overhead,
        disk: scratch as f64 + snapshots * snapshot,
    }
}
