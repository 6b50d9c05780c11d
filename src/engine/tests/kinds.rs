//! Puzzles beyond plain boxes, on every engine, and against what others have counted.

use std::collections::BTreeSet;
use std::path::Path;

use crate::config::{PuzzleOptions, catalogue};
use crate::engine::bitmap::Bitmap;
use crate::engine::frontier::Frontier;
use crate::engine::product::Product;
use crate::engine::{EngineKind, reference};
use crate::puzzle::{Cell, Graph, Metric, Names, Puzzle, SlidingPuzzle};
use fastrand::Rng;
use serde_json::Value;

use super::support::{Trial, from_flags, shared_data};

/// The first depth with more than `positions` within it, or else one past the radius.
fn depth_within(puzzle: &Puzzle, positions: u64) -> u32 {
    let (model, mut within) = (puzzle.model(false), 0);
    let is_short = |size: &u64| {
        within += size;
        *size > 0 && within <= positions
    };
    reference::search(&model).map(|layer| layer.total()).take_while(is_short).count() as u32
}

/// Every engine that takes the puzzle agrees with the reference engine, which uses no symmetry.
fn check_engines(puzzle: &Puzzle, positions: u64, variant: usize) {
    let (model, depth) = (puzzle.model(false), Some(depth_within(puzzle, positions)));
    let mut frontier = Trial::<Frontier>::new(EngineKind::Frontier, puzzle.clone(), depth);
    frontier.tuning.vectors = variant.is_multiple_of(2);
    frontier.check_counts();
    if crate::puzzle::pieces::Pieces::new(&model).arrangement_count() < 2e7 {
        let mut trial = Trial::<Bitmap>::new(EngineKind::Bitmap, puzzle.clone(), depth);
        trial.tuning.outer_tiles =
            [None, Some(1), Some(3)][variant % 3].filter(|_| model.slot_count() < 10);
        trial.check_counts();
    }
    if model.total().is_some_and(|total| total < 20_000_000) {
        let mut trial = Trial::<Bitmap>::new(EngineKind::Bitmap, puzzle.clone(), depth);
        trial.tuning.by_rank = Some(true);
        trial.tuning.outer_tiles =
            [None, Some(1), Some(2)][variant % 3].filter(|_| model.total() < Some(50_000));
        trial.check_counts();
    }
    if let Some(renumbered) = puzzle.renumbered() {
        assert_eq!(reference::layers(&renumbered, depth), reference::layers(puzzle, depth));
    }
    if (model.has_distinct_labels() || model.blank().is_none() && model.mode_count() == 1)
        && model.forbidden().is_empty()
    {
        let mut trial = Trial::<Product>::new(EngineKind::Product, puzzle.clone(), depth);
        trial.tuning.double_check = true;
        trial.check_counts();
    }
}

fn on_graph(edges: &[[usize; 2]], start: Option<Vec<String>>) -> Puzzle {
    let cells = edges.iter().flatten().max().unwrap() + 1;
    let names = (0..cells).map(|cell| cell.to_string()).collect();
    let graph =
        Graph::Edges { names, edges: edges.iter().map(|edge| edge.map(Cell::at)).collect() };
    let start = start.unwrap_or_else(|| SlidingPuzzle::ordered_start(cells, Cell(0)));
    SlidingPuzzle::new(graph, start, Vec::new(), Metric::Single).unwrap().into()
}

/// A 2-connected graph: a cycle, and paths between cells that are already there.
fn random_graph(rng: &mut Rng, cells: usize) -> Vec<[usize; 2]> {
    let mut used = rng.usize(3..=cells);
    let mut edges: Vec<_> = (0..used).map(|cell| [cell, (cell + 1) % used]).collect();
    while used < cells || rng.u8(..3) == 0 {
        let (first, inner) = (rng.usize(..used), rng.usize(..=cells - used));
        let last = (first + rng.usize(1..used)) % used;
        let path: Vec<_> = [first].into_iter().chain(used..used + inner).chain([last]).collect();
        edges.extend(path.windows(2).map(|pair| [pair[0], pair[1]]));
        used += inner;
    }
    edges
}

