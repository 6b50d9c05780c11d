//! `run`, `resume`, `status`, `clean` and `list`, when nothing interrupts them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use slidecount::catalogue;

use super::{Printed, Sandbox, published};

/// Whether `text` says of some term that no source has it.
fn claims(text: &str) -> bool {
    text.contains("beyond the") || text.contains("not in the catalogue")
}

#[test]
fn every_engine_prints_the_b_file_and_nothing_else() {
    let sandbox = Sandbox::new();
    for engine in ["bitmap", "frontier", "product", "reference"] {
        let printed = sandbox.run(&format!("run a90572 --depth 25 --engine {engine}"));
        assert_eq!(printed.out, published("A090572", 25), "{engine}");
        printed.notes("radius 19, widest layer a(13) = 3772, total 20160, which is n!/2");
        assert!(sandbox.path(&format!("runs/A090572-{engine}/manifest.json")).exists());
    }
}

#[test]
fn every_catalogued_sequence_runs_from_its_name() {
    let sandbox = Sandbox::new();
    for entry in catalogue::entries() {
        let printed = sandbox.run(&format!("run {} --depth 6", entry.name));
        assert_eq!(printed.out, published(&entry.name, 6), "{}", entry.name);
        assert!(!claims(&printed.err), "{}", printed.err);
    }
}

#[test]
fn a_puzzle_given_by_flags_is_recognised_however_it_is_turned() {
    let printed = Sandbox::new().run("run --board 3X3X3 --blank 2,1,2 --fixed 1,1,1 --depth 7");
    assert_eq!(
        printed.notes("a(0) to a(7): published, matching A090578").out,
        published("A090578", 7)
    );
}

#[test]
fn flags_override_a_config_and_its_terms_go_with_its_puzzle() {
    let sandbox = Sandbox::new();
    let config = "[puzzle]\nboard = '2x2x4'\n[published]\nterms = [1, 3, 7]\n[run]\ndepth = 2\n";
    sandbox.write("my.toml", config);
    assert_eq!(sandbox.run("run my.toml").out, "0 1\n1 3\n2 7\n");
    let deeper = sandbox.run("run my.toml --depth 3").notes("a(3) is not in the catalogue");
    assert!(!deeper.err.contains("a(2) is not"));
    assert_eq!(sandbox.run("run my.toml --board 2x2").out, published("2x2-single", 2));
}

#[test]
fn terms_known_elsewhere_are_never_called_new() {
    let printed = Sandbox::new().run("run --board 2x3 --metric multi");
    assert!(!claims(&printed.notes("a(0) to a(20): known elsewhere").err));
}

#[test]
fn a_mismatch_stops_the_run_before_the_term_is_printed() {
    let sandbox = Sandbox::new();
    sandbox.write("b.txt", "0 1\n1 3\n2 9\n3 31\n");
    for engine in ["frontier", "product", "reference"] {
        let printed =
            sandbox.exits(3, &format!("run A090573 --depth 6 --engine {engine} --against b.txt"));
        assert_eq!(
            printed.notes("a(3) was counted as 30, but b.txt has 31").out,
            published("A090573", 2)
        );
    }
    sandbox.write("longer.txt", published("2x2-single", 6) + "7 1\n");
    sandbox.exits(3, "run --board 2x2 --against longer.txt").notes("a(7) was counted as 0");
}

#[test]
fn a_mended_config_clears_its_run() {
    let sandbox = Sandbox::new();
    let config = |last| format!("[puzzle]\nboard = '2x2x4'\n[published]\nterms = [1, 3, {last}]\n");
    sandbox.write("my.toml", config(8));
    sandbox.exits(3, "run my.toml --depth 2 --dir d");
    sandbox.exits(3, "export d");
    sandbox.write("my.toml", config(7));
    sandbox.run("run my.toml --depth 2 --dir d");
    sandbox.run("verify d").shows("2 7 given");
}

#[test]
fn a_run_goes_deeper_with_other_settings_even_after_clean() {
    for engine in ["bitmap", "frontier", "product", "reference"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("run A089473 --depth 9 --engine {engine} --dir d --threads 1"));
        assert_eq!(sandbox.run("resume d").out, published("A089473", 9));
        let deeper = sandbox.run("resume d --depth 14 --threads 3 --memory 300M");
        assert_eq!(deeper.out, published("A089473", 14));
        sandbox.run("clean d");
        sandbox.run("status d").shows("state finished").shows("a(14) = 1893").shows("disk 0 B");
        assert_eq!(sandbox.run("export d").out, published("A089473", 14));
        assert_eq!(sandbox.run("resume d --depth 17").out, published("A089473", 17));
        assert_eq!(sandbox.run("resume d --depth 3").out, published("A089473", 3));
    }
}

