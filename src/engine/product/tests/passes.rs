//! Which passes a run does, whatever it did before.

use std::path::Path;

use crate::engine::product::{self, MergeError, Product, Share};
use crate::store::{Manifest, RunDirectory};
use tempfile::tempdir;

use super::{finished, stopped_at_last_depth, trial, unchecked_trial};
use crate::engine::tests::support::{Notes, Trial, state_of};

fn small(depth: u32, tree_cells: Option<usize>) -> Trial<Product> {
    let mut trial = trial("3x3".parse().unwrap(), depth);
    trial.tuning.tree_cells = tree_cells;
    trial
}

/// The last depth and the span of each finished pass of the first route.
fn passes(run: &Manifest) -> Vec<(usize, u64)> {
    let state = state_of(run);
    let done =
        state["depths"].as_array().unwrap().iter().enumerate().filter(|it| it.1["is_done"] == true);
    done.map(|(depth, pass)| (depth, pass["method"]["span"].as_u64().unwrap())).collect()
}

fn run_in(trial: &Trial<Product>, root: &Path, share: Option<Share>) -> RunDirectory {
    let mut settings = trial.settings(root);
    Share::set(&mut settings.identity, share);
    trial.run(&settings, &mut Notes::default()).unwrap();
    RunDirectory::open(&settings.dir).unwrap()
}

#[test]
fn free_moves_make_far_fewer_products() {
    let products = |tree_cells| {
        let mut trial = unchecked_trial("3x3x3".parse().unwrap(), 14);
        trial.tuning.tree_cells = tree_cells;
        let state = state_of(&finished(&trial));
        state["depths"]
            .as_array()
            .unwrap()
            .iter()
            .map(|pass| pass["products"].as_f64().unwrap())
            .sum::<f64>()
    };
    assert!(products(Some(32)) < 0.7 * products(None));
}

#[test]
fn a_run_that_goes_deeper_counts_only_what_it_lacks() {
    let root = tempdir().unwrap();
    let first = passes(run_in(&small(12, Some(32)), root.path(), None).manifest());
    assert_eq!(first, [(0, 1), (1, 1), (2, 1), (3, 1), (5, 2), (8, 3), (12, 4)]);
    let deeper = run_in(&small(13, Some(32)), root.path(), None);
    assert_eq!(passes(deeper.manifest()), [first, vec![(13, 4)]].concat());
    small(13, None).assert_right(Ok(deeper.manifest().clone()), "one deeper");
}

#[test]
fn a_pass_with_the_empty_forest_is_finished_as_it_began() {
    let root = tempdir().unwrap();
    stopped_at_last_depth(&mut small(9, None), root.path());
    let run = run_in(&small(12, Some(32)), root.path(), None);
    assert_eq!(passes(run.manifest())[8..], [(8, 1), (9, 1), (12, 4)]);
    small(12, None).assert_right(Ok(run.manifest().clone()), "with two methods");
}

#[test]
fn shares_add_up_whichever_depths_each_was_given_before() {
    for tree_cells in [Some(32), None] {
        let roots = [(); 2].map(|()| tempdir().unwrap());
        run_in(&small(9, tree_cells), roots[0].path(), Share::new(0, 2));
        // The first share keeps its method.
        let first = run_in(&small(11, Some(32)), roots[0].path(), Share::new(0, 2));
        let second = run_in(&small(11, tree_cells), roots[1].path(), Share::new(1, 2));
        small(11, None).assert_right(Ok(product::merge(&[first, second]).unwrap()), "merged");
    }
}

#[test]
fn shares_of_two_methods_are_never_added() {
    let roots = [(); 2].map(|()| tempdir().unwrap());
    let share = |index: u32, cells| {
        run_in(&small(8, cells), roots[index as usize].path(), Share::new(index, 2))
    };
    let error = product::merge(&[share(0, None), share(1, Some(32))]).unwrap_err();
    assert!(matches!(error, MergeError::OtherTasks { .. }), "{error}");
}