fn random_start(rng: &mut Rng, cells: usize) -> Vec<String> {
    let (labels, blanks) = (rng.usize(1..=3 * cells), rng.usize(..3));
    let label = |cell| match cell {
        _ if cell < blanks => "0".to_owned(),
        _ if cell < 3 && blanks == 0 => "?".to_owned(),
        _ => rng.usize(1..=labels).to_string(),
    };
    let mut start: Vec<_> = (0..cells).map(label).collect();
    rng.shuffle(&mut start);
    start
}

fn total(puzzle: &Puzzle) -> u128 {
    reference::layers(puzzle, None).iter().map(|layer| u128::from(layer.total())).sum()
}

#[test]
fn wilsons_theorem_gives_the_total_on_every_2_connected_graph() {
    let mut rng = Rng::with_seed(1);
    for round in 0..120 {
        let cells = rng.usize(3..=7);
        let start = (round % 2 == 1).then(|| random_start(&mut rng, cells));
        let puzzle = on_graph(&random_graph(&mut rng, cells), start);
        assert!(round % 2 == 1 || puzzle.known_total().is_some(), "{puzzle:?}");
        assert!(puzzle.known_total().is_none_or(|known| known == total(&puzzle)), "{puzzle:?}");
    }
    let theta_0 = on_graph(&[[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 0], [0, 6], [6, 3]], None);
    assert_eq!((theta_0.known_total(), total(&theta_0)), (Some(840), 840));
    assert_eq!(from_flags("--board 3x3 --fixed 1,1").known_total(), Some(56));
    assert_eq!(from_flags("--board 4x4").known_total(), Some(10_461_394_944_000));
    assert_eq!(
        ["1x5", "plane", "8x8"].map(|it| it.parse::<Puzzle>().unwrap().known_total()),
        [None; 3]
    );
}

#[test]
fn the_engines_agree_on_random_graphs_and_starts() {
    let mut rng = Rng::with_seed(2);
    for round in 0..40 {
        let cells = rng.usize(3..=[8, 9, 22][round % 3]);
        let mut edges = random_graph(&mut rng, cells);
        let cells = cells + usize::from(round % 5 == 0);
        edges.push([0, cells - 1]);
        let start = (round % 4 > 0).then(|| random_start(&mut rng, cells));
        check_engines(&on_graph(&edges, start), 1500, round / 3);
    }
}

#[test]
fn the_engines_agree_on_random_generators() {
    let mut rng = Rng::with_seed(3);
    for round in 0..30 {
        let size = rng.usize(2..=[7, 9, 24][round % 3]);
        let mut flags = Vec::new();
        for _ in 0..rng.usize(1..=3) {
            let mut line: Vec<_> = (0..size).map(|point| point.to_string()).collect();
            rng.shuffle(&mut line[rng.clone().usize(..size - 1)..]);
            flags.push(format!("--generator {}", line.join(",")));
        }
        flags.extend(rng.bool().then(|| "--directed".into()));
        flags.extend(
            (round % 4 == 0).then(|| format!("--start {}", random_start(&mut rng, size).join(","))),
        );
        let puzzle = from_flags(&flags.join(" "));
        check_engines(&puzzle, 1500, round / 3);
        assert!(
            size > 7 || puzzle.known_total().is_none_or(|known| known == total(&puzzle)),
            "{flags:?}"
        );
    }
}

/// Some rearrangements of `labels`, as flags. They may be turns or the mirror image, which have symmetry.
fn several_starts(rng: &mut Rng, mut labels: Vec<String>) -> Vec<String> {
    let kind = rng.u8(..3);
    let next = |_| {
        match kind {
            0 => labels.rotate_left(1),
            1 => labels.reverse(),
            _ => rng.shuffle(&mut labels),
        }
        format!("--start {}", labels.join(","))
    };
    (0..[2, 3, 6][kind as usize]).map(next).collect()
}

