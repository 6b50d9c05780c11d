//! `--double-check`, and how each command shows what it has confirmed.

use std::fs;

use serde_json::Value;

use super::Sandbox;

#[test]
fn a_finished_run_is_confirmed_as_far_as_it_is_double_checked() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("run --board 2x2x4 --depth 7 --engine product --dir d");
    let terms = first.notes("a(0) to a(7): not in the catalogue and unconfirmed").out;
    sandbox
        .run("resume d --depth 5 --double-check")
        .notes("a(0) to a(5): not in the catalogue and confirmed");

    sandbox.run("status d").shows("a(0) to a(5): confirmed by double check").shows("a(7): unconf");
    let verdicts = sandbox.run("verify d").out;
    assert_eq!(verdicts.matches("not in the catalogue and confirmed by double check").count(), 6);
    sandbox.run("export d").notes("includes a(6) to a(7): not in the catalogue and unconfirmed");
    sandbox
        .run("export d --format svg")
        .shows("not in the catalogue, confirmed")
        .shows("not in the catalogue, unconfirmed");
    let table = sandbox.run("export d --format csv").out;
    assert_eq!(table.matches(",confirmed by double check\n").count(), 6);
    let text = sandbox.run("export d --format json").out;
    let record: Value = serde_json::from_str(&text).unwrap();
    for key in ["double_checked", "confirmed"] {
        assert_eq!([5, 6].map(|n| &record["counts"][n][key]), [true, false], "{key}");
    }
    sandbox.write("d.json", text.replace(r#""confirmed":false"#, r#""confirmed":true"#));
    assert_eq!(
        sandbox.run("verify d.json").out.matches("not in the catalogue and unconfirmed").count(),
        2
    );

    assert_eq!(sandbox.run("resume d --depth 7").out, terms);
    assert_eq!(sandbox.run("export d").err, "");
}

#[test]
fn it_is_a_config_key_and_chooses_the_product_engine() {
    let sandbox = Sandbox::new();
    sandbox.write("my.toml", "[run]\nboard = '2x3'\ndepth = 30\ndouble-check = true\n");
    sandbox.run("run my.toml").notes("product engine").notes("and confirmed by double check");
    for arguments in
        ["run --start 1,1,2,3,4,0", "plan --start 1,1,2,3,4,0", "run --engine frontier"]
    {
        sandbox.exits(2, &format!("{arguments} my.toml --double-check")).notes("a second engine");
    }
}

#[test]
fn another_engine_confirms_the_terms_of_an_export() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 2x2x4 --depth 4 --engine frontier");
    let terms = sandbox.run("run --board 2x2x4 --depth 5 --engine product").out;
    assert_eq!(
        sandbox.run("export runs").notes("includes a(5): not in the catalogue and unconfirmed").out,
        terms
    );
    sandbox.run("run --board 2x2");
    sandbox.exits(2, "export runs").notes("several puzzles");
}

#[test]
fn a_merge_is_confirmed_once_every_share_is_double_checked() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 2x2x4 --depth 7 --part 0/2 --dir s/0 --double-check");
    sandbox.run("run --board 2x2x4 --depth 7 --part 1/2 --dir s/1");
    sandbox
        .run("merge s/0 s/1 --dir whole")
        .notes("a(0) to a(7): not in the catalogue and unconfirmed");
    sandbox.run("resume s/1 --double-check");
    sandbox
        .run("merge s/0 s/1 --dir whole")
        .notes("a(0) to a(7): not in the catalogue and confirmed");
    sandbox.run("status whole").shows("a(0) to a(7): confirmed by double check");
}

#[test]
fn the_tables_of_shares_disturb_no_command_and_go_with_a_merge_or_a_clean() {
    let sandbox = Sandbox::new();
    for index in 0..2 {
        sandbox.run(&format!("run --board 2x2 --depth 4 --part {index}/2 --dir s/{index}"));
    }
    // Tables this small are not worth a file, so one is put where the shares would keep it.
    let puzzle = "2x2".parse::<slidecount::Puzzle>().unwrap().to_string();
    let tables = sandbox.path("s/slidecount-tables");
    let folder = tables.join(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(puzzle.as_bytes())));
    for command in ["merge", "clean"] {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("0.table"), "table").unwrap();
        for reader in ["status s", "verify s", "verify s/0 s/slidecount-tables"] {
            assert_eq!(sandbox.run(reader).err, "");
        }
        sandbox.run(&format!("{command} s/0 s/1 s/slidecount-tables"));
        assert!(!tables.exists(), "{command}");
    }
}

