//! What every engine must survive.
//!
//! The checks named `every_write` repeat the run once for each call that it makes on the disk, so
//! they want a run of a few layers.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use crate::cluster::FaultKind;
use crate::job::{Engine, JobError, Settings};
use crate::store::{Manifest, RunDirectory};
use tempfile::{TempDir, tempdir};

use super::files::{copy_of, files_in};
use super::{Fault, FaultyDisk, Notes, Trial};

/// A run that met a fault.
struct Struck {
    root: TempDir,
    disk: Arc<FaultyDisk>,
    result: Result<Manifest, JobError>,
}

impl<E: Engine<Tuning: Default + Sync, Work: Send>> Trial<E> {
    /// An undisturbed run gives the reference engine's counts.
    pub fn check_counts(&self) {
        self.check_resume(tempdir().unwrap().path(), "undisturbed");
    }

    /// A finished run goes deeper, with other threads, and also after it is cleaned.
    pub fn check_going_deeper(&self) {
        let root = tempdir().unwrap();
        let mut settings = self.settings(root.path());
        for third in [1, 2] {
            settings.depth = Some(self.last_depth() * third / 3);
            settings.threads = 3 - third as usize;
            self.run(&settings, &mut Notes::default()).unwrap();
        }
        let cleaned = copy_of(root.path());
        self.check_resume(root.path(), "going deeper");
        RunDirectory::open(&cleaned.path().join("run")).unwrap().clean().unwrap();
        self.check_resume(cleaned.path(), "going deeper after cleaning");
    }

    /// A stop leaves a checkpoint, wherever it comes.
    pub fn check_stop_at_every_write(&self) {
        self.for_each_cue(
            1,
            |settings| Fault::Signal(settings.stop.clone()),
            |struck, when| {
                assert!(matches!(struck.result, Ok(_) | Err(JobError::Stopped)), "{when}");
                self.check_resume(struck.root.path(), when);
            },
        );
    }

    /// A power cut loses what was not synced, and that is nothing that a checkpoint names.
    pub fn check_power_cut_at_every_write(&self) {
        self.for_each_cue(
            1,
            |_| Fault::PowerCut,
            |struck, when| {
                for names_survive in [false, true] {
                    let remains = tempdir().unwrap();
                    struck.disk.restore(struck.root.path(), remains.path(), names_survive);
                    self.check_resume(remains.path(), when);
                }
                self.check_resume(struck.root.path(), when);
            },
        );
    }

    /// A full disk is reported as that, and the run goes on once there is room.
    pub fn check_full_disk_at_every_write(&self) {
        self.for_each_cue(
            1,
            |_| Fault::Full,
            |struck, when| {
                if let Err(error) = struck.result {
                    assert_eq!(error.kind(), FaultKind::NoDisk, "{when}: {error}");
                }
                self.check_resume(struck.root.path(), when);
            },
        );
    }

    /// At checkpoints all through the run, any one file may be flipped, cut or lost.
    pub fn check_damage(&self) {
        self.for_each_cue(
            37,
            |settings| Fault::Signal(settings.stop.clone()),
            |struck, when| {
                let files = files_in(struck.root.path());
                for (index, harm) in (0..files.len()).flat_map(|i| HARMS.map(|harm| (i, harm))) {
                    let copy = copy_of(struck.root.path());
                    let path = copy.path().join(&files[index]);
                    harm(&path, fs::read(&path).unwrap());
                    let result = self.run(&self.settings(copy.path()), &mut Notes::default());
                    self.assert_right(result, &format!("{when}, then {:?} harmed", files[index]));
                }
            },
        );
    }

    /// Two and three ranks agree with one, and a job whose last rank fails at any of several
    /// moments goes on with another number of ranks.
    pub fn check_ranks(&self) {
        for ranks in [2, 3] {
            let root = tempdir().unwrap();
            for result in self.run_ranks(&vec![self.settings(root.path()); ranks]) {
                self.assert_right(result, &format!("on {ranks} ranks"));
            }
        }
        let counts = [(2, 3), (3, 2), (2, 2), (3, 1)].into_iter().cycle();
        for (round, (before, after)) in counts.enumerate() {
            let (root, cue) = (tempdir().unwrap(), 3 + 7 * round * round);
            let mut settings = vec![self.settings(root.path()); before];
            let disk = Arc::new(FaultyDisk::new(Fault::PowerCut, cue));
            settings[before - 1].file_system = disk.clone();
            let results = self.run_ranks(&settings);
            if !disk.has_struck() {
                break;
            }
            let when = format!("on {after} ranks, after one of {before} failed at call {cue}");
            for error in results.into_iter().filter_map(Result::err) {
                assert!(error.to_string().contains("the power is off"), "{when}: {error}");
            }
            for result in self.run_ranks(&vec![self.settings(root.path()); after]) {
                self.assert_right(result, &when);
            }
        }
    }

    /// Runs to the end in `root`, and demands the right counts with no repair on the way.
    fn check_resume(&self, root: &Path, when: &str) {
        let mut notes = Notes::default();
        self.assert_right(self.run(&self.settings(root), &mut notes), when);
        assert_eq!(notes.0, [""; 0], "{}, {when}", self.identity);
    }

    fn for_each_cue(
        &self,
        stride: usize,
        fault: impl Fn(&Settings) -> Fault,
        check: impl Fn(Struck, &str),
    ) {
        for cue in (0..).step_by(stride) {
            let root = tempdir().unwrap();
            let mut settings = self.settings(root.path());
            let disk = Arc::new(FaultyDisk::new(fault(&settings), cue));
            settings.file_system = disk.clone();
            let result = self.run_chopped(&settings);
            if !disk.has_struck() {
                assert!(cue > 0, "the run never touched the disk");
                return self.assert_right(result, "with checkpoints inside steps");
            }
            check(Struck { root, disk, result }, &format!("after a fault at call {cue}"));
        }
    }
}

const HARMS: [fn(&Path, Vec<u8>); 3] = [
    |path, mut bytes| {
        let middle = bytes.len() / 2;
        bytes.iter_mut().skip(middle).take(1).for_each(|byte| *byte ^= 4);
        fs::write(path, bytes).unwrap();
    },
    |path, bytes| fs::write(path, &bytes[..bytes.len() * 2 / 3]).unwrap(),
    |path, _| fs::remove_file(path).unwrap(),
];
