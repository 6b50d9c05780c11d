//! Permutation puzzles, which are counted by a base.

use crate::catalogue;
use crate::engine::product::{self, Levels, Share};
use crate::job::{JobError, Stop};
use crate::store::RunDirectory;
use fastrand::Rng;
use tempfile::tempdir;

use super::{finished, trial, unchecked_trial, vary};
use crate::engine::tests::support::{Notes, depth_within, from_flags, state_of};

#[test]
fn puzzles_of_every_kind_match_the_reference_under_every_tuning() {
    let mut rng = Rng::with_seed(8);
    for flags in [
        "--family rubiks-cube",
        "--family rubiks-cube --metric quarter",
        "--family rubiks-cube --moves U,R --metric quarter",
        "--family rubiks-cube --moves U2,D2,F2,B2,L2,R2",
        "--family pocket-cube",
        "--family pyraminx",
        "--family burnt-pancake --size 4",
        "--family burnt-pancake --size 17",
        "--family star-transpositions --size 6",
        "--family star-transpositions --size 19",
        "--family lrx --size 12 --start 1,1,1,1,2,2,2,2,3,3,3,3",
        "--family lx --size 9 --start 1,1,2,2,3,4,5,6,7",
        "--family lrx --size 8 --start 1,2,3,4,5,6,7,8 --start 8,7,6,5,4,3,2,1",
        "--generator (1,2,3,4,5,6,7,8,9,10,11) --generator (3,7,11,8)(4,10,5,6)",
        "--generator (1,2,3,4,5,6,7,8,9,10,11) --generator (3,7,11,8)(4,10,5,6) --directed",
        "--generator (1,2)(3,4,5,6,7) --generator (3,4)",
        // Scores on one place and on two, with a symmetry and without.
        "--family reversals --size 13",
        "--family reversals --size 16",
        "--family signed-reversals --size 8",
        // More moves than openings.
        "--family transpositions --size 24",
        // Wide keys, with more than 64 sides and more than 128.
        "--family burnt-pancake --size 40",
        "--family burnt-pancake --size 70",
    ] {
        let puzzle = from_flags(flags);
        let depth = depth_within(&puzzle, 6000).min(20);
        let mut trial = trial(puzzle, depth);
        for _ in 0..4 {
            trial.check_counts();
            vary(&mut trial, &mut rng);
        }
    }
}

#[test]
fn the_cube_has_its_published_terms_under_every_tuning() {
    let mut rng = Rng::with_seed(9);
    for (name, depth) in [("A080601", 6), ("A080602", 7)] {
        let entry = catalogue::find(name).unwrap();
        let mut trial = unchecked_trial(entry.puzzle.clone(), depth);
        for split in [2, 3, 4] {
            vary(&mut trial, &mut rng);
            (trial.identity.symmetry, trial.tuning.split) = (true, Some(split));
            let tuning = &mut trial.tuning.tuning;
            (tuning.bucket_products, tuning.kept_pairs) =
                (tuning.bucket_products.max(4000), 1 << 16);
            assert_eq!(finished(&trial).terms(), entry.config.known.terms()[..=depth as usize]);
        }
    }
}

#[test]
fn symmetry_and_inverses_leave_few_products() {
    let run = finished(&unchecked_trial(from_flags("--family rubiks-cube"), 7));
    let products = state_of(&run)["depths"][7]["products"].as_u64().unwrap();
    let mut plain = unchecked_trial(from_flags("--family rubiks-cube"), 4);
    plain.identity.symmetry = false;
    assert!(state_of(&finished(&plain))["depths"][4]["products"].as_u64() > Some(run.terms()[4]));
    assert!(40 * products < run.terms()[7], "{products}");
}

