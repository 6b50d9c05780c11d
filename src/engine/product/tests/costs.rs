//! Forecasts, against what real runs find and take.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::catalogue;
use crate::engine::Workload;
use crate::engine::product::plan::Balls;
use crate::engine::product::{self, KeptGraph, Options};
use crate::job::Stop;
use crate::puzzle::Model;

use super::{finished, trial};
use crate::engine::tests::support::from_flags;

fn workload<'a>(model: &'a Model, layers: &'a [f64], threads: usize, memory: u64) -> Workload<'a> {
    Workload { model, layers, threads, memory, ranks: 1 }
}

#[test]
fn the_tables_of_real_runs_have_about_the_expected_size() {
    for (flags, depth, split) in [
        ("--family pancake --size 24", 4, 1),
        ("--family pancake --size 24", 6, 2),
        ("--family pancake --size 14", 7, 2),
        ("--family rubiks-cube", 6, 2),
        ("--family rubiks-cube", 7, 2),
        ("--family lrx --size 20", 26, 8),
        ("--board 3x3x3", 14, 5),
        ("--board 5x5", 17, 5),
        ("--board 6x6", 16, 5),
        ("--board quarter-plane", 14, 5),
    ] {
        let mut trial = trial(from_flags(flags), 0);
        let largest = Arc::new(AtomicUsize::new(0));
        let seen = largest.clone();
        (trial.depth, trial.tuning.split) = (Some(depth), Some(split));
        trial.tuning.tamper = Arc::new(move |_, counter| {
            seen.fetch_max(counter.table_bytes(), Relaxed);
        });
        finished(&trial);
        let (model, layers) = (trial.identity.puzzle.model(true), vec![1.0; depth as usize + 1]);
        let last = product::last_passes(
            &workload(&model, &layers, 1, 1 << 30),
            &trial.tuning,
            &KeptGraph::default(),
        );
        let last = &last.unwrap()[0];
        let real = largest.load(Relaxed) as f64;
        let ratio = last.plan.costs().table_bytes(last.split) / real;
        match &last.plan.balls {
            Balls::Trees(_) => assert!((1.0..1.6).contains(&ratio), "{flags}: {ratio}"),
            // The budget must hold the largest indexes, but the rows are most of what is used.
            Balls::Group(plan) => {
                let of_rows = plan.row_bytes(last.split) / real;
                assert!(
                    ratio >= 1.0 && (0.6..1.2).contains(&of_rows),
                    "{flags}: {ratio}, {of_rows}"
                );
            }
        }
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
