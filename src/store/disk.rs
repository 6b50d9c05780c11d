//! The calls that change the file system, behind a trait so that tests can fail each in turn.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

/// Every way in which a run changes the file system.
pub trait Disk: Send + Sync {
    /// Makes a directory whose parent exists.
    fn create_dir(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    /// Makes an empty file, replacing any that is there.
    fn create(&self, path: &Path) -> io::Result<File> {
        File::options().read(true).write(true).create(true).truncate(true).open(path)
    }

    /// Appends to a file that [`Disk::create`] returned.
    fn write(&self, mut file: &File, bytes: &[u8]) -> io::Result<()> {
        file.write_all(bytes)
    }

    /// Gives a new file its length, and the disk for it where the file system can promise that.
    fn allocate(&self, file: &File, bytes: u64) -> io::Result<()> {
        match fs4::FileExt::allocate(file, bytes) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => file.set_len(bytes),
            other => other,
        }
    }

    /// Overwrites part of a file that [`Disk::allocate`] has sized.
    fn write_at(&self, file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    /// Makes a file's contents, or a directory's entries, survive a power cut.
    fn sync(&self, path: &Path) -> io::Result<()> {
        File::open(path)?.sync_all()
    }

    /// Renames a file, replacing any at `to`.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    /// Deletes a file.
    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }
}

/// The machine's own file system.
#[derive(Debug, Clone, Copy)]
pub struct RealDisk;

impl Disk for RealDisk {}
