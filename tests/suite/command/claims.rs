//! Who has a term, as every command says it.

use serde_json::Value;

use super::{Printed, Sandbox, published};

/// Rubik's cube by its 48 stickers, as GAP's documentation numbers them: three faces of it.
const STICKERS: [&str; 3] = [
    "(1,3,8,6)(2,5,7,4)(9,33,25,17)(10,34,26,18)(11,35,27,19)",
    "(17,19,24,22)(18,21,23,20)(6,25,43,16)(7,28,42,13)(8,30,41,11)",
    "(25,27,32,30)(26,29,31,28)(3,38,43,19)(5,36,45,21)(8,33,48,24)",
];

#[test]
fn a_row_of_a_triangle_is_published() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("extend --family pancake --size 7");
    printed.shows("confirmed: a(0)-a(8); A092113 goes to a(8)");
    assert!(!sandbox.path("runs/pancake-7/submission/extensions.txt").exists());
    sandbox
        .write("row.toml", "[puzzle]\nfamily = 'pancake'\nsize = 7\n[published]\nid = 'A092113'");
    sandbox.run("extend row.toml").shows("runs/pancake-7/submission");
    assert!(!sandbox.path("runs/pancake-7/submission/b092113.txt").exists());
    sandbox.run("verify runs").shows("8 35 published");
    let pancakes =
        |size: usize| sandbox.run(&format!("run --family pancake --size {size} --depth 3"));
    pancakes(12).notes("a(0) to a(3): published, matching the CayleyPy project");
    pancakes(13).notes("a(0) to a(3): known elsewhere, matching the CayleyPy project");
    pancakes(16).notes("a(0) to a(3): not in the catalogue and unconfirmed");
    let recorded = sandbox.run("run --family prefix-transpositions --size 12 --depth 2");
    recorded.notes("recorded, matching results/A164645/b164645.txt");
}

#[test]
fn a_term_whose_value_is_not_at_hand_is_neither_claimed_nor_confirmed() {
    let sandbox = Sandbox::new();
    sandbox.run("run --family burnt-pancake --size 11 --depth 2 --dir d");
    sandbox.run("verify d").shows("2 110 known elsewhere and unconfirmed");
    sandbox.run("export d --format csv").shows("2,110,known elsewhere,Richard Korf,unconfirmed");

    let link = "<a href=\"/A999999/b999999.txt\">Table of n, a(n) for n = 0..4</a>";
    sandbox.write("e.seq", format!("%I A999999\n%S A999999 1,3\n%H A999999 N. N., {link}\n"));
    sandbox.run("extend 2x3x4 --depth 6 --against e.seq --author <Me>");
    let read = |name: &str| sandbox.read(&format!("runs/2x3x4-single/submission/{name}"));
    assert!(read("extensions.txt").starts_with("a(5)-a(6) from "));
    assert_eq!(read("b999999.txt").lines().count(), 7);
    assert_eq!(
        read("link.txt"),
        "&lt;Me&gt;, <a href=\"/A999999/b999999.txt\">Table of n, a(n) for n = 0..6</a> (terms \
         0..4 from N. N.)\n"
    );
}

#[test]
fn the_b_file_is_named_after_the_entry_that_against_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("it.seq", "%I A080617\n%S A080617 1,4,10,24\n%O A080617 0,2\n");
    let puzzle = "--generator (1,2,3,4)(5,6,7,8)(9,10,11,12),(6,13,3,14)(2,15,7,16)(17,18,19,20)";
    sandbox.run(&format!("extend {puzzle} --against it.seq --depth 4 --dir d"));
    let run = std::fs::read_dir(sandbox.path("d")).unwrap().next().unwrap().unwrap().path();
    assert!(
        std::fs::read_to_string(run.join("submission/b080617.txt")).unwrap().ends_with("\n4 58\n")
    );
}