#[test]
fn a_first_count_stands_for_the_direct_route_and_gives_no_term() {
    let sandbox = Sandbox::new();
    let terms = sandbox.run("run 2x2x4 --depth 9 --engine product --dir all").out;
    sandbox.run("run 2x2x4 --depth 7 --engine product --dir first");
    let first = sandbox.run("export first --format json").out;
    sandbox.write("first.json", &first);

    let checked = sandbox.run("run 2x2x4 --depth 5 --first-count first.json --dir d");
    assert_eq!(
        checked.notes("a(0) to a(5): not in the catalogue and confirmed").out.lines().count(),
        6
    );
    // Neither the flag nor its file is needed again, and deeper terms get both routes.
    fs::remove_file(sandbox.path("first.json")).unwrap();
    let deeper = sandbox.run("run 2x2x4 --depth 9 --engine product --dir d");
    assert_eq!(deeper.notes("a(0) to a(9): not in the catalogue and confirmed").out, terms);
    sandbox.run("export d --format json").shows(r#""first_count_to":7"#);
    let tasks = |dir: &str| {
        let out = sandbox.run(&format!("verify {dir} --recompute 100%")).out;
        let line = out.lines().find(|line| line.contains(" tasks")).unwrap();
        line.split(' ').find_map(|word| word.parse::<u32>().ok()).unwrap()
    };
    assert!(tasks("d") > 2 * (tasks("all") - tasks("first")), "both routes have tasks");
    sandbox.exits(2, "run 2x2x4 --depth 7 --first-count d").notes("has only the route");
    sandbox.exits(2, "extend 2x2x4 --depth 7 --first-count first --engine frontier");

    let mut wrong: Value = serde_json::from_str(&first).unwrap();
    let layer = &mut wrong["counts"][6];
    layer["count"] = (layer["count"].as_u64().unwrap() + 1).into();
    sandbox.write("torn.json", wrong.to_string());
    sandbox.exits(3, "run 2x2x4 --depth 7 --first-count torn.json").notes("torn.json: a(6) is");
    let cell = &mut wrong["counts"][6]["by_end_cell"][0];
    *cell = (cell.as_u64().unwrap() + 1).into();
    sandbox.write("wrong.json", wrong.to_string());
    let failed = sandbox.exits(3, "run 2x2x4 --depth 7 --first-count wrong.json --dir w");
    assert_eq!(failed.notes("the double check of depth 6 failed").out.lines().count(), 6);
    sandbox.exits(2, "run 2x2x5 --depth 7 --first-count first").notes("is of 2x2x4");
    for dir in ["all", "d"] {
        let arguments = format!("resume {dir} --depth 10 --first-count wrong.json");
        sandbox.exits(3, &arguments).notes("the end cells of a(6)");
        sandbox.run(&format!("verify {dir}"));
    }
}

#[test]
fn every_end_cell_of_a_first_count_is_compared() {
    let sandbox = Sandbox::new();
    sandbox.run("run 2x2x3 --blank 0,0,1 --fixed 1,1,1 --depth 4 --engine frontier --dir first");
    let first: Value =
        serde_json::from_str(&sandbox.run("export first --format json").out).unwrap();
    for cell in 0..first["counts"][4]["by_end_cell"].as_array().unwrap().len() {
        let mut wrong = first.clone();
        for place in ["count".into(), format!("by_end_cell/{cell}")] {
            let count = wrong.pointer_mut(&format!("/counts/4/{place}")).unwrap();
            *count = (count.as_u64().unwrap() + 1).into();
        }
        sandbox.write("wrong.json", wrong.to_string());
        let run = "run wrong.json --depth 4 --first-count wrong.json";
        assert_eq!(sandbox.exits(3, &format!("{run} --dir {cell}")).out.lines().count(), 4);
        sandbox.run(&format!("{run} --part 0/1 --dir share-{cell}"));
        sandbox.exits(3, &format!("merge share-{cell}"));
    }
}

#[test]
fn shares_that_took_a_first_count_at_different_depths_merge() {
    let sandbox = Sandbox::new();
    let terms = sandbox.run("run 2x2x4 --depth 9 --engine frontier --dir first").out;
    sandbox.run("run 2x2x4 --depth 7 --part 0/2 --dir 0");
    sandbox.run("run 2x2x4 --depth 5 --part 1/2 --dir 1");
    sandbox.exits(2, "resume 1 --first-count 0").notes("has no terms");
    sandbox.run("resume 1 --depth 7 --first-count first");
    sandbox.exits(3, "merge 0 1").notes("the same --first-count");
    sandbox.run("resume 0 --double-check");
    sandbox.run("merge 0 1 --dir all").notes("a(0) to a(7): not in the catalogue and confirmed");
    // The merged run has the record too, for the depths that the shares left.
    assert_eq!(sandbox.run("resume all --depth 9").out, terms);
    sandbox.run("export all --format json").shows(r#""first_count_to":9"#);
}

#[test]
fn a_merge_is_compared_with_the_terms_of_the_run_that_it_replaces() {
    let sandbox = Sandbox::new();
    sandbox.write("b.txt", "1, 3, 7, 999");
    sandbox.run("run 2x2x4 --depth 1 --engine product --against b.txt --dir all");
    sandbox.run("run 2x2x4 --depth 3 --part 0/1 --dir 0");
    sandbox.exits(3, "merge 0 --dir all").notes("b.txt has");
}

#[test]
fn shares_and_campaigns_take_a_first_count() {
    let sandbox = Sandbox::new();
    sandbox.run("run 2x2x4 --depth 6 --engine frontier --dir first");
    for depth in [5, 8] {
        for index in 0..2 {
            let share = format!("--part {index}/2 --dir s/{index}");
            sandbox.run(&format!("run 2x2x4 --depth {depth} --first-count first {share}"));
        }
        let merged = sandbox.run("merge s/0 s/1 --dir runs/2x2x4-single/product");
        merged.notes(&format!("a(0) to a({depth}): not in the catalogue and confirmed"));
    }
    sandbox.write("all.toml", "[[run]]\nboard = '2x2x4'\ndepth = 9\nfirst-count = 'first'\n");
    sandbox.run("extend all.toml").shows("not in the catalogue: a(0)-a(9)");
    let method = sandbox.read("runs/2x2x4-single/submission/method.md");
    for command in ["--engine frontier --depth 6`", "--depth 9 --first-count first-count.json`"] {
        assert!(method.contains(command), "{method}");
    }
    sandbox.run("verify runs/2x2x4-single/submission").shows("another engine");
}

#[test]
fn a_renumbered_count_confirms_a_permutation_puzzle() {
    let sandbox = Sandbox::new();
    let run = "run --family burnt-pancake --size 5 --engine bitmap";
    let terms = sandbox.run(run).out;
    sandbox
        .run("export runs --format csv")
        .shows("10,4,known elsewhere,the CayleyPy project,confirmed by its source");
    assert_eq!(sandbox.run(&format!("{run} --renumber")).out, terms);
    sandbox
        .run("export runs --format csv")
        .shows("10,4,known elsewhere,the CayleyPy project,confirmed by renumbering");
    assert_eq!(sandbox.run("resume runs/burnt-pancake-5-bitmap-renumbered").out, terms);
    sandbox.exits(2, &format!("{run} --dir runs/burnt-pancake-5-bitmap-renumbered"));
    sandbox.exits(2, &format!("{run} --renumber --sample 2")).notes("counts only");
    for command in ["run", "plan"] {
        sandbox.exits(2, &format!("{command} 2x3 --renumber")).notes("is for permutation puzzles");
    }
    sandbox.exits(2, "run --family transpositions --size 5 --renumber").notes("the same moves");
}

#[test]
fn the_record_of_any_double_check_is_read_back() {
    for puzzle in ["--board 2x3 --start 1,2,3,4,0,0", "--family lrx --start 1,1,2,2,3,3,4"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("run {puzzle} --depth 6 --double-check --dir d"));
        std::fs::write(sandbox.path("record.json"), sandbox.run("export d --format json").out)
            .unwrap();
        assert!(sandbox.run("verify record.json").out.contains("confirmed"), "{puzzle}");
    }
}
