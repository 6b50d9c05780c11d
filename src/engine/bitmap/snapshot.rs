//! Snapshots: what this engine's checkpoints hold, and the format of their files.
//!
//! A snapshot has the newest complete ball, and the blocks of the next ball that have been computed. A sweep
//! rebuilds the rest. A search in memory writes a snapshot when one is due. In a search on disk, the snapshot's
//! files are the only copy of the array, and each task of a sweep adds one.
//!
//! A file has one frame for each block that is not full, with the packed block. The last frame is the file's
//! index.

use std::collections::BTreeSet;
use std::mem::{replace, take};

use serde::{Deserialize, Serialize};

use super::block::{Block, Index};
use super::kernel;
use super::layout::{Layout, Shape};
use super::packing::{pack, records, unpack};
use super::table::Count;
use crate::job::{JobError, TaskContext};
use crate::puzzle::{Label, Layer};
use crate::store::{DirectWriter, FrameOffset, SealedFile, Store};

/// How much a save from memory writes at once. The budget has no room set aside for this.
const BUFFER_BYTES: usize = 512 << 10;

/// What a checkpoint keeps.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedState {
    pub snapshot: Option<Snapshot>,
    /// Once the search is complete, the labels of each position of the last layer.
    #[serde(default)]
    pub antipodes: Vec<Vec<Label>>,
}

/// The state from which the search can resume.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(flatten)]
    pub shape: Shape,
    /// The layers up to the radius of the ball.
    pub layers: Vec<Layer>,
    /// Whether `ball` or `last_ball` has the other side too. Listing the next layer's positions needs that side.
    pub has_both_sides: bool,
    /// The listed positions of the last layer, and of the next layer.
    pub listed: [BTreeSet<Index>; 2],
    /// The blocks of the newest complete ball that are not empty.
    #[serde(rename = "parts")]
    pub ball: Vec<BlockFile>,
    /// The computed blocks of the next ball. If a file is lost, only its own blocks are computed again.
    #[serde(default)]
    pub next_ball: Vec<BlockFile>,
    /// All of the ball before the newest, or nothing. It makes good a lost file of `ball`.
    #[serde(default)]
    pub last_ball: Vec<BlockFile>,
}

impl Snapshot {
    pub fn depth(&self) -> usize {
        self.layers.len() - 1
    }

    pub fn files(&self) -> impl Iterator<Item = &BlockFile> {
        self.ball.iter().chain(&self.next_ball).chain(&self.last_ball)
    }

    /// What is left of the snapshot with only its intact files, if a search can go on from that. A search that
    /// `is_sampling` cannot do without the other side.
    pub fn repaired(
        mut self,
        is_intact: impl Fn(&BlockFile) -> bool,
        is_sampling: bool,
    ) -> Option<Self> {
        self.next_ball.retain(&is_intact);
        let [has_ball, has_last] =
            [&self.ball, &self.last_ball].map(|files| files.iter().all(&is_intact));
        if has_ball && has_last {
            return Some(self);
        } else if is_sampling && self.has_both_sides {
            return None;
        }
        let last_ball = take(&mut self.last_ball);
        if !has_ball {
            (has_last && !last_ball.is_empty()).then_some(())?;
            self.next_ball = replace(&mut self.ball, last_ball);
            self.next_ball.retain(is_intact);
            self.layers.pop();
            self.listed = [BTreeSet::new(), take(&mut self.listed[0])];
        }
        Some(Self { has_both_sides: false, ..self })
    }
}

/// One file of a snapshot, with some of the blocks from `first` to `last`.
#[derive(Clone, Serialize, Deserialize)]
pub struct BlockFile {
    pub first: Block,
    pub last: Block,
    pub file: SealedFile,
    /// Where the file's index is. A file of format 1 has no index until it is [upgraded](Self::upgrade).
    #[serde(default)]
    pub index: Option<FrameOffset>,
}

/// A block of a file, its number of positions, and where its frame is unless it is full.
pub type IndexEntry = (Count, FrameOffset);

impl BlockFile {
    pub fn read_index(&self, store: &Store) -> Result<Vec<IndexEntry>, JobError> {
        let (reader, mut frame) = (store.open(&self.file)?, Vec::new());
        let missing = || reader.damage("it has no index of its blocks");
        reader.read_frame(self.index.ok_or_else(missing)?, &mut frame)?;
        Ok(postcard::from_bytes(&frame).map_err(|_| missing())?)
    }

    /// Copies a file of format 1, whose frames are lists of records, into the current format.
    pub fn upgrade(
        &self,
        layout: &Layout,
        depth: usize,
        context: TaskContext,
    ) -> Result<Self, JobError> {
        let reader = context.store.open(&self.file)?;
        let malformed = || reader.damage("a frame is not a list of blocks");
        let mut writer = BlockWriter::new(context.store, layout, depth)?;
        let (mut offset, mut frame, mut words) = (0, Vec::new(), vec![0; layout.block_words()]);
        while offset < reader.end() {
            context.stop.check()?;
            offset = reader.read_frame(offset, &mut frame)?;
            for (block, packed) in records(&frame).ok_or_else(malformed)? {
                let mut count = layout.capacity();
                if !packed.is_empty() {
                    unpack(packed, &mut words).ok_or_else(malformed)?;
                    count = kernel::count(&words);
                }
                writer.add_words((block, count), &words)?;
            }
        }
        writer.finish()
    }
}

/// A [`BlockFile`] being written.
pub struct BlockWriter<'a> {
    layout: &'a Layout,
    file: DirectWriter<'a>,
    index: Vec<IndexEntry>,
    packed: Vec<u8>,
}

impl<'a> BlockWriter<'a> {
    pub fn new(store: &'a Store, layout: &'a Layout, depth: usize) -> Result<Self, JobError> {
        Self::with_buffer(store, layout, depth, BUFFER_BYTES)
    }

    /// A writer that writes so many bytes at once.
    pub fn with_buffer(
        store: &'a Store,
        layout: &'a Layout,
        depth: usize,
        bytes: usize,
    ) -> Result<Self, JobError> {
        let file = DirectWriter::new(store.create(&format!("ball-{depth}"))?, bytes)?;
        Ok(Self { layout, file, index: Vec::new(), packed: Vec::new() })
    }

    /// Appends a block. Blocks must come in ascending order. Unless the block is full, `pack` writes its packed form.
    pub fn add(
        &mut self,
        count: Count,
        pack: impl FnOnce(&mut Vec<u8>) -> Result<(), JobError>,
    ) -> Result<(), JobError> {
        self.index.push((count, self.file.bytes()));
        if count.1 < self.layout.capacity() {
            self.packed.clear();
            pack(&mut self.packed)?;
            self.file.write_frame(&self.packed, 1)?;
        }
        Ok(())
    }

    /// Appends a block that has these words, or none if it is full.
    pub fn add_words(&mut self, count: Count, words: &[u64]) -> Result<(), JobError> {
        let layout = self.layout;
        self.add(count, |packed| {
            pack(layout, words, count.1, packed);
            Ok(())
        })
    }

    pub fn finish(mut self) -> Result<BlockFile, JobError> {
        let frame = postcard::to_stdvec(&self.index)
            .map_err(|error| JobError::Failed(format!("an index cannot be encoded: {error}")))?;
        let index = Some(self.file.bytes());
        self.file.write_frame(&frame, 0)?;
        let ends = [self.index.first(), self.index.last()];
        let [first, last] = ends.map(|entry| entry.map_or(0, |&((block, _), _)| block));
        Ok(BlockFile { first, last, file: self.file.seal()?, index })
    }
}
