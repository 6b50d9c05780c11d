//! What a solver's searches may use.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::TablePolicy;
use crate::job::Machine;

#[derive(Clone)]
pub struct Limits {
    pub policy: TablePolicy,
    pub cache: Option<PathBuf>,
    /// The memory that the user gave, which the machine may not have.
    pub asked_memory: Option<u64>,
    memory: OnceLock<u64>,
}

impl Limits {
    pub fn new(policy: TablePolicy, cache: Option<PathBuf>, asked_memory: Option<u64>) -> Self {
        Self { policy, cache, asked_memory, memory: OnceLock::new() }
    }

    /// The memory budget. The system is asked at the first call, since asking takes as long as a small search.
    pub fn memory(&self) -> u64 {
        *self.memory.get_or_init(|| Machine::with_memory().memory_for(self.asked_memory))
    }
}
