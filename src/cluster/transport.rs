//! How bytes get from rank to rank.

use super::{Rank, Result};

/// A way for a fixed set of ranks to exchange messages.
pub(crate) trait Transport {
    /// This process's rank.
    fn rank(&self) -> Rank;

    /// How many ranks there are.
    fn ranks(&self) -> usize;

    /// Sends `outgoing[r]` to each rank r, itself included, and returns what each sent here.
    /// No message is empty. Every rank must call this; if one never does, the call fails.
    fn all_to_all(&self, outgoing: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>>;
}
