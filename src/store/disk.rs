//! The calls on the file system, behind a trait so that tests can fail each in turn.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{iter, thread};

use memmap2::Mmap;

/// Every way in which a run reads or changes its checkpoints.
pub trait Disk: Send + Sync {
    /// What is at a path, with links followed.
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        fs::metadata(path)
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn open(&self, path: &Path) -> io::Result<File> {
        File::open(path)
    }

    /// Fills `bytes` from a file that [`Disk::open`] returned.
    fn read_at(&self, file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        file.read_exact_at(bytes, offset)
    }

    /// Takes an exclusive lock on a file, without waiting.
    fn try_lock(&self, file: &File) -> Result<(), TryLockError> {
        file.try_lock()
    }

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

    /// Makes a file's contents, or a directory's entries, survive a power cut.
    fn sync(&self, path: &Path) -> io::Result<()> {
        File::open(path)?.sync_all()
    }

    /// Renames a file, replacing any at `to`.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }
}

/// The machine's own file system.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RealDisk;

impl Disk for RealDisk {}

/// Starts writing a file out. This is only a hint, so a failure is ignored.
pub(super) fn start_writeback(_path: &Path) {
    #[cfg(target_os = "linux")]
    if let Ok(file) = File::open(_path) {
        use std::os::fd::AsRawFd;
        // SAFETY: the descriptor is open, and the call touches no memory.
        unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
    }
}

/// Reads the pages of `part` of a mapping now, so that a failing disk gives an error, not SIGBUS.
pub(super) fn prefault(_map: &Mmap, _part: &[u8]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        let offset = _part.as_ptr().addr() - _map.as_ptr().addr();
        let result = _map.advise_range(memmap2::Advice::PopulateRead, offset, _part.len());
        // Kernels before 5.14 lack this advice, and load the pages as they are touched.
        if result.is_err_and(|error| error.raw_os_error() == Some(libc::EFAULT)) {
            return Err(io::Error::from_raw_os_error(libc::EIO));
        }
    }
    Ok(())
}

/// Makes a call for each item, on up to `threads` threads. A thread that cannot start is left out.
pub(super) fn in_parallel<T: Sync, E: Send>(
    items: &[T],
    threads: usize,
    call: impl Fn(&T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    /// With fewer, starting a thread costs more than it saves.
    const ITEMS_PER_THREAD: usize = 4;
    let next = AtomicUsize::new(0);
    let work = || iter::from_fn(|| items.get(next.fetch_add(1, Relaxed))).try_for_each(&call);
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(items.len() / ITEMS_PER_THREAD))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok())
            .collect();
        let own = work();
        let theirs = helpers.into_iter().map(|it| it.join().unwrap_or_else(|p| resume_unwind(p)));
        theirs.fold(own, Result::and)
    })
}
