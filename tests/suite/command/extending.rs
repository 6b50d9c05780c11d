//! `extend`.

use std::fs;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use sha2::{Digest, Sha256};
use slidecount::cluster::Cluster;
use slidecount::job::{Silent, Stop};
use slidecount::{Machine, Run, RunOptions};

use super::{Sandbox, published};

#[test]
fn a_submission_has_the_confirmed_terms_and_says_how_to_repeat_them() {
    let sandbox = Sandbox::new();
    let printed =
        sandbox.run("extend A090574 --depth 17 --author Other").notes("confirming to a(17)");
    printed.shows("runs/A090574/submission: confirmed: a(0)-a(17); beyond the entry");
    let read = |name: &str| sandbox.read(&format!("runs/A090574/submission/{name}"));
    let b_file = read("b090574.txt");
    assert!(b_file.starts_with(&published("A090574", 16)) && b_file.lines().count() == 18);
    assert!(read("data.txt").starts_with("1, 6, 24, "));
    assert!(read("extensions.txt").starts_with("a(17) from _Other_, "));
    let digest: String = Sha256::digest(&b_file).iter().map(|byte| format!("{byte:02x}")).collect();
    for words in
        [&digest, "run A090574 --engine product --depth 17 --double-check", "by double check"]
    {
        assert!(read("method.md").contains(words), "{words}");
    }
    sandbox.run("verify runs/A090574/submission").shows("confirmed by double check");

    sandbox.run("extend A090574").shows("as of 2023-04-26: a(17)");
    assert!(read("b090574.txt") == b_file && read("extensions.txt").contains("Other"));
}

#[test]
fn a_run_that_moved_names_each_processor_that_counted() {
    let sandbox = Sandbox::new();
    sandbox.run("run A090574 --depth 5 --engine product --double-check --dir runs/A090574/product");
    // The last start has nothing to count.
    for (processor, depth) in [("Second", 6), ("Third", 7), ("Second", 8), ("Idle", 8)] {
        let mut machine = Machine::detect();
        machine.processor = processor.into();
        let options = RunOptions { depth: Some(depth), ..RunOptions::default() };
        let run = Run::reopen(&sandbox.path("runs/A090574/product"), options, &machine).unwrap();
        run.execute(&machine, &Cluster::alone(), &Stop::new(), &mut Silent).unwrap();
    }
    sandbox.run("extend A090574 --depth 8");
    let mut earlier = [Machine::detect().processor, "Third".into()];
    earlier.sort();
    let names = format!("time on {} and {} and Second.", earlier[0].trim(), earlier[1].trim());
    let method = sandbox.read("runs/A090574/submission/method.md");
    assert!(method.contains(&names), "{method}");
}

#[test]
fn a_campaign_file_takes_every_kind_of_sequence() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "all.toml",
        "[extend]\ndir = 'd'\nauthor = 'A. N. Other'\n[[run]]\nsequence = 'A349244'\ndepth = 3\n\
         [[run]]\nsequence = 'a349245-Literal'\ndepth = 12\n\
         [[run]]\nsequence = 'A151943'\ndepth = 4\n[[run]]\nboard = '2x2x2'\nmetric = 'mtm'\ndepth = 99\n\
         [[run]]\nsequence = 'a90167'\ndepth = 9\n[[run]]\nsequence = '2x4'\nblank = '0,1'\ndepth = 99\n",
    );
    assert_eq!(sandbox.run("extend all.toml").out.lines().count(), 6);
    let read = |name: &str, file: &str| sandbox.read(&format!("d/{name}/submission/{file}"));
    assert_eq!(
        read("A349244", "b349244.txt"),
        sandbox.run("transpose A349244 --rows 3 --bfile").out
    );
    assert_eq!(
        read("A349245-literal", "b349245-literal.txt"),
        sandbox.run("transpose A349245 --literal --rows 12 --bfile").out
    );
    assert!(read("A349244", "extensions.txt").starts_with("a(27)-a(68) from _A. N. Other_"));
    assert_eq!(read("A151943", "confirmed.txt"), "1 1\n2 6\n3 21\n4 36\n");
    let table = sandbox.run("run 2x4 --blank 0,1").out;
    assert_eq!(read("2x4-single-blank-0.1", "b2x4-single-blank-0.1.txt"), table);
    assert!(read("A090167", "extensions.txt").starts_with("a(0)-a(9) confirmed by"));

    sandbox.run("status d").shows("d/A349244 row 3 row 3 done");
    sandbox.run("verify d").shows("a(27) to a(68): recorded and confirmed by a search backwards");
    sandbox.exits(2, "run all.toml").notes("slidecount extend");
}

#[test]
fn a_disagreement_leaves_no_submission() {
    let sandbox = Sandbox::new();
    sandbox.run("extend 2x3x4 --depth 2");
    sandbox.write("wrong.txt", "1, 3, 8, 26");
    for _ in 0..2 {
        assert_eq!(sandbox.exits(3, "extend 2x3x4 --depth 6 --against wrong.txt").out, "");
        assert!(!sandbox.path("runs/2x3x4-single/submission").exists());
    }
    sandbox.write("wrong.txt", "1, 3, 8");
    sandbox
        .run("extend 2x3x4 --depth 6 --against wrong.txt")
        .shows("not in the catalogue: a(3)-a(6)");
}

#[test]
fn a_campaign_goes_on_after_any_stop() {
    let sandbox = Sandbox::new();
    // The terms move to the b-file once they are as many as the entry's.
    let terms = |name: &str| {
        let files = [format!("b{}.txt", &name[1..]), "confirmed.txt".into()];
        let read = |file: &String| {
            fs::read_to_string(sandbox.path(&format!("runs/{name}/submission/{file}")))
        };
        files.iter().find_map(|file| read(file).ok())
    };
    for (signal, code) in [(Signal::KILL, None), (Signal::TERM, Some(75))] {
        for folder in ["submission", "submission-withdrawn"] {
            let _ = fs::remove_dir_all(sandbox.path("runs/A090573").join(folder));
        }
        let mut command = sandbox.command("extend A090573 --time 1h");
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        while terms("A090573").is_none() {
            thread::sleep(Duration::from_millis(20));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait_with_output().unwrap().status.code(), code);
    }
    let status: Value = serde_json::from_str(&sandbox.run("status --json").out).unwrap();
    assert_eq!(status["state"], "stopped");
    let before = terms("A090573").unwrap();
    sandbox.run("extend A090573 A090031 --depth 12");
    assert!(terms("A090573").unwrap().starts_with(&before));
    assert_eq!(terms("A090031").unwrap(), published("A090031", 12));
    sandbox.exits(75, "extend A090031 --time 1h --time-limit 1s");
    sandbox.run("verify runs");
}
