//! The outcome of a task.

use serde::{Deserialize, Serialize};

/// What a task found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tally {
    /// How many positions the task stands for, for each of the ball's sizes.
    pub positions: Vec<u64>,
    /// How many keys the task made.
    pub products: u64,
    pub split: u32,
}
