//! What can go wrong with a run directory.

use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

use super::FileName;
use super::envelope::FORMAT_VERSION;

pub(super) type Result<T, E = StoreError> = std::result::Result<T, E>;

/// A failure to read or write a run directory, with the path concerned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The operating system refused.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The disk is full, or too nearly so.
    #[error("the disk that holds {} is full; free some space, or move the directory", path.display())]
    DiskFull {
        /// Where the write was going.
        path: PathBuf,
    },
    /// The run's own disk budget is used up.
    #[error("{} needs more than its disk budget of {}; free some space, or raise --disk", path.display(), ByteSize(*budget))]
    OverBudget {
        /// The run directory.
        path: PathBuf,
        /// The budget in bytes.
        budget: u64,
    },
    /// A file has reached the largest size that the process or the file system allows.
    #[error("{} has reached the limit on a file's size; raise `ulimit -f`, or use another file system", path.display())]
    FileTooLarge {
        /// The file.
        path: PathBuf,
    },
    /// A sealed file is not what the manifest says.
    #[error("{} is damaged: {reason}", path.display())]
    Damaged {
        /// Where the file is, or should be.
        path: PathBuf,
        /// The file's name in the manifest.
        name: FileName,
        /// What is wrong with the file.
        reason: &'static str,
    },
    /// No copy of the manifest can be trusted.
    #[error("{} is damaged, and so is its backup; restore either from a copy, or start again in a new directory", path.display())]
    DamagedManifest {
        /// The manifest.
        path: PathBuf,
    },
    /// The directory has held a checkpoint, but no copy of the manifest is left.
    #[error("{} holds a run, but both manifest.json and manifest.backup.json are gone; restore either from a copy, or delete the directory to start again", path.display())]
    LostManifest {
        /// The run directory.
        path: PathBuf,
    },
    /// A later release wrote the directory.
    #[error("{} has format version {found}, newer than the {FORMAT_VERSION} that this slidecount reads; upgrade slidecount", path.display())]
    NewerFormat {
        /// The manifest.
        path: PathBuf,
        /// The manifest's format version.
        found: u64,
    },
    /// Another process holds the lock.
    #[error("{} is in use by another slidecount process", path.display())]
    Locked {
        /// The directory.
        path: PathBuf,
    },
    /// The file system has no locks.
    #[error("{} is on a file system that cannot lock files ({source}), so two runs could overwrite each other; choose another with --dir, or mount it with locks (Lustre: -o flock; NFS: run lockd)", path.display())]
    NoLocks {
        /// The directory.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The directory holds no run.
    #[error("{} is not a run directory: it has no manifest", path.display())]
    NoRun {
        /// The directory.
        path: PathBuf,
    },
    /// The path holds someone's files.
    #[error("{} is not slidecount's, so a run cannot go there; choose an empty directory with --dir", path.display())]
    Foreign {
        /// One of the files.
        path: PathBuf,
    },
    /// The directory holds a different run.
    #[error("{} holds another run ({found}), not this one ({wanted}); choose another directory with --dir", path.display())]
    OtherRun {
        /// The directory.
        path: PathBuf,
        /// The run that is there.
        found: String,
        /// The run that was asked for.
        wanted: String,
    },
}

impl StoreError {
    /// A function that gives an I/O error its path, and tells a full disk from other failures.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        move |source| match source.kind() {
            StorageFull | QuotaExceeded => Self::DiskFull { path: path.to_owned() },
            FileTooLarge => Self::FileTooLarge { path: path.to_owned() },
            _ => Self::Io { path: path.to_owned(), source },
        }
    }
}
