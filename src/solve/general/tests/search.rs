//! Lengths, counts and bounds, held to a breadth-first search on puzzles of every kind.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::ops::ControlFlow::Continue;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use itertools::Itertools;

use crate::engine::reference_layers;
use crate::engine::tests::support::from_flags;
use crate::job::Stop;
use crate::puzzle::{Puzzle, State};
use crate::solve::general::bounds::Bounds;
use crate::solve::general::graph::Graph;
use crate::solve::general::meeting::{Meeting, Turn};
use crate::solve::general::paths::Paths;
use crate::solve::general::sizes::Sizes;
use crate::solve::general::tables::{Builder, Tables};
use crate::solve::{Direction, Event, Options, Problem, Rules, SolveError, Solver, TablePolicy};

/// The plain search ends with the layer that passes this many positions.
const MOST_POSITIONS: usize = 20_000;

/// Some positions, each with its distance from the starts and its number of shortest paths.
fn plain_search(rules: &Rules) -> HashMap<State, (usize, u128)> {
    let mut layer = rules.model().starts().to_vec();
    let mut seen: HashMap<_, _> = layer.iter().map(|start| (start.clone(), (0, 1))).collect();
    while !layer.is_empty() && seen.len() < MOST_POSITIONS {
        for parent in std::mem::take(&mut layer) {
            let (depth, paths) = seen[&parent];
            let children = rules.model().moves(parent.mode).iter().map(|step| step.apply(&parent));
            for child in children.filter(|child| rules.is_legal(&child.labels)) {
                layer.extend((!seen.contains_key(&child)).then(|| child.clone()));
                let entry = seen.entry(child).or_insert((depth + 1, 0));
                entry.1 += if entry.0 == depth + 1 { paths } else { 0 };
            }
        }
    }
    seen
}

/// Two sets, with orientations and identical pieces. Piece 1 may not enter place 3, and so never gets past it.
fn with_illegal_place() -> Puzzle {
    let dir = tempfile::tempdir().unwrap();
    let text = "Set A 5 2\nSet B 3 1\nSolved\nA\n1 2 3 4 4\nEnd\nIllegal A 3 1\n\
                Move P\nA\n2 1 4 3 5\n1 1 0 0 0\nB\n2 1 3\nEnd\n\
                Move Q\nA\n1 3 2 5 4\nB\n1 3 2\nEnd\n\
                Move S\nA\n1 2 3 5 4\n1 0 0 0 0\nEnd\n";
    fs::write(dir.path().join("illegal.tws"), text).unwrap();
    Puzzle::from_file(&dir.path().join("illegal.tws")).unwrap()
}

fn puzzles(random: &mut Rng) -> Vec<Puzzle> {
    let named = [
        "--family lrx --size 8",
        "--family lx --size 8",
        "--family pancake --size 9",
        "--family burnt-pancake --size 6",
        "--family block-transpositions --size 7",
        "--family adjacent-transpositions --size 7",
        "--family topspin --size 9",
        "--family lrx --start 1,1,2,2,3,3,4,4 --start 4,4,3,3,2,2,1,1",
        "--family rubiks-square --size 3",
        "--family pyraminx",
        "--family rubiks-cube --moves U2,R2,F2",
        "--family rubiks-cube --moves U,R --metric quarter",
        "--board 3x3 --wrap all --metric multi",
        "--board 3x3 --fixed 1,1",
        "--board 3x4 --fixed 0,1 --blank 1,1",
        "--board hex:3x3",
        "--board 3x3 --start 0,0,1,2,3,4,5,6,7 --metric multi",
        "--board 3x4 --start 0,1,1,1,2,2,2,3,3,?,?,?",
        "--board quarter-plane",
    ];
    let mut all = Vec::from_iter(named.map(from_flags));
    for round in 0..16 {
        let size = random.usize(5..=8);
        let mut generator = |_| {
            let mut line = Vec::from_iter(0..size);
            random.shuffle(&mut line[round % 2..]);
            format!("--generator {}", line.iter().join(","))
        };
        let mut flags = Vec::from_iter((0..2 + round % 2).map(&mut generator));
        flags.extend((round % 4 >= 2).then(|| "--directed".into()));
        flags.extend(
            (round >= 8)
                .then(|| format!("--start {}", (0..size).map(|_| random.u8(1..6)).join(","))),
        );
        all.push(from_flags(&flags.join(" ")));
    }
    all.push(with_illegal_place());
    all
}

/// The deepest position of a search, and a few others.
fn chosen(seen: &HashMap<State, (usize, u128)>, random: &mut Rng) -> Vec<(State, (usize, u128))> {
    let all = seen
        .iter()
        .map(|(state, &found)| (state.clone(), found))
        .sorted_by_key(|it| (it.1, it.0.clone()));
    let all = all.collect_vec();
    [0, all.len() - 1]
        .into_iter()
        .chain((0..4).map(|_| random.usize(..all.len())))
        .map(|at| all[at].clone())
        .collect()
}

