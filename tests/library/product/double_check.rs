//! The inverse route, and the faults that it must catch.

use std::sync::Arc;

use slidecount::engine::product::{self, Ball, Counter, Table};
use slidecount::job::JobError;
use tempfile::tempdir;

use super::trial;
use crate::tests::support::{Notes, state_of};

/// The fault alone changes a count of the cube, and struck on both routes alike it is caught.
fn check_caught(depth: u32, fault: fn(&mut Counter)) {
    let mut trial = trial("3x3x3".parse().unwrap(), 0);
    trial.depth = Some(depth);
    let run = |trial: &crate::tests::support::Trial<_>| {
        trial.run(&trial.settings(tempdir().unwrap().path()), &mut Notes::default())
    };
    let right = run(&trial).unwrap().terms();
    trial.tuning.tamper = Arc::new(move |ball: &Ball, counter: &mut Counter| {
        if ball.depth == depth {
            fault(counter);
        }
    });
    assert_ne!(run(&trial).unwrap().terms(), right);
    trial.tuning.double_check = true;
    match run(&trial) {
        Err(JobError::Disagreement(text)) => assert!(text.contains("double check"), "{text}"),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_fault_in_the_keys_is_caught() {
    check_caught(12, |counter| counter.key_bits &= !0xffff);
}

#[test]
fn a_fault_in_the_weights_is_caught_with_and_without_symmetry_on_the_second_route() {
    let ignore_symmetric_prefixes = |counter: &mut Counter| {
        let most = counter.weights[1];
        counter.weights.fill(most);
    };
    check_caught(10, ignore_symmetric_prefixes);
    check_caught(14, ignore_symmetric_prefixes);
}

#[test]
fn a_fault_in_either_table_is_caught() {
    fn harmed(table: &Table, harm: fn(&mut [Vec<u8>; 3])) -> Arc<Table> {
        let mut sections = table.sections().map(<[u8]>::to_vec);
        harm(&mut sections);
        Arc::new(Table::Built(sections.map(|bytes| Box::new(bytes) as _)))
    }
    // The last head becomes a copy of the one before.
    check_caught(11, |counter| {
        counter.heads = harmed(&counter.heads, |[rows, ..]| {
            let end = rows.len();
            rows.copy_within(end - 96..end - 48, end - 48);
        });
    });
    // The first tail of each leaf gets another opening.
    check_caught(11, |counter| {
        counter.tails = harmed(&counter.tails, |[_, leaves, records]| {
            for leaf in leaves.chunks(24) {
                let start = u32::from_ne_bytes(leaf[16..20].try_into().unwrap()) as usize;
                bytemuck::cast_slice_mut::<u8, u64>(records)[start] ^= 1 << 56;
            }
        });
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
    let [direct, inverse] = ["depths", "inverse_depths"].map(|route| &state[route][14]);
    assert_ne!(direct["splits"], inverse["splits"]);
    assert_ne!(direct["balls"][0]["plan"], inverse["balls"][0]["plan"]);
    trial.assert_right(Ok(second), "checked later");
}
