//! Solving any puzzle, and the positions that runs keep.

use std::collections::{HashMap, HashSet};

use super::Sandbox;

#[test]
fn the_samples_of_every_engine_lie_at_their_depths() {
    let sandbox = Sandbox::new();
    for (puzzle, engines) in [
        ("3x3", "bitmap frontier"),
        ("2x3 --wrap all --metric multi", "bitmap frontier reference product"),
        ("3x3 --start 1,2,?,?,?,?,?,?,? --fixed 2,2", "bitmap frontier"),
        ("--family lx --size 6", "bitmap frontier"),
        ("--family pyraminx", "bitmap"),
        ("quarter-plane", "frontier"),
        ("octant", "frontier"),
    ] {
        for engine in engines.split(' ') {
            let run = format!("run {puzzle} --engine {engine} --sample 3 --dir it --depth");
            sandbox.run(&format!("{run} 2"));
            let terms = sandbox.run("resume it --depth 6").out;
            sandbox.write("sample", sandbox.run("export it --format positions").out);
            let copies = |line: &str| {
                let (depth, count) = line.split_once(' ').unwrap();
                vec![depth.to_owned(); count.parse::<usize>().unwrap().min(3)]
            };
            let solved = sandbox.run("solve --file sample").out;
            let lengths = solved.lines().map(|line| line.split(' ').next().unwrap());
            assert!(lengths.eq(terms.lines().flat_map(copies)), "{puzzle}, {engine}: {solved}");
            std::fs::remove_dir_all(sandbox.path("it")).unwrap();
        }
    }
    sandbox.run("run 2x2 --sample 9 --dir it");
    sandbox.run("verify it --solve").shows("12 positions solved");
    let record = sandbox.run("export it --format json").out;
    sandbox.write("it.json", record.replace("\"1 0 2 3\"", "\"1 3 2 0\""));
    sandbox.exits(3, "verify it.json --solve").shows("counted in layer 1, lies 2 moves");
}

#[test]
fn a_sample_favours_no_position() {
    let sandbox = Sandbox::new();
    for engine in ["bitmap", "frontier"] {
        // By symmetry, the blank is in each of four cells equally often.
        sandbox.run(&format!(
            "run 3x3 --blank 1,1 --depth 11 --sample 256 --engine {engine} --dir {engine}"
        ));
        let text = sandbox.run(&format!("export {engine} --format positions")).out;
        let last: HashSet<_> = text.lines().filter(|line| line.ends_with("depth 11")).collect();
        let mut by_blank = HashMap::new();
        last.iter().for_each(|line| *by_blank.entry(line.find('0')).or_insert(0) += 1);
        assert_eq!((last.len(), by_blank.len()), (256, 4));
        assert!(by_blank.values().all(|count| (30..100).contains(count)), "{by_blank:?}");
    }
}

#[test]
fn shortest_solutions_are_counted_listed_and_checked() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("solve 283/164/705 --goal 123/804/765").out, "5 6 8 2 1 8\n");
    assert_eq!(
        sandbox.run("solve 283/164/705 --goal 123/804/765 --notation udlr").out,
        "5 D D R U L\n"
    );
    // With letters for tiles, the same position goes to the solver of all other puzzles.
    for position in ["867/254/301", "hfg/bed/c0a --goal abc/def/gh0"] {
        assert_eq!(sandbox.run(&format!("solve {position} --count")).out, "31 40\n");
    }
    for position in [
        "0,5,4/3,2,1 --metric multi",
        "1,2,3/0,5,4 --wrap all",
        "aa0/b0b --goal aab/b00",
        "4,2,1,3 --family pancake --size 4",
    ] {
        for notation in ["tiles", "udlr"]
            .into_iter()
            .take(if position.contains("/0,") || position.starts_with('0') { 2 } else { 1 })
        {
            let all = sandbox.run(&format!("solve {position} --all --notation {notation}")).out;
            let count = sandbox.run(&format!("solve {position} --count")).out;
            assert!(
                count.ends_with(&format!(" {}\n", HashSet::<&str>::from_iter(all.lines()).len()))
            );
            let moves = all.lines().last().unwrap().replace(' ', ",");
            sandbox.run(&format!("check {position} --solution {moves}")).shows("solved in");
        }
    }
    sandbox.run("check 283/164/705 --goal 123/804/765 --solution ddrul");
    sandbox.exits(3, "check 283/164/705 --solution 6,3").shows("move 2, 3, is not possible");
    assert_eq!(sandbox.run("solve A080601 R U R' F2").out, "4 F2 R U' R'\n");
    sandbox.exits(3, "solve 2,1,3,4/5,6,7,8/9,10,11,12/13,14,15,0 --wrap all");
    sandbox.exits(3, "check 2,1,3,4 --generator (1,2,3) --generator (2,3,4)");
    sandbox.run("export --format svg --position 123/405/786").shows("move 2: tile 6");
}

