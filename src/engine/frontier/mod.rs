//! Breadth-first search that needs only the newest layer, as sorted and compressed files.
//!
//! A position is stored once for its symmetry class, as a fixed-width key. The key's *marks* say which moves
//! lead back. Marked moves are never made, so no earlier layer is read. On puzzles other than boxes and
//! planes, the marks instead tell old positions from new ones.
//!
//! A layer takes two steps. *Expanding* reads the parents' files and writes their children to *child files*,
//! by *shard*: a range of keys that fits the cache. *Merging* reads each shard from all child files, removes
//! the duplicates and counts the rest. Unless the layer is the last, merging also sorts and stores the keys.
//! The shards that one task merges are a *sector*.

mod child_file;
mod codec;
mod distinct;
mod distributor;
mod encoding;
mod engine;
mod estimate;
mod external_sort;
mod frames;
mod key;
mod layer_file;
mod limits;
mod partition;
mod state;
mod tasks;
#[cfg(test)]
mod tests;
mod transfer;
mod vectors;
mod work;

pub(crate) use engine::Frontier;
pub(crate) use estimate::estimate;
#[cfg(test)]
pub(crate) use limits::Tuning;