#[test]
fn the_engines_agree_on_several_starts() {
    let mut rng = Rng::with_seed(4);
    let puzzles = [
        ("--board 2x3", 6),
        ("--board 2x3 --metric multi", 6),
        ("--board 2x2", 4),
        ("--board 1x5", 5),
        ("--board 2x3 --wrap 1", 6),
        ("--board triangle:3", 6),
        ("--family lrx", 6),
        ("--family lx", 5),
        ("--family burnt-pancake", 4),
        ("--generator (1,2,3),(3,4,5),(4,5,6)", 6),
        ("--generator (1,2,3,4,5,6),(1,6)(2,5)(3,4)", 6),
    ];
    for round in 0..6 * puzzles.len() {
        let (flags, size) = puzzles[round % puzzles.len()];
        let labels = match round % 2 {
            0 => (0..size).map(|label| label.to_string()).collect(),
            _ => random_start(&mut rng, size),
        };
        let starts = several_starts(&mut rng, labels);
        let puzzle = from_flags(&format!("{flags} {}", starts.join(" ")));
        let alone = |start| from_flags(&format!("{flags} {start}"));
        let positions = |start| {
            let (puzzle, names) = (alone(start), Names::new(&alone(start)));
            Vec::from_iter(puzzle.model(false).starts().iter().map(|it| names.write(&it.labels)))
        };
        let layer_0 = BTreeSet::from_iter(starts.iter().flat_map(positions));
        assert_eq!(reference::layers(&puzzle, Some(0))[0].total(), layer_0.len() as u64);
        check_engines(&puzzle, 1500, round / 2);
        assert!(puzzle.known_total().is_none_or(|known| known == total(&puzzle)), "{puzzle:?}");
        let stored = serde_json::to_string(&puzzle).unwrap();
        assert_eq!(serde_json::from_str::<Puzzle>(&stored).unwrap(), puzzle);
    }
}

#[test]
fn the_engines_agree_on_symmetric_puzzles_whose_symmetries_are_found() {
    for (variant, (flags, symmetries)) in [
        ("--board 4x4 --wrap all", 24),
        ("--board 3x3 --wrap all --metric multi", 8),
        ("--board 3x5 --wrap 1 --fixed 1,0", 2),
        ("--board 4x4 --metric multi", 2),
        ("--board hex:3x3 --blank 1,1", 4),
        ("--board triangle:4 --metric multi", 2),
        ("--board 3x3 --start 0,1,2,3,4,5,6,7,0", 4),
        ("--board 3x3 --start 1,2,3,?,?,?,?,?,? --metric multi", 2),
        ("--board 3x3 --start ?,?,?,?,1,?,?,?,?", 8),
        ("--board 5x5x5", 6),
        ("--board 16x16", 2),
        ("--board octant", 6),
        ("--board space", 48),
        ("--family lrx --size 9", 2),
        ("--family lx --size 20", 1),
        ("--family burnt-pancake --size 6", 1),
        ("--family signed-reversals --size 9", 2),
        ("--family star-transpositions --size 6", 120),
        ("--family pancake --size 1", 1),
        ("--family pocket-cube", 6),
        ("--family pyraminx", 24),
        ("--family rubiks-cube", 48),
        ("--family rubiks-cube --moves U,R --metric quarter", 4),
    ]
    .into_iter()
    .enumerate()
    {
        let puzzle = from_flags(flags);
        assert_eq!(puzzle.model(true).symmetries().order(), symmetries, "{flags}");
        check_engines(&puzzle, 3000, variant);
    }
}

