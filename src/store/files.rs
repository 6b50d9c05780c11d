//! Plain files outside a run directory.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::StoreError;

/// Writes a file of the program's own, and its folder. A crash leaves the old text or the new.
pub fn replace_file(path: &Path, text: &str) -> Result<(), StoreError> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let create = |path: &Path| fs::File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(folder, create)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(StoreError::at(path))
}

/// What is at `path`, after any links. Only "not found" gives `None`.
pub fn metadata(path: &Path) -> Result<Option<fs::Metadata>, StoreError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some).map_err(StoreError::at(path)),
    }
}
