//! Breadth-first search that keeps only the newest layer, as sorted and compressed files.
//!
//! A position is stored once for its symmetry class, as a fixed-width key whose *marks* say which
//! of its moves lead back. Those moves are never made, so no earlier layer is ever consulted.
//!
//! A layer takes two steps. *Expanding* reads the parents' files and deals the children into
//! *shards*, ranges of keys that fit the cache, which it writes as *runs*. *Merging* reads each
//! shard from all runs, removes the duplicates and counts the rest; unless the layer is the last,
//! it also sorts and stores them.

mod budget;
mod codec;
mod distinct;
mod engine;
mod estimate;
mod key;
mod layer_file;
mod pipeline;
mod plan;
mod runs;
mod space;
mod state;

pub use budget::Tuning;
pub use engine::Frontier;
pub use estimate::estimate;
