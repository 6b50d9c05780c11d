//! How a layer is divided, before it exists.
//!
//! Keys are spread very unevenly, so the bounds come from the children of a sample of the parents.
//! A poor sample costs time, never a count.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::budget::Grain;
use crate::cluster::Rank;
use crate::puzzle::Cell;

/// A key that stands for its neighbours.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub blank: Cell,
    /// The key, the lowest word first.
    pub words: Vec<u64>,
    /// How many keys it stands for.
    pub weight: u64,
}

/// The keys with one blank's cell from `floor` up to the next shard's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "(Cell, Vec<u64>)", into = "(Cell, Vec<u64>)")]
pub struct Shard {
    pub blank: Cell,
    /// A key with no marks, the lowest word first; no words at all for a cell's first shard.
    pub floor: Vec<u64>,
}

// A manifest lists thousands, so they go without the names of their fields.
impl From<(Cell, Vec<u64>)> for Shard {
    fn from((blank, floor): (Cell, Vec<u64>)) -> Self {
        Self { blank, floor }
    }
}

impl From<Shard> for (Cell, Vec<u64>) {
    fn from(shard: Shard) -> Self {
        (shard.blank, shard.floor)
    }
}

/// The shards that one task merges into one file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sector {
    pub shards: Range<usize>,
    /// About how many keys they will have.
    pub keys: u64,
}

/// The shards of a layer, in order, and who owns them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub shards: Vec<Shard>,
    pub sectors: Vec<Sector>,
    /// How many ranks there were. The sectors take turns among as many *lanes*, and each run holds
    /// one lane, so that it can go to its rank whole.
    pub lanes: usize,
}

impl Plan {
    /// Divides the keys that have their blank in one of `blanks`. The samples have no marks.
    pub fn new(
        blanks: &BTreeSet<Cell>,
        mut samples: Vec<Sample>,
        grain: Grain,
        lanes: usize,
    ) -> Self {
        samples.sort_unstable_by(|a, b| {
            a.blank.cmp(&b.blank).then_with(|| a.words.iter().rev().cmp(b.words.iter().rev()))
        });
        let mut samples = samples.into_iter().peekable();
        let mut plan = Self { shards: Vec::new(), sectors: Vec::new(), lanes };
        for &blank in blanks {
            let (mut floor, mut keys) = (Vec::new(), 0);
            while let Some(sample) = samples.next_if(|sample| sample.blank == blank) {
                if keys >= grain.shard_keys && sample.words != floor {
                    plan.add(Shard { blank, floor }, keys, grain);
                    (floor, keys) = (sample.words, 0);
                }
                keys += sample.weight;
            }
            plan.add(Shard { blank, floor }, keys, grain);
        }
        plan
    }

    fn add(&mut self, shard: Shard, keys: u64, grain: Grain) {
        let index = self.shards.len();
        self.shards.push(shard);
        match self.sectors.last_mut().filter(|last| last.keys + keys / 2 <= grain.sector_keys) {
            Some(last) => {
                *last = Sector { shards: last.shards.start..index + 1, keys: last.keys + keys }
            }
            None => self.sectors.push(Sector { shards: index..index + 1, keys }),
        }
    }

    pub fn sector_of(&self, shard: usize) -> usize {
        self.sectors.partition_point(|sector| sector.shards.end <= shard)
    }

    pub fn lane_of(&self, sector: usize) -> usize {
        sector % self.lanes
    }

    /// For each lane, the ranks that merge any of its sectors.
    pub fn lane_owners(&self, ranks: usize) -> Vec<BTreeSet<Rank>> {
        let mut owners = vec![BTreeSet::new(); self.lanes];
        for sector in 0..self.sectors.len() {
            owners[self.lane_of(sector)].insert(self.owner(sector, ranks));
        }
        owners
    }

    /// The rank that merges a sector. If there are now more ranks than lanes, several share each.
    pub fn owner(&self, sector: usize, ranks: usize) -> Rank {
        let first = self.lane_of(sector) % ranks;
        let sharing = (ranks - first).div_ceil(self.lanes);
        first + sector / self.lanes % sharing * self.lanes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rank_gets_sectors_and_few_ranks_need_each_lane() {
        for (lanes, ranks) in [(1, 1), (1, 3), (2, 2), (2, 5), (3, 2), (4, 1)] {
            let plan = Plan { shards: Vec::new(), sectors: Vec::new(), lanes };
            let pairs: BTreeSet<_> =
                (0..60).map(|s| (plan.owner(s, ranks), plan.lane_of(s))).collect();
            let owners: BTreeSet<_> = pairs.iter().map(|&(owner, _)| owner).collect();
            assert!(owners.into_iter().eq(0..ranks));
            assert_eq!(pairs.len(), lanes.max(ranks));
        }
    }
}
