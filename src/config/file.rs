//! Config files and campaign files.

use std::path::{Path, PathBuf};

use clap::Args;
use indexmap::IndexMap;
use merge::Merge;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::derived::is_sequence;
use super::error::Result;
use super::keys::{self, Mistake, Section, Value, read};
use super::values::parse_depth;
use super::{
    ANumber, ConfigError, EntryCopy, ExtendOptions, Known, PlanOptions, PuzzleOptions, RunOptions,
    Source, TermStatus, paths,
};
use crate::notation::ValueError;

/// A puzzle, its known terms, and how to run it.
///
/// ```
/// use slidecount::config::Config;
///
/// let config = Config::parse("[puzzle]\nboard = [3, 3]\n[run]\nmemory = '8G'", "my.toml".as_ref())?;
/// assert_eq!(config.puzzle.build()?, "3x3".parse()?);
/// assert_eq!(config.run.memory, Some(8 << 30));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Args)]
pub struct Config {
    /// The `[puzzle]` section.
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
    /// The `[published]`, `[entry]` and `[elsewhere]` sections.
    #[arg(skip)]
    pub known: Known,
    /// The `[run]` section.
    #[command(flatten)]
    pub run: RunOptions,
    /// The keys of `[run]` that are for `extend`.
    #[command(flatten)]
    pub extend: ExtendOptions,
    /// The keys of `[run]` that are for `plan`.
    #[command(flatten)]
    pub plan: PlanOptions,
}

/// The keys of each part of a file that is no list of flags.
const KEYS: [(Option<&str>, &[&str]); 4] = [
    (None, &["puzzle", "published", "entry", "elsewhere", "run"]),
    (Some("published"), &["id", "credit", "terms"]),
    (Some("entry"), EntryCopy::KEYS),
    (Some("elsewhere"), &["credit", "first", "terms"]),
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    puzzle: Section,
    published: Terms,
    entry: Option<EntryCopy>,
    elsewhere: Terms,
    run: Section,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a section")]
struct Terms {
    id: Option<ANumber>,
    credit: String,
    first: Option<Spanned<Value>>,
    terms: Vec<Spanned<Value>>,
}

impl Config {
    /// The config in `text`, which came from the file at `path`. The files that the config
    /// names are looked for beside `path`, and in the working directory.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        if is_campaign(text) {
            let problem =
                "its [[run]] tables make a campaign, which only `slidecount extend` takes";
            return Err(ConfigError::invalid(path, None, problem));
        } else if is_sequence(text) {
            let problem = "it is a sequence over n, which only `extend`, `plan` and `table` take";
            return Err(ConfigError::invalid(path, None, problem));
        }
        parse_file(text, path, &KEYS, |File { puzzle, published, entry, elsewhere, run }| {
            let file_name = || path.file_name().unwrap_or_default().display().to_string();
            let name = published.id.map_or_else(file_name, String::from);
            let first = elsewhere.first.as_ref().map_or(Ok(0), |it| read(it, parse_depth))?;
            let mut sources = vec![
                Source::new(name, TermStatus::Published, 0, counts(&published.terms)?)
                    .of_entry(&published.credit, entry),
                Source::elsewhere(&elsewhere.credit, first as usize, counts(&elsewhere.terms)?),
            ];
            if elsewhere.credit.is_empty() {
                sources[1].name = "[elsewhere]".into();
            }
            sources.retain(|source| source.end() > source.first);
            let known = Known { id: published.id, sources };
            Ok(Self { known, ..keys::options(&puzzle, &run, path)? })
        })
    }

    /// The options in a JSON object that has the keys of `[puzzle]` and `[run]`. This is for other languages.
    pub fn from_json(text: &str) -> Result<Self> {
        let keys: IndexMap<String, Value> =
            serde_json::from_str(text).map_err(|error| ConfigError::Options(error.to_string()))?;
        let keys = keys
            .into_iter()
            .map(|(key, value)| (Spanned::new(0..0, key), Spanned::new(0..0, value)));
        let options = keys::options(&Section::new(), &keys.collect(), "".as_ref());
        options.map_err(|Mistake(_, problem)| ConfigError::Options(problem))
    }

    /// These options, with each unset one taken from `base`.
    pub(crate) fn or(mut self, base: Self) -> Self {
        self.extend.merge(base.extend);
        self.plan.merge(base.plan);
        let (puzzle, run) = (self.puzzle.or(base.puzzle), self.run.or(base.run));
        Self { puzzle, run, known: base.known, ..self }
    }
}

/// The values of a key `terms`.
pub(super) fn counts(terms: &[Spanned<Value>]) -> Result<Vec<u64>, Mistake> {
    let count = |text: &str| text.trim().parse().map_err(|_| ValueError::new(text, "a count"));
    terms.iter().map(|term| read(term, count)).collect()
}

/// Whether a file is a campaign, which has several `[[run]]` tables.
pub fn is_campaign(text: &str) -> bool {
    text.lines().any(|line| line.replace([' ', '\t'], "").starts_with("[[run]]"))
}

/// The `sequence` and the options of each table of a campaign. The section `[extend]` holds for all.
pub fn parse_campaign(text: &str, path: &Path) -> Result<Vec<(Option<PathBuf>, Config)>> {
    #[derive(Deserialize)]
    struct Tables {
        #[serde(default)]
        extend: Section,
        run: Vec<Section>,
    }
    parse_file(text, path, &[(None, &["extend", "run"])], |Tables { extend, run }| {
        let shared = keys::options(&Section::new(), &extend, path)?;
        let table = |mut run: Section| {
            let target = run.shift_remove("sequence");
            let target = target.map(|it| read(&it, |it| paths::target(it, path))).transpose()?;
            Ok((target, keys::options(&Section::new(), &run, path)?.or(shared.clone())))
        };
        run.into_iter().map(table).collect()
    })
}

/// What `convert` makes of a TOML file whose parts have only the `valid` keys.
pub(super) fn parse_file<F: DeserializeOwned, T>(
    text: &str,
    path: &Path,
    valid: &[(Option<&str>, &[&str])],
    convert: impl FnOnce(F) -> Result<T, Mistake>,
) -> Result<T> {
    let invalid = |error: toml::de::Error| {
        let span = error.span().unwrap_or_default();
        Mistake(span, format!("not a valid config: {}", error.message()))
    };
    let parsed = toml::de::DeTable::parse(text).map_err(invalid).and_then(|root| {
        for &(section, keys) in valid {
            let table = section
                .map_or(Some(root.get_ref()), |it| root.get_ref().get(it)?.get_ref().as_table());
            let mut written = table.into_iter().flat_map(|table| table.keys());
            if let Some(key) = written.find(|key| !keys.contains(&key.get_ref().as_ref())) {
                return Err(Mistake::unknown_key(key.span(), key.get_ref(), keys));
            }
        }
        convert(F::deserialize(toml::de::Deserializer::from(root)).map_err(invalid)?)
    });
    parsed.map_err(|Mistake(span, problem)| {
        let line = 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        ConfigError::invalid(path, Some(line), problem)
    })
}
