//! The manifest and the lock of a real run.

use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::engine::EngineKind;
use crate::engine::frontier::Frontier;
use crate::job::JobError;
use crate::store::{Disk, MappedFile, RankDir, RunDirectory, StoreError};
use tempfile::{TempDir, tempdir};

use crate::engine::tests::support::{Notes, QuickDisk, Trial, contents, copy_of, store_in};

/// A run in `run` under a new directory, which has got to depth 4 of 8.
fn half_done() -> (Trial<Frontier>, TempDir) {
    let (trial, root) =
        (Trial::new(EngineKind::Frontier, "3x3".parse().unwrap(), Some(8)), tempdir().unwrap());
    let mut settings = trial.settings(root.path());
    settings.depth = Some(4);
    trial.run(&settings, &mut Notes::default()).unwrap();
    (trial, root)
}

/// Demands that the run is refused and changes nothing.
#[track_caller]
fn refusal(trial: &Trial<Frontier>, root: &TempDir) -> StoreError {
    let before = contents(root.path());
    let result = trial.run(&trial.settings(root.path()), &mut Notes::default());
    assert_eq!(contents(root.path()), before);
    match result {
        Err(JobError::Store(error)) => error,
        other => panic!("not refused: {other:?}"),
    }
}

fn edit(root: &TempDir, name: &str, from: &str, to: &str) {
    let path = root.path().join("run").join(name);
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(from), "{text}");
    fs::write(path, text.replacen(from, to, 1)).unwrap();
}

#[test]
fn a_directory_in_use_is_refused_until_it_is_free() {
    let (trial, root) = half_done();
    let dir = root.path().join("run");
    let other = RankDir::lock(&QuickDisk, &dir).unwrap();
    assert!(matches!(refusal(&trial, &root), StoreError::Locked { .. }));
    let run = RunDirectory::open(&dir).unwrap();
    assert!(run.is_live());
    assert!(matches!(run.clean(), Err(StoreError::Locked { .. })));
    drop(other);
    trial.assert_right(trial.run(&trial.settings(root.path()), &mut Notes::default()), "once free");
}

#[test]
fn a_newer_format_is_refused_even_beside_an_older_backup() {
    let (trial, root) = half_done();
    edit(&root, "manifest.json", "\"format\": 3", "\"format\": 99");
    edit(&root, "manifest.json", "\"generation\"", "\"new\":0,\"generation\"");
    let error = refusal(&trial, &root);
    assert!(matches!(error, StoreError::NewerFormat { found: 99, .. }));
    assert!(error.to_string().contains("upgrade"));
}

#[test]
fn a_changed_format_digit_is_damage_that_the_backup_covers() {
    for digit in [0, 1, 2, 7] {
        let (trial, root) = half_done();
        edit(&root, "manifest.json", "\"format\": 3", &format!("\"format\": {digit}"));
        let run = RunDirectory::open(&root.path().join("run")).unwrap();
        assert_eq!((run.manifest().layers.len(), run.damaged_manifests().len()), (5, 1));
        trial.assert_right(trial.run(&trial.settings(root.path()), &mut Notes::default()), "");
    }
}

#[test]
fn a_run_without_its_manifests_is_named_and_left_alone() {
    // With no sealed file, as a product run has none; and with no lock.
    for also_gone in ["", "data", "slidecount.lock"] {
        let (trial, root) = half_done();
        let dir = root.path().join("run");
        for path in contents(&dir).into_keys() {
            let name = path.strip_prefix(&dir).unwrap().iter().next().unwrap().to_str().unwrap();
            if name.starts_with("manifest") || name == also_gone {
                fs::remove_file(&path).unwrap();
            }
        }
        assert!(matches!(refusal(&trial, &root), StoreError::LostManifest { .. }));
        assert!(matches!(RunDirectory::open(&dir), Err(StoreError::LostManifest { .. })));
    }
}

#[test]
fn a_file_that_cannot_be_examined_is_not_taken_for_missing() {
    let (trial, root) = half_done();
    let data = root.path().join("run/data");
    let path = contents(&data).into_keys().next().unwrap();
    let aside = root.path().join("aside");
    let before = contents(root.path());
    fs::rename(&path, &aside).unwrap();
    std::os::unix::fs::symlink(&path, &path).unwrap();
    let error = trial.run(&trial.settings(root.path()), &mut Notes::default()).unwrap_err();
    assert!(error.to_string().contains(path.to_str().unwrap()), "{error}");
    fs::rename(&aside, &path).unwrap();
    assert_eq!(contents(root.path()), before);
}

/// A disk on which one look fails: the one after so many others.
struct Unreadable(AtomicIsize);

impl Unreadable {
    fn look(&self) -> io::Result<()> {
        match self.0.fetch_sub(1, Relaxed) {
            0 => Err(io::Error::other("stale handle")),
            _ => Ok(()),
        }
    }
}

