//! Keeping tables in files, so that resumes, ranks and shares build each table only once.
//!
//! The files are only a cache. A file that is missing, damaged or unreadable is built again. A table that
//! cannot be written is still used.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::table::Table;
use crate::job::JobError;
use crate::store::{Identity, MappedFile, StoreError};

/// Part of every key. Raise it with any change to what a table holds.
const LAYOUT: u32 = 3;
/// The folder, beside the run directories of shares, that holds their tables.
pub const SHARED_DIR: &str = "slidecount-tables";

/// Which of a ball's tables.
#[derive(Clone, Copy)]
pub enum Kind {
    Heads,
    Tails,
}

/// The tables in use, and the folder of the tables that were written.
#[derive(Default)]
pub struct Cache {
    /// With no folder, tables live only in memory.
    dir: Option<PathBuf>,
    /// A table that is built faster than this is not worth a file.
    worth_a_file: Duration,
    /// The latest table of each kind, with its key.
    latest: [Option<(Vec<u8>, Arc<Table>)>; 2],
    /// How many more bytes may be written.
    pub room: u64,
    pub files_written: u64,
}

impl Cache {
    pub fn new(dir: PathBuf, worth_a_file: Duration) -> Self {
        Self { dir: Some(dir), worth_a_file, ..Self::default() }
    }

    /// The table that `inputs` determine: the latest table, a file, or else what `build` makes.
    pub fn get(
        &mut self,
        kind: Kind,
        inputs: impl Serialize,
        build: impl FnOnce() -> Result<Table, JobError>,
    ) -> Result<Arc<Table>, JobError> {
        let key = postcard::to_stdvec(&(LAYOUT, cfg!(target_endian = "big"), kind as u8, inputs))
            .map_err(|error| JobError::Failed(error.to_string()))?;
        // The old table is freed before the new one is made, since memory holds only one.
        if let Some((_, table)) = self.latest[kind as usize].take().filter(|old| old.0 == key) {
            return Ok(self.keep(kind, key, table));
        }
        let path = self.path(&key);
        if let Some(Ok(Some(file))) = path.as_ref().map(|path| MappedFile::open(path, &key)) {
            return Ok(self.keep(kind, key, Arc::new(Table::Mapped(file))));
        }
        let began = Instant::now();
        let table = build()?;
        if let Some(path) = path.filter(|_| began.elapsed() >= self.worth_a_file)
            && let Some(room) = self.room.checked_sub(table.bytes() as u64)
            && MappedFile::write(&path, &key, &table.sections()).is_ok()
        {
            (self.room, self.files_written) = (room, self.files_written + 1);
        }
        Ok(self.keep(kind, key, Arc::new(table)))
    }

    fn keep(&mut self, kind: Kind, key: Vec<u8>, table: Arc<Table>) -> Arc<Table> {
        self.latest[kind as usize] = Some((key, table.clone()));
        table
    }

    fn path(&self, key: &[u8]) -> Option<PathBuf> {
        Some(self.dir.as_ref()?.join(format!("{:016x}.table", xxh3_64(key))))
    }

    /// The bytes that the folder's files take.
    pub fn bytes_on_disk(&self) -> u64 {
        let files = self.dir.iter().flat_map(fs::read_dir).flatten().flatten();
        files.flat_map(|file| file.metadata()).map(|file| file.len()).sum()
    }

    /// Frees the latest tables, and if `delete` is set every file.
    pub fn clear(&mut self, delete: bool) {
        self.latest = Default::default();
        let _ = self.dir.as_ref().filter(|_| delete).map(fs::remove_dir_all);
    }
}

/// The folder for the tables of the share in `dir`. The folder is beside `dir`, where the puzzle's other
/// shares look too.
pub fn shared_dir(dir: &Path, identity: &Identity) -> PathBuf {
    let puzzle = xxh3_64(identity.puzzle.to_string().as_bytes());
    let dir = fs::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
    dir.parent().unwrap_or(&dir).join(SHARED_DIR).join(format!("{puzzle:016x}"))
}

/// Deletes the tables that the share in `dir` has in common with other shares, and returns how many bytes
/// that freed. Shares that are still running rebuild what they need.
pub fn delete_shared_tables(dir: &Path, identity: &Identity) -> Result<u64, StoreError> {
    let tables = shared_dir(dir, identity);
    let bytes = Cache::new(tables.clone(), Duration::ZERO).bytes_on_disk();
    match fs::remove_dir_all(&tables) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            return Err(StoreError::at(&tables)(error));
        }
        // The parent folder is deleted too, unless it has another puzzle's tables.
        _ => drop(tables.parent().map(fs::remove_dir)),
    }
    Ok(bytes)
}
