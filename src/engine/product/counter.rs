//! The tasks of a ball and what counts them, with a forest or by a base.

use super::tally::Tally;
use super::tasks::TaskList;
use super::{descent, groups};
use crate::job::{JobError, Stop, TaskContext, Work};

/// The tasks of one ball.
pub enum Tasks {
    Tree(TaskList),
    Group(groups::Tasks),
}

/// The tasks and the tables of one ball.
pub enum Counter {
    Tree(Box<descent::Counter>),
    Group(Box<groups::Counter>),
}

/// What a worker keeps between the tasks of one ball.
#[derive(Default)]
pub struct Scratch {
    tree: descent::Scratch,
    group: groups::Scratch,
}

impl Tasks {
    pub fn len(&self) -> usize {
        match self {
            Self::Tree(tasks) => tasks.bounds.len(),
            Self::Group(tasks) => tasks.bounds.len(),
        }
    }

    /// Tells task lists apart, so that counts of different tasks are never added.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Tree(tasks) => tasks.fingerprint(),
            Self::Group(tasks) => tasks.fingerprint,
        }
    }
}

impl Counter {
    pub fn count(
        &self,
        task: usize,
        scratch: &mut Scratch,
        stop: &Stop,
    ) -> Result<Tally, JobError> {
        match self {
            Self::Tree(counter) => counter.count(task, &mut scratch.tree, stop),
            Self::Group(counter) => counter.count(task, &mut scratch.group, stop),
        }
    }

    /// Leaves `scratch` with the lists that it would have after a task, without counting the task.
    pub fn skip(&self, task: usize, scratch: &mut Scratch, stop: &Stop) {
        if let Self::Tree(counter) = self {
            counter.skip(task, &mut scratch.tree, stop);
        }
    }

    /// The memory that all workers share.
    pub fn table_bytes(&self) -> usize {
        match self {
            Self::Tree(counter) => counter.table_bytes(),
            Self::Group(counter) => counter.table_bytes(),
        }
    }
}

impl Scratch {
    /// About how many bytes the buffers have used.
    pub fn bytes(&self) -> usize {
        self.tree.bytes() + self.group.bytes()
    }
}

impl Work for Counter {
    type Outcome = Tally;
    type Scratch = Scratch;

    fn perform(
        &self,
        task: usize,
        scratch: &mut Scratch,
        context: TaskContext,
    ) -> Result<Tally, JobError> {
        self.count(task, scratch, context.stop)
    }
}
