//! Plain files outside a run directory.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::{Result, StoreError, if_found};

/// Writes a file of the program's own, and its folder. A crash leaves the old text or the new.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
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
pub fn metadata(path: &Path) -> Result<Option<fs::Metadata>> {
    if_found(path, fs::metadata(path))
}
