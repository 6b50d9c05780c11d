//! Stops, crashes, full disks, damage and ranks.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use crate::cluster::{Cluster, FaultKind, threads_as_ranks};
use crate::engine::antipodes;
use crate::engine::bitmap::{Bitmap, Tuning};
use crate::job::{JobError, Observer, Progress, Settings, Stop, drive};
use crate::puzzle::{Layer, Metric, Puzzle};
use crate::store::{Disk, Manifest, RealDisk, RunDirectory};
use itertools::Itertools;
use tempfile::tempdir;

use super::counts::{farthest, run, settings};
use super::{fine_grained, trial};
use crate::engine::tests::support::{Notes, Trial, copy_of, puzzle};

/// A single-tile run in a file and a multi-tile run in memory, which save after every task.
fn short_trials(depth: u32) -> [Trial<Bitmap>; 2] {
    [(Metric::Single, 0), (Metric::Multi, u64::MAX)].map(|(metric, resident)| {
        let mut trial =
            trial(puzzle("2x4", "1,2", &[], metric), Some(depth), fine_grained(resident));
        trial.checkpoint_every = Duration::ZERO;
        trial
    })
}

#[test]
fn a_run_goes_deeper() {
    short_trials(18).iter().for_each(Trial::check_going_deeper);
}

#[test]
fn a_stop_may_come_at_any_write() {
    short_trials(3).iter().for_each(Trial::check_stop_at_every_write);
}

#[test]
fn the_power_may_fail_at_any_write() {
    short_trials(2).iter().for_each(Trial::check_power_cut_at_every_write);
}

#[test]
fn the_disk_may_fill_at_any_write() {
    short_trials(2).iter().for_each(Trial::check_full_disk_at_every_write);
}

#[test]
fn any_file_may_be_damaged() {
    short_trials(5).iter().for_each(Trial::check_damage);
}

#[test]
fn ranks_agree_and_their_number_may_change() {
    short_trials(7).iter().for_each(Trial::check_ranks);
}

/// Searches whose snapshots hold both sides, a multi-tile side, and a single-tile side.
fn each_kind_of_snapshot() -> [(Puzzle, Option<u32>); 3] {
    [
        (puzzle("2x2x2", "0,0,0", &[], Metric::Single), None),
        (puzzle("2x2x2", "0,0,0", &[], Metric::Multi), None),
        (puzzle("3x3", "0,0", &[], Metric::Single), Some(13)),
    ]
}

/// Tasks of a few blocks, with `resident_bytes` of the array in memory.
fn many_tasks(resident_bytes: u64) -> Tuning {
    Tuning { task_bytes: Some(96), file_bytes: 2 << 10, ..fine_grained(resident_bytes) }
}

#[test]
fn a_count_ends_in_slices_of_under_a_quarter_of_a_layer() {
    for (puzzle, depth) in each_kind_of_snapshot() {
        for resident in [0, u64::MAX] {
            trial(puzzle.clone(), depth, many_tasks(resident)).check_time_slices();
        }
    }
}

/// Stops the run at its `reports`-th report on a step that is not a save.
struct StopAtReport {
    stop: Stop,
    reports: usize,
}

impl Observer for StopAtReport {
    fn progress(&mut self, progress: &Progress) {
        self.reports = self.reports.saturating_sub(usize::from(!progress.step.contains("saving")));
        if self.reports == 0 {
            self.stop.request();
        }
    }
}

/// One start on `ranks` ranks, which is stopped after about `steps` rounds or loads.
fn some_steps(trial: &Trial<Bitmap>, root: &Path, ranks: usize, steps: usize) -> Manifest {
    let settings = &trial.settings(root);
    thread::scope(|scope| {
        for transport in threads_as_ranks(ranks) {
            scope.spawn(move || {
                let mut observer = StopAtReport { stop: settings.stop.clone(), reports: steps };
                let cluster = Cluster::new(transport);
                let result = drive::<Bitmap>(settings, &trial.tuning, &cluster, &mut observer);
                assert!(
                    result.as_ref().err().is_none_or(|it| it.kind() == FaultKind::Stopped),
                    "{result:?}"
                );
            });
        }
    });
    RunDirectory::open(&settings.dir).unwrap().manifest().clone()
}