/// The fault alone changes a count, and struck on both routes alike it is caught.
fn check_caught(flags: &str, depth: u32, fault: fn(&mut Levels)) {
    let mut trial = unchecked_trial(from_flags(flags), depth);
    let run = |trial: &crate::engine::tests::support::Trial<_>| {
        trial.run(&trial.settings(tempdir().unwrap().path()), &mut Notes::default())
    };
    let right = run(&trial).unwrap().terms();
    trial.tuning.tamper_with_levels = fault;
    assert_ne!(run(&trial).unwrap().terms(), right);
    trial.tuning.double_check = true;
    match run(&trial) {
        Err(JobError::Disagreement(text)) => assert!(text.contains("double check"), "{text}"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_fault_in_the_base_is_caught() {
    // Only in deep balls, where the second route has a base too.
    check_caught("--family rubiks-cube", 7, |levels| {
        let has_base = levels.columns.len() < 20;
        let last = levels.columns.iter_mut().rev().filter(|_| has_base).take(3);
        last.for_each(|column| column.is_in_base = false);
    });
}

#[test]
fn a_fault_in_the_weights_of_inverses_is_caught() {
    check_caught("--family rubiks-cube", 4, |levels| levels.classes.inverse_factor = 2);
}

#[test]
fn a_fault_in_the_scores_is_caught() {
    // A score that the mirror changes.
    check_caught("--family reversals --size 16", 3, |levels| {
        levels.scores.iter_mut().for_each(|scores| scores.terms[0][..8].reverse());
    });
}

#[test]
fn scores_leave_fewer_products_than_positions() {
    let mut trial = unchecked_trial(from_flags("--family reversals --size 16"), 4);
    trial.tuning.double_check = true;
    let run = finished(&trial);
    let products = state_of(&run)["depths"][4]["products"].as_u64().unwrap();
    assert!(4 * products < 3 * run.terms()[4], "{products}");
}

#[test]
fn the_routes_have_other_tasks_and_splits() {
    let mut trial = unchecked_trial(from_flags("--family rubiks-cube"), 7);
    trial.tuning.double_check = true;
    let state = state_of(&finished(&trial));
    let [first, second] = ["depths", "inverse_depths"].map(|route| &state[route][7]);
    assert_ne!(first["splits"], second["splits"]);
    assert_ne!(first["balls"][0]["plan"], second["balls"][0]["plan"]);
}

#[test]
fn a_pass_that_began_without_a_base_ends_so() {
    let (mut first, root) = (trial(from_flags("--family rubiks-cube"), 3), tempdir().unwrap());
    first.tuning.tree_cells = None;
    super::stopped_at_last_depth(&mut first, root.path());
    let deeper = trial(from_flags("--family rubiks-cube"), 4);
    let run = deeper.run(&deeper.settings(root.path()), &mut Notes::default()).unwrap();
    let state = state_of(&run);
    assert_eq!(
        [3, 4].map(|depth| state["depths"][depth]["method"]["by_base"] == true),
        [false, true]
    );
    deeper.assert_right(Ok(run), "with two methods");
}

#[test]
fn shares_add_up_and_their_tasks_can_be_recomputed() {
    let (mut rng, root) = (Rng::with_seed(10), tempdir().unwrap());
    for (flags, depth) in
        [("--family pocket-cube", 6), ("--family lrx --size 10 --start 1,1,2,2,3,3,4,5,6,7", 18)]
    {
        let mut trial = trial(from_flags(flags), depth);
        let run = |index| {
            vary(&mut trial, &mut rng);
            trial.identity.symmetry = true;
            let mut settings = trial.settings(&root.path().join(format!("{depth}-{index}")));
            Share::set(&mut settings.identity, Share::new(index, 3));
            trial.run(&settings, &mut Notes::default()).unwrap();
            RunDirectory::open(&settings.dir).unwrap()
        };
        let merged = product::merge(&Vec::from_iter((0..3).map(run))).unwrap();
        let recomputed = product::recompute(&merged, 1.0, 2, 1 << 28, &Stop::new()).unwrap();
        assert!(recomputed.tasks > 2 * merged.layers.len().ilog2() as usize);
        trial.assert_right(Ok(merged), "merged");
    }
}

#[test]
fn a_count_by_a_base_survives_stops_damage_and_ranks() {
    let mut trial = trial(from_flags("--family pocket-cube"), 4);
    trial.tuning.worth_a_file = std::time::Duration::ZERO;
    trial.check_going_deeper();
    trial.check_damage();
    trial.check_ranks();
}
