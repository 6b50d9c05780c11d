//! Puzzles with several starts.

use super::Sandbox;
use super::puzzle_files::terms;

const TWO: &str = "--family lrx --size 6 --start 1,1,1,2,2,2 --start 2,2,2,1,1,1";

#[test]
fn layer_0_has_every_start() {
    let sandbox = Sandbox::new();
    for engine in ["auto", "bitmap", "frontier", "reference"] {
        let printed = sandbox.run(&format!("run {TWO} --engine {engine} --dir runs/{engine}"));
        let printed = printed.notes("and 1 more start").notes("total 20, which is");
        assert_eq!(terms(&printed), "2, 4, 2, 4, 4, 2, 2");
    }
    sandbox.run("verify runs").shows("everything agrees");
    assert_eq!(terms(&sandbox.run(&format!("run {TWO} --engine product --depth 3"))), "2, 4, 2, 4");
    let board = "run 2x2 --start 1,2,3,0 --start 2,1,3,0 --engine product --depth 3";
    sandbox.exits(2, board).notes("one start");
    // The two starts lie in the two halves of the positions.
    let halves = sandbox.run("run 2x2 --start 1,2,3,0 --start 2,1,3,0");
    assert_eq!(terms(&halves), "2, 4, 4, 4, 4, 4, 2");
    let classes = "run --generator (1,2,3) --start a,b,c --start b,c,a --start b,a,c";
    assert_eq!(terms(&sandbox.run(classes).notes("total 6, which is")), "3, 3");
    sandbox.run("run 3x3 --start 012345678 --start 012345678 --depth 3").notes("A089473");
}

#[test]
fn a_list_in_a_config_is_several_starts_or_the_rows_of_one() {
    let sandbox = Sandbox::new();
    for (keys, expected) in [
        ("family = 'lrx'\nstart = ['1 1 1 2 2 2', '2 2 2 1 1 1']", "2, 4, 2, 4, 4, 2, 2"),
        ("family = 'lrx'\nsize = 6\nstart = ['111222', '222111']", "2, 4, 2, 4, 4, 2, 2"),
        ("board = '2x2'\nstart = [[1, 2, 3, 0], [2, 1, 3, 0]]", "2, 4, 4, 4, 4, 4, 2"),
        ("board = '2x2'\nstart = [[1, 2], [3, 0]]", "1, 2, 2, 2, 2, 2, 1"),
        ("board = '2x2'\nstart = ['1 0', '0 1']", "1, 4, 1"),
        ("family = 'lrx'\nstart = ['red', 'red', 'tan']", "1, 2"),
    ] {
        sandbox.write("it.toml", format!("[puzzle]\n{keys}"));
        assert_eq!(terms(&sandbox.run("run it.toml")), expected, "{keys}");
    }
}

#[test]
fn any_start_is_a_goal() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("check {TWO} 2,2,1,1,1,2 --solution R")).shows("solved in 1 move");
    sandbox.run(&format!("run {TWO} --antipodes far.txt"));
    let solved = sandbox.run("solve --file far.txt").out;
    assert_eq!(solved.lines().filter(|line| line.starts_with("6")).count(), 2, "{solved}");
    let board = "--board 2x3 --start 1,2,3,4,5,0 --start 0,2,1,3,4,5";
    for position in ["1,2,3,4,0,5", "2,0,1,3,4,5"] {
        assert!(sandbox.run(&format!("solve {board} {position}")).out.starts_with("1"));
    }
}

#[test]
fn starts_that_do_not_go_together_are_refused() {
    let sandbox = Sandbox::new();
    let many = "--start 1,2,3 ".repeat(257);
    for (flags, cause) in [
        ("--family lrx --start 1,1,2 --start 1,2,2", "start 2 must have the same pieces"),
        ("--family lrx --start 1,1,2 --start 1,2", "it has 2 labels"),
        ("2x2 --start 1,2,3,0 --start 1,2,4,0", "start 2 must have the same pieces"),
        ("2x2 --start 1,2,3,0 --start 1,2,0,0", "start 2 must have the same pieces"),
        ("--generator (1,2) --start a,b,c --start c,b,a", "no move can bring it"),
        ("2x3 --fixed 0,0 --start 1,2,3,4,5,0 --start 2,1,3,4,5,0", "no move can bring it"),
        ("--family lrx --start (1,3)(2,4)", "it is in cycles"),
        ("--family lrx --start [1,2,3", "expected a label, or ], but found the end"),
        ("2x2 --start 1,2,3,0)", "but found \")\""),
        (&format!("--family lrx {many}"), "more than 256 starts"),
    ] {
        sandbox.exits(2, &format!("run {flags}")).notes(cause);
    }
}
