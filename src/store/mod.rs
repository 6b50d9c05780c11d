//! Sealed files, the manifest and the lock: the only code that writes a run directory.
//!
//! A file is written once, under a temporary name, as checksummed zstd frames. A checkpoint syncs
//! and renames the files that it needs, replaces the manifest that names them, and only then
//! deletes what the previous manifest named. A file that no checkpoint needs is never synced.
//!
//! Only "not found" means that a file is missing. Any other error ends the work.

mod budget;
mod direct;
mod disk;
mod engine_state;
mod envelope;
mod error;
mod files;
mod identity;
mod layout;
mod manifest;
mod mapped;
mod pages;
mod rank_dir;
mod rank_files;
mod reader;
mod run_dir;
mod sealed;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use direct::{DirectWriter, Extent};
pub(crate) use disk::{Disk, RealDisk};
pub(crate) use engine_state::EngineState;
use error::Result;
pub use error::StoreError;
pub(crate) use files::{metadata, replace_file};
pub use identity::Identity;
pub(crate) use layout::{has_extension, if_found, rank_dirs};
pub use manifest::{Effort, Manifest, StepProgress};
pub(crate) use manifest::{Heartbeat, RankDirRecord, Samples};
pub(crate) use mapped::MappedFile;
pub(crate) use pages::map_pages;
pub(crate) use rank_dir::RankDir;
pub(crate) use rank_files::Store;
pub(crate) use reader::SealedReader;
pub use run_dir::RunDirectory;
pub(crate) use sealed::{FileName, FrameOffset, SealedFile};
pub(crate) use writer::{Compression, SealedWriter};
