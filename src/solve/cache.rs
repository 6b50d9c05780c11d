//! Keeping tables in the cache directory.

use std::path::{Path, PathBuf};

use memmap2::MmapMut;

use super::Event;
use super::options::Observer;
use crate::store::MappedFile;

/// The words of a table.
pub enum Words {
    Cached(MappedFile),
    Built(Vec<u64>),
    Mapped(MmapMut),
}

impl Words {
    pub fn as_slice(&self) -> &[u64] {
        match self {
            Self::Cached(file) => bytemuck::cast_slice(file.section(0)),
            Self::Built(words) => words,
            Self::Mapped(memory) => bytemuck::cast_slice(memory),
        }
    }
}

/// Maps the table at `path` if it is intact and has this `key`. Otherwise builds the table and writes it there.
/// A file that cannot be read may yet be intact, so it is left alone.
pub fn load_or_build<E>(
    path: Option<PathBuf>,
    key: &[u8],
    observer: Observer,
    build: impl FnOnce() -> Result<Words, E>,
) -> Result<Words, E> {
    let opened = path.as_ref().map_or(Ok(None), |path| MappedFile::open(path, key));
    if let Ok(Some(file)) = opened {
        return Ok(Words::Cached(file));
    }
    if let Some(path) = path.clone().filter(|path| opened.is_ok() && path.exists()) {
        observer(Event::Damaged(path));
    }
    let words = build()?;
    let write =
        |path: &Path| MappedFile::write(path, key, &[bytemuck::cast_slice(words.as_slice())]);
    if let Err(error) = opened.and_then(|_| path.as_deref().map_or(Ok(()), write)) {
        observer(Event::NotCached(error));
    }
    Ok(words)
}
