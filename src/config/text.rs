//! Reading a text file, however an editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{ConfigError, Result};

/// The largest config, b-file or run record.
const MAX_FILE_BYTES: u64 = 8 << 20;

/// The text of a file of at most [`MAX_FILE_BYTES`].
pub fn read_text(path: &Path) -> Result<String> {
    read_limited(File::open(path), path, MAX_FILE_BYTES)
}

/// The text of an input of at most `limit` bytes, which messages call `path`.
pub fn read_limited(input: io::Result<impl Read>, path: &Path, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    match input.and_then(|input| input.take(limit + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 <= limit => Ok(into_text(bytes)),
        Ok(_) => Err(ConfigError::TooLarge { path: path.to_owned(), limit }),
        Err(source) => Err(ConfigError::Unreadable { path: path.to_owned(), source }),
    }
}

/// Text from UTF-8, or from the encoding that its byte-order mark names.
pub fn decode_text(bytes: &[u8]) -> String {
    into_text(bytes.to_vec())
}

/// Plain text is not copied, since a file may be half as large as the memory budget.
fn into_text(bytes: Vec<u8>) -> String {
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|other| encoding_rs::UTF_8.decode(other.as_bytes()).0.into_owned());
    with_plain_spaces(text)
}

/// The text with LF at the ends of lines, ordinary spaces, and no invisible characters.
fn with_plain_spaces(mut text: String) -> String {
    let mut last = None;
    text.retain(|letter| {
        !['\0', '\u{feff}', '\u{200b}'].contains(&letter)
            && (last.replace(letter), letter) != (Some('\r'), '\n')
    });
    if text.contains('\u{a0}') {
        text = text.replace('\u{a0}', " ");
    }
    let mut bytes = text.into_bytes();
    bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    // One ASCII byte has replaced another, so the text is still valid.
    String::from_utf8(bytes).unwrap_or_default()
}
