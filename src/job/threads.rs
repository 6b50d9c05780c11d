//! Starting the workers.

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{JobError, Result};

/// A pool of exactly this many threads.
pub(crate) fn thread_pool(threads: usize) -> Result<ThreadPool> {
    build(ThreadPoolBuilder::new(), threads)
}

/// A pool in which the calling thread is a worker for good, and which is never freed. That saves a command the
/// start of one thread.
pub(crate) fn last_thread_pool(threads: usize) -> Result<ThreadPool> {
    build(ThreadPoolBuilder::new().use_current_thread(), threads)
}

fn build(builder: ThreadPoolBuilder, threads: usize) -> Result<ThreadPool> {
    if threads == 0 {
        return Err(JobError::Unfit("a run needs at least one thread".into()));
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::allocator::limit_malloc_arenas();
    let pool = builder.num_threads(threads).build();
    pool.map_err(|error| JobError::Failed(format!("cannot start {threads} threads: {error}")))
}
