//! `slidecount verify`.

use std::path::PathBuf;

use clap::ValueHint;

use super::layout::{columns, json_line};
use super::{Console, Result, stop_on_signals};
use crate::notation::figures::stretches;
use crate::{Control, Verified, VerifyOptions, VerifyReport};

const EXAMPLES: &str = "\
Examples:
  slidecount verify runs/A090573-frontier runs/A090573-product
  slidecount verify runs/A090573-product --recompute 2% --against oeis/b090573.txt
  slidecount verify results

A term is confirmed by another engine, by --double-check, or by path reversal, which needs
the runs of its sibling sequences. The exit code is 3 if anything disagrees.";

/// Check runs against their hashes, the published terms and each other, and label each term
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Run directories, run records, folders of them, or puzzles whose runs are in runs/
    #[arg(value_name = "RUN|PUZZLE", required = true, value_hint = ValueHint::AnyPath)]
    runs: Vec<PathBuf>,
    /// Print a JSON list, with an object for each sequence
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: VerifyOptions,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        if self.options.solve || self.options.recompute.is_some() {
            stop_on_signals()?;
        }
        let result = crate::verify(&self.runs, &self.options, control);
        if self.json {
            return console.print_found(result, |all| {
                json_line(&Vec::from_iter(all.iter().map(VerifyReport::from)))
            });
        }
        console.print_found(result, |all| all.iter().map(describe).collect())?;
        console.line("everything agrees")
    }
}

fn describe(Verified { title, runs, report }: &Verified) -> String {
    let runs =
        runs.iter().map(|(path, found)| format!("  {}: {}\n", path.display(), found.join(", ")));
    let terms = report.terms.iter().enumerate();
    let rows = terms.map(|(n, term)| vec![n.to_string(), term.count.to_string(), term.to_string()]);
    let verdicts = match report.first {
        0 if !report.terms.is_empty() => columns(">><", &["  n", "a(n)", "status"], rows),
        // The moves of a transposition are too many for a row each.
        first => {
            let verdicts = report.terms.iter().map(|term| Some(term.to_string()));
            stretches(first, verdicts).iter().map(|line| format!("  {line}\n")).collect()
        }
    };
    let problems: String =
        report.disagreements.iter().map(|it| format!("DISAGREES: {it}\n")).collect();
    format!("{title}\n{}{verdicts}{problems}\n", runs.collect::<String>())
}