#[test]
fn a_puzzle_is_recognised_in_any_numbering() {
    let sandbox = Sandbox::new();
    // The corners of those three faces are the pocket cube.
    let is_of_corners = |cycle: &&str| {
        !["(2,", "(10,", "(18,", "(7,", "(26,", "(5,"].iter().any(|it| cycle.starts_with(it))
    };
    let corners =
        STICKERS.map(|face| face.split_inclusive(')').filter(is_of_corners).collect::<String>());
    let run = |faces: [&str; 3]| {
        let mut command = sandbox.command("run --metric half --depth 4");
        let output = command.args(faces.map(|face| format!("--generator={face}"))).output();
        Printed::expecting(0, output.unwrap())
    };
    run(corners.each_ref().map(String::as_str)).notes("a(0) to a(4): published, matching A079761");
    run(STICKERS).notes("a(0) to a(4): not in the catalogue");

    let lrx = sandbox.run("run --generator (1,3,5,2,4,6) --generator (5,2)");
    lrx.notes("known elsewhere, matching the CayleyPy project");
    // As many moves and positions, but the swap is not of neighbours.
    sandbox.run("run --generator (1,2,3,4,5) --generator (1,2,3,4)").notes("not in the catalogue");

    sandbox.write("grid.txt", "a b\nb c\nd e\ne f\na d\nb e\nc f\n");
    sandbox.run("run --edges grid.txt --blank f").notes("published, matching A090034");
    sandbox.run("run --edges grid.txt --blank b").notes("not in the catalogue");
    sandbox.run("run 3x3 --fixed 2,0 --fixed 2,1 --fixed 2,2").notes("matching A090034");
    sandbox.run("run 2x2x2 --metric multi").notes("matching A090572");
}

#[test]
fn with_no_goal_a_transposition_goes_on_to_the_first_row_that_the_entry_lacks() {
    Sandbox::new().run("extend A349244").shows("beyond the entry as of 2023-04-26: a(27)-a(68)");
}

#[test]
fn a_term_that_no_source_has_is_only_beyond_the_entry() {
    let sandbox = Sandbox::new();
    let beyond = "beyond the entry as of 2023-04-26";
    let printed = sandbox.run("extend A090378 --depth 16").shows(&format!("{beyond}: a(16)"));
    let method = sandbox.read("runs/A090378/submission/method.md");
    assert!(method.contains(&format!("a(16): {beyond} and confirmed by double check")), "{method}");
    assert!(!(printed.out + &printed.err + &method).contains("new"));

    sandbox.run("extend 2x3x4 --depth 3").shows("not in the catalogue: a(0)-a(3)");
    assert!(!sandbox.path("runs/2x3x4-single/submission/extensions.txt").exists());
    for command in ["status", "verify", "export --format svg"] {
        let printed = sandbox.run(&format!("{command} 2x3x4")).shows("not in the catalogue");
        assert!(!printed.out.contains("new"), "{command}");
    }
}

#[test]
fn whoever_has_a_table_has_its_radius_and_its_antipodes() {
    let sandbox = Sandbox::new();
    (sandbox.run("table A186783 A039745 A092113 A090163"))
        .shows("15 lrx 15 105 quoted from the CayleyPy project; known elsewhere")
        .shows("15 lx 15 141 quoted from A039745\n")
        .shows("97 pancake 12 167 quoted from the CayleyPy project\n")
        .shows("98 pancake 13 1 quoted from the CayleyPy project; known elsewhere");
    let list: Value = serde_json::from_str(&sandbox.run("list --json").out).unwrap();
    let pancakes = list.as_array().unwrap().iter().find(|it| it["sequence"] == "A092113").unwrap();
    assert_eq!(
        (&pancakes["published"]["n"], &pancakes["as_of"]),
        (&97.into(), &"2024-01-08".into())
    );

    sandbox
        .run("extend A092113 --depth 10")
        .shows("A092113 goes to a(97), so no b-file is written");
    assert!(
        sandbox.read("runs/A092113/submission/extensions.txt").starts_with("a(1)-a(68) confirmed")
    );
}

#[test]
fn the_terms_of_against_are_never_claimed_at_a_later_start() {
    let sandbox = Sandbox::new();
    let layers = sandbox.run("run A090378 --depth 17 --dir live").out;
    let moves = sandbox.run("transpose A349244 --rows 3 --bfile --dir live-rows").out;
    let triangle = std::fs::read_to_string("results/A164645/b164645.txt").unwrap();
    for (name, depth, live, claim) in [
        ("A090378", 16, layers, "a(16) from"),
        ("A349244", 3, moves, "a(27)-a(68) from"),
        ("A164645", 10, triangle, "a(55) from"),
    ] {
        sandbox.write("live.txt", live);
        let extensions = |flag: &str| {
            sandbox.run(&format!("extend {name} --depth {depth} {flag}"));
            sandbox.read(&format!("runs/{name}/submission/extensions.txt"))
        };
        assert!(extensions("").starts_with(claim), "{name}");
        let informed = extensions("--against live.txt");
        std::fs::remove_file(sandbox.path("live.txt")).unwrap();
        assert!(informed.contains("confirmed by") && extensions("") == informed, "{name}");
    }
    sandbox.write("runs/A090378/against/.DS_Store", "junk");
    sandbox.write("short.txt", "1, 3");
    sandbox.run("extend A090378 --against short.txt").notes("live.txt has more than short.txt");
    let link = "<a href=\"/A090378/b090378.txt\">Rows n = 0..3, flattened</a>";
    sandbox.write("rows.seq", format!("%I A090378\n%S A090378 1,3\n%H A090378 N. N., {link}\n"));
    sandbox.exits(2, "extend A090378 --against rows.seq").notes("give that b-file");
    sandbox.write("junk.txt", "0 x");
    sandbox.exits(2, "extend A090378 --against junk.txt");
    sandbox.run("extend A090378").shows("live.txt goes to a(17)");
    assert!(
        sandbox
            .read("runs/A090378/submission/confirmed.txt")
            .starts_with(&published("A090378", 15))
    );
}

