//! The children of one file of parents, by shard.
//!
//! A run holds the shards of one lane. Each frame has keys of one shard, in the order in which
//! they were made, which is nearly sorted. After them comes a list of frames for each sector, and
//! last a list of those lists, so that a merge reads little that is not its own.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::budget::{Budget, Vectors};
use super::codec;
use super::key::Key;
use super::layer_file::{read_record, write_record};
use super::plan::Plan;
use crate::job::JobError;
use crate::puzzle::Cell;
use crate::store::{Compression, FrameOffset, SealedFile, SealedWriter, Store, StoreError};

/// Frames, each with its shard; or lists of frames, each with its sector.
type Listing = Vec<(usize, FrameOffset)>;

/// A finished run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub file: SealedFile,
    pub lane: usize,
    /// Where the list of lists is.
    pub index_at: FrameOffset,
}

impl Run {
    /// The frames of a sector, each with its shard.
    pub fn frames(&self, store: &Store, sector: usize) -> Result<Listing, StoreError> {
        let reader = store.open(&self.file)?;
        let index: Listing = read_record(&reader, self.index_at)?;
        let found = index.iter().find(|&&(listed, _)| listed == sector);
        found.map_or(Ok(Vec::new()), |&(_, offset)| read_record(&reader, offset))
    }
}

/// Deals keys into their shards, and writes them as runs.
pub struct Dealer<'a, const W: usize> {
    plan: &'a Plan,
    floors: Vec<Key<W>>,
    /// The frame that each shard is filling. One with no capacity is not open.
    frames: Vec<Vec<Key<W>>>,
    open_frames: usize,
    spare_frames: &'a mut Vec<Vec<Key<W>>>,
    budget: Budget,
    files: RunFiles<'a>,
}

impl<'a, const W: usize> Dealer<'a, W> {
    pub fn new(
        plan: &'a Plan,
        store: &'a Store,
        depth: u32,
        spare_frames: &'a mut Vec<Vec<Key<W>>>,
        budget: Budget,
        vectors: Vectors,
    ) -> Self {
        Self {
            plan,
            floors: plan.shards.iter().map(|shard| Key::from_words(&shard.floor)).collect(),
            frames: vec![Vec::new(); plan.shards.len()],
            open_frames: 0,
            spare_frames,
            budget,
            files: RunFiles { store, depth, lanes: BTreeMap::new(), buffer: Vec::new(), vectors },
        }
    }

    pub fn deal(&mut self, blank: Cell, mut keys: &[Key<W>]) -> Result<(), JobError> {
        let shards = self.shards_of(blank)?;
        while let Some(first) = keys.first() {
            let above = &self.floors[shards.start + 1..shards.end];
            let passed = above.partition_point(|floor| !first.lt(floor));
            let (shard, ceiling) = (shards.start + passed, *above.get(passed).unwrap_or(&Key::MAX));
            if self.frames[shard].capacity() == 0 {
                self.open(shard)?;
            }
            let (floor, frame) = (self.floors[shard], &mut self.frames[shard]);
            let fitting = keys.iter().take(self.budget.frame_keys - frame.len());
            let count = fitting.take_while(|&key| !key.lt(&floor) & key.lt(&ceiling)).count();
            frame.extend_from_slice(&keys[..count]);
            keys = &keys[count..];
            if frame.len() == self.budget.frame_keys {
                self.close(shard)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Run>, JobError> {
        self.close_all()?;
        self.files.lanes.into_iter().map(|(lane, run)| run.seal(lane)).collect()
    }

    fn shards_of(&self, blank: Cell) -> Result<Range<usize>, JobError> {
        let shards = &self.plan.shards;
        let range = shards.partition_point(|shard| shard.blank < blank)
            ..shards.partition_point(|shard| shard.blank <= blank);
        if range.is_empty() {
            return Err(JobError::Failed(format!("cell {} has no shard, which is a bug", blank.0)));
        }
        Ok(range)
    }

    #[cold]
    fn open(&mut self, shard: usize) -> Result<(), StoreError> {
        if self.open_frames == self.budget.open_frames {
            self.close_all()?;
        }
        let spare = self.spare_frames.pop();
        self.frames[shard] = spare.unwrap_or_else(|| Vec::with_capacity(self.budget.frame_keys));
        self.open_frames += 1;
        Ok(())
    }

    #[cold]
    fn close(&mut self, shard: usize) -> Result<(), StoreError> {
        let mut frame = mem::take(&mut self.frames[shard]);
        if frame.capacity() > 0 {
            self.files.write(self.plan, shard, &frame)?;
            frame.clear();
            self.spare_frames.push(frame);
            self.open_frames -= 1;
        }
        Ok(())
    }

    fn close_all(&mut self) -> Result<(), StoreError> {
        (0..self.frames.len()).try_for_each(|shard| self.close(shard))
    }
}

/// The runs of one task, each begun with its first frame.
struct RunFiles<'a> {
    store: &'a Store,
    depth: u32,
    lanes: BTreeMap<usize, OpenRun<'a>>,
    buffer: Vec<u8>,
    vectors: Vectors,
}

impl RunFiles<'_> {
    fn write<const W: usize>(
        &mut self,
        plan: &Plan,
        shard: usize,
        keys: &[Key<W>],
    ) -> Result<(), StoreError> {
        use std::collections::btree_map::Entry::{Occupied, Vacant};
        let sector = plan.sector_of(shard);
        let run = match self.lanes.entry(plan.lane_of(sector)) {
            Occupied(entry) => entry.into_mut(),
            Vacant(entry) => {
                let writer = self.store.create(&format!("run-{}", self.depth))?;
                entry.insert(OpenRun { writer, sectors: BTreeMap::new() })
            }
        };
        let frame = codec::encode(plan.shards[shard].blank, keys, &mut self.buffer, self.vectors);
        let offset = run.writer.write_frame(frame, keys.len() as u64, Compression::None)?;
        run.sectors.entry(sector).or_default().push((shard, offset));
        Ok(())
    }
}

struct OpenRun<'a> {
    writer: SealedWriter<'a>,
    sectors: BTreeMap<usize, Listing>,
}

impl OpenRun<'_> {
    fn seal(mut self, lane: usize) -> Result<Run, JobError> {
        let mut index = Listing::new();
        for (sector, frames) in self.sectors {
            index.push((sector, write_record(&mut self.writer, &frames)?));
        }
        let index_at = write_record(&mut self.writer, &index)?;
        Ok(Run { file: self.writer.seal(), lane, index_at })
    }
}
