//! `verify` and `table`.

use std::fs;

use serde_json::Value;

use super::{Printed, Sandbox, published};

/// Writes the record of the run in `dir` to `file`, after `edit` has had it.
fn save_record(sandbox: &Sandbox, dir: &str, file: &str, edit: impl Fn(&mut Value)) {
    let mut record =
        serde_json::from_str(&sandbox.run(&format!("export {dir} --format json")).out).unwrap();
    edit(&mut record);
    sandbox.write(file, record.to_string());
}

/// Takes a position from the last end cell of layer `n` and gives it to the first, keeping the term.
fn move_one_position(record: &mut Value, n: usize) {
    let cells = record["counts"][n]["by_end_cell"].as_array_mut().unwrap();
    let ends: Vec<_> = (0..cells.len()).filter(|&cell| cells[cell] != 0).collect();
    for (cell, change) in [(ends[0], 1), (ends[ends.len() - 1], -1)] {
        cells[cell] = (cells[cell].as_i64().unwrap() + change).into();
    }
}

#[test]
fn another_engine_confirms_a_term_even_on_a_turned_board() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 2x2x4 --depth 9 --engine product --dir a");
    sandbox.run("run --board 4x2x2 --blank 3,0,1 --depth 8 --engine frontier --dir b");
    sandbox.run("run --board 2x2x4 --depth 9 --engine product --dir twin");
    assert!(!sandbox.run("verify a a twin").out.contains("not in the catalogue and confirmed"));
    save_record(&sandbox, "b", "b.json", |_| {});
    let printed = sandbox.run("verify a b.json");
    assert_eq!(
        printed
            .out
            .matches("not in the catalogue and confirmed by another engine (frontier, product)")
            .count(),
        9
    );
    printed.shows("not in the catalogue and unconfirmed\n\neverything agrees");
}

#[test]
fn another_split_confirms_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 2x3x3 --depth 10 --split 4 --dir a");
    sandbox.run("run --board 2x3x3 --depth 10 --split 6 --dir a").notes("give a new --dir");
    sandbox.run("run --board 2x3x3 --depth 10 --split 6 --dir b");
    let printed = sandbox.run("verify a b --recompute 100%").shows("tasks recomputed");
    assert_eq!(printed.out.matches("not in the catalogue and unconfirmed").count(), 11);
}

#[test]
fn a_wrong_task_that_recomputing_finds_stays_with_the_run() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 2x3x3 --depth 6 --engine product --dir d");
    let mut file: Value = serde_json::from_str(&sandbox.read("d/manifest.json")).unwrap();
    let ball = &mut file["manifest"]["state"]["depths"][6]["balls"][0];
    let added = 2 * ball["sizes"][0]["cells"].as_u64().unwrap();
    for place in ["/counts/0", "/sizes/0/positions"] {
        let count = ball.pointer_mut(place).unwrap();
        *count = count.as_u64().unwrap().wrapping_add(added).into();
    }
    let checksum = xxhash_rust::xxh3::xxh3_64_with_seed(file["manifest"].to_string().as_bytes(), 2);
    file["checksum"] = format!("{checksum:016x}").into();
    for name in ["d/manifest.json", "d/manifest.backup.json"] {
        sandbox.write(name, file.to_string());
    }
    sandbox.run("verify d");
    for command in ["verify d --recompute 100%", "verify d", "export d", "resume d --depth 7"] {
        sandbox.exits(3, command);
    }
}

#[test]
fn an_unreadable_run_does_not_hide_the_others() {
    let sandbox = Sandbox::new();
    for dir in ["broken", "sound"] {
        sandbox.run(&format!("run --board 2x2 --threads 4096 --engine reference --dir runs/{dir}"));
    }
    sandbox.write("runs/broken/manifest.json", "junk");
    sandbox.write("runs/broken/manifest.backup.json", "junk");
    sandbox.exits(1, "status").shows("runs/sound").notes("runs/broken");
    let printed = sandbox.exits(1, "verify runs").shows("runs/sound").notes("runs/broken");
    assert!(!printed.out.contains("everything agrees"));
    sandbox.run("table A090033").notes("warning: runs/broken");
}

