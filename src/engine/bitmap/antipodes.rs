//! The farthest positions of a complete search.

use super::snapshot::SavedState;
use crate::engine::EngineKind;
use crate::puzzle::{Label, Ranking};
use crate::store::RunDirectory;

/// The largest last layer whose positions are kept.
pub const MAX_ANTIPODES: u64 = 1 << 16;

/// What a listed position takes in the engine's sets and the copies of a manifest: for itself, and
/// for each of its labels.
const LISTED_BYTES: (u64, u64) = (160, 16);

/// How many positions of `slots` labels can be listed in `memory` bytes.
pub(super) fn most_listed(slots: usize, memory: u64) -> u64 {
    MAX_ANTIPODES.min(memory / (LISTED_BYTES.0 + LISTED_BYTES.1 * slots as u64))
}

/// Why a run cannot give its farthest positions.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AntipodeError {
    /// Another engine did the run.
    #[error("only the bitmap engine keeps the farthest positions, and this is a {0} run")]
    OtherEngine(String),
    /// The run has not reached the end of the space.
    #[error(
        "the farthest positions are known only once the search is complete; run it without --depth"
    )]
    Incomplete,
    /// The last layer is too large.
    #[error("there are {0} farthest positions, and at most {MAX_ANTIPODES} are kept")]
    TooMany(u64),
    /// The checkpoint does not have them.
    #[error(
        "the run's checkpoint lacks the farthest positions; run it again in a new directory, with more --memory"
    )]
    NotKept,
}

/// The labels of each position of the last layer of a complete run, in order.
pub fn antipodes(run: &RunDirectory) -> Result<Vec<Vec<Label>>, AntipodeError> {
    let manifest = run.manifest();
    if manifest.identity.engine != EngineKind::Bitmap.name() {
        return Err(AntipodeError::OtherEngine(manifest.identity.engine.clone()));
    }
    let last = manifest.layers.last().filter(|_| manifest.exhausted);
    let count = last.ok_or(AntipodeError::Incomplete)?.total();
    if count > MAX_ANTIPODES {
        return Err(AntipodeError::TooMany(count));
    }
    let unranked = || {
        let SavedState { antipodes, farthest, .. } = manifest.state.as_ref()?.read().ok()?;
        let ranking = Ranking::new(&manifest.identity.puzzle.grid());
        let unranked =
            farthest.into_iter().map(|rank| Some(ranking.as_ref()?.unrank(rank.into())?.labels()));
        unranked.chain(antipodes.into_iter().map(Some)).collect::<Option<Vec<_>>>()
    };
    let kept = unranked().filter(|positions| positions.len() as u64 == count);
    let mut positions = kept.ok_or(AntipodeError::NotKept)?;
    positions.sort();
    Ok(positions)
}
