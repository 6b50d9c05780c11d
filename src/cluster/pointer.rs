//! Remembering which hosts have a run, when it is on their own disks.
//!
//! On other hosts such a run directory simply does not exist, and nothing there could tell a new
//! run from one that is elsewhere. So rank 0 keeps a *pointer* in a folder that all hosts see.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf, absolute};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{ClusterError, Result};
use crate::store::{Disk, Identity, StoreError};

/// The folder of pointers.
#[derive(Debug, Clone)]
pub(crate) struct Pointers {
    folder: PathBuf,
    /// Whether Slurm has restarted this job, so that no user can have meant to start afresh.
    is_requeued: bool,
}

/// Where a run was last started.
#[derive(Serialize, Deserialize)]
pub(super) struct Pointer {
    pub hosts: BTreeSet<String>,
    pub dir: String,
    /// A checkpoint that those hosts have. An older one is out of date.
    pub generation: u64,
}

impl Pointers {
    /// Under Slurm the folder is in the directory that the job was submitted from. Otherwise it is
    /// in the user's home.
    pub fn detect() -> Option<Self> {
        let submitted =
            env::var_os("SLURM_SUBMIT_DIR").map(|dir| Path::new(&dir).join(".slidecount"));
        let folder = submitted.or_else(|| Some(dirs::state_dir()?.join("slidecount")))?;
        Some(Self { folder, is_requeued: env::var("SLURM_RESTART_COUNT").is_ok_and(|n| n != "0") })
    }

    /// Fails if the run has got further on hosts that this job lacks. `found` describes this job.
    /// Returns a note if the run has vanished from this job's hosts.
    pub(super) fn check(
        &self,
        disk: &dyn Disk,
        identity: &Identity,
        found: &Pointer,
    ) -> Result<Option<String>> {
        use ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        let path = self.path(identity, found);
        let bytes = match disk.read(&path) {
            // In none of these cases can a pointer have been written.
            Err(e) if matches!(e.kind(), NotFound | NotADirectory | PermissionDenied) => Vec::new(),
            other => other.map_err(StoreError::at(&path))?,
        };
        let last = serde_json::from_slice::<Pointer>(&bytes).ok();
        let newer = last.filter(|last| last.generation > found.generation);
        let Some(Pointer { hosts, dir, .. }) = newer else { return Ok(None) };
        if hosts.is_subset(&found.hosts) && !self.is_requeued {
            return Ok(Some(format!("the last checkpoint in {dir} has been deleted")));
        }
        Err(ClusterError::Elsewhere { hosts: hosts.into_iter().collect(), dir, pointer: path })
    }

    /// Fails if `dir`, where this host finds no run, was last written on other hosts.
    pub fn check_absent(&self, dir: &Path) -> Result<()> {
        let here = Pointer::new(vec![host()], dir, 0);
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let bytes = fs::read(entry.path()).unwrap_or_default();
            if let Ok(Pointer { hosts, dir, .. }) = serde_json::from_slice(&bytes)
                && dir == here.dir
                && hosts != here.hosts
            {
                let hosts = hosts.into_iter().collect();
                return Err(ClusterError::Elsewhere { hosts, dir, pointer: entry.path() });
            }
        }
        Ok(())
    }

    /// Writes a pointer, unless every host that could read it would see the run too.
    pub(super) fn write(&self, identity: &Identity, pointer: &Pointer) -> Result<(), StoreError> {
        let path = self.path(identity, pointer);
        let write = || -> io::Result<()> {
            if may_be_node_local(Path::new(&pointer.dir), &self.folder) {
                fs::create_dir_all(&self.folder)?;
                let file = tempfile::NamedTempFile::new_in(&self.folder)?;
                serde_json::to_writer(&file, pointer)?;
                file.as_file().sync_all()?;
                file.persist(&path)?;
            }
            Ok(())
        };
        write().map_err(StoreError::at(&path))
    }

    /// The engine is no part of the name, since other hosts may choose another.
    fn path(&self, identity: &Identity, pointer: &Pointer) -> PathBuf {
        let key = serde_json::to_vec(&(&pointer.dir, &identity.puzzle, &identity.options));
        self.folder.join(format!("run-{:016x}.json", xxh3_64(&key.unwrap_or_default())))
    }
}

impl Pointer {
    pub fn new(hosts: Vec<String>, dir: &Path, generation: u64) -> Self {
        let dir: PathBuf = absolute(dir).as_deref().unwrap_or(dir).components().collect();
        Self { hosts: hosts.into_iter().collect(), dir: dir.display().to_string(), generation }
    }
}

pub(super) fn host() -> String {
    gethostname::gethostname().display().to_string()
}

#[cfg(target_os = "linux")]
fn may_be_node_local(dir: &Path, pointers: &Path) -> bool {
    use rustix::fs::{AtFlags, CWD, StatxFlags, statfs, statx};
    /// The types that `statfs` gives NFS, Lustre, GPFS, BeeGFS, Ceph, PanFS, CIFS and SMB2.
    const NETWORKED: [u32; 8] =
        [0x6969, 0xbd00bd0, 0x47504653, 0x19830326, 0xc36400, 0xaad7aaea, 0xff534d42, 0xfe534d42];
    let mount = |path: &Path| {
        let stat = |path| statx(CWD, path, AtFlags::empty(), StatxFlags::MNT_ID).ok();
        let found = path.ancestors().find_map(stat)?;
        Some((found.stx_dev_major, found.stx_dev_minor, found.stx_mnt_id))
    };
    mount(dir).is_none_or(|own| Some(own) != mount(pointers))
        && !statfs(dir).is_ok_and(|found| NETWORKED.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn may_be_node_local(_: &Path, _: &Path) -> bool {
    true
}
