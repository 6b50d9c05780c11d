//! `slidecount merge`.

use std::path::PathBuf;

use clap::ValueHint;

use super::{Console, Result};
use crate::config::bfile;
use crate::{Control, MergeOptions};

const EXAMPLE: &str = "\
Example:
  slidecount run A090573 --depth 24 --part 0/2      on one machine
  slidecount run A090573 --depth 24 --part 1/2      on another
  slidecount merge runs/A090573-product-part-*-of-2 --dir runs/A090573-merged";

/// Add the shares of a product run, and print the terms as a b-file
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// The directory of each share, or the puzzle whose shares are in runs/
    #[arg(value_name = "DIR|PUZZLE", required = true, value_hint = ValueHint::DirPath)]
    shares: Vec<PathBuf>,
    #[command(flatten)]
    options: MergeOptions,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        console.print(bfile::write(&crate::merge(&self.shares, &self.options, control)?.terms))
    }
}
