//! Puzzle files of ksolve, twsearch, cubing.js and GAP, and lists of generators.

use fastrand::Rng;
use slidecount::config::PuzzleOptions;

use super::{Printed, Sandbox};

const TWIRL: &str = "Set DISC 5 3\nSolved\nDISC\n1 2 3 4 5\nEnd\nMove A\nDISC\n2 3 1 4 5\nEnd\n\
    Move B\nDISC\n1 2 4 5 3\n0 0 1 0 0\nEnd\n";
const TWIRL_TERMS: &str = "1, 10, 32, 160, 492, 1808, 4178, 4895, 2608, 348, 48";
const TWIRL_JSON: &str = r#"{"orbits": {"DISC": {"numPieces": 5, "orientations": 3}},
    "startPieces": {"DISC": {"permutation": [0, 1, 2, 3, 4], "orientation": [0, 0, 0, 0, 0]}},
    "moves": {"A": {"DISC": {"permutation": [1, 2, 0, 3, 4], "orientation": [0, 0, 0, 0, 0]}},
        "B": {"DISC": {"permutation": [0, 1, 3, 4, 2], "orientation": [0, 0, 0, 0, 1]}}}}"#;
const WHEELS: &str = "Set BEAD 6 1\nSolved\nBEAD\n1 2 3 4 5 6\nEnd\nMove P\nBEAD\n2 3 4 1 5 6\nEnd\n\
    Move Q\nBEAD\n1 2 4 5 6 3\nEnd\n";
const WHEELS_TERMS: &str = "1, 6, 18, 45, 40, 9, 1";
const WHEELS_JSON: &str = r#"{"name": "wheels",
    "orbits": [{"orbitName": "BEAD", "numPieces": 6, "numOrientations": 1}],
    "defaultPattern": {"BEAD": {"pieces": [0, 1, 2, 3, 4, 5], "orientation": [0, 0, 0, 0, 0, 0]}},
    "moves": {
        "P": {"BEAD": {"permutation": [1, 2, 3, 0, 4, 5], "orientationDelta": [0, 0, 0, 0, 0, 0]}},
        "Q": {"BEAD": {"permutation": [0, 1, 3, 4, 5, 2], "orientationDelta": [0, 0, 0, 0, 0, 0]}}}}"#;
const RINGS: &str = "M_a:=(1,2,3,4,5);\nM_b:=(4,5,6,7);\nGen:=[\nM_a,M_b\n];\n";
const RINGS_TERMS: &str = "1, 4, 11, 28, 68, 152, 334, 664, 1124, 1448, 1032, 172, 2";

/// The terms of a b-file, with commas.
pub fn terms(printed: &Printed) -> String {
    Vec::from_iter(printed.out.split_whitespace().skip(1).step_by(2)).join(", ")
}

/// The terms of the puzzle in a file.
fn count(name: &str, text: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write(name, text);
    terms(&sandbox.run(&format!("run {name} {flags}")))
}

fn with_derived(moves: &str) -> String {
    WHEELS_JSON.replace("\"moves\"", &format!("\"derivedMoves\": {{{moves}}}, \"moves\""))
}

#[test]
fn each_format_gives_its_terms() {
    let hints = "PruningTables\nBEAD_p\nEnd\nForbiddenPairs\nP P\nEnd\nMultiplicators\nP*2=P2\nEnd";
    let rewrapped = TWIRL.replace("DISC\n1 2 4 5 3\n0 0 1", "DISC 1 2\n4 5 3 0 0 4");
    let cube = "G := Group(\n (1,2,3,4,5), # a ring\n (4,5,\\\n6,7) );;\nSize(G);";
    for (name, text, expected) in [
        ("it.def", format!("Name Twirl\n\n{TWIRL}").as_str(), TWIRL_TERMS),
        ("it.KSOLVE", &rewrapped, TWIRL_TERMS),
        ("it.json", TWIRL_JSON, TWIRL_TERMS),
        ("it.def", &format!("{WHEELS}{hints}"), WHEELS_TERMS),
        ("it.JSON", WHEELS_JSON, WHEELS_TERMS),
        ("it.gap", &format!("# two rings\n{RINGS}"), RINGS_TERMS),
        ("it.gap", cube, RINGS_TERMS),
        ("it.gap", "a:=(1,2,3,4,5);; b:=(4,5)*(4,6)*(4,7);", RINGS_TERMS),
        ("it.gap", "a:=(1,2,3,4,5); c:=(1,2); L:=[a^-1,(4,5,6,7)]; G:=Group(L);", RINGS_TERMS),
    ] {
        assert_eq!(count(name, text, ""), expected, "{text}");
    }
}

