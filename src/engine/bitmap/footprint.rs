//! Fitting the array into the budgets.

use super::allowance::{Allowance, si};
use super::block::Block;
use super::layout::Layout;
use super::packing::max_bytes;
use super::tuning::Tuning;
use crate::job::JobError;
use crate::store::ScratchFile;

/// The memory left to the rest of the program, as (divisor of the budget, most bytes).
const SLACK: (u64, u64) = (8, 96 << 20);

/// Where a rank keeps its blocks of one side.
pub struct Placement {
    /// The rank's blocks, in order.
    pub blocks: Vec<Block>,
    /// How many of the first `blocks` are in memory.
    pub resident: usize,
}

impl Placement {
    /// How many blocks are in a file.
    pub fn spilled(&self) -> u64 {
        (self.blocks.len() - self.resident) as u64
    }
}

/// Where a rank keeps its blocks.
pub struct Footprint {
    pub sides: [Placement; 2],
    /// The bytes of memory taken, apart from the page cache.
    pub memory: u64,
    /// The bytes of scratch files.
    pub disk: u64,
}

impl Footprint {
    /// Divides the blocks `owned` between memory and disk.
    pub fn new(
        layout: &Layout,
        owned: &[Block],
        tuning: &Tuning,
        allowance: &Allowance,
    ) -> Result<Self, JobError> {
        allowance.admit(layout.overhead())?;
        let overhead = allowance.bytes(layout.overhead()) as u64;
        let sides: [Vec<_>; 2] = [0, 1].map(|side| {
            owned.iter().copied().filter(|&block| layout.is_on_side(block, side)).collect()
        });
        let blocks = (sides[0].len() + sides[1].len()) as u64;
        let room = room_for_array(blocks * layout.block_bytes(), allowance.memory - overhead);
        let resident = blocks.min(room.min(tuning.resident_bytes) / layout.block_bytes());
        let sides = sides.map(|side| Placement {
            resident: (side.len() as u64 * resident / blocks.max(1)) as usize,
            blocks: side,
        });
        let spilled = sides.iter().map(Placement::spilled).sum();
        Ok(Self {
            sides,
            memory: overhead + resident * layout.block_bytes(),
            disk: ScratchFile::size(spilled, max_bytes(layout.block_words())),
        })
    }

    /// Refuses an array that `room` bytes of disk cannot hold.
    pub fn check_fits(&self, room: u64) -> Result<(), JobError> {
        if self.disk <= room {
            return Ok(());
        }
        let [disk, memory, room] = [self.disk, self.memory, room].map(si);
        Err(JobError::Unfit(format!(
            "the bitmap engine needs {disk} of disk besides {memory} of memory, and may use \
             {room}; give it more, or use --engine frontier or --engine product, with a --depth"
        )))
    }
}

/// The most that an array of `bytes` may keep in memory, if `spare` is left beside the overhead.
pub fn room_for_array(bytes: u64, spare: u64) -> u64 {
    let spare = spare - (spare / SLACK.0).min(SLACK.1);
    // A file needs half of the memory as page cache. Otherwise a block is read again for each neighbour.
    if bytes <= spare { spare } else { spare / 2 }
}
