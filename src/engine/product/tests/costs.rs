//! Forecasts, against what real runs find and take.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::catalogue;
use crate::engine::Workload;
use crate::engine::product::{self, KeptGraph, Options};
use crate::job::Stop;
use crate::puzzle::Model;

use super::{finished, trial};
use crate::engine::tests::support::from_flags;

fn workload<'a>(model: &'a Model, layers: &'a [f64], threads: usize, memory: u64) -> Workload<'a> {
    Workload { model, layers, threads, memory, ranks: 1 }
}

/// The forecast must never be too small. No clock enters it, so each row pins how much too large it is.
#[test]
fn the_tables_of_real_runs_have_the_expected_size() {
    for (flags, depth, split, expected) in [
        ("--board 3x3x3", 14, 5, 1.05),
        ("--board 5x5", 17, 5, 1.55),
        ("--board 6x6", 16, 5, 1.3),
        ("--board quarter-plane", 14, 5, 1.5),
        ("--family rubiks-cube", 7, 2, 1.4),
        ("--family pancake --size 14", 7, 2, 1.3),
        // A permutation puzzle gets room for a leaf for each tail, though short tails share many leaves.
        ("--family pancake --size 24", 4, 1, 4.4),
    ] {
        let mut trial = trial(from_flags(flags), 0);
        (trial.depth, trial.tuning.split) = (Some(depth), Some(split));
        finished(&trial);
        let (model, layers) = (trial.identity.puzzle.model(true), vec![1.0; depth as usize + 1]);
        let last = product::last_passes(
            &workload(&model, &layers, 1, 1 << 30),
            &trial.tuning,
            &KeptGraph::default(),
        );
        let last = &last.unwrap()[0];
        let ratio = last.plan.costs().table_bytes(last.split)
            / trial.tuning.most_table_bytes.load(Relaxed) as f64;
        assert!(ratio >= 1.0 && (ratio / expected - 1.0).abs() < 0.1, "{flags}: {ratio}");
    }
}

#[test]
fn depth_30_of_the_cube_is_accepted_in_16_gibibytes_on_64_threads() {
    let (model, layers) = (catalogue::find("A090573").unwrap().puzzle.model(true), [1e14; 31]);
    let options = Options { double_check: true, ..Options::default() };
    for threads in [1, 64] {
        let cost = product::estimate(
            &workload(&model, &layers, threads, 16 << 30),
            &options,
            &KeptGraph::default(),
        );
        assert!(cost.unwrap().memory <= (16u64 << 30) as f64);
    }
}

#[test]
fn a_sample_that_has_time_for_every_task_gives_the_term() {
    let entry = catalogue::find("A090573").unwrap();
    let (model, terms) = (entry.puzzle.model(true), entry.config.known.terms());
    let layers: Vec<_> = terms[..=13].iter().map(|&term| term as f64).collect();
    let sample = |time| {
        let workloads = [8, 2].map(|threads| workload(&model, &layers, threads, 1 << 30));
        product::sample(
            workloads.each_ref(),
            &Options::default(),
            &KeptGraph::default(),
            time,
            &Stop::new(),
        )
        .unwrap()
    };
    let (all, few) = (sample(Duration::from_secs(3600)), sample(Duration::ZERO));
    assert!((all.positions.value - layers[13]).abs() < 1.0, "{all:?}");
    assert!(few.tasks <= 2 && few.positions.error > 10.0 * all.positions.error, "{few:?}");
    assert!((0.25..4.0).contains(&(few.positions.value / layers[13])), "{few:?}");
}
