//! Which rank owns a block.

use std::ops::RangeInclusive;

use super::block::Block;
use crate::cluster::Rank;

/// A division of the blocks into a range for each rank, so that most moves stay on one rank.
pub struct Owners {
    /// Where the ranges of ranks 1, 2, ... begin.
    firsts: Vec<Block>,
}

impl Owners {
    /// Gives each rank equally many of `blocks`, which are in order and not empty.
    pub fn new(blocks: &[Block], ranks: usize) -> Self {
        Self { firsts: (1..ranks).map(|rank| blocks[blocks.len() * rank / ranks]).collect() }
    }

    pub fn of(&self, block: Block) -> Rank {
        self.firsts.partition_point(|&first| first <= block)
    }

    /// The owners of the blocks from `first` to `last`.
    pub fn between(&self, first: Block, last: Block) -> RangeInclusive<Rank> {
        self.of(first)..=self.of(last)
    }

    /// For each rank, the part of `blocks` that the rank owns. `blocks` must be in order.
    pub fn divide<'a>(&self, mut blocks: &'a [Block]) -> Vec<&'a [Block]> {
        let mut by_rank = Vec::new();
        for &first in &self.firsts {
            let (own, rest) = blocks.split_at(blocks.partition_point(|&block| block < first));
            by_rank.push(own);
            blocks = rest;
        }
        by_rank.push(blocks);
        by_rank
    }
}
