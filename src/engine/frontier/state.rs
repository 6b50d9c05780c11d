//! What a checkpoint keeps.

use std::collections::BTreeMap;
use std::mem;

use serde::{Deserialize, Serialize};

use super::child_file::ChildFile;
use super::layer_file::LayerFile;
use super::partition::Partition;
use crate::puzzle::{Label, Layer, Mode};
use crate::store::SealedFile;

/// How far a search has got.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SearchState {
    /// The layers counted: those up to `depth`, and perhaps one more that was not stored.
    pub layers: Vec<Layer>,
    /// The depth of the newest stored layer.
    pub depth: u32,
    /// That layer's files, one for each sector.
    pub parents: Vec<LayerFile>,
    /// The files of the layer before it, from which it is made again if it is damaged. Empty if
    /// the disk was needed for other things.
    #[serde(default)]
    pub backup: Vec<LayerFile>,
    /// The next layer, once begun.
    pub next: Option<PartialLayer>,
    /// How many batches of files have passed between ranks. It shows that a time slice which did
    /// nothing else has made progress.
    #[serde(default)]
    pub batches_sent: u64,
    /// Whether keys also hold the places that the others imply, as in format 2.
    #[serde(default = "is_so_in_format_2")]
    pub has_all_places: bool,
    /// The positions of the last layer of a complete search, unless they are too many.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub antipodes: Vec<Vec<Label>>,
}

fn is_so_in_format_2() -> bool {
    true
}

/// A layer that is begun and not yet counted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PartialLayer {
    #[serde(rename = "plan")]
    pub partition: Partition,
    /// For each file of parents, its child files, once it is expanded.
    pub expanded: Vec<Option<Vec<ChildFile>>>,
    /// For each sector, what it holds, once it is merged.
    pub merged: Vec<Option<MergedSector>>,
}

/// What a sector holds.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MergedSector {
    /// The sizes of its classes, by the mode of their representatives. Where classes are what is
    /// counted, their number: with inverses twice, but once for each of two that are each other's.
    pub positions: BTreeMap<Mode, u64>,
    /// How many keys the child files had for it.
    pub keys_read: u64,
    /// Its keys, unless they were only counted.
    pub stored: Option<LayerFile>,
}

impl SearchState {
    pub fn files(&self) -> impl Iterator<Item = &SealedFile> {
        let stored = self.backup.iter().chain(&self.parents).map(|stored| &stored.file);
        stored.chain(self.next.iter().flat_map(PartialLayer::files))
    }

    /// Forgets the work whose files are gone. A file of the next layer costs one task. A file of
    /// parents costs their layer, or every layer if there is no backup.
    pub fn forget_lost(&mut self, is_intact: impl Fn(&SealedFile) -> bool) {
        let all_intact = |layer: &[LayerFile]| layer.iter().all(|stored| is_intact(&stored.file));
        if !all_intact(&self.backup) {
            self.backup.clear();
        }
        if !all_intact(&self.parents) {
            (self.parents, self.next) = (mem::take(&mut self.backup), None);
            self.layers.truncate(if self.parents.is_empty() { 0 } else { self.depth as usize });
            self.depth = self.layers.len().saturating_sub(1) as u32;
        }
        let Some(next) = &mut self.next else { return };
        for files in &mut next.expanded {
            files.take_if(|files| !files.iter().all(|children| is_intact(&children.file)));
        }
        for merged in &mut next.merged {
            merged.take_if(|merged| !all_intact(merged.stored.as_slice()));
        }
    }
}

impl PartialLayer {
    pub fn new(partition: Partition, parent_files: usize) -> Self {
        let merged = vec![None; partition.sectors.len()];
        Self { partition, expanded: vec![None; parent_files], merged }
    }

    pub fn is_expanded(&self) -> bool {
        self.expanded.iter().all(Option::is_some)
    }

    pub fn child_files(&self) -> impl Iterator<Item = &ChildFile> {
        self.expanded.iter().flatten().flatten()
    }

    /// The sectors stored so far.
    pub fn stored(&self) -> impl Iterator<Item = &LayerFile> {
        self.merged.iter().flatten().filter_map(|merged| merged.stored.as_ref())
    }

    fn files(&self) -> impl Iterator<Item = &SealedFile> {
        let children = self.child_files().map(|children| &children.file);
        children.chain(self.stored().map(|stored| &stored.file))
    }
}
