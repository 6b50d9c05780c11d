//! One rank's part of a run directory, locked by this process.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use super::layout::{
    DATA_DIR, LOCK_FILE, MANIFEST_FILES, RANK_PREFIX, TEMPORARY, if_found, is_dir,
};
use super::{Disk, RankDirRecord, Result, StoreError};

/// A locked rank directory. The lock ends with the value, or with the process.
#[derive(Debug)]
pub(crate) struct RankDir {
    path: PathBuf,
    id: String,
    /// The outermost directory that had to be made for the rank directory.
    created: Option<PathBuf>,
    lock: File,
}

impl RankDir {
    /// Locks the directory of `rank` in `run_dir`, making it if need be.
    pub fn of_rank(disk: &dyn Disk, run_dir: &Path, rank: usize) -> Result<Self> {
        match rank {
            0 => Self::lock(disk, run_dir),
            _ => Self::lock(disk, &run_dir.join(format!("{RANK_PREFIX}{rank}"))),
        }
    }

    /// Locks the rank directory at `path`, making it if need be.
    pub fn lock(disk: &dyn Disk, path: &Path) -> Result<Self> {
        let created = create_dirs(disk, path)?;
        let lock_path = path.join(LOCK_FILE);
        let opened = File::options().read(true).append(true).create(true).open(&lock_path);
        let lock = opened.map_err(StoreError::at(&lock_path))?;
        acquire(disk, &lock, path)?;
        // SMB lets only the descriptor that holds a lock read the file.
        let mut bytes = Vec::new();
        (&lock).read_to_end(&mut bytes).map_err(StoreError::at(&lock_path))?;
        let id = id_in(&bytes).map(Ok).unwrap_or_else(|| {
            let id = format!("{:016x}", fastrand::u64(..));
            disk.write(&lock, format!("{id}\n").as_bytes())?;
            disk.sync(&lock_path).map(|()| id)
        });
        let id = id.map_err(StoreError::at(&lock_path))?;
        Ok(Self { path: path.to_owned(), id, created, lock })
    }

    /// The random id that the rank directory at `path` keeps in its lock file.
    pub fn id_at(disk: &dyn Disk, path: &Path) -> Result<Option<String>> {
        let path = path.join(LOCK_FILE);
        Ok(id_in(&if_found(&path, disk.read(&path))?.unwrap_or_default()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How a manifest names this directory.
    pub fn record(&self) -> RankDirRecord {
        let path = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        let location = format!("{}:{}", gethostname::gethostname().display(), path.display());
        RankDirRecord { id: self.id.clone(), location }
    }

    /// The number that this host gives the directory's file system.
    pub fn device(&self) -> Result<u64> {
        Ok(self.lock.metadata().map_err(StoreError::at(&self.path))?.dev())
    }

    pub(super) fn data_dir(&self) -> PathBuf {
        self.path.join(DATA_DIR)
    }

    /// Replaces both copies of the manifest, so that a crash leaves each old or new.
    pub(super) fn write_manifest(&self, disk: &dyn Disk, encoded: &[u8]) -> Result<()> {
        for name in MANIFEST_FILES {
            let path = self.path.join(name);
            let temporary = self.path.join(format!("{name}.{TEMPORARY}"));
            let write = || {
                disk.write(&disk.create(&temporary)?, encoded)?;
                disk.sync(&temporary)?;
                disk.rename(&temporary, &path)
            };
            write().map_err(StoreError::at(&path))?;
        }
        disk.sync(&self.path).map_err(StoreError::at(&self.path))?;
        create_dirs(disk, &self.data_dir()).map(drop)
    }

    /// Deletes what a run that never began has put here, and the directories made for the run. These
    /// may hold other ranks' directories, which are gone once `wait_for_ranks` returns.
    pub(super) fn delete(self, wait_for_ranks: impl FnOnce()) {
        // In this order, a crash leaves a directory in which a run can start.
        let _ = fs::remove_dir_all(self.data_dir());
        for name in MANIFEST_FILES.iter().chain(&[LOCK_FILE]) {
            let _ = fs::remove_file(self.path.join(name));
        }
        drop(self.lock);
        let is_new = |dir: &&Path| self.created.as_ref().is_some_and(|top| dir.starts_with(top));
        let remove_empty_dirs = || {
            for dir in self.path.ancestors().take_while(is_new) {
                let _ = fs::remove_dir(dir);
            }
        };
        remove_empty_dirs();
        wait_for_ranks();
        remove_empty_dirs();
    }
}

fn id_in(lock_file: &[u8]) -> Option<String> {
    Some(String::from_utf8_lossy(lock_file).trim().to_owned()).filter(|id| !id.is_empty())
}

/// Takes the lock, with retries, since `status` holds the lock for an instant to test it.
fn acquire(disk: &dyn Disk, lock: &File, dir: &Path) -> Result<()> {
    let path = dir.to_owned();
    for _ in 0..20 {
        match disk.try_lock(lock) {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) => sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(source))
                if source.kind() == ErrorKind::Unsupported
                    || source.raw_os_error() == Some(libc::ENOLCK) =>
            {
                return Err(StoreError::NoLocks { path, source });
            }
            Err(TryLockError::Error(source)) => return Err(StoreError::Io { path, source }),
        }
    }
    Err(StoreError::Locked { path })
}

/// Makes a directory and its missing parents, durably. Returns the outermost that was missing.
fn create_dirs(disk: &dyn Disk, path: &Path) -> Result<Option<PathBuf>> {
    if is_dir(disk, path)? {
        return Ok(None);
    }
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let outermost = parent.map_or(Ok(None), |parent| create_dirs(disk, parent))?;
    match disk.create_dir(path) {
        // Another rank may have been quicker.
        Err(error) if !is_dir(disk, path)? => Err(error),
        _ => disk.sync(parent.unwrap_or(Path::new("."))),
    }
    .map_err(StoreError::at(path))?;
    Ok(outermost.or(Some(path.to_owned())))
}
