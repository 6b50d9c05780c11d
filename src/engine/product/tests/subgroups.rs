//! Permutation puzzles whose free moves make a subgroup.

use crate::puzzle::Puzzle;
use fastrand::Rng;

use super::{check_every_tuning, finished, unchecked_trial};
use crate::engine::tests::support::{depth_within, from_flags, state_of};

/// A puzzle of `size` pieces, with its rotations by each of `steps` places, and some `other` moves.
fn ring(size: usize, steps: &[usize], other: &str) -> Puzzle {
    let rotation = |step: &usize| {
        let images: Vec<_> =
            (0..size).map(|place| ((place + step) % size + 1).to_string()).collect();
        format!("--generator {} ", images.join(","))
    };
    from_flags(&(steps.iter().map(rotation).collect::<String>() + other))
}

#[test]
fn cosets_have_the_counts_of_the_reference_under_every_tuning() {
    let mut rng = Rng::with_seed(11);
    for (puzzle, members) in [
        // All moves are odd where the size is even.
        (from_flags("--family lrx --size 8"), 8),
        (from_flags("--family lrx --size 9"), 9),
        (from_flags("--family lrx --size 21"), 21),
        (from_flags("--family lrx --size 32"), 32),
        (from_flags("--family lrx --size 33"), 1),
        (ring(20, &[1], "--generator (1,4)(2,3)"), 20),
        // No symmetry.
        (ring(12, &[1], "--generator (1,2,4,7)"), 12),
        (ring(18, &[1, 3], "--generator (1,2)"), 18),
        // The members lead to only some of the places.
        (ring(18, &[3], "--generator (1,2) --generator (2,3) --generator (3,4)"), 6),
    ] {
        let depth = depth_within(&puzzle, 20_000).min(30);
        let state = state_of(&finished(&unchecked_trial(puzzle.clone(), 6)));
        assert_eq!(state["depths"][6]["method"]["tree_cells"], members);
        check_every_tuning(puzzle, depth, &mut rng);
    }
}

#[test]
fn cosets_halve_the_products_and_the_second_route_has_none() {
    let mut trial = unchecked_trial(from_flags("--family lrx --size 20"), 22);
    trial.tuning.double_check = true;
    let state = state_of(&finished(&trial));
    let [first, second] = ["depths", "inverse_depths"].map(|route| &state[route][22]);
    assert!(2 * first["products"].as_u64().unwrap() < second["products"].as_u64().unwrap());
}
