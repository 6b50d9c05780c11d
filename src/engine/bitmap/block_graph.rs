//! The moves between the blocks of a puzzle that is not a box, as lists.

use std::collections::VecDeque;

use super::block::{Address, Block, Edge};
use super::scatter::RunOrder;
use super::shuffle::Shuffle;

/// The bytes that the lists take for each edge.
pub const BYTES_PER_EDGE: f64 = 20.0;

/// For each block and each move from it, the block that the move leads to and the number of the move's table.
/// An illegal move has neither.
pub type Links = Vec<Vec<Option<(Block, u32)>>>;

/// Blocks, numbered from 0, and the edges between them.
#[derive(Default)]
pub struct BlockGraph {
    /// The positions of layer 0, in order.
    pub starts: Vec<Address>,
    /// For each block, the parity of its distance from the starts, if every move changes the parity.
    pub colours: Option<Vec<bool>>,
    /// What edges do inside a block. `None` leaves the block unchanged.
    pub tables: Vec<Option<RunOrder>>,
    successors: Vec<Vec<Block>>,
    /// For each block, the blocks that lead to it, each with the number of its edge's table.
    predecessors: Vec<Vec<(Block, u32)>>,
}

impl BlockGraph {
    /// How many blocks have their edges.
    pub fn block_count(&self) -> usize {
        self.successors.len()
    }

    /// Adds the next block, with the target and the table of each move. Returns the number of distinct edges.
    pub fn push(&mut self, mut edges: Vec<(Block, u32)>) -> usize {
        let block = self.successors.len() as Block;
        edges.sort_unstable();
        edges.dedup();
        let last = edges.last().map_or(block, |&(next, _)| next.max(block)) as usize;
        self.predecessors.resize(self.predecessors.len().max(last + 1), Vec::new());
        for &(next, table) in &edges {
            self.predecessors[next as usize].push((block, table));
        }
        self.successors.push(edges.iter().map(|&(next, _)| next).collect());
        edges.len()
    }

    /// Finds the colours. The moves must be undirected, and all blocks must have been added.
    pub fn find_colours(&mut self) {
        let mut colours = vec![None; self.block_count()];
        let mut waiting = VecDeque::from_iter(self.starts.iter().map(|it| (it.block, false)));
        while let Some((block, colour)) = waiting.pop_front() {
            match colours[block as usize].replace(colour) {
                None => waiting.extend(self.successors(block).map(|next| (next, !colour))),
                Some(before) if before != colour => return,
                Some(_) => {}
            }
        }
        self.colours = colours.into_iter().collect();
    }

    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.successors[block as usize].iter().copied()
    }

    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.predecessors[block as usize].iter().map(|&(block, _)| block)
    }

    /// The moves into a block, once the tables are built.
    pub fn edges(&self, block: Block) -> impl Iterator<Item = Edge<'_>> {
        self.predecessors[block as usize].iter().map(|&(block, table)| Edge {
            block,
            shuffle: self.tables[table as usize].as_ref().map_or(Shuffle::None, Shuffle::Runs),
        })
    }
}
