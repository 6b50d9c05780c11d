//! `slidecount run`, and the work that `resume` shares with it.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::layout::shell_word;
use super::progress::Reporter;
use super::{Console, Exit, Failure, ranks, stop_on_signals, summary};
use crate::cluster::Cluster;
use crate::config::{Config, PuzzleOptions, RunOptions};
use crate::engine::bitmap;
use crate::run::{Machine, Request, Run, RunError};
use crate::store::{RunDirectory, StoreError};

const EXAMPLES: &str = "\
Examples:
  slidecount run A090573 --depth 18 > b090573.txt
  slidecount run configs/a090573.toml --depth 22 --memory 8GiB --time-limit 2h
  slidecount run --board 2x3x4 --blank 0,1,1 --fixed 1,1,2 --depth 20
  slidecount run --board 3x4 --antipodes farthest.txt
  slidecount run A090573 --depth 24 --part 0/4

The same command again goes on from the last checkpoint.";

/// Count the layers of a puzzle, and print them as a b-file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    wanted: Wanted,
}

/// What `run` and `plan` take.
#[derive(clap::Args)]
pub struct Wanted {
    /// An A-number from `slidecount list`, or a config file; flags override it
    #[arg(value_name = "A-NUMBER|CONFIG", value_hint = ValueHint::FilePath)]
    config: Option<PathBuf>,
    #[command(flatten)]
    puzzle: PuzzleOptions,
    #[command(flatten)]
    options: RunOptions,
}

impl Wanted {
    pub fn request(self) -> Result<Request, RunError> {
        let config = self.config.as_deref().map(Config::load).transpose()?;
        Request::from_config(config.unwrap_or_default(), self.puzzle, self.options)
    }
}

impl Args {
    pub fn run(self, cluster: &Cluster, console: Console) -> Result<(), Failure> {
        carry_out(cluster, console, |machine| Run::prepare(self.wanted.request()?, machine))
    }
}

/// Does the run that `prepare` gives, on all ranks, and reports on it.
pub fn carry_out(
    cluster: &Cluster,
    console: Console,
    prepare: impl FnOnce(&Machine) -> Result<Run, RunError>,
) -> Result<(), Failure> {
    let stop = stop_on_signals()?;
    let machine = Machine::of_rank(cluster)?;
    let run = Run::share(cluster, || prepare(&machine))?;
    console.note(summary::opening(&run, &machine));
    run.notes().iter().for_each(|note| console.note(note));
    ranks::warn_of_binding(console);

    let mut reporter = Reporter::new(console, run.known(), &stop);
    let result = run.execute(&machine, cluster, &stop, &mut reporter);
    let manifest = match (result.map_err(Failure::from), reporter.finish()) {
        (Ok(_) | Err(Failure { exit: Exit::Stopped, .. }), Some(unprinted)) => Err(unprinted),
        (result, _) => result.map_err(|failure| with_advice(failure, &run.dir())),
    }?;
    summary::closing(&manifest, run.options().depth, run.known(), console);
    match &run.options().antipodes {
        Some(file) if cluster.rank() == 0 => write_antipodes(&run.dir(), file, console),
        _ => Ok(()),
    }
}

fn with_advice(mut failure: Failure, dir: &Path) -> Failure {
    let again = format!("run the same command again, or `slidecount resume {}`", shell_word(dir));
    match failure.exit {
        Exit::Stopped => failure.message += &format!("; to go on, {again}"),
        Exit::NoDisk => failure.message += &format!(". The checkpoint is intact: then {again}"),
        _ => {}
    }
    failure
}

fn write_antipodes(dir: &Path, file: &Path, console: Console) -> Result<(), Failure> {
    let positions = bitmap::antipodes(&RunDirectory::open(dir)?).map_err(Failure::bad_request)?;
    let text: String = positions.iter().map(|position| format!("{position}\n")).collect();
    fs::write(file, text).map_err(|source| StoreError::Io { path: file.to_owned(), source })?;
    console.note(format_args!("wrote the farthest positions to {}", file.display()));
    Ok(())
}
