//! Each engine's name and traits, and the calls that reach it. Nothing outside this file lists the engines.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::product::{self, KeptGraph};
use super::{Estimate, PROGRAM_BYTES, RouteOptions, Workload, bitmap, frontier, reference};
use crate::cluster::Cluster;
use crate::job::{JobError, Observer, Settings, drive};
use crate::puzzle::Model;
use crate::store::{Identity, Manifest};

/// The engines, by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    /// One bit for each position.
    Bitmap,
    /// The newest layers, as sorted files.
    Frontier,
    /// Products of two shallow balls.
    Product,
    /// A hash set, short enough to check by eye.
    Reference,
}

impl EngineKind {
    /// Every engine.
    pub const ALL: [Self; 4] = [Self::Bitmap, Self::Frontier, Self::Product, Self::Reference];

    /// The engines that `auto` chooses from.
    pub(crate) const FAST: [Self; 3] = [Self::Bitmap, Self::Frontier, Self::Product];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|engine| engine.name() == name)
    }

    /// The engine of a run, unless this release has none of that name.
    pub(crate) fn of(identity: &Identity) -> Option<Self> {
        Self::named(&identity.engine)
    }

    /// The name that `--engine` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bitmap => "bitmap",
            Self::Frontier => "frontier",
            Self::Product => "product",
            Self::Reference => "reference",
        }
    }

    /// Whether the engine's files shrink alike at every depth, so that a short trial shows the disk of a long run.
    pub(crate) fn has_steady_compression(self) -> bool {
        self == Self::Frontier
    }

    /// Whether the engine counts on two routes that confirm each other. It then never forms a position,
    /// and must know its last depth from the start.
    pub(crate) fn has_routes(self) -> bool {
        self == Self::Product
    }

    /// Whether a second run with the places shuffled confirms the first.
    pub(crate) fn can_renumber(self) -> bool {
        self == Self::Bitmap
    }

    /// Whether the engine divides its work among threads and ranks.
    pub(crate) fn is_parallel(self) -> bool {
        self != Self::Reference
    }

    /// Whether the engine can count the layers of a model at all.
    pub(crate) fn takes(self, model: &Model) -> bool {
        match self {
            Self::Bitmap => model.max_depth().is_none() && model.classes().is_none(),
            Self::Product => product::takes(model),
            Self::Frontier | Self::Reference => true,
        }
    }

    /// The memory to keep back from the engine, because the engine's own sizes leave out the rest of the
    /// process.
    pub(crate) fn reserved_memory(self) -> u64 {
        if matches!(self, Self::Bitmap | Self::Reference) { PROGRAM_BYTES } else { 0 }
    }

    /// The expected cost of a run, or why the engine cannot do it.
    pub(crate) fn estimate(
        self,
        workload: &Workload,
        options: &RouteOptions,
        graph: &KeptGraph,
    ) -> Result<Estimate, JobError> {
        match self {
            Self::Bitmap => bitmap::estimate(workload),
            Self::Frontier => frontier::estimate(workload),
            Self::Product => product::estimate(workload, options, graph),
            Self::Reference => reference::estimate(workload),
        }
    }

    /// The least time that the engine needs to set up a run to `depth`. A large puzzle can make the set-up
    /// long.
    pub(crate) fn set_up_seconds(self, model: &Model, depth: u32, graph: &KeptGraph) -> f64 {
        if self == Self::Product {
            product::set_up_seconds(model, depth, graph).unwrap_or(0.0)
        } else {
            0.0
        }
    }

    /// How many depths the engine counts for the cost of the deepest one alone.
    pub(crate) fn depths_at_once(self, model: &Model, graph: &KeptGraph) -> u32 {
        if self == Self::Product { product::depths_at_once(model, graph).unwrap_or(1) } else { 1 }
    }

    /// Runs the engine, or goes on with its run.
    pub(crate) fn drive(
        self,
        settings: &Settings,
        options: &RouteOptions,
        cluster: &Cluster,
        observer: &mut dyn Observer,
    ) -> Result<Manifest, JobError> {
        match self {
            Self::Bitmap => {
                drive::<bitmap::Bitmap>(settings, &Default::default(), cluster, observer)
            }
            Self::Frontier => {
                drive::<frontier::Frontier>(settings, &Default::default(), cluster, observer)
            }
            Self::Product => drive::<product::Product>(settings, options, cluster, observer),
            Self::Reference => drive::<reference::Reference>(settings, &(), cluster, observer),
        }
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
