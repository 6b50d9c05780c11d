//! Files that are whole or absent, and that are checked before use.
//!
//! A line of text, padded to 64 bytes, names the format and gives the XXH3 checksum of the rest.
//! The checksum is seeded with the file's name, so one file cannot pass for another.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use memmap2::Mmap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::store::StoreError;

const HEADER_BYTES: usize = 64;

/// A mapped file that has passed its checksum.
#[derive(Debug)]
pub(super) struct Mapped(Mmap);

impl Mapped {
    /// What was written, aligned for any number.
    #[inline]
    pub fn contents(&self) -> &[u8] {
        &self.0[HEADER_BYTES..]
    }
}

pub(super) enum Opened {
    Intact(Mapped),
    Missing,
    /// Changed, cut short, unreadable or of another format.
    Damaged,
}

pub(super) fn open(path: &Path, format: &str) -> Opened {
    if !path.exists() {
        return Opened::Missing;
    }
    // SAFETY: a sealed file is only ever replaced by renaming another over it, never changed.
    let Ok(map) = File::open(path).and_then(|file| unsafe { Mmap::map(&file) }) else {
        return Opened::Damaged;
    };
    // Look-ups jump all over a table. Where large pages are refused, it is merely slower.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    match map.split_at_checked(HEADER_BYTES) {
        Some((found, contents)) if found == header(path, format, contents).as_bytes() => {
            Opened::Intact(Mapped(map))
        }
        _ => Opened::Damaged,
    }
}

/// Replaces the file, making its directory if need be. A crash leaves the old one or the new one.
pub(super) fn write(path: &Path, format: &str, contents: &[u8]) -> Result<(), StoreError> {
    let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || -> io::Result<()> {
        fs::create_dir_all(dir)?;
        let create = |path: &Path| File::create_new(path);
        let mut file = tempfile::Builder::new().suffix(".unsynced").make_in(dir, create)?;
        file.write_all(header(path, format, contents).as_bytes())?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(dir)?.sync_all()
    };
    write().map_err(StoreError::at(path))
}

fn header(path: &Path, format: &str, contents: &[u8]) -> String {
    let seed = xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes());
    let line = format!("{format} {:016x}", xxh3_64_with_seed(contents, seed));
    format!("{line:width$}\n", width = HEADER_BYTES - 1)
}
