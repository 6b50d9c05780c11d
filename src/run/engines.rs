//! All that a run knows of each engine. A new engine gets a name in `engine/kind.rs`, and its
//! place in each item here.

use super::Request;
use crate::cluster::Cluster;
use crate::config::RunOptions;
use crate::engine::{
    EngineKind, Estimate, PROGRAM_BYTES, Workload, bitmap, frontier, product, reference,
};
use crate::job::{self, JobError, Observer, Settings};
use crate::puzzle::Model;
use crate::store::Manifest;

/// The engines that `auto` chooses from.
pub const FAST_ENGINES: [EngineKind; 3] =
    [EngineKind::Bitmap, EngineKind::Frontier, EngineKind::Product];

/// Whether `engine` must know its last depth from the start.
pub fn needs_depth(engine: EngineKind) -> bool {
    engine == EngineKind::Product
}

/// Whether `engine` divides its work among threads and ranks.
pub fn is_parallel(engine: EngineKind) -> bool {
    engine != EngineKind::Reference
}

/// The memory to keep back from `engine`, because its own sizes leave out the rest of the process.
pub fn reserved_memory(engine: EngineKind) -> u64 {
    match engine {
        EngineKind::Bitmap | EngineKind::Reference => PROGRAM_BYTES,
        EngineKind::Frontier | EngineKind::Product => 0,
    }
}

pub fn product_options(Request { options, first_count, .. }: &Request) -> product::Options {
    let RunOptions { split, double_check, .. } = *options;
    let must_fit = options.engine_flags().any(|(_, engine)| engine == EngineKind::Product);
    let first_count = first_count.iter().flat_map(|record| &record.counts);
    let first_count = first_count
        .map(|it| product::GivenLayer { layer: it.by_end_cell.clone(), splits: it.splits.clone() })
        .collect();
    product::Options { split, double_check, first_count, must_fit, ..Default::default() }
}

pub fn estimate(
    engine: EngineKind,
    request: &Request,
    workload: &Workload,
    graph: &product::KeptGraph,
) -> Result<Estimate, JobError> {
    match engine {
        EngineKind::Product if request.options.antipodes.is_some() => {
            Err(JobError::Unfit("the product engine has no --antipodes".into()))
        }
        EngineKind::Bitmap => bitmap::estimate(workload),
        EngineKind::Frontier => frontier::estimate(workload),
        EngineKind::Product => product::estimate(workload, &product_options(request), graph),
        EngineKind::Reference => reference::estimate(workload),
    }
}

/// The least time that `engine` takes to `depth`, if a large puzzle can make that long.
pub fn set_up_seconds(
    engine: EngineKind,
    model: &Model,
    depth: u32,
    graph: &product::KeptGraph,
) -> Option<f64> {
    (engine == EngineKind::Product).then(|| product::set_up_seconds(model, depth, graph).ok())?
}

pub fn drive(
    engine: EngineKind,
    request: &Request,
    settings: &Settings,
    cluster: &Cluster,
    observer: &mut dyn Observer,
) -> Result<Manifest, JobError> {
    match engine {
        EngineKind::Bitmap => {
            job::drive::<bitmap::Bitmap>(settings, &Default::default(), cluster, observer)
        }
        EngineKind::Frontier => {
            job::drive::<frontier::Frontier>(settings, &Default::default(), cluster, observer)
        }
        EngineKind::Product => {
            job::drive::<product::Product>(settings, &product_options(request), cluster, observer)
        }
        EngineKind::Reference => {
            job::drive::<reference::Reference>(settings, &(), cluster, observer)
        }
    }
}
