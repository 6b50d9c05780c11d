//! `--part` and `merge`.

use super::{Sandbox, published};

fn three_shares() -> Sandbox {
    let sandbox = Sandbox::new();
    for (index, settings) in ["--threads 1", "--split 4", "--memory 200M"].iter().enumerate() {
        let share = sandbox
            .run(&format!("run A090573 --depth 13 --part {index}/3 --dir {index} {settings}"));
        assert_eq!(share.notes("slidecount merge").out, "");
    }
    sandbox
}

#[test]
fn shares_merge_into_a_run_like_any_other() {
    let (sandbox, terms) = (three_shares(), published("A090573", 13));
    assert_eq!(sandbox.run("merge 2 0 1").out, terms);
    for _ in 0..2 {
        assert_eq!(sandbox.run("merge 0 1 2 --dir whole").out, terms);
    }
    assert_eq!(sandbox.run("export whole").out, terms);
    sandbox.run("export whole --format json").shows("\"shares\":3");
    sandbox
        .run("status whole 1")
        .shows("a(13) = 2766958")
        .shows("none until the shares are merged");
    sandbox.run("verify whole 1 --recompute 10%").shows("share 1/3").shows("13 2766958 published");
    assert_eq!(sandbox.run("resume whole --depth 14").out, published("A090573", 14));
    sandbox.exits(2, "merge 0 1 2 --dir whole").notes("would replace");
}

#[test]
fn a_missing_repeated_unfinished_or_foreign_share_is_named() {
    let sandbox = three_shares();
    sandbox.exits(75, "run A090573 --depth 13 --part 2/3 --dir cut --time-limit 0");
    sandbox.run("run A090574 --depth 3 --part 2/3");
    sandbox.write("b.txt", "0 1\n1 4\n");
    for (code, arguments, reason) in [
        (2, "merge 0 2", "share 1/3 is missing"),
        (2, "merge 0 1 1 2", "share 1/3 is repeated"),
        (2, "merge 0 1 cut", "share 2/3 in cut is unfinished"),
        (2, "merge 0 1 runs/A090574-product-part-2-of-3", "part-2-of-3 is foreign"),
        (2, "merge 0 1 2 --dir 0", "holds another run"),
        (2, "export 0", "only share 0/3"),
        (3, "merge 0 1 2 --against b.txt", "b.txt has 4"),
    ] {
        assert_eq!(sandbox.exits(code, arguments).notes(reason).out, "");
    }
}
