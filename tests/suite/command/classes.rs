//! `--classes`.

use slidecount::catalogue;
use slidecount::config::bfile;

use super::Sandbox;

#[test]
fn the_classes_of_the_cube_are_the_published_ones() {
    let sandbox = Sandbox::new();
    for (target, id, depth) in [
        ("A080601 --classes", "A080638", 6),
        ("A080602 --classes", "A005452", 7),
        ("A080602 --classes=inverse", "A096310", 7),
    ] {
        let terms = catalogue::find(id).unwrap().config.known.terms();
        let printed = sandbox.run(&format!("run {target} --depth {depth}"));
        assert_eq!(printed.out, bfile::write(&terms[..=depth]));
        printed.notes(&format!("matching {id}"));
        assert_eq!(
            sandbox.run(&format!("run {id} --depth 3 --engine reference")).out,
            bfile::write(&terms[..=3])
        );
    }
}

#[test]
fn two_engines_confirm_the_classes_of_any_puzzle_and_never_its_positions() {
    for puzzle in [
        "--board 2x3 --blank 0,1 --classes",
        "--board 3x3 --depth 12 --classes",
        "--board 3x3x3 --fixed 1,1,1 --depth 7 --classes",
        "--board 3x3 --wrap all --depth 6 --classes",
        "--board plane --depth 6 --classes",
        "--family lrx --size 6 --classes=inverse",
        "--family lrx --size 8 --start 1,1,2,2,3,3,4,4 --classes",
        "--family transpositions --size 5 --classes",
    ] {
        let sandbox = Sandbox::new();
        let first = sandbox.run(&format!("run {puzzle} --dir a"));
        assert_eq!(first.out, sandbox.run(&format!("run {puzzle} --dir b --engine reference")).out);
        let positions = puzzle.split(" --classes").next().unwrap();
        assert_ne!(first.out, sandbox.run(&format!("run {positions} --dir c")).out, "{puzzle}");
        assert!(sandbox.run("verify a b c").out.contains("confirmed"), "{puzzle}");
    }
}

#[test]
fn the_classes_of_transpositions_are_the_partitions() {
    let printed = Sandbox::new().run("run --family transpositions --size 5 --classes");
    assert_eq!(printed.out, bfile::write(&[1, 1, 2, 2, 1]));
}

#[test]
fn classes_that_would_be_wrong_are_refused() {
    let sandbox = Sandbox::new();
    for (flags, reason) in [
        ("--family transpositions --size 6 --classes", "only a subgroup"),
        ("--family lrx --start 1,2,3,4 --start 2,1,3,4 --classes", "only a subgroup"),
        ("--board plane --fixed 1,1 --depth 4 --classes", "only a subgroup"),
        ("--board 3x3 --classes=inverse", "permutation puzzle"),
        ("--family lx --size 5 --classes=inverse", "an inverse of each move"),
        ("--family lrx --start 1,1,2,3 --classes=inverse", "all differ"),
        ("--board 3x3 --classes --no-symmetry", "leave out --classes"),
        ("--board 3x3 --classes --antipodes far.txt", "leave out --classes"),
        ("--board 3x3 --classes --engine bitmap", "not their classes"),
        ("A080638 --depth 3 --double-check", "not their classes"),
    ] {
        sandbox.exits(2, &format!("run {flags}")).notes(reason);
    }
}