impl Disk for Unreadable {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.look().and_then(|()| QuickDisk.metadata(path))
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        self.look().and_then(|()| QuickDisk.list(dir))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.look().and_then(|()| QuickDisk.read(path))
    }

    fn open(&self, path: &Path) -> io::Result<File> {
        self.look().and_then(|()| QuickDisk.open(path))
    }

    fn read_at(&self, file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        self.look().and_then(|()| QuickDisk.read_at(file, bytes, offset))
    }

    fn sync(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn an_error_at_any_read_is_reported_and_loses_nothing() {
    let (trial, original) = half_done();
    let mut settings = trial.settings(original.path());
    settings.depth = Some(5);
    trial.run_ranks(&[settings.clone(), settings]).into_iter().for_each(|it| drop(it.unwrap()));
    for cue in 0.. {
        let (root, disk) = (copy_of(original.path()), Arc::new(Unreadable(cue.into())));
        let (mut settings, mut notes) = (trial.settings(root.path()), Notes::default());
        (settings.depth, settings.file_system) = (Some(6), disk.clone());
        let result = trial.run(&settings, &mut notes);
        if disk.0.load(Relaxed) >= 0 {
            return assert!(result.is_ok() && cue > 40, "{cue}");
        }
        if let Err(error) = result {
            let (text, dir) = (error.to_string(), settings.dir.to_str().unwrap());
            assert!(text.contains("stale handle") && text.contains(dir), "read {cue}: {text}");
        }
        let run = RunDirectory::open(&settings.dir).unwrap();
        let files = &run.manifest().files;
        files.iter().for_each(|file| run.open_file(file).unwrap().verify().unwrap());
        assert!(notes.0.is_empty() && !files.is_empty() && run.manifest().layers.len() > 5);
    }
}

#[test]
fn a_file_system_without_locks_is_named_as_the_cause() {
    struct Lockless;
    impl Disk for Lockless {
        fn try_lock(&self, _: &File) -> Result<(), TryLockError> {
            Err(TryLockError::Error(io::Error::from_raw_os_error(libc::ENOLCK)))
        }
    }
    let error = RankDir::lock(&Lockless, tempdir().unwrap().path()).unwrap_err();
    assert!(error.to_string().contains("cannot lock files"), "{error}");
}

#[test]
fn a_locked_file_is_read_only_through_its_lock() {
    /// SMB's locks are mandatory.
    struct Smb;
    impl Disk for Smb {
        fn read(&self, _: &std::path::Path) -> io::Result<Vec<u8>> {
            Err(io::ErrorKind::PermissionDenied.into())
        }
    }
    let dir = tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| RankDir::lock(&Smb, dir.path()).unwrap().record().id);
    assert_eq!((first.len(), first), (16, second));
}

#[test]
fn a_changed_count_in_the_manifest_is_never_believed() {
    let (trial, root) = half_done();
    edit(&root, "manifest.json", "\"layers\":[[1]", "\"layers\":[[3]");
    assert_eq!(RunDirectory::open(&root.path().join("run")).unwrap().manifest().terms()[0], 1);
    edit(&root, "manifest.backup.json", "\"layers\":[[1]", "\"layers\":[[3]");
    assert!(matches!(refusal(&trial, &root), StoreError::DamagedManifest { .. }));
}

#[test]
fn another_run_or_someones_files_are_left_alone() {
    let (mut trial, root) = half_done();
    trial.identity.symmetry = false;
    assert!(matches!(refusal(&trial, &root), StoreError::OtherRun { .. }));
    for name in
        ["run", "run/thesis.tex", "run/manifest.json", "run/data/results.csv", "run/tables/a.csv"]
    {
        let root = tempdir().unwrap();
        fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        fs::write(root.path().join(name), "{}").unwrap();
        assert!(matches!(refusal(&trial, &root), StoreError::Foreign { .. }), "{name}");
    }
}

#[test]
fn a_run_leaves_only_the_files_that_it_names_and_cleaning_only_the_counts() {
    let (_, root) = half_done();
    let dir = root.path().join("run");
    let run = RunDirectory::open(&dir).unwrap();
    let (terms, named): (_, u64) =
        (run.manifest().terms(), run.manifest().files.iter().map(|f| f.bytes).sum());
    for file in &run.manifest().files {
        run.open_file(file).unwrap().verify().unwrap();
    }
    assert!(named > 0 && run.disk_used() == named);
    let table = store_in(&dir, None).tables_dir().join("table");
    MappedFile::write(&table, "key", &[b"entries"]).unwrap();
    let used = named + fs::metadata(table).unwrap().len();
    assert_eq!((run.disk_used(), run.clean().unwrap()), (used, used));
    let run = RunDirectory::open(&dir).unwrap();
    assert_eq!((run.manifest().terms(), run.disk_used()), (terms, 0));
}
