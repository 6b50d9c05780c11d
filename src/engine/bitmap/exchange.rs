//! Getting blocks from the ranks that own them.
//!
//! A sweep goes in rounds. Each rank asks the other ranks for the changed blocks that its next tasks need,
//! and then does those tasks.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::ball::Ball;
use super::block::Block;
use super::owners::Owners;
use super::packing::{add_record, records};
use crate::cluster::MAX_ROUND_BYTES;
use crate::job::{Job, JobError};
use crate::store::Store;

/// Copies of other ranks' blocks, packed.
pub type RemoteBlocks = HashMap<Block, Vec<u8>>;

/// Chooses the next round from the front of each rank's `due` blocks. Also fetches the remote blocks that
/// this rank needs, about `limit` bytes at most. All ranks take an equal fraction of their blocks, so that no
/// rank waits long.
pub fn next_round(
    job: &Job,
    ball: &Ball,
    owners: &Owners,
    due: &[Block],
    limit: u64,
) -> Result<(Vec<Block>, RemoteBlocks), JobError> {
    let (cluster, me) = (job.cluster, job.cluster.rank());
    if cluster.ranks() == 1 {
        return Ok((due.to_vec(), RemoteBlocks::new()));
    }
    let mut round = owners.divide(due);
    let most = (limit / ball.array.layout.block_bytes()) as usize;
    let (served, _) = remote_sources(ball, round[me], most);
    let own = if round[me].is_empty() { 1.0 } else { served as f64 / round[me].len() as f64 };
    let fraction = cluster.gather(own)?.into_iter().fold(1.0, f64::min);
    for blocks in &mut round {
        *blocks = &blocks[..(blocks.len() as f64 * fraction).ceil() as usize];
    }
    let (_, wanted) = remote_sources(ball, round[me], usize::MAX);
    Ok((round.concat(), request(job, ball, owners, &Vec::from_iter(wanted))?))
}

/// Goes through `blocks` until they need more than `most` remote blocks. Returns how many of `blocks` were
/// taken, and the remote blocks that they need.
fn remote_sources(ball: &Ball, blocks: &[Block], most: usize) -> (usize, BTreeSet<Block>) {
    let (mut served, mut wanted) = (0, BTreeSet::new());
    while served < blocks.len() && wanted.len() <= most {
        let sources = ball.table.sources(&ball.array.layout, blocks[served]);
        wanted.extend(sources.into_iter().filter(|&at| !ball.holds(ball.depth, at)));
        served += 1;
    }
    (served, wanted)
}

/// Gets the blocks `wanted` from their owners, and answers the other ranks' requests.
fn request(
    job: &Job,
    ball: &Ball,
    owners: &Owners,
    wanted: &[Block],
) -> Result<RemoteBlocks, JobError> {
    let (cluster, store) = (job.cluster, &job.store);
    let batch = MAX_ROUND_BYTES / cluster.ranks() / ball.array.layout.block_bytes() as usize;
    let mut batches: Vec<_> =
        owners.divide(wanted).into_iter().map(|blocks| blocks.chunks(batch.max(1))).collect();
    let mut remote = RemoteBlocks::new();
    while cluster.any(batches.iter().any(|rest| rest.len() > 0))? {
        let requests = batches.iter_mut().map(|rest| {
            rest.next().into_iter().flatten().flat_map(|block| block.to_le_bytes()).collect()
        });
        let requests = cluster.exchange(requests.collect())?;
        let answers = requests.par_iter().map(|request| answer(ball, request, store));
        let answers = job.pool.install(|| answers.collect::<Result<_, _>>())?;
        for (rank, message) in cluster.exchange(answers)?.iter().enumerate() {
            let blocks = decode_answer(message).ok_or_else(|| {
                JobError::Failed(format!("blocks from rank {rank} were damaged on their way"))
            })?;
            remote.extend(blocks.into_iter().map(|(block, packed)| (block, packed.to_vec())));
        }
    }
    Ok(remote)
}

/// A record for each block that `request` lists, and a checksum.
fn answer(ball: &Ball, request: &[u8], store: &Store) -> Result<Vec<u8>, JobError> {
    let blocks = || request.as_chunks().0.iter().copied().map(Block::from_le_bytes);
    if let Some(block) = blocks().find(|&block| !ball.holds(ball.depth, block)) {
        return Err(JobError::Failed(format!("a rank asked the wrong owner for block {block}")));
    }
    let mut message = Vec::new();
    for block in blocks() {
        let count = (block, ball.table.count(block));
        add_record(&mut message, block, |bytes| ball.pack(ball.depth, count, store, bytes))?;
    }
    message.extend(xxh3_64(&message).to_le_bytes());
    Ok(message)
}

fn decode_answer(message: &[u8]) -> Option<Vec<(Block, &[u8])>> {
    let (bytes, checksum) = message.split_last_chunk()?;
    records(bytes).filter(|_| xxh3_64(bytes) == u64::from_le_bytes(*checksum))
}
