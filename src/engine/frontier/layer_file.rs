//! One sector of a stored layer: frames of sorted keys, then a frame with a sample of them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::budget::Vectors;
use super::codec;
use super::key::Key;
use super::plan::Sample;
use crate::job::JobError;
use crate::puzzle::Cell;
use crate::store::{
    Compression, FrameOffset, SealedFile, SealedReader, SealedWriter, Store, StoreError,
};

/// Higher levels save a little disk and cost much time.
const COMPRESSION: Compression = Compression::Zstd(1);
/// The keys in a frame, in frames of a run. Longer frames compress better.
const FRAME_FACTOR: usize = 4;
/// More samples make the next layer's shards more even, and planning slower.
const SAMPLES_PER_SHARD: usize = 32;
/// The most samples of a layer, since planning holds all their children in memory.
const SAMPLES_PER_LAYER: usize = 1 << 17;

/// A finished file of a layer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LayerFile {
    pub file: SealedFile,
    /// Where the keys end and their sample begins.
    pub sample_at: FrameOffset,
}

impl LayerFile {
    /// Passes each frame of keys to `visit`, in order.
    pub fn read<const W: usize>(
        &self,
        store: &Store,
        vectors: Vectors,
        mut visit: impl FnMut(Cell, &mut [Key<W>]) -> Result<(), JobError>,
    ) -> Result<(), JobError> {
        let reader = store.open(&self.file)?;
        let (mut offset, mut frame, mut keys) = (0, Vec::new(), Vec::new());
        while offset < self.sample_at {
            offset = reader.read_frame(offset, &mut frame)?;
            keys.clear();
            let blank =
                codec::decode(&frame, &mut keys, vectors).ok_or_else(|| unreadable(&reader))?;
            visit(blank, &mut keys)?;
        }
        Ok(())
    }

    /// Some keys of each shard that has any.
    pub fn sample(&self, store: &Store) -> Result<Vec<Sample>, StoreError> {
        read_record(&store.open(&self.file)?, self.sample_at)
    }
}

/// A file of a layer, being written.
pub struct LayerWriter<'a> {
    writer: SealedWriter<'a>,
    sample: Vec<Sample>,
    buffer: Vec<u8>,
    frame_keys: usize,
    samples_per_shard: usize,
    vectors: Vectors,
}

impl<'a> LayerWriter<'a> {
    /// Begins a file of the layer at `depth`, which has `shards` shards in all.
    pub fn create(
        store: &'a Store,
        depth: u32,
        shards: usize,
        run_frame_keys: usize,
        vectors: Vectors,
    ) -> Result<Self, StoreError> {
        Ok(Self {
            writer: store.create(&format!("layer-{depth}"))?,
            sample: Vec::new(),
            buffer: Vec::new(),
            frame_keys: FRAME_FACTOR * run_frame_keys,
            samples_per_shard: (SAMPLES_PER_LAYER / shards).clamp(1, SAMPLES_PER_SHARD),
            vectors,
        })
    }

    /// Appends the sorted keys of a shard.
    pub fn write<const W: usize>(
        &mut self,
        blank: Cell,
        keys: &[Key<W>],
    ) -> Result<(), StoreError> {
        for keys in keys.chunks(self.frame_keys) {
            let frame = codec::encode(blank, keys, &mut self.buffer, self.vectors);
            self.writer.write_frame(frame, keys.len() as u64, COMPRESSION)?;
        }
        for stretch in keys.chunks(keys.len().div_ceil(self.samples_per_shard).max(1)) {
            let words = stretch[stretch.len() / 2].0.to_vec();
            self.sample.push(Sample { blank, words, weight: stretch.len() as u64 });
        }
        Ok(())
    }

    pub fn seal(mut self) -> Result<LayerFile, JobError> {
        let sample_at = write_record(&mut self.writer, &self.sample)?;
        Ok(LayerFile { file: self.writer.seal(), sample_at })
    }
}

/// Appends a frame that holds one value and no keys.
pub fn write_record(
    writer: &mut SealedWriter,
    value: &impl Serialize,
) -> Result<FrameOffset, JobError> {
    let bytes = postcard::to_stdvec(value)
        .map_err(|error| JobError::Failed(format!("an index cannot be encoded: {error}")))?;
    Ok(writer.write_frame(&bytes, 0, Compression::None)?)
}

/// Reads what [`write_record`] wrote.
pub fn read_record<T: DeserializeOwned>(
    reader: &SealedReader,
    offset: FrameOffset,
) -> Result<T, StoreError> {
    let mut bytes = Vec::new();
    reader.read_frame(offset, &mut bytes)?;
    postcard::from_bytes(&bytes).map_err(|_| unreadable(reader))
}

/// The error for a frame that passes its checksum and yet makes no sense.
pub fn unreadable(reader: &SealedReader) -> StoreError {
    reader.damage("a frame does not hold what it should")
}
