//! The flags and config keys that say what to count.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use merge::Merge;

use super::Family;
use super::options::fill;
use super::values::{ClassesChoice, Wrap, parse_board, parse_metric, parse_pieces};
use crate::puzzle::{Board, Metric};

/// What to count.
#[derive(Debug, Clone, Default, PartialEq, Args, Merge)]
#[merge(strategy = fill)]
#[command(next_help_heading = "Puzzle")]
pub struct PuzzleOptions {
    /// The board
    #[arg(long, value_parser = parse_board, help = format!("Up to 4 axes and 256 cells: {}", Board::FORMS))]
    pub board: Option<Board>,
    /// The axes of the board that close up: all, or a list such as 0,2
    #[arg(long, value_name = "AXES")]
    pub wrap: Option<Wrap>,
    /// Any graph, as a file with two vertices a line, or in DIMACS or graph6
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub edges: Option<PathBuf>,
    /// The edges themselves, by the names of their vertices, in place of a file.
    #[arg(skip)]
    pub edge_list: Option<Vec<[String; 2]>>,
    /// Where the blank starts: a vertex, or coordinates from 0 such as 0,1,1 (default: the first cell)
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    pub blank: Option<String>,
    /// A cell that the blank may not enter; repeat the flag for more
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    pub fixed: Vec<String>,
    /// The start, such as "1 1 2/0 ? ?": equal labels are identical, 0 is a blank, ? is any tile;
    /// repeat the flag for several solved states
    #[arg(long, value_name = "LABELS", allow_hyphen_values = true)]
    pub start: Vec<String>,
    /// A permutation, as "1 2 0" or "(0 1)(2 3)"; part several by commas, or repeat the flag
    #[arg(long, value_name = "PERMUTATION", alias = "generators")]
    pub generator: Vec<String>,
    /// Do not add the generators' inverses
    #[arg(long)]
    pub directed: bool,
    /// A permutation puzzle by name, such as lrx, pancake or rubiks-cube
    #[arg(long, value_name = "NAME")]
    pub family: Option<Family>,
    /// How many pieces it has
    #[arg(long, value_name = "N", value_parser = parse_pieces)]
    pub size: Option<usize>,
    /// A puzzle file: .tws of twsearch, .def or .ksolve of ksolve, .json of cubing.js, or .gap
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub tws: Option<PathBuf>,
    /// Only these of its moves, such as U,R
    #[arg(long, value_name = "NAMES")]
    pub moves: Option<String>,
    /// What one move is: a single tile, or multi for any number in a line; half for any power of a
    /// generator, or a quarter turn (default: single; half for a puzzle file, but for .gap)
    #[arg(long, value_parser = parse_metric)]
    pub metric: Option<Metric>,
    /// Count classes under all symmetries of the moves, not positions; =inverse joins inverses too
    #[arg(long, value_name = "inverse", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub classes: Option<ClassesChoice>,
}

impl PuzzleOptions {
    /// These options, with each unset one taken from `base`. Naming another kind of puzzle
    /// here drops all that `base` says.
    pub fn or(mut self, mut base: Self) -> Self {
        if self.source().zip(base.source()).is_some_and(|(own, other)| own != other) {
            return self;
        } else if self.blank.is_some() || !self.start.is_empty() {
            (base.blank, base.start) = Default::default();
        }
        self.merge(base);
        self
    }

    /// The flags that are given. A flag that names the puzzle comes first.
    pub(super) fn flags(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("board", self.board.is_some()),
            ("edges", self.has_edges()),
            ("generator", !self.generator.is_empty()),
            ("family", self.family.is_some()),
            ("tws", self.tws.is_some()),
            ("wrap", self.wrap.is_some()),
            ("blank", self.blank.is_some()),
            ("fixed", !self.fixed.is_empty()),
            ("start", !self.start.is_empty()),
            ("directed", self.directed),
            ("size", self.size.is_some()),
            ("moves", self.moves.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub(super) fn has_edges(&self) -> bool {
        self.edges.is_some() || self.edge_list.is_some()
    }

    /// The flag that names the puzzle.
    pub(crate) fn source(&self) -> Option<&'static str> {
        let sources = ["board", "edges", "generator", "family", "tws"];
        self.flags().next().filter(|flag| sources.contains(flag))
    }

    /// The file that the puzzle is read from, if there is one.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.edges.as_deref().or(self.tws.as_deref())
    }
}
