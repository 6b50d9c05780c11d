//! Loading a snapshot lazily.
//!
//! A resume reads only the indexes of the files. A block comes into the array when a task first
//! needs it, so a time slice that is too short to load everything still makes progress.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::array::{Array, Staging};
use super::block::Block;
use super::kernel;
use super::owners::Owners;
use super::packing::unpack;
use super::snapshot::{BlockFile, Snapshot};
use super::table::Count;
use crate::job::{Job, JobError};
use crate::store::{FrameOffset, SealedFile, SealedReader, Store};

/// Opening a file is slow on a network file system, and a process may have only 1,024 open files.
const MAX_OPEN_FILES: usize = 128;

/// Where this rank's blocks are in a snapshot. The default loader has no blocks.
#[derive(Default)]
pub struct Loader {
    files: Vec<SealedFile>,
    /// Each block's location, by the parity of the ball's radius and the block. The location is `None` once
    /// the block is in the array.
    locations: HashMap<(usize, Block), Mutex<Option<Location>>>,
    /// The most recently opened files, each with its index in `files`.
    readers: Mutex<VecDeque<(usize, Arc<SealedReader>)>>,
}

#[derive(Clone, Copy)]
struct Location {
    file: usize,
    offset: FrameOffset,
    count: u32,
}

impl Loader {
    /// Reads the indexes of this rank's files. Also returns this rank's blocks of the snapshot's ball and of
    /// the next ball.
    pub fn new(
        job: &Job,
        snapshot: &Snapshot,
        array: &Array,
        owners: &Owners,
    ) -> Result<(Self, [Vec<Count>; 2]), JobError> {
        let (store, me) = (&job.store, job.cluster.rank());
        let (mut loader, mut counts) = (Self::default(), [Vec::new(), Vec::new()]);
        // A block of the next ball replaces an older version on the same side.
        for (ahead, files) in [&snapshot.ball, &snapshot.next_ball].into_iter().enumerate() {
            let is_wanted = |file: &&BlockFile| owners.between(file.first, file.last).contains(&me);
            let files: Vec<_> = files.iter().filter(is_wanted).collect();
            let indexes = files.par_iter().map(|file| file.read_index(store));
            let indexes: Vec<_> = job.pool.install(|| indexes.collect::<Result<_, _>>())?;
            for (file, index) in files.into_iter().zip(indexes) {
                for ((block, count), offset) in index {
                    let depth = array.layout.depth_with(block, snapshot.depth() + ahead);
                    if array.holds(depth, block) {
                        counts[ahead].push((block, count));
                        let location = Location { file: loader.files.len(), offset, count };
                        let location = (count < array.layout.capacity()).then_some(location);
                        loader.locations.insert((depth % 2, block), Mutex::new(location));
                    }
                }
                loader.files.push(file.file.clone());
            }
        }
        Ok((loader, counts))
    }

    pub fn is_empty(&self) -> bool {
        self.locations.is_empty()
    }

    /// Brings a block of the ball of radius `depth` into the array, if it is only in the snapshot. Call this
    /// before any other use of the block.
    pub fn load(
        &self,
        array: &Array,
        depth: usize,
        block: Block,
        store: &Store,
    ) -> Result<(), JobError> {
        let Some(location) = self.locations.get(&(depth % 2, block)) else { return Ok(()) };
        let mut location = location.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Location { file, offset, count }) = *location else { return Ok(()) };
        let reader = self.reader(file, store)?;
        let (mut packed, mut words) = (Vec::new(), vec![0; array.layout.block_words()]);
        reader.read_frame(offset, &mut packed)?;
        if unpack(&packed, &mut words).is_none() || kernel::count(&words) != count {
            return Err(reader.damage("a block is not as the index says").into());
        }
        array.write(depth, (block, count), &words, &mut Staging::default())?;
        *location = None;
        Ok(())
    }

    fn reader(&self, file: usize, store: &Store) -> Result<Arc<SealedReader>, JobError> {
        let readers = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, reader)) = readers().iter().find(|open| open.0 == file) {
            return Ok(reader.clone());
        }
        let reader = Arc::new(store.open(&self.files[file])?);
        let mut readers = readers();
        readers.push_front((file, reader.clone()));
        readers.truncate(MAX_OPEN_FILES);
        Ok(reader)
    }
}
