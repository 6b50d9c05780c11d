//! `slidecount run`, and the work that `resume` shares with it.

use std::path::Path;

use super::layout::shell_word;
use super::progress::Reporter;
use super::request::RequestArgs;
use super::{Console, Exit, Failure, ranks, stop_on_signals, summary};
use crate::cluster::Cluster;
use crate::config::parse_sample_size;
use crate::engine::antipodes;
use crate::puzzle::Names;
use crate::run::{Machine, Run, RunError, on_rank_0, write_output};
use crate::solve::PositionsFile;
use crate::store::RunDirectory;

const EXAMPLES: &str = "\
Examples:
  slidecount run A090573 --depth 18 > terms.txt
  slidecount run configs/a090573.toml --depth 22 --memory 8GiB --time-limit 2h
  slidecount run --board 2x3x4 --blank 0,1,1 --fixed 1,1,2 --depth 20
  slidecount run --board 3x4 --antipodes farthest.txt
  slidecount run --board 3x4 --wrap all --start \"1 1 1 1/2 2 2 2/3 3 0 0\"
  slidecount run --family pancake --size 11
  slidecount run cube.tws --moves U,R --metric quarter --depth 12
  slidecount run A090573 --depth 24 --part 0/4

The same command again goes on from the last checkpoint.";

/// Count the layers of a puzzle, and print them as a b-file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Keep this many positions of each layer, drawn without bias, for `export` and `verify --solve`
    #[arg(long, value_name = "K", value_parser = parse_sample_size)]
    sample: Option<usize>,
    #[command(flatten)]
    request: RequestArgs,
}

impl Args {
    pub fn run(self, cluster: &Cluster, console: Console) -> Result<(), Failure> {
        execute(cluster, console, |machine| {
            let (mut request, _) = self.request.load()?;
            request.options.sample = self.sample.or(request.options.sample);
            Run::prepare(request, machine)
        })
    }
}

/// Does the run that `prepare` gives, on all ranks, and reports on it.
pub fn execute(
    cluster: &Cluster,
    console: Console,
    prepare: impl FnOnce(&Machine) -> Result<Run, RunError>,
) -> Result<(), Failure> {
    let stop = stop_on_signals()?;
    let machine = Machine::of_rank(cluster)?;
    let run = on_rank_0(cluster, || prepare(&machine))?;
    console.note(summary::opening(&run, &machine));
    run.notes().iter().for_each(|note| console.note(note));
    ranks::warn_of_binding(console);

    let mut reporter = Reporter::new(console, Some(run.known()), &stop);
    let result = run.execute(&machine, cluster, &stop, &mut reporter);
    let manifest = match (result.map_err(Failure::from), reporter.finish()) {
        (Ok(_) | Err(Failure { exit: Exit::Stopped, .. }), Some(print_failure)) => {
            Err(print_failure)
        }
        (result, _) => result.map_err(|failure| with_advice(failure, &run.dir())),
    }?;
    summary::closing(
        &manifest,
        run.options().depth,
        run.known(),
        &summary::how_to_confirm(&run),
        console,
    );
    match &run.options().antipodes {
        Some(file) if cluster.rank() == 0 => write_antipodes(&run.dir(), file, console),
        _ => Ok(()),
    }
}

fn with_advice(mut failure: Failure, dir: &Path) -> Failure {
    let again = format!("run the same command again, or `slidecount resume {}`", shell_word(dir));
    match failure.exit {
        Exit::Stopped => failure.message += &format!("; to go on, {again}"),
        Exit::NoDisk => failure.message += &format!(". The checkpoint is intact: then {again}"),
        _ => {}
    }
    failure.with_remedy()
}

fn write_antipodes(dir: &Path, file: &Path, console: Console) -> Result<(), Failure> {
    let run = RunDirectory::open(dir)?;
    let positions = antipodes(&run).map_err(Failure::bad_request)?;
    let (puzzle, names) =
        (&run.manifest().identity.puzzle, Names::new(&run.manifest().identity.puzzle));
    let lines: String = positions.iter().map(|labels| names.write(labels) + "\n").collect();
    write_output(file, &(PositionsFile::header_of(puzzle) + &lines))?;
    console.note(format_args!("wrote the farthest positions to {}", file.display()));
    Ok(())
}
