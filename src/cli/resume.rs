//! `slidecount resume`.

use std::path::PathBuf;

use clap::ValueHint;

use super::{Console, Result, ranks};
use crate::{Control, RunOptions};

const EXAMPLES: &str = "\
Examples:
  slidecount resume runs/A090573-frontier
  slidecount resume runs/A090573-frontier --depth 20 --threads 16

The run keeps the options that it was last given, except for its time limit.";

/// Go on with a run, or take it deeper
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("depth", |arg| arg.help("The last layer to count (default: as before)")),
    // These say which run it is, so they are of use only where they repeat what it says itself.
    mut_arg("dir", |arg| arg.hide(true)),
    mut_arg("engine", |arg| arg.hide(true)),
    mut_arg("no_symmetry", |arg| arg.hide(true)),
    mut_arg("part", |arg| arg.hide(true)),
)]
pub struct Args {
    /// The run directory, or a puzzle whose run is in runs/
    #[arg(value_name = "DIR|PUZZLE", value_hint = ValueHint::DirPath)]
    directory: PathBuf,
    /// Print one JSON object at the end, in place of the b-file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: RunOptions,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        ranks::warn_of_binding(console);
        console.print_run(self.json, || crate::resume(&self.directory, self.changes, control))
    }
}
