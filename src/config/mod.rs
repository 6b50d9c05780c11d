//! What users write: options, configs, b-files, edge lists, puzzle files and positions; and the catalogue.

pub mod bfile;
mod build;
pub mod catalogue;
mod derived;
mod edges;
mod entry_copy;
mod error;
mod families;
mod family_tables;
mod file;
mod generators;
mod keys;
mod known;
mod lines;
mod load;
mod lookup;
mod options;
mod paths;
mod positions;
mod puzzle_files;
mod puzzle_options;
mod start;
#[cfg(test)]
mod tests;
mod text;
mod values;

pub(crate) use derived::Member;
pub use derived::{DepthFormula, DerivedSequence, Quantity};
pub(crate) use entry_copy::EntryCopy;
pub use error::ConfigError;
pub use families::Family;
pub use file::Config;
pub(crate) use file::{is_campaign, parse_campaign};
pub use known::{Known, Source, TermStatus};
pub use options::{ExtendOptions, PlanOptions, RunOptions};
pub use positions::Positions;
pub(crate) use puzzle_files::PuzzleFormat;
pub use puzzle_options::PuzzleOptions;
pub(crate) use text::{decode_text, read_limited, read_text};
pub use values::{ANumber, ClassesChoice, EngineChoice, Wrap};
pub(crate) use values::{MAX_DEPTH, parse_sample_size};

pub use crate::notation::ValueError;
