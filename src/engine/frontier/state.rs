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
    /// The layers counted so far, up to `depth`. One more layer may follow that was not stored.
    pub layers: Vec<Layer>,
    /// The depth of the newest stored layer.
    pub depth: u32,
    /// The files of the newest stored layer, one for each sector.
    pub parents: Vec<LayerFile>,
    /// The files of the layer before `parents`, from which damaged parents are made again. Empty if the disk
    /// space was needed.
    #[serde(default)]
    pub backup: Vec<LayerFile>,
    /// The next layer, once begun.
    pub next: Option<PartialLayer>,
    /// How many batches of files have passed between ranks. This count shows the progress of a time slice
    /// that only sent files.
    #[serde(default)]
    pub batches_sent: u64,
    /// Whether keys also hold the places that the other places imply, as in format 2.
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
    /// For each file of parents, its child files, or `None` until the file is expanded.
    pub expanded: Vec<Option<Vec<ChildFile>>>,
    /// For each sector, its contents, or `None` until the sector is merged.
    pub merged: Vec<Option<MergedSector>>,
}

/// What a sector holds.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MergedSector {
    /// The total size of the sector's classes, by the mode of their representatives.
    ///
    /// If the run counts classes, this is their number instead. With inverses the number is doubled: a class
    /// that is its own inverse adds 2, and any other class adds 1.
    pub positions: BTreeMap<Mode, u64>,
    /// How many keys the child files had for the sector.
    pub keys_read: u64,
    /// The sector's keys, unless they were only counted.
    pub stored: Option<LayerFile>,
}

impl SearchState {
    pub fn files(&self) -> impl Iterator<Item = &SealedFile> {
        let stored = self.backup.iter().chain(&self.parents).map(|stored| &stored.file);
        stored.chain(self.next.iter().flat_map(PartialLayer::files))
    }

    /// Forgets the work whose files are gone. A lost file of the next layer costs one task. A lost file of
    /// parents costs the parents' layer, or every layer if there is no backup.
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
