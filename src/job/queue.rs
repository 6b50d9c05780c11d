//! The queue between a rank's coordinator and its workers.

use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::{JobError, Sampler, Stop, TaskContext, Work};
use crate::store::Store;

/// The tasks of one step on one rank.
pub(super) struct TaskQueue<'a, W: Work> {
    work: &'a W,
    store: &'a Store,
    sampler: &'a Sampler,
    stop: Stop,
    tasks: Mutex<Tasks<W::Outcome>>,
    has_work: Condvar,
    is_idle: Condvar,
}

struct Tasks<O> {
    waiting: VecDeque<usize>,
    running: usize,
    finished: Vec<(usize, O)>,
    error: Option<JobError>,
}

/// What the workers have done since the last look.
pub(super) struct Status<O> {
    pub finished: Vec<(usize, O)>,
    /// How many tasks are waiting or running.
    pub backlog: usize,
    pub failed: bool,
}

impl<'a, W: Work> TaskQueue<'a, W> {
    pub fn new(work: &'a W, store: &'a Store, sampler: &'a Sampler) -> Self {
        let tasks = Tasks { waiting: VecDeque::new(), running: 0, finished: vec![], error: None };
        let (stop, has_work, is_idle) = Default::default();
        Self { work, store, sampler, stop, tasks: Mutex::new(tasks), has_work, is_idle }
    }

    pub fn assign(&self, ids: impl IntoIterator<Item = usize>) {
        self.tasks.lock().waiting.extend(ids);
        self.has_work.notify_all();
    }

    /// Drops the waiting tasks, interrupts the running ones, and ends the workers' loops.
    pub fn cancel(&self) {
        let mut tasks = self.tasks.lock();
        tasks.waiting.clear();
        self.stop.request();
        self.has_work.notify_all();
    }

    /// Waits until the workers are idle, for at most `timeout`.
    pub fn status(&self, timeout: Duration) -> Status<W::Outcome> {
        let is_busy = |tasks: &mut Tasks<_>| tasks.running + tasks.waiting.len() > 0;
        let mut tasks = self.tasks.lock();
        self.is_idle.wait_while_for(&mut tasks, is_busy, timeout);
        let backlog = tasks.running + tasks.waiting.len();
        Status { finished: mem::take(&mut tasks.finished), backlog, failed: tasks.error.is_some() }
    }

    /// The gravest error of any task.
    pub fn take_error(&self) -> Option<JobError> {
        self.tasks.lock().error.take()
    }

    /// A worker's loop.
    pub fn work_until_cancelled(&self) {
        let mut scratch = W::Scratch::default();
        let context = TaskContext { store: self.store, stop: &self.stop, sampler: self.sampler };
        while let Some(task) = self.next_task() {
            let perform = AssertUnwindSafe(|| self.work.perform(task, &mut scratch, context));
            let bug = |_| Err(JobError::Failed(format!("task {task} panicked, which is a bug")));
            let result = catch_unwind(perform).unwrap_or_else(bug);
            let mut tasks = self.tasks.lock();
            tasks.running -= 1;
            match result {
                Ok(outcome) => tasks.finished.push((task, outcome)),
                Err(JobError::Stopped) if self.stop.is_requested() => {}
                Err(error) => {
                    tasks.waiting.clear();
                    tasks.error =
                        tasks.error.take().filter(|old| old.kind() >= error.kind()).or(Some(error));
                    // The scratch may be half-written.
                    scratch = W::Scratch::default();
                }
            }
            if tasks.running + tasks.waiting.len() == 0 {
                self.is_idle.notify_one();
            }
        }
    }

    fn next_task(&self) -> Option<usize> {
        let must_wait = |it: &mut Tasks<_>| it.waiting.is_empty() && !self.stop.is_requested();
        let mut tasks = self.tasks.lock();
        self.has_work.wait_while(&mut tasks, must_wait);
        let task = tasks.waiting.pop_front()?;
        tasks.running += 1;
        Some(task)
    }
}

/// Cancels a queue however the coordinator leaves it, so that no worker waits for ever.
pub(super) struct CancelOnDrop<'a, W: Work>(pub &'a TaskQueue<'a, W>);

impl<W: Work> Drop for CancelOnDrop<'_, W> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