#[test]
fn lengths_and_counts_are_those_of_the_layers_with_any_tables() {
    let (mut random, stop) = (Rng::with_seed(1), Stop::new());
    for puzzle in puzzles(&mut random) {
        let rules = Arc::new(Rules::new(puzzle.clone()));
        let seen = plain_search(&rules);
        let sizes = seen.values().counts_by(|&(depth, _)| depth);
        for (depth, layer) in
            reference_layers(&puzzle, Some(sizes.len() as u32 - 1)).iter().enumerate()
        {
            assert_eq!(layer.total(), sizes[&depth] as u64, "{puzzle}");
        }
        let positions = chosen(&seen, &mut random);
        for (tables, memory) in [
            (TablePolicy::None, 1 << 28),
            (TablePolicy::Auto, 1 << 28),
            (TablePolicy::Auto, 1 << 17),
            (TablePolicy::Small, 1 << 19),
        ] {
            let mut solver = Solver::without_cache(Options {
                tables,
                memory: Some(memory),
                ..Options::default()
            });
            for (state, expected @ (length, paths)) in positions.clone() {
                let problem = Problem::from_start(&rules, state.labels);
                assert_eq!(
                    solver.count(&problem, &stop, &|_| {}).unwrap(),
                    expected,
                    "{problem:?}, {tables:?}"
                );
                if paths <= 500 {
                    let mut all = HashSet::new();
                    let visit = &mut |solution: crate::solve::Solution| {
                        assert_eq!(solution.length(), length, "{problem:?}");
                        assert!(
                            all.insert(solution.frames(Default::default()).join("")),
                            "{problem:?}"
                        );
                        Continue(())
                    };
                    solver.solve_all::<()>(&problem, &stop, &|_| {}, visit).unwrap();
                    assert_eq!(all.len() as u128, paths, "{problem:?}, {tables:?}");
                }
            }
        }
    }
}

/// A turn that ends early must leave a true bound, and nothing that misleads the next search.
#[test]
fn the_two_sided_search_keeps_only_whole_layers_for_later_positions() {
    let (mut random, stop, requested) = (Rng::with_seed(4), Stop::new(), Stop::new());
    requested.request();
    for puzzle in puzzles(&mut random) {
        let rules = Arc::new(Rules::new(puzzle.clone()));
        let (seen, graph) = (plain_search(&rules), Graph::new(rules.clone(), Direction::FromGoal));
        let mut meeting = Meeting::new(&graph);
        for (state, (length, count)) in chosen(&seen, &mut random) {
            let turns = [(1e-5, 1 << 30), (1e3, random.u64(..1 << 15)), (1e3, 1 << 30)];
            for (seconds, memory) in turns {
                match meeting.find(&graph, &state, Turn { seconds, memory, stop: &stop }) {
                    Ok(met) => {
                        let paths = Paths::new(&meeting, &met).unwrap();
                        assert_eq!(
                            (paths.first().unwrap().len(), paths.count(&stop).unwrap()),
                            (length, count),
                            "{puzzle}"
                        );
                        assert!(paths.count(&requested).is_err(), "{puzzle}");
                    }
                    Err(SolveError::Unfinished { at_least, is_full }) => {
                        assert!(!is_full || meeting.kept() == 0, "{puzzle}");
                        assert!(at_least <= length && (seconds, memory) != turns[2], "{puzzle}");
                    }
                    Err(error) => panic!("{puzzle}: {error}"),
                }
            }
        }
    }
}

#[test]
fn every_table_gives_lower_bounds_and_follows_the_moves() {
    let (mut random, stop) = (Rng::with_seed(2), Stop::new());
    for puzzle in puzzles(&mut random).into_iter().filter(|it| it.max_depth().is_none()) {
        let rules = Arc::new(Rules::new(puzzle.clone()));
        let (seen, graph) = (plain_search(&rules), Graph::new(rules.clone(), Direction::FromGoal));
        let (sizes, bounds) = (Sizes::new(&graph), Bounds::new(&graph, &graph.samples()));
        assert!(
            seen.iter().all(|(state, &(depth, _))| bounds.bound(bounds.of(state)) <= depth),
            "{puzzle}"
        );
        let builder =
            Builder { cache: None, memory: 1 << 30, entry_bits: 4, stop: &stop, observer: &|_| {} };
        for choice in sizes.choices.iter().filter(|choice| choice.entries < 2e6) {
            let tables =
                Tables::load(sizes.size(choice).unwrap(), &graph, &sizes.symmetries, &builder)
                    .unwrap();
            let views = tables.views();
            for (state, (depth, _)) in chosen(&seen, &mut random) {
                let lookups = tables.look_up(&state).unwrap();
                let bound = usize::from(lookups[0].distance);
                assert!(
                    if tables.are_exact(&lookups) { bound == depth } else { bound <= depth },
                    "{puzzle}"
                );
                let first: usize = graph
                    .model
                    .modes()
                    .take(state.mode.index())
                    .map(|it| graph.model.moves(it).len())
                    .sum();
                for (number, step) in graph.model.moves(state.mode).iter().enumerate() {
                    for after in tables.look_up(&step.apply(&state)).into_iter().flatten() {
                        let (view, before) = (
                            &views[usize::from(after.view)],
                            lookups.iter().find(|it| it.view == after.view),
                        );
                        let moved = view
                            .numbering
                            .step(before.unwrap().at, view.moves[first + number].into());
                        assert_eq!(moved, Some(after.at), "{puzzle}");
                    }
                }
            }
        }
    }
}

