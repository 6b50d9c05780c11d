//! A count for each block, which every rank keeps, so that a sweep can skip most blocks.

use itertools::Itertools;

use super::block::Block;
use super::layout::Layout;

/// A block, and how many positions it has now.
pub type Count = (Block, u32);

/// How many positions each block has in the newest ball that includes it.
#[derive(Clone)]
pub struct BlockTable {
    capacity: u32,
    counts: Vec<u32>,
    /// Whether the block has gained positions since a sweep last read it.
    has_changed: Vec<bool>,
}

impl BlockTable {
    pub fn new(layout: &Layout) -> Self {
        let blocks = layout.blocks().len();
        Self {
            capacity: layout.capacity(),
            counts: vec![0; blocks],
            has_changed: vec![false; blocks],
        }
    }

    pub fn count(&self, block: Block) -> u32 {
        self.counts[block as usize]
    }

    pub fn is_full(&self, block: Block) -> bool {
        self.count(block) == self.capacity
    }

    /// Whether the array holds the block. The count fully describes a block that is empty or full.
    pub fn is_stored(&self, block: Block) -> bool {
        self.count(block) > 0 && !self.is_full(block)
    }

    pub fn has_changed(&self, block: Block) -> bool {
        self.has_changed[block as usize]
    }

    /// Raises the table's counts to `counts`, and marks each raised block as changed.
    pub fn update(&mut self, counts: impl IntoIterator<Item = Count>) {
        for (block, count) in counts {
            if count > self.count(block) {
                (self.counts[block as usize], self.has_changed[block as usize]) = (count, true);
            }
        }
    }

    /// Notes that a sweep has read all of the ball of radius `depth`.
    pub fn end_sweep(&mut self, layout: &Layout, depth: usize) {
        for block in layout.blocks() {
            if self.has_changed(block) && layout.is_on_side(block, depth) {
                self.has_changed[block as usize] = false;
            }
        }
    }

    /// The blocks that the sweep from the ball of radius `depth` must compute, in order.
    pub fn due(&self, layout: &Layout, depth: usize) -> Vec<Block> {
        let mut is_due = vec![false; self.counts.len()];
        for block in
            layout.blocks().filter(|&at| self.has_changed(at) && layout.is_on_side(at, depth))
        {
            layout.successors(block).for_each(|next| is_due[next as usize] = true);
            // The other side's copy of the block is out of date.
            is_due[block as usize] |= !layout.alternates;
        }
        layout.blocks().filter(|&block| is_due[block as usize] && !self.is_full(block)).collect()
    }

    /// Has the next sweep make its whole ball from the ball of radius `depth` alone. Returns the blocks of the next
    /// ball that are not empty, in order.
    pub fn renew_all(&mut self, layout: &Layout, depth: usize) -> Vec<Block> {
        self.has_changed = self.counts.iter().map(|&count| count > 0).collect();
        let full = layout
            .blocks()
            .filter(|&block| self.is_full(block) && layout.is_on_side(block, depth + 1));
        self.due(layout, depth).into_iter().merge(full).collect()
    }

    /// The neighbours that must be read to compute a block. If a changed neighbour is full, the block is full
    /// too, and nothing is read.
    pub fn sources(&self, layout: &Layout, block: Block) -> Vec<Block> {
        let mut sources: Vec<_> =
            layout.predecessors(block).filter(|&at| self.has_changed(at)).collect();
        if self.is_full(block) || sources.iter().any(|&source| self.is_full(source)) {
            sources.clear();
        }
        sources
    }

    /// The size of the ball of radius `depth`, in each mode that its side has.
    pub fn ball_size(&self, layout: &Layout, depth: usize, modes: usize) -> Vec<u64> {
        let mut by_mode = vec![0; modes];
        for block in layout.blocks().filter(|&block| layout.is_on_side(block, depth)) {
            by_mode[layout.mode(block).index()] += u64::from(self.count(block));
        }
        by_mode
    }
}
