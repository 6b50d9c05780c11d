//! What a command's argument names: a puzzle, or a run of one.

use std::path::{Path, PathBuf};

use super::outputs::metadata;
use super::{Record, Request, RunError};
use crate::config::{Config, PuzzleFormat, PuzzleOptions, RunOptions, read_text};
use crate::puzzle::Puzzle;
use crate::store::RunDirectory;

/// A puzzle, in one of the forms that every command takes.
pub enum Target {
    /// A config, and the path or the name that gave it.
    Config(Box<Config>, Option<PathBuf>),
    /// A run directory.
    Run(PathBuf),
    /// The puzzle of a run record.
    Record(Puzzle),
}

/// Whether `path` names a puzzle file. A `.json` file is one if it has orbits and is no run record.
pub(super) fn is_puzzle_file(path: &Path) -> bool {
    let has_orbits = |text: String| text.contains("\"orbits\"") && !Record::is_meant_in(&text);
    match PuzzleFormat::of(path) {
        // A pipe can be read only once.
        Some(PuzzleFormat::KPuzzle) => path.is_file() && read_text(path).is_ok_and(has_orbits),
        format => format.is_some() && !path.is_dir(),
    }
}

impl Target {
    /// Reads an A-number, a name in the catalogue, a board, a config file, a puzzle file, a run
    /// directory or a run record. With no argument, flags must describe the puzzle.
    pub fn find(argument: Option<&Path>) -> Result<Self, RunError> {
        let Some(path) = argument else { return Ok(Self::Config(Box::default(), None)) };
        if Config::is_file(path) && metadata(path)?.is_some_and(|found| found.is_dir()) {
            return Ok(Self::Run(RunDirectory::open(path)?.path().to_owned()));
        } else if PuzzleFormat::of(path) == Some(PuzzleFormat::KPuzzle) && !is_puzzle_file(path) {
            return Ok(Self::Record(Record::read(path)?.config.puzzle));
        }
        Ok(Self::Config(Box::new(Config::load(path)?), Some(path.to_owned())))
    }

    /// This target, or the run's puzzle if the target is a run.
    pub fn puzzle_alone(self) -> Result<Self, RunError> {
        let Self::Run(dir) = self else { return Ok(self) };
        Ok(Self::Record(RunDirectory::open(&dir)?.manifest().identity.puzzle.clone()))
    }

    /// Its config, which is empty if it is a run.
    pub fn config(&self) -> Config {
        match self {
            Self::Config(config, _) => Config::clone(config),
            Self::Run(_) | Self::Record(_) => Config::default(),
        }
    }

    /// What it asks for, once the flags override it. With another `--dir`, a run stands for its
    /// puzzle alone.
    pub fn request(self, puzzle: PuzzleOptions, flags: RunOptions) -> Result<Request, RunError> {
        let mut request = match self {
            Self::Config(config, path) => Request::of_config((*config, path), puzzle, flags)?,
            _ if puzzle != PuzzleOptions::default() => {
                return Err(RunError::Refused(
                    "a run has its own puzzle, which no flag changes".into(),
                ));
            }
            Self::Run(ref dir) if flags.dir.as_ref().is_some_and(|other| other != dir) => {
                self.puzzle_alone()?.request(puzzle, flags)?
            }
            Self::Run(dir) => Request::of_run(&dir, flags)?,
            Self::Record(puzzle) => Request::new(puzzle, flags),
        };
        request.read_first_count()?;
        Ok(request)
    }
}
