//! Sending files to the ranks that need them, in batches. A checkpoint may follow each batch.

use std::collections::HashSet;

use super::state::SearchState;
use crate::cluster::Rank;
use crate::job::{Job, JobError};
use crate::store::SealedFile;

/// About the least number of batches. Batches must be small, because a stop loses the current batch, and a
/// rank holds both the files that it sent in a batch and the files that it received.
const LEAST_BATCHES: u64 = 16;
/// About the most bytes that a rank sends, or gets, in one batch.
const BATCH_BYTES: u64 = 1 << 30;

/// The rank that expands a file of parents. That rank usually also wrote the file.
pub fn expander(job: &Job, file: usize) -> Rank {
    file % job.cluster.ranks()
}

/// A file that the next step reads.
struct Route<'a> {
    file: &'a SealedFile,
    /// The rank that probably has the file.
    from: Rank,
    to: Vec<Rank>,
}

fn routes<'a>(job: &Job, state: &'a SearchState) -> Vec<Route<'a>> {
    let mut routes = Vec::new();
    let merging = state.next.as_ref().filter(|next| next.is_expanded());
    let owners = merging.map(|next| next.partition.group_owners(job.cluster.ranks()));
    for (index, parents) in state.parents.iter().enumerate() {
        let from = expander(job, index);
        if let Some((next, owners)) = merging.zip(owners.as_ref()) {
            for children in next.expanded[index].iter().flatten() {
                let to = owners[children.group].iter().copied().collect();
                routes.push(Route { file: &children.file, from, to });
            }
        } else {
            routes.push(Route { file: &parents.file, from, to: vec![from] });
        }
    }
    routes
}

/// The next batch of files that the next step reads, each with a rank that needs the file. The batch is empty
/// once all files are in place. No rank gets more than `max_files`, since a rank may have all its files open
/// at once.
pub fn next_batch<'a>(
    job: &Job,
    state: &'a SearchState,
    max_files: usize,
) -> Result<Vec<(&'a SealedFile, Rank)>, JobError> {
    let (me, ranks, mut batch) = (job.cluster.rank(), job.cluster.ranks(), Vec::new());
    if ranks == 1 {
        return Ok(batch);
    }
    let routes = routes(job, state);
    let is_lacking = |route: &Route| route.to.contains(&me) && !job.store.holds(&route.file.name);
    let own: Vec<_> = (0..routes.len()).filter(|&index| is_lacking(&routes[index])).collect();
    let lacking: HashSet<_> = job.cluster.gather(own)?.into_iter().flatten().collect();
    let total: u64 = routes.iter().map(|route| route.file.bytes).sum();
    let max_bytes = (total / LEAST_BATCHES / ranks as u64).min(BATCH_BYTES);
    let (mut sent, mut received, mut files) = (vec![0; ranks], vec![0; ranks], vec![0; ranks]);
    for (index, Route { file, from, to }) in routes.into_iter().enumerate() {
        let has_room = |&rank: &Rank| received[rank] <= max_bytes && files[rank] < max_files;
        if !lacking.contains(&index) {
            // A stop can leave the sender's copy behind.
            if !to.contains(&me) {
                job.store.discard(&file.name);
            }
        } else if sent[from] <= max_bytes && to.iter().all(has_room) {
            for rank in to {
                sent[from] += file.bytes;
                received[rank] += file.bytes;
                files[rank] += 1;
                batch.push((file, rank));
            }
        }
    }
    Ok(batch)
}

/// Whether every rank has the disk for its files of a batch.
pub fn has_room_for(job: &Job, batch: &[(&SealedFile, Rank)]) -> Result<bool, JobError> {
    let own = batch.iter().filter(|&&(_, rank)| rank == job.cluster.rank());
    let bytes = own.map(|(file, _)| file.bytes).sum();
    Ok(!job.cluster.any(job.store.usage().require(bytes).is_err())?)
}
