//! Watching and stopping long work, and the driver that every engine runs under.
//!
//! An engine is a series of steps, each made of tasks that are safe to repeat. Threads, ranks,
//! checkpoints, signals, limits, repairs and progress are written once, against that shape.

mod allocator;
mod cgroup;
mod checkpoint;
mod clock;
mod context;
mod coordinator;
mod driver;
mod engine;
mod error;
mod machine;
mod observer;
mod queue;
mod sampler;
mod steps;
mod stop;
mod threads;

pub(crate) use allocator::release_freed_memory;
pub(crate) use clock::{process_seconds, thread_seconds, user_seconds};
pub(crate) use context::{Job, Settings, TaskContext};
pub(crate) use driver::drive;
pub(crate) use engine::{Engine, Saved, Step, Task, Work};
pub use error::JobError;
use error::Result;
pub use machine::Machine;
pub use observer::{Control, Observer, Progress, Silent};
pub(crate) use sampler::Sampler;
pub use stop::Stop;
pub(crate) use threads::{last_thread_pool, thread_pool};
