//! From an engine's name to its code.

use crate::cluster::Cluster;
use crate::engine::{Demand, Estimate, bitmap, frontier, product, reference};
use crate::job::{self, Engine, JobError, Observer, Settings};
use crate::store::{EngineKind, Manifest};

pub(super) fn estimate(engine: EngineKind, demand: &Demand) -> Result<Estimate, JobError> {
    match engine {
        EngineKind::Bitmap => bitmap::estimate(demand),
        EngineKind::Frontier => frontier::estimate(demand),
        EngineKind::Product => product::estimate(demand),
        EngineKind::Reference => reference::estimate(demand),
    }
}

pub(super) fn drive(
    settings: &Settings,
    cluster: &Cluster,
    observer: &mut dyn Observer,
) -> Result<Manifest, JobError> {
    let drive = match settings.identity.engine {
        EngineKind::Bitmap => drive_as::<bitmap::Bitmap>,
        EngineKind::Frontier => drive_as::<frontier::Frontier>,
        EngineKind::Product => drive_as::<product::Product>,
        EngineKind::Reference => drive_as::<reference::Reference>,
    };
    drive(settings, cluster, observer)
}

fn drive_as<E: Engine<Tuning: Default>>(
    settings: &Settings,
    cluster: &Cluster,
    observer: &mut dyn Observer,
) -> Result<Manifest, JobError> {
    job::drive::<E>(settings, &E::Tuning::default(), cluster, observer)
}
