//! Frames of keys and of indexes in sealed files, and sealed files that last only for a task.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codec;
use super::key::Key;
use super::vectors::Vectors;
use crate::job::JobError;
use crate::puzzle::Mode;
use crate::store::{
    Compression, FrameOffset, SealedFile, SealedReader, SealedWriter, Store, StoreError,
};

/// Appends the keys of a frame to `keys`. Returns their mode, and where the next frame starts.
pub fn read_keys<const W: usize>(
    reader: &SealedReader,
    offset: FrameOffset,
    buffer: &mut Vec<u8>,
    keys: &mut Vec<Key<W>>,
    vectors: Vectors,
) -> Result<(Mode, FrameOffset), StoreError> {
    let next = reader.read_frame(offset, buffer)?;
    Ok((codec::decode(buffer, keys, vectors).ok_or_else(|| unreadable(reader))?, next))
}

/// Appends a frame that holds one value and no keys.
pub fn write_value(
    writer: &mut SealedWriter,
    value: &impl Serialize,
) -> Result<FrameOffset, JobError> {
    let bytes = postcard::to_stdvec(value)
        .map_err(|error| JobError::Failed(format!("an index cannot be encoded: {error}")))?;
    Ok(writer.write_frame(&bytes, 0, Compression::None)?)
}

/// Reads what [`write_value`] wrote.
pub fn read_value<T: DeserializeOwned>(
    reader: &SealedReader,
    offset: FrameOffset,
) -> Result<T, StoreError> {
    let mut bytes = Vec::new();
    reader.read_frame(offset, &mut bytes)?;
    postcard::from_bytes(&bytes).map_err(|_| unreadable(reader))
}

/// The error for a frame that passes its checksum and yet cannot be decoded.
fn unreadable(reader: &SealedReader) -> StoreError {
    reader.damage("a frame does not hold what it should")
}

/// A sealed file that no checkpoint names. It is discarded when it is dropped.
pub struct TemporaryFile<'a> {
    store: &'a Store,
    file: SealedFile,
}

impl<'a> TemporaryFile<'a> {
    pub fn seal(store: &'a Store, writer: SealedWriter) -> Self {
        Self { store, file: writer.seal() }
    }

    pub fn open(&self) -> Result<SealedReader, StoreError> {
        self.store.open(&self.file)
    }
}

impl Drop for TemporaryFile<'_> {
    fn drop(&mut self) {
        self.store.discard(&self.file.name);
    }
}
