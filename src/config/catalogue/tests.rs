//! The catalogue and `results/`, against each other and against the laws that they must obey.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::catalogue::ResultFile;
use crate::config::{Known, Member, PuzzleOptions, TermStatus, bfile};
use crate::engine::tests::support::shared_data;
use crate::evidence::verify::{self, SequenceReport};
use crate::run::Evidence;
use crate::{Metric, Puzzle, catalogue};
use serde_json::Value;
use sha2::{Digest, Sha256};

type Side = &'static [(u64, &'static str)];

/// Path reversal, summed over the cells of the cube: for odd n, the two sides are equal.
const IDENTITIES: [(Side, Side); 2] = [
    (&[(8, "A090573"), (6, "A090575")], &[(12, "A090576"), (1, "A090574")]),
    (&[(8, "A090577"), (6, "A091521")], &[(12, "A090578")]),
];

/// Checks the identities as far as `terms` reach, and returns how many equations that was.
fn check_identities(terms: &HashMap<String, Vec<u64>>) -> usize {
    let mut checked = 0;
    for (left, right) in IDENTITIES {
        let sum = |side: Side, n: usize| -> Option<u64> {
            side.iter().map(|&(cells, name)| Some(cells * terms.get(name)?.get(n)?)).sum()
        };
        for (n, sums) in (1..).step_by(2).map_while(|n| Some((n, sum(left, n).zip(sum(right, n))?)))
        {
            assert_eq!(sums.0, sums.1, "{left:?} at n = {n}");
            checked += 1;
        }
    }
    checked
}

