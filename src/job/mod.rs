//! The interface that engines implement, and its driver.
//!
//! An [`Engine`] is a series of [`Step`]s, each made of tasks that are safe to repeat. Threads,
//! ranks, checkpoints, signals, limits, repairs and progress are written once, in [`drive`],
//! against that shape.

mod allocator;
mod checkpoint;
mod clock;
mod context;
mod coordinator;
mod driver;
mod engine;
mod error;
mod observer;
mod queue;
mod sampler;
mod steps;
mod stop;
mod threads;

pub(crate) use allocator::release_freed_memory;
pub(crate) use clock::{process_seconds, thread_seconds, user_seconds};
pub use context::{Job, Settings, TaskContext};
pub use driver::drive;
pub use engine::{Engine, Saved, Step, Task, Work};
pub use error::JobError;
pub use observer::{Observer, Progress, Silent};
pub(crate) use sampler::Sampler;
pub use stop::Stop;
pub(crate) use threads::thread_pool;
