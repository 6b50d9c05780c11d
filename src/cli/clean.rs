//! `slidecount clean`.

use std::path::PathBuf;

use clap::ValueHint;

use super::Result;
use crate::Control;

const EXAMPLE: &str = "\
Example:
  slidecount clean runs/A090573-frontier

A cleaned run can still be verified, exported and resumed. A resume recomputes what it needs.";

/// Free a run's bulk data, and keep its counts
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// Run directories, or puzzles whose runs are in runs/
    #[arg(value_name = "DIR|PUZZLE", required = true, value_hint = ValueHint::DirPath)]
    dirs: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, control: &mut Control) -> Result<()> {
        Ok(crate::clean(&self.dirs, control).map(drop)?)
    }
}