fn catalogued_terms() -> HashMap<String, Vec<u64>> {
    catalogue::entries()
        .iter()
        .map(|entry| (entry.name.clone(), entry.config.known.terms()))
        .collect()
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn each_entry_is_another_puzzle_with_credit_in_a_file_of_its_name() {
    let mut forms = HashSet::new();
    for entry in catalogue::entries() {
        let (name, known) = (&entry.name, &entry.config.known);
        assert!(forms.insert(entry.puzzle.canonical_form()), "{name}");
        assert!(in_project(&format!("configs/{}.toml", name.to_lowercase())).exists());
        assert!(known.sources.iter().all(|source| !source.credit.is_empty()), "{name}");
        let has_rest = known.sources.iter().any(|source| source.status == TermStatus::Elsewhere);
        assert!(entry.is_complete() || !has_rest, "{name} does not add up to n!/2");
    }
    assert_eq!(catalogue::derived().len(), 24);
}

#[test]
fn each_entry_says_when_it_was_copied_and_how_far_it_went() {
    let of_layers = catalogue::entries().iter().map(|entry| entry.config.known.clone());
    let of_moves = catalogue::transpositions()
        .into_iter()
        .map(|it| catalogue::known_moves(&it.id.to_string()));
    let all = of_layers.chain(of_moves).chain(catalogue::derived().iter().map(|it| it.own_known()));
    for Known { id, sources } in all.filter(|known| known.id.is_some()) {
        let (published, entry) = (&sources[0], sources[0].entry.clone().unwrap());
        assert!(
            humantime::parse_rfc3339(&format!("{}T00:00:00Z", entry.as_of.unwrap())).is_ok(),
            "{id:?}"
        );
        assert!(entry.data_to.unwrap() < published.first + published.terms.len(), "{id:?}");
        assert_eq!(entry.b_file_to.is_some(), entry.b_file_by.is_some(), "{id:?}");
    }
}

#[test]
fn the_tables_of_each_family_are_of_its_puzzles() {
    for file in fs::read_dir(in_project("configs/families")).unwrap() {
        let file: toml::Table = fs::read_to_string(file.unwrap().path()).unwrap().parse().unwrap();
        let tables = file["elsewhere"].as_array().unwrap().iter().filter_map(|it| it.get("tables"));
        for size in tables.flat_map(|tables| tables.as_table().unwrap().keys()) {
            let (family, size) = (file["family"].as_str().unwrap().parse().ok(), size.parse().ok());
            let puzzle = PuzzleOptions { family, size, ..Default::default() }.build().unwrap();
            let known = catalogue::known(&puzzle, &Known::default());
            assert!(known.adds_up_to(puzzle.known_total()), "{puzzle}");
            let layers =
                crate::engine::reference_layers(&puzzle, Some(if size < Some(7) { 99 } else { 1 }));
            let counted = layers.iter().map(|layer| layer.total());
            for (n, term) in counted.enumerate().chain(known.terms().into_iter().enumerate()) {
                assert_eq!(known.check(n, term), Ok(()), "{puzzle}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_cubes_of_twsearch_are_those_of_the_catalogue() {
    for (file, metric, name) in [
        ("main/3x3x3", "half", Some("A080601")),
        ("symm/3x3x3", "quarter", Some("A080602")),
        ("main/233", "half", None),
    ] {
        let tws = Some(in_project(&format!("../shared/data/tws/{file}.tws")));
        let puzzle = PuzzleOptions { tws, metric: metric.parse().ok(), ..Default::default() }
            .build()
            .unwrap();
        assert_eq!(catalogue::entry_for(&puzzle).map(|entry| &*entry.name), name, "{file}");
    }
}

#[test]
fn the_published_terms_obey_path_reversal() {
    assert_eq!(check_identities(&catalogued_terms()), 8 + 9);
}

/// What the records in `folder` of `results/` say of each puzzle.
fn reports_in(folder: &str) -> Vec<SequenceReport> {
    let runs = Evidence::gather(&[in_project("results").join(folder)]).unwrap();
    verify::cross_check(&runs, &|_| Known::default())
}

/// The terms that two of the project's own counts support, whoever else has them.
fn confirmed_terms(report: &SequenceReport) -> Vec<u64> {
    let terms = report.terms.iter().take_while(|term| !term.confirmations.is_empty());
    terms.map(|term| term.count).collect()
}

#[test]
fn the_results_agree_with_the_catalogue_each_other_and_the_identities() {
    let mut terms = catalogued_terms();
    for report in reports_in("") {
        let name = report.id.map_or_else(|| catalogue::puzzle_name(&report.puzzle), String::from);
        assert_eq!(report.disagreements, [""; 0], "{name}");
        let longest = terms.entry(name).or_default();
        longest.extend(report.terms.iter().skip(longest.len()).map(|term| term.count));
    }
    assert!(check_identities(&terms) >= 12 + 14);
}

#[test]
fn every_b_file_in_results_has_the_terms_that_the_records_beside_it_confirm() {
    for result in catalogue::results().into_iter().filter(|it| !is_of_rows(it)) {
        let reports = reports_in(&result.name);
        let derived = catalogue::derived().iter().find(|it| it.name == result.name);
        let confirmed = derived.map_or_else(
            || confirmed_terms(&reports[0]),
            |sequence| {
                let terms = |member: Member| {
                    let report = reports.iter().find(|report| report.puzzle == member.puzzle)?;
                    sequence.quantity.of(&member, &confirmed_terms(report))
                };
                sequence.members().map(Result::unwrap).map_while(terms).flatten().collect()
            },
        );
        assert_eq!(confirmed, result.terms, "{}", result.name);
    }
}

/// Whether it lists the moves of a transposition, in either reading.
fn is_of_rows(result: &ResultFile) -> bool {
    catalogue::is_transposition(result.name.trim_end_matches("-literal"))
}

#[test]
fn every_folder_of_results_is_a_submission_as_extend_wrote_it() {
    let results = catalogue::results();
    assert_eq!(results.len(), fs::read_dir(in_project("results")).unwrap().count());
    for result in results {
        let b_file = in_project(result.path);
        let method = fs::read_to_string(b_file.with_file_name("method.md")).unwrap();
        let (_, checksums) = method.split_once("## SHA-256\n\n").unwrap();
        assert!(checksums.contains(b_file.file_name().unwrap().to_str().unwrap()));
        for (checksum, name) in checksums.lines().map(|line| line.trim().split_once("  ").unwrap())
        {
            let digest = Sha256::digest(fs::read(b_file.with_file_name(name)).unwrap());
            let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
            assert_eq!(digits, checksum, "{}: {name}", result.name);
        }
    }
}

#[test]
fn the_results_of_transposition_begin_with_the_published_terms() {
    let sequences = catalogue::transpositions();
    assert_eq!(sequences.len(), 2);
    for sequence in sequences {
        let path = in_project(&format!("results/{}/{}", sequence.id, sequence.id.b_file_name()));
        let text = fs::read_to_string(&path).unwrap();
        assert!(bfile::parse_from(1, &text, &path).unwrap().starts_with(&sequence.terms));
    }
}

#[test]
fn the_sequences_with_complete_b_files_are_published_to_their_last_term() {
    for (name, radius) in [
        ("A089484", 80),
        ("A090167", 80),
        ("A346736", 108),
        ("A346737", 84),
        ("A355560", 140),
        ("A389728", 43),
    ] {
        let entry = catalogue::find(name).unwrap();
        assert!(entry.is_complete() && entry.config.known.terms().len() == radius + 1, "{name}");
        assert_eq!(entry.config.known.status(radius), TermStatus::Published, "{name}");
    }
}

#[test]
fn every_entry_begins_as_the_reference_engine_counts() {
    for entry in catalogue::entries() {
        let layers = crate::engine::reference_layers(&entry.puzzle, Some(4));
        let counted: Vec<_> = layers.iter().map(|layer| layer.total()).collect();
        assert_eq!(entry.config.known.terms()[..5], counted, "{}", entry.name);
    }
}

#[test]
fn the_radii_and_antipode_counts_are_those_of_the_complete_tables() {
    for sequence in catalogue::derived().iter().filter(|it| it.is_of_boards()) {
        let boards =
            sequence.members().map(Result::unwrap).zip(sequence.config.known.terms_from(1));
        for (member, term) in boards.filter(|(member, _)| member.puzzle.known_total().is_some()) {
            let entry = catalogue::entry_for(&member.puzzle).unwrap();
            assert!(entry.is_complete());
            assert_eq!(
                sequence.quantity.of(&member, &entry.config.known.terms()),
                Some(vec![term]),
                "{}",
                member.name
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_catalogue_has_every_table_of_its_sources() {
    let oeis = shared_data("oeis.json");
    let tables = shared_data("complete-tables.json");
    let list = |text: &str| serde_json::from_str::<Vec<Value>>(text).unwrap();
    let terms = |item: &Value| -> Vec<u64> {
        item["terms"]
            .as_array()
            .unwrap()
            .iter()
            .map(|t| t.as_str().unwrap().parse().unwrap())
            .collect()
    };
    let mut others: HashMap<_, _> = (catalogue::derived().iter())
        .filter(|sequence| sequence.is_of_boards())
        .map(|sequence| sequence.config.known.sources[0].clone())
        .map(|published| (published.name, (published.terms, published.credit)))
        .collect();
    for sequence in catalogue::transpositions() {
        others.insert(sequence.id.to_string(), (sequence.terms, sequence.credit));
    }
    for sequence in list(&oeis) {
        let [id, credit] = ["id", "credit"].map(|key| sequence[key].as_str().unwrap());
        if sequence["kind"] == "layer-counts" {
            let entry = catalogue::find(id).unwrap();
            let published = &entry.config.known.sources[0];
            assert_eq!((&published.credit[..], published.status), (credit, TermStatus::Published));
            // The keyword "full" says that the entry or its b-file has every term.
            let is_full = sequence["keywords"].as_array().unwrap().contains(&"full".into());
            let expected = if is_full { entry.config.known.terms() } else { terms(&sequence) };
            assert!(published.terms == expected && expected.starts_with(&terms(&sequence)), "{id}");
            let puzzle = serde_json::json!(entry.puzzle);
            assert!(["blank", "fixed"].iter().all(|key| sequence[key] == puzzle[key]), "{id}");
        } else if let Some(other) = others.remove(id) {
            assert_eq!(other, (terms(&sequence), credit.to_owned()));
        }
    }
    assert!(others.is_empty(), "{others:?}");
    for table in list(&tables) {
        let [board, blank] = [&table["shape"], &table["blank"]].map(Value::to_string);
        let metric: Metric = table["metric"].as_str().unwrap().parse().unwrap();
        let puzzle =
            Puzzle::new(board.parse().unwrap(), blank.parse().ok(), vec![], metric).unwrap();
        assert_eq!(catalogue::entry_for(&puzzle).unwrap().config.known.terms(), terms(&table));
    }
}
#[test]
fn every_folder_of_results_names_the_puzzle_whose_runs_are_compared_with_it() {
    for result in catalogue::results().into_iter().filter(|result| result.first == 0) {
        let puzzle = catalogue::puzzle_named(&result.name).expect(result.path);
        assert_eq!(catalogue::puzzle_name(&puzzle), result.name);
        let known = catalogue::known(&puzzle, &Known::default());
        assert!(known.terms().starts_with(&result.terms), "{}", result.name);
        assert!(known.sources.contains(&result.into_source()));
    }
}
