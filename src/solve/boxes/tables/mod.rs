//! Distance tables: how many moves each pattern of tiles needs, wherever it and the blank are.
//!
//! With single-tile moves a table counts only the moves of its own tiles, so the tables add up.
//! A multi-tile move shifts tiles of several patterns at once, so there a table counts every move
//! and the largest is taken.
//!
//! A move changes a distance by at most 1, so a search that knows the last distance needs only
//! two bits of the next. A single tile's move always changes it, and then one bit is enough.

mod build;
mod cache;
mod lookup;
mod orders;
mod partition;
mod placements;

pub(super) use cache::Tables;
pub(super) use lookup::Lookup;
pub(super) use partition::{Partition, Size};
