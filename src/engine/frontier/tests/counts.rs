//! Counts, against the reference engine and published terms.

use std::ops::RangeInclusive;

use crate::engine::frontier::Tuning;
use crate::puzzle::{Metric, Puzzle};
use fastrand::Rng;
use tempfile::tempdir;

use super::support::trial;
use crate::engine::tests::support::{Notes, depth_within, puzzle, random_puzzle};

/// Many shards, files and frames, and too little memory for some shards.
fn cramped(rng: &mut Rng) -> Tuning {
    Tuning {
        shard_keys: rng.u64(8..400),
        sector_keys: [rng.u64(50..300), rng.u64(300..2000)],
        frame_keys: rng.usize(1..100),
        buffer_bytes: [500, 4000, u64::MAX][rng.usize(..3)],
        vectors: rng.bool(),
        max_shards: [3, 1000][rng.usize(..2)],
        max_sectors: [2, 1000][rng.usize(..2)],
        index_fan_out: rng.usize(2..5),
        open_files: [3, 600][rng.usize(..2)],
    }
}

/// The default tuning, then a cramped one with symmetry and without.
fn check_variants(puzzle: Puzzle, positions: u64, rng: &mut Rng) {
    let depth = depth_within(&puzzle, positions);
    let mut trial = trial(puzzle, Some(depth));
    trial.check_counts();
    for symmetry in [true, false] {
        trial.identity.symmetry = symmetry;
        (trial.tuning, trial.threads) = (cramped(rng), rng.usize(1..=3));
        trial.check_counts();
    }
}

fn check_random_boxes(seed: u64, cells: RangeInclusive<usize>, count: usize) {
    let mut rng = Rng::with_seed(seed);
    for metric in [Metric::Single, Metric::Multi].into_iter().cycle().take(count) {
        check_variants(random_puzzle(&mut rng, cells.clone(), metric), 2000, &mut rng);
    }
}

#[test]
fn random_boxes_of_every_key_width_agree() {
    check_random_boxes(1, 1..=27, 30);
    check_random_boxes(2, 28..=41, 10);
    check_random_boxes(3, 42..=64, 10);
}

#[test]
fn the_most_symmetric_and_the_fullest_boxes_agree() {
    let mut rng = Rng::with_seed(4);
    let boxes: [(&str, &str, &[&str]); 8] = [
        ("3x3x3", "0,0,0", &[]),
        ("3x3x3", "1,1,1", &[]),
        ("3x3x3", "0,1,1", &["1,1,1"]),
        ("2x2x2x2", "0,0,0,0", &[]),
        ("5x5", "2,2", &[]),
        ("6x7", "0,0", &["5,6"]),
        ("2x3x3x3", "0,1,1,1", &[]),
        ("4x4x4", "1,1,1", &[]),
    ];
    for (board, blank, fixed) in boxes {
        for metric in [Metric::Single, Metric::Multi] {
            check_variants(puzzle(board, blank, fixed, metric), 8000, &mut rng);
        }
    }
}

#[test]
fn unbounded_boards_agree() {
    let mut rng = Rng::with_seed(5);
    let boards: [(&str, &str, &[&str]); 5] = [
        ("quarter-plane", "0,0", &[]),
        ("quarter-plane", "1,2", &["2,2"]),
        ("half-plane", "0,0", &[]),
        ("plane", "0,0", &[]),
        ("plane", "5,-3", &["6,-3", "4,-3"]),
    ];
    for (board, blank, fixed) in boards {
        check_variants(puzzle(board, blank, fixed, Metric::Single), 8000, &mut rng);
    }
    let walled =
        puzzle("quarter-plane", "0,0", &["0,3", "1,3", "2,0", "2,1", "2,2"], Metric::Single);
    trial(walled, Some(30)).check_counts();
}

#[test]
fn complete_searches_agree() {
    for metric in [Metric::Single, Metric::Multi] {
        for board in ["1", "1x5", "2x2x2", "2x4"] {
            let blank = ["0"; 3][..board.split('x').count()].join(",");
            trial(puzzle(board, &blank, &[], metric), None).check_counts();
        }
    }
}

#[test]
fn many_threads_agree() {
    for metric in [Metric::Single, Metric::Multi] {
        let puzzle = puzzle("3x3x3", "0,0,0", &[], metric);
        let mut trial = trial(puzzle.clone(), Some(depth_within(&puzzle, 10_000)));
        (trial.threads, trial.tuning.sector_keys) = (12, [20, 100]);
        trial.check_counts();
    }
}

#[test]
fn layers_too_large_for_the_reference_have_their_published_sizes() {
    let cases = [
        (puzzle("3x3x3", "0,0,0", &[], Metric::Single), 13, 2_766_958),
        (puzzle("3x3x3", "1,1,1", &[], Metric::Single), 14, 15_565_416),
        (puzzle("3x3x3", "0,1,1", &["1,1,1"], Metric::Single), 14, 1_643_552),
        (puzzle("6x6", "0,0", &[], Metric::Single), 15, 597_030),
        (puzzle("half-plane", "0,0", &[], Metric::Single), 12, 213_775),
    ];
    for (puzzle, depth, size) in cases {
        let (trial, root) = (trial(puzzle, Some(0)), tempdir().unwrap());
        let mut settings = trial.settings(root.path());
        settings.depth = Some(depth);
        let terms = trial.run(&settings, &mut Notes::default()).unwrap().terms();
        assert_eq!(terms[depth as usize], size, "{}", trial.identity);
    }
}
