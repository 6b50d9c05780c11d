//! A run directory seen from outside: its checkpoint, its files, and whether it is running.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layout::{
    DATA_DIR, HEARTBEAT_FILE, LOCK_FILE, MANIFEST_FILES, SEALED, TABLES_DIR, bytes_in, data_path,
    exists, first_foreign, has_had_checkpoint, if_found, rank_dirs,
};
use super::{
    Disk, Heartbeat, Identity, Manifest, RankDir, RealDisk, Result, SealedFile, SealedReader,
    Store, StoreError, envelope,
};

/// A run directory, read without taking its lock.
#[derive(Debug, Clone)]
pub struct RunDirectory {
    path: PathBuf,
    rank_dirs: Vec<PathBuf>,
    manifest: Manifest,
}

impl RunDirectory {
    /// Reads the newest checkpoint in `path`.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_if_any(path)?.ok_or_else(|| StoreError::NoRun { path: path.to_owned() })
    }

    /// Like [`RunDirectory::open`], but `None` if `path` holds no run.
    pub(crate) fn open_if_any(path: &Path) -> Result<Option<Self>> {
        match Self::find(path) {
            Err(StoreError::Foreign { .. }) => Ok(None),
            found => found,
        }
    }

    /// Like [`RunDirectory::open`], but `None` where a new run could start. Someone's files are
    /// an error.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        Self::find_on(&RealDisk, path)
    }

    fn find_on(disk: &dyn Disk, path: &Path) -> Result<Option<Self>> {
        let rank_dirs = rank_dirs(disk, path)?;
        // Before the manifest is read, since a run that is just starting writes that first.
        let (mut had_checkpoint, mut has_lock) = (false, false);
        for dir in &rank_dirs {
            had_checkpoint = had_checkpoint || has_had_checkpoint(disk, dir)?;
            has_lock = has_lock || exists(disk, &dir.join(LOCK_FILE))?;
        }
        let path = path.to_owned();
        match Manifest::newest(disk, rank_dirs.iter().map(PathBuf::as_path)) {
            Ok(Some(manifest)) => Ok(Some(Self { path, rank_dirs, manifest })),
            Ok(None) if had_checkpoint => Err(StoreError::LostManifest { path }),
            Ok(None) => match first_foreign(disk, &path)? {
                Some(path) => Err(StoreError::Foreign { path }),
                None => Ok(None),
            },
            // Many programs keep a manifest.json.
            Err(StoreError::DamagedManifest { path }) if !had_checkpoint && !has_lock => {
                Err(StoreError::Foreign { path })
            }
            Err(error) => Err(error),
        }
    }

    /// Fails unless the run `wanted` may start or go on in `path`. Nothing is touched.
    pub(crate) fn admit(path: &Path, wanted: &Identity) -> Result<()> {
        Self::admit_on(&RealDisk, path, wanted)
    }

    pub(crate) fn admit_on(disk: &dyn Disk, path: &Path, wanted: &Identity) -> Result<()> {
        match Self::find_on(disk, path)? {
            Some(run) if run.manifest.identity != *wanted => Err(StoreError::OtherRun {
                path: run.path,
                found: run.manifest.identity.to_string(),
                wanted: wanted.to_string(),
            }),
            _ => Ok(()),
        }
    }

    /// The directory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The newest checkpoint.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The manifest as of now: the newest checkpoint, and if the run is live, the layers and the
    /// progress that it has reported since.
    pub fn current(&self) -> Manifest {
        let mut manifest = self.manifest.clone();
        let read = |dir: &PathBuf| envelope::decode(&fs::read(dir.join(HEARTBEAT_FILE)).ok()?);
        if let Some(Heartbeat { layers, progress }) = self.rank_dirs.iter().find_map(read)
            && self.is_live()
        {
            manifest.progress = progress;
            if layers.starts_with(&manifest.layers) {
                manifest.layers = layers;
            }
        }
        manifest
    }

    /// Whether a process is seen to be working in the directory now. No deletion relies on the answer.
    pub fn is_live(&self) -> bool {
        let mut locks = self.rank_dirs.iter().flat_map(|dir| File::open(dir.join(LOCK_FILE)));
        locks.any(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The bytes that the run's data files and tables take, in the folders that can be read.
    pub fn disk_used(&self) -> u64 {
        let folders = self.rank_dirs.iter().map(|dir| dir.join(DATA_DIR));
        let folders = folders.chain([self.path.join(TABLES_DIR)]);
        folders.filter_map(|folder| bytes_in(&RealDisk, &folder).ok()).sum()
    }

    /// Opens one of the manifest's files, in whichever rank directory has it.
    pub(crate) fn open_file(&self, file: &SealedFile) -> Result<SealedReader> {
        let paths = self.rank_dirs.iter().map(|dir| data_path(dir, &file.name, SEALED));
        SealedReader::open(Arc::new(RealDisk), paths, file)
    }

    /// The copies of the manifest that are damaged or unreadable. Some other copy is intact.
    pub(crate) fn damaged_manifests(&self) -> Vec<PathBuf> {
        let copies = self.rank_dirs.iter().flat_map(|dir| MANIFEST_FILES.map(|it| dir.join(it)));
        let is_sound = |copy: Option<Vec<u8>>| copy.is_none_or(|b| Manifest::decode(&b).is_some());
        copies.filter(|path| !if_found(path, fs::read(path)).is_ok_and(is_sound)).collect()
    }

    /// Whether every rank directory of the checkpoint is within reach.
    pub(crate) fn has_all_rank_dirs(&self) -> bool {
        self.rank_dirs.len() >= self.manifest.rank_dirs.len()
    }

    /// Makes `manifest` the next checkpoint in `path`, with no job running: for a run that was put
    /// together from others, or one whose counts stay as they are.
    pub(crate) fn write(path: &Path, manifest: &mut Manifest) -> Result<()> {
        Self::admit(path, &manifest.identity)?;
        let store = Store::new(Arc::new(RealDisk), path, vec![RankDir::lock(&RealDisk, path)?]);
        // A run that got in before the lock was taken has work that this would lose.
        if store.newest_manifest()?.is_some_and(|found| found.generation > manifest.generation) {
            return Err(StoreError::Locked { path: path.to_owned() });
        }
        manifest.generation += 1;
        store.write_manifest(&manifest.encode().map_err(StoreError::at(path))?)
    }

    /// Saves a contradiction that a later check found in the counts, so that no command forgets it.
    pub(crate) fn save_disagreement(&self, problem: &str) -> Result<()> {
        let mut manifest = self.manifest.clone();
        (manifest.disagreement, manifest.rejected_layer) = (Some(problem.to_owned()), None);
        Self::write(&self.path, &mut manifest)
    }

    /// Deletes the bulk data, keeps the counts, and returns how many bytes that freed. A later
    /// resume recomputes what it needs.
    pub fn clean(self) -> Result<u64> {
        let locks = self.rank_dirs.iter().map(|dir| RankDir::lock(&RealDisk, dir));
        let store = Store::new(Arc::new(RealDisk), &self.path, locks.collect::<Result<_>>()?);
        // Read again, now under the lock.
        let manifest = store.newest_manifest()?;
        let mut manifest = manifest.ok_or_else(|| StoreError::NoRun { path: self.path.clone() })?;
        let before = self.disk_used();
        manifest.generation += 1;
        manifest.files.clear();
        let encoded = manifest.encode().map_err(StoreError::at(&self.path))?;
        // The files go first, since a full disk has no room for a manifest. A crash in between
        // leaves files that are named but missing, which a resume treats the same way.
        store.delete_unnamed()?;
        store.delete_in(&store.tables_dir(), |_| true)?;
        store.write_manifest(&encoded)?;
        Ok(before.saturating_sub(self.disk_used()))
    }
}
