//! What a checkpoint keeps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::layer_file::LayerFile;
use super::plan::Plan;
use super::runs::Run;
use crate::puzzle::{Cell, Layer};
use crate::store::SealedFile;

/// How far a search has got.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct State {
    /// The layers counted: those up to `depth`, and perhaps one more that was not stored.
    pub layers: Vec<Layer>,
    /// The depth of the stored layer.
    pub depth: u32,
    /// Its files, one for each sector.
    pub parents: Vec<LayerFile>,
    /// The next layer, once begun.
    pub next: Option<Advance>,
}

/// A layer in the making.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Advance {
    pub plan: Plan,
    /// For each file of parents, its runs, once it is expanded.
    pub expanded: Vec<Option<Vec<Run>>>,
    /// For each sector, what it holds, once it is merged.
    pub merged: Vec<Option<Merged>>,
}

/// What a sector holds.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Merged {
    /// The sizes of its classes, by the cell of their representatives' blank.
    pub positions: BTreeMap<Cell, u64>,
    /// How many keys the runs had for it.
    pub keys_read: u64,
    /// Its keys, unless they were only counted.
    pub stored: Option<LayerFile>,
}

impl State {
    pub fn files(&self) -> impl Iterator<Item = &SealedFile> {
        let parents = self.parents.iter().map(|parents| &parents.file);
        parents.chain(self.next.iter().flat_map(Advance::files))
    }

    /// Forgets the work whose files are gone: one task for a run or a sector of the next layer,
    /// and everything for a file of the stored layer, since nothing older is kept.
    pub fn forget_lost(&mut self, is_intact: impl Fn(&SealedFile) -> bool) {
        if !self.parents.iter().all(|parents| is_intact(&parents.file)) {
            *self = Self::default();
        }
        let Some(next) = &mut self.next else { return };
        for runs in &mut next.expanded {
            runs.take_if(|runs| !runs.iter().all(|run| is_intact(&run.file)));
        }
        for merged in &mut next.merged {
            merged.take_if(|merged| merged.stored.iter().any(|stored| !is_intact(&stored.file)));
        }
    }
}

impl Advance {
    pub fn new(plan: Plan, parent_files: usize) -> Self {
        Self { expanded: vec![None; parent_files], merged: vec![None; plan.sectors.len()], plan }
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.expanded.iter().flatten().flatten()
    }

    /// The sectors stored so far.
    pub fn stored(&self) -> impl Iterator<Item = &LayerFile> {
        self.merged.iter().flatten().filter_map(|merged| merged.stored.as_ref())
    }

    fn files(&self) -> impl Iterator<Item = &SealedFile> {
        self.runs().map(|run| &run.file).chain(self.stored().map(|stored| &stored.file))
    }
}
