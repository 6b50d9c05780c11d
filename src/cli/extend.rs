//! `slidecount extend`.

use std::path::PathBuf;

use clap::ValueHint;

use super::layout::json_line;
use super::{Console, Result, ranks};
use crate::{Control, ExtendOptions, Extended, PuzzleOptions, RunOptions, Target};

const EXAMPLES: &str = "\
Examples:
  slidecount extend A090573 --time 8h --author \"A. N. Other\"
  slidecount extend A090573 A090031 A349244 --time 2days --dir /scratch/oeis
  slidecount extend configs/campaigns/records.toml

Each sequence gets DIR/NAME/submission, with confirmed terms only. Run it again to go on.";

/// Count and confirm terms for as long as you allow, and write the files for the OEIS
#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_arg("depth", |arg| arg.help("The last term or row to confirm (default: the deepest that fits the time)")),
    mut_arg("dir", |arg| arg.help("Where each sequence gets its directory (default: runs)")),
    mut_arg("double_check", |arg| arg.hide(true)),
    mut_arg("renumber", |arg| arg.hide(true)),
    mut_arg("split", |arg| arg.hide(true)),
    mut_arg("part", |arg| arg.hide(true)),
    mut_arg("antipodes", |arg| arg.hide(true)),
)]
pub struct Args {
    /// A-numbers, boards, config files, files of sequences over n, or files of several `[[run]]` tables
    #[arg(value_name = "PUZZLE|CAMPAIGN", value_hint = ValueHint::AnyPath)]
    targets: Vec<PathBuf>,
    /// Print a JSON list, with an object for each submission
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: ExtendOptions,
    #[command(flatten)]
    puzzle: PuzzleOptions,
    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        let target = |name| Target::new(name, self.puzzle.clone());
        let names = self.targets.iter().cloned().map(Some);
        let targets = names.chain(self.targets.is_empty().then_some(None)).map(target);
        ranks::warn_of_binding(console);
        let line = |it: &Extended| format!("{}: {}\n", it.folder.display(), it.summary);
        let result = crate::extend(targets, self.run, self.options, control);
        console.print_found(result, |all| {
            if self.json { json_line(all) } else { all.iter().map(line).collect() }
        })
    }
}
