//! The file of a sequence over n.

use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;
use toml::Spanned;

use super::puzzles::Puzzles;
use super::{DepthFormula, DerivedSequence};
use crate::config::error::Result;
use crate::config::file::{counts, parse_file};
use crate::config::keys::{self, Mistake, Section, Value, read};
use crate::config::values::parse_depth;
use crate::config::{
    ANumber, Config, ConfigError, EntryCopy, Known, Source, TermStatus, catalogue, read_text,
};

const KEYS: [(Option<&str>, &[&str]); 3] = [
    (
        None,
        &[
            "id",
            "credit",
            "quantity",
            "depth",
            "family",
            "boards",
            "puzzle",
            "offset",
            "terms",
            "entry",
            "elsewhere",
            "run",
        ],
    ),
    (Some("entry"), EntryCopy::KEYS),
    (Some("elsewhere"), &["credit", "terms"]),
];

/// `P` is a `[puzzle]` section, or a list of `[[puzzle]]` tables.
#[derive(Deserialize)]
struct File<P> {
    id: Option<ANumber>,
    #[serde(default)]
    credit: String,
    quantity: Spanned<Value>,
    depth: Option<Spanned<Value>>,
    family: Option<Spanned<Value>>,
    boards: Option<Spanned<Value>>,
    puzzle: Option<P>,
    offset: Option<Spanned<Value>>,
    #[serde(default)]
    terms: Vec<Spanned<Value>>,
    entry: Option<EntryCopy>,
    elsewhere: Option<Elsewhere>,
    #[serde(default)]
    run: Section,
}

/// The terms after the published ones that someone else has computed.
#[derive(Deserialize)]
struct Elsewhere {
    credit: String,
    terms: Vec<Spanned<Value>>,
}

/// Whether a file describes a sequence over n.
pub fn is_sequence(text: &str) -> bool {
    let lines = text.lines().map(|line| line.replace([' ', '\t', '"', '\''], "").to_lowercase());
    let (all, is_own) = (Vec::from_iter(lines), |key: &str| {
        ["boards", "offset"].contains(&key) || strsim::damerau_levenshtein(key, "quantity") <= 2
    });
    let mut top = all
        .iter()
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='));
    top.any(|(key, _)| key.len() < 12 && is_own(key))
        || all.iter().any(|line| line.starts_with("[[puzzle]]") || line.starts_with("quantity="))
}

impl DerivedSequence {
    /// The sequence over n that `target` names, by its A-number or its file.
    pub fn load(target: &Path) -> Result<Self> {
        Self::find(target)?.ok_or_else(|| {
            let names = Vec::from_iter(catalogue::derived().iter().map(|sequence| &*sequence.name));
            let reason = format!("is not one of {}, nor a file with a quantity", names.join(", "));
            ConfigError::NotInCatalogue { name: target.display().to_string(), reason }
        })
    }

    /// The sequence over n that `target` names, by its A-number or its file, if it names one.
    pub(crate) fn find(target: &Path) -> Result<Option<Self>> {
        if let Ok(id) = target.to_string_lossy().parse::<ANumber>() {
            return Ok(catalogue::derived()
                .iter()
                .find(|it| it.config.known.id == Some(id))
                .cloned());
        }
        // A pipe can be read only once. A file that cannot be read fails later, as a config.
        let text = target.is_file().then(|| read_text(target).ok()).flatten();
        let Some(text) = text.filter(|text| is_sequence(text)) else { return Ok(None) };
        let sequence = Self::parse(&text, target)?;
        let own = sequence.config.known.clone();
        Ok(Some(sequence.with_terms(own)))
    }

    /// The sequence in `text`, which came from the file at `path`.
    pub(crate) fn parse(text: &str, path: &Path) -> Result<Self> {
        let build = |section: &Section| {
            let span = section.keys().next().map_or(0..0, Spanned::span);
            let options = keys::options(section, &Section::new(), path)?.puzzle;
            options.build().map_err(|error| Mistake(span, error.to_string()))
        };
        if text.lines().any(|line| line.replace([' ', '\t'], "").starts_with("[puzzle]")) {
            let one = |section| Ok(Puzzles::One(build(&section)?.into()));
            return parse_file(text, path, &KEYS, |file: File<Section>| file.sequence(path, one));
        }
        let listed =
            |all: Vec<_>| all.iter().map(build).collect::<Result<_, _>>().map(Puzzles::Listed);
        parse_file(text, path, &KEYS, |file: File<Vec<Section>>| file.sequence(path, listed))
    }
}

impl<P> File<P> {
    fn sequence(
        self,
        path: &Path,
        of_tables: impl Fn(P) -> Result<Puzzles, Mistake>,
    ) -> Result<DerivedSequence, Mistake> {
        let puzzles = match (self.family, self.boards, self.puzzle) {
            (Some(family), None, None) => Puzzles::Family(read(&family, FromStr::from_str)?),
            (None, Some(boards), None) => Puzzles::Boards(read(&boards, FromStr::from_str)?),
            (None, None, Some(tables)) => of_tables(tables)?,
            _ => {
                let problem = "a sequence needs just one of family, boards, [puzzle] and a [[puzzle]] for each n";
                return Err(Mistake(self.quantity.span(), problem.into()));
            }
        };
        let is_one = matches!(puzzles, Puzzles::One(_));
        let offset =
            self.offset.map_or(Ok(u32::from(!is_one)), |it| read(&it, parse_depth))? as usize;
        let depth = self.depth.map(|depth| read(&depth, FromStr::from_str)).transpose()?;
        let stem = || path.file_stem().unwrap_or_default().display().to_string();
        let name = self.id.map_or_else(stem, String::from);
        let published = Source::new(&name, TermStatus::Published, offset, counts(&self.terms)?);
        let mut sources = vec![published.of_entry(&self.credit, self.entry)];
        if let Some(Elsewhere { credit, terms }) = self.elsewhere {
            sources.push(Source::elsewhere(&credit, offset + self.terms.len(), counts(&terms)?));
        }
        sources.retain(|source| source.end() > source.first);
        let known = Known { id: self.id, sources };
        Ok(DerivedSequence {
            quantity: read(&self.quantity, FromStr::from_str)?,
            depth: depth.or(is_one.then_some(DepthFormula::N)),
            config: Config { known, ..keys::run_options(&self.run, path)? },
            name,
            offset,
            puzzles,
        })
    }
}
