//! `slidecount export`.

use std::path::PathBuf;

use clap::ValueHint;

use super::{Console, Failure, Result, stop_on_signals};
use crate::error::refuse;
use crate::solve::{Goal, Options};
use crate::{Control, ExportOptions, Format, Problem, Target};

const EXAMPLES: &str = "\
Examples:
  slidecount export runs/A090573-product > terms.txt
  slidecount export runs/A090573-product --format json > product.json
  slidecount export results/A090573 --format svg > a090573.svg
  slidecount export --format svg --position \"1 2 3/4 0 6/7 5 8\" > solution.svg

Of several runs of one puzzle it prints the deepest, and the others may confirm its terms.";

/// Print a run's terms as a b-file, a Data line, a run record, a table or a plot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Run directories, run records, folders of them, or puzzles whose runs are in runs/
    #[arg(value_name = "RUN|PUZZLE", required_unless_present = "position", value_hint = ValueHint::AnyPath)]
    runs: Vec<PathBuf>,
    #[command(flatten)]
    options: ExportOptions,
    /// With --format svg: draw this position and a shortest solution, on the puzzle named or its own box
    #[arg(long, allow_hyphen_values = true)]
    position: Option<String>,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        let ExportOptions { format, memory, .. } = self.options;
        if format == Format::Positions || self.position.is_some() {
            stop_on_signals()?;
        }
        let Some(text) = &self.position else {
            let result = crate::export(&self.runs, &self.options, control);
            return console.print_found(result, String::clone);
        };
        let problem = match (&self.runs[..], format) {
            ([], Format::Svg) => Problem::read(text, None, Goal::BlankLast),
            ([name], Format::Svg) => Problem::new(&Target::from(name).puzzle()?, text),
            _ => refuse!("--position goes with --format svg, and one puzzle at most"),
        };
        let problem = problem.map_err(Failure::bad_request)?;
        let options = Options { memory, ..Options::default() };
        console.print(crate::draw(&crate::solve(&problem, options, &control.stop)?))
    }
}
