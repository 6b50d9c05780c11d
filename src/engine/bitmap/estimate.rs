//! What a run is expected to cost.
//!
//! Time is proportional to the words swept. Layer n touches at most one block for each of its positions, and
//! only blocks within n moves of the start.

use super::allowance::{Allowance, Overhead};
use super::cosets::Cosets;
use super::footprint::{Footprint, PEAK_PART, kept_bytes};
use super::layout::{Layout, Shape, check_counts_positions, smaller_cosets};
use super::pieces::{Division, Parity, Sizes};
use super::tuning::Tuning;
use crate::engine::{Estimate, Workload};
use crate::job::{JobError, Stop};
use crate::puzzle::Model;

/// Seconds for each word of each block that is read or written.
const SECONDS_PER_WORD: f64 = 0.5e-9;
/// Seconds for each byte that passes to or from the disk, and is packed and checked.
const SECONDS_PER_DISK_BYTE: f64 = 0.12e-9;
/// How fast the words that are neither empty nor full dwindle away from the middle of a search.
const MIXED_POWER: f64 = 0.5;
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

/// What the sweeps of a run pass over.
struct Swept {
    /// The words of all sweeps, unpacked.
    words: f64,
    /// The bytes of each ball in files.
    balls: Vec<f64>,
}

impl Swept {
    /// `words_of` gives the words of one sweep, from its depth and its layer. The puzzle has `total` positions, and
    /// a side has `side_words`.
    fn new(
        layers: &[f64],
        mut words_of: impl FnMut(usize, f64) -> f64,
        total: f64,
        side_words: f64,
    ) -> Self {
        let (mut ball, mut swept) = (0.0, Self { words: 0.0, balls: Vec::new() });
        for (depth, &size) in layers.iter().enumerate() {
            let words = words_of(depth, size);
            ball += size;
            // A word that is neither empty nor full has a position inside the ball and one outside.
            let part = ball.min(total - ball).max(0.0) / total;
            let mixed = (part * total / 2.0)
                .min(side_words * PEAK_PART * (4.0 * part * (1.0 - part)).powf(MIXED_POWER));
            swept.words += words;
            swept.balls.push(8.0 * words.min(words * LEAST_PACKED + mixed));
        }
        swept
    }

    /// The cost of a run whose sweeps take so many seconds in memory, with an array of `bytes`.
    fn estimate(&self, seconds: f64, bytes: f64, footprint: &Footprint) -> Estimate {
        let largest = self.balls.iter().copied().fold(0.0, f64::max);
        let mut cost = Estimate {
            cpu_seconds: seconds,
            serial_seconds: 0.0,
            fresh_bytes: footprint.block_bytes as f64,
            disk_traffic: 0.0,
            memory: footprint.memory as f64,
            // A snapshot is kept until the next snapshot is complete.
            disk: largest * if seconds < SHORT_RUN_SECONDS { 1.0 } else { 2.0 },
        };
        if !footprint.is_resident {
            let written: f64 = self.balls.iter().sum();
            // A block is read again for its distant neighbours, unless the cache has much of the ball.
            let reads =
                1.0 + (largest / (footprint.block_bytes as f64 + 1.0)).log(4.0).clamp(0.0, 3.0);
            let peak = |balls: &[f64]| {
                let all = balls.iter().sum::<f64>();
                if all <= kept_bytes(bytes) { all } else { all - balls[0] }
            };
            cost.disk_traffic = written * (1.0 + reads);
            cost.cpu_seconds += cost.disk_traffic * SECONDS_PER_DISK_BYTE;
            cost.disk = self.balls.windows(3).map(peak).fold(largest, f64::max);
        }
        cost
    }
}

fn of_box(
    workload: &Workload,
    layout: &Layout,
    allowance: &Allowance,
) -> Result<Estimate, JobError> {
    let reach = layout.reach(Some(workload.layers.len().saturating_sub(1) as u32));
    let bytes = layout.array_bytes(reach.iter().map(Vec::len).sum());
    let footprint = Footprint::new(layout.overhead(), bytes, u64::MAX, allowance)?;
    let (on_side, block_words) =
        (if layout.alternates { 0.5 } else { 1.0 }, layout.block_words() as f64);
    let (blocks, mut near) = (layout.blocks().len() as f64, 0.0);
    let words_of = |depth, size: f64| {
        near += reach.get(depth).map_or(0, Vec::len) as f64 * on_side;
        size.min(near) * block_words
    };
    let total = blocks * f64::from(layout.capacity());
    let swept = Swept::new(workload.layers, words_of, total, blocks * on_side * block_words);
    let seconds = swept.words * (workload.model.degree() + 1.0) * SECONDS_PER_WORD;
    Ok(swept.estimate(seconds, bytes as f64, &footprint))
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
    let (model, side) = (workload.model, outline.side_bytes);
    let words = |_, size: f64| (size * outline.overhead.block_words).min(side / 8.0);
    let total = model.total().map_or(16.0 * side, |total| total as f64);
    let swept = Swept::new(workload.layers, words, total, side / 8.0);
    let per_word = SECONDS_TO_SCATTER.0 + SECONDS_TO_SCATTER.1 / outline.run_words;
    let seconds = swept.words * (model.degree() + 1.0) * per_word + outline.set_up_seconds;
    // The overhead is an upper bound, so it is priced even where it passes the budget.
    let memory = (allowance.bytes(outline.overhead) as u64).max(allowance.memory + 1);
    let over_budget = Footprint { is_resident: false, block_bytes: 0, memory };
    let footprint = Footprint::new(outline.overhead, (2.0 * side) as u64, u64::MAX, allowance);
    swept.estimate(seconds, 2.0 * side, &footprint.unwrap_or(over_budget))
}
