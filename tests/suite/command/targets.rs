//! Naming puzzles and runs, and the output for scripts.

use serde_json::{Value, json};

use super::{Sandbox, published};

fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("{arguments} --json")).out).unwrap()
}

#[test]
fn every_command_takes_a_puzzle_or_a_run() {
    let sandbox = Sandbox::new();
    sandbox.exits(2, "status 3x3").notes("no run of 3x3");
    let terms = sandbox.run("run 3x3 --metric stm --depth 5 --engine frontier").out;
    assert_eq!(terms, published("A089473", 5));
    assert_eq!(sandbox.run("export A089473").out, terms);
    assert_eq!(sandbox.run("resume 3x3 --depth 6").out, published("A089473", 6));
    assert_eq!(sandbox.run("run runs/A089473-frontier --depth 7").out, published("A089473", 7));
    sandbox.run("plan runs/A089473-frontier --depth 9").shows("it has got to a(7), and about");
    sandbox.write("it.json", sandbox.run("export 3x3 --format json").out);
    assert_eq!(sandbox.run("run it.json --depth 5 --engine bitmap").out, terms);
    sandbox.run("verify 3x3").shows("frontier engine").shows("bitmap engine");
    sandbox.exits(2, "resume 3x3").notes("name one of these runs");
    sandbox.run("clean 3x3").notes("A089473-bitmap");

    sandbox.exits(2, "run A090537").notes("A090573");
    assert!(!sandbox.exits(2, "run A000045").notes("--board").err.contains("did you mean"));
}

#[test]
fn a_plan_is_for_the_machine_that_its_flags_describe() {
    let sandbox = Sandbox::new();
    let plan = |flags: &str| json(&sandbox, &format!("plan A090573 --depth 30 {flags}"));
    let (large, small) = (plan("--threads 512 --memory 4TiB"), plan("--threads 1 --memory 1GiB"));
    assert_eq!(
        [&large["engine"], &large["fits"], &small["fits"]],
        [&json!("product"), &json!(true), &json!(false)]
    );
    let threads = large["cpu_seconds"].as_f64().unwrap() / large["seconds"].as_f64().unwrap();
    // One thread builds part of the tables.
    assert!((0.9 * 512.0..512.0).contains(&threads), "{threads}");

    let sampled = json(&sandbox, "plan A090573 --depth 13 --sample 1h");
    assert!((sampled["positions"].as_f64().unwrap() - 2_766_958.0).abs() <= 1.0);
    assert!(sampled["cpu_seconds_error"].as_f64().unwrap() > 0.0);
    sandbox.run("plan A090573 --depth 9 --sample").shows("peak memory");
}

#[test]
fn status_and_list_print_json() {
    let sandbox = Sandbox::new();
    sandbox.run("run 2x2 --dir done");
    let done = json(&sandbox, "status done");
    assert_eq!(done["terms"], json!([1, 2, 2, 2, 2, 2, 1]));
    assert_eq!([&done["state"], &done["fraction"]], [&json!("done"), &json!(1.0)]);
    sandbox
        .exits(75, "run A090573 --depth 30 --memory 200M --time-limit 1s --dir cut")
        .notes("product engine");
    let cut = json(&sandbox, "status cut done");
    assert!(cut["state"] == "stopped" && cut["seconds_left"].is_number() && cut["runs"][1] == done);

    let list = json(&sandbox, "list");
    let cube = list.as_array().unwrap().iter().find(|it| it["sequence"] == "A090573").unwrap();
    assert_eq!(cube["published"], json!({"n": 16, "term": 77_575_820}));
}

#[test]
fn a_transposition_is_a_run_like_any_other() {
    let sandbox = Sandbox::new();
    let terms = sandbox.run("transpose A349245 --rows 11 --bfile").out;
    assert_eq!(sandbox.run("export runs/transpose").notes("unconfirmed").out, terms);
    assert_eq!(json(&sandbox, "status A349245")["state"], "done");
    sandbox.run("verify runs").shows("11 rows replayed").shows("a(1) to a(108): published");
    let path = "runs/transpose/A349245.json";
    sandbox.write(path, sandbox.read(path).replace("[1,4,2,1]", "[2,4,1,2]"));
    sandbox.exits(3, "verify runs").shows("DISAGREES");
}

#[test]
fn against_reads_what_people_copy_from_the_oeis() {
    let sandbox = Sandbox::new();
    for text in [
        "1, 2, 2, 2",
        "1,2,\n2,2, ...\n",
        "1, 2, 2, 2 (list; graph; refs)\nOFFSET\n0,2",
        "%I A000001\n%S A000001 1,2,\n%T A000001 2,\n%U A000001 2\n%N A000001 Name, 5\n%O A000001 0,2\n",
        "%S 1,2,2,2\n%O 0,2",
        "Terms\nn,a(n)\n0,1\n1,2\n,\n2,2\n3,2\n",
    ] {
        sandbox.write("it.txt", text);
        sandbox.run("run 1x7 --blank 0,3 --against it.txt").notes("a(0) to a(3): given");
    }
    sandbox.write("it.txt", "%S 1,2,2,2\n%O 1,2");
    sandbox.exits(2, "run 1x7 --against it.txt").notes("line 2: wrong offset");
}
