//! Solvability, shortest solutions and solutions row by row.

use std::collections::{HashMap, VecDeque};

use fastrand::Rng;
use slidecount::job::Stop;
use slidecount::puzzle::{Cell, Metric, Position, Shape, Tile};
use slidecount::solve::{
    Event, Goal, Method, Notation, Options, Problem, Solution, SolveError, Solver, TablePolicy,
};

use super::shortest;
use crate::files::shared_data;

const GOALS: [Goal; 2] = [Goal::BlankLast, Goal::BlankFirst];
const METRICS: [Metric; 2] = [Metric::Single, Metric::Multi];

/// A position of a box with its goal, as these tests' own searches see it.
#[derive(Debug, Clone)]
struct Case {
    shape: Shape,
    position: Position,
    goal: Position,
    metric: Metric,
}

impl Case {
    fn new(shape: &Shape, position: &Position, goal: &Position, metric: Metric) -> Self {
        Self { shape: shape.clone(), position: position.clone(), goal: goal.clone(), metric }
    }

    /// A random solvable position of a box that is not a long single row.
    fn scrambled(board: &str, goal: Goal, metric: Metric, random: &mut Rng) -> Self {
        let shape = board.parse().unwrap();
        let case = || Self::new(&shape, &shuffled(&shape, random), &goal.position(&shape), metric);
        std::iter::repeat_with(case).find(Self::is_solvable).unwrap()
    }

    fn problem(&self) -> Problem {
        Problem::of_box(&self.shape, &self.position, &self.goal, self.metric).unwrap()
    }

    fn is_solvable(&self) -> bool {
        thread_local!(static SOLVER: Solver = solver(TablePolicy::None));
        SOLVER.with(|solver| solver.check(&self.problem(), &Stop::new()).unwrap().is_solvable)
    }

    fn by_rows(&self) -> Result<Solution, SolveError> {
        let options = Options { method: Method::Rows, ..Options::default() };
        Solver::new(options).solve(&self.problem(), &Stop::new(), &|_| {})
    }

    /// The length of a solution, once its moves have reached the goal.
    #[track_caller]
    fn replay(&self, solution: &Solution) -> usize {
        let play = |position, name: String| {
            let mut moves = moves(&self.shape, &position, self.metric).into_iter();
            moves.find(|(tile, _)| tile.to_string() == name).expect("the move is legal").1
        };
        assert_eq!(solution.moves(Notation::Tiles).fold(self.position.clone(), play), self.goal);
        solution.length()
    }
}

/// A solver whose cache cannot be written, so that it builds its own tables.
fn solver(tables: TablePolicy) -> Solver {
    Solver::new(Options { tables, cache: Some("/dev/null/cache".into()), ..Options::default() })
}

/// Any arrangement of the box's tiles, solvable or not.
fn shuffled(shape: &Shape, random: &mut Rng) -> Position {
    let mut tiles: Vec<_> = (0..shape.cell_count() as u16).map(Tile).collect();
    random.shuffle(&mut tiles);
    Position::new(tiles).unwrap()
}

/// Every move of a position: the tile that names it, and where it leads.
fn moves(shape: &Shape, position: &Position, metric: Metric) -> Vec<(Tile, Position)> {
    let mut moves = Vec::new();
    for (axis, sign) in (0..shape.axes().len()).flat_map(|axis| [(axis, -1), (axis, 1)]) {
        let mut next = position.clone();
        while let Some(cell) = shape.cell(&shape.coord(next.blank()).shifted(axis, sign)) {
            moves.push((next.slide(cell), next.clone()));
            if metric == Metric::Single {
                break;
            }
        }
    }
    moves
}

/// The distance from the goal of every position, or of the nearest `most`.
fn distances(
    shape: &Shape,
    target: Position,
    metric: Metric,
    most: usize,
) -> HashMap<Position, usize> {
    let (mut queue, mut distances) = (VecDeque::from([(target, 0)]), HashMap::new());
    while let Some((position, distance)) = queue.pop_front().filter(|_| distances.len() < most) {
        distances.entry(position).or_insert_with_key(|position| {
            let nexts = moves(shape, position, metric).into_iter();
            queue.extend(nexts.map(|(_, next)| (next, distance + 1)));
            distance
        });
    }
    distances
}

