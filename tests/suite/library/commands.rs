//! The function of each command.

use std::fs;
use std::sync::Mutex;

use slidecount::config::{EngineChoice, Positions};
use slidecount::job::{Observer, Stop};
use slidecount::solve::{Notation, Verdict};
use slidecount::{
    Control, EngineKind, ExportOptions, ExtendOptions, Format, MergeOptions, PlanOptions, Problem,
    Puzzle, RunOptions, Share, State, TransposeOptions, VerifyOptions,
};
use tempfile::{TempDir, tempdir};

const EIGHT_PUZZLE: [u64; 7] = [1, 2, 4, 8, 16, 20, 39];

fn in_dir(root: &TempDir, name: &str, depth: Option<u32>) -> RunOptions {
    RunOptions { depth, dir: Some(root.path().join(name)), ..RunOptions::default() }
}

#[test]
fn each_way_to_build_a_puzzle_counts_it() {
    let count = |puzzle: Puzzle| slidecount::count(&puzzle, None).unwrap();
    let ring = count(Puzzle::graph(&[[0, 1], [1, 3], [3, 2], [2, 0]]).unwrap());
    assert_eq!(ring, count("2x2".parse().unwrap()));
    let pancakes = count(Puzzle::generators(&[[1, 0, 2, 3], [2, 1, 0, 3], [3, 2, 1, 0]]).unwrap());
    assert_eq!(pancakes, [1, 3, 6, 11, 3]);
    assert_eq!(count(Puzzle::family("pancake".parse().unwrap(), Some(4)).unwrap()), pancakes);
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/configs/puzzles/rubiks-cube.tws");
    let cube = Puzzle::from_file(file.as_ref()).unwrap();
    assert_eq!(slidecount::count(&cube, Some(2)).unwrap(), [1, 18, 243]);
    assert!(Puzzle::graph(&[[0, 0]]).is_err() && Puzzle::generators(&[[0, 0]]).is_err());
}

#[test]
fn a_run_is_planned_resumed_shown_verified_exported_and_cleaned() {
    let (root, control) = (tempdir().unwrap(), &mut Control::default());
    let (options, paths) = (in_dir(&root, "run", Some(4)), [root.path().join("run")]);
    let plan = slidecount::plan("3x3", options.clone(), PlanOptions::default(), control).unwrap();
    assert_eq!((plan.depth, plan.positions, plan.fits), (4, 16.0, true));
    assert_eq!(slidecount::run("3x3", options, control).unwrap().terms, EIGHT_PUZZLE[..5]);
    let deeper = RunOptions { depth: Some(6), ..RunOptions::default() };
    assert_eq!(slidecount::resume(&paths[0], deeper, control).unwrap().terms, EIGHT_PUZZLE);
    let status = slidecount::status(&paths, control).unwrap().summary();
    assert_eq!((status.state, &status.terms[..]), (State::Done, &EIGHT_PUZZLE[..]));
    let verified = slidecount::verify(&paths, &VerifyOptions::default(), control).unwrap();
    assert_eq!(verified[0].report.confirmed_terms(), EIGHT_PUZZLE);
    slidecount::clean(&paths, control).unwrap();
    let data = ExportOptions { format: Format::Data, ..ExportOptions::default() };
    assert_eq!(slidecount::export(&paths, &data, control).unwrap(), "1, 2, 4, 8, 16, 20, 39\n");

    let wrong = root.path().join("wrong.txt");
    fs::write(&wrong, "1, 2, 5").unwrap();
    let against = VerifyOptions { against: vec![wrong], ..VerifyOptions::default() };
    let failure = slidecount::verify(&paths, &against, control).unwrap_err();
    assert!(failure.found[0].report.terms[2].is_disputed);
}

#[test]
fn shares_merge_and_a_complete_search_has_its_antipodes() {
    let (root, control) = (tempdir().unwrap(), &mut Control::default());
    let shares = [0, 1].map(|index| {
        let options =
            RunOptions { part: Share::new(index, 2), ..in_dir(&root, &index.to_string(), Some(6)) };
        slidecount::run("3x3", options, control).unwrap().dir.unwrap()
    });
    assert_eq!(
        slidecount::merge(&shares, &MergeOptions::default(), control).unwrap().terms,
        EIGHT_PUZZLE
    );
    let engine = Some(EngineChoice::Named(EngineKind::Frontier));
    let whole =
        slidecount::run("2x2", RunOptions { engine, ..in_dir(&root, "whole", None) }, control);
    assert_eq!(whole.unwrap().antipodes().unwrap(), ["3 2 1 0"]);
}

#[test]
fn extend_gives_its_submissions_and_tells_the_observer() {
    struct Notes<'a>(&'a Mutex<String>);
    impl Observer for Notes<'_> {
        fn note(&mut self, text: &str) {
            self.0.lock().unwrap().push_str(text);
        }
    }
    let (root, notes) = (tempdir().unwrap(), Mutex::default());
    let control = &mut Control { observer: Box::new(Notes(&notes)), ..Control::default() };
    let puzzle: Puzzle = "3x3".parse().unwrap();
    let all =
        slidecount::extend([puzzle], in_dir(&root, "", Some(6)), ExtendOptions::default(), control)
            .unwrap();
    assert!(all[0].terms == EIGHT_PUZZLE && all[0].folder.join("method.md").exists());
    assert!(notes.lock().unwrap().contains("confirmed to a(6)"));
}

#[test]
fn boxes_and_other_puzzles_are_solved_and_checked_alike() {
    let (stop, cube) = (Stop::new(), Puzzle::family("rubiks-cube".parse().unwrap(), None).unwrap());
    let eight = Positions { position: Some("1 2 3/4 0 6/7 5 8".into()), ..Positions::default() };
    for (problem, moves) in
        [(eight.read().unwrap().remove(0), "5 8"), (Problem::new(&cube, "R U2").unwrap(), "U2 R'")]
    {
        assert!(slidecount::check(&problem, Default::default(), &stop).unwrap().is_solvable);
        let solution = slidecount::solve(&problem, Default::default(), &stop).unwrap();
        assert_eq!(Vec::from_iter(solution.moves(Notation::Tiles)).join(" "), moves);
        assert_eq!(problem.judge(moves), Ok(Verdict::Solved(2)));
        assert!(slidecount::draw(&solution).contains("move 2"));
    }
}

#[test]
fn the_catalogue_is_listed_and_its_tables_and_rows_are_computed() {
    let (root, control) = (tempdir().unwrap(), &mut Control::default());
    let cube = slidecount::list().into_iter().find(|it| it.sequence == "A090573").unwrap();
    assert_eq!(cube.published.unwrap().n, 16);
    let radii = slidecount::table(
        &[slidecount::DerivedSequence::load("A087725".as_ref()).unwrap()],
        &[],
        control,
    )
    .unwrap();
    assert_eq!(Vec::from_iter(radii[0].entries.iter().map(|it| it.value))[..3], [0, 6, 31]);
    let options =
        TransposeOptions { goals: vec![1], dir: Some(root.path().into()), ..Default::default() };
    let row = slidecount::transpose(&options, control).unwrap().next().unwrap().unwrap();
    assert_eq!(Vec::from_iter(row.iter().map(|tile| tile.0)), [1, 4, 2, 1]);
}
