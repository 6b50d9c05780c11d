//! The command line: a file per subcommand, and the printing that they share.

mod console;
mod failure;
mod signals;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

pub use console::Console;
pub use failure::{Exit, Failure};
pub use signals::stop_on_signals;

/// Counts the positions of a sliding-tile puzzle that lie exactly n moves from the start.
#[derive(Parser)]
#[command(name = "slidecount", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let console = Console::new(true);
    match dispatch(Cli::parse().command, console) {
        Ok(()) => Exit::Done.into(),
        Err(Failure { exit, message }) => {
            if !message.is_empty() {
                console.note(format_args!("slidecount: {message}"));
            }
            exit.into()
        }
    }
}

fn dispatch(command: Command, console: Console) -> Result<(), Failure> {
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "slidecount", &mut script);
            console.print(String::from_utf8_lossy(&script))
        }
    }
}
