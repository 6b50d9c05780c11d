//! `plan`, `--engine auto`, and runs that do not fit.

use super::{Sandbox, published};

#[test]
fn auto_takes_the_engine_that_suits_the_puzzle() {
    let sandbox = Sandbox::new();
    for (wanted, engine) in [
        ("A090166", "bitmap"),
        ("A090573 --depth 21", "product"),
        ("A090573 --depth 9 --metric multi", "frontier"),
    ] {
        sandbox.run(&format!("plan {wanted} --memory 1G")).shows(&format!("auto takes {engine}"));
    }
    assert!(!sandbox.path("runs").exists());
    sandbox.run("run A090573 --depth 3 --metric multi").notes("chose the frontier engine: ");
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
