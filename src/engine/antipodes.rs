//! The farthest positions of a complete search, which an engine keeps in its state.

use serde::Deserialize;

use super::listing::MAX_ANTIPODES;
use crate::puzzle::{Label, Ranking};
use crate::store::RunDirectory;

/// Why a run cannot give its farthest positions.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AntipodeError {
    /// The run has not reached the end of the space.
    #[error(
        "the farthest positions are known only once the search is complete; run it without --depth"
    )]
    Incomplete,
    /// The last layer is too large.
    #[error("there are {0} farthest positions, and at most {MAX_ANTIPODES} are kept")]
    TooMany(u64),
    /// The checkpoint does not have the farthest positions.
    #[error(
        "the run could not keep the farthest positions, for lack of --memory or after a damaged file; run it again in a new directory"
    )]
    NotKept,
}

/// The part of an engine's state that has the farthest positions.
#[derive(Deserialize)]
struct Listed {
    #[serde(default)]
    antipodes: Vec<Vec<Label>>,
    /// The ranks of the farthest positions, in the bitmap engine's format 1.
    #[serde(default)]
    farthest: Vec<u64>,
}

/// The labels of each position of the last layer of a complete run, in order.
pub fn antipodes(run: &RunDirectory) -> Result<Vec<Vec<Label>>, AntipodeError> {
    let manifest = run.manifest();
    let last = manifest.layers.last().filter(|_| manifest.exhausted);
    let count = last.ok_or(AntipodeError::Incomplete)?.total();
    if count > MAX_ANTIPODES {
        return Err(AntipodeError::TooMany(count));
    }
    let unranked = || {
        let Listed { antipodes, farthest } = manifest.state.as_ref()?.read().ok()?;
        let ranking = manifest.identity.puzzle.grid().as_ref().and_then(Ranking::new);
        let unranked =
            farthest.into_iter().map(|rank| Some(ranking.as_ref()?.unrank(rank.into())?.labels()));
        unranked.chain(antipodes.into_iter().map(Some)).collect::<Option<Vec<_>>>()
    };
    let kept = unranked().filter(|positions| positions.len() as u64 == count);
    let mut positions = kept.ok_or(AntipodeError::NotKept)?;
    positions.sort();
    Ok(positions)
}
