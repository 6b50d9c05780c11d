//! The files that one rank holds, and the order in which a checkpoint makes them durable.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::budget::DiskBudget;
use super::disk::{in_parallel, start_writeback};
use super::layout::{
    HEARTBEAT_FILE, SEALED, TABLES_DIR, TEMPORARY, bytes_in, data_path, entries, exists,
    file_length, has_extension, if_found, is_data_file,
};
use super::{
    Disk, FileName, Heartbeat, Manifest, RankDir, Result, SealedFile, SealedReader, StoreError,
    envelope,
};

/// Syncs that wait together share one commit of the file system's journal.
const SYNCS_AT_ONCE: usize = 8;

/// One rank's files in a run directory, open for writing. Tasks share the store across threads.
pub struct Store {
    pub(super) disk: Arc<dyn Disk>,
    pub(super) budget: Arc<DiskBudget>,
    run_dir: PathBuf,
    /// This rank's own directory, then the directories adopted from the ranks of earlier starts.
    pub(crate) dirs: Vec<RankDir>,
    /// How many threads may delete files, which takes processor time.
    pub(crate) threads: usize,
    next_serial: AtomicU64,
    files: Mutex<Files>,
}

#[derive(Default)]
struct Files {
    held: HashMap<FileName, Held>,
    /// What a manifest on disk may name, and so must stay.
    pinned: HashSet<FileName>,
    discarded: HashSet<FileName>,
}

struct Held {
    path: PathBuf,
    bytes: u64,
}

impl Store {
    /// A store over some rank directories of `run_dir`, its own first. Nothing is changed.
    pub(crate) fn new(disk: Arc<dyn Disk>, run_dir: &Path, dirs: Vec<RankDir>) -> Self {
        Self {
            disk,
            budget: Arc::new(DiskBudget::new(dirs[0].path(), None)),
            run_dir: run_dir.to_owned(),
            dirs,
            threads: 1,
            // Random, so that no start or rank repeats a name that another has used.
            next_serial: AtomicU64::new(fastrand::u64(..)),
            files: Mutex::default(),
        }
    }

    /// Limits the files to `bytes`, or else to what they take now and a part of the free space
    /// that leaves the same to each of the `ranks` on this file system.
    pub(crate) fn limit_disk(&mut self, bytes: Option<u64>, ranks: usize) -> Result<()> {
        let bytes_of = |dir: &RankDir| bytes_in(&*self.disk, &dir.data_dir());
        let held = self.dirs.iter().map(bytes_of).sum::<Result<u64>>()?;
        let free = self.budget.room();
        let limit = bytes.unwrap_or(held + free / 10 * 9 / ranks as u64);
        self.budget = Arc::new(DiskBudget::new(self.dir(), Some(limit)));
        Ok(())
    }

    /// Opens a file that this rank holds.
    pub fn open(&self, file: &SealedFile) -> Result<SealedReader> {
        let path = self.path_of(&file.name);
        let path = path.unwrap_or_else(|| data_path(self.dir(), &file.name, SEALED));
        // A checkpoint may have renamed the file since the look-up.
        let renamed = path.with_extension(SEALED);
        SealedReader::open(self.disk.clone(), [path, renamed], file)
    }

    /// Starts writing a file out to the disk, so that the checkpoint that names it waits less.
    pub(crate) fn start_writeback(&self, file: &SealedFile) {
        if let Some(path) = self.path_of(&file.name) {
            start_writeback(&path);
        }
    }

    /// Whether this rank has the file.
    pub(crate) fn holds(&self, name: &FileName) -> bool {
        self.files.lock().held.contains_key(name)
    }

    /// Says that this rank no longer needs the file. The file is deleted as soon as no checkpoint
    /// needs it. A file that only other ranks hold is ignored.
    pub fn discard(&self, name: &FileName) {
        let mut files = self.files.lock();
        if files.held.contains_key(name) {
            files.discarded.insert(name.clone());
        }
    }

    /// Takes back a discard, for a file that is needed here after all.
    pub(crate) fn keep(&self, name: &FileName) {
        self.files.lock().discarded.remove(name);
    }

    /// Takes back every pending discard, since ranks that failed may not have made it.
    pub(crate) fn keep_all(&self) {
        self.files.lock().discarded.clear();
    }

    /// The disk that the files take, and may take.
    pub(crate) fn usage(&self) -> &DiskBudget {
        &self.budget
    }

    /// The folder for mapped files that can be rebuilt. No manifest names them, and all ranks that
    /// see the same run directory share them.
    pub fn tables_dir(&self) -> PathBuf {
        self.run_dir.join(TABLES_DIR)
    }

    /// This rank's own directory.
    pub(crate) fn dir(&self) -> &Path {
        self.dirs[0].path()
    }

    /// The newest checkpoint in this rank's directories.
    pub(crate) fn newest_manifest(&self) -> Result<Option<Manifest>> {
        Manifest::newest(&*self.disk, self.dirs.iter().map(RankDir::path))
    }

    /// Gives this rank's directory a copy of the run's checkpoint if it is new, so that it can
    /// take files. Also deletes the tables that a crash left half-written.
    pub(crate) fn join_run(&self, manifest: &Manifest) -> Result<()> {
        if !exists(&*self.disk, &self.dirs[0].data_dir())? {
            let encoded = manifest.encode().map_err(StoreError::at(self.dir()))?;
            self.dirs[0].write_manifest(&*self.disk, &encoded)?;
        }
        self.delete_in(&self.tables_dir(), |path| has_extension(path, TEMPORARY))
    }

