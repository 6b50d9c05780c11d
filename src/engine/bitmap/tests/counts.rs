//! Counts, farthest positions and refusals.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::cluster::Cluster;
use crate::engine::EngineKind;
use crate::engine::bitmap::{Bitmap, FORCE_PORTABLE, Tuning, estimate};
use crate::engine::{AntipodeError, antipodes};
use crate::engine::{Estimate, Workload};
use crate::job::{JobError, Settings, Silent, drive};
use crate::puzzle::{Metric, Model, Position, Puzzle};
use crate::store::{Identity, Manifest, RunDirectory};
use fastrand::Rng;
use serde_json::Value;
use tempfile::tempdir;

use super::{fine_grained, trial};
use crate::engine::tests::support::{Notes, QuickDisk, Trial, depth_within, puzzle, random_puzzle};

const METRICS: [Metric; 2] = [Metric::Single, Metric::Multi];

pub fn settings(puzzle: Puzzle, dir: &Path) -> Settings {
    let identity = Identity::new(puzzle, EngineKind::Bitmap);
    let mut settings = Settings::new(identity, dir);
    settings.file_system = Arc::new(QuickDisk);
    settings
}

pub fn run(settings: &Settings, tuning: &Tuning) -> Result<Manifest, JobError> {
    drive::<Bitmap>(settings, tuning, &Cluster::alone(), &mut Silent)
}

/// The last layer, by a search that has nothing in common with the engine.
pub fn farthest(puzzle: &Puzzle) -> Vec<Vec<crate::puzzle::Label>> {
    let grid = puzzle.grid().unwrap();
    let mut layer = vec![Position::ordered(grid.cell_count(), grid.start())];
    let mut seen: HashSet<_> = layer.iter().cloned().collect();
    loop {
        let mut next = Vec::new();
        for position in &layer {
            for path in grid.moves(position.blank()) {
                let mut child = position.clone();
                path.iter().for_each(|&cell| _ = child.slide(cell));
                next.extend(seen.insert(child.clone()).then_some(child));
            }
        }
        if next.is_empty() {
            layer.sort();
            return layer.iter().map(Position::labels).collect();
        }
        layer = next;
    }
}

#[test]
fn small_puzzles_have_the_reference_s_layers_and_antipodes_under_any_tuning() {
    let mut rng = Rng::with_seed(5);
    let mut puzzles = Vec::new();
    for metric in METRICS {
        let plain = ["1x1", "1x2", "3x1", "2x2", "1x7", "3x2"];
        puzzles.extend(plain.map(|board| puzzle(board, "0,0", &[], metric)));
        puzzles.push(puzzle("3x3", "0,1", &["1,1"], metric));
        puzzles.push(puzzle("3x3", "0,0", &["0,1", "1,0"], metric));
        puzzles.push(puzzle("5x5", "0,0", &["0,3", "1,3", "2,0", "2,1", "2,2"], metric));
        puzzles.extend((0..20).map(|_| random_puzzle(&mut rng, 4..=8, metric)));
    }
    for puzzle in puzzles {
        let resident = [0, 500, u64::MAX][rng.usize(..3)];
        let tuning = Tuning { outer_tiles: Some(rng.usize(..4)), ..fine_grained(resident) };
        let (root, mut trial) = (tempdir().unwrap(), trial(puzzle.clone(), None, tuning));
        trial.threads = rng.usize(1..=3);
        let settings = trial.settings(root.path());
        trial.assert_right(trial.run(&settings, &mut Notes::default()), "undisturbed");
        let run = RunDirectory::open(&settings.dir).unwrap();
        assert_eq!(antipodes(&run), Ok(farthest(&puzzle)), "{puzzle}");
        assert_eq!(run.disk_used(), 0, "{puzzle}");
    }
}

#[test]
fn larger_puzzles_begin_as_the_reference_says() {
    let mut rng = Rng::with_seed(6);
    for metric in METRICS.repeat(8) {
        let puzzle = random_puzzle(&mut rng, 9..=12, metric);
        let depth = depth_within(&puzzle, 5_000);
        let tuning = Tuning { outer_tiles: Some(rng.usize(4..8)), ..Tuning::default() };
        trial(puzzle, Some(depth), tuning).check_counts();
    }
}

/// Blocks of 720 words on 3x4 go through every shuffle of words and of bits.
fn trials_with_large_blocks() -> impl Iterator<Item = Trial<Bitmap>> {
    [(Metric::Single, 14, u64::MAX), (Metric::Multi, 8, 1 << 20)].into_iter().map(
        |(metric, depth, resident)| {
            let tuning =
                Tuning { task_bytes: Some(1 << 14), resident_bytes: resident, ..Tuning::default() };
            trial(puzzle("3x4", "1,1", &[], metric), Some(depth), tuning)
        },
    )
}

