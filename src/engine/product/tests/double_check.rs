//! The second route, and the faults that it must catch.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use crate::engine::product::{self, Ball, Counter, Options, Shortcut, Table};
use crate::job::JobError;
use tempfile::tempdir;

use super::{finished, trial, unchecked_trial};
use crate::engine::tests::support::{Notes, from_flags, state_of};

/// A board without symmetry, where no uneven sum over an orbit gives a fault away.
const UNEVEN: &str = "2x3x4";

/// The fault alone changes a count, and struck on both routes alike it is caught.
fn check_caught_with(board: &str, depth: u32, plant: impl FnOnce(&mut Options)) {
    let mut trial = unchecked_trial(board.parse().unwrap(), depth);
    let run = |trial: &crate::engine::tests::support::Trial<_>| {
        trial.run(&trial.settings(tempdir().unwrap().path()), &mut Notes::default())
    };
    let right = run(&trial).unwrap().terms();
    plant(&mut trial.tuning);
    // The fault must pass the first route's own checks, or the second route is not what catches it.
    assert_ne!(run(&trial).unwrap().terms(), right);
    trial.tuning.double_check = true;
    match run(&trial) {
        Err(JobError::Disagreement(text)) => assert!(text.contains("double check"), "{text}"),
        other => panic!("{other:?}"),
    }
}

fn check_caught(board: &str, depth: u32, fault: fn(&mut Counter)) {
    check_caught_with(board, depth, |options| {
        options.tamper = Arc::new(move |ball: &Ball, counter: &mut Counter| {
            if ball.pass.depth == depth {
                fault(counter);
            }
        });
    });
}

fn harmed(table: &Table, harm: fn(&mut [Vec<u8>; 4])) -> Arc<Table> {
    let mut sections = table.sections().map(<[u8]>::to_vec);
    harm(&mut sections);
    Arc::new(Table::Built(sections.map(|bytes| Box::new(bytes) as _)))
}

/// Harms the records of each leaf.
fn harm_leaves([_, _, leaves, records]: &mut [Vec<u8>; 4], harm: fn(&mut [u64])) {
    for leaf in bytemuck::cast_slice::<_, Shortcut>(leaves) {
        harm(&mut bytemuck::cast_slice_mut(records)[leaf.start as usize..leaf.end as usize]);
    }
}

#[test]
fn a_fault_in_the_keys_is_caught() {
    check_caught(UNEVEN, 12, |counter| {
        counter.tails = harmed(&counter.tails, |sections| {
            harm_leaves(sections, |records| records.iter_mut().for_each(|it| *it &= !0xff_ffff));
        });
    });
}

#[test]
fn a_fault_in_a_mask_is_caught() {
    // A path with one move to spare reaches nothing, or as far as one with three.
    check_caught("3x3x3", 12, |counter| {
        counter.masks.chunks_exact_mut(8).for_each(|masks| masks[1] = 0)
    });
    check_caught("3x3x3", 12, |counter| {
        counter.masks.chunks_exact_mut(8).for_each(|masks| masks[1] = masks[3])
    });
}

#[test]
fn a_fault_in_the_forest_is_caught() {
    // The ways from the root to the farthest cells move two tiles to each other's places.
    check_caught_with(UNEVEN, 12, |options| {
        options.tamper_with_ball = |ball| {
            let cells = ball
                .origins
                .cells
                .iter_mut()
                .filter(|cell| ball.pass.depth == 12 && cell.changes.len() == 2);
            for cell in cells {
                let [first, second] = [0, 1].map(|index| cell.changes[index].1);
                (cell.changes[0].1, cell.changes[1].1) = (second, first);
            }
        };
    });
}

