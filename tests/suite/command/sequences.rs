//! Sequences over n: the catalogue's, and the user's own.

use serde_json::{Value, json};

use super::Sandbox;

fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&sandbox.run(&format!("{arguments} --json")).out).unwrap()
}

#[test]
fn each_quantity_gives_the_published_terms() {
    let sandbox = Sandbox::new();
    for (name, n, terms) in [
        ("A335136", 3, json!([1, 2, 1, 5, 6, 1, 7, 30, 71, 119, 160, 184, 192])),
        ("A186144", 7, json!([1, 1, 3, 3, 2, 1, 2])),
        ("A300003", 4, json!([1, 1, 1, 1, 1, 3, 2, 1, 6, 15, 2])),
        ("A007973", 6, json!([1, 3, 15, 55, 184])),
        ("A007974", 6, json!([1, 6, 52, 389])),
        ("A380576", 5, json!([0, 0, 1, 7, 42, 287])),
        ("A219243", 6, json!([1, 1, 1, 1, 31, 45])),
        ("A080583", 4, json!([1, 18, 262, 3502, 46741])),
        ("A378834", 9, json!([1, 3, 2, 2, 2, 6, 6, 32, 32])),
        ("A061545", 9, json!([0, 2, 1, 1, 1, 2, 4, 16, 40])),
        ("A048200", 7, json!([0, 1, 2, 4, 10, 15, 23])),
    ] {
        assert_eq!(
            json(&sandbox, &format!("extend {name} --depth {n}"))[0]["terms"],
            terms,
            "{name}"
        );
    }
    let example = "Triangle begins:\n  1;\n  1;\n  1, 1;\n  1, 3,  2;\n  1, 6, 15, 2;\n  ...\n";
    assert_eq!(sandbox.read("runs/A300003/submission/example.txt"), example);
    assert!(!sandbox.path("runs/A007973/submission/example.txt").exists());
}

#[test]
fn a_users_file_is_extended_planned_and_tabled_however_it_is_spelled() {
    let sandbox = Sandbox::new();
    let listed = "quantity = 'radius'\noffset = 3\n[[puzzle]]\nedges = [[0, 1], [1, 2], [2, 0]]\n\
                  [[puzzle]]\nboard = '2x2'\n[[puzzle]]\ngenerator = ['(1 2 3)']\n[run]\ntime = '1h'\n";
    let respelled = format!(
        "\u{feff}# mine\r\n{}",
        listed.replace("'radius'", "' Diameter'").replace('\n', "\r\n")
    );
    for (name, text) in [("one", listed), ("two", &respelled)] {
        sandbox.write(&format!("{name}.toml"), text);
        sandbox.run(&format!("extend {name}.toml")).shows("not in the catalogue: a(3)");
        assert_eq!(sandbox.read(&format!("runs/{name}/submission/b{name}.txt")), "3 3\n4 6\n5 1\n");
    }
    sandbox.run("table one.toml").shows("one, radii: 3, 6, 1");
    assert_eq!(json(&sandbox, "plan one.toml --depth 4")["puzzles"][1]["positions"], 12.0);
    sandbox.run("verify one.toml").shows("everything agrees");
    sandbox.exits(2, "run one.toml").notes("only `extend`, `plan` and `table`");
    sandbox.exits(2, "extend one.toml --metric multi").notes("its own puzzles");
}

#[test]
fn a_layer_at_a_depth_is_counted_no_deeper() {
    let sandbox = Sandbox::new();
    sandbox.write("flips.toml", "family = 'pancake'\nquantity = 'layer'\ndepth = 2\noffset = 20");
    let terms = Vec::from_iter((20..=26).map(|n| (n - 1) * (n - 2)));
    assert_eq!(json(&sandbox, "extend flips.toml --depth 26")[0]["terms"], json!(terms));
    sandbox.write("sums.toml", "quantity = 'running sums'\n[puzzle]\nboard = 'half-plane'");
    assert_eq!(json(&sandbox, "extend sums.toml --depth 3")[0]["terms"], json!([1, 4, 11, 30]));
}

#[test]
fn a_users_sequence_claims_no_term_that_the_catalogue_has_in_another_form() {
    let sandbox = Sandbox::new();
    sandbox.write("same.toml", "family = 'pancake'\nquantity = 'radius'");
    sandbox.run("extend same.toml --depth 5").shows("runs/A058986/submission");
    sandbox.write("later.toml", "family = 'pancake'\nquantity = 'radius'\noffset = 3");
    let plan = json(&sandbox, "plan later.toml --depth 18");
    assert!(
        plan["puzzles"].as_array().unwrap().iter().all(|row| row["status"] == "known elsewhere")
    );
    sandbox.write(
        "sums.toml",
        "id = 'A999999'\nfamily = 'lrx'\nquantity = 'distance-sum'\nterms = [0, 1]",
    );
    sandbox.run("extend sums.toml --depth 5");
    assert!(
        sandbox
            .read("runs/A999999/submission/extensions.txt")
            .contains("computed by the CayleyPy project")
    );
    sandbox.run("table A080583").shows("98929809184629081 quoted from A080601; known elsewhere");
}

