//! Deciding on rank 0 for all ranks, which may not see the same files.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cluster::Cluster;
use crate::error::{Result, RunError};

/// Does `work` on rank 0, and gives every rank its result.
pub fn on_rank_0<T: Serialize + DeserializeOwned>(
    cluster: &Cluster,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    if cluster.ranks() == 1 {
        return work();
    }
    let unsendable =
        |error| RunError::Refused(format!("cannot send the run to all ranks: {error}"));
    let encoded = match cluster.rank() {
        0 => work().and_then(|value| serde_json::to_vec(&value).map_err(unsendable)),
        _ => Ok(Vec::new()),
    };
    let encoded = encoded.map_err(|error| fail_all_ranks(cluster, error))?;
    serde_json::from_slice(&cluster.broadcast(0, encoded)?).map_err(unsendable)
}

/// Makes `error` the result of the collective call that the other ranks are in.
pub fn fail_all_ranks(cluster: &Cluster, error: RunError) -> RunError {
    match cluster.ranks() {
        1 => error,
        _ => cluster.share_fault(error.kind(), error.to_string()).into(),
    }
}
