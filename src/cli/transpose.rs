//! `slidecount transpose`.

use super::{Console, Result, stop_on_signals};
use crate::config::bfile;
use crate::{Control, TransposeOptions};

const EXAMPLES: &str = "\
Examples:
  slidecount transpose A349244 --rows 4
  slidecount transpose A349245 --rows 20 --dir runs/rows";

/// Find the rows of A349244 or A349245, which transpose the quarter plane
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    options: TransposeOptions,
    /// Print the terms as a b-file instead of rows
    #[arg(long)]
    bfile: bool,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        stop_on_signals()?;
        let mut n = 1;
        for (number, row) in (1..).zip(crate::transpose(&self.options, control)?) {
            let tiles = Vec::from_iter(row?.iter().map(|tile| tile.0.into()));
            let line =
                tiles.iter().fold(format!("row {number}:"), |line, tile| format!("{line} {tile}"));
            console.print(if self.bfile { bfile::write_from(n, &tiles) } else { line + "\n" })?;
            n += tiles.len();
        }
        Ok(())
    }
}
