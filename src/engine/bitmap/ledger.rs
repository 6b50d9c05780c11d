//! What every rank knows of every block, so that most need not be touched.

use super::layout::{Block, Layout};
use crate::puzzle::Metric;

/// A block, and how many positions it has now.
pub type Count = (Block, u32);

/// How many positions each block has in the newest ball that includes it.
#[derive(Clone)]
pub struct Ledger {
    capacity: u32,
    counts: Vec<u32>,
    /// Whether the block has positions that have not been passed on to its neighbours.
    is_fresh: Vec<bool>,
}

impl Ledger {
    pub fn new(layout: &Layout) -> Self {
        let blocks = layout.blocks().len();
        Self { capacity: layout.capacity(), counts: vec![0; blocks], is_fresh: vec![false; blocks] }
    }

    pub fn count(&self, block: Block) -> u32 {
        self.counts[block as usize]
    }

    pub fn is_full(&self, block: Block) -> bool {
        self.count(block) == self.capacity
    }

    /// Whether the array holds the block. The count says all about one that is empty or full.
    pub fn is_stored(&self, block: Block) -> bool {
        self.count(block) > 0 && !self.is_full(block)
    }

    pub fn is_fresh(&self, block: Block) -> bool {
        self.is_fresh[block as usize]
    }

    /// Takes in the blocks that have grown.
    pub fn enter(&mut self, counts: &[Count]) {
        for &(block, count) in counts {
            (self.counts[block as usize], self.is_fresh[block as usize]) = (count, true);
        }
    }

    /// Notes that a sweep has passed on all of the ball of radius `depth`.
    pub fn pass_on(&mut self, layout: &Layout, depth: usize) {
        for block in layout.blocks() {
            if self.is_fresh(block) && layout.is_on_side(block, depth) {
                self.is_fresh[block as usize] = false;
            }
        }
    }

    /// The blocks that the sweep from the ball of radius `depth` must compute, in order.
    pub fn due(&self, layout: &Layout, depth: usize) -> Vec<Block> {
        let mut is_due = vec![false; self.counts.len()];
        for block in layout.blocks().filter(|&at| self.is_fresh(at) && layout.is_on_side(at, depth))
        {
            layout.neighbours(block).for_each(|next| is_due[next as usize] = true);
            // The other side's copy of it is out of date.
            is_due[block as usize] |= layout.metric == Metric::Multi;
        }
        layout.blocks().filter(|&block| is_due[block as usize] && !self.is_full(block)).collect()
    }

    /// The neighbours that must be read to compute a block. A full one fills it with no reading.
    pub fn sources(&self, layout: &Layout, block: Block) -> Vec<Block> {
        let mut sources: Vec<_> =
            layout.neighbours(block).filter(|&at| self.is_fresh(at)).collect();
        if sources.iter().any(|&source| self.is_full(source)) {
            sources.clear();
        }
        sources
    }

    /// The size of the ball of radius `depth`, for the blank in each cell that its side has.
    pub fn ball(&self, layout: &Layout, depth: usize, cells: usize) -> Vec<u64> {
        let mut by_cell = vec![0; cells];
        for block in layout.blocks().filter(|&block| layout.is_on_side(block, depth)) {
            by_cell[layout.cell(block).index()] += u64::from(self.count(block));
        }
        by_cell
    }
}
