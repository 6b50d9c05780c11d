//! `slidecount list`.

use super::layout::columns;
use super::{Console, Result};
use crate::{LastTerm, Listed};

const EXAMPLES: &str = "\
Examples:
  slidecount list
  slidecount list --json";

/// Show the catalogue: each sequence, its last published term and the project's own
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print a JSON array, with an object for each sequence
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        if self.json {
            return console.line(serde_json::json!(crate::list()));
        }
        let show =
            |LastTerm { n, term }| term.map_or(format!("a({n})"), |it| format!("a({n}) = {it}"));
        let row = |Listed { sequence, puzzle, published, recorded, table, as_of }| {
            let [published, recorded] = [published, recorded].map(|it| it.map_or("-".into(), show));
            let (table, as_of) = (table.unwrap_or("").into(), as_of.unwrap_or_default());
            vec![sequence, puzzle, published, recorded, table, as_of]
        };
        let headings = ["sequence", "puzzle", "published", "this project", "table", "entry as of"];
        console.print(columns("<", &headings, crate::list().into_iter().map(row)))
    }
}
