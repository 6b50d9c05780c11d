//! Configs and b-files, as people save them.

use std::fs;
use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{ANumber, Config, ConfigError, bfile, decode_text};
use crate::engine::{EngineKind, Share};
use crate::notation::units::{parse_duration, parse_fraction, parse_size};
use crate::run::Record;
use crate::store::{Identity, Manifest};

const CLEAN: &str = r#"[puzzle]
board = "3x3x3"
blank = [0, 0, 0]
fixed = [[1, 1, 1]]
metric = "single"

[published]
id = "A090577"
credit = "Hugo Pfoertner"
terms = [1, 3, 9]

[run]
depth = 24
engine = "product"
threads = 4
memory = "8GiB"
disk = "40GiB"
time-limit = "2h"
checkpoint-every = "5m"
dir = "here"
no-symmetry = true
against = "b.txt"
split = 8
part = "1/4"
antipodes = "far.txt"
"#;

fn parse(text: &str) -> Result<Config, ConfigError> {
    Config::parse(text, Path::new("my.toml"))
}

fn parse_b_file(text: &str) -> Result<Vec<u64>, ConfigError> {
    bfile::parse(text, Path::new("b.txt"))
}

/// The bytes of `text` as various editors save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let accented = format!("# Östergård\r\n{}", text.replace("3x3x3", "3×3×3"));
    let texts = [
        windows.clone(),
        accented.clone(),
        text.replace('\n', "\r").replace(' ', "\u{a0}"),
        text.trim_end().to_owned(),
        format!("# Östergård\n\n{}\n \n", text.replace('\n', "\t# note\n\t")),
    ];
    let mut forms = texts.map(String::into_bytes).to_vec();
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        for text in [&windows, &accented] {
            forms.push(text.encode_utf16().flat_map(unit).collect());
        }
    }
    forms.push(accented.chars().map(|latin1| latin1 as u8).collect());
    forms
}

#[test]
fn every_run_flag_is_a_key() {
    let run = parse(CLEAN).unwrap().run;
    assert_eq!((run.depth, run.threads, run.split), (Some(24), Some(4), Some(8)));
    assert_eq!((run.memory, run.disk, run.part), (Some(8 << 30), Some(40 << 30), Share::new(1, 4)));
    assert_eq!(
        [run.time_limit, run.checkpoint_every],
        [7200, 300].map(|s| Some(Duration::from_secs(s)))
    );
    assert_eq!(
        [run.dir, run.against, run.antipodes],
        ["here", "b.txt", "far.txt"].map(|p| Some(p.into()))
    );
    assert!(run.no_symmetry && run.engine.unwrap().named() == Some(EngineKind::Product));
    assert_eq!(
        parse("[run]\nboard = '2x3'").unwrap().puzzle.build().unwrap(),
        "2x3".parse().unwrap()
    );
}

#[test]
fn a_config_reads_the_same_however_it_is_saved_or_spelled() {
    let clean = parse(CLEAN).unwrap();
    for bytes in saved_forms(CLEAN) {
        assert_eq!(parse(&decode_text(&bytes)).unwrap(), clean);
    }
    for (usual, others) in [
        ("\"3x3x3\"", &["'3X3X3'", "'3 x 3 x 3'", "'3×3×3'", "[3, 3, 3]", "'[3, 3, 3]'"][..]),
        ("\"8GiB\"", &["'8G'", "'8 GB'", "8_589_934_592"]),
        ("A090577", &["a090577", "A90577"]),
        ("[[1, 1, 1]]", &["[1, 1, 1]", "['1,1,1']", "'1,1,1'"]),
        ("time-limit = \"2h\"", &["time_limit = 02:00:00", "time-limit = 7200"]),
        ("[1, 3, 9]", &["['1', '3', '9']"]),
    ] {
        for other in others {
            assert_eq!(parse(&CLEAN.replace(usual, other)).unwrap(), clean, "{other}");
        }
    }
}

#[test]
fn a_term_may_be_as_large_as_the_limit_says() {
    let config = parse(&format!("[published]\nterms = [{}]", u64::MAX)).unwrap();
    assert_eq!(config.known.terms(), [u64::MAX]);
}

#[test]
fn a_config_that_cannot_be_read_is_not_called_absent() {
    let name = "n".repeat(5000);
    assert!(matches!(Config::load(name.as_ref()), Err(ConfigError::Unreadable { .. })));
}