#[test]
fn broken_pairs_are_found_however_the_places_are_numbered() {
    let mean = |puzzle: Puzzle| {
        let graph = Graph::new(Rules::new(puzzle).into(), Direction::ToGoal);
        Bounds::new(&graph, &graph.samples()).mean()
    };
    // Of n pairs about two are whole by chance, and a random order has n (n - 1) / 4 inversions.
    for (family, least) in
        [("pancake", 26.0), ("reversals", 13.0), ("adjacent-transpositions", 180.0)]
    {
        let puzzle = from_flags(&format!("--family {family} --size 30"));
        assert!(mean(puzzle.renumbered().unwrap()) >= least && mean(puzzle) >= least, "{family}");
    }
}

#[test]
fn a_position_that_illegal_places_cut_off_is_unsolvable() {
    let (rules, mut random) = (Arc::new(Rules::new(with_illegal_place())), Rng::with_seed(3));
    let (seen, mut state, mut unsolvable) =
        (plain_search(&rules), rules.model().starts()[0].clone(), 0);
    let mut solver = Solver::without_cache(Options::default());
    for _ in 0..40 {
        state = (0..9).fold(state, |state, _| {
            random.choice(rules.model().moves(state.mode)).unwrap().apply(&state)
        });
        let problem = Problem::from_start(&rules, state.labels.clone());
        match solver.distance(&problem, &Stop::new(), &|_| {}) {
            Err(SolveError::Unsolvable) if !seen.contains_key(&state) => {
                unsolvable += usize::from(rules.is_legal(&state.labels))
            }
            found => assert_eq!(found.ok(), seen.get(&state).map(|it| it.0)),
        }
    }
    assert!(unsolvable > 0);
}

#[test]
fn a_cached_table_is_used_again_unless_it_is_damaged() {
    let (cache, events) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let problem =
        Problem::new(&from_flags("--family rubiks-cube"), "R U F2 D' L B2 U' R2 F D").unwrap();
    let solve = || {
        let options = Options {
            tables: TablePolicy::Small,
            cache: Some(cache.path().into()),
            ..Options::default()
        };
        let note = |event| match event {
            Event::Building { .. } => events.lock().unwrap().push("building"),
            Event::Damaged(_) => events.lock().unwrap().push("damaged"),
            _ => {}
        };
        assert_eq!(Solver::new(options).distance(&problem, &Stop::new(), &note).unwrap(), 10);
        std::mem::take(&mut *events.lock().unwrap())
    };
    assert_eq!([solve(), solve()], [vec!["building"], vec![]]);
    let file = fs::read_dir(cache.path()).unwrap().exactly_one().ok().unwrap().unwrap().path();
    let mut bytes = fs::read(&file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&file, bytes).unwrap();
    assert_eq!(solve(), ["damaged", "building"]);
}

#[test]
fn any_number_of_threads_finds_the_same_solution() {
    let problem =
        Problem::new(&from_flags("--family rubiks-cube"), "R U F2 D' L B2 U' R2 F D L2").unwrap();
    let solve = |threads| {
        let options =
            Options { threads: Some(threads), memory: Some(1 << 24), ..Options::default() };
        let pool = options.pool().unwrap();
        pool.install(|| Solver::without_cache(options).solve(&problem, &Stop::new(), &|_| {}))
            .unwrap()
            .to_string()
    };
    assert_eq!(solve(1), solve(3));
    assert!(solve(2).starts_with("11 "));
}

/// The search from both ends raises the limit far, and a round of that limit with no tables would never end.
#[test]
fn a_round_that_outgrows_its_forecast_is_given_up() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("edges"), "1 2\n1 5\n3 8\n1 4\n6 8\n1 3\n4 10\n4 7\n3 6\n2 4\n8 9")
        .unwrap();
    let flags =
        format!("--edges {} --start 1,1,0,1,1,0,2,2,0,2", dir.path().join("edges").display());
    let problem = Problem::new(&from_flags(&flags), "1 1 1 0 1 2 0 2 2 0").unwrap();
    let mut solver =
        Solver::without_cache(Options { tables: TablePolicy::None, ..Options::default() });
    assert_eq!(solver.distance(&problem, &Stop::new(), &|_| {}).unwrap(), 31);
}

#[test]
fn a_solution_may_be_longer_than_the_stack_is_deep() {
    let mut first = 1;
    let cycles = [3, 7, 11, 13, 17].map(|length| {
        first += length;
        format!("({})", (first - length..first).join(","))
    });
    let puzzle = from_flags(&format!("--directed --generator {}", cycles.concat()));
    let (problem, mut solver) =
        (Problem::new(&puzzle, "g1").unwrap(), Solver::without_cache(Options::default()));
    assert_eq!(
        solver.count(&problem, &Stop::new(), &|_| {}).unwrap(),
        (3 * 7 * 11 * 13 * 17 - 1, 1)
    );
}
