//! Finding the config that a command's argument names.

use std::path::Path;

use super::values::parse_board;
use super::{ANumber, Config, ConfigError, PuzzleFormat, PuzzleOptions, catalogue, read_text};

impl Config {
    /// The config that `target` names: a config file, an A-number or other name in the catalogue,
    /// a board, a family or a puzzle file.
    pub fn load(target: &Path) -> Result<Self, ConfigError> {
        let of_puzzle = |puzzle| Ok(Self { puzzle, ..Self::default() });
        if PuzzleFormat::of(target).is_some() {
            return of_puzzle(PuzzleOptions { tws: Some(target.to_owned()), ..Default::default() });
        } else if Self::is_file(target) {
            return Self::parse(&read_text(target)?, target);
        }
        let name = target.to_string_lossy();
        catalogue::find(&name).map(|entry| entry.config.clone()).or_else(|unknown| {
            if let Ok(family) = name.parse() {
                return of_puzzle(PuzzleOptions { family: Some(family), ..Default::default() });
            }
            match parse_board(&name) {
                Ok(board) => of_puzzle(PuzzleOptions { board: Some(board), ..Default::default() }),
                Err(_) if !name.starts_with(|first: char| first.is_ascii_digit()) => Err(unknown),
                Err(_) if name.contains('-') => Err(unknown),
                Err(error) => Err(error.into()),
            }
        })
    }

    /// Whether `target` is meant as a path, and not as a name.
    pub(crate) fn is_file(target: &Path) -> bool {
        let name = target.to_string_lossy();
        let is_absent = matches!(target.try_exists(), Ok(false));
        // A file called A090573 is likelier a run's output than its config.
        name.parse::<ANumber>().is_err() && (!is_absent || name.contains(['/', '.']))
    }
}