fn arrangements(cells: usize) -> Vec<Vec<Tile>> {
    (0..cells).fold(vec![vec![]], |shorter, tile| {
        let insert = |(tiles, at): (&Vec<Tile>, usize)| {
            [&tiles[..at], &[Tile(tile as u16)], &tiles[at..]].concat()
        };
        shorter.iter().flat_map(|tiles| (0..=tile).map(move |at| (tiles, at))).map(insert).collect()
    })
}

#[test]
fn exactly_the_positions_that_a_search_reaches_are_solvable() {
    let boards = "1 1x2 5 1x5 4x1 1x1x4 2x2 2x3 3x2 2x4 4x2 2x2x2 2x1x3 3x2x1 1x2x1x2";
    for (board, goal) in boards.split(' ').flat_map(|board| GOALS.map(|goal| (board, goal))) {
        let shape: Shape = board.parse().unwrap();
        let reached = distances(&shape, goal.position(&shape), Metric::Single, usize::MAX);
        for tiles in arrangements(shape.cell_count()) {
            let case = Case::new(
                &shape,
                &Position::new(tiles).unwrap(),
                &goal.position(&shape),
                Metric::Single,
            );
            let is_reached = reached.contains_key(&case.position);
            assert_eq!(case.is_solvable(), is_reached, "{case:?}");
            if shape.cell_count() <= 6 {
                assert_eq!(case.by_rows().is_ok(), is_reached);
            }
        }
    }
}

