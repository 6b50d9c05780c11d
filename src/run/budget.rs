//! The threads, memory, disk and time that one process of a run may use.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use super::Request;
use crate::config::RunOptions;
use crate::engine::{EngineKind, PROGRAM_BYTES};
use crate::error::{Result, refuse};
use crate::job::Machine;
use crate::notation::figures::{bytes, plural};
use crate::store::{RunDirectory, StoreError};

/// How much of a puzzle's model is counted with the program.
const SMALL_MODEL_BYTES: u64 = 1 << 20;
/// The least that the first thread takes, for its stack, its buffers and its compressor.
const FIRST_THREAD_BYTES: u64 = 1 << 20;
/// Each further thread needs this much, or it would leave the buffers of all too small.
const THREAD_BYTES: u64 = 4 << 20;

/// What one process of a run may use.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub threads: usize,
    /// Bytes of memory, for the whole process.
    pub memory: u64,
    /// The part of `memory` that a large model takes.
    pub(crate) model: u64,
    /// Bytes of disk; `None` if the file system does not say what it has and the user set none.
    pub disk: Option<u64>,
    /// The length of a time slice.
    pub time: Option<Duration>,
}

impl Budget {
    /// What `options` ask for, and safe defaults for the rest. The budget never exceeds `machine` or
    /// the disk under `dir`, and has no more threads than its memory can hold.
    pub fn new(options: &RunOptions, machine: &Machine, dir: &Path) -> Result<Self> {
        Self::beside_model(0, options, machine, dir)
    }

    /// The budget of a run that holds a model of `model_bytes`.
    pub(crate) fn beside_model(
        model_bytes: u64,
        options: &RunOptions,
        machine: &Machine,
        dir: &Path,
    ) -> Result<Self> {
        let model = model_bytes.saturating_sub(SMALL_MODEL_BYTES);
        // A tenth stays free, so that an engine that overshoots is not killed.
        let memory =
            options.memory.unwrap_or(machine.default_memory()).min(machine.memory / 10 * 9);
        let least = PROGRAM_BYTES + model + FIRST_THREAD_BYTES;
        let Some(spare) = memory.checked_sub(least) else {
            let [least, memory] = [least, memory].map(|n| bytes(n as f64));
            let run = if model > 0 { "a run of a puzzle with so many moves" } else { "a run" };
            refuse!("{run} needs at least {least} of memory, and may use {memory}");
        };
        let used = RunDirectory::open_if_any(dir)?.map_or(0, |run| run.disk_used());
        let free = file_system(dir)?.map(|stats| stats.available_space());
        let disk = match options.disk {
            Some(asked) => Some(free.map_or(asked, |free| asked.min(used + free))),
            None => free.map(|free| used + free / 10 * 9),
        };
        let threads = machine.threads_for(options.threads).min(1 + (spare / THREAD_BYTES) as usize);
        Ok(Self { threads, memory, model, disk, time: options.time_limit })
    }

    /// The bytes of memory that `engine` may divide up.
    pub(crate) fn memory_for(&self, engine: EngineKind) -> u64 {
        self.memory - self.model - engine.reserved_memory()
    }

    /// The budget in words.
    pub fn describe(&self, options: &RunOptions, machine: &Machine) -> String {
        // Ranks divide the free space only once they know which of them share a disk.
        let disk = self.disk.filter(|_| machine.ranks == 1 || options.disk.is_some());
        let disk =
            disk.map(|disk| format!(" and {} of disk", bytes(disk as f64))).unwrap_or_default();
        let ranks = (machine.ranks > 1).then(|| format!(" on each of {} ranks", machine.ranks));
        let (threads, memory) = (plural(self.threads, "thread"), bytes(self.memory as f64));
        format!("{threads} and up to {memory} of memory{disk}{}", ranks.unwrap_or_default())
    }

    /// The budget over any number of time slices.
    pub fn without_time_limit(self) -> Self {
        Self { time: None, ..self }
    }
}

impl Request {
    /// About the most memory that the puzzle's model takes.
    pub(crate) fn model_bytes(&self) -> u64 {
        self.puzzle.model_bytes(!self.options.no_symmetry)
    }
}

/// All the bytes of the file system that `dir` is on, or will be, if it keeps such figures.
pub(crate) fn disk_size(dir: &Path) -> Result<Option<u64>, StoreError> {
    Ok(file_system(dir)?.map(|stats| stats.total_space()))
}

fn file_system(dir: &Path) -> Result<Option<fs4::FsStats>, StoreError> {
    for dir in std::path::absolute(dir).map_err(StoreError::at(dir))?.ancestors() {
        match fs4::statvfs(dir) {
            Ok(stats) => return Ok((stats.total_space() > 0).then_some(stats)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Unsupported) => {}
            Err(error) => return Err(StoreError::at(dir)(error)),
        }
    }
    Ok(None)
}
