//! `--json`, which scripts read.

use serde_json::{Value, json};

use super::{Printed, Sandbox};

fn lines(printed: Printed) -> Vec<Value> {
    printed.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn run_verify_and_table_print_one_line() {
    let sandbox = Sandbox::new();
    let [run] = &lines(sandbox.run("run 2x2x2 --depth 3 --dir d --json"))[..] else { panic!() };
    assert_eq!(
        (&run["terms"], &run["dir"], &run["complete"]),
        (&json!([1, 3, 6, 12]), &json!("d"), &json!(false))
    );
    assert_eq!(lines(sandbox.run("resume d --json"))[0]["verdicts"], run["verdicts"]);
    assert_eq!(lines(sandbox.run("verify d --json"))[0][0]["verdicts"], run["verdicts"]);
    sandbox.write("wrong.txt", "1, 3, 7");
    let [verified] = &lines(sandbox.exits(3, "verify d --against wrong.txt --json"))[..] else {
        panic!()
    };
    assert!(verified[0]["disagreements"][0].as_str().unwrap().contains("wrong.txt has 7"));
    let entries = &lines(sandbox.run("table A087725 --json"))[0][0]["entries"];
    assert_eq!(
        entries[1],
        json!({"n": 2, "puzzle": "2x2", "value": 6, "origin": "searched", "standing": null})
    );
    assert_eq!(
        (&entries[3]["origin"], &entries[3]["source"]),
        (&json!("quoted"), &json!("A087725"))
    );
}

#[test]
fn solve_prints_a_line_for_each_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("two", "1 2 0 3\n2 1 3 0\n");
    let solved = json!({"position": 1, "solvable": true, "length": 1, "moves": [3], "shortest": true, "at_least": 1, "from_goal": false});
    let unsolvable = json!({"position": 2, "solvable": false});
    assert_eq!(
        lines(sandbox.exits(3, "solve -f two --json")),
        [solved.clone(), unsolvable.clone()]
    );
    assert_eq!(lines(sandbox.exits(3, "solve -f two --json --all")), [solved, unsolvable]);
    let counted = json!({"position": 1, "solvable": true, "length": 6, "count": 2});
    assert_eq!(lines(sandbox.run("solve 0 3 2 1 --count --json")), [counted]);
}
