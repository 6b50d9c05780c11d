//! The `slidecount` command, as a user runs it.

mod budgets;
mod claims;
mod classes;
mod disagreements;
mod double_check;
mod exporting;
mod extending;
mod interrupts;
mod json;
mod notations;
mod outputs;
mod positions;
mod puzzle_files;
mod puzzles;
mod readers;
mod running;
mod sequences;
mod shares;
mod solving;
mod starts;
mod submissions;
mod targets;
mod verifying;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use slidecount::catalogue;
use slidecount::config::bfile;
use tempfile::TempDir;

/// An empty working directory to run commands in.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with these arguments, which are parted at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_slidecount"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        // The cache of distance tables must never be the user's own.
        command.env("HOME", self.0.path()).env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    /// Runs a command that must end with this exit code.
    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> Printed {
        Printed::expecting(code, self.command(arguments).output().unwrap())
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Printed {
        self.exits(0, arguments)
    }
}

/// What a command printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Printed {
    #[track_caller]
    pub fn expecting(code: i32, output: Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(code), "{out}{err}");
        Self { out, err }
    }

    /// Asserts that standard output holds these words, however they are spaced.
    #[track_caller]
    pub fn shows(self, words: &str) -> Self {
        let spaced = self.out.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>();
        assert!(spaced.join(" ").contains(words), "{words:?} is not in:\n{}", self.out);
        self
    }

    /// Asserts that standard error holds these words.
    #[track_caller]
    pub fn notes(self, words: &str) -> Self {
        assert!(self.err.contains(words), "{words:?} is not in:\n{}", self.err);
        self
    }
}

/// The b-file of a catalogued sequence, to `depth` or to its last known term.
pub fn published(name: &str, depth: usize) -> String {
    let mut terms = catalogue::find(name).unwrap().config.known.terms();
    terms.truncate(depth.saturating_add(1));
    bfile::write(&terms)
}
