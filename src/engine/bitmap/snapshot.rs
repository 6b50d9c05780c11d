//! Sealed copies of the newest ball, which are this engine's checkpoints.
//!
//! The live array is overwritten as the search goes and may reach the disk in any order, so it is
//! never read after a restart. One side is enough, since a sweep rebuilds the other. A file holds a
//! range of blocks, as frames that are bundles; a full block has an empty record, and an empty
//! block has none.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::array::{Array, Staging};
use super::kernel;
use super::layout::{Block, Index};
use super::ledger::{Count, Ledger};
use super::packing::{add_record, records};
use crate::job::{JobError, TaskContext};
use crate::puzzle::Layer;
use crate::store::{Compression, SealedFile};

/// A frame ends once it has this many bytes. Each thread holds one, and each costs two writes.
const FRAME_BYTES: usize = 1 << 20;

/// The search goes on for at least this many times as long as a snapshot took, less the first
/// second of that. More keeps a slow disk from taking over the run, but a crash loses more.
const SEARCH_PER_COPY: u32 = 4;

/// What the search can go on from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    /// The layout's number of outer tiles.
    pub outer: usize,
    /// The layers up to the radius of the ball.
    pub layers: Vec<Layer>,
    /// Whether it has the other side too, against which the next layer's positions can be listed.
    pub has_both_sides: bool,
    /// What was listed of the last layer, and of the next.
    pub listed: [Vec<Index>; 2],
    pub parts: Vec<Part>,
}

/// One file of a snapshot.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub first: Block,
    pub last: Block,
    pub file: SealedFile,
}

impl Snapshot {
    pub fn depth(&self) -> usize {
        self.layers.len() - 1
    }
}

/// When the next snapshot is due.
pub struct Schedule {
    every: Duration,
    wait: Duration,
    since: Instant,
}

impl Schedule {
    pub fn new(every: Duration) -> Self {
        Self { every, wait: every, since: Instant::now() }
    }

    pub fn is_due(&self) -> bool {
        self.since.elapsed() >= self.wait
    }

    pub fn begin_copy(&mut self) {
        self.since = Instant::now();
    }

    /// Notes that a snapshot has been saved or loaded.
    pub fn restart(&mut self) {
        let cost = self.since.elapsed().saturating_sub(Duration::from_secs(1));
        (self.wait, self.since) = (self.every.max(cost * SEARCH_PER_COPY), Instant::now());
    }
}

/// The array, as it is copied to or from a snapshot of the ball of radius `depth`.
pub struct Copier {
    pub array: Arc<Array>,
    pub ledger: Arc<Ledger>,
    pub depth: usize,
}

impl Copier {
    /// Writes `blocks`, of which there is at least one, to a file.
    pub fn save(&self, blocks: &[Block], context: TaskContext) -> Result<Part, JobError> {
        let mut writer = context.store.create(&format!("ball-{}", self.depth))?;
        let (mut bundle, mut bundled) = (Vec::new(), 0);
        let (first, last) = (blocks[0], blocks[blocks.len() - 1]);
        for (at, &block) in blocks.iter().enumerate() {
            // One block ahead keeps the disk busy, and takes no memory to speak of.
            for &next in blocks[at..].iter().take(2).filter(|&&next| self.ledger.is_stored(next)) {
                self.array.prefetch(self.side(next), next);
            }
            add_record(&mut bundle, block, |bytes| match self.ledger.is_full(block) {
                true => Ok(()),
                false => {
                    self.array.pack(self.side(block), (block, self.ledger.count(block)), bytes)
                }
            })?;
            bundled += 1;
            if bundle.len() >= FRAME_BYTES || block == last {
                context.stop.check()?;
                writer.write_frame(&bundle, bundled, Compression::None)?;
                bundle.clear();
                bundled = 0;
            }
        }
        Ok(Part { first, last, file: writer.seal() })
    }

    /// Reads this rank's blocks from a file, and counts them.
    pub fn load(
        &self,
        file: &SealedFile,
        staging: &mut Staging,
        context: TaskContext,
    ) -> Result<Vec<Count>, JobError> {
        let (reader, layout) = (context.store.open(file)?, &self.array.layout);
        let senseless = || reader.damage("a frame is not a bundle of blocks");
        let (mut offset, mut bundle, mut counts) = (0, Vec::new(), Vec::new());
        let mut unpacked = Staging::default();
        while offset < reader.end() {
            context.stop.check()?;
            offset = reader.read_frame(offset, &mut bundle)?;
            let records = records(&bundle).ok_or_else(senseless)?;
            for (block, packed) in records {
                if !self.array.holds(self.side(block), block) {
                    continue;
                }
                let mut count = layout.capacity();
                if !packed.is_empty() {
                    let words = unpacked.unpack(layout, packed).ok_or_else(senseless)?;
                    count = kernel::count(words);
                    self.array.write(self.side(block), (block, count), words, staging)?;
                }
                counts.push((block, count));
            }
        }
        Ok(counts)
    }

    /// A depth whose side has the newest version of a block.
    fn side(&self, block: Block) -> usize {
        self.depth + usize::from(!self.array.layout.is_on_side(block, self.depth))
    }
}
