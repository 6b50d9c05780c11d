//! `slidecount list`.

use super::layout::{columns, headings};
use super::{Console, Failure};
use crate::config::Standing;
use crate::config::catalogue::{self, Entry, Reach};

pub fn run(console: Console) -> Result<(), Failure> {
    let reaches = catalogue::reaches();
    let own = |name: &str| {
        let reach = reaches.iter().find(|reach| reach.name == name);
        reach.map_or("-".into(), |Reach { n, term, .. }| format!("a({n}) = {term}"))
    };
    let mut entries: Vec<_> = catalogue::entries().iter().collect();
    entries.sort_by_key(|entry| entry.config.known.id.is_none());

    let mut rows = vec![headings(&["sequence", "puzzle", "published", "this project", "table"])];
    let mut add = |name: String, what: &str, published: String, table: &str| {
        let own = own(&name);
        rows.push(vec![name, what.to_owned(), published, own, table.to_owned()]);
    };
    for entry in entries {
        let (published, table) = known(entry);
        add(entry.name.clone(), &entry.puzzle.to_string(), published, table);
    }
    let is_listed = |name: &str| catalogue::is_transposition(name) || catalogue::find(name).is_ok();
    for reach in reaches.iter().filter(|reach| !is_listed(&reach.name)) {
        add(reach.name.clone(), "see results/", "-".into(), "");
    }
    let last = |terms: &[u64]| format!("a({}) = {}", terms.len(), terms.last().unwrap_or(&0));
    for sequence in catalogue::derived() {
        add(sequence.id.into(), "see `slidecount table`", last(&sequence.terms), "");
    }
    for sequence in catalogue::transpositions() {
        add(sequence.id.into(), "see `slidecount transpose`", last(&sequence.terms), "");
    }
    console.print(columns("<", &rows))
}

/// The last published term, and whether more is left to find.
fn known(entry: &Entry) -> (String, &'static str) {
    let known = &entry.config.known;
    let terms = known.terms();
    let last = (0..terms.len()).rfind(|&n| known.standing(n) == Standing::Published);
    let table = match entry.is_complete() {
        false => "open",
        true if last == Some(terms.len() - 1) => "complete",
        true => "complete elsewhere",
    };
    (last.map_or("-".into(), |n| format!("a({n}) = {}", terms[n])), table)
}