#[test]
fn files_of_positions_read_as_they_come() {
    let sandbox = Sandbox::new();
    for text in [
        "1 2 3 4 9 6 7 5 8\n1 2 3 4 5 6 7 9 8",
        "sep=;\nMy 8 puzzles\nid;a;b;c;d;e;f;g;h;i\n1;1;2;3;4;;6;7;5;8\n2;1;2;3;4;5;6;7;;8",
        "1 2 1 2 3 4 0 6 7 5 8\n2 1 1 2 3 4 5 6 7 0 8",
        "array([[1, 2, 3],\n       [4, 0, 6],\n       [7, 5, 8]])\n\n123\n456\n7*8",
    ] {
        sandbox.write("it", text);
        assert_eq!(sandbox.run("solve --file it").out, "2 5 8\n1 8\n", "{text}");
    }
    sandbox.exits(3, "solve 14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3").notes("--goal blank-first");
}

#[test]
fn a_puzzle_of_over_2_to_the_128_positions_needs_no_search_to_check() {
    let sandbox = Sandbox::new();
    let join = |numbers: Vec<usize>| Vec::from_iter(numbers.iter().map(usize::to_string)).join(",");
    let stack = |size: usize| join((0..size).map(|place| place * 3 % size + 1).collect());
    let tiles = |cells: usize| join((0..cells).map(|cell| cell * 5 % cells).collect());
    for position in [
        format!("{} --family pancake --size 35", stack(35)),
        format!("{} --board 7x7 --wrap all", tiles(49)),
    ] {
        assert_eq!(sandbox.run(&format!("check {position} --memory 1M")).out, "solvable\n");
    }
    // Both puzzles keep parity, and 3 is no square modulo 41, so it multiplies by an odd permutation.
    for position in [
        format!("{} --family topspin --size 41", stack(41)),
        format!("2,1,{} --board 8x8 --wrap all", join((3..64).chain([0]).collect())),
    ] {
        for command in ["check", "solve"] {
            let printed = sandbox.exits(3, &format!("{command} {position} --memory 1M"));
            assert_eq!(printed.out, "unsolvable\n");
        }
    }
}

#[test]
fn a_check_past_its_memory_is_a_request_that_cannot_fit() {
    let sandbox = Sandbox::new();
    // Two blanks and a dead end leave `check` to search too.
    let puzzle = "--board 3x4 --fixed 0,1 --goal 1,2,3,4/5,6,7,8/9,10,0,0 --memory 20K";
    sandbox.write("two", "5 2 10 9/8 7 6 1/4 3 0 0\n1 2 3 4/5 6 7 8/9 0 10 0\n");
    let out = sandbox.exits(2, &format!("check --file two {puzzle}")).notes("--memory").out;
    let lines = Vec::from_iter(out.lines());
    assert!(lines[0].starts_with("unknown # the search needs more than its --memory"), "{out}");
    assert_eq!(lines[1..], ["solvable"]);
}

#[test]
fn a_solution_needs_next_to_no_memory_and_a_time_limit_leaves_a_bound() {
    let sandbox = Sandbox::new();
    sandbox.run("run --family pancake --size 8 --sample 1 --dir it");
    sandbox.run("verify it --solve --memory 20K");
    sandbox.run("export A080601 --format svg --position R,U,F,L,D,B --memory 20K").shows("move 6");
    let superflip = "U,R2,F,B,R,B2,R,U2,L,B2,R,U3,D3,R2,F,R3,L,B2,U2,F2";
    let out = sandbox.exits(75, &format!("solve A080601 {superflip} --time-limit 0.3s")).out;
    let bound = out.strip_prefix("unknown # stopped; a solution has at least ").unwrap();
    assert!((4..=20).contains(&bound.split(' ').next().unwrap().parse().unwrap()), "{out}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_table_finds_its_distances_in_little_memory() {
    let sandbox = Sandbox::new();
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        r#"ulimit -v 200000; exec "$0" table A048200"#,
        env!("CARGO_BIN_EXE_slidecount"),
    ]);
    let output = limited.current_dir(sandbox.path("")).output().unwrap();
    super::Printed::expecting(0, output)
        .shows("9 lx 9 42 computed now")
        .shows("11 lx 11 67 computed now");
}