fn files_of_next_ball(manifest: &Manifest) -> Vec<String> {
    let prefix = format!("ball-{}_", manifest.layers.len());
    let names = manifest.files.iter().map(|file| file.name.to_string());
    names.filter(|name| name.starts_with(&prefix)).collect()
}

#[test]
fn stops_inside_layers_keep_their_files_while_ranks_and_memory_change() {
    let mut rng = fastrand::Rng::with_seed(8);
    for (puzzle, depth) in each_kind_of_snapshot() {
        let root = tempdir().unwrap();
        let mut trial = trial(puzzle.clone(), depth, Tuning::default());
        let (mut manifest, mut stops_inside) = (Manifest::new(trial.identity.clone()), 0);
        while !manifest.finished {
            let kept_bytes = rng.bool().then_some(0);
            trial.tuning = Tuning {
                kept_bytes,
                task_bytes: Some(32),
                ..many_tasks([0, 1000, u64::MAX][rng.usize(..3)])
            };
            trial.checkpoint_every = Duration::from_secs([0, 300][rng.usize(..2)]);
            let (depth, saved) = (manifest.layers.len(), files_of_next_ball(&manifest));
            manifest = some_steps(&trial, root.path(), rng.usize(1..=3), rng.usize(1..=4));
            let names: HashSet<_> = manifest.files.iter().map(|it| it.name.to_string()).collect();
            if manifest.layers.len() <= depth + 1 && !manifest.finished {
                assert!(saved.iter().all(|name| names.contains(name)), "a file was written again");
            }
            stops_inside += usize::from(!saved.is_empty());
        }
        assert!(stops_inside >= 5, "only {stops_inside} stops came inside a layer");
        trial.assert_right(Ok(manifest), "after many stops");
        if depth.is_none() {
            let run = RunDirectory::open(&root.path().join("run")).unwrap();
            assert_eq!(antipodes(&run), Ok(farthest(&puzzle)));
        }
    }
}

/// The first task after a resume needs few blocks, so it gets by with most of the snapshot zeroed.
#[test]
fn a_resume_reads_only_the_blocks_that_its_tasks_need() {
    let tuning = Tuning { file_bytes: 1 << 20, ..fine_grained(u64::MAX) };
    let mut trial = trial(puzzle("2x4", "0,0", &[], Metric::Multi), Some(14), tuning);
    let root = tempdir().unwrap();
    let before = some_steps(&trial, root.path(), 1, usize::MAX);
    let [file] = &before.files[..] else { panic!("{:?}", before.files) };
    let path = root.path().join(format!("run/data/{}.sealed", file.name));
    let mut bytes = fs::read(&path).unwrap();
    bytes[file.bytes as usize / 2..file.bytes as usize * 3 / 4].fill(0);
    fs::write(&path, bytes).unwrap();
    (trial.depth, trial.checkpoint_every) = (None, Duration::ZERO);
    let after = some_steps(&trial, root.path(), 1, 1);
    assert!(after.files.contains(file) && !files_of_next_ball(&after).is_empty());
}

#[test]
fn a_lost_file_of_the_next_ball_costs_neither_the_last_ball_nor_an_antipode() {
    let puzzle = puzzle("2x2x2", "0,0,0", &[], Metric::Single);
    let mut trial = trial(puzzle.clone(), None, Tuning { task_bytes: Some(32), ..many_tasks(0) });
    let root = tempdir().unwrap();
    trial.depth = Some(trial.last_depth() - 2);
    some_steps(&trial, root.path(), 1, usize::MAX);
    (trial.depth, trial.checkpoint_every) = (None, Duration::ZERO);
    let (mut losses, expected) = (0, farthest(&puzzle));
    while let manifest @ Manifest { finished: false, .. } = some_steps(&trial, root.path(), 1, 2) {
        let Some(lost) = files_of_next_ball(&manifest).pop() else { continue };
        let copy = copy_of(root.path());
        fs::remove_file(copy.path().join(format!("run/data/{lost}.sealed"))).unwrap();
        let after = some_steps(&trial, copy.path(), 1, 1);
        assert!(after.finished || after.files.iter().any(|file| manifest.files.contains(file)));
        trial.assert_right(Ok(some_steps(&trial, copy.path(), 1, usize::MAX)), "with a file lost");
        let run = RunDirectory::open(&copy.path().join("run")).unwrap();
        assert_eq!(antipodes(&run).as_ref(), Ok(&expected));
        losses += 1;
    }
    assert!(losses >= 3, "only {losses} stops came inside a layer");
}

