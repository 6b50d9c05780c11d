//! Writing a snapshot: which blocks go into new files, and which files stay from the last snapshot.

use std::mem;

use super::ball::Ball;
use super::block::Block;
use super::owners::Owners;
use super::snapshot::{BlockFile, Snapshot};
use super::table::Count;

/// A save writes at most about this many files for each ball, since the manifest lists every file.
pub const MAX_FILES: usize = 4096;

/// The radius of a ball, and the ball's blocks that one file is to hold.
pub type Batch = (usize, Vec<Count>);

/// A snapshot being written.
pub struct Save {
    /// The snapshot, with the files written so far.
    pub snapshot: Snapshot,
    /// One batch for each task. A batch is emptied once its file is written.
    pub batches: Vec<Batch>,
}

impl Save {
    /// Plans the files of `snapshot`, which has none yet, to replace the snapshot `last`.
    ///
    /// `computed` has each block's count in the next ball, or 0 for a block not yet computed. `saved` is the
    /// value of `computed` when `last` was taken.
    pub fn new(
        mut snapshot: Snapshot,
        last: Option<&Snapshot>,
        ball: &Ball,
        [computed, saved]: [&[u32]; 2],
        owners: &Owners,
        file_bytes: u64,
    ) -> Self {
        let (layout, depth) = (&ball.array.layout, ball.depth);
        // The count of each block to write, or 0, for this ball and for the next.
        let mut unsaved = [vec![0; computed.len()], computed.to_vec()];
        for block in layout.blocks() {
            let (at, count) = (block as usize, ball.table.count(block));
            if layout.is_on_side(block, depth) {
                unsaved[0][at] = count;
            } else if snapshot.has_both_sides {
                unsaved[0][at] = count.max(computed[at]);
            }
        }
        let omit_saved = |counts: &mut [u32]| {
            counts.iter_mut().zip(saved).filter(|pair| *pair.1 > 0).for_each(|pair| *pair.0 = 0)
        };
        match last {
            Some(last) if last.depth() == depth => {
                snapshot = Snapshot { listed: snapshot.listed, ..last.clone() };
                unsaved[0].fill(0);
                omit_saved(&mut unsaved[1]);
            }
            Some(last) if last.depth() + 1 == depth => {
                snapshot.ball = last.next_ball.clone();
                omit_saved(&mut unsaved[0]);
            }
            _ => {}
        }
        let mut batches = Vec::new();
        for (depth, counts) in (depth..).zip(unsaved) {
            let blocks: Vec<_> = layout.blocks().filter(|&at| counts[at as usize] > 0).collect();
            let least = (file_bytes / layout.block_bytes()).max(1) as usize;
            let per_file = least.max(blocks.len().div_ceil(MAX_FILES));
            let count = |&block: &Block| (block, counts[block as usize]);
            let files = owners.divide(&blocks).into_iter().flat_map(|own| own.chunks(per_file));
            batches.extend(files.map(|blocks| (depth, blocks.iter().map(count).collect())));
        }
        Self { snapshot, batches }
    }

    /// Adds the file of a batch to the snapshot.
    pub fn record(&mut self, batch: usize, file: BlockFile) {
        let (depth, _) = mem::take(&mut self.batches[batch]);
        match depth == self.snapshot.depth() {
            true => self.snapshot.ball.push(file),
            false => self.snapshot.next_ball.push(file),
        }
    }

    pub fn is_complete(&self) -> bool {
        self.batches.iter().all(|(_, blocks)| blocks.is_empty())
    }
}
