//! What a command is asked about: a puzzle, or a run of one.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use super::{Record, Request};
use crate::config::{Config, DerivedSequence, PuzzleFormat, PuzzleOptions, RunOptions, read_text};
use crate::error::{Result, refuse};
use crate::puzzle::Puzzle;
use crate::store::{RunDirectory, metadata};

/// What to count. A target is made from a [`Puzzle`], a sequence over n, or any name or path that the command takes.
#[derive(Debug, Clone, Default, Args)]
pub struct Target {
    /// An A-number from `slidecount list`, a board, a config, a puzzle file or a run; flags override it
    #[arg(value_name = "PUZZLE|RUN", value_hint = ValueHint::AnyPath)]
    pub name: Option<PathBuf>,
    /// The options that describe the puzzle, or that change the named one.
    #[command(flatten)]
    pub options: PuzzleOptions,
    #[arg(skip)]
    pub(crate) puzzle: Option<Puzzle>,
    #[arg(skip)]
    pub(crate) sequence: Option<DerivedSequence>,
}

impl From<DerivedSequence> for Target {
    fn from(sequence: DerivedSequence) -> Self {
        Self { sequence: Some(sequence), ..Self::default() }
    }
}

impl From<Puzzle> for Target {
    fn from(puzzle: Puzzle) -> Self {
        Self { puzzle: Some(puzzle), ..Self::default() }
    }
}

impl<T: AsRef<Path> + ?Sized> From<&T> for Target {
    fn from(name: &T) -> Self {
        Self { name: Some(name.as_ref().to_owned()), ..Self::default() }
    }
}

/// Whether `path` names a puzzle file. A `.json` file is one if it has orbits and is no run record.
pub fn is_puzzle_file(path: &Path) -> bool {
    let has_orbits = |text: String| text.contains("\"orbits\"") && !Record::is_meant_in(&text);
    match PuzzleFormat::of(path) {
        // A pipe can be read only once.
        Some(PuzzleFormat::KPuzzle) => path.is_file() && read_text(path).is_ok_and(has_orbits),
        format => format.is_some() && !path.is_dir(),
    }
}

impl Target {
    /// The named target, or none, as `options` change it.
    pub fn new(name: Option<PathBuf>, options: PuzzleOptions) -> Self {
        Self { name, options, ..Self::default() }
    }

    /// The target's puzzle.
    pub fn puzzle(self) -> Result<Puzzle> {
        Ok(self.request(RunOptions::default(), false)?.0.puzzle)
    }

    /// The target's sequence over n, if the target is one.
    pub(crate) fn sequence(&self) -> Result<Option<DerivedSequence>> {
        let named = self.name.as_deref().map(DerivedSequence::find).transpose()?.flatten();
        let sequence = self.sequence.clone().or(named);
        if let Some(DerivedSequence { name, .. }) =
            sequence.as_ref().filter(|_| self.options != PuzzleOptions::default())
        {
            refuse!("{name} has its own puzzles, which no flag changes");
        }
        Ok(sequence)
    }

    /// The request once `flags` override the target's own options, and the config that it began with. A
    /// run stands for its puzzle alone, unless it `may_resume` and the flags name no other directory.
    pub(crate) fn request(self, flags: RunOptions, may_resume: bool) -> Result<(Request, Config)> {
        let (path, mut config) = (self.name.as_deref().unwrap_or("".as_ref()), Config::default());
        let is_run = Config::is_file(path) && metadata(path)?.is_some_and(|it| it.is_dir());
        let is_record =
            PuzzleFormat::of(path) == Some(PuzzleFormat::KPuzzle) && !is_puzzle_file(path);
        let mut request = match self.puzzle {
            _ if self.sequence.is_some() => {
                refuse!("only `extend`, `plan` and `table` take a sequence over n")
            }
            None if !is_run && !is_record => {
                config = self.name.as_deref().map_or(Ok(config), Config::load)?;
                Request::of_config(config.clone(), self.name, self.options, flags)?
            }
            _ if self.options != PuzzleOptions::default() => {
                refuse!("a run has its own puzzle, which no flag changes")
            }
            Some(puzzle) => Request::new(puzzle, flags),
            None if is_record => Request::new(Record::read(path)?.config.puzzle, flags),
            None if may_resume && flags.dir.as_ref().is_none_or(|dir| dir == path) => {
                Request::of_run(path, flags)?
            }
            None => {
                Request::new(RunDirectory::open(path)?.manifest().identity.puzzle.clone(), flags)
            }
        };
        request.read_first_count()?;
        Ok((request, config))
    }
}