#[test]
fn solutions_are_as_short_as_a_plain_search_finds() {
    let mut random = Rng::with_seed(1);
    // The last four boards are searched only near the goal, and the last two have no tables.
    for board in "1 1x6 2x2 3x2 2x4 2x1x3 2x2x2 3x3 2x2x2x2 5x7 3x4x3".split(' ') {
        let shape: Shape = board.parse().unwrap();
        for (goal, metric) in GOALS.into_iter().flat_map(|goal| METRICS.map(|m| (goal, m))) {
            let mut known: Vec<_> =
                distances(&shape, goal.position(&shape), metric, 20_160).into_iter().collect();
            known.sort_by(|a, b| (b.1, &b.0).cmp(&(a.1, &a.0)));
            let tables = if board == "2x2x2x2" { TablePolicy::Auto } else { TablePolicy::Small };
            for tables in [TablePolicy::None, tables] {
                let mut solver = solver(tables);
                let others: Vec<_> = (0..20).map(|_| random.usize(..known.len())).collect();
                for index in [0, known.len() - 1].into_iter().chain(others) {
                    let (position, distance) = known[index].clone();
                    let case = Case::new(&shape, &position, &goal.position(&shape), metric);
                    assert_eq!(
                        case.replay(&shortest(&mut solver, &case.problem())),
                        distance,
                        "{case:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn any_goal_with_its_blank_in_any_cell_is_solved() {
    let mut random = Rng::with_seed(5);
    for board in "1x4 2x3 4x2 3x3 2x2x2 2x1x3".split(' ') {
        let shape: Shape = board.parse().unwrap();
        for (blank, metric) in shape.cells().flat_map(|cell| METRICS.map(|metric| (cell, metric))) {
            let mut target = shuffled(&shape, &mut random);
            target.slide(blank);
            let known = distances(&shape, target.clone(), metric, 3000);
            let mut positions: Vec<_> = known.keys().collect();
            positions.sort();
            let tables = [TablePolicy::None, TablePolicy::Small];
            let mut solvers = tables.map(solver);
            for position in random.choose_multiple(positions, 8) {
                let case = Case::new(&shape, position, &target, metric);
                for solver in &mut solvers {
                    assert_eq!(
                        case.replay(&shortest(solver, &case.problem())),
                        known[position],
                        "{case:?}"
                    );
                }
                case.replay(&case.by_rows().unwrap());
                let swap =
                    |&Tile(label)| Tile(if matches!(label, 1 | 2) { 3 - label } else { label });
                let swapped = Position::new(position.tiles().iter().map(swap).collect()).unwrap();
                assert!(!Case { position: swapped, ..case }.is_solvable());
            }
        }
    }
}

/// Boards with several tables, which are added up or mirrored.
#[test]
fn tables_change_no_length_wherever_the_blank_ends() {
    let mut random = Rng::with_seed(6);
    for (board, blank, metric) in
        [("4x4", 5, Metric::Single), ("4x4", 13, Metric::Single), ("2x5", 2, Metric::Multi)]
    {
        let shape: Shape = board.parse().unwrap();
        let target = Position::ordered(shape.cell_count(), Cell(blank));
        let mut solvers = [TablePolicy::None, TablePolicy::Small].map(solver);
        for _ in 0..5 {
            let step = |position, _| random.choice(moves(&shape, &position, metric)).unwrap().1;
            let position = (0..60).fold(target.clone(), step);
            let problem = Case::new(&shape, &position, &target, metric).problem();
            let [plain, tabled] = solvers.each_mut().map(|solver| shortest(solver, &problem));
            assert_eq!(plain.length(), tabled.length(), "{problem:?}");
        }
    }
}

#[test]
fn tables_and_threads_change_no_length() {
    let mut random = Rng::with_seed(2);
    for (board, metric) in
        [("3x4", Metric::Single), ("2x2x3", Metric::Single), ("2x5", Metric::Multi)]
    {
        let problems: Vec<_> = (0..4)
            .map(|_| Case::scrambled(board, Goal::BlankLast, metric, &mut random).problem())
            .collect();
        let lengths = |tables, threads| {
            let mut solver = solver(tables);
            let lengths = problems.iter().map(|problem| shortest(&mut solver, problem).length());
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| lengths.collect::<Vec<_>>())
        };
        assert_eq!(lengths(TablePolicy::None, 3), lengths(TablePolicy::Small, 1), "{board}");
    }
}

#[test]
fn a_stopped_search_gives_true_bounds() {
    // The first of Korf's positions, which takes 57 moves.
    let (tiles, shape) =
        ([14, 13, 15, 7, 11, 12, 9, 5, 6, 0, 2, 1, 4, 8, 10, 3], "4x4".parse().unwrap());
    let position = Position::new(tiles.map(Tile).to_vec()).unwrap();
    let case = Case::new(&shape, &position, &Goal::BlankFirst.position(&shape), Metric::Single);
    let by_rows = case.by_rows().unwrap().length();
    let stopped_at = |bound| {
        let stop = Stop::new();
        let observer = |event| match event {
            Event::Bounds { at_least, .. } if at_least >= bound => stop.request(),
            _ => {}
        };
        let solution = solver(TablePolicy::None).solve(&case.problem(), &stop, &observer).unwrap();
        assert!(!solution.is_shortest());
        (solution.at_least(), case.replay(&solution))
    };
    assert_eq!(stopped_at(0), (41, by_rows));
    let (at_least, length) = stopped_at(55);
    assert!(at_least == 55 && (57..by_rows).contains(&length), "{at_least} {length}");
}

#[test]
fn an_unsolvable_position_is_refused() {
    let problem = Problem::read("2 1 3 0", None, Goal::BlankLast).unwrap();
    let result = Solver::new(Options::default()).solve(&problem, &Stop::new(), &|_| {});
    assert!(matches!(result, Err(SolveError::Unsolvable)));
}

#[test]
fn any_box_is_solved_row_by_row() {
    let mut random = Rng::with_seed(3);
    for board in "1x3 2x2 2x7 7x2 3x3 4x4 5x3 3x6 8x9 2x2x3 3x3x3 4x3x2 3x1x4 2x3x2x3".split(' ') {
        for round in 0..40 {
            let (goal, metric) = (GOALS[round % 2], METRICS[round / 2 % 2]);
            let case = Case::scrambled(board, goal, metric, &mut random);
            case.replay(&case.by_rows().unwrap());
        }
    }
}

#[test]
fn the_largest_board_is_solved_row_by_row() {
    let case = Case::scrambled("100x100", Goal::BlankLast, Metric::Single, &mut Rng::with_seed(4));
    let solution = case.by_rows().unwrap();
    assert!((solution.at_least()..6 * solution.at_least()).contains(&solution.length()));
}

#[test]
#[ignore = "needs ../shared/data"]
fn korfs_positions_have_their_published_lengths() {
    let text = shared_data("korf100.txt");
    let mut solver = solver(TablePolicy::Auto);
    for line in text.lines().skip(1).step_by(20) {
        let [_, length, tiles] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!() };
        let problem = Problem::read(tiles, None, Goal::BlankFirst).unwrap();
        assert_eq!(shortest(&mut solver, &problem).length().to_string(), length);
    }
}
