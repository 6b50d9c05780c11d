//! Files that define a permutation puzzle, known by their extension.
//!
//! `statements` and `gap_syntax` are grammars; `tws` and `gap` give them their meaning.

mod derived;
mod draft;
mod gap;
mod gap_syntax;
mod kpuzzle;
mod statements;
mod tws;

use std::path::Path;

use super::ConfigError;
use super::lines::{Problem, Result};
use crate::notation::Vocabulary;
use crate::puzzle::{Generator, Metric, Set};

/// The longest name, since each power of a move has a copy of the move's name.
const MAX_WORD_BYTES: usize = 256;
/// The most moves in all sequences together, and the most words after a command and its name.
const MAX_WORDS: usize = 100_000;

/// The language of a puzzle file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PuzzleFormat {
    Tws,
    Ksolve,
    KPuzzle,
    Gap,
}

impl PuzzleFormat {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "tws" => Some(Self::Tws),
            "def" | "ksolve" => Some(Self::Ksolve),
            "json" => Some(Self::KPuzzle),
            "gap" => Some(Self::Gap),
            _ => None,
        }
    }
}

/// What a file defines.
pub struct PuzzleFile {
    pub sets: Vec<Set>,
    /// The moves, the rotations and the aliases.
    pub vocabulary: Vocabulary,
    /// The moves that count unless `--moves` says otherwise.
    pub moves: Vec<Generator>,
    /// The metric that the format's own programs count in.
    pub metric: Metric,
}

impl PuzzleFile {
    /// The puzzle in `text`, which came from the file at `path`. A file with no known extension is
    /// read as a `.tws` file.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        let file = match PuzzleFormat::of(path).unwrap_or(PuzzleFormat::Tws) {
            format @ (PuzzleFormat::Tws | PuzzleFormat::Ksolve) => tws::parse(text, format),
            PuzzleFormat::KPuzzle => kpuzzle::parse(text),
            PuzzleFormat::Gap => gap::parse(text),
        };
        file.map_err(|problem| problem.within(path))
    }
}

fn past_limit(limit: usize, what: &str) -> String {
    format!("there are more than {limit} {what}, which is the limit")
}

fn check_length(word: &str) -> Result<(), String> {
    match word.len() > MAX_WORD_BYTES {
        true => Err(past_limit(MAX_WORD_BYTES, "bytes in a word")),
        false => Ok(()),
    }
}
