//! Merging a shard that is too large for memory.
//!
//! Each time the buffer fills, the keys go to a temporary file as a sorted *sequence*. To merge sequences,
//! always load the next frame of the sequence whose last loaded key is least (Knuth calls this forecasting).
//! No position up to that key is still unread, so the keys up to there are passed on as a batch. At most one
//! frame of each sequence stays in the buffer. If the buffer has no room for all sequences, an extra pass
//! first merges them into fewer, longer sequences.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::codec;
use super::distinct::Deduplicator;
use super::frames::{TemporaryFile, read_keys};
use super::key::{Key, compact};
use super::limits::Limits;
use crate::job::{JobError, TaskContext};
use crate::puzzle::Mode;
use crate::store::{Compression, FrameOffset, SealedReader, SealedWriter, StoreError};

/// Receives deduplicated keys, in ascending batches. A duplicate stays in its batch, but has no marks.
pub type BatchSink<'a, const W: usize> = dyn FnMut(&mut [Key<W>]) -> Result<(), JobError> + 'a;

/// Batches are about this long where memory allows, so that they fit the cache.
const BATCH_KEYS: usize = 1 << 18;

/// The memory in which a worker merges.
#[derive(Default)]
pub struct MergeBuffers<const W: usize> {
    pub keys: Vec<Key<W>>,
    pub deduplicator: Deduplicator,
    pub bytes: Vec<u8>,
}

/// Sorted sequences of keys, in a temporary file that is being written.
pub struct ExternalSort<'a> {
    writer: SealedWriter<'a>,
    sequences: Vec<Range<FrameOffset>>,
    buffer: Vec<u8>,
    mode: Mode,
    limits: Limits,
    context: TaskContext<'a>,
}

impl<'a> ExternalSort<'a> {
    pub fn new(mode: Mode, limits: Limits, context: TaskContext<'a>) -> Result<Self, StoreError> {
        let writer = context.store.create("sorting")?;
        Ok(Self { writer, sequences: Vec::new(), buffer: Vec::new(), mode, limits, context })
    }

    /// Writes the buffer's keys as a sequence, and empties the buffer.
    pub fn add<const W: usize>(&mut self, buffers: &mut MergeBuffers<W>) -> Result<(), JobError> {
        buffers.deduplicator.pool_marks(&mut buffers.keys);
        self.append(&mut buffers.keys)?;
        self.end_sequence();
        buffers.keys.clear();
        Ok(())
    }

    /// Passes on the keys of all sequences and of the buffer.
    pub fn finish<const W: usize>(
        mut self,
        buffers: &mut MergeBuffers<W>,
        sink: &mut BatchSink<W>,
    ) -> Result<(), JobError> {
        self.add(buffers)?;
        loop {
            let Self { writer, sequences, mode, limits, context, .. } = self;
            let file = TemporaryFile::seal(context.store, writer);
            let reader = file.open()?;
            if sequences.len() <= limits.sort_fan_in() {
                return merge(&reader, &sequences, limits, buffers, context, sink);
            }
            self = Self::new(mode, limits, context)?;
            for sequences in sequences.chunks(limits.sort_fan_in()) {
                merge(&reader, sequences, limits, buffers, context, &mut |keys| self.append(keys))?;
                self.end_sequence();
            }
        }
    }

    /// Adds a batch to the current sequence.
    fn append<const W: usize>(&mut self, keys: &mut [Key<W>]) -> Result<(), JobError> {
        let distinct = compact(keys, |key| key.marks() != 0);
        distinct.sort_unstable();
        for keys in distinct.chunks(self.limits.sort_frame_keys()) {
            let frame = codec::encode(self.mode, keys, &mut self.buffer, self.limits.vectors);
            self.writer.write_frame(frame, keys.len() as u64, Compression::None)?;
        }
        Ok(())
    }

    fn end_sequence(&mut self) {
        let start = self.sequences.last().map_or(0, |last| last.end);
        if start < self.writer.bytes() {
            self.sequences.push(start..self.writer.bytes());
        }
    }
}

/// Merges at most [`Limits::sort_fan_in`] sequences, reading each frame once.
fn merge<const W: usize>(
    reader: &SealedReader,
    sequences: &[Range<FrameOffset>],
    limits: Limits,
    MergeBuffers { keys, deduplicator, bytes }: &mut MergeBuffers<W>,
    context: TaskContext,
    sink: &mut BatchSink<W>,
) -> Result<(), JobError> {
    let left_behind = sequences.len() * limits.sort_frame_keys();
    let full = (2 * left_behind).max(BATCH_KEYS).min(limits.merge_keys);
    // For each unfinished sequence: its last loaded key, its next frame and its end.
    let mut cursors: BinaryHeap<_> = sequences
        .iter()
        .map(|frames| Reverse((None::<Key<W>>, frames.start, frames.end)))
        .collect();
    while let Some(Reverse((last, offset, end))) = cursors.pop() {
        context.stop.check()?;
        if let Some(last) = last.filter(|_| keys.len() >= full) {
            let mut length = 0;
            for index in 0..keys.len() {
                keys.swap(length, index);
                length += usize::from(!last.lt(&keys[length].bare()));
            }
            deduplicator.pool_marks(&mut keys[..length]);
            sink(&mut keys[..length])?;
            keys.drain(..length);
        }
        let (_, next) = read_keys(reader, offset, bytes, keys, limits.vectors)?;
        if next < end {
            cursors.push(Reverse((keys.last().copied(), next, end)));
        }
    }
    deduplicator.pool_marks(keys);
    sink(keys)?;
    keys.clear();
    Ok(())
}
