//! The terms of a sequence that were known before a run, and who has each.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{ANumber, ConfigError, EntryCopy, MAX_DEPTH, bfile, read_text};

/// Who had a term before a run counted it, best known first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TermStatus {
    /// The OEIS entry or its b-file, as the catalogue has them.
    Published,
    /// Someone else, though the entry lacks it.
    Elsewhere,
    /// This project, in `results/`.
    Recorded,
    /// The user, in a config or in the file of `--against`.
    Given,
    /// No source at hand. That does not make the term new to the world.
    #[default]
    New,
}

impl TermStatus {
    /// Whether the term was counted by someone else, and not with this program.
    pub(crate) fn is_independent(self) -> bool {
        matches!(self, Self::Published | Self::Elsewhere)
    }

    /// Whether the live entry must be taken to have the term.
    fn is_in_entry(self) -> bool {
        matches!(self, Self::Published | Self::Given)
    }
}

impl fmt::Display for TermStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Published => "published",
            Self::Elsewhere => "known elsewhere",
            Self::Recorded => "recorded",
            Self::Given => "given",
            Self::New => "new",
        })
    }
}

/// Consecutive terms from one place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What messages call the source.
    pub name: String,
    /// Who computed the terms.
    pub credit: String,
    /// The status of the terms.
    #[serde(rename = "standing")]
    pub status: TermStatus,
    /// The n of the first term.
    pub first: usize,
    /// The terms whose values are at hand.
    pub terms: Vec<u64>,
    /// The n of the last term, if the source has terms whose values are not at hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) last: Option<usize>,
    /// The date and extent of the OEIS entry, if the source is a copy of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) entry: Option<EntryCopy>,
}

impl Source {
    /// The `terms` from a(`first`) on, with no credit.
    pub fn new(name: impl ToString, status: TermStatus, first: usize, terms: Vec<u64>) -> Self {
        let (name, credit) = (name.to_string(), String::new());
        Self { name, credit, status, first, terms, last: None, entry: None }
    }

    /// The terms of an entry. The terms of its b-file count as published, even without values.
    pub(super) fn of_entry(mut self, credit: &str, entry: Option<EntryCopy>) -> Self {
        self.last = entry.as_ref().and_then(|entry| entry.b_file_to);
        Self { credit: credit.to_owned(), entry, ..self }
    }

    /// Terms that are in no entry, which go by the name of whoever computed them.
    pub(super) fn elsewhere(credit: &str, first: usize, terms: Vec<u64>) -> Self {
        Self { credit: credit.to_owned(), ..Self::new(credit, TermStatus::Elsewhere, first, terms) }
    }

    /// This source as another sequence has it, whose own entry lacks the terms.
    pub(super) fn as_elsewhere(&self) -> Self {
        let credit = match self.status {
            TermStatus::Published => format!("{} ({})", self.credit, self.name),
            _ => self.credit.clone(),
        };
        Self { credit, status: TermStatus::Elsewhere, entry: None, ..self.clone() }
    }

    /// The n after the source's last term.
    pub(crate) fn end(&self) -> usize {
        let at_hand = self.first.saturating_add(self.terms.len());
        self.last.map_or(at_hand, |last| at_hand.max(last.saturating_add(1)))
    }

    /// The source's a(n), if that is at hand.
    pub(super) fn term(&self, n: usize) -> Option<u64> {
        self.terms.get(n.checked_sub(self.first)?).copied()
    }
}

/// All that is known of a sequence. Known terms are compared with counts, and never replace one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Known {
    /// The sequence's name in the OEIS, if it has one.
    pub id: Option<ANumber>,
    /// Where the terms come from.
    pub sources: Vec<Source>,
}

impl Known {
    /// The terms of a user's b-file, Data line, OEIS entry or table.
    pub fn from_b_file(path: &Path) -> Result<Self, ConfigError> {
        Self::from_file(Some(path), 0)
    }

    /// The terms in a user's file, for a sequence whose first n is `first`. With no file, there
    /// are no terms.
    pub(crate) fn from_file(path: Option<&Path>, first: usize) -> Result<Self, ConfigError> {
        path.map_or(Ok(Self::default()), |path| Self::parse(&read_text(path)?, path, first))
    }

    /// The terms in `text`, which came from the user's file at `path`.
    pub(crate) fn parse(text: &str, path: &Path, first: usize) -> Result<Self, ConfigError> {
        let name = path.file_name().unwrap_or_default().display();
        let terms = bfile::parse_from(first as i64, text, path)?;
        let entry = EntryCopy::read(text, first + terms.len() - 1);
        let source = Source::new(name, TermStatus::Given, first, terms).of_entry("", entry);
        let id = EntryCopy::number_in(text).or(ANumber::of_b_file(path));
        Ok(Self { id, sources: vec![source] })
    }