#[test]
fn a_directory_of_another_run_or_of_someone_else_is_left_untouched() {
    let sandbox = Sandbox::new();
    sandbox.run("run A090034 --dir d");
    let manifest = sandbox.read("d/manifest.json");
    sandbox.exits(2, "run A090035 --dir d").notes("holds another run");
    sandbox.exits(2, "resume d --engine reference").notes("holds another run");
    assert_eq!(sandbox.read("d/manifest.json"), manifest);

    fs::create_dir(sandbox.path("mine")).unwrap();
    sandbox.write("mine/thesis.tex", "");
    sandbox.exits(2, "run A090034 --dir mine").notes("thesis.tex");
    for command in ["resume", "status", "clean", "verify", "export", "merge"] {
        sandbox.exits(2, &format!("{command} mine")).notes("not a run directory");
    }
    assert_eq!(fs::read_dir(sandbox.path("mine")).unwrap().count(), 1);
}

#[test]
fn every_engine_that_forms_positions_writes_the_same_antipodes() {
    for puzzle in [
        "--board 2x3 --blank 0,1",
        "--board 2x3 --metric multi",
        "--family lx --size 5",
        "--family lrx --size 6",
    ] {
        let sandbox = Sandbox::new();
        let [bitmap, frontier, reference] = ["bitmap", "frontier", "reference"].map(|engine| {
            sandbox.run(&format!("run {puzzle} --engine {engine} --antipodes far.txt"));
            std::fs::read_to_string(sandbox.path("far.txt")).unwrap()
        });
        assert_eq!((&bitmap, &bitmap), (&frontier, &reference), "{puzzle}");
        let product = format!("run {puzzle} --engine product --depth 30 --antipodes far.txt");
        sandbox.exits(2, &product).notes("never forms a position");
    }
}

#[test]
fn the_antipodes_are_written_one_a_line() {
    let sandbox = Sandbox::new();
    sandbox.run("run --board 3x3 --blank 2,2 --antipodes far.txt").notes("bitmap engine");
    let text = sandbox.read("far.txt");
    assert!(text.starts_with("# goal: 1 2 3 4 5 6 7 8 0\n"), "{text}");
    assert!(text.ends_with("\n6 4 7 8 5 0 3 2 1\n8 6 7 2 5 4 3 0 1\n"), "{text}");
    sandbox.run("run --board 2x3 --antipodes f");
    let solved = sandbox.run("solve --file f").out;
    assert_eq!(solved.split([' ', ':']).next(), Some("21"), "{solved}");
    sandbox.exits(2, "run --board 2x4 --depth 5 --antipodes near.txt").notes("complete");
}

#[test]
fn bad_requests_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (arguments, reason) in [
        ("run", "say what to count"),
        ("run A090537", "did you mean \"A090573\""),
        ("run A087725", "slidecount table"),
        ("run A349244", "slidecount transpose"),
        ("run missing.toml", "missing.toml"),
        ("run --board 17x16", "more than 256 cells"),
        ("run --board 3x3 --blank 3,0", "not on the board"),
        ("run --board plane", "give a --depth"),
        ("run --board plane --depth 31", "limit of 30"),
        ("run A090573 --depth 10001", "limit of 10000"),
        ("run A090573 --threads 0", "from 1"),
        ("run A090573 --engine fronteir", "did you mean \"frontier\""),
        ("run A090573 --engine bitmap", "7e26 bytes"),
        ("run A090573 --engine product", "needs a --depth"),
        ("run A090573 --depth 5 --engine frontier --part 0/2", "--part is for the product engine"),
        ("run A090573 --depth 5 --part 2/2", "0 <= I < N"),
        ("run A090034 --memory 11M", "at least 12.0 MiB of memory"),
        ("run A090034 --antipodes nowhere/far.txt", "folder that exists"),
    ] {
        assert_eq!(sandbox.exits(2, arguments).notes(reason).out, "", "{arguments}");
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn list_shows_each_sequence_with_its_last_published_term_and_the_projects_own() {
    let results = Path::new(env!("CARGO_MANIFEST_DIR")).join("results/A090573/b090573.txt");
    let recorded = fs::read_to_string(results).unwrap();
    let (n, term) = recorded.lines().last().unwrap().split_once(' ').unwrap();
    let row = format!("A090573 3x3x3, blank at 0,0,0 a(16) = 77575820 a({n}) = {term}");
    Sandbox::new().run("list").shows(&row);
}

#[test]
fn terms_in_results_are_compared_and_not_called_new() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("run --board 3x2x2 --blank 1,1,0 --depth 5 --dir d");
    let printed =
        printed.notes("a(0) to a(5): recorded, matching results/2x2x3-single-blank-0.0.1/");
    assert!(!claims(&printed.err) && !claims(&sandbox.run("status d").out));
    let verdicts = sandbox.run("verify d").out;
    assert_eq!(verdicts.matches("recorded and unconfirmed").count(), 6);
}

