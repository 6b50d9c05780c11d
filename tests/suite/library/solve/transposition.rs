//! The rows of A349244, A349245 and their variants.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use slidecount::job::Stop;
use slidecount::puzzle::{Metric, Tile};
use slidecount::solve::transpose::{Event, Row, Rules, Settings, Transposition};
use tempfile::TempDir;

use super::plain_plane::PlainPlane;

fn thread_pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

// The published terms, by M. F. Hasler.
const A349244: &str = "\
    1 4 2 5 8 12 7 3 4 2 5 1 2 5 3 4 5 2 1 3 4 7 12 8 3 1";
const A349245: &str = "\
    1 4 2 1 4 2 1 4 2 3 7 12 8 5 4 1 3 2 1 3 5 4 3 1 2 5 4 8 12 7 5 2 1 3 8 13 9 8 3 1 2 5 6 11 \
    7 6 5 2 1 4 6 12 13 6 4 3 6 9 8 6 3 1 2 4 12 7 17 13 7 12 9 7 12 9 4 2 1 3 7 8 18 12 8 18 12 \
    24 13 17 9 8 18 7 3 1 2 4 8 18 17 23 16 10 11 9 18 8 4 2";

const LITERAL: Rules = Rules { literal: true, free_blank: false, metric: Metric::Single };

fn rows_with(rules: Rules, settings: Settings, goals: &[u16]) -> Vec<Vec<Tile>> {
    let mut plane = Transposition::new(rules, settings);
    let row = |&goal| match plane.advance(Tile(goal), &Stop::new(), &|_| {}).unwrap() {
        Row::Found(row) => row,
        unfinished => panic!("{unfinished:?}"),
    };
    goals.iter().map(row).collect()
}

fn rows(rules: Rules, goals: &[u16]) -> Vec<Vec<Tile>> {
    rows_with(rules, Settings::default(), goals)
}

fn tiles(text: &str) -> Vec<Tile> {
    text.split_whitespace().map(|label| Tile(label.parse().unwrap())).collect()
}

#[test]
fn the_published_rows_are_reproduced() {
    assert_eq!(rows(Rules::default(), &[2, 5]).concat(), tiles(A349244));
    assert_eq!(rows(Rules::default(), &[1, 2, 3, 4, 5, 6, 7, 8, 9]).concat(), tiles(A349245));
}

#[test]
fn the_readings_part_where_the_manual_says() {
    assert_eq!(rows(LITERAL, &[1, 2])[1], tiles("1 5 8 12 7 3 4 2 5 1"));
    let [program, text] = [Rules::default(), LITERAL].map(|rules| rows(rules, &[2, 5, 9]));
    assert_eq!(program[..2], text[..2]);
    assert_eq!([program[2].len(), text[2].len()], [42, 42]);
    assert_ne!(program[2], text[2]);
    assert_eq!(rows(LITERAL, &[2, 1])[1], []);
    assert_eq!(rows(Rules { free_blank: true, ..Rules::default() }, &[2]), [tiles("1 4 2 1 4 2")]);
}

#[test]
fn every_variant_agrees_with_a_plain_depth_first_search() {
    let single: &[&[u16]] = &[&[1, 2, 3, 4], &[2, 2, 1], &[0, 3, 1, 4]];
    let multi: &[&[u16]] = &[&[0, 1, 1], &[2, 1]];
    for (metric, goal_lists) in [(Metric::Single, single), (Metric::Multi, multi)] {
        for (literal, free_blank) in [(false, false), (false, true), (true, false), (true, true)] {
            let rules = Rules { literal, free_blank, metric };
            for goals in goal_lists {
                let mut plain = PlainPlane::new(rules);
                let expected: Vec<_> = goals.iter().map(|&goal| plain.row(goal)).collect();
                assert_eq!(rows(rules, goals), expected, "{rules:?} {goals:?}");
            }
        }
    }
}

#[test]
fn threads_and_pieces_change_no_row() {
    for (metric, goals, small) in
        [(Metric::Single, [2, 5, 6], 500), (Metric::Multi, [2, 3, 5], 2000)]
    {
        let rules = Rules { metric, ..Rules::default() };
        let whole = rows(rules, &goals);
        for (threads, piece_nodes) in [(1, small), (3, small), (2, 2 * small)] {
            let divided = || rows_with(rules, Settings { dir: None, piece_nodes }, &goals);
            assert_eq!(thread_pool(threads).install(divided), whole);
        }
    }
}

#[test]
fn a_search_that_is_stopped_over_and_over_ends_in_the_same_row() {
    let (dir, expected) = (TempDir::new().unwrap(), rows(Rules::default(), &[6]).remove(0));
    let pool = thread_pool(1);
    let (mut bound, mut stops_at_the_last_length) = (0, 0);
    for start in 0..100 {
        // A length that is begun keeps the pieces that it was begun with.
        let settings =
            Settings { dir: Some(dir.path().into()), piece_nodes: 4000 + start % 3 * 500 };
        let (stop, events) = (Stop::new(), AtomicUsize::new(0));
        let observer = |_| {
            if events.fetch_add(1, Relaxed) == 6 {
                stop.request();
            }
        };
        let mut plane = Transposition::new(Rules::default(), settings);
        match pool.install(|| plane.advance(Tile(6), &stop, &observer)).unwrap() {
            Row::Found(row) => {
                assert!(stops_at_the_last_length > 1);
                return assert_eq!(row, expected);
            }
            Row::Unfinished { at_least } => {
                assert!((bound..=expected.len()).contains(&at_least));
                stops_at_the_last_length += usize::from(at_least == expected.len());
                bound = at_least;
            }
        }
    }
    panic!("the search does not get on");
}

