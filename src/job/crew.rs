//! The queue between a rank's main thread and its workers.

use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{JobError, Stop, TaskContext, Work};
use crate::store::Store;

/// The tasks of one step on one rank.
pub(super) struct Crew<'a, W: Work> {
    work: &'a W,
    store: &'a Store,
    cancel: Stop,
    desk: Mutex<Desk<W::Outcome>>,
    has_work: Condvar,
    has_news: Condvar,
}

struct Desk<O> {
    waiting: VecDeque<usize>,
    running: usize,
    finished: Vec<(usize, O)>,
    error: Option<JobError>,
}

/// What the workers have done since the last look.
pub(super) struct News<O> {
    pub finished: Vec<(usize, O)>,
    /// How many tasks are waiting or running.
    pub backlog: usize,
    pub failed: bool,
}

impl<'a, W: Work> Crew<'a, W> {
    pub fn new(work: &'a W, store: &'a Store) -> Self {
        let desk = Desk { waiting: VecDeque::new(), running: 0, finished: Vec::new(), error: None };
        Self {
            work,
            store,
            cancel: Stop::new(),
            desk: Mutex::new(desk),
            has_work: Condvar::new(),
            has_news: Condvar::new(),
        }
    }

    pub fn assign(&self, tasks: impl IntoIterator<Item = usize>) {
        self.desk().waiting.extend(tasks);
        self.has_work.notify_all();
    }

    /// Drops the waiting tasks, interrupts the running ones, and lets the workers go.
    pub fn dismiss(&self) {
        let mut desk = self.desk();
        desk.waiting.clear();
        self.cancel.request();
        self.has_work.notify_all();
    }

    /// Waits until the workers are idle, for at most `patience`.
    pub fn news(&self, patience: Duration) -> News<W::Outcome> {
        let is_busy = |desk: &mut Desk<_>| desk.running + desk.waiting.len() > 0;
        let waited = self.has_news.wait_timeout_while(self.desk(), patience, is_busy);
        let mut desk = waited.unwrap_or_else(PoisonError::into_inner).0;
        let backlog = desk.running + desk.waiting.len();
        News { finished: mem::take(&mut desk.finished), backlog, failed: desk.error.is_some() }
    }

    /// The gravest error of any task.
    pub fn take_error(&self) -> Option<JobError> {
        self.desk().error.take()
    }

    /// The life of a worker thread.
    pub fn serve(&self) {
        let mut scratch = W::Scratch::default();
        let context = TaskContext { store: self.store, stop: &self.cancel };
        while let Some(task) = self.next_task() {
            let perform = AssertUnwindSafe(|| self.work.perform(task, &mut scratch, context));
            let result = catch_unwind(perform).unwrap_or_else(|_| {
                Err(JobError::Failed(format!("task {task} panicked, which is a bug")))
            });
            let mut desk = self.desk();
            desk.running -= 1;
            match result {
                Ok(outcome) => desk.finished.push((task, outcome)),
                Err(JobError::Stopped) if self.cancel.is_requested() => {}
                Err(error) => {
                    desk.waiting.clear();
                    desk.error =
                        desk.error.take().filter(|old| old.kind() >= error.kind()).or(Some(error));
                    // The scratch may be half-written.
                    scratch = W::Scratch::default();
                }
            }
            if desk.running + desk.waiting.len() == 0 {
                self.has_news.notify_one();
            }
        }
    }

    fn next_task(&self) -> Option<usize> {
        let is_idle = |desk: &mut Desk<_>| desk.waiting.is_empty() && !self.cancel.is_requested();
        let mut desk =
            self.has_work.wait_while(self.desk(), is_idle).unwrap_or_else(PoisonError::into_inner);
        let task = desk.waiting.pop_front()?;
        desk.running += 1;
        Some(task)
    }

    fn desk(&self) -> MutexGuard<'_, Desk<W::Outcome>> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Dismisses a crew however its supervisor leaves, so that no worker waits for ever.
pub(super) struct Dismissal<'a, W: Work>(pub &'a Crew<'a, W>);

impl<W: Work> Drop for Dismissal<'_, W> {
    fn drop(&mut self) {
        self.0.dismiss();
    }
}
