//! How to solve, and what a solver reports while it works.

use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use derive_more::Display;
use rayon::ThreadPool;

use crate::job::{JobError, Machine, thread_pool};
use crate::notation::units::{parse_duration, parse_size, parse_threads};
use crate::store::StoreError;

/// How to solve.
#[derive(Debug, Clone, Default, Args)]
pub struct Options {
    /// How to solve
    #[arg(long, value_enum, default_value_t)]
    pub method: Method,
    /// For each position, such as 30s; then give the best solution found, and a lower bound
    #[arg(long, value_parser = parse_duration, value_name = "TIME")]
    pub time_limit: Option<Duration>,
    /// Which distance tables to use
    #[arg(long, value_enum, default_value_t)]
    pub tables: TablePolicy,
    /// Where tables are kept (default: slidecount in the user's cache directory)
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// How many threads work (default: all that the process may use)
    #[arg(long, value_parser = parse_threads)]
    pub threads: Option<usize>,
    /// The most memory to use, such as 8GiB (default: three quarters of what is available)
    #[arg(long, value_parser = parse_size, value_name = "SIZE")]
    pub memory: Option<u64>,
}

impl Options {
    /// The threads that the options ask for.
    pub fn pool(&self) -> Result<ThreadPool, JobError> {
        thread_pool(self.thread_count())
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads
            .filter(|&asked| asked == 1)
            .unwrap_or_else(|| Machine::with_threads().threads_for(self.threads))
    }
}

/// What kind of solution to look for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Method {
    /// Search for a shortest solution
    #[default]
    #[value(alias = "optimal")]
    Shortest,
    /// Row by row: at once on any plain box, but not shortest
    Rows,
}

/// Which distance tables to use. Unbounded boards, and plain boxes of more than 32 cells, have none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TablePolicy {
    /// Each size as soon as it is worth its cost.
    #[default]
    Auto,
    /// Only the bounds that need no table, such as Manhattan distance.
    None,
    /// Tables that take about a second to build, at most.
    Small,
    /// Tables that take up to a minute; 4x4 takes 200 MB, or 1.2 GB with multi-tile moves.
    Large,
}

/// How a solution names its moves.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Notation {
    /// By the tile, or by its cells where that is not enough; in a permutation puzzle, by the move
    #[default]
    Tiles,
    /// By the way that the tile goes, not the blank: U, D, L or R, and U2 for two tiles
    Udlr,
}

pub(super) type Observer<'a> = &'a dyn Fn(Event);

/// A report from a solver.
#[derive(Debug, Display)]
pub enum Event {
    /// A table is about to be built.
    #[display("building a table of {tiles} pieces ({})", ByteSize(*bytes))]
    Building {
        /// The tiles or pieces in the table's pattern.
        tiles: u32,
        /// The table's size.
        bytes: u64,
    },
    /// This cached table is damaged or in another format, and will be built again.
    #[display("{} is damaged, or from another release", _0.display())]
    Damaged(PathBuf),
    /// A table could not be cached, and is used from memory.
    #[display("the table is not cached: {_0}")]
    NotCached(StoreError),
    /// What is known so far of the shortest solution's length.
    #[display("at least {at_least} moves{}", best.map_or(String::new(), |it| format!(", at most {it}")))]
    Bounds {
        /// No solution is shorter than this.
        at_least: usize,
        /// A solution of this length has been found.
        best: Option<usize>,
    },
}
