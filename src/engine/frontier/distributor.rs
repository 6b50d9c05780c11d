//! Sorting children into their shards, a frame at a time.

use std::mem;
use std::ops::Range;

use super::child_file::ChildWriters;
use super::codec;
use super::key::Key;
use super::limits::Limits;
use super::partition::Partition;
use crate::job::JobError;
use crate::puzzle::Mode;
use crate::store::StoreError;

/// Collects keys by shard, and writes each frame that fills.
pub struct Distributor<'a, const W: usize> {
    partition: &'a Partition,
    lower_bounds: Vec<Key<W>>,
    /// The frame that each shard is filling. A frame with no capacity is not open.
    frames: Vec<Vec<Key<W>>>,
    open_frames: usize,
    spare_frames: &'a mut Vec<Vec<Key<W>>>,
    buffer: Vec<u8>,
    limits: Limits,
    files: ChildWriters<'a>,
}

impl<'a, const W: usize> Distributor<'a, W> {
    pub fn new(
        partition: &'a Partition,
        files: ChildWriters<'a>,
        spare_frames: &'a mut Vec<Vec<Key<W>>>,
        limits: Limits,
    ) -> Self {
        let shards = &partition.shards;
        Self {
            partition,
            lower_bounds: shards.iter().map(|shard| Key::from_words(&shard.lower_bound)).collect(),
            frames: vec![Vec::new(); shards.len()],
            open_frames: 0,
            spare_frames,
            buffer: Vec::new(),
            limits,
            files,
        }
    }

    pub fn add(&mut self, mode: Mode, mut keys: &[Key<W>]) -> Result<(), JobError> {
        let shards = self.shards_of(mode)?;
        while let Some(first) = keys.first() {
            let above = &self.lower_bounds[shards.start + 1..shards.end];
            let passed = above.partition_point(|bound| !first.lt(bound));
            let (shard, upper) = (shards.start + passed, *above.get(passed).unwrap_or(&Key::MAX));
            if self.frames[shard].capacity() == 0 {
                self.open(shard)?;
            }
            let (lower, frame) = (self.lower_bounds[shard], &mut self.frames[shard]);
            let fitting = keys.iter().take(self.limits.frame_keys - frame.len());
            let count = fitting.take_while(|&key| !key.lt(&lower) & key.lt(&upper)).count();
            frame.extend_from_slice(&keys[..count]);
            keys = &keys[count..];
            if frame.len() == self.limits.frame_keys {
                self.close(shard)?;
            }
        }
        Ok(())
    }

    /// Writes the frames that are not full, and gives the files back.
    pub fn finish(mut self) -> Result<ChildWriters<'a>, StoreError> {
        self.close_all()?;
        Ok(self.files)
    }

    fn shards_of(&self, mode: Mode) -> Result<Range<usize>, JobError> {
        let shards = &self.partition.shards;
        let range = shards.partition_point(|shard| shard.mode < mode)
            ..shards.partition_point(|shard| shard.mode <= mode);
        if range.is_empty() {
            return Err(JobError::Failed(format!("mode {} has no shard, which is a bug", mode.0)));
        }
        Ok(range)
    }

    #[cold]
    fn open(&mut self, shard: usize) -> Result<(), StoreError> {
        if self.open_frames == self.limits.open_frames {
            self.close_all()?;
        }
        let spare = self.spare_frames.pop();
        self.frames[shard] = spare.unwrap_or_else(|| Vec::with_capacity(self.limits.frame_keys));
        self.open_frames += 1;
        Ok(())
    }

    #[cold]
    fn close(&mut self, shard: usize) -> Result<(), StoreError> {
        let mut keys = mem::take(&mut self.frames[shard]);
        if keys.capacity() > 0 {
            let mode = self.partition.shards[shard].mode;
            let frame = codec::encode(mode, &keys, &mut self.buffer, self.limits.vectors);
            self.files.write(shard, frame, keys.len() as u64)?;
            keys.clear();
            self.spare_frames.push(keys);
            self.open_frames -= 1;
        }
        Ok(())
    }

    fn close_all(&mut self) -> Result<(), StoreError> {
        (0..self.frames.len()).try_for_each(|shard| self.close(shard))
    }
}
