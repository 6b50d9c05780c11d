//! Everything that is measured for one workload.

use std::path::{Path, absolute};
use std::process::Command;
use std::thread::available_parallelism;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::Options;
use crate::measure::{Measurement, best, number, once};
use crate::peers::PeerTime;
use crate::positions::Positions;
use crate::workload::Workload;

pub const SLIDECOUNT: &str = env!("CARGO_BIN_EXE_slidecount");

/// One line of the tables.
pub struct Row {
    pub workload: Workload,
    /// How many positions were counted or solved.
    pub positions: u64,
    pub one_thread: Measurement,
    /// The seconds on the clock with a thread for each core.
    pub threads_seconds: f64,
    /// The seconds on the clock with a rank for each core.
    pub ranks_seconds: Option<f64>,
    pub forecast: Option<Forecast>,
    pub peer: Option<PeerTime>,
}

/// What `plan` says of a count on one thread.
#[derive(Deserialize)]
pub struct Forecast {
    pub engine: String,
    pub cpu_seconds: f64,
}

impl Row {
    pub fn measure(workload: Workload, options: &Options) -> Result<Self> {
        let (cores, cache) = (available_parallelism()?.to_string(), tempfile::tempdir()?);
        let input = workload.positions.as_ref().map(Positions::text).transpose()?;
        let (is_count, input) = (input.is_none(), input.unwrap_or_default());
        let (verb, arguments) = (if is_count { "run" } else { "solve" }, workload.arguments()?);
        let run = |mut command: Command, verb: &str, threads: &str| {
            command.args(verb.split(' ')).args(&arguments).args(["--threads", threads]);
            let empty = tempfile::tempdir()?;
            let cache = if workload.cached { cache.path() } else { empty.path() };
            once(command.env("XDG_CACHE_HOME", cache), &input, |_| false)
        };
        let alone = |verb, threads| run(Command::new(SLIDECOUNT), verb, threads);
        if workload.cached {
            // The first run builds the tables.
            alone(verb, &cores)?;
        }

        let one_thread = best(|| alone(verb, "1"))?;
        let results = |run: &Measurement| -> Result<Vec<u64>> {
            run.lines.iter().map(|line| number(line, usize::from(is_count))).collect()
        };
        let expected = results(&one_thread)?;
        let agreeing = |run: Measurement| {
            ensure!(results(&run)? == expected, "{}: two runs disagree", workload.name);
            Ok(run.seconds)
        };
        let threads_seconds = agreeing(best(|| alone(verb, &cores))?)?;
        let with_mpi = options.with_mpi.as_ref().filter(|_| workload.ranks);
        let ranks_seconds =
            with_mpi.map(|program| agreeing(best(|| run(mpirun(program, &cores)?, verb, "1"))?));
        let plan = is_count.then(|| alone("plan --json", "1")).transpose()?;
        let peer =
            workload.peer.as_ref().map(|peer| peer.measure(options, &workload, &input, &expected));
        Ok(Self {
            positions: if is_count { expected.iter().sum() } else { expected.len() as u64 },
            threads_seconds,
            ranks_seconds: ranks_seconds.transpose()?,
            forecast: plan.map(|plan| serde_json::from_str(&plan.lines.concat())).transpose()?,
            peer: peer.transpose()?.flatten(),
            one_thread,
            workload,
        })
    }

    /// Positions counted or solved in a CPU second on one thread.
    pub fn rate(&self) -> f64 {
        self.positions as f64 / self.one_thread.cpu_seconds
    }
}

fn mpirun(program: &Path, ranks: &str) -> Result<Command> {
    let mut command = Command::new("mpirun");
    command.args(["--oversubscribe", "--bind-to", "none", "-np", ranks]).arg(absolute(program)?);
    Ok(command)
}
