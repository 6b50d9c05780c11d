//! `slidecount table`.

use std::path::PathBuf;

use clap::ValueHint;
use itertools::Itertools;

use super::layout::{columns, json_line};
use super::{Console, Result};
use crate::config::ANumber;
use crate::{Control, DerivedSequence, Origin, Table, TableEntry};

const EXAMPLES: &str = "\
Examples:
  slidecount table
  slidecount table A151943 runs/A346736-bitmap
  slidecount table my-sequence.toml

Boards of up to 12 cells are searched on the spot. A larger one needs a complete run, or is only quoted.";

/// Print a sequence over n, such as the radii of many puzzles, from the runs at hand
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sequences to print, by A-number or file (default: those of boards), and runs, records or folders
    /// of them (default: runs)
    #[arg(value_name = "SEQUENCE|DIR|RECORD", value_hint = ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
    /// Print a JSON list, with an object for each sequence
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, control: &mut Control, console: &Console) -> Result<()> {
        let (mut sequences, mut paths) = (Vec::new(), Vec::new());
        for input in self.inputs {
            match input.to_string_lossy().parse::<ANumber>() {
                Ok(_) => sequences.push(DerivedSequence::load(&input)?),
                Err(_) => DerivedSequence::find(&input)?
                    .map_or_else(|| paths.push(input), |it| sequences.push(it)),
            }
        }
        let tables = crate::table(&sequences, &paths, control)?;
        console.print(if self.json {
            json_line(&tables)
        } else {
            tables.iter().map(describe).join("\n")
        })
    }
}

fn describe(Table { name, quantity, is_of_boards, entries }: &Table) -> String {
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
    format!("{name}, {quantity}: {values}\n{}", columns(">>><", &headings, entries.iter().map(row)))
}
