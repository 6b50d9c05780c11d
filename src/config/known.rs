//! The terms of a sequence that were known before a run.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{ANumber, ConfigError, MAX_DEPTH, bfile};

/// Whether a term was known before, best known first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// It is in the OEIS entry, or in a b-file that the user gave.
    Published,
    /// Someone has computed it, but the entry lacks it.
    Elsewhere,
    /// No source at hand has it.
    New,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Published => "published",
            Self::Elsewhere => "known elsewhere",
            Self::New => "new",
        })
    }
}

/// Consecutive terms from one place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// Who computed the terms.
    pub credit: String,
    /// What it makes of a term that it has.
    pub standing: Standing,
    /// The n of its first term.
    pub first: usize,
    /// The terms.
    pub terms: Vec<u64>,
}

impl Source {
    /// Its a(n), if it has one.
    pub fn term(&self, n: usize) -> Option<u64> {
        self.terms.get(n.checked_sub(self.first)?).copied()
    }
}

/// All that is known of a sequence. It is compared with counts, and never gives one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Known {
    /// The sequence's name in the OEIS, if it has one.
    pub id: Option<ANumber>,
    /// Where its terms come from.
    pub sources: Vec<Source>,
}

impl Known {
    /// The terms of a b-file, as published ones; none if there is no `path`.
    pub fn from_b_file(path: Option<&Path>) -> Result<Self, ConfigError> {
        let Some(path) = path else { return Ok(Self::default()) };
        let source = Source {
            name: path.file_name().unwrap_or_default().display().to_string(),
            credit: String::new(),
            standing: Standing::Published,
            first: 0,
            terms: bfile::read(path)?,
        };
        Ok(Self { id: None, sources: vec![source] })
    }

    /// Adds what `other` knows.
    pub fn absorb(&mut self, other: &Self) {
        self.id = self.id.or(other.id);
        for source in &other.sources {
            if !self.sources.contains(source) {
                self.sources.push(source.clone());
            }
        }
    }

    /// The best source that has a(n).
    pub fn source(&self, n: usize) -> Option<&Source> {
        let having = self.sources.iter().filter(|source| source.term(n).is_some());
        having.min_by_key(|source| source.standing)
    }

    /// Whether a(n) was known.
    pub fn standing(&self, n: usize) -> Standing {
        self.source(n).map_or(Standing::New, |source| source.standing)
    }

    /// The known terms, from n = 0 to the first gap.
    pub fn terms(&self) -> Vec<u64> {
        (0..).map_while(|n| self.source(n)?.term(n)).collect()
    }

    /// Compares a computed a(n) with every source. The error says which disagrees.
    pub fn check(&self, n: usize, count: u64) -> Result<(), String> {
        for source in &self.sources {
            if let Some(term) = source.term(n).filter(|&term| term != count) {
                let name = &source.name;
                return Err(format!("a({n}) was counted as {count}, but {name} has {term}"));
            }
        }
        Ok(())
    }

    /// Checks that no source goes on beyond the `layers` layers of a complete search.
    pub fn check_end(&self, layers: usize) -> Result<(), String> {
        let ends =
            self.sources.iter().map(|source| source.first.saturating_add(source.terms.len()));
        (layers..ends.max().unwrap_or(0).min(MAX_DEPTH as usize)).try_for_each(|n| self.check(n, 0))
    }
}
