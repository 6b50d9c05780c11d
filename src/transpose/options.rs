//! Which rows to find, and with what.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::{MAX_GOAL, Rules};
use crate::config::{ANumber, catalogue};
use crate::notation::ValueError;
use crate::notation::units::{parse_duration, parse_size, parse_threads, parse_within};

/// Which rows to find, and with what.
#[derive(Debug, Clone, Default, Args)]
pub struct TransposeOptions {
    /// A349244, with one more antidiagonal in each row, or A349245, with one more tile
    #[arg(value_parser = parse_sequence, required_unless_present = "goals", conflicts_with = "goals")]
    pub sequence: Option<ANumber>,
    /// Other goals, such as 2,5,9: goal k has each of the tiles 0 to k at its mirror image
    #[arg(long, value_delimiter = ',', value_parser = parse_goal)]
    pub goals: Vec<u16>,
    /// How many rows to find (default: until stopped)
    #[arg(long, value_name = "N")]
    pub rows: Option<usize>,
    /// Which rows are allowed.
    #[command(flatten)]
    pub rules: Rules,
    /// Stop after this long, such as 2h; the same command goes on from there
    #[arg(long, value_parser = parse_duration, value_name = "TIME")]
    pub time_limit: Option<Duration>,
    /// Where the rows are recorded, and long searches keep their checkpoints (default: runs/transpose)
    #[arg(long)]
    pub dir: Option<PathBuf>,
    /// How many threads work (default: all that the process may use)
    #[arg(long, value_parser = parse_threads)]
    pub threads: Option<usize>,
    /// The most memory to use, such as 8GiB (default: three quarters of what is available)
    #[arg(long, value_parser = parse_size, value_name = "SIZE")]
    pub memory: Option<u64>,
}

fn parse_sequence(text: &str) -> Result<ANumber, ValueError> {
    let id = text.parse().ok().filter(|_| catalogue::is_transposition(text));
    id.ok_or_else(|| ValueError::new(text, "A349244 or A349245"))
}

fn parse_goal(text: &str) -> Result<u16, ValueError> {
    parse_within(text, 0..=MAX_GOAL.into()).map(|goal| goal as u16)
}
