//! The sequences that the program knows: `configs/` and `results/`, embedded at build time.

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use super::lookup::entry_for;
pub(crate) use super::lookup::known;
use super::{
    ANumber, Config, ConfigError, DerivedSequence, EntryCopy, Known, Source, TermStatus, bfile,
    decode_text,
};
use crate::notation::did_you_mean;
use crate::puzzle::{Coord, Puzzle};

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// A puzzle whose layers someone has counted.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Entry {
    /// The entry's A-number, or else the name of its file, such as `2x7-multi`.
    pub name: String,
    /// The puzzle.
    pub puzzle: Puzzle,
    /// The entry's config, with the known terms.
    pub config: Config,
}

impl Entry {
    /// Whether the known terms are all the layers there are.
    pub(crate) fn is_complete(&self) -> bool {
        self.config.known.adds_up_to(self.puzzle.known_total())
    }
}

/// Every entry, in the order of the files' names.
pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let entry = |&(path, bytes): &(&str, &[u8])| {
            let path = Path::new(path);
            let config = Config::parse(&decode_text(bytes), path)?;
            let stem = || path.file_stem().unwrap_or_default().display().to_string();
            let name = config.known.id.map_or_else(stem, String::from);
            Ok::<_, ConfigError>(Entry { name, puzzle: config.puzzle.build()?, config })
        };
        let entries: Result<_, _> = CONFIGS.iter().map(entry).collect();
        entries.expect("a test reads every embedded config")
    });
    &ENTRIES
}

/// The entry with this A-number or name, however it is typed.
pub fn find(name: &str) -> Result<&'static Entry, ConfigError> {
    let name = name.parse::<ANumber>().map_or_else(|_| name.to_owned(), String::from);
    entries().iter().find(|entry| entry.name.eq_ignore_ascii_case(&name)).ok_or_else(|| {
        let reason = if derived().iter().any(|sequence| sequence.name == name) {
            "is a sequence over n: see `slidecount table`, `extend` and `plan`".to_owned()
        } else if is_transposition(&name) {
            format!("lists moves, not layer counts: see `slidecount transpose {name}`")
        } else {
            // A number that differs in two places is some other sequence, and no slip.
            let names = entries().iter().map(|entry| entry.name.clone());
            let near = names.filter(|known| strsim::damerau_levenshtein(known, &name) <= 1);
            let hint = did_you_mean(&name, near);
            format!(
                "is not in the catalogue, which `slidecount list` shows{}{hint}{} For another \
                 sequence, give its puzzle with --board or a config file, and its terms with --against",
                if hint.is_empty() { "" } else { "; " },
                if hint.is_empty() { "." } else { "" },
            )
        };
        ConfigError::NotInCatalogue { name, reason }
    })
}

/// A name for a puzzle that suits a file: its entry's, or one such as `2x3x4-single-blank-0.1.1`.
pub(crate) fn puzzle_name(puzzle: &Puzzle) -> String {
    let entry = entries().iter().find(|entry| entry.puzzle == *puzzle);
    let name = entry.map_or_else(|| puzzle.file_name(), |entry| entry.name.clone());
    // A family's member needs no hash to tell it from others.
    let title = name.rsplit_once('-').map(|(title, _)| title);
    let is_exact = |title: &&str| family_member(title).as_ref() == Some(puzzle);
    title.filter(is_exact).unwrap_or(&name).to_owned()
}

/// The puzzle with a name such as `burnt-pancake-10`.
fn family_member(name: &str) -> Option<Puzzle> {
    let (family, size) = name.rsplit_once('-')?;
    Puzzle::family(family.parse().ok()?, Some(size.parse().ok()?)).ok()
}

/// The puzzle that [`puzzle_name`] gives this name, unless the name ends in a hash.
pub(super) fn puzzle_named(name: &str) -> Option<Puzzle> {
    if let Some(entry) = entries().iter().find(|entry| entry.name == name) {
        return Some(entry.puzzle.clone());
    } else if let Some(member) = family_member(name) {
        return Some(member);
    }
    let cells = |list: &str| -> Option<Vec<Coord>> {
        list.split_terminator('_').map(|cell| cell.replace('.', ",").parse().ok()).collect()
    };
    let (name, fixed) = name.split_once("-fixed-").unwrap_or((name, ""));
    let (name, blank) = name.split_once("-blank-").unwrap_or((name, ""));
    let (board, metric) = name.rsplit_once('-')?;
    Puzzle::new(board.parse().ok()?, cells(blank)?.pop(), cells(fixed)?, metric.parse().ok()?).ok()
}

