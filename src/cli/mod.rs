//! The command line: a file per subcommand, and the printing that they share.

mod check;
mod clean;
mod console;
mod export;
mod extend;
mod failure;
mod layout;
mod list;
mod merge;
mod plan;
mod progress;
mod ranks;
mod resume;
mod run;
mod signals;
mod solve;
mod status;
mod table;
mod tally;
mod transpose;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use console::Console;
use failure::{Exit, Failure, Result};
use signals::stop_on_signals;

use crate::Control;
use crate::cluster::Cluster;

/// The release, and the commit that it was built from.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (", env!("SLIDECOUNT_COMMIT"), ")");
const AFTER_HELP: &str = "\
Examples:
  slidecount extend A090573 --time 8h      more terms, confirmed and ready to submit
  slidecount list                          the sequences that it knows
  slidecount plan A090573 --depth 22       what that would cost
  slidecount run A090573 --depth 18        the terms, as a b-file
  slidecount verify runs                   who has each term, and which are confirmed

Exit codes:
  0   done
  1   failed: I/O, or damage that cannot be repaired
  2   bad usage or input, or a request that cannot fit
  3   a count or a check disagrees; the run keeps that until it is resolved
  4   stopped for lack of disk; the checkpoint is intact
  5   a time slice was too short to keep any work; give it more time
  75  stopped by a signal or the time limit, with all work saved; run it again";

/// Counts the positions of a sliding-tile puzzle that lie exactly n moves from the start.
#[derive(Parser)]
#[command(name = "slidecount", version = VERSION, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Extend(extend::Args),
    Run(run::Args),
    Resume(resume::Args),
    Plan(plan::Args),
    Status(status::Args),
    Verify(verify::Args),
    Export(export::Args),
    Merge(merge::Args),
    Clean(clean::Args),
    List(list::Args),
    Table(table::Args),
    Check(check::Args),
    Solve(solve::Args),
    Transpose(transpose::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(slidecount completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    run_command(&Vec::from_iter(std::env::args_os())).into()
}

/// Runs a command line, whose first word is the program, and returns the exit code. The command takes over the
/// signals of the process and the calling thread, so a process can run only one.
pub fn run_command(words: &[OsString]) -> u8 {
    signals::survive_file_size_limit();
    let command = Cli::try_parse_from(words).ok().map(|cli| cli.command);
    let is_collective = matches!(
        command,
        Some(Command::Extend(_) | Command::Run(_) | Command::Resume(_) | Command::Plan(_))
    );
    let handled = match is_collective {
        true => signals::exit_on_early_signals(!matches!(command, Some(Command::Plan(_)))),
        false => Ok(()),
    };
    let cluster = match handled.and_then(|()| ranks::join(is_collective)) {
        Ok(cluster) => cluster,
        Err(failure) => return report(Err(failure), &Console::new(true)) as u8,
    };
    let console = &Console::new(cluster.rank() == 0);
    let stop = signals::STOP.clone();
    let control = &mut Control { cluster, stop, observer: Box::new(console) };
    let outcome = ranks::check_builds(&control.cluster)
        .and_then(|()| command.ok_or_else(|| explain_usage(words, &control.cluster)))
        .and_then(|command| dispatch(command, control, console));
    let outcome = ranks::agree(&control.cluster, outcome);
    signals::keep_outcome();
    // While the cluster lasts, since a launcher kills all ranks once one has exited with an error.
    report(outcome, console) as u8
}

/// Prints the help, the version or the error that the words lead to.
fn explain_usage(words: &[OsString], cluster: &Cluster) -> Failure {
    // A subcommand is built only when it is named, but the list in the help needs each one's description.
    let whole = Cli::command().mut_subcommands(|mut subcommand| {
        subcommand.build();
        subcommand
    });
    let error = whole.try_get_matches_from(words).err();
    if let Some(error) = error.as_ref().filter(|_| cluster.rank() == 0) {
        let _ = error.print();
    }
    Failure::quiet(if error.is_none_or(|it| it.use_stderr()) {
        Exit::BadRequest
    } else {
        Exit::Done
    })
}

/// Prints what is left to say, and returns the exit code.
fn report(outcome: Result<()>, console: &Console) -> Exit {
    console.clear_progress();
    let Err(Failure { exit, message }) = outcome else { return Exit::Done };
    if !message.is_empty() {
        console.note(format_args!("slidecount: {message}"));
    }
    exit
}

fn dispatch(command: Command, control: &mut Control, console: &Console) -> Result<()> {
    match command {
        Command::Extend(args) => args.run(control, console),
        Command::Run(args) => args.run(control, console),
        Command::Resume(args) => args.run(control, console),
        Command::Plan(args) => args.run(control, console),
        Command::Status(args) => args.run(control, console),
        Command::Verify(args) => args.run(control, console),
        Command::Export(args) => args.run(control, console),
        Command::Merge(args) => args.run(control, console),
        Command::Clean(args) => args.run(control),
        Command::List(args) => args.run(console),
        Command::Table(args) => args.run(control, console),
        Command::Check(args) => args.run(console),
        Command::Solve(args) => args.run(console),
        Command::Transpose(args) => args.run(control, console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "slidecount", &mut script);
            console.print(String::from_utf8_lossy(&script))
        }
    }
}