#[test]
fn a_run_whose_manifests_are_gone_is_reported() {
    let sandbox = Sandbox::new();
    for dir in ["lost", "sound"] {
        sandbox.run(&format!("run A090573 --depth 8 --engine frontier --dir runs/{dir}"));
    }
    for name in ["manifest.json", "manifest.backup.json"] {
        fs::remove_file(sandbox.path("runs/lost").join(name)).unwrap();
    }
    for command in ["status", "verify runs", "verify runs/lost"] {
        sandbox.exits(1, command).notes("runs/lost holds a run, but");
    }
}

#[test]
fn stray_files_are_passed_over_but_a_damaged_record_is_not() {
    let sandbox = Sandbox::new();
    sandbox.run("run A090034 --dir runs/d");
    let record = sandbox.run("export runs/d --format json").out;
    sandbox.write("runs/package.json", r#"{"name": "x", "format": 7}"#);
    sandbox.write("runs/._record.json", [0, 5, 22, 7, 0xff]);
    sandbox.write("runs/record.json", &record);
    sandbox.run("verify runs").shows("runs/record.json").notes("passing over runs/package.json");
    sandbox.exits(2, "verify runs/package.json");
    sandbox.write("runs/record.json", &record[..200]);
    sandbox.exits(2, "verify runs").shows("runs/d").notes("runs/record.json: not a run record");
}

#[test]
fn one_wrong_record_among_many_is_found_wherever_it_stands() {
    let sandbox = Sandbox::new();
    sandbox.run("run A090166 --depth 8 --engine frontier --dir d");
    save_record(&sandbox, "d", "wrong.json", |record| move_one_position(record, 8));
    let record = sandbox.run("export d --format json").out;
    fs::create_dir(sandbox.path("many")).unwrap();
    (0..200).for_each(|index| sandbox.write(&format!("many/{index}.json"), &record));
    for order in ["wrong.json many", "many wrong.json", "d wrong.json many"] {
        let printed = sandbox.exits(3, &format!("verify {order}")).shows("wrong.json has");
        printed.shows("8 232 DISPUTED").shows("7 122 published");
    }
}

#[test]
fn a_record_of_results_is_confirmed_only_by_another_count() {
    let mut verify = Sandbox::new().command("verify");
    verify.current_dir(env!("CARGO_MANIFEST_DIR")).arg("results/A090573/first-count.json");
    let alone = Printed::expecting(0, verify.output().unwrap());
    assert!(!alone.shows("17 225220712 recorded and unconfirmed").out.contains(" confirmed"));
    Printed::expecting(0, verify.arg("results/A090573").output().unwrap())
        .shows("16 77575820 published")
        .shows("17 225220712 recorded and confirmed by another engine");
}

#[test]
fn reversal_confirms_odd_terms_once_every_sibling_is_at_hand() {
    let sandbox = Sandbox::new();
    let run = |blank, dir| {
        sandbox.run(&format!("run --board 5x5 --metric single --fixed 2,2 --blank {blank} --depth 7 --engine frontier --dir {dir}"))
    };
    let confirmed = |dirs: &str| -> Vec<String> {
        let printed = sandbox.run(&format!("verify {dirs}"));
        let first = printed.out.split("\n\n").next().unwrap().lines();
        let lines =
            first.filter(|line| line.ends_with("not in the catalogue and confirmed by reversal"));
        lines.map(|line| line.split_whitespace().next().unwrap().to_owned()).collect()
    };
    for (blank, dir) in [("0,0", "corner"), ("4,3", "edge"), ("2,1", "inner")] {
        run(blank, dir);
    }
    assert_eq!(confirmed("corner"), [""; 0]);
    assert_eq!(confirmed("corner edge"), ["1"]);
    assert_eq!(confirmed("corner edge inner"), ["1", "3", "5", "7"]);

    // Twice as many in every cell: the run still agrees with itself, but not with its siblings.
    save_record(&sandbox, "corner", "corner.json", |record| {
        let double = |count: &mut Value| *count = (2 * count.as_u64().unwrap()).into();
        double(&mut record["counts"][7]["count"]);
        record["counts"][7]["by_end_cell"].as_array_mut().unwrap().iter_mut().for_each(double);
    });
    sandbox.run("verify corner.json");
    sandbox.exits(3, "verify corner.json edge inner").shows("by path reversal").shows("DISPUTED");
}

#[test]
fn equal_terms_with_other_end_cells_disagree() {
    let sandbox = Sandbox::new();
    sandbox.run("run A090166 --depth 8 --engine frontier --dir d");
    save_record(&sandbox, "d", "moved.json", |record| move_one_position(record, 8));
    sandbox.exits(3, "verify d moved.json").shows("8 232 DISPUTED").shows("7 122 published");
}

#[test]
fn a_record_that_contradicts_itself_or_the_total_disagrees() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 2x3 --blank 0,1 --dir d");
    save_record(&sandbox, "d", "sum.json", |record| record["counts"][4]["count"] = u64::MAX.into());
    sandbox.exits(3, "verify sum.json").shows("its end cells add up to");
    sandbox.exits(3, "export sum.json");
    save_record(&sandbox, "d", "cut.json", |record| {
        drop(record["counts"].as_array_mut().unwrap().pop())
    });
    sandbox.exits(3, "verify cut.json").shows("n!/2 = 360");
    save_record(&sandbox, "d", "newer.json", |record| record["format"] = 99.into());
    sandbox.exits(2, "verify newer.json").notes("newer than this slidecount reads");
}

