//! Reading a text file, however an editor saved it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::ConfigError;

/// The largest input file.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// The text of a file of at most [`MAX_FILE_BYTES`], as [`decode_text`] gives it.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|source| ConfigError::Unreadable { path: path.to_owned(), source })?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ConfigError::TooLarge { path: path.to_owned() });
    }
    Ok(decode_text(&bytes))
}

/// Text from UTF-8, UTF-16 or else Latin-1, with no byte-order mark, plain spaces for no-break
/// ones, and LF at the ends of lines.
pub fn decode_text(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    // With no mark, UTF-16 shows in its first character, which is ASCII in all our formats.
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(u16::from_be_bytes),
        _ => str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
    };
    text.replace('\u{feff}', "").replace('\u{a0}', " ").replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let (saved, clean) = ("# Östergård\r\n3×3\r", "# Östergård\n3×3\n");
        for text in [saved.to_owned(), format!("\u{feff}{saved}")] {
            assert_eq!(decode_text(text.as_bytes()), clean);
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Vec<_> = text.encode_utf16().flat_map(unit).collect();
                assert_eq!(decode_text(&bytes), clean);
            }
        }
        let latin1: Vec<_> = saved.chars().map(|letter| letter as u8).collect();
        assert_eq!(decode_text(&latin1), clean);
    }
}
