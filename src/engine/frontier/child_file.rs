//! The children of one file of parents, for one group of sectors.
//!
//! Each frame has keys of one shard, in the order in which they were made, which is nearly sorted. After the
//! keys comes a list of frames for each sector. The file ends with a search tree of those lists, so that a
//! merge reads little besides its own sector.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::frames::{TemporaryFile, read_value, write_value};
use super::limits::Limits;
use super::partition::Partition;
use crate::job::{JobError, TaskContext};
use crate::store::{Compression, FrameOffset, SealedFile, SealedWriter, Store, StoreError};

/// Frames of keys, each with its shard; or index frames, each with its first sector.
type Index = Vec<(usize, FrameOffset)>;

/// A finished child file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChildFile {
    pub file: SealedFile,
    #[serde(rename = "lane")]
    pub group: usize,
    /// Where the root of the search tree is.
    index_at: FrameOffset,
    /// How many levels the tree has above its leaves.
    #[serde(default)]
    index_height: u8,
}

impl ChildFile {
    /// The frames of a sector, each with its shard.
    pub fn frames(&self, store: &Store, sector: usize) -> Result<Index, StoreError> {
        let reader = store.open(&self.file)?;
        let mut index: Index = read_value(&reader, self.index_at)?;
        for height in (0..=self.index_height).rev() {
            let leads_there = |first| first == sector || first < sector && height > 0;
            let Some(&(_, offset)) = index.iter().rfind(|entry| leads_there(entry.0)) else {
                return Ok(Vec::new());
            };
            index = read_value(&reader, offset)?;
        }
        Ok(index)
    }
}

/// The child files of one task, each created when its first frame is written.
///
/// Once the limit on open files is reached, the frames of all other groups go to one temporary file. The
/// child files of those groups are later written from that file, one at a time.
pub struct ChildWriters<'a> {
    partition: &'a Partition,
    depth: u32,
    limits: Limits,
    context: TaskContext<'a>,
    open: BTreeMap<usize, ChildWriter<'a>>,
    overflow: Option<SealedWriter<'a>>,
    /// By group, the frames in `overflow`, each with its shard and its number of keys.
    waiting: BTreeMap<usize, Vec<(usize, FrameOffset, u64)>>,
}

impl<'a> ChildWriters<'a> {
    pub fn new(
        partition: &'a Partition,
        depth: u32,
        limits: Limits,
        context: TaskContext<'a>,
    ) -> Self {
        let (open, waiting) = Default::default();
        Self { partition, depth, limits, context, open, overflow: None, waiting }
    }

    /// Appends a frame that holds `keys` keys of a shard.
    pub fn write(&mut self, shard: usize, frame: &[u8], keys: u64) -> Result<(), StoreError> {
        let group = self.partition.group_of(self.partition.sector_of(shard));
        if self.open.len() < self.limits.open_child_files && !self.open.contains_key(&group) {
            self.open.insert(group, self.create()?);
        }
        if let Some(writer) = self.open.get_mut(&group) {
            return writer.write(self.partition, shard, frame, keys);
        }
        let overflow = match &mut self.overflow {
            Some(overflow) => overflow,
            none => none.insert(self.context.store.create("overflow")?),
        };
        let offset = overflow.write_frame(frame, keys, Compression::None)?;
        self.waiting.entry(group).or_default().push((shard, offset, keys));
        Ok(())
    }

    /// Seals the files, and adds each to `sealed`.
    pub fn finish(mut self, sealed: &mut Vec<ChildFile>) -> Result<(), JobError> {
        while let Some((group, writer)) = self.open.pop_first() {
            sealed.push(writer.seal(group, self.limits.index_fan_out)?);
        }
        let Some(overflow) = self.overflow.take() else { return Ok(()) };
        let overflow = TemporaryFile::seal(self.context.store, overflow);
        let (reader, mut frame) = (overflow.open()?, Vec::new());
        for (&group, frames) in &self.waiting {
            let mut writer = self.create()?;
            for &(shard, offset, keys) in frames {
                self.context.stop.check()?;
                reader.read_frame(offset, &mut frame)?;
                writer.write(self.partition, shard, &frame, keys)?;
            }
            sealed.push(writer.seal(group, self.limits.index_fan_out)?);
        }
        Ok(())
    }

    fn create(&self) -> Result<ChildWriter<'a>, StoreError> {
        let writer = self.context.store.create(&format!("children-{}", self.depth))?;
        Ok(ChildWriter { writer, sectors: BTreeMap::new() })
    }
}

struct ChildWriter<'a> {
    writer: SealedWriter<'a>,
    sectors: BTreeMap<usize, Index>,
}

impl ChildWriter<'_> {
    fn write(
        &mut self,
        partition: &Partition,
        shard: usize,
        frame: &[u8],
        keys: u64,
    ) -> Result<(), StoreError> {
        let offset = self.writer.write_frame(frame, keys, Compression::None)?;
        self.sectors.entry(partition.sector_of(shard)).or_default().push((shard, offset));
        Ok(())
    }

    fn seal(self, group: usize, fan_out: usize) -> Result<ChildFile, JobError> {
        let Self { mut writer, sectors } = self;
        let mut write = |sector, node: &[_]| write_value(&mut writer, &node).map(|at| (sector, at));
        let lists = sectors.iter().map(|(&sector, frames)| write(sector, frames));
        let (mut index, mut index_height) = (lists.collect::<Result<Index, _>>()?, 0);
        while index.len() > fan_out {
            let nodes = index.chunks(fan_out).map(|node| write(node[0].0, node));
            index = nodes.collect::<Result<_, _>>()?;
            index_height += 1;
        }
        let index_at = write_value(&mut writer, &index)?;
        Ok(ChildFile { file: writer.seal(), group, index_at, index_height })
    }
}
