//! What users write: config files, b-files, sizes and times; and the catalogue of sequences.

pub mod bfile;
pub mod catalogue;
mod derived;
mod error;
mod file;
mod known;
mod options;
mod text;
mod units;
mod values;

pub use derived::{DerivedSequence, Quantity};
pub use error::{ConfigError, ValueError};
pub use file::Config;
pub use known::{Known, Source, Standing};
pub use options::{PuzzleOptions, RunOptions};
pub use text::{MAX_FILE_BYTES, decode_text, read_text};
pub use units::{parse_duration, parse_fraction, parse_size};
pub use values::{ANumber, EngineChoice, MAX_DEPTH, MAX_THREADS, parse_threads};
