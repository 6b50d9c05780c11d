//! What users write: config files, b-files, sizes and times; and the catalogue of sequences.

mod error;
mod text;
mod units;

pub use error::{ConfigError, ValueError};
pub use text::{MAX_FILE_BYTES, decode_text, read_text};
pub use units::{parse_duration, parse_size};