#[test]
fn every_command_takes_a_puzzle_file() {
    let sandbox = Sandbox::new();
    for (name, text) in [("it.Def", WHEELS), ("it.json", WHEELS_JSON)] {
        sandbox.write(name, text);
        sandbox.write("it.toml", format!("[puzzle]\ntws = '{name}'"));
        sandbox.run(&format!("plan {name}"));
        let run = sandbox.run(&format!("run {name}"));
        run.notes("read 2 generators: P, Q; the group has order 120");
        assert_eq!(terms(&sandbox.run("run it.toml")), WHEELS_TERMS);
        sandbox.run(&format!("status {name}"));
        sandbox.run(&format!("check {name} P Q --solution Q',P'")).shows("solved in 2 moves");
    }
    sandbox.write("it.gap", RINGS);
    // The piece in place 1 goes to place 2, as in GAP.
    sandbox.run("check it.gap 5,1,2,3,4,6,7 --solution M_a'").shows("solved in 1 move");
    assert_eq!(terms(&sandbox.run("run it.gap --moves b")), "1, 2, 1");
}

#[test]
fn identical_pieces_and_free_orientations_are_honoured() {
    let start = "\"orientation\": [0, 0, 0, 0, 0]}},\n    \"moves\"";
    let free = TWIRL_JSON.replace(start, "\"orientationMod\": [1, 1, 1, 1, 1]}}, \"moves\"");
    let unturned = TWIRL.replace("1 2 3 4 5\n", "1 2 3 4 5\n? ? ? ? ?\n");
    assert_eq!(count("it.json", &free, ""), count("it.tws", &unturned, ""));
    assert_eq!(count("it.gap", "Gen:=[(1,2,3,4)]; ip:=[[1,3],[2,4]];", ""), "1, 1");
    // Two identical pieces of two stickers each, of which only the first are listed.
    assert_eq!(count("it.gap", "Gen:=[(1,3)(2,4),(1,2)]; ip:=[[1,3]];", ""), "1, 1, 1, 1");
    let labelled = WHEELS.replace("1 2 3 4 5 6", "10 20 30 40 50 255");
    assert_eq!(count("it.tws", &labelled, ""), WHEELS_TERMS);
}

