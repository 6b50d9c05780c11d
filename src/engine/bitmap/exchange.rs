//! Which rank owns a block, and how the others borrow it.
//!
//! Each rank owns a range of blocks, so most moves stay on one rank. A sweep goes in rounds: each
//! rank asks for the changed blocks of others that its next stretch needs, and then computes it.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::array::Array;
use super::layout::Block;
use super::ledger::Ledger;
use super::packing::{add_record, records};
use crate::cluster::{MAX_ROUND_BYTES, Rank};
use crate::job::{Job, JobError};

/// Other ranks' blocks, packed.
pub type Borrowed = HashMap<Block, Vec<u8>>;

/// A division of the blocks into a range for each rank.
pub struct Owners {
    /// Where the ranges of ranks 1, 2, ... begin.
    firsts: Vec<Block>,
}

impl Owners {
    /// Gives each rank an equal part of `blocks`, which are in order and not empty.
    pub fn new(blocks: &[Block], ranks: usize) -> Self {
        Self { firsts: (1..ranks).map(|rank| blocks[blocks.len() * rank / ranks]).collect() }
    }

    pub fn of(&self, block: Block) -> Rank {
        self.firsts.partition_point(|&first| first <= block)
    }

    /// Each rank's part of `blocks`, which are in order.
    pub fn divide<'a>(&self, mut blocks: &'a [Block]) -> Vec<&'a [Block]> {
        let mut parts = Vec::new();
        for &first in &self.firsts {
            let (part, rest) = blocks.split_at(blocks.partition_point(|&block| block < first));
            parts.push(part);
            blocks = rest;
        }
        parts.push(blocks);
        parts
    }
}

/// The ball that a sweep reads, as the ranks share it.
pub struct Lender<'a> {
    pub job: &'a Job<'a>,
    pub array: &'a Array,
    pub ledger: &'a Ledger,
    pub owners: &'a Owners,
    pub depth: usize,
}

impl Lender<'_> {
    /// Takes the next round from each rank's `due` blocks, and borrows what this rank's needs:
    /// about `limit` bytes at most. All ranks take the same fraction, so that none waits long.
    pub fn next_round(
        &self,
        due: &mut [Vec<Block>],
        limit: u64,
    ) -> Result<(Vec<Vec<Block>>, Borrowed), JobError> {
        let (cluster, me) = (self.job.cluster, self.job.cluster.rank());
        if cluster.ranks() == 1 {
            return Ok((vec![std::mem::take(&mut due[me])], Borrowed::new()));
        }
        let most = (limit / self.array.layout.block_bytes()) as usize;
        let (affordable, _) = self.needs(&due[me], most);
        let own = if due[me].is_empty() { 1.0 } else { affordable as f64 / due[me].len() as f64 };
        let fraction = cluster.gather(own)?.into_iter().fold(1.0, f64::min);
        let take = |due: &mut Vec<Block>| {
            due.drain(..(due.len() as f64 * fraction).ceil() as usize).collect()
        };
        let round: Vec<Vec<_>> = due.iter_mut().map(take).collect();
        let (_, wanted) = self.needs(&round[me], usize::MAX);
        Ok((round, self.borrow(&Vec::from_iter(wanted))?))
    }

    /// The foreign blocks that the first of `blocks` need, until there are more than `most`; and
    /// how many of `blocks` that serves.
    fn needs(&self, blocks: &[Block], most: usize) -> (usize, BTreeSet<Block>) {
        let (mut served, mut wanted) = (0, BTreeSet::new());
        while served < blocks.len() && wanted.len() <= most {
            let sources = self.ledger.sources(&self.array.layout, blocks[served]);
            wanted.extend(sources.into_iter().filter(|&at| !self.array.holds(self.depth, at)));
            served += 1;
        }
        (served, wanted)
    }

    fn borrow(&self, wanted: &[Block]) -> Result<Borrowed, JobError> {
        let cluster = self.job.cluster;
        let batch = MAX_ROUND_BYTES / cluster.ranks() / self.array.layout.block_bytes() as usize;
        let mut batches: Vec<_> =
            self.owners.divide(wanted).into_iter().map(|part| part.chunks(batch.max(1))).collect();
        let mut borrowed = Borrowed::new();
        while cluster.any(batches.iter().any(|rest| rest.len() > 0))? {
            let asks = batches.iter_mut().map(|rest| {
                rest.next().into_iter().flatten().flat_map(|block| block.to_le_bytes()).collect()
            });
            let asked = cluster.exchange(asks.collect())?;
            let (array, ledger, depth) = (self.array, self.ledger, self.depth);
            let answers = asked.par_iter().map(|ask| answer(array, ledger, depth, ask));
            let answers = self.job.pool.install(|| answers.collect::<Result<_, _>>())?;
            for (rank, message) in cluster.exchange(answers)?.iter().enumerate() {
                let blocks = open_answer(message).ok_or_else(|| {
                    JobError::Failed(format!("blocks from rank {rank} were damaged on their way"))
                })?;
                borrowed.extend(blocks.into_iter().map(|(block, packed)| (block, packed.to_vec())));
            }
        }
        Ok(borrowed)
    }
}

/// A bundle of the blocks that `ask` lists, and its checksum.
fn answer(array: &Array, ledger: &Ledger, depth: usize, ask: &[u8]) -> Result<Vec<u8>, JobError> {
    let blocks = || ask.as_chunks().0.iter().copied().map(Block::from_le_bytes);
    if let Some(block) = blocks().find(|&block| !array.holds(depth, block)) {
        return Err(JobError::Failed(format!("a rank asked the wrong owner for block {block}")));
    }
    blocks().for_each(|block| array.prefetch(depth, block));
    let mut message = Vec::new();
    for block in blocks() {
        let count = (block, ledger.count(block));
        add_record(&mut message, block, |bytes| array.pack(depth, count, bytes))?;
    }
    message.extend(xxh3_64(&message).to_le_bytes());
    Ok(message)
}

fn open_answer(message: &[u8]) -> Option<Vec<(Block, &[u8])>> {
    let (bundle, checksum) = message.split_last_chunk()?;
    records(bundle).filter(|_| xxh3_64(bundle) == u64::from_le_bytes(*checksum))
}
