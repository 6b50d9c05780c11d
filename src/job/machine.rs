//! The processors and the memory that this process may use.

use std::env::consts::{ARCH, OS};

use rustix::process::{Resource, getrlimit};
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate};
use sysinfo::{RefreshKind, System};

use super::cgroup::room_below_memory_high;
use crate::cluster::{Cluster, ClusterError};

/// Taken for the memory of a system that does not say.
const UNKNOWN_MEMORY: u64 = 4 << 30;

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
    /// The bytes of memory that are available, given any cgroup limit and `ulimit`.
    pub memory: u64,
    /// How many such processes work together.
    pub ranks: usize,
}

impl Machine {
    /// What this process may use on its own.
    pub fn detect() -> Self {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()))
                .ok();
        let cpu = system.as_ref().and_then(|system| system.cpus().first());
        Self {
            processor: cpu.map_or("unknown", |cpu| cpu.brand()).into(),
            system: format!("{OS} {ARCH}"),
            memory: Self::with_memory().memory,
            ..Self::with_threads()
        }
    }

    /// A machine of which only the threads are known. Asking for less saves a short command some of its time.
    pub(crate) fn with_threads() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { threads, ranks: 1, ..Self::default() }
    }

    /// A machine of which only the memory is known.
    pub(crate) fn with_memory() -> Self {
        let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let mut system = System::new_with_specifics(wanted).ok();
        let memory = system.as_mut().and_then(free_memory).unwrap_or(UNKNOWN_MEMORY);
        let ulimits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        Self { memory: ulimits.into_iter().flatten().fold(memory, u64::min), ..Self::default() }
    }

    /// What this rank may use, beside the other ranks on its host. Every rank must call this.
    pub(crate) fn of_rank(cluster: &Cluster) -> Result<Self, ClusterError> {
        let whole = Self::detect();
        let own = (gethostname::gethostname().display().to_string(), affinity_mask());
        let all = cluster.gather(own.clone())?;
        let on_this_host = all.iter().filter(|other| other.0 == own.0).count();
        let on_these_processors = all.iter().filter(|&other| *other == own).count();
        let threads = (whole.threads / on_these_processors).max(1);
        let memory = whole.memory / on_this_host as u64;
        Ok(Self { threads, memory, ranks: cluster.ranks(), ..whole })
    }

    /// How many threads to start when the user has `asked` for some. Thousands more than there are
    /// processors would only spin.
    pub(crate) fn threads_for(&self, asked: Option<usize>) -> usize {
        asked.map_or(self.threads, |asked| asked.min(self.threads + 64))
    }

    /// How much memory to use when the user has `asked` for some.
    pub(crate) fn memory_for(&self, asked: Option<u64>) -> u64 {
        asked.map_or(self.default_memory(), |asked| asked.min(self.memory))
    }

    /// A budget that leaves room for the page cache and for other programs.
    pub(crate) fn default_memory(&self) -> u64 {
        self.memory / 4 * 3
    }
}

/// The memory that no program holds, within the limits of this process's cgroup and its ancestors.
///
/// Not sysinfo's `available_memory`, which on macOS includes the pages of running programs, nor a
/// cgroup's `free_memory`, which counts the page cache as taken.
fn free_memory(system: &mut System) -> Option<u64> {
    let pid = Pid::from_u32(std::process::id());
    let only_the_process = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_the_process);
    let cgroup = system.process(pid).and_then(|process| process.cgroup_limits());
    let in_cgroup = cgroup.map_or(u64::MAX, |limit| limit.total_memory.saturating_sub(limit.rss));
    let below_high = room_below_memory_high("/proc/self".as_ref()).unwrap_or(u64::MAX);
    let total = system.total_memory();
    (total > 0).then(|| total.saturating_sub(system.used_memory()).min(in_cgroup).min(below_high))
}

/// The processors that this process may run on. The mask tells ranks that share processors from ranks
/// bound to their own. Only Linux binds processes.
fn affinity_mask() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find(|line| line.starts_with("Cpus_allowed_list")).map(String::from)
}