#[test]
fn a_definition_may_name_a_later_one() {
    let later = "MoveSequence S V2 P'\nMoveAlias V T\nMoveSequence T P Q\n";
    let plain = format!("{WHEELS}MoveSequence S P Q P Q P'\nMoveSequence T P Q");
    let expected = count("it.tws", &plain, "");
    assert_ne!(expected, WHEELS_TERMS);
    assert_eq!(count("it.tws", &format!("{WHEELS}{later}"), ""), expected);
    assert_eq!(count("it.json", &with_derived(r#""S": "[P: Q P Q]", "T": "P Q""#), ""), expected);
    assert_eq!(count("it.json", &with_derived(r#""S": "T2 P'", "T": "P Q""#), ""), expected);
    let power = format!("{WHEELS}MoveAlias V P\nMoveSequence Q2 Q2");
    assert_eq!(count("it.tws", &power, "--moves V2,Q2"), count("it.tws", WHEELS, "--moves P2,Q2"));
}

#[test]
fn what_a_file_cannot_mean_is_refused_by_name() {
    let sandbox = Sandbox::new();
    let wheels = |rest: &str| format!("{WHEELS}{rest}");
    let halved = "\"orientationMod\": [2, 2, 2, 2, 2, 2]}},\n\"moves\"";
    let halved = WHEELS_JSON
        .replace("\"numOrientations\": 1", "\"numOrientations\": 4")
        .replace("\"orientation\": [0, 0, 0, 0, 0, 0]}},\n    \"moves\"", halved);
    for (target, text, cause) in [
        ("it.def", wheels("Ignore\nBEAD\n0 0 0 0 1 1\nEnd"), "line 14: Ignore is not supported"),
        ("it.def", wheels("Block\nBEAD\n1 2\nEnd"), "line 14: Block is not supported"),
        ("it.def", wheels("MoveLimits\nP 1\nEnd"), "line 14: MoveLimits is not supported"),
        ("it.def", wheels("PruningTables\nMove R\nEnd"), "line 14: this block has no End"),
        ("it.def", wheels("\n# a note\nMoev R"), "line 16: \"Moev\" is not a command"),
        ("it.tws", wheels("MoveSequence A B\nMoveAlias B A"), "A is defined in terms of itself"),
        ("it.tws", wheels("MoveSequence A P A"), "line 14: the move A is defined in terms"),
        ("it.tws --moves Fv'", wheels("MoveSequence Fv P Q"), "Fv' is a rotation"),
        ("it.json", with_derived(r#""A": "[P, A]""#), "A is defined in terms of itself"),
        ("it.json", with_derived(r#""P": "Q""#), "the move P is defined twice"),
        ("it.json", WHEELS_JSON.replace("\"name\"", "\"bandages\""), "unknown field `bandages`"),
        ("it.json", WHEELS_JSON.replace("3, 0, 4", "3, 3, 4"), "permutation of BEAD has 3 twice"),
        ("it.json", halved, "orientationMod of 2 is not supported"),
        ("it.gap", format!("{RINGS}H:=Group(M_a);"), "line 6: this is a second list"),
        ("it.gap", format!("{RINGS}H:=Centre(Gen);"), "line 6: expected a permutation"),
        ("it.gap", "a:=(1,2);\nGen:=[a,b];".into(), "line 2: no permutation above is named \"b\""),
        ("it.gap", "a:=(0,1);".into(), "GAP counts from 1"),
        ("it.gap", "a:=(1,999999999999);".into(), "past the limit of 256"),
        ("it.gap", "# nothing".into(), "it has no generators"),
    ] {
        sandbox.write(target.split(' ').next().unwrap(), text);
        sandbox.exits(2, &format!("run {target}")).notes(cause);
    }
}

#[test]
fn commas_part_generators() {
    let sandbox = Sandbox::new();
    for list in [
        "(1,2,3,4),(5,6,7)",
        "[(1,2,3,4),(5,6,7)]",
        "Group([(1,2,3,4),(5,6,7)]);",
        "Group((1,2,3,4),(5,6,7))",
        "[[2,3,4,1,5,6,7],[1,2,3,4,6,7,5]]",
    ] {
        let printed = sandbox.run(&format!("run --generator {list}"));
        assert_eq!(terms(&printed), "1, 4, 5, 2");
        printed.notes("read 2 generators: g1 = (1 2 3 4), g2 = (5 6 7); the group has order 12");
    }
    let one = sandbox.run("run --generator (1,2,3,4)(5,6,7)").notes("read 1 generator:");
    assert_eq!(terms(&one), "1, 2, 2, 2, 2, 2, 1");
    sandbox.exits(2, "run --generator [[0,1],[1,2]]").notes("write cycles in parentheses");
    sandbox.exits(2, "run --generator (1,2),x").notes("but found \"x\"");
}

#[test]
fn tuples_of_all_the_pieces_have_two_readings() {
    let sandbox = Sandbox::new();
    for tuples in ["(1,2,3,4,0) --generator (1,0,2,3,4)", "[(1,2,3,4,0),(1,0,2,3,4)]"] {
        let refusal = sandbox.exits(2, &format!("run --generator {tuples}"));
        refusal.notes("\"[1,0,2,3,4]\" for the one-line form, or \"(1 0 2 3 4)\" for the cycle");
    }
    let lines = sandbox.run("run --generator [1,2,3,4,0] --generator [1,0,2,3,4]");
    assert_eq!(terms(&lines), "1, 3, 6, 10, 16, 24, 29, 21, 6, 3, 1");
    let cycles = sandbox.run("run --generator Group((1,2,3,4,0),(1,0,2,3,4)) --depth 3");
    assert_eq!(terms(&cycles), "1, 4, 10, 18");
    // As a one-line form this would move nothing.
    assert_eq!(terms(&sandbox.run("run --generator (1,2,3,4)")), "1, 2, 1");
}

#[test]
fn a_word_inserted_anywhere_changes_the_puzzle_or_is_refused() {
    let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(1));
    let build = |kind: &str, text: &str| {
        let mut options = PuzzleOptions::default();
        match kind {
            "generator" => options.generator = vec![text.into()],
            "start" => (options.family, options.start) = ("lrx".parse().ok(), vec![text.into()]),
            file => {
                sandbox.write(file, text);
                options.tws = Some(sandbox.path(file));
            }
        }
        options.build().ok()
    };
    for (kind, text) in [
        ("it.tws", format!("{TWIRL}MoveSequence S A B'\nIllegal DISC 1 4\n").as_str()),
        ("it.def", TWIRL),
        ("it.json", TWIRL_JSON),
        ("it.json", &with_derived(r#""S": "[P, Q]""#).replace("\"name\": \"wheels\",", "")),
        ("it.gap", &format!("{RINGS}ip:=[[1,2],[3]];\n")),
        ("generator", "Group([(1,2,3,4), (5,6)(7,8)])"),
        ("generator", "[1, 2, 0, 3]"),
        ("start", "[1, 1, 2 / a b]"),
    ] {
        let original = build(kind, text).unwrap();
        let is_word =
            |at: usize| text[at..].starts_with(|it: char| it.is_alphanumeric() || it == '_');
        for at in (0..=text.len()).filter(|&at| at == 0 || !(is_word(at - 1) && is_word(at))) {
            let word =
                rng.choice(["9", "1", "0", "A", "word", "End", "?", "-3", "(9,10)"]).unwrap();
            let changed = format!("{} {word} {}", &text[..at], &text[at..]);
            assert_ne!(build(kind, &changed).as_ref(), Some(&original), "{changed}");
        }
    }
}
