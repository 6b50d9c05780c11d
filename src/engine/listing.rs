//! How many of the farthest positions an engine keeps.

/// The largest last layer whose positions are kept.
pub const MAX_ANTIPODES: u64 = 1 << 16;

/// The bytes of a listed position in the engine's sets and the copies of a manifest, as (fixed part, part for
/// each label).
const LISTED_BYTES: (u64, u64) = (160, 16);

/// How many positions of `slots` labels can be listed in `memory` bytes.
pub fn most_listed(slots: usize, memory: u64) -> u64 {
    MAX_ANTIPODES.min(memory / (LISTED_BYTES.0 + LISTED_BYTES.1 * slots as u64))
}
