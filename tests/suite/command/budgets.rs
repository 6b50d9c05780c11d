//! `plan`, `--engine auto`, and runs that do not fit.

use super::{Sandbox, published};

#[test]
fn auto_takes_the_engine_that_suits_the_puzzle() {
    let sandbox = Sandbox::new();
    let identical = "--board 4x4 --start 0,1,1,2,3,4,5,6,7,8,9,10,11,12,13,14";
    for (wanted, engine) in [
        ("A090166", "bitmap"),
        ("A090573 --depth 21", "product"),
        ("A090573 --depth 14 --metric multi", "product"),
        (&format!("{identical} --depth 9"), "frontier"),
    ] {
        sandbox.run(&format!("plan {wanted} --memory 1G")).shows(&format!("auto takes {engine}"));
    }
    assert!(!sandbox.path("runs").exists());
    sandbox.run(&format!("run {identical} --depth 3")).notes("chose the frontier engine: ");
}

#[test]
fn plan_shows_terms_costs_and_the_reach_of_the_budgets() {
    let printed = Sandbox::new().run("plan A090573 --depth 18 --memory 1G --disk 1G");
    let printed = printed.shows("16 77575820").shows("17 ~2.").shows("bitmap: ").shows("7e26");
    let reach = |engine: &str| {
        let (_, rest) =
            printed.out.split_once(&format!("{engine}: the budgets reach depth ")).unwrap();
        rest.split(';').next().unwrap().parse::<u32>().unwrap()
    };
    assert!((17..=19).contains(&reach("frontier")) && reach("product") > 20, "{}", printed.out);
}

#[test]
fn a_disk_budget_is_foreseen_and_stops_the_run_with_its_checkpoint_intact() {
    let sandbox = Sandbox::new();
    let stopped = sandbox.exits(4, "run A090573 --depth 14 --engine frontier --dir d --disk 300K");
    let stopped = stopped.notes("warning: depth 14 will not fit").notes("slidecount resume d");
    assert!(published("A090573", 13).starts_with(&stopped.out));
    assert_eq!(sandbox.run("resume d --disk 1G").out, published("A090573", 14));
}

#[test]
fn more_memory_than_there_is_is_cut_down() {
    Sandbox::new().run("run A090034 --memory 999T").notes("--memory is more than");
}

#[test]
fn a_whole_4x4_that_cannot_fit_is_refused_and_leaves_no_directory() {
    let sandbox = Sandbox::new();
    sandbox
        .exits(2, "run --board 4x4 --engine bitmap --memory 1G --disk 1G --dir d --time-limit 9s");
    assert!(!sandbox.path("d").exists());
}

/// The most memory that a command was seen to hold, in MiB, without the program's code, which is far
/// larger in a test build than the 8 MiB that a budget allows. The command must exit with `code`.
#[cfg(target_os = "linux")]
fn peak_memory(code: i32, sandbox: &Sandbox, arguments: &str) -> f64 {
    use std::process::Stdio;
    let mut command = sandbox.command(arguments);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        // For an instant after its start, the child still shows the memory of the tests.
        let has_started = status.starts_with("Name:\tslidecount");
        let line = status.lines().find(|line| has_started && line.starts_with("RssAnon"));
        peak = peak
            .max(line.map_or(0, |line| line.split_whitespace().nth(1).unwrap().parse().unwrap()));
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert_eq!(child.wait().unwrap().code(), Some(code), "{arguments}");
    f64::from(peak) / 1024.0
}

#[test]
#[cfg(target_os = "linux")]
fn the_whole_process_keeps_a_small_memory_budget() {
    for (name, depth, engine) in [("A090573", 15, "frontier"), ("A090166", 30, "bitmap")] {
        let sandbox = Sandbox::new();
        let flags = format!("--depth {depth} --engine {engine} --memory 16M --threads 8 --dir d");
        let peak = peak_memory(0, &sandbox, &format!("run {name} {flags}"));
        assert!((1.0..=8.0).contains(&peak), "{engine}: {peak} MiB");
        assert_eq!(sandbox.run("resume d").out, published(name, depth));
    }
    Sandbox::new().run("run A090034 --memory 16M --threads 8").notes("room for only 2 threads");
}

/// A sandbox with the complete graphs `k64`, `k128` and `k256`.
#[cfg(target_os = "linux")]
fn with_complete_graphs() -> Sandbox {
    let sandbox = Sandbox::new();
    for size in [64, 128, 256] {
        let edges = (0..size).flat_map(|a| (0..a).map(move |b| format!("{a} {b}\n")));
        sandbox.write(&format!("k{size}"), edges.collect::<String>());
    }
    sandbox
}

