//! Distance tables on disk.

use std::cell::RefCell;
use std::fs;
use std::path::Path;

use slidecount::job::Stop;
use slidecount::solve::{Event, Goal, Options, Problem, SolveError, Solver, TablePolicy};
use tempfile::TempDir;

/// One of the two positions of 3x3 that take 31 moves.
fn farthest() -> Problem {
    Problem::read("867/254/301", None, Goal::BlankLast).unwrap()
}

/// Solves with this cache, and tells what happened to the tables.
fn solve_with(cache: &Path) -> String {
    let options =
        Options { tables: TablePolicy::Small, cache: Some(cache.into()), ..Options::default() };
    let events = RefCell::new(Vec::new());
    let observer = |event| match event {
        Event::Building { .. } => events.borrow_mut().push("built"),
        Event::Damaged(_) => events.borrow_mut().push("damaged"),
        Event::NotCached(_) => events.borrow_mut().push("not cached"),
        Event::Bounds { .. } => {}
    };
    let solution = Solver::new(options).solve(&farthest(), &Stop::new(), &observer).unwrap();
    assert_eq!((solution.length(), solution.at_least()), (31, 31));
    events.into_inner().join(", ")
}

#[test]
fn a_table_is_built_once_and_again_when_damaged() {
    let cache = TempDir::new().unwrap();
    assert_eq!(solve_with(cache.path()), "built");
    assert_eq!(solve_with(cache.path()), "");
    let path = fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
    let intact = fs::read(&path).unwrap();
    let flipped = [0, 30, 64, intact.len() - 1].map(|at| {
        let mut bytes = intact.clone();
        bytes[at] ^= 1;
        bytes
    });
    let cut = [0, 10, 64, intact.len() - 8].map(|length| intact[..length].to_vec());
    for bytes in flipped.into_iter().chain(cut) {
        fs::write(&path, bytes).unwrap();
        assert_eq!(solve_with(cache.path()), "damaged, built");
        assert_eq!(fs::read(&path).unwrap(), intact);
    }
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 1);
}

#[test]
fn a_cache_that_cannot_be_written_costs_no_answer() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(solve_with(&file.path().join("cache")), "built, not cached");
}

#[test]
fn a_table_that_cannot_be_read_is_left_alone() {
    let cache = TempDir::new().unwrap();
    solve_with(cache.path());
    let path = fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
    fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink(&path, &path).unwrap();
    assert_eq!(solve_with(cache.path()), "built, not cached");
    assert!(path.is_symlink());
}

#[test]
fn an_easy_position_builds_nothing() {
    let cache = TempDir::new().unwrap();
    let options = Options { cache: Some(cache.path().into()), ..Options::default() };
    let problem = Problem::read("5 1 2 3/9 6 7 4/13 10 11 8/0 14 15 12", None, Goal::BlankLast);
    assert_eq!(super::shortest(&mut Solver::new(options), &problem.unwrap()).length(), 9);
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
}

#[test]
fn tables_that_do_not_fit_are_refused_if_asked_for_and_else_done_without() {
    let cache = TempDir::new().unwrap();
    let solve = |tables| {
        let (memory, cache) = (Some(1000), Some(cache.path().into()));
        let options = Options { tables, memory, cache, ..Options::default() };
        let observer = |event| assert!(matches!(event, Event::Bounds { .. }));
        Solver::new(options).solve(&farthest(), &Stop::new(), &observer)
    };
    assert!(matches!(solve(TablePolicy::Large), Err(SolveError::TablesTooLarge { .. })));
    assert_eq!(solve(TablePolicy::Auto).unwrap().length(), 31);
}
