//! `slidecount run`.

use super::{Console, Result, ranks};
use crate::config::parse_sample_size;
use crate::{Control, RunOptions, Target};

const EXAMPLES: &str = "\
Examples:
  slidecount run A090573 --depth 18 > terms.txt
  slidecount run configs/a090573.toml --depth 22 --memory 8GiB --time-limit 2h
  slidecount run --board 2x3x4 --blank 0,1,1 --fixed 1,1,2 --depth 20
  slidecount run --board 3x4 --antipodes farthest.txt
  slidecount run --board 3x4 --wrap all --start \"1 1 1 1/2 2 2 2/3 3 0 0\"
  slidecount run --family pancake --size 11
  slidecount run configs/puzzles/rubiks-cube.tws --moves U,R --metric quarter --depth 12
  slidecount run A090573 --depth 24 --part 0/4

The same command again goes on from the last checkpoint.";

/// Count the layers of a puzzle, and print them as a b-file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Keep this many positions of each layer, drawn without bias, for `export` and `verify --solve`
    #[arg(long, value_name = "K", value_parser = parse_sample_size)]
    sample: Option<usize>,
    /// Print one JSON object at the end, in place of the b-file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    options: RunOptions,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        let options = RunOptions { sample: self.sample, ..self.options };
        ranks::warn_of_binding(console);
        console.print_run(self.json, || crate::run(self.target, options, control))
    }
}
