//! Times every workload of `workloads.toml` through the command, beside the peers that it is given.
//! docs/performance.md has the method.

mod measure;
mod page;
mod peers;
mod plot;
mod positions;
mod row;
mod workload;

use std::path::{PathBuf, absolute};
use std::process::Command;

use anyhow::Result;
use clap::Parser;

use row::Row;

/// Times slidecount's workloads. Use an idle machine.
#[derive(Parser)]
pub struct Options {
    /// Time only the workloads whose name or group contains this word.
    #[arg(conflicts_with = "write")]
    word: Option<String>,
    /// The twsearch program, to time beside slidecount.
    #[arg(long, value_name = "PROGRAM")]
    twsearch: Option<PathBuf>,
    /// The slidy program of the crate slidy-cli, to time beside slidecount.
    #[arg(long, value_name = "PROGRAM")]
    slidy: Option<PathBuf>,
    /// A Python that has the package slidecount, to time that too; and CayleyPy beside it, if Python has it.
    #[arg(long, value_name = "PROGRAM")]
    python: Option<PathBuf>,
    /// A slidecount that was built with MPI, to time ranks beside threads.
    #[arg(long, value_name = "PROGRAM")]
    with_mpi: Option<PathBuf>,
    /// A folder of other people's puzzles and positions; repeat it for several. A workload whose file is
    /// in none is skipped.
    #[arg(long, value_name = "FOLDER")]
    files: Vec<PathBuf>,
    /// Replace the figures and the plot of docs/performance.md.
    #[arg(long)]
    write: bool,
    /// `cargo bench` passes this flag.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut rows = Vec::new();
    for workload in workload::chosen(&options)? {
        eprintln!("timing {}", workload.name);
        rows.push(Row::measure(workload, &options)?);
    }
    let mut figures = page::figures(&rows)?;
    if let Some(python) = &options.python {
        eprintln!("timing the Python package");
        let mut script = Command::new(absolute(python)?);
        script.args(["-c", include_str!("from_python.py"), row::SLIDECOUNT]);
        figures += &format!(
            "\n### From Python\n\n{}\n",
            measure::once(&mut script, "", |_| false)?.lines.join("\n")
        );
    }
    println!("{figures}");
    if options.write {
        page::replace_figures("docs/performance.md", &figures)?;
        plot::draw("docs/pictures/performance.svg", &rows)?;
    }
    Ok(())
}
