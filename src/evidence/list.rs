//! The catalogue at a glance.

use serde::Serialize;

use crate::config::{Known, TermStatus, catalogue};

/// A sequence that the program knows.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// The A-number or the name.
    pub sequence: String,
    /// The puzzle, or the command that gives the terms.
    pub puzzle: String,
    /// The last term in the OEIS.
    pub published: Option<LastTerm>,
    /// The date of the copy of the entry.
    pub as_of: Option<String>,
    /// The last term that this project has counted.
    pub recorded: Option<LastTerm>,
    /// For layer counts, whether more are left to find.
    pub table: Option<&'static str>,
}

/// The last term of a source.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct LastTerm {
    /// The index of the term.
    pub n: usize,
    /// The value of a(n), if that is at hand.
    pub term: Option<u64>,
}

/// Every sequence of the catalogue and of `results/`.
pub fn list() -> Vec<Listed> {
    let mut entries: Vec<_> = catalogue::entries().iter().collect();
    entries.sort_by_key(|entry| entry.config.known.id.is_none());
    let mut all = Vec::new();
    for entry in entries {
        let known = catalogue::known(&entry.puzzle, &Known::default());
        let table = match known.status(known.first_new() - 1) {
            _ if !entry.is_complete() => "open",
            TermStatus::Published => "complete",
            _ => "complete elsewhere",
        };
        let listed = listed(&entry.name, &entry.puzzle.to_string(), &known);
        all.push(Listed { table: Some(table), ..listed });
    }
    let mut others = Vec::new();
    for derived in catalogue::derived() {
        others.push(listed(&derived.name, "see `slidecount table`", &derived.own_known()));
    }
    for name in catalogue::transpositions().iter().map(|sequence| sequence.id.to_string()) {
        others.push(listed(&name, "see `slidecount transpose`", &catalogue::known_moves(&name)));
    }
    for result in catalogue::results() {
        if all.iter().chain(&others).all(|listed| listed.sequence != result.name) {
            let known = Known { id: None, sources: vec![result.clone().into_source()] };
            all.push(listed(&result.name, "see results/", &known));
        }
    }
    all.into_iter().chain(others).collect()
}

fn listed(sequence: &str, puzzle: &str, known: &Known) -> Listed {
    let source = |status| known.sources.iter().find(|source| source.status == status);
    let term = |n| LastTerm { n, term: known.term(n) };
    let last = |status| source(status).map(|source| term(source.end() - 1));
    Listed {
        sequence: sequence.into(),
        puzzle: puzzle.into(),
        published: last(TermStatus::Published),
        as_of: source(TermStatus::Published).and_then(|it| it.entry.as_ref()?.as_of.clone()),
        recorded: last(TermStatus::Recorded),
        table: None,
    }
}
