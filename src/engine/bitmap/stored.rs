//! Reading the blocks of a snapshot.
//!
//! Opening a snapshot reads only the indexes of its files. Consecutive blocks of a file are read together, as an
//! *extent*. A block is needed once for each of its neighbours, so the extents that were used last stay in memory.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use itertools::Itertools;
use lru::LruCache;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::block::Block;
use super::layout::Layout;
use super::owners::Owners;
use super::packing::max_bytes;
use super::snapshot::{BlockFile, Snapshot};
use super::table::Count;
use crate::job::{Job, JobError};
use crate::store::{Extent, FileName, FrameOffset, SealedFile, Store};

/// The least memory of an extent, and the most that a small block gets. The most is a huge page.
const EXTENT_BYTES: (usize, usize) = (64 << 10, 2 << 20);
/// Extents are made smaller until the cache has this many.
const EXTENTS: usize = 256;

/// The extents that were used last, by their file and their start.
pub struct ExtentCache {
    extents: Mutex<LruCache<(FileName, FrameOffset), Arc<Cached>>>,
    /// The most bytes of frames in an extent.
    extent_bytes: usize,
}

struct Cached {
    extent: Extent,
    /// For each frame, whether it has passed its checksum.
    is_checked: Vec<AtomicBool>,
}

impl ExtentCache {
    /// A cache of about `memory` bytes, and of one extent at least.
    pub fn new(layout: &Layout, memory: u64) -> Self {
        let extent_memory = Self::extent_memory(layout.block_words(), memory);
        let extents =
            NonZeroUsize::new(memory as usize / extent_memory).unwrap_or(NonZeroUsize::MIN);
        Self {
            extents: LruCache::new(extents).into(),
            extent_bytes: extent_memory - Extent::SPARE_BYTES,
        }
    }

    /// The memory of an extent in a cache of `memory` bytes, if a block has so many words.
    pub fn extent_memory(block_words: usize, memory: u64) -> usize {
        let least = max_bytes(block_words) + Extent::FRAME_BYTES + Extent::SPARE_BYTES;
        (memory as usize / EXTENTS)
            .clamp(EXTENT_BYTES.0, EXTENT_BYTES.1)
            .max(least)
            .next_multiple_of(EXTENT_BYTES.0)
    }

    fn get(&self, (file, frames, count): &Listed, store: &Store) -> Result<Arc<Cached>, JobError> {
        let (key, mut extents) = ((file.name.clone(), frames.start), self.extents.lock());
        if let Some(cached) = extents.get(&key) {
            return Ok(cached.clone());
        }
        // Fresh memory is slow, so the extent that must go gives its memory to the new one.
        let is_full = extents.len() == extents.cap().get();
        let oldest = is_full.then(|| extents.pop_lru()).flatten();
        drop(extents);
        let reused = oldest.and_then(|(_, it)| Some(Arc::into_inner(it)?.extent));
        let mut extent = reused.map_or_else(|| Extent::new(self.extent_bytes), Ok)?;
        extent.read(&store.open(file)?, frames.clone())?;
        let cached =
            Arc::new(Cached { extent, is_checked: (0..*count).map(|_| false.into()).collect() });
        self.extents.lock().put(key, cached.clone());
        Ok(cached)
    }
}

/// An extent's file, its range there, and how many frames it has.
type Listed = (Arc<SealedFile>, Range<FrameOffset>, usize);

struct Location {
    extent: usize,
    /// The frame's number in its extent, and its range in the file.
    number: usize,
    frame: Range<FrameOffset>,
}

/// This rank's blocks of a snapshot, without the full ones.
pub struct StoredBlocks {
    extents: Vec<Listed>,
    /// By the parity of the ball's radius, and the block.
    locations: HashMap<(usize, Block), Location>,
    cache: Arc<ExtentCache>,
}

