//! How a layer is divided, before it exists.
//!
//! Keys are spread very unevenly, so the bounds come from the children of a sample of the parents. A poor
//! sample costs time, but never changes a count.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::limits::PartitionSizes;
use crate::cluster::Rank;
use crate::puzzle::Mode;

/// A key that stands for its neighbours.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub mode: Mode,
    /// The key, the lowest word first.
    pub words: Vec<u64>,
    /// How many keys the sample stands for.
    pub weight: u64,
}

/// The keys of one mode from `lower_bound` up to the next shard's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "(Mode, Vec<u64>)", into = "(Mode, Vec<u64>)")]
pub struct Shard {
    pub mode: Mode,
    /// A key with no marks, the lowest word first. The bound of a mode's first shard is empty.
    pub lower_bound: Vec<u64>,
}

// A manifest lists thousands of shards, so a shard is saved without the names of its fields.
impl From<(Mode, Vec<u64>)> for Shard {
    fn from((mode, lower_bound): (Mode, Vec<u64>)) -> Self {
        Self { mode, lower_bound }
    }
}

impl From<Shard> for (Mode, Vec<u64>) {
    fn from(shard: Shard) -> Self {
        (shard.mode, shard.lower_bound)
    }
}

/// The shards that one task merges into one file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sector {
    pub shards: Range<usize>,
    /// About how many keys the sector will have.
    pub keys: u64,
}

/// The shards of a layer, in order, and who owns them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Partition {
    pub shards: Vec<Shard>,
    pub sectors: Vec<Sector>,
    /// The number of *groups*, which is the number of ranks when the layer was divided. The sectors are
    /// assigned to the groups in turn. A child file holds one group, so that the whole file can go to one
    /// rank.
    #[serde(rename = "lanes")]
    pub groups: usize,
}

impl Partition {
    /// Divides the keys that are in one of `modes`. The samples have no marks.
    pub fn new(
        modes: &BTreeSet<Mode>,
        mut samples: Vec<Sample>,
        sizes: PartitionSizes,
        groups: usize,
    ) -> Self {
        samples.sort_unstable_by(|a, b| {
            a.mode.cmp(&b.mode).then_with(|| a.words.iter().rev().cmp(b.words.iter().rev()))
        });
        let mut samples = samples.into_iter().peekable();
        let mut partition = Self { shards: Vec::new(), sectors: Vec::new(), groups };
        for &mode in modes {
            let (mut lower_bound, mut keys) = (Vec::new(), 0);
            while let Some(sample) = samples.next_if(|sample| sample.mode == mode) {
                if keys >= sizes.shard_keys && sample.words != lower_bound {
                    partition.add(Shard { mode, lower_bound }, keys, sizes);
                    (lower_bound, keys) = (sample.words, 0);
                }
                keys += sample.weight;
            }
            partition.add(Shard { mode, lower_bound }, keys, sizes);
        }
        partition
    }

    fn add(&mut self, shard: Shard, keys: u64, sizes: PartitionSizes) {
        let index = self.shards.len();
        self.shards.push(shard);
        match self.sectors.last_mut().filter(|last| last.keys + keys / 2 <= sizes.sector_keys) {
            Some(last) => {
                *last = Sector { shards: last.shards.start..index + 1, keys: last.keys + keys }
            }
            None => self.sectors.push(Sector { shards: index..index + 1, keys }),
        }
    }

    /// About how many keys all sectors will have.
    pub fn keys(&self) -> u64 {
        self.sectors.iter().map(|sector| sector.keys).sum()
    }

    pub fn sector_of(&self, shard: usize) -> usize {
        self.sectors.partition_point(|sector| sector.shards.end <= shard)
    }

    pub fn group_of(&self, sector: usize) -> usize {
        sector % self.groups
    }

    /// For each group, the ranks that merge any of its sectors.
    pub fn group_owners(&self, ranks: usize) -> Vec<BTreeSet<Rank>> {
        let mut owners = vec![BTreeSet::new(); self.groups];
        for sector in 0..self.sectors.len() {
            owners[self.group_of(sector)].insert(self.owner(sector, ranks));
        }
        owners
    }

    /// The rank that merges a sector. If there are now more ranks than groups, several ranks serve each
    /// group.
    pub fn owner(&self, sector: usize, ranks: usize) -> Rank {
        let first = self.group_of(sector) % ranks;
        let serving = (ranks - first).div_ceil(self.groups);
        first + sector / self.groups % serving * self.groups
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rank_gets_sectors_and_few_ranks_need_each_group() {
        for (groups, ranks) in [(1, 1), (1, 3), (2, 2), (2, 5), (3, 2), (4, 1)] {
            let partition = Partition { shards: Vec::new(), sectors: Vec::new(), groups };
            let pairs: BTreeSet<_> =
                (0..60).map(|s| (partition.owner(s, ranks), partition.group_of(s))).collect();
            let owners: BTreeSet<_> = pairs.iter().map(|&(owner, _)| owner).collect();
            assert!(owners.into_iter().eq(0..ranks));
            assert_eq!(pairs.len(), groups.max(ranks));
        }
    }
}