#[test]
fn a_finished_run_saves_new_options_and_keeps_what_counted_it() {
    let sandbox = Sandbox::new();
    for (dir, flags) in [("whole", ""), ("share", "--part 0/2")] {
        sandbox
            .run(&format!("run A090573 --depth 4 --threads 1 --memory 200M --dir {dir} {flags}"));
        sandbox.run(&format!("resume {dir} --threads 3 --memory 300M"));
        sandbox.run(&format!("resume {dir}")).notes("3 threads and up to 300.0 MiB");
        let file: Value =
            serde_json::from_str(&sandbox.read(&format!("{dir}/manifest.json"))).unwrap();
        let request = &file["manifest"]["request"];
        assert_eq!([&request["threads"], &request["memory"]], [1, 200 << 20], "{dir}");
    }
}

#[test]
fn auto_starts_no_other_engine_beside_a_run_that_cannot_be_read() {
    let sandbox = Sandbox::new();
    sandbox.run("run A090034 --depth 3 --engine reference");
    for name in ["manifest.json", "manifest.backup.json"] {
        let path = sandbox.path("runs/A090034-reference").join(name);
        fs::remove_file(&path).unwrap();
        symlink(&path, &path).unwrap();
    }
    sandbox.exits(1, "run A090034").notes("A090034-reference/manifest");
    assert_eq!(fs::read_dir(sandbox.path("runs")).unwrap().count(), 1);
}

#[test]
fn status_export_and_verify_agree_on_a_live_run_and_a_stop_keeps_its_progress() {
    let sandbox = Sandbox::new();
    let mut command = sandbox
        .command("run A090573 --depth 17 --engine frontier --threads 1 --dir d --time-limit 1m");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.nth(13).unwrap().unwrap();
    let signal = |signal| kill_process(Pid::from_child(&child), signal).unwrap();
    signal(Signal::STOP);
    let [status, export, verify] = ["status", "export", "verify"]
        .map(|name| sandbox.command(&format!("{name} d")).output().unwrap());
    signal(Signal::CONT);
    // Layer 15 takes long enough for the stop to fall inside it.
    lines.next().unwrap().unwrap();
    thread::sleep(Duration::from_millis(70));
    signal(Signal::TERM);
    assert_eq!(child.wait().unwrap().code(), Some(75));

    let terms = Printed::expecting(0, export).out;
    let (n, term) = terms.lines().last().unwrap().split_once(' ').unwrap();
    assert!(n.parse::<u32>().unwrap() >= 12, "{terms}");
    Printed::expecting(0, status).shows("state running").shows(&format!("to a({n}) = {term}\n"));
    Printed::expecting(0, verify).shows(&format!("to depth {n}"));
    sandbox.run("status d").shows("state stopped: depth 1").shows("%");
}

#[test]
fn help_has_examples_and_completions_have_the_flags() {
    let sandbox = Sandbox::new();
    for command in
        ["", "run", "resume", "plan", "status", "verify", "export", "merge", "clean", "table"]
    {
        sandbox.run(&format!("{command} --help")).shows("Example");
    }
    sandbox.run("--help").shows("5 a time slice");
    for shell in ["bash", "zsh", "fish"] {
        sandbox.run(&format!("completions {shell}")).shows("checkpoint-every");
    }
}