#[test]
fn a_record_that_no_run_can_have_written_is_refused() {
    let sandbox = Sandbox::new();
    for engine in ["product", "frontier", "bitmap"] {
        sandbox.run(&format!("run 2x2x3 --fixed 1,1,1 --depth 4 --engine {engine} --dir {engine}"));
    }
    for (run, place, value) in [
        ("product", "/config/engine", Value::from("Product")),
        ("product", "/config/engine", "product ".into()),
        ("product", "/config/engine", "frontier".into()),
        ("product", "/config/renumbered", true.into()),
        ("product", "/counts/4/double_checked", true.into()),
        ("frontier", "/counts/0/double_checked", true.into()),
        ("bitmap", "/config/renumbered", true.into()),
    ] {
        let text = sandbox.run(&format!("export {run} --format json")).out;
        let mut record: Value = serde_json::from_str(&text).unwrap();
        let (parent, key) = place.rsplit_once('/').unwrap();
        record.pointer_mut(parent).unwrap()[key] = value;
        sandbox.write("copy.json", record.to_string());
        let printed = sandbox.exits(2, &format!("verify {run} copy.json")).notes("copy.json");
        assert!(!printed.out.contains("confirmed by"), "{place}");
    }
    sandbox.run("run plane --depth 2 --engine frontier --dir plane");
    let record = sandbox.run("export plane --format json").out;
    sandbox.write("copy.json", record.replace("frontier", "bitmap"));
    sandbox.exits(2, "verify plane copy.json").notes("cannot count its puzzle");

    sandbox.run("transpose A349244 --rows 2 --dir t");
    let rows = sandbox.read("t/A349244.json");
    sandbox.write("rows.json", rows.replace("\"confirmed_rows\":0", "\"confirmed_rows\":3"));
    sandbox.exits(2, "verify rows.json").notes("no search backwards");
}

#[test]
fn the_advice_on_confirming_works() {
    for arguments in [
        "2x2x2 --fixed 1,1,1",
        "2x2x2 --fixed 1,1,1 --engine frontier --dir d/",
        "2x3x4 --depth 5 --engine product",
        "2x3x4 --depth 5 --engine reference",
        "2x3 --start 1,1,2,2,0,0",
        "--generator (1,2,3,4,5) --generator (1,2,3) --directed --renumber",
    ] {
        let sandbox = Sandbox::new();
        let notes = sandbox.run(&format!("run {arguments}")).err;
        let (_, advice) = notes.split_once("to confirm them: ").expect(&notes);
        let commands = advice.split('`').filter_map(|it| it.strip_prefix("slidecount "));
        let Printed { out, err } =
            Vec::from_iter(commands.map(|command| sandbox.run(command))).pop().unwrap();
        let verdicts = out + &err;
        assert!(
            verdicts.contains("confirmed by") && !verdicts.contains("unconfirmed"),
            "{verdicts}"
        );
    }
}

#[test]
fn work_on_a_puzzle_goes_on_in_its_directory_once_the_catalogue_has_the_puzzle() {
    let sandbox = Sandbox::new();
    // This is the name that the five-face cube has without its entry.
    let name = "rubiks-cube-moves-U-c36b7c5d";
    sandbox.run(&format!("run A080618 --depth 3 --engine frontier --dir runs/{name}-frontier"));
    sandbox.run("run A080618 --depth 4 --engine frontier").notes(name);
    std::fs::create_dir(sandbox.path(&format!("runs/{name}"))).unwrap();
    sandbox.run("extend A080618 --depth 3").shows(&format!("runs/{name}/submission"));
}
