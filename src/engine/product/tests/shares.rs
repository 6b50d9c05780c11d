//! Shares, their common tables, and their merge.

use std::path::Path;
use std::time::Duration;

use crate::engine::product::{self, MergeError, Product, Share};
use crate::store::RunDirectory;
use fastrand::Rng;
use tempfile::tempdir;

use super::{trial, vary};
use crate::engine::tests::support::{Notes, Trial, state_of};

/// Runs a share in `root/name`; if it is not to `finish`, it is stopped at once.
fn share(trial: &Trial<Product>, root: &Path, part: (u32, u32), finish: bool) -> RunDirectory {
    let mut settings = trial.settings(&root.join(format!("{:x}", fastrand::u64(..))));
    Share::set(&mut settings.identity, Share::new(part.0, part.1));
    if !finish {
        settings.stop.request();
    }
    let result = trial.run(&settings, &mut Notes::default());
    assert_eq!(result.ok().map(|manifest| manifest.layers.len()), finish.then_some(0));
    RunDirectory::open(&settings.dir).unwrap()
}

#[test]
fn shares_add_up_whatever_each_was_run_with() {
    let (mut rng, root) = (Rng::with_seed(6), tempdir().unwrap());
    for (board, depth, count) in [("3x3x3", 10, 3), ("3x4", 14, 7), ("2x3", 25, 2), ("2x2", 3, 1)] {
        let mut trial = trial(board.parse().unwrap(), depth);
        let run = |index| {
            vary(&mut trial, &mut rng);
            trial.identity.symmetry = true;
            share(&trial, root.path(), (index, count), true)
        };
        let shares: Vec<_> = (0..count).rev().map(run).collect();
        trial.assert_right(Ok(product::merge(&shares).unwrap()), "merged");
    }
}

#[test]
fn a_merge_names_the_share_that_is_wrong() {
    let root = tempdir().unwrap();
    let [ours, deeper] = [8, 9].map(|depth| trial("3x3".parse().unwrap(), depth));
    let [first, second] = [0, 1].map(|index| share(&ours, root.path(), (index, 3), true));
    let merge_with = |third: &RunDirectory| {
        let error = product::merge(&[third.clone(), first.clone(), second.clone()]).unwrap_err();
        assert!(error.to_string().contains(third.path().to_str().unwrap()), "{error}");
        error
    };
    let missing = product::merge(&[first.clone(), second.clone()]).unwrap_err();
    assert_eq!(missing.to_string(), "share 2/3 is missing");
    let repeated = share(&ours, root.path(), (1, 3), true);
    assert!(matches!(merge_with(&repeated), MergeError::Repeated { .. }));
    let unfinished = share(&ours, root.path(), (2, 3), false);
    assert!(matches!(merge_with(&unfinished), MergeError::Unfinished { .. }));
    let other_board = trial("2x4".parse().unwrap(), 8);
    for (trial, part) in [(&deeper, (2, 3)), (&ours, (2, 4)), (&other_board, (2, 3))] {
        let foreign = share(trial, root.path(), part, true);
        assert!(matches!(merge_with(&foreign), MergeError::Foreign { .. }));
    }
}

#[test]
fn later_shares_build_no_table_that_an_earlier_one_did() {
    let (mut trial, root) = (trial("3x3x3".parse().unwrap(), 10), tempdir().unwrap());
    (trial.tuning.worth_a_file, trial.tuning.double_check) = (Duration::ZERO, true);
    let run = |index: u32| {
        let mut settings = trial.settings(root.path());
        settings.dir = root.path().join(index.to_string());
        Share::set(&mut settings.identity, Share::new(index, 3));
        trial.run(&settings, &mut Notes::default()).unwrap();
        RunDirectory::open(&settings.dir).unwrap()
    };
    let shares = [0, 1, 2].map(run);
    let written = |run: &RunDirectory| state_of(run.manifest())["tables_written"].as_u64().unwrap();
    let folder = root.path().join("slidecount-tables");
    let files = folder.read_dir().unwrap().flat_map(|dir| dir.unwrap().path().read_dir().unwrap());
    assert_eq!(shares.iter().map(written).sum::<u64>(), files.count() as u64);

    let merged = product::merge(&shares).unwrap();
    assert_eq!(product::double_checked(&merged), 11);
    trial.assert_right(Ok(merged), "merged");
    let freed = product::delete_shared_tables(shares[0].path(), &shares[0].manifest().identity);
    assert!(freed.unwrap() > 0 && !folder.exists());
}