    /// Finds which of a checkpoint's files are here with the right length, and forgets all others.
    pub(crate) fn locate(&self, named: &[SealedFile]) -> Result<()> {
        let mut held = HashMap::new();
        for file in named {
            for path in self.dirs.iter().map(|dir| data_path(dir.path(), &file.name, SEALED)) {
                if file_length(&*self.disk, &path)? == Some(file.bytes) {
                    held.insert(file.name.clone(), Held { path, bytes: file.bytes });
                    break;
                }
            }
        }
        let mut files = self.files.lock();
        self.budget.release(files.held.values().map(|held| held.bytes).sum());
        self.budget.count_used(held.values().map(|held| held.bytes).sum());
        *files = Files { pinned: held.keys().cloned().collect(), held, discarded: HashSet::new() };
        Ok(())
    }

    /// Deletes the data files that [`Store::locate`] passed over. No task may be running.
    pub(crate) fn delete_unnamed(&self) -> Result<()> {
        let kept: HashSet<_> =
            self.files.lock().held.values().map(|held| held.path.clone()).collect();
        let is_unnamed = |path: &Path| is_data_file(path) && !kept.contains(path);
        self.dirs.iter().try_for_each(|dir| self.delete_in(&dir.data_dir(), is_unnamed))
    }

    /// First stage of a checkpoint: makes the named files that are here durable.
    pub(crate) fn sync(&self, named: &[SealedFile]) -> Result<()> {
        let here: Vec<_> =
            named.iter().filter_map(|file| Some((file, self.path_of(&file.name)?))).collect();
        in_parallel(&here, SYNCS_AT_ONCE, |(file, path)| {
            if has_extension(path, TEMPORARY) {
                let sealed = path.with_extension(SEALED);
                let synced = self.disk.sync(path).and_then(|()| self.disk.rename(path, &sealed));
                synced.map_err(StoreError::at(path))?;
                self.register(file, sealed);
            }
            self.files.lock().pinned.insert(file.name.clone());
            Ok::<_, StoreError>(())
        })?;
        let data = self.dirs[0].data_dir();
        if here.is_empty() { Ok(()) } else { self.disk.sync(&data).map_err(StoreError::at(&data)) }
    }

    /// Second stage, once every rank has synced: replaces the manifest in each directory.
    pub(crate) fn write_manifest(&self, encoded: &[u8]) -> Result<()> {
        self.dirs.iter().try_for_each(|dir| dir.write_manifest(&*self.disk, encoded))
    }

    /// Last stage, once every rank has the manifest: deletes what only earlier checkpoints needed,
    /// and returns how many bytes that freed.
    pub(crate) fn delete_superseded(&self, named: &[SealedFile]) -> Result<u64> {
        let named: HashSet<_> = named.iter().map(|file| &file.name).collect();
        let mut files = self.files.lock();
        let Files { pinned, discarded, .. } = &mut *files;
        // A discarded file that is still named has moved to a rank that has now synced it.
        discarded.extend(pinned.extract_if(|name| !named.contains(name)));
        pinned.retain(|name| !discarded.contains(name));
        drop(files);
        self.delete_discarded()
    }

    /// Deletes the discarded files that no checkpoint needs, and returns how many bytes that freed.
    pub(crate) fn delete_discarded(&self) -> Result<u64> {
        let mut files = self.files.lock();
        let Files { held, pinned, discarded } = &mut *files;
        let unpinned = discarded.extract_if(|name| !pinned.contains(name));
        let unneeded: Vec<_> = unpinned.filter_map(|name| held.remove(&name)).collect();
        drop(files);
        in_parallel(&unneeded, self.threads, |Held { path, bytes }| {
            self.budget.release(*bytes);
            if_found(path, self.disk.remove(path)).map(drop)
        })?;
        Ok(unneeded.iter().map(|held| held.bytes).sum())
    }

    /// Deletes a run that was refused before it began, as far as it can.
    pub(crate) fn delete_run(mut self, wait_for_ranks: impl FnOnce()) {
        let _ = fs::remove_dir_all(self.tables_dir());
        self.dirs.remove(0).delete(wait_for_ranks);
    }

    /// Tells other commands how far the run has got. No run reads the heartbeat, so a failure is ignored.
    pub(crate) fn write_heartbeat(&self, heartbeat: &Heartbeat) {
        let path = self.dir().join(HEARTBEAT_FILE);
        let temporary = path.with_extension(TEMPORARY);
        let written = envelope::encode(heartbeat).and_then(|bytes| fs::write(&temporary, bytes));
        let _ = written.and_then(|()| fs::rename(temporary, path));
    }

    pub(super) fn delete_in(
        &self,
        folder: &Path,
        is_unwanted: impl Fn(&Path) -> bool,
    ) -> Result<()> {
        for path in entries(&*self.disk, folder)?.iter().filter(|path| is_unwanted(path)) {
            if_found(path, self.disk.remove(path))?;
        }
        Ok(())
    }

    pub(super) fn new_name(&self, stem: &str) -> FileName {
        let stem = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        FileName(format!("{stem}_{:016x}", self.next_serial.fetch_add(1, Relaxed)))
    }

    pub(super) fn register(&self, file: &SealedFile, path: PathBuf) {
        self.files.lock().held.insert(file.name.clone(), Held { path, bytes: file.bytes });
    }

    fn path_of(&self, name: &FileName) -> Option<PathBuf> {
        self.files.lock().held.get(name).map(|held| held.path.clone())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // A heartbeat that stays is harmless: it is believed only while the run is live.
        for dir in &self.dirs {
            let _ = fs::remove_file(dir.path().join(HEARTBEAT_FILE));
        }
    }
}