impl StoredBlocks {
    /// Reads the indexes of this rank's files. Also returns this rank's blocks of the snapshot's ball, with any
    /// of the other side, and those of the next ball.
    pub fn open(
        job: &Job,
        snapshot: &Snapshot,
        (layout, owners): (&Layout, &Owners),
        cache: Arc<ExtentCache>,
    ) -> Result<(Self, [Vec<Count>; 2]), JobError> {
        let (store, me, depth) = (&job.store, job.cluster.rank(), snapshot.depth());
        let mut stored = Self { extents: Vec::new(), locations: HashMap::default(), cache };
        let mut counts = [Vec::new(), Vec::new()];
        let last_ball = if snapshot.has_both_sides { &snapshot.last_ball[..] } else { &[] };
        // A block of a later ball replaces an older version on the same side.
        for (files, ahead) in [(last_ball, 0), (&snapshot.ball, 0), (&snapshot.next_ball, 1)] {
            let is_wanted = |file: &&BlockFile| owners.between(file.first, file.last).contains(&me);
            let files = files.iter().filter(is_wanted).collect_vec();
            let indexes = files.par_iter().map(|file| file.read_index(store));
            let indexes: Vec<_> = job.pool.install(|| indexes.collect::<Result<_, _>>())?;
            for (BlockFile { file, index: end, .. }, index) in files.into_iter().zip(indexes) {
                let (file, ends) =
                    (Arc::new(file.clone()), index.iter().skip(1).map(|it| it.1).chain(*end));
                for (&((block, count), start), end) in index.iter().zip(ends) {
                    let is_on_side = layout.is_on_side(block, depth + ahead);
                    if owners.of(block) == me && (is_on_side || snapshot.has_both_sides) {
                        counts[ahead].push((block, count));
                        stored.add(
                            (layout.depth_with(block, depth + ahead) % 2, block),
                            &file,
                            start..end,
                        );
                    }
                }
            }
        }
        Ok((stored, counts))
    }

    /// Lists a block, whose frame is empty if the block is full.
    fn add(&mut self, key: (usize, Block), file: &Arc<SealedFile>, frame: Range<FrameOffset>) {
        if frame.is_empty() {
            self.locations.remove(&key);
            return;
        }
        let has_room = |(own, frames, _): &Listed| {
            Arc::ptr_eq(own, file) && frame.end - frames.start <= self.cache.extent_bytes as u64
        };
        if !self.extents.last().is_some_and(has_room) {
            self.extents.push((file.clone(), frame.clone(), 0));
        }
        let extent = self.extents.len() - 1;
        let (_, frames, count) = &mut self.extents[extent];
        (frames.end, *count) = (frame.end, *count + 1);
        self.locations.insert(key, Location { extent, number: *count - 1, frame });
    }

    /// The blocks, each with the parity of its ball's radius.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, Block)> {
        self.locations.keys().copied()
    }

    /// How much is read at once, which also suits writing.
    pub fn transfer_bytes(&self) -> usize {
        self.cache.extent_bytes + Extent::SPARE_BYTES
    }

    pub fn has(&self, depth: usize, block: Block) -> bool {
        self.locations.contains_key(&(depth % 2, block))
    }

    /// Lends `reader` a packed block of the ball of radius `depth`. If `reader` finds the block malformed, the file
    /// counts as damaged.
    pub fn read<T>(
        &self,
        (depth, block): (usize, Block),
        store: &Store,
        reader: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T, JobError> {
        let missing = || JobError::Failed(format!("no file has block {block} of layer {depth}"));
        let Location { extent, number, frame } =
            self.locations.get(&(depth % 2, block)).ok_or_else(missing)?;
        let (file, cached) =
            (&self.extents[*extent].0, self.cache.get(&self.extents[*extent], store)?);
        let is_checked = &cached.is_checked[*number];
        if !is_checked.load(Relaxed) && !cached.extent.is_intact(file, frame.clone()) {
            return Err(store.open(file)?.damage("a frame fails its checksum").into());
        }
        is_checked.store(true, Relaxed);
        match reader(cached.extent.frame(frame.clone())) {
            Some(result) => Ok(result),
            None => Err(store.open(file)?.damage("a block is not as the index says").into()),
        }
    }
}
