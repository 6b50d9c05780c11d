//! What the several starts of one puzzle must have in common.

use itertools::Itertools;

use super::Label;

/// The most starts that a puzzle may list.
pub const MAX_STARTS: usize = 256;

/// Why some starts cannot belong to one puzzle.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StartsError {
    /// There are too many starts.
    #[error("there are more than {MAX_STARTS} starts, which is the limit")]
    TooMany,
    /// The start with this number, from 1, is no rearrangement of the first.
    #[error("start {0} must have the same pieces as the first, and as many of each")]
    OtherPieces(usize),
    /// The start with this number, from 1, has a piece where no move can bring it.
    #[error(
        "start {0} has a piece in a place, or an orientation, that no move can bring it to from the first start; count the two apart"
    )]
    OtherOrbits(usize),
}

/// Checks that the start with this number has the labels of `first` in each orbit, since engines
/// number only those arrangements. `orbits` has a name for the orbit of each slot.
pub fn check_alike(
    first: &[Label],
    (number, start): (usize, &[Label]),
    orbits: &[usize],
) -> Result<(), StartsError> {
    let sorted = |labels: &[Label], orbits: &[usize]| {
        labels.iter().copied().zip(orbits.iter().copied()).sorted_unstable().collect_vec()
    };
    let agree = |orbits: &[usize]| sorted(first, orbits) == sorted(start, orbits);
    if start.len() != first.len() || !agree(&vec![0; first.len()]) {
        Err(StartsError::OtherPieces(number))
    } else if !agree(orbits) {
        Err(StartsError::OtherOrbits(number))
    } else {
        Ok(())
    }
}

/// For each of `slots` slots, the first one of its orbit.
pub fn orbit_names(slots: usize, orbit_of: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let mut names = Vec::from_iter(0..slots);
    for first in 0..slots {
        if names[first] == first {
            orbit_of(first).into_iter().for_each(|slot| names[slot] = first);
        }
    }
    names
}

/// What a puzzle's title says of its starts after the first.
pub fn in_title(further: usize) -> String {
    match further {
        0 => String::new(),
        1 => " and 1 more start".into(),
        _ => format!(" and {further} more starts"),
    }
}
