//! Which positions of any puzzle can be solved, held to a search and to known theorems.

use std::collections::HashSet;

use crate::job::Stop;
use crate::puzzle::{Cell, Graph, Label, Metric, Puzzle, SlidingPuzzle, State};
use crate::solve::Rules;
use fastrand::Rng;

use crate::engine::tests::support::from_flags;

fn verdict(rules: &Rules, labels: &[Label]) -> Option<bool> {
    rules.is_solvable(labels, 1 << 30, &Stop::new())
}

/// The start with its pieces shuffled and turned.
fn shuffled(rules: &Rules, random: &mut Rng) -> Vec<Label> {
    let start = &rules.model().starts()[0].labels;
    let mut labels = Vec::new();
    for set in rules.model().piece_sets() {
        let mut pieces = Vec::from_iter(set.places().map(|place| start[place].to_vec()));
        random.shuffle(&mut pieces);
        pieces.iter_mut().for_each(|sides| sides.rotate_left(random.usize(..set.orientations)));
        labels.extend(pieces.concat());
    }
    labels
}

fn scrambled(rules: &Rules, random: &mut Rng) -> State {
    let step = |state: State, _| {
        let chosen = random.choice(rules.model().moves(state.mode));
        chosen.map_or(state.clone(), |step| step.apply(&state))
    };
    (0..3000).fold(rules.model().starts()[0].clone(), step)
}

/// Compares theory with a whole search, and returns whether theory decided every position.
fn decides_as_a_search_does(puzzle: Puzzle, random: &mut Rng) -> bool {
    let rules = Rules::new(puzzle.clone());
    let mut waiting = rules.model().starts().to_vec();
    let mut seen: HashSet<_> = waiting.iter().map(|state| state.labels.clone()).collect();
    while let Some(state) = waiting.pop() {
        let children = rules.model().moves(state.mode).iter().map(|step| step.apply(&state));
        waiting.extend(children.filter(|child| seen.insert(child.labels.clone())));
    }
    assert!(puzzle.known_total().is_none_or(|total| total == seen.len() as u128), "{puzzle:?}");
    let mut positions = Vec::from_iter(seen.iter().take(30).cloned());
    positions.extend((0..60).map(|_| shuffled(&rules, random)));
    positions.iter().fold(true, |all, labels| {
        let found = verdict(&rules, labels);
        assert!(found.is_none_or(|it| it == seen.contains(labels)), "{puzzle:?} {labels:?}");
        all && found.is_some()
    })
}

#[test]
fn every_position_with_one_blank_is_decided_on_any_graph() {
    let mut random = Rng::with_seed(1);
    for round in 0..300 {
        let cells = random.usize(3..=7);
        let mut edges = Vec::from_iter((1..cells).map(|cell| [random.usize(..cell), cell]));
        for _ in 0..random.usize(..5) {
            let first = random.usize(..cells);
            edges.push([first, (first + random.usize(1..cells)) % cells]);
        }
        let mut start = Vec::from_iter((0..cells).map(|tile| tile.to_string()));
        let changes = [&[][..], &["0", "2"], &["?", "?"], &["?", "?", "?"], &["0", "0"]][round % 5];
        start.iter_mut().zip(changes).for_each(|(name, new)| *name = new.to_string());
        random.shuffle(&mut start);
        let graph = Graph::Edges {
            names: (0..cells).map(|cell| cell.to_string()).collect(),
            edges: edges.iter().map(|edge| edge.map(Cell::at)).collect(),
        };
        let fixed = Vec::from_iter((round % 3 == 0).then(|| Cell::at(random.usize(..cells))));
        if let Ok(puzzle) = SlidingPuzzle::new(graph, start, fixed, Metric::Single) {
            assert!(decides_as_a_search_does(puzzle.into(), &mut random) || round % 5 == 4);
        }
    }
    for flags in
        ["3x3 --fixed 1,1", "2x4 --fixed 0,1 --metric multi", "2x4 --fixed 0,2 --fixed 1,2"]
    {
        assert!(decides_as_a_search_does(from_flags(&format!("--board {flags}")), &mut random));
    }
}

#[test]
fn every_position_of_a_small_group_is_decided() {
    let mut random = Rng::with_seed(2);
    for round in 0..200 {
        let (size, mut flags) = (random.usize(3..=7), Vec::new());
        for _ in 0..random.usize(1..=3) {
            let mut line = Vec::from_iter((0..size).map(|point| point.to_string()));
            let (first, last) = (random.usize(..size / 2), random.usize(size / 2..size));
            random.shuffle(&mut line[first..=last]);
            flags.push(format!("--generator {}", line.join(",")));
        }
        let start = Vec::from_iter((0..size).map(|_| random.u8(1..5).to_string()));
        flags.extend((round % 2 == 0).then(|| format!("--start {}", start.join(","))));
        assert!(decides_as_a_search_does(from_flags(&flags.join(" ")), &mut random));
    }
    for flags in ["pocket-cube --moves U,R", "burnt-pancake --start 1,1:1,2,?"] {
        assert!(decides_as_a_search_does(from_flags(&format!("--family {flags}")), &mut random));
    }
}

#[test]
fn positions_are_decided_however_many_there_are() {
    let mut random = Rng::with_seed(3);
    let numbers = |all: &mut dyn Iterator<Item = usize>| {
        Vec::from_iter(all.map(|number| number.to_string())).join(",")
    };
    let pairs = numbers(&mut (0..64).map(|cell| cell / 2));
    // Each puzzle, and whether a position stays solvable when two pieces are exchanged.
    for (flags, allows_a_swap) in [
        ("--family pancake --size 35", true),
        ("--family burnt-pancake --size 40", true),
        ("--family adjacent-transpositions --size 100", true),
        ("--family topspin --size 41", false),
        (&format!("--family topspin --start {pairs},99"), true),
        ("--board 7x7 --wrap all", true),
        ("--board 8x8 --wrap all", false),
        ("--board hex:7x7", true),
        (&format!("--board 8x8 --start {pairs}"), true),
        ("--board 7x7 --blank 3,3 --fixed 0,1", false),
        ("--board quarter-plane", false),
    ] {
        let rules = Rules::new(from_flags(flags));
        let mut labels = scrambled(&rules, &mut random).labels;
        assert_eq!(verdict(&rules, &labels), Some(true), "{flags}");
        let sides = rules.model().piece_sets()[0].orientations;
        let first = if labels[16..18].contains(&Label::BLANK) { 18 } else { 16 };
        labels[first..first + 2 * sides].rotate_left(sides);
        assert_eq!(verdict(&rules, &labels), Some(allows_a_swap), "{flags}");
    }
}

#[test]
fn theory_keeps_to_its_memory() {
    let rules = Rules::new(from_flags("--family pancake --size 60"));
    let state = scrambled(&rules, &mut Rng::with_seed(4));
    let within = |memory| rules.is_solvable(&state.labels, memory, &Stop::new());
    assert_eq!([within(10_000), within(1_000_000)], [None, Some(true)]);
}