/// The sequences that come from many puzzles.
pub(crate) fn derived() -> &'static [DerivedSequence] {
    static ALL: LazyLock<Vec<DerivedSequence>> = LazyLock::new(|| {
        let parse = |&(path, bytes): &(&str, &[u8])| {
            DerivedSequence::parse(&decode_text(bytes), path.as_ref())
        };
        DERIVED
            .iter()
            .map(parse)
            .collect::<Result<_, _>>()
            .expect("a test reads every embedded config")
    });
    &ALL
}

/// A sequence of moved tiles, which `slidecount transpose` computes.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Transposition {
    /// The sequence's name in the OEIS.
    pub id: ANumber,
    /// Who computed the terms.
    pub credit: String,
    /// The published terms, from n = 1.
    pub terms: Vec<u64>,
    entry: Option<EntryCopy>,
}

/// The sequences of moved tiles.
pub(crate) fn transpositions() -> Vec<Transposition> {
    static ALL: LazyLock<Vec<Transposition>> = LazyLock::new(|| parse_all(TRANSPOSITIONS));
    ALL.clone()
}

/// The known terms of a sequence of moved tiles. A variant, such as `A349244-literal`, has no entry.
pub(crate) fn known_moves(name: &str) -> Known {
    let sequence = transpositions().into_iter().find(|sequence| sequence.id.to_string() == name);
    let id = sequence.as_ref().map(|sequence| sequence.id);
    let published = sequence.map(|Transposition { id, credit, terms, entry }| {
        Source::new(id, TermStatus::Published, 1, terms).of_entry(&credit, entry)
    });
    Known { id, sources: published.into_iter().chain(recorded(name)).collect() }
}

/// The terms that `results/` has under a name.
pub(super) fn recorded(name: &str) -> Option<Source> {
    results().into_iter().find(|result| result.name == name).map(ResultFile::into_source)
}

/// Whether this is the A-number of a sequence of moved tiles.
pub(crate) fn is_transposition(name: &str) -> bool {
    transpositions().iter().any(|sequence| name.parse() == Ok(sequence.id))
}

/// Whether an A-number may stand for one puzzle's layers. A triangle's is not, though one of
/// its rows has them.
pub(crate) fn may_count_layers(id: ANumber) -> bool {
    !is_transposition(&id.to_string()) && derived().iter().all(|it| it.config.known.id != Some(id))
}

pub(super) fn parse_all<T: DeserializeOwned>(files: &[(&str, &[u8])]) -> Vec<T> {
    let parse = |(_, bytes): &(&str, &[u8])| toml::from_str(&decode_text(bytes));
    files.iter().map(|file| parse(file).expect("a test reads every embedded config")).collect()
}

/// The b-file of a sequence that the project itself has computed.
#[derive(Clone)]
pub(crate) struct ResultFile {
    /// The sequence's folder in `results/`.
    pub name: String,
    /// The file's path from the root of the project.
    pub path: &'static str,
    /// The n of the first term.
    pub first: usize,
    pub terms: Vec<u64>,
}

impl ResultFile {
    pub fn into_source(self) -> Source {
        let Self { path, first, terms, .. } = self;
        let source = Source::new(path, TermStatus::Recorded, first, terms);
        Source { credit: "slidecount".into(), ..source }
    }
}

/// The b-file of each sequence in `results/`. These terms are only ever shown, or compared with counts.
pub(crate) fn results() -> Vec<ResultFile> {
    static ALL: LazyLock<Vec<ResultFile>> = LazyLock::new(read_results);
    ALL.clone()
}

fn read_results() -> Vec<ResultFile> {
    let mut offsets =
        Vec::from_iter(transpositions().iter().map(|sequence| (Some(sequence.id), 1)));
    offsets.extend(derived().iter().map(|sequence| (sequence.config.known.id, sequence.offset)));
    let read = |&(file, bytes): &(&'static str, &[u8])| {
        let path = Path::new(file);
        let name = path.parent()?.file_name()?.display().to_string();
        // A variant has the offset of its entry.
        let first =
            offsets.iter().find(|(id, _)| *id == ANumber::of_name(&name)).map_or(0, |it| it.1);
        let terms = bfile::parse_from(first as i64, &decode_text(bytes), path);
        let terms = terms.expect("a test reads every embedded b-file");
        Some(ResultFile { name, path: file, first, terms })
    };
    RESULTS.iter().filter_map(read).collect()
}