#[test]
fn a_newer_b_file_makes_terms_given_or_disputed() {
    let sandbox = Sandbox::new();
    let terms = sandbox.run("run --board 2x2x4 --depth 3 --dir a").out;
    sandbox.write("b.txt", &terms);
    let verdicts = sandbox.run("verify a --against b.txt").out;
    assert_eq!(verdicts.matches("given and unconfirmed").count(), 4);

    sandbox.run("run A090573 --depth 3 --dir b");
    sandbox.exits(2, "verify a b --against b.txt").notes("which of these sequences");
    sandbox.write("b090573.txt", published("A090573", 2) + "3 29\n");
    let printed = sandbox.exits(3, "verify a b --against b090573.txt").shows("3 30 DISPUTED");
    assert_eq!(printed.out.matches("DISAGREES").count(), 1);
}

#[test]
fn a_flipped_bit_or_a_missing_file_is_found() {
    let sandbox = Sandbox::new();
    sandbox.run("run A090573 --depth 10 --engine frontier --dir d");
    sandbox.run("verify d").shows("intact");
    let data = fs::read_dir(sandbox.path("d/data")).unwrap().next().unwrap().unwrap().path();
    for path in [data.clone(), sandbox.path("d/manifest.json")] {
        let intact = fs::read(&path).unwrap();
        let mut flipped = intact.clone();
        flipped[intact.len() / 2] ^= 4;
        fs::write(&path, flipped).unwrap();
        sandbox.exits(3, "verify d").shows(path.file_name().unwrap().to_str().unwrap());
        fs::write(&path, intact).unwrap();
    }
    fs::remove_file(data).unwrap();
    sandbox.exits(3, "verify d").shows("damaged");
    assert_eq!(sandbox.run("resume d --depth 11").out, published("A090573", 11));
    sandbox.run("verify d");
    sandbox.exits(2, "verify d --recompute 2%").notes("product run");
}

#[test]
fn table_tells_computed_entries_from_quoted_ones() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 4x2");
    (sandbox.run("table"))
        .shows("A087725, radii: 0, 6, 31, 80\n")
        .shows("A090033, radii: 0, 1, 6, 2, 21, 31, 3, 36, 53, 80, 4, 55, 84\n")
        .shows("A090163, antipode counts: 1, 1, 1, 1, 1, 2, 1, 1, 18, 17, 1, 2, 1\n")
        .shows("3 3x3 31 computed now")
        .shows("4 2x4 36 computed in runs/4x2-single-")
        .shows("8 2x8 140 quoted from A151943")
        .shows("10 4x4 17 quoted from A089484");
    sandbox.exits(2, "table A090573").notes("is not one of");
}
