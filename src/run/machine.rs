//! What this process may use, and the budgets that follow from it.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::memory;
use crate::cluster::{Cluster, ClusterError};
use crate::config::RunOptions;
use crate::store::RunDirectory;

/// The part of a machine that one process may use.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Machine {
    /// The processor's model.
    pub processor: String,
    /// The operating system and the architecture.
    pub system: String,
    /// How many threads can run at once, given the affinity mask and any cgroup quota.
    pub threads: usize,
    /// The bytes of memory that are available, given any cgroup limit.
    pub memory: u64,
    /// How many such processes work together.
    pub ranks: usize,
}

impl Machine {
    /// What this process may use on its own.
    pub fn detect() -> Self {
        Self {
            processor: processor().unwrap_or_else(|| "unknown".into()),
            system: format!("{OS} {ARCH}"),
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            memory: memory::available(),
            ranks: 1,
        }
    }

    /// This rank's share, beside the other ranks on its host. Every rank must call it.
    pub fn of_rank(cluster: &Cluster) -> Result<Self, ClusterError> {
        let whole = Self::detect();
        let own = (gethostname::gethostname().display().to_string(), allowed_processors());
        let all = cluster.gather(own.clone())?;
        let on_this_host = all.iter().filter(|other| other.0 == own.0).count();
        let on_these_processors = all.iter().filter(|&other| *other == own).count();
        Ok(Self {
            threads: (whole.threads / on_these_processors).max(1),
            memory: whole.memory / on_this_host as u64,
            ranks: cluster.ranks(),
            ..whole
        })
    }

    /// How many threads to start when the user has `asked` for some. Thousands more than there are
    /// processors would only spin.
    pub fn threads_for(&self, asked: Option<usize>) -> usize {
        asked.map_or(self.threads, |asked| asked.min(self.threads + 64))
    }

    /// A safe share of the memory, which leaves room for the page cache and for other programs.
    pub fn default_memory(&self) -> u64 {
        self.memory / 4 * 3
    }

    /// The largest budget that an engine can overshoot by a tenth without being killed.
    fn most_memory(&self) -> u64 {
        self.memory / 10 * 9
    }
}

fn processor() -> Option<String> {
    proc_value("/proc/cpuinfo", "model name")
}

/// The affinity mask, which tells ranks that share processors from those bound to their own.
fn allowed_processors() -> Option<String> {
    proc_value("/proc/self/status", "Cpus_allowed_list")
}

fn proc_value(path: &str, key: &str) -> Option<String> {
    let mut lines = BufReader::new(File::open(path).ok()?).lines().map_while(Result::ok);
    Some(lines.find(|line| line.starts_with(key))?.split_once(':')?.1.trim().to_owned())
}

/// What one process of a run may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Threads.
    pub threads: usize,
    /// Bytes of memory.
    pub memory: u64,
    /// Bytes of disk; `None` if the file system does not say what it has and the user set none.
    pub disk: Option<u64>,
    /// Time until it stops at a checkpoint.
    pub time: Option<Duration>,
}

impl Budget {
    /// What `options` ask for, and safe shares of `machine` and of the disk under `dir` for the
    /// rest. All three are held to what there is.
    pub fn new(options: &RunOptions, machine: &Machine, dir: &Path) -> Self {
        let held = RunDirectory::open(dir).map_or(0, |run| run.disk_used());
        let free = free_disk(dir);
        let disk = match options.disk {
            Some(asked) => Some(free.map_or(asked, |free| asked.min(held + free))),
            None => free.map(|free| held + free / 10 * 9),
        };
        Self {
            threads: machine.threads_for(options.threads),
            memory: options.memory.unwrap_or(machine.default_memory()).min(machine.most_memory()),
            disk,
            time: options.time_limit,
        }
    }

    /// The budget over any number of resumes: a time limit only parts a run into sittings.
    pub fn timeless(self) -> Self {
        Self { time: None, ..self }
    }
}

/// The free bytes of the file system that `dir` is on, or will be.
fn free_disk(dir: &Path) -> Option<u64> {
    let stats =
        std::path::absolute(dir).ok()?.ancestors().find_map(|dir| fs4::statvfs(dir).ok())?;
    (stats.total_space() > 0).then(|| stats.available_space())
}
