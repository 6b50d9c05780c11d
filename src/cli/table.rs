//! `slidecount table`.

use std::path::PathBuf;

use clap::ValueHint;
use itertools::Itertools;

use super::layout::columns;
use super::{Console, Result};
use crate::config::ANumber;
use crate::{Control, Origin, Table, TableEntry};

const EXAMPLES: &str = "\
Examples:
  slidecount table
  slidecount table A151943 runs/A346736-bitmap

Boards of up to 12 cells are searched on the spot. A larger one needs a complete run, or is only quoted.";

/// Print the radii, antipode counts or layers of many puzzles, from complete runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sequences to print (default: those of boards), and runs, records or folders of them (default: runs)
    #[arg(value_name = "A-NUMBER|DIR|RECORD", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        let as_id = |input: PathBuf| input.to_string_lossy().parse::<ANumber>().map_err(|_| input);
        let (ids, paths): (Vec<_>, Vec<_>) = self.inputs.into_iter().map(as_id).partition_result();
        console.print(crate::table(&ids, &paths, control)?.iter().map(describe).join("\n"))
    }
}

fn describe(Table { id, quantity, is_of_boards, entries }: &Table) -> String {
    let row = |entry: &TableEntry| {
        let origin = match &entry.origin {
            Origin::Searched => "computed now".to_owned(),
            Origin::Run(path) => format!("computed in {}", path.display()),
            Origin::Quoted(source) => format!("quoted from {source}"),
        };
        let remark = entry.standing.as_ref().map(|words| format!("; {words}")).unwrap_or_default();
        vec![entry.n.to_string(), entry.puzzle.clone(), entry.value.to_string(), origin + &remark]
    };
    let headings = ["n", if *is_of_boards { "board" } else { "puzzle" }, "a(n)", "source"];
    let values = entries.iter().map(|entry| entry.value).join(", ");
    format!("{id}, {quantity}: {values}\n{}", columns(">>><", &headings, entries.iter().map(row)))
}