/// Each command exits with its code, and leaves 9 MiB of its budget for the program's own code.
#[cfg(target_os = "linux")]
fn assert_budgets_hold(sandbox: &Sandbox, commands: &[(&str, u32, i32)]) {
    for (index, &(command, memory, code)) in commands.iter().enumerate() {
        let arguments = format!("{command} --memory {memory}M --threads 2 --dir d{index}");
        let peak = peak_memory(code, sandbox, &arguments);
        assert!(peak + 9.0 <= f64::from(memory), "{arguments}: {peak} MiB");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn planning_and_setting_up_a_large_puzzle_keep_the_budget() {
    let sandbox = with_complete_graphs();
    sandbox.write("repeated", "0 1\n1 2\n2 0\n2 3\n".repeat(350_000));
    assert_budgets_hold(
        &sandbox,
        &[
            ("run --edges k128 --depth 2", 50, 0),
            ("run --edges k256 --depth 2", 32, 0),
            ("run --edges k64 --depth 2 --engine product", 22, 0),
            ("plan --edges k64", 22, 0),
            ("extend --edges k64 --depth 2", 22, 0),
            ("run --edges repeated --depth 2", 20, 0),
            ("run --family reversals --size 45 --depth 2", 30, 0),
            ("run --board 3x6 --depth 8", 16, 0),
            ("plan --family lrx --size 40", 16, 0),
        ],
    );
    assert_eq!(sandbox.run("resume d0").out, "0 1\n1 127\n2 16002\n");
    assert_eq!(sandbox.run("resume d2").out, "0 1\n1 63\n2 3906\n");
    assert_eq!(sandbox.run("resume d5").out, "0 1\n1 2\n2 3\n");
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_fit_is_refused_within_the_budget() {
    assert_budgets_hold(
        &with_complete_graphs(),
        &[
            ("run --family lrx --size 16 --engine bitmap --depth 6", 100, 2),
            ("run --board 3x6 --engine bitmap --depth 6", 16, 2),
            ("run --edges k256 --engine product --depth 2", 32, 2),
            ("run --edges k128 --engine reference --depth 3", 24, 2),
            ("run --board 2x128 --metric multi --wrap all --depth 2", 30, 2),
            ("plan --board 1x256 --metric multi", 16, 2),
            ("extend --edges k256 --time 1s", 16, 2),
            ("run --board 4x4 --start 0,0,0,0,0,0,0,0,1,1,1,1,1,1,1,1 --engine frontier", 32, 2),
        ],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn tables_and_long_keys_keep_a_small_budget() {
    assert_budgets_hold(
        &Sandbox::new(),
        &[
            ("run A090573 --depth 18 --engine product", 32, 0),
            // Its last layer has 5,804 positions, which only the larger budget can list.
            ("run --family pancake --size 9 --engine bitmap", 13, 0),
            ("run --family pancake --size 9 --engine bitmap --antipodes far.txt", 20, 0),
            ("run --family burnt-pancake --size 128 --depth 3 --engine frontier", 20, 0),
        ],
    );
}

#[test]
fn an_engine_accepts_what_the_plan_says_fits() {
    let (sandbox, mut verdicts) = (Sandbox::new(), Vec::new());
    let four_kinds = "--board 4x4 --start 0,1,1,1,2,2,2,2,3,3,3,3,4,4,4,4";
    for puzzle in [four_kinds, "--family lrx --size 13", "--board 3x4 --wrap all --metric multi"] {
        for memory in [12, 20, 40, 80] {
            let flags = format!(
                "{puzzle} --engine bitmap --depth 2 --memory {memory}M --threads 2 --dir d"
            );
            let plan = sandbox.run(&format!("plan {flags} --json"));
            verdicts.push(plan.out.contains(r#""fits":true"#));
            if verdicts.last() == Some(&true) {
                sandbox.run(&format!("run {flags}"));
                std::fs::remove_dir_all(sandbox.path("d")).unwrap();
            }
        }
    }
    assert_eq!(verdicts[..4], [false, false, false, true]);
    let arguments = format!("run {four_kinds} --memory 20M --threads 2 --time-limit 200ms");
    sandbox.exits(75, &arguments).notes("chose the frontier engine");
}

#[test]
fn no_figure_of_a_plan_is_infinite() {
    let sandbox = Sandbox::new();
    for puzzle in ["--board 16x16", "--board 16x16 --wrap 0", "--family burnt-pancake --size 200"] {
        let text = sandbox.run(&format!("plan {puzzle} --depth 3")).shows("over 1e300 bytes").out;
        assert!(!text.split_whitespace().any(|word| ["inf", "NaN"].contains(&word)), "{text}");
        // JSON writes such a figure as null.
        let json = sandbox.run(&format!("plan {puzzle} --depth 10000 --engine frontier --json"));
        assert!(!json.out.contains("null"), "{}", json.out);
    }
}