#[test]
fn a_mistake_in_a_sequence_names_its_cause() {
    let sandbox = Sandbox::new();
    for (code, text, cause) in [
        (2, "family = 'lrx'\nquantity = 'radios'", "line 2"),
        (2, "family = 'lrx'\nquantity = 'radius'\nofset = 2", "did you mean \"offset\"?"),
        (2, "family = 'lrx'\nquantiy = 'radius'", "did you mean \"quantity\"?"),
        (2, "quantity = 'radius'\npuzzle = []", "has no puzzle"),
        (2, "family = 'lrx'\nquantity = 'radius'\noffset = 7", "the first n is 7"),
        (2, "quantity = 'radius'", "needs just one of"),
        (2, "family = 'lrx'\nquantity = 'radius'\ndepth = 2", "take no depth"),
        (2, "family = 'lrx'\nquantity = 'layers'\ndepth = 'n-2'", "for n = 1, the depth n-2 is -1"),
        (2, "family = 'lrx'\nquantity = 'reachable'\noffset = 5", "product of two moves"),
        (2, "boards = 'squares'\nquantity = 'reversal'", "needs a permutation puzzle"),
        (2, "family = 'skewb'\nquantity = 'radius'", "--size"),
        (2, "quantity = 'radius'\n[[puzzle]]\nboard = 'plane'", "has no end"),
        (2, "quantity = 'reversal'\n[[puzzle]]\ngenerator = '(1 2 3)'", "no moves reverse"),
        (3, "family = 'lrx'\nquantity = 'antipodes'\nterms = [1, 7]", "has 7"),
    ] {
        sandbox.write("wrong.toml", text);
        sandbox.exits(code, "extend wrong.toml --depth 6").notes(cause);
    }
}

#[test]
fn plan_prices_each_puzzle_up_to_the_first_that_no_one_has() {
    let sandbox = Sandbox::new();
    sandbox
        .run("plan A186783 --memory 1G")
        .shows("13 lrx 13 6.23e9")
        .shows("beyond the entry as of");
    let plan = json(&sandbox, "plan A048200 --depth 9");
    assert_eq!(
        (&plan["engine"], &plan["depth"], &plan["fits"]),
        (&json!(null), &json!(9), &json!(true))
    );
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_triangle_of_the_catalogue_gives_its_puzzles_layers_whatever_its_rows_hold() {
    let sandbox = Sandbox::new();
    for (family, quantity, n, last) in [
        ("prefix-transpositions", "antipodes", 8, 1161),
        ("prefix-transpositions", "layers", 8, 1161),
        ("rubiks-square", "layers", 4, 224),
        ("rubiks-square", "radius", 4, 6),
    ] {
        let file = format!("{family}-{quantity}.toml");
        sandbox.write(&file, format!("family = '{family}'\nquantity = '{quantity}'"));
        let found = &json(&sandbox, &format!("extend {file} --depth {n}"))[0];
        assert_eq!(found["terms"].as_array().unwrap().last().unwrap(), last, "{file}");
        assert!(!found["summary"].as_str().unwrap().contains("not in the catalogue"), "{found}");
    }
}

#[test]
fn a_listed_puzzle_is_looked_for_in_every_sequence_of_its_quantity() {
    let sandbox = Sandbox::new();
    let puzzles = "[[puzzle]]\nboard = '5x1'\n[[puzzle]]\nfamily = 'pancake'\nsize = 17\n";
    sandbox.write("radii.toml", format!("quantity = 'radius'\n{puzzles}"));
    sandbox
        .run("table radii.toml")
        .shows("4 computed now; known elsewhere")
        .shows("19 quoted from A058986");
}

#[test]
fn a_directory_keeps_its_sequence_and_a_finished_puzzle_ends_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", "quantity = 'layers'\n[puzzle]\nboard = '2x2'");
    assert_eq!(
        json(&sandbox, "extend s.toml --depth 20")[0]["terms"],
        json!([1, 2, 2, 2, 2, 2, 1])
    );
    sandbox.run("table s.toml").shows(": 1, 2, 2, 2, 2, 2, 1\n");
    for edited in [
        "quantity = 'running-sums'\n[puzzle]\nboard = '2x2'",
        "quantity = 'layers'\n[puzzle]\nboard = '2x3'",
    ] {
        sandbox.write("s.toml", edited);
        sandbox.exits(2, "extend s.toml").notes("holds another sequence called s");
        assert!(sandbox.path("runs/s/submission").exists());
    }
}