    /// These terms as the user's own, whatever their config calls them.
    pub(crate) fn into_given(mut self) -> Self {
        for source in &mut self.sources {
            source.status = TermStatus::Given;
            if source.name.parse::<ANumber>().is_ok() {
                source.name = format!("the config for {}", source.name);
            }
        }
        self
    }

    /// These sources, followed by the new ones of `other`.
    pub(crate) fn with(mut self, other: &Self) -> Self {
        self.id = self.id.or(other.id);
        for source in &other.sources {
            if !self.sources.contains(source) {
                self.sources.push(source.clone());
            }
        }
        self
    }

    /// What anyone but this project has. A submission's own terms may be the recorded ones.
    pub(crate) fn without_recorded(mut self) -> Self {
        self.sources.retain(|source| source.status != TermStatus::Recorded);
        self
    }

    /// A subject, after the A-number if there is one.
    pub(crate) fn titled(&self, subject: impl fmt::Display) -> String {
        self.id.map_or_else(|| subject.to_string(), |id| format!("{id}: {subject}"))
    }

    /// The best source that has a(n), even if its value is not at hand.
    pub(crate) fn source(&self, n: usize) -> Option<&Source> {
        let having = self.sources.iter().filter(|it| (it.first..it.end()).contains(&n));
        having.min_by_key(|source| source.status)
    }

    /// The best source that a count of a(n) is compared with.
    pub(crate) fn source_of_value(&self, n: usize) -> Option<&Source> {
        let having = self.sources.iter().filter(|source| source.term(n).is_some());
        having.min_by_key(|source| source.status)
    }

    /// a(n), if its value is at hand.
    pub(crate) fn term(&self, n: usize) -> Option<u64> {
        self.source_of_value(n)?.term(n)
    }

    /// Who had a(n).
    pub(crate) fn status(&self, n: usize) -> TermStatus {
        self.source(n).map_or(TermStatus::New, |source| source.status)
    }

    /// Who had a(n), in the words that every command uses.
    pub(crate) fn status_in_words(&self, n: usize) -> String {
        self.source(n).map_or_else(|| self.beyond(), |source| source.status.to_string())
    }

    /// What can truly be said of a term that no source has.
    pub(crate) fn beyond(&self) -> String {
        let in_entry = self.entry_sources().filter(|_| self.id.is_some());
        match in_entry.min_by_key(|source| (!source.end(), source.status)) {
            None => "not in the catalogue".into(),
            Some(Source { status: TermStatus::Published, entry, .. }) => {
                let date = entry.as_ref().and_then(|entry| entry.as_of.as_ref());
                date.map_or("beyond the stored entry".into(), |it| {
                    format!("beyond the entry as of {it}")
                })
            }
            Some(given) => format!("beyond the terms of {}", given.name),
        }
    }

    /// The catalogue's copy of the entry, and the user's terms, which stand for the live one.
    pub(crate) fn entry_sources(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| source.status.is_in_entry())
    }

    /// The n after the last term of the entry or its b-file.
    pub(crate) fn entry_end(&self) -> usize {
        self.entry_sources().map(Source::end).max().unwrap_or(0)
    }

    /// The n after the last term that anyone but this project has.
    pub(crate) fn first_new(&self) -> usize {
        let others = self.sources.iter().filter(|source| source.status != TermStatus::Recorded);
        others.map(Source::end).max().unwrap_or(0)
    }

    /// The known terms, from n = 0 to the first gap.
    pub fn terms(&self) -> Vec<u64> {
        self.terms_from(0)
    }

    /// The known terms, from a(`first`) to the first gap.
    pub(crate) fn terms_from(&self, first: usize) -> Vec<u64> {
        (first..).map_while(|n| self.term(n)).collect()
    }

    /// Whether the known terms are all the layers of a puzzle with `total` positions.
    pub(crate) fn adds_up_to(&self, total: Option<u128>) -> bool {
        total == Some(self.terms().into_iter().map(u128::from).sum())
    }

    /// Compares a computed a(n) with every source. The error says which disagrees.
    pub(crate) fn check(&self, n: usize, count: u64) -> Result<(), String> {
        for source in &self.sources {
            if let Some(term) = source.term(n).filter(|&term| term != count) {
                let name = &source.name;
                return Err(format!("a({n}) was counted as {count}, but {name} has {term}"));
            }
        }
        Ok(())
    }

    /// Checks that no source goes on beyond the `layers` layers of a complete search.
    pub(crate) fn check_end(&self, layers: usize) -> Result<(), String> {
        let end = self.sources.iter().map(Source::end).max().unwrap_or(0);
        (layers..end.min(MAX_DEPTH as usize)).try_for_each(|n| self.check(n, 0))
    }
}
