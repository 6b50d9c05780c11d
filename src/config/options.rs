//! The choices that a flag or a config key can make. Each is unset until one does.
//!
//! A field is the only declaration of its option: the flag, the config key and the help all come from it.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use merge::Merge;
use serde::{Deserialize, Serialize};

use super::EngineChoice;
use super::values::{parse_depth, parse_part};
use crate::engine::{EngineKind, Share};
use crate::notation::ValueError;
use crate::notation::units::{parse_duration, parse_size, parse_threads};

/// Gives an option that is unset the value that it has in `base`.
pub(super) fn fill<T: Default + PartialEq>(own: &mut T, base: T) {
    if *own == T::default() {
        *own = base;
    }
}

/// How to count a puzzle.
#[derive(Debug, Clone, Default, PartialEq, Args, Merge, Serialize, Deserialize)]
#[command(next_help_heading = "Run")]
#[serde(default)]
#[merge(strategy = fill)]
pub struct RunOptions {
    /// The last layer to count (default: go on until no position is left)
    #[arg(long, value_name = "N", value_parser = parse_depth)]
    pub depth: Option<u32>,
    /// The engine that counts
    #[arg(long, help = format!("auto, {} (default: auto, which gets deepest soonest)", EngineKind::ALL.map(EngineKind::name).join(", ")))]
    pub engine: Option<EngineChoice>,
    /// How many threads work (default: all that the process may use)
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<usize>,
    /// The most memory to use, such as 8GiB (default: three quarters of what is available)
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory: Option<u64>,
    /// The most disk to use, such as 40GiB (default: nine tenths of what is free)
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub disk: Option<u64>,
    /// Stop at a checkpoint after this long, such as 2h, with exit code 75
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub time_limit: Option<Duration>,
    /// The most work that a crash may lose (default: 5m)
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub checkpoint_every: Option<Duration>,
    /// The run directory (default: runs/PUZZLE-ENGINE)
    #[arg(long, value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// Count every position, rather than one of each symmetry class
    #[arg(long)]
    pub no_symmetry: bool,
    /// Confirm each term by counting it again on an independent route, with the product engine
    #[arg(long)]
    pub double_check: bool,
    /// Double-check the counts of this run record: as far as it goes, count only the second route
    #[arg(long, value_name = "RECORD", value_hint = ValueHint::FilePath)]
    pub first_count: Option<PathBuf>,
    /// Bitmap engine: shuffle the places of a permutation puzzle, for a second count that confirms it
    #[arg(long)]
    pub renumber: bool,
    /// Also compare each term with this b-file, Data line, OEIS entry or table
    #[arg(long, value_name = "BFILE", value_hint = ValueHint::FilePath)]
    pub against: Option<PathBuf>,
    /// Product engine: the depth of the first factor (default: chosen from the memory)
    #[arg(long, value_name = "A", value_parser = parse_depth)]
    pub split: Option<u32>,
    /// Product engine: do only share I of N, with 0 <= I < N; `merge` adds the shares
    #[arg(long, value_name = "I/N", value_parser = parse_part)]
    pub part: Option<Share>,
    /// Write the farthest positions of a complete search to this file, one a line
    #[arg(long, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    pub antipodes: Option<PathBuf>,
    /// How many positions of each layer to keep. Its flag is `run`'s own, since `plan` has another.
    #[arg(skip)]
    pub sample: Option<usize>,
}

impl RunOptions {
    /// Each flag given that names an engine or belongs to one.
    pub(crate) fn engine_flags(&self) -> impl Iterator<Item = (&'static str, EngineKind)> {
        let flags = [
            ("--engine", self.engine.and_then(EngineChoice::named)),
            ("--double-check", self.double_check.then_some(EngineKind::Product)),
            ("--first-count", self.first_count.as_ref().map(|_| EngineKind::Product)),
            ("--renumber", self.renumber.then_some(EngineKind::Bitmap)),
            ("--split", self.split.map(|_| EngineKind::Product)),
            ("--part", self.part.map(|_| EngineKind::Product)),
        ];
        flags.into_iter().filter_map(|(flag, engine)| Some((flag, engine?)))
    }

    /// These options, with each unset one taken from `base`. Naming an engine here drops what
    /// `base` says about how another engine should work.
    pub fn or(mut self, mut base: Self) -> Self {
        let engine = self.engine.and_then(EngineChoice::named);
        if engine.is_some_and(|engine| engine != EngineKind::Product) {
            (base.double_check, base.first_count, base.split) = Default::default();
        }
        base.renumber &= engine.is_none_or(|engine| engine == EngineKind::Bitmap);
        self.merge(base);
        self
    }
}

/// What `extend` takes besides.
#[derive(Debug, Clone, Default, PartialEq, Args, Merge)]
#[merge(strategy = fill)]
pub struct ExtendOptions {
    /// How long to work, such as 8h (default: finish the last plan, or else the first term that no one is known to have)
    #[arg(long, value_parser = parse_duration)]
    pub time: Option<Duration>,
    /// Who signs the Extensions line (default: as before)
    #[arg(long, value_name = "NAME")]
    pub author: Option<String>,
}

/// What `plan` takes besides.
#[derive(Debug, Clone, Default, PartialEq, Args, Merge)]
#[merge(strategy = fill)]
pub struct PlanOptions {
    /// Measure a random sample of the product engine's real tasks, for this long (default: 20s)
    #[arg(long, value_name = "TIME", value_parser = parse_sample)]
    #[arg(num_args = 0..=1, default_missing_value = "true")]
    pub sample: Option<Duration>,
    /// Print one JSON object, for the depth asked for or else the deepest that fits
    #[arg(long)]
    pub json: bool,
}

fn parse_sample(text: &str) -> Result<Duration, ValueError> {
    parse_duration(if text == "true" { "20s" } else { text })
}
