//! `slidecount clean`.

use std::path::PathBuf;

use clap::ValueHint;

use super::{Console, Failure};
use crate::run::figures::bytes;
use crate::store::RunDirectory;

const EXAMPLE: &str = "\
Example:
  slidecount clean runs/A090573-frontier

A cleaned run can still be verified, exported and resumed. A resume recomputes what it needs.";

/// Free a run's bulk data, and keep its counts
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// Run directories
    #[arg(value_name = "DIR", required = true, value_hint = ValueHint::DirPath)]
    dirs: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, console: Console) -> Result<(), Failure> {
        let runs: Result<Vec<_>, _> = self.dirs.iter().map(|dir| RunDirectory::open(dir)).collect();
        for (dir, run) in self.dirs.iter().zip(runs?) {
            let freed = bytes(run.clean()? as f64);
            console.note(format_args!("{}: freed {freed}, and kept the counts", dir.display()));
        }
        Ok(())
    }
}