#[test]
fn a_snapshot_of_format_1_goes_on_through_stops_on_other_ranks() {
    for resident_bytes in [0, u64::MAX] {
        let (root, puzzle) = (tempdir().unwrap(), puzzle("3x3", "0,0", &[], Metric::Single));
        let old = copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1/bitmap"));
        fs::rename(old.path(), root.path().join("run")).unwrap();
        let trial = trial(puzzle.clone(), None, Tuning { resident_bytes, ..Tuning::default() });
        let upgraded = some_steps(&trial, root.path(), 2, 1);
        assert!(upgraded.files[0].name.to_string().starts_with("ball-23_"), "{:?}", upgraded.files);
        assert!(some_steps(&trial, root.path(), 1, 1).layers.len() > upgraded.layers.len());
        trial.assert_right(Ok(some_steps(&trial, root.path(), 3, usize::MAX)), "from format 1");
        let run = RunDirectory::open(&root.path().join("run")).unwrap();
        assert_eq!(antipodes(&run), Ok(farthest(&puzzle)));
    }
}

#[test]
fn a_flipped_bit_in_the_unfinished_sweep_is_found_before_the_ball_is_dropped() {
    let tuning = Tuning { kept_bytes: Some(0), ..many_tasks(0) };
    let (mut trial, root) =
        (trial(puzzle("3x3", "0,0", &[], Metric::Single), Some(16), tuning), tempdir().unwrap());
    (trial.threads, trial.depth) = (1, Some(13));
    some_steps(&trial, root.path(), 1, usize::MAX);
    (trial.depth, trial.checkpoint_every) = (Some(16), Duration::ZERO);
    let stopped = std::iter::repeat_with(|| some_steps(&trial, root.path(), 1, 2)).take(20);
    let (depth, names) = stopped
        .map(|it| (it.layers.len(), files_of_next_ball(&it)))
        .find(|it| !it.1.is_empty())
        .unwrap();
    let paths = names.iter().map(|name| root.path().join(format!("run/data/{name}.sealed")));
    let path = paths.max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    let mut bytes = fs::read(&path).unwrap();
    bytes[20] ^= 1;
    fs::write(path, bytes).unwrap();
    let mut repair = Repair::default();
    let result = drive::<Bitmap>(
        &trial.settings(root.path()),
        &trial.tuning,
        &Cluster::alone(),
        &mut repair,
    );
    trial.assert_right(result, "after damage");
    assert_eq!((repair.0.len(), repair.1), (1, Some(depth)), "{:?}", repair.0);
}

/// Asks for a stop as soon as it hears of a layer deeper than `after`.
struct Stopper {
    stop: Stop,
    after: u32,
}

impl Observer for Stopper {
    fn layer(&mut self, depth: u32, _: &Layer) -> Result<(), String> {
        if depth > self.after {
            self.stop.request();
        }
        Ok(())
    }
}

/// Runs until the layer after `depth` is known.
fn one_more_layer(settings: &Settings, depth: u32) -> Result<Manifest, JobError> {
    let mut settings = settings.clone();
    settings.stop = Stop::new();
    let mut stopper = Stopper { stop: settings.stop.clone(), after: depth };
    drive::<Bitmap>(&settings, &Tuning::default(), &Cluster::alone(), &mut stopper)
}

