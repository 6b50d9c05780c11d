//! The memory that a layout may take, checked before and while the layout is built.

use bytesize::ByteSize;

use crate::job::{JobError, Stop};

/// What the tables of a search take for each block of the whole array, at most.
const BYTES_PER_BLOCK: f64 = 64.0;
/// The blocks that a thread holds for the union and for staging, besides one for each edge of a ray.
const BUFFERS_PER_THREAD: usize = 4;

/// What a rank's memory must hold besides the array.
#[derive(Clone, Copy)]
pub struct Overhead {
    pub table_bytes: f64,
    pub blocks: f64,
    pub block_words: f64,
    /// The most edges of a ray.
    pub longest_move: usize,
}

/// What a rank may use.
#[derive(Clone)]
pub struct Allowance {
    pub threads: usize,
    pub memory: u64,
    pub stop: Stop,
}

impl Allowance {
    /// For a layout that no budget limits.
    #[cfg(test)]
    pub fn ample() -> Self {
        Self { threads: 1, memory: u64::MAX, stop: Stop::new() }
    }

    /// The total bytes of `overhead`, with the buffers of all threads.
    pub fn bytes(&self, overhead: Overhead) -> f64 {
        let buffers = (self.threads * (BUFFERS_PER_THREAD + overhead.longest_move)) as f64;
        overhead.table_bytes
            + overhead.blocks * BYTES_PER_BLOCK
            + buffers * overhead.block_words * 8.0
    }

    /// Fails if `overhead` exceeds the memory or a stop is requested, to end the building of a layout.
    pub fn check(&self, overhead: Overhead) -> Result<(), JobError> {
        self.admit(overhead).and_then(|()| self.stop.check())
    }

    /// Fails if `overhead` exceeds the memory.
    pub fn admit(&self, overhead: Overhead) -> Result<(), JobError> {
        let bytes = self.bytes(overhead) as u64;
        if bytes <= self.memory {
            return Ok(());
        }
        // A half-built layout has only just passed the limit, so the two sizes may print alike.
        let needs = match [bytes, self.memory].map(si) {
            [bytes, memory] if bytes == memory => {
                format!("more than the {memory} of memory that it may use, besides its array")
            }
            [bytes, memory] => {
                format!("at least {bytes} of memory besides its array, and may use {memory}")
            }
        };
        Err(JobError::Unfit(format!(
            "the bitmap engine needs {needs}; raise --memory, lower --threads, or use --engine frontier"
        )))
    }
}

/// A size such as `1.4 TB`.
pub fn si(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// The size of an array that no machine could hold, such as `about 7e26 bytes`.
pub fn vast(bytes: f64) -> String {
    if bytes.is_finite() { format!("about {bytes:.0e} bytes") } else { "over 1e300 bytes".into() }
}
