//! The manifest: everything that a checkpoint knows, as checksummed JSON.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::envelope::{self, FORMAT_VERSION};
use super::layout::{MANIFEST_FILES, if_found};
use super::{Disk, EngineState, Identity, Result, SealedFile, StoreError};
use crate::puzzle::Layer;

/// A checkpoint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// Counts the checkpoints, so that the newest copy can be told.
    pub generation: u64,
    /// Which run this is.
    pub identity: Identity,
    /// The depth last asked for; `None` is until the space is exhausted.
    pub depth: Option<u32>,
    /// Whether the run has reached that depth, or the end of the space.
    pub finished: bool,
    /// Whether `layers` holds every position.
    pub exhausted: bool,
    /// The layers counted so far, from depth 0. A share has none.
    pub layers: Vec<Layer>,
    /// How far the layer in progress had got. `None` between layers and at the end.
    #[serde(default)]
    pub progress: Option<StepProgress>,
    /// The disagreement that ended a start of the run, unless a later one has resolved it.
    #[serde(default)]
    pub disagreement: Option<String>,
    /// The layer that the disagreement is about, if it is with a known term. A start that accepts
    /// this layer resolves it. Nothing resolves any other.
    #[serde(default)]
    pub(crate) rejected_layer: Option<u32>,
    /// Some positions of each layer, if the run keeps any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) samples: Option<Samples>,
    /// What the run has cost.
    pub effort: Effort,
    /// What the caller keeps with the run: its settings, the published terms, the machine.
    pub request: Value,
    /// The directories that held the files, one for each rank.
    #[serde(rename = "homes")]
    pub(crate) rank_dirs: Vec<RankDirRecord>,
    /// The files that the engine needs to go on.
    pub files: Vec<SealedFile>,
    /// The engine's own state, once there is one.
    pub(crate) state: Option<EngineState>,
}

/// Positions drawn from the layers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Samples {
    /// What the positions' random keys come from.
    pub seed: u64,
    /// For each layer, each position as text after its key, in order.
    pub layers: Vec<Vec<(u64, String)>>,
}

/// Which rank directory held some of a checkpoint's files.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RankDirRecord {
    /// The random id in the directory's lock file, which stays when the directory is moved or remounted.
    #[serde(rename = "mark")]
    pub id: String,
    /// The directory's host and path when the checkpoint was taken.
    #[serde(rename = "place")]
    pub location: String,
}

/// The step that a run is in, and how far it has got within that layer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepProgress {
    /// The step's name, such as `depth 17: merging`.
    pub step: String,
    /// How much of the layer is done, from 0 to 1.
    pub fraction: f64,
    /// An estimate of the time until the layer is done.
    pub seconds_left: Option<f64>,
}

/// What a live run knows beyond its last checkpoint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Heartbeat {
    /// The layers that have passed their checks, from depth 0.
    pub layers: Vec<Layer>,
    pub progress: Option<StepProgress>,
}

/// What a run has cost up to its last checkpoint, over all resumes and ranks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effort {
    /// Time on the clock.
    pub wall_seconds: f64,
    /// Processor time, user and system.
    pub cpu_seconds: f64,
    /// Bytes written to sealed and scratch files.
    pub bytes_written: u64,
    /// Bytes sent from rank to rank.
    pub bytes_sent: u64,
    /// How many times the run was started.
    pub starts: u32,
}

impl Manifest {
    /// The manifest of a run that has not begun.
    pub(crate) fn new(identity: Identity) -> Self {
        Self {
            generation: 0,
            identity,
            depth: None,
            finished: false,
            exhausted: false,
            layers: Vec::new(),
            progress: None,
            disagreement: None,
            rejected_layer: None,
            samples: None,
            effort: Effort::default(),
            request: Value::Null,
            rank_dirs: Vec::new(),
            files: Vec::new(),
            state: None,
        }
    }

    /// The terms a(0), a(1), ... counted so far.
    pub fn terms(&self) -> Vec<u64> {
        self.layers.iter().map(Layer::total).collect()
    }

    /// Fails, with the reason, if the search is complete and theory demands another total.
    pub(crate) fn check_total(&self) -> Result<(), String> {
        let found: u128 = self.terms().into_iter().map(u128::from).sum();
        match self.exhausted.then(|| self.identity.puzzle.known_total()).flatten() {
            Some(total) if found != total => Err(format!(
                "the complete search found {found} positions, but the puzzle has {total}"
            )),
            _ => Ok(()),
        }
    }

    /// The manifest as it stands in its file.
    pub(crate) fn encode(&self) -> io::Result<Vec<u8>> {
        envelope::encode(self)
    }

    /// The manifest in these bytes, if they are intact.
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        envelope::decode(bytes)
    }

    /// The newest intact copy in any of these directories; `None` if there is no copy at all.
    pub(super) fn newest<'a>(
        disk: &dyn Disk,
        dirs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Option<Self>> {
        let (mut intact, mut failure) = (Vec::new(), None);
        for path in dirs.into_iter().flat_map(|dir| MANIFEST_FILES.map(|name| dir.join(name))) {
            let Some(bytes) = if_found(&path, disk.read(&path))? else { continue };
            let is_newer = |&format: &u64| format > FORMAT_VERSION;
            if let Some(manifest) = Self::decode(&bytes) {
                intact.push(manifest);
            } else if let Some(found) = envelope::stated_format(&bytes).filter(is_newer) {
                let newer = StoreError::NewerFormat { path, found };
                if envelope::format_by_checksum(&bytes).is_none() {
                    return Err(newer);
                }
                failure.get_or_insert(newer);
            } else {
                failure.get_or_insert(StoreError::DamagedManifest { path });
            }
        }
        match (intact.into_iter().max_by_key(|manifest| manifest.generation), failure) {
            (None, Some(failure)) => Err(failure),
            (newest, _) => Ok(newest),
        }
    }
}
