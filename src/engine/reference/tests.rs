//! The reference engine, which the other engines' tests rely on.

use std::collections::BTreeSet;

use crate::engine::EngineKind;
use crate::engine::reference::{self, Reference};
use crate::puzzle::{Label, Layer, Metric, Mode, Model, Move, Puzzle, Slot, State};
use fastrand::Rng;

use crate::engine::tests::support::{Trial, puzzle};

fn terms(puzzle: &Puzzle, depth: Option<u32>) -> Vec<u64> {
    reference::layers(puzzle, depth).iter().map(Layer::total).collect()
}

#[test]
fn small_spaces_have_their_known_sizes() {
    let cases = [
        (puzzle("1x5", "0,0", &[], Metric::Single), 5, 4),
        (puzzle("2x3", "0,0", &[], Metric::Single), 360, 21),
        (puzzle("2x3", "0,0", &[], Metric::Multi), 360, 20),
        (puzzle("3x3", "0,0", &["1,1"], Metric::Single), 56, 28),
    ];
    for (puzzle, positions, radius) in cases {
        let terms = terms(&puzzle, None);
        assert_eq!((terms.iter().sum(), terms.len() - 1), (positions, radius), "{puzzle}");
    }
}

/// The move that takes a state s to `s'[i] = s[sources[i]]`.
fn generator(sources: &[u16], to: u16) -> Move {
    let changes = (0..).zip(sources).filter(|&(slot, &source)| slot != source);
    Move {
        to: Mode(to),
        changes: changes.map(|(slot, &source)| (Slot(slot), Slot(source))).collect(),
    }
}

fn state(labels: impl IntoIterator<Item = u16>) -> State {
    State { mode: Mode(0), labels: labels.into_iter().map(Label).collect() }
}

fn all_layers(model: &Model) -> Vec<Layer> {
    reference::search(model).take_while(|layer| !layer.is_empty()).collect()
}

#[test]
fn cayley_graphs_have_their_known_layers() {
    let terms = |start, generators: &[&[u16]]| {
        let moves = generators.iter().map(|sources| generator(sources, 0)).collect();
        all_layers(&Model::new(vec![start], vec![moves]))
            .iter()
            .map(Layer::total)
            .collect::<Vec<_>>()
    };
    // Swaps of neighbours count inversions: the Mahonian numbers, and a Gaussian binomial.
    let swaps: [&[u16]; 3] = [&[1, 0, 2, 3], &[0, 2, 1, 3], &[0, 1, 3, 2]];
    assert_eq!(terms(state(0..4), &swaps), [1, 3, 5, 6, 5, 3, 1]);
    assert_eq!(terms(state([0, 0, 1, 1]), &swaps), [1, 1, 2, 1, 1]);
    // A rotation without its inverse leads back into layer 0.
    assert_eq!(terms(state(0..5), &[&[1, 2, 3, 4, 0]]), [1; 5]);
}

#[test]
fn any_model_has_the_layers_of_a_search_on_whole_states() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..60 {
        let modes = rng.u16(1..=3);
        let random_move = |rng: &mut Rng| {
            let mut sources = [0, 1, 2, 3, 4];
            rng.shuffle(&mut sources);
            generator(&sources, rng.u16(..modes))
        };
        let moves = (0..modes).map(|_| (0..rng.u8(..4)).map(|_| random_move(&mut rng)).collect());
        let moves = moves.collect();
        let starts = (0..rng.u8(1..=3)).map(|_| state((0..5).map(|_| rng.u16(..4)))).collect();
        let model = Model::new(starts, moves);

        let (mut seen, mut expected) = (BTreeSet::new(), Vec::new());
        let mut layer = model.starts().to_vec();
        loop {
            layer.retain(|state| seen.insert(state.clone()));
            if layer.is_empty() {
                break;
            }
            let count = |mode| layer.iter().filter(|state| state.mode == mode).count() as u64;
            expected.push(Layer::from(model.modes().map(count).collect::<Vec<_>>()));
            let moved =
                layer.iter().flat_map(|at| model.moves(at.mode).iter().map(|it| it.apply(at)));
            layer = moved.collect();
        }
        assert_eq!(all_layers(&model), expected, "{model:?}");
    }
}

#[test]
fn a_count_ends_in_slices_of_under_a_quarter_of_a_layer() {
    let mut trial =
        Trial::<Reference>::new(EngineKind::Reference, "plane".parse().unwrap(), Some(7));
    trial.threads = 8;
    trial.check_time_slices();
}

#[test]
fn it_survives_what_every_engine_must() {
    let trial = Trial::<Reference>::new(EngineKind::Reference, "2x3".parse().unwrap(), Some(2));
    Trial::<Reference>::new(EngineKind::Reference, "2x3".parse().unwrap(), None).check_counts();
    trial.check_going_deeper();
    trial.check_stop_at_every_write();
    trial.check_power_cut_at_every_write();
    trial.check_full_disk_at_every_write();
    trial.check_damage();
    trial.check_ranks();
}
