//! What a run is expected to cost.

use super::distinct::DEDUPLICATOR_BYTES_PER_KEY;
use super::encoding::KeyFormat;
use super::limits::{BYTES_PER_COUNT, Limits, PartitionSizes, Tuning};
use crate::engine::{Estimate, PROGRAM_BYTES, Workload};
use crate::job::JobError;
use crate::puzzle::Metric;

/// The fixed time of a layer, however small, for its threads, files and partition.
const SECONDS_PER_LAYER: f64 = 0.001;
/// The memory in which a task lists one frame of a child file.
const INDEX_BYTES_PER_FRAME: f64 = 24.0;
/// The usual memory of the manifest and the samples.
const LIST_BYTES: f64 = (2 << 20) as f64;

/// The bytes on disk of a child and of a class, as fractions of a key's bytes. These values serve until a
/// trial has measured them.
const PACKED: [f64; 2] = [0.5, 0.3];

/// The expected cost of a run. The figure for disk leaves out the backup, which a run can do without.
pub fn estimate(workload: &Workload) -> Result<Estimate, JobError> {
    let (model, tuning) = (workload.model, Tuning::default());
    let format = KeyFormat::of(model, false);
    let limits = Limits::new(workload.memory, workload.threads, (model, format), &tuning);
    let sizes = |keys: f64| {
        PartitionSizes::new(
            keys as u64,
            limits.workers,
            (limits.merge_keys, limits.max_shards),
            &tuning,
        )
    };
    let (degree, order) = (model.degree(), model.symmetries().order() as f64);
    let (key_bytes, images) = (format.key_bytes() as f64, order / model.mode_count() as f64);
    // A child is made, written, read and compared. A class is sorted, stored and read back.
    let child_nanoseconds = 15.0 + 1.5 * key_bytes + 0.5 * images.max(1.0);
    let class_nanoseconds = 60.0 + 3.0 * key_bytes;
    let [child_bytes, class_bytes] = PACKED.map(|share| share * key_bytes);
    let mut cost = Estimate::default();
    let (mut most_children, mut children) = (0.0, 0.0);
    for (depth, pair) in (1_usize..).zip(workload.layers.windows(2)) {
        let (parents, classes) = (pair[0] / order, pair[1] / order);
        let first_kept = if model.is_directed() { 0 } else { depth.max(2) - 2 };
        let mut kept = 0.0;
        children = match format {
            KeyFormat::Box(grid, _) | KeyFormat::Plane(grid) => match grid.geometry.metric {
                // Every move that did not lead to a parent leads to a child.
                Metric::Single => (degree * parents - children).clamp(classes, 2.0 * classes),
                _ => parents + classes.max(degree / 2.0 * parents),
            },
            KeyFormat::Space | KeyFormat::Places(..) => {
                kept = workload.layers[first_kept..depth].iter().sum::<f64>() / order;
                // Where pieces can block, most moves are not made.
                let most =
                    if model.forbidden().is_empty() { f64::MAX } else { 2.0 * (parents + classes) };
                (degree * parents).min(most) + kept
            }
        };
        most_children = children.max(most_children);
        let stored = if depth + 1 < workload.layers.len() { classes + kept } else { 0.0 };
        // Each pass of an external sort is priced as storing the children and reading them back.
        let sorted = children * f64::from(sort_passes(sizes(children).shard_keys, &limits));
        let nanoseconds = children * child_nanoseconds + (stored + sorted) * class_nanoseconds;
        let bytes = children * child_bytes + (parents + stored) * class_bytes;
        cost.cpu_seconds += SECONDS_PER_LAYER + nanoseconds * 1e-9;
        cost.disk_traffic += bytes + (children + 2.0 * sorted) * child_bytes;
        cost.disk = cost.disk.max(bytes);
    }
    // A layer's counts end with its last mode, and an unbounded board lists the nearest modes first.
    let share = |depth: usize| {
        model.max_depth().map_or(1.0, |last| ((depth + 1) as f64 / f64::from(last)).powi(2))
    };
    let counts = (0..workload.layers.len()).map(share).sum::<f64>()
        * (model.mode_count() as u64 * BYTES_PER_COUNT) as f64;
    cost.memory = PROGRAM_BYTES as f64
        + counts.max(LIST_BYTES.min(limits.count_bytes as f64))
        + memory_of_workers(most_children, sizes(most_children), &limits, format.key_bytes());
    Ok(cost)
}

/// How many times the keys of a shard pass through a temporary file.
fn sort_passes(shard_keys: u64, limits: &Limits) -> u32 {
    match shard_keys.div_ceil(limits.merge_keys as u64) {
        0 | 1 => 0,
        sequences => 1 + (sequences - 1).ilog(limits.sort_fan_in() as u64),
    }
}

/// The peak memory of all workers, for a layer with `children` children.
fn memory_of_workers(
    children: f64,
    sizes: PartitionSizes,
    limits: &Limits,
    key_bytes: usize,
) -> f64 {
    let merge_keys = (2.0 * sizes.shard_keys as f64).min(limits.merge_keys as f64);
    // The children of one file fall into about a quarter of the shards.
    let frames = (children / sizes.shard_keys as f64 / 4.0).min(limits.open_frames as f64);
    let merging = merge_keys * (key_bytes + DEDUPLICATOR_BYTES_PER_KEY) as f64;
    let expanding = frames * (limits.frame_keys * key_bytes) as f64;
    let index = sizes.sector_keys as f64 / limits.frame_keys as f64 * INDEX_BYTES_PER_FRAME;
    let worker = (merging + expanding + index).max(limits.least_worker_bytes as f64);
    limits.workers as f64 * worker
}