#[test]
fn the_routes_have_no_tree_and_no_bucket_in_common() {
    for (board, depth) in [
        ("3x3x3", 12),
        ("3x3x3 --blank 1,1,1", 10),
        ("3x3x3 --blank 0,1,1", 10),
        ("3x3x3 --blank 0,0,1", 10),
        ("4x5 --wrap all", 10),
        ("5x5 --blank 2,2", 12),
        ("5x5", 14),
        ("4x6", 14),
        ("2x9", 14),
        ("quarter-plane", 12),
    ] {
        let mut trial = unchecked_trial(from_flags(&format!("--board {board}")), depth);
        let seen = Arc::new(Mutex::new(Vec::new()));
        let by_tamper = seen.clone();
        trial.tuning.double_check = true;
        trial.tuning.tamper = Arc::new(move |ball: &Ball, counter: &mut Counter| {
            let (region, order, origins) =
                (&ball.region, &counter.tasks.order, &ball.origins.cells);
            let (cell, mode) = (
                |slot: u8| region.roles[usize::from(slot)],
                |vertex: u16| region.modes[usize::from(vertex)],
            );
            let edges = origins
                .iter()
                .flat_map(|it| &it.changes)
                .map(|&(a, b)| BTreeSet::from([cell(a), cell(b)]));
            let ends =
                (BTreeSet::from_iter(origins.iter().map(|it| mode(it.vertex))), mode(ball.end));
            // The paths from the start to the start are the inverses of each other.
            let is_own_inverse = ends.0 == BTreeSet::from([ends.1]);
            let tree = (!is_own_inverse).then(|| (BTreeSet::from_iter(edges), ends));
            let fixed = order[..order.len() - region.free_cells].iter().map(|&slot| cell(slot));
            let buckets = (BTreeSet::from_iter(fixed), mode(ball.end));
            by_tamper
                .lock()
                .unwrap()
                .extend((ball.pass.depth == depth).then_some((ball.route, tree, buckets)));
        });
        finished(&trial);
        let seen = seen.lock().unwrap();
        let (first, second): (Vec<_>, Vec<_>) = seen.iter().partition(|ball| ball.0 == seen[0].0);
        assert!(!second.is_empty(), "{board}");
        for (own, other) in
            first.iter().flat_map(|own| second.iter().map(move |other| (own, other)))
        {
            assert!(own.1 != other.1 || own.1.is_none(), "{board}");
            assert!(own.2 != other.2 || own.2.0.is_empty(), "{board}");
        }
    }
}

#[test]
fn a_fault_in_the_weights_is_caught_with_and_without_symmetry_on_the_second_route() {
    let ignore_symmetric_prefixes = |counter: &mut Counter| {
        let most = counter.weights[1];
        counter.weights.fill(most);
    };
    check_caught("3x3x3", 10, ignore_symmetric_prefixes);
    check_caught("3x3x3", 14, ignore_symmetric_prefixes);
}

#[test]
fn a_fault_in_either_table_is_caught() {
    // Each tenth head allows no opening.
    check_caught(UNEVEN, 11, |counter| {
        counter.heads = harmed(&counter.heads, |[rows, ..]| {
            rows.chunks_mut(480).for_each(|ten| ten[32..47].fill(0))
        });
    });
    // The first tail of each leaf gets another opening.
    check_caught(UNEVEN, 11, |counter| {
        counter.tails =
            harmed(&counter.tails, |sections| harm_leaves(sections, |it| it[0] ^= 1 << 56));
    });
}

#[test]
fn a_finished_run_is_checked_later_without_counting_its_first_route_again() {
    let (mut trial, root) = (trial("3x4".parse().unwrap(), 14), tempdir().unwrap());
    let first = trial.run(&trial.settings(root.path()), &mut Notes::default()).unwrap();
    assert_eq!(product::double_checked(&first), 0);
    trial.tuning.double_check = true;
    let second = trial.run(&trial.settings(root.path()), &mut Notes::default()).unwrap();
    assert_eq!(product::double_checked(&second), 15);
    let [first_state, state] = [&first, &second].map(state_of);
    assert_eq!(state["depths"], first_state["depths"]);
    let [first_pass, second_pass] = ["depths", "inverse_depths"].map(|route| &state[route][14]);
    assert_ne!(first_pass["splits"], second_pass["splits"]);
    assert_ne!(first_pass["balls"][0]["plan"], second_pass["balls"][0]["plan"]);
    trial.assert_right(Ok(second), "checked later");
}