#[test]
fn a_processor_without_avx2_gives_the_same_counts() {
    FORCE_PORTABLE.store(true, Relaxed);
    trials_with_large_blocks().for_each(|trial| trial.check_counts());
    FORCE_PORTABLE.store(false, Relaxed);
}

#[test]
fn twelve_threads_give_the_same_counts_through_a_resume() {
    for mut trial in trials_with_large_blocks() {
        let (root, depth) = (tempdir().unwrap(), trial.depth);
        (trial.threads, trial.depth) = (12, Some(trial.last_depth() - 3));
        trial.run(&trial.settings(root.path()), &mut Notes::default()).unwrap();
        trial.depth = depth;
        let result = trial.run(&trial.settings(root.path()), &mut Notes::default());
        trial.assert_right(result, "on 12 threads");
    }
}

#[test]
fn the_fifteen_puzzle_s_first_layers_take_only_the_blocks_that_they_reach() {
    trial(puzzle("4x4", "0,0", &[], Metric::Single), Some(9), Tuning::default()).check_counts();
    let in_a_file = Tuning { resident_bytes: 0, ..Tuning::default() };
    trial(puzzle("4x4", "3,2", &[], Metric::Multi), Some(3), in_a_file).check_counts();
}

/// Reads ../shared/data/complete-tables.json, and is skipped where that is absent.
#[test]
fn the_published_tables_up_to_twelve_cells_are_reproduced() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/complete-tables.json");
    let Ok(text) = fs::read_to_string(&path) else {
        return eprintln!("skipped: there is no {}", path.display());
    };
    let mut checked = 0;
    for table in serde_json::from_str::<Vec<Value>>(&text).unwrap() {
        let text = |key: &str| table[key].to_string().replace('"', "");
        let puzzle = puzzle(&text("shape"), &text("blank"), &[], text("metric").parse().unwrap());
        if puzzle.grid().unwrap().cell_count() <= 12 {
            let dir = tempdir().unwrap();
            let manifest = run(&settings(puzzle, dir.path()), &Tuning::default()).unwrap();
            let published: Vec<u64> = serde_json::from_str(&text("terms")).unwrap();
            assert_eq!(manifest.terms(), published, "{}", manifest.identity);
            checked += 1;
        }
    }
    assert_eq!(checked, 14);
}

#[test]
fn a_board_that_cannot_fit_is_refused_with_its_size_and_another_engine() {
    for (board, size) in [("3x3x3", "7e26 bytes"), ("4x4", "920.6 GB"), ("plane", "no end")] {
        let dir = tempdir().unwrap();
        let mut settings = settings(board.parse().unwrap(), dir.path());
        settings.depth = (board == "plane").then_some(3);
        settings.disk = Some(1 << 30);
        let Err(JobError::Unfit(message)) = run(&settings, &Tuning::default()) else {
            panic!("{board} was not refused");
        };
        assert!(message.contains(size) && message.contains("--engine frontier"), "{message}");
    }
}

fn estimate_for(model: &Model, memory: u64) -> Result<Estimate, JobError> {
    let layers = &[1e9; 109];
    estimate(&Workload { model, layers, threads: 2, memory, ranks: 1 })
}

#[test]
fn the_estimate_knows_where_the_array_goes() {
    let price =
        |board: &str, memory| estimate_for(&board.parse::<Puzzle>().unwrap().model(true), memory);
    let (roomy, cramped) = (price("2x7", 8 << 30).unwrap(), price("2x7", 2 << 30).unwrap());
    assert!((5.8e9..5.9e9).contains(&roomy.memory) && roomy.disk_traffic == 0.0);
    assert!(cramped.memory < 2e9 && cramped.disk > roomy.disk + 1e9 && cramped.disk_traffic > 0.0);
    assert!(matches!(price("3x3x3", 8 << 30), Err(JobError::Unfit(_))));
}

#[test]
fn an_incomplete_run_has_no_antipodes() {
    let dir = tempdir().unwrap();
    let mut settings = settings("2x3".parse().unwrap(), dir.path());
    settings.depth = Some(20);
    run(&settings, &Tuning::default()).unwrap();
    assert_eq!(antipodes(&RunDirectory::open(dir.path()).unwrap()), Err(AntipodeError::Incomplete));
}