#[test]
fn a_damaged_checkpoint_is_not_believed() {
    let dir = TempDir::new().unwrap();
    let settings = Settings { dir: Some(dir.path().into()), ..Settings::default() };
    let mut plane = Transposition::new(Rules::default(), settings);
    let stop = Stop::new();
    let stop_at_ten = |event| {
        if let Event::Searching { length: 10, .. } = event {
            stop.request();
        }
    };
    assert_eq!(
        plane.advance(Tile(2), &stop, &stop_at_ten).unwrap(),
        Row::Unfinished { at_least: 10 }
    );
    let path = fs::read_dir(&dir).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&path).unwrap();
    let at = bytes.windows(11).position(|window| window == b"\"length\":10").unwrap();
    bytes[at + 10] = b'4';
    fs::write(&path, bytes).unwrap();
    let warnings = AtomicUsize::new(0);
    let count =
        |event| _ = warnings.fetch_add((event == Event::Damaged(path.clone())).into(), Relaxed);
    let row = plane.advance(Tile(2), &Stop::new(), &count).unwrap();
    assert_eq!((row, warnings.into_inner()), (Row::Found(tiles(A349244)[..12].to_vec()), 1));
}

/// A plane that keeps its checkpoints in `dir`.
fn plane_in(dir: &TempDir) -> Transposition {
    let settings = Settings { dir: Some(dir.path().into()), ..Settings::default() };
    Transposition::new(Rules::default(), settings)
}

fn stopped() -> Stop {
    let stop = Stop::new();
    stop.request();
    stop
}

#[test]
fn a_checkpoint_that_cannot_be_read_stops_the_search_and_is_left_alone() {
    let dir = TempDir::new().unwrap();
    plane_in(&dir).advance(Tile(2), &stopped(), &|_| {}).unwrap();
    let path = fs::read_dir(&dir).unwrap().next().unwrap().unwrap().path();
    fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink(&path, &path).unwrap();
    let error = plane_in(&dir).advance(Tile(2), &stopped(), &|_| {}).unwrap_err();
    assert!(error.to_string().contains(path.to_str().unwrap()) && path.is_symlink());
}

#[test]
fn a_stop_keeps_the_quick_rows_and_a_second_one_gains_nothing() {
    let dir = TempDir::new().unwrap();
    for (first_stop, has_gained) in [(Stop::new(), true), (stopped(), false)] {
        let mut plane = plane_in(&dir);
        let row = plane.advance(Tile(2), &first_stop, &|_| {}).unwrap();
        assert_eq!(row, Row::Found(tiles(A349244)[..12].to_vec()));
        assert!(matches!(plane.advance(Tile(5), &stopped(), &|_| {}), Ok(Row::Unfinished { .. })));
        assert_eq!(plane.has_gained(), has_gained);
    }
}

#[test]
fn a_checkpoint_in_format_1_is_resumed() {
    let (dir, name) = (TempDir::new().unwrap(), "goal-27-f1bd2c70d6ee119c.ledger");
    let text = include_str!("format-1.ledger");
    for (text, is_intact) in [(text.to_owned(), true), (text.replace("best", "best "), false)] {
        fs::write(dir.path().join(name), text).unwrap();
        let row = plane_in(&dir).advance(Tile(27), &stopped(), &|_| {}).unwrap();
        assert_eq!(row == Row::Unfinished { at_least: 68 }, is_intact);
    }
}

#[test]
fn the_recorded_rows_reach_their_goals_and_begin_as_computed() {
    let triangles: Vec<_> = (1..40).map(|n| n * (n + 3) / 2).collect();
    for (number, goals, computed) in [(349244, triangles, 4), (349245, (1..1000).collect(), 20)] {
        for (suffix, rules) in [("", Rules::default()), ("-literal", LITERAL)] {
            let folder = format!("{}/results/A{number}{suffix}", env!("CARGO_MANIFEST_DIR"));
            let read = |name: &str| fs::read_to_string(Path::new(&folder).join(name)).unwrap();
            let record: serde_json::Value = serde_json::from_str(&read("rows.json")).unwrap();
            let recorded: Vec<Vec<Tile>> = serde_json::from_value(record["rows"].clone()).unwrap();
            assert_eq!(record["confirmed_rows"], recorded.len());
            let terms = (1..).zip(recorded.concat()).map(|(n, tile)| format!("{n} {tile}\n"));
            assert_eq!(read(&format!("b{number}{suffix}.txt")), terms.collect::<String>());
            let mut plain = PlainPlane::new(rules);
            goals.iter().zip(&recorded).for_each(|(&goal, row)| plain.check(goal, row));
            assert_eq!(recorded[..computed], rows(rules, &goals[..computed]));
        }
    }
}
