//! One sector of a stored layer: frames of sorted keys, then a frame with a sample of the keys.

use serde::{Deserialize, Serialize};

use super::codec;
use super::frames::{read_keys, read_value, write_value};
use super::key::Key;
use super::limits::Limits;
use super::partition::Sample;
use super::vectors::Vectors;
use crate::job::JobError;
use crate::puzzle::Mode;
use crate::store::{Compression, FrameOffset, SealedFile, SealedWriter, Store, StoreError};

/// Higher levels save a little disk and cost much time.
const COMPRESSION: Compression = Compression::Zstd(1);
/// How many times as many keys a frame has as a child file's frame. Longer frames compress better.
const FRAME_FACTOR: usize = 4;
/// More samples make the next layer's shards more even, and partitioning slower.
const SAMPLES_PER_SHARD: usize = 32;
/// About the most samples of a layer, since partitioning holds all their children in memory.
const SAMPLES_PER_LAYER: u64 = 1 << 17;

/// A finished file of a layer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LayerFile {
    pub file: SealedFile,
    /// Where the keys end and their sample begins.
    sample_at: FrameOffset,
}

impl LayerFile {
    /// Passes each frame of keys to `visit`, in order.
    pub fn read<const W: usize>(
        &self,
        store: &Store,
        vectors: Vectors,
        mut visit: impl FnMut(Mode, &mut [Key<W>]) -> Result<(), JobError>,
    ) -> Result<(), JobError> {
        let reader = store.open(&self.file)?;
        let (mut offset, mut buffer, mut keys) = (0, Vec::new(), Vec::new());
        while offset < self.sample_at {
            keys.clear();
            let (mode, next) = read_keys(&reader, offset, &mut buffer, &mut keys, vectors)?;
            visit(mode, &mut keys)?;
            offset = next;
        }
        Ok(())
    }

    /// Some keys of each mode that the file has.
    pub fn sample(&self, store: &Store) -> Result<Vec<Sample>, StoreError> {
        read_value(&store.open(&self.file)?, self.sample_at)
    }
}

/// A file of a layer, being written.
pub struct LayerWriter<'a> {
    writer: SealedWriter<'a>,
    sample: Vec<Sample>,
    /// How many keys a sample must stand for before the next sample is taken.
    least_weight: u64,
    buffer: Vec<u8>,
    limits: Limits,
}

impl<'a> LayerWriter<'a> {
    /// Begins a file of the layer at `depth`, which is made from about `children` keys in all.
    pub fn create(
        store: &'a Store,
        depth: u32,
        children: u64,
        limits: Limits,
    ) -> Result<Self, StoreError> {
        let writer = store.create(&format!("layer-{depth}"))?;
        let least_weight = children / SAMPLES_PER_LAYER.min(limits.sample_keys);
        Ok(Self { writer, sample: Vec::new(), least_weight, buffer: Vec::new(), limits })
    }

    /// Appends sorted keys: a whole shard, or one batch of a large shard.
    pub fn write<const W: usize>(&mut self, mode: Mode, keys: &[Key<W>]) -> Result<(), StoreError> {
        for keys in keys.chunks(FRAME_FACTOR * self.limits.frame_keys) {
            let frame = codec::encode(mode, keys, &mut self.buffer, self.limits.vectors);
            self.writer.write_frame(frame, keys.len() as u64, COMPRESSION)?;
        }
        let length = keys.len().div_ceil(SAMPLES_PER_SHARD).max(self.least_weight as usize);
        for keys in keys.chunks(length.max(1)) {
            let (middle, weight) = (keys[keys.len() / 2], keys.len() as u64);
            match self.sample.last_mut() {
                Some(last) if last.mode == mode && last.weight < self.least_weight => {
                    last.weight += weight;
                }
                _ => self.sample.push(Sample { mode, words: middle.0.to_vec(), weight }),
            }
        }
        Ok(())
    }

    pub fn seal(mut self) -> Result<LayerFile, JobError> {
        let sample_at = write_value(&mut self.writer, &self.sample)?;
        Ok(LayerFile { file: self.writer.seal(), sample_at })
    }
}