#[test]
fn other_puzzles_survive_stops_and_ranks() {
    for flags in ["--family lx --size 6", "--board 2x3 --start 1,2,?,?,?,?"] {
        let mut bitmap = Trial::<Bitmap>::new(EngineKind::Bitmap, from_flags(flags), Some(4));
        bitmap.tuning.outer_tiles = Some(0);
        bitmap.check_going_deeper();
        bitmap.check_ranks();
        let frontier = Trial::<Frontier>::new(EngineKind::Frontier, from_flags(flags), Some(3));
        frontier.check_going_deeper();
        frontier.check_ranks();
    }
}

/// The Mathieu group on 11 points, which has 7,920 of their 39,916,800 orders.
const M11: &str = "--generator (1,2,3,4,5,6,7,8,9,10,11) --generator (3,7,11,8)(4,10,5,6)";

#[test]
fn a_small_group_on_many_pieces_survives_stops_and_ranks() {
    let mut trial = Trial::<Bitmap>::new(EngineKind::Bitmap, from_flags(M11), None);
    trial.tuning.outer_tiles = Some(1);
    trial.check_going_deeper();
    trial.check_ranks();
}

#[test]
fn the_petersen_graph_has_diameter_27_with_90_antipodes() {
    let edges: Vec<_> = (0..5)
        .flat_map(|at| [[at, (at + 1) % 5], [at, at + 5], [at + 5, (at + 2) % 5 + 5]])
        .collect();
    let terms = crate::count(&on_graph(&edges, None), None).unwrap();
    assert_eq!(terms[27..], [90]);
}

#[test]
fn schreier_sims_gives_the_orders_of_known_groups() {
    assert_eq!(from_flags("--family rubiks-cube").known_total(), Some(43_252_003_274_489_856_000));
    assert_eq!(from_flags(M11).known_total(), Some(7920));
    assert_eq!(from_flags("--family lrx --size 256").known_total(), None);
}

#[test]
fn the_small_cubes_have_their_published_tables() {
    for name in ["A079761", "A079762", "A079744", "A079745"] {
        let entry = catalogue::find(name).unwrap();
        assert_eq!(
            crate::count(&entry.puzzle, None).unwrap(),
            entry.config.known.terms(),
            "{name}"
        );
    }
}

fn tables(file: &str) -> Vec<(String, Vec<u64>)> {
    let all: Value = serde_json::from_str(&shared_data(file)).unwrap();
    let terms = |(name, terms): (&String, &Value)| {
        (name.clone(), serde_json::from_value(terms.clone()).unwrap())
    };
    all.as_object().unwrap().iter().map(terms).collect()
}

/// Compares the layers that have a few thousand positions in all with a frontier run's.
fn check_first_terms(name: &str, puzzle: Puzzle, terms: &[u64]) {
    let depth =
        (1..terms.len()).take_while(|&depth| terms[..=depth].iter().sum::<u64>() < 4000).count();
    let layers = reference::layers(&puzzle, Some(depth as u32));
    assert_eq!(Vec::from_iter(layers.iter().map(|layer| layer.total())), terms[..=depth], "{name}");
    Trial::<Frontier>::new(EngineKind::Frontier, puzzle, Some(depth as u32)).check_counts();
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_sample_files_of_twsearch_give_its_counts() {
    for (name, mut terms) in tables("tws/counts.json") {
        // twsearch reduces by symmetry as if this file had no `Illegal`. These are its terms with `--nosymmetry`.
        if name == "symm/tezze.tws" {
            terms = vec![1, 8, 28, 100, 326, 1046, 3214, 9350, 26824];
        }
        let tws =
            Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/tws").join(&name));
        check_first_terms(
            &name,
            PuzzleOptions { tws, ..Default::default() }.build().unwrap(),
            &terms,
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_families_grow_as_in_cayleypy() {
    for (name, terms) in tables("group-growth.json") {
        if let Some((family, size @ ("4" | "9"))) = name.split_once(' ') {
            check_first_terms(
                &name,
                from_flags(&format!("--family {family} --size {size}")),
                &terms,
            );
        }
    }
}