#[test]
fn a_mistake_names_its_line_and_the_nearest_valid_word() {
    for (right, wrong, line, hint) in [
        ("[published]", "[publish]", 7, "did you mean \"published\"?"),
        ("memory", "memroy", 16, "did you mean \"memory\"?"),
        ("credit", "depth", 9, "The keys are id, credit, terms"),
        ("\"single\"", "\"mulit\"", 5, "did you mean \"multi\"?"),
        ("\"product\"", "\"bitmpa\"", 14, "did you mean \"bitmap\"?"),
        ("3x3x3", "half-plain", 2, "did you mean \"half-plane\"?"),
        ("3x3x3", "7x7x7", 2, "more than 256 cells"),
        ("[0, 0, 0]", "[0, 3, 0]", 3, "not on the board"),
        ("[[1, 1, 1]]", "[[1, 1]]", 4, "not on the board"),
        ("3, 9]", "3,\n-9]", 11, "not a count"),
        ("24", "24.5", 13, "whole number"),
        ("\"8GiB\"", "8GiB", 16, "not a valid config"),
        ("3, 9]", "3, 9e0]", 10, "not a count"),
        ("\"here\"", "{ a = 1 }", 20, "a value must be"),
        ("here", "h\u{fffd}re", 20, "save the file as UTF-8"),
        ("dir =", "time_limit =", 20, "time-limit is given twice"),
    ] {
        let message = parse(&CLEAN.replace(right, wrong)).unwrap_err().to_string();
        assert!(message.starts_with(&format!("my.toml, line {line}: ")), "{message}");
        assert!(message.contains(hint), "{message}");
    }
}

#[test]
fn a_b_file_reads_the_same_however_it_is_saved() {
    for bytes in ["0 1\n1 3\n2 9\n", "0\t1\n 1   3 \n\n2 9\n"].into_iter().flat_map(saved_forms) {
        assert_eq!(parse_b_file(&decode_text(&bytes)).unwrap(), [1, 3, 9]);
    }
}

#[test]
fn a_gap_or_a_wrong_offset_is_named_as_such() {
    for (text, problem) in [
        ("# note\n1 1\n2 3\n", "line 2: wrong offset"),
        ("0 1\n1 3\n3 30\n", "line 3: a gap: n = 2 is missing"),
        ("0 1\n1 3\n1 3\n", "line 3: n = 1 is repeated"),
        ("0 1\n1 1,029\n", "line 2: \"1,029\" is not a count"),
        ("0 1\n3\n", "line 2: \"3\" is not a line of a b-file"),
        ("# empty\n", "no terms"),
    ] {
        let message = parse_b_file(text).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, vec![b' '; (8 << 20) + 1]).unwrap();
    assert!(matches!(Config::load(file.path()), Err(ConfigError::TooLarge { .. })));
}

/// `text` with a few stretches replaced by what might confuse a parser.
fn garbled(text: String) -> impl Strategy<Value = String> {
    let edit = (0..text.len(), 0..6usize, r#"[\[\]{}"'=,.x×/:#\n 0-9-]{0,3}|9{10,22}|\PC"#);
    prop::collection::vec(edit, 1..4).prop_map(move |edits| {
        let mut bytes = text.clone().into_bytes();
        for (at, length, insert) in edits {
            bytes.splice(at.min(bytes.len())..(at + length).min(bytes.len()), insert.bytes());
        }
        decode_text(&bytes)
    })
}

fn record_text() -> String {
    let puzzle = "2x2".parse().unwrap();
    let layers = crate::engine::reference_layers(&puzzle, None);
    let engine = EngineKind::Reference;
    let mut manifest = Manifest::new(Identity::new(puzzle, engine));
    manifest.layers = layers;
    Record::of(&manifest).to_json()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_garbled_config_is_read_or_refused_with_a_line(text in garbled(CLEAN.into())) {
        if let Err(error) = parse(&text) {
            let lines = 1..=text.lines().count() + 1;
            let has_line = matches!(error, ConfigError::Invalid { line: Some(n), .. } if lines.contains(&n));
            prop_assert!(has_line, "{error}");
        }
    }

    #[test]
    fn a_garbled_b_file_is_refused_or_survives_a_round_trip(text in garbled(bfile::write(&[1, 3, 9, 30]))) {
        if let Ok(terms) = parse_b_file(&text) {
            prop_assert_eq!(parse_b_file(&bfile::write(&terms)).unwrap(), terms);
        }
    }

    #[test]
    fn a_garbled_record_is_refused_or_survives_a_round_trip(text in garbled(record_text())) {
        let path = Path::new("record.json");
        if let Ok(record) = Record::parse(&text, path) {
            let again = Record::parse(&record.to_json(), path).unwrap();
            let known = record.all_known();
            prop_assert_eq!(again.disagreements(&known), record.disagreements(&known));
        }
    }

    #[test]
    fn no_bytes_or_values_cause_a_panic(bytes: Vec<u8>, value in r"[0-9]{0,22}[.:]?[0-9]{0,22} ?(\PC|[aAgGhyms%]|GiB|years)") {
        let text = decode_text(&bytes);
        let _ = (parse(&text), parse_b_file(&text));
        let _ = (parse_size(&value), parse_duration(&value), parse_fraction(&value), value.parse::<ANumber>());
    }
}
