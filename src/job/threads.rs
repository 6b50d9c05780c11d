//! Starting the workers.

use rayon::ThreadPool;

use super::{JobError, Result};

/// A pool of exactly this many threads.
pub(crate) fn thread_pool(threads: usize) -> Result<ThreadPool> {
    if threads == 0 {
        return Err(JobError::Unfit("a run needs at least one thread".into()));
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::allocator::limit_malloc_arenas();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| JobError::Failed(format!("cannot start {threads} threads: {error}")))
}