#[test]
fn a_stop_saves_the_newest_layer_and_loses_no_antipode() {
    for metric in [Metric::Single, Metric::Multi] {
        let (root, puzzle) = (tempdir().unwrap(), puzzle("2x4", "0,0", &[], metric));
        let trial = trial(puzzle.clone(), None, Tuning::default());
        let settings = trial.settings(root.path());
        for depth in 0..trial.last_depth() - 1 {
            assert!(matches!(one_more_layer(&settings, depth), Err(JobError::Stopped)));
            let files = RunDirectory::open(&settings.dir).unwrap().manifest().files.clone();
            assert!(files[0].name.to_string().starts_with(&format!("ball-{}_", depth + 1)));
        }
        trial.assert_right(one_more_layer(&settings, trial.last_depth()), "layer by layer");
        assert_eq!(antipodes(&RunDirectory::open(&settings.dir).unwrap()), Ok(farthest(&puzzle)));
    }
}

/// Calls `act` before each file of the array is begun, with the file's number and its path.
struct WriteHook<F>(AtomicUsize, F);

impl<F: Fn(usize, &Path) + Send + Sync> Disk for WriteHook<F> {
    fn create(&self, path: &Path) -> io::Result<File> {
        if path.to_string_lossy().contains("ball-") {
            self.1(self.0.fetch_add(1, Relaxed), path);
        }
        RealDisk.create(path)
    }

    fn sync(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_stop_inside_the_last_sweeps_loses_no_antipode() {
    let puzzle = puzzle("2x2x2", "0,0,0", &[], Metric::Single);
    let (expected, tuning) =
        (farthest(&puzzle), Tuning { task_bytes: Some(1), file_bytes: 1 << 20, ..fine_grained(0) });
    let attempt = |cue: usize| {
        let (dir, stop) = (tempdir().unwrap(), Stop::new());
        let mut settings = settings(puzzle.clone(), dir.path());
        settings.stop = stop.clone();
        let disk = Arc::new(WriteHook(AtomicUsize::new(0), move |write, _: &Path| {
            if write == cue {
                stop.request();
                // Long enough for the driver to see it before the sweep is over.
                thread::sleep(Duration::from_millis(120));
            }
        }));
        settings.file_system = disk.clone();
        assert!(matches!(run(&settings, &tuning), Ok(_) | Err(JobError::Stopped)));
        settings.stop = Stop::new();
        run(&settings, &Tuning::default()).unwrap();
        assert_eq!(antipodes(&RunDirectory::open(dir.path()).unwrap()).as_ref(), Ok(&expected));
        disk.0.load(Relaxed)
    };
    let writes = attempt(usize::MAX);
    (1..=12).for_each(|back| _ = attempt(writes - back));
}

/// Notes what a run says, and the first depth that a sweep works on after the first note.
#[derive(Default)]
struct Repair(Vec<String>, Option<usize>);

impl Observer for Repair {
    fn note(&mut self, text: &str) {
        self.0.push(text.into());
    }

    fn progress(&mut self, progress: &Progress) {
        let depth = progress.step.strip_prefix("depth ").and_then(|depth| depth.parse().ok());
        self.1 = self.1.or(depth.filter(|_| !self.0.is_empty()));
    }
}

#[test]
fn a_file_that_is_damaged_while_in_use_is_made_again_from_the_last_ball_if_that_is_kept() {
    let harms: [fn(&Path); 3] = [
        |path| fs::remove_file(path).unwrap(),
        |path| fs::write(path, b"cut").unwrap(),
        |path| {
            let mut bytes = fs::read(path).unwrap();
            bytes[20] ^= 1;
            fs::write(path, bytes).unwrap();
        },
    ];
    for (harm, metric) in harms.into_iter().cartesian_product([Metric::Single, Metric::Multi]) {
        for (kept_bytes, redone) in [(None, 12), (Some(0), 1)] {
            let tuning = Tuning { kept_bytes, ..many_tasks(0) };
            let mut trial = trial(puzzle("3x3", "0,0", &[], metric), Some(14), tuning);
            trial.threads = 1;
            let (root, mut repair, is_done) =
                (tempdir().unwrap(), Repair::default(), AtomicBool::new(false));
            let mut settings = trial.settings(root.path());
            let hook = move |_, path: &Path| {
                if path.to_string_lossy().contains("ball-13_") && !is_done.swap(true, Relaxed) {
                    let files =
                        fs::read_dir(path.parent().unwrap()).unwrap().map(|it| it.unwrap().path());
                    let files = files.filter(|it| it.to_string_lossy().contains("ball-12_"));
                    harm(&files.max_by_key(|it| it.metadata().unwrap().len()).unwrap());
                }
            };
            settings.file_system = Arc::new(WriteHook(AtomicUsize::new(0), hook));
            trial.assert_right(
                drive::<Bitmap>(&settings, &trial.tuning, &Cluster::alone(), &mut repair),
                "after damage",
            );
            assert!(
                matches!(&repair.0[..], [note] if note.contains("is damaged")),
                "{:?}",
                repair.0
            );
            assert_eq!(repair.1, Some(redone), "{metric}");
        }
    }
}

/// Remembers the most disk that a run has reported.
#[derive(Default)]
struct Peak(u64);

impl Observer for Peak {
    fn progress(&mut self, progress: &Progress) {
        self.0 = self.0.max(progress.disk_used);
    }
}

#[test]
fn a_search_on_disk_takes_under_a_bit_a_position_and_waits_if_it_has_less() {
    let tuning = Tuning {
        resident_bytes: 4 << 20,
        kept_bytes: Some(0),
        file_bytes: 1 << 20,
        ..Tuning::default()
    };
    let (dir, puzzle, mut peak) =
        (tempdir().unwrap(), "3x4".parse::<Puzzle>().unwrap(), Peak::default());
    let whole = drive::<Bitmap>(
        &settings(puzzle.clone(), &dir.path().join("whole")),
        &tuning,
        &Cluster::alone(),
        &mut peak,
    );
    let bits = 8.0 * peak.0 as f64 / puzzle.known_total().unwrap() as f64;
    assert!((0.5..0.9).contains(&bits), "{bits} bits a position");

    let mut settings = settings(puzzle, &dir.path().join("cramped"));
    (settings.depth, settings.disk) = (Some(53), Some(peak.0 / 2));
    assert_eq!(run(&settings, &tuning).unwrap_err().kind(), FaultKind::NoDisk);
    let run_dir = RunDirectory::open(&settings.dir).unwrap();
    assert!(run_dir.manifest().layers.len() > 20 && !run_dir.manifest().files.is_empty());
    drop(run_dir);
    (settings.depth, settings.disk) = (None, None);
    let mut notes = Notes::default();
    let resumed = drive::<Bitmap>(&settings, &tuning, &Cluster::alone(), &mut notes).unwrap();
    assert_eq!((resumed.layers, notes.0), (whole.unwrap().layers, vec![]));
    assert_eq!(antipodes(&RunDirectory::open(&settings.dir).unwrap()).map(|all| all.len()), Ok(18));
}

/// Far from the end, as here, a snapshot holds only one side.
#[test]
fn three_ranks_keep_a_third_each_and_two_go_on_from_there() {
    let mut trial = trial("3x4".parse().unwrap(), Some(0), Tuning::default());
    trial.tuning.remote_bytes = 1 << 20;
    let (root, alone) = (tempdir().unwrap(), tempdir().unwrap());
    let mut settings = trial.settings(root.path());
    settings.depth = Some(36);
    for result in trial.run_ranks(&vec![settings.clone(); 3]) {
        assert!(result.unwrap().effort.bytes_sent > 1 << 20);
    }
    let bytes = ["data", "rank-1/data", "rank-2/data"].map(|dir| {
        let files = fs::read_dir(settings.dir.join(dir)).unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>()
    });
    assert!(bytes.iter().all(|own| own * 5 < bytes.iter().sum::<u64>() * 2), "{bytes:?}");
    settings.depth = None;
    let results = trial.run_ranks(&vec![settings.clone(); 2]);
    let expected =
        run(&self::settings("3x4".parse().unwrap(), alone.path()), &trial.tuning).unwrap();
    assert!(results.into_iter().all(|result| result.unwrap().layers == expected.layers));
    let found =
        [&settings.dir, alone.path()].map(|dir| antipodes(&RunDirectory::open(dir).unwrap()));
    assert_eq!((found[0].as_ref().map(Vec::len), &found[0]), (Ok(18), &found[1]));
}
