//! Config files.
//!
//! A value is turned into the text that its flag would take and read by the flag's own parser, so
//! `depth = 24` and `depth = "24"`, or `board = "3x3"` and `board = [3, 3]`, are the same.

use std::fmt::Display;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::error::{did_you_mean, excerpt};
use super::values::{
    parse_board, parse_depth, parse_metric, parse_part, parse_switch, parse_threads,
};
use super::{
    ANumber, ConfigError, Known, PuzzleOptions, RunOptions, Source, Standing, catalogue,
    parse_duration, parse_size, read_text,
};
use crate::puzzle::{Coord, PuzzleError};

const SECTIONS: [(&str, &[&str]); 4] = [
    ("puzzle", &["board", "blank", "fixed", "metric"]),
    ("published", &["id", "credit", "terms"]),
    ("elsewhere", &["credit", "first", "terms"]),
    ("run", RUN_KEYS),
];
#[rustfmt::skip]
const RUN_KEYS: &[&str] = &[
    "depth", "engine", "threads", "memory", "disk", "time-limit", "checkpoint-every", "dir",
    "no-symmetry", "against", "split", "part", "antipodes", "board", "blank", "fixed", "metric",
];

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
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    /// The `[puzzle]` section.
    pub puzzle: PuzzleOptions,
    /// The `[published]` and `[elsewhere]` sections.
    pub known: Known,
    /// The `[run]` section.
    pub run: RunOptions,
}

impl Config {
    /// The config in the file `target`, or else the catalogue's by that A-number or name.
    pub fn load(target: &Path) -> Result<Self, ConfigError> {
        let name = target.to_string_lossy();
        let is_a_number = name.parse::<ANumber>().is_ok();
        // A file called A090573 is likelier a run's output than its config.
        if is_a_number || !(target.exists() || name.contains(['/', '.'])) {
            return catalogue::find(&name).map(|entry| entry.config.clone());
        }
        Self::parse(&read_text(target)?, target)
    }

    /// The config in `text`, which came from the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        Self::from_toml(text, path).map_err(|Mistake { offset, problem }| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            ConfigError::invalid(path, Some(line), problem)
        })
    }

    fn from_toml(text: &str, path: &Path) -> Result<Self, Mistake> {
        let document = DeTable::parse(text).map_err(|error| Mistake {
            offset: error.span().map_or(0, |span| span.start),
            problem: format!("not valid TOML: {}", error.message()),
        })?;
        let [puzzle, published, elsewhere, run] = sections(document.get_ref())?;
        let id: Option<ANumber> = published.get("id", str::parse)?;
        let file_name = || path.file_name().unwrap_or_default().display().to_string();
        let published = published
            .source(Standing::Published)?
            .map(|source| Source { name: id.map_or_else(file_name, String::from), ..source });
        let sources = published.into_iter().chain(elsewhere.source(Standing::Elsewhere)?).collect();
        let config = Self {
            puzzle: run.puzzle_options()?.or(puzzle.puzzle_options()?),
            known: Known { id, sources },
            run: run.run_options()?,
        };
        if let Err(ConfigError::Puzzle(error)) = config.puzzle.build() {
            let key = match &error {
                PuzzleError::OffBoard { coord, .. } if !config.puzzle.fixed.contains(coord) => {
                    "blank"
                }
                PuzzleError::OffBoard { .. } | PuzzleError::BlankIsFixed(_) => "fixed",
                PuzzleError::InfiniteLayers(_) => "metric",
                _ => "board",
            };
            let offset = run.value(key).or(puzzle.value(key)).map_or(0, |value| value.span().start);
            return Err(Mistake { offset, problem: error.to_string() });
        }
        Ok(config)
    }
}

/// What is wrong, and at which byte of the file.
struct Mistake {
    offset: usize,
    problem: String,
}

impl Mistake {
    fn at<T>(place: &Spanned<T>, problem: impl Display) -> Self {
        Self { offset: place.span().start, problem: problem.to_string() }
    }
}

type Value<'a> = Spanned<DeValue<'a>>;

/// The values of one section, by their keys as [`SECTIONS`] spells them.
#[derive(Default)]
struct Section<'a>(Vec<(&'static str, &'a Value<'a>)>);

/// The document's sections, in the order of [`SECTIONS`], with every name checked.
fn sections<'a>(document: &'a DeTable<'a>) -> Result<[Section<'a>; 4], Mistake> {
    let mut sections: [Section; 4] = Default::default();
    for (name, content) in document {
        let index = SECTIONS.iter().position(|(known, _)| is_spelling_of(name, known));
        let (Some(index), Some(table)) = (index, content.get_ref().as_table()) else {
            return Err(unknown(name, "section", &SECTIONS.map(|(name, _)| name)));
        };
        let (section, keys) = SECTIONS[index];
        for (name, value) in table {
            let key = keys.iter().find(|key| is_spelling_of(name, key));
            let key = key.ok_or_else(|| unknown(name, &format!("key of [{section}]"), keys))?;
            if sections[index].value(key).is_some() {
                return Err(Mistake::at(name, format!("{key} is given twice")));
            }
            sections[index].0.push((key, value));
        }
    }
    Ok(sections)
}

fn is_spelling_of(name: &Spanned<DeString>, known: &str) -> bool {
    name.get_ref().replace('_', "-").eq_ignore_ascii_case(known)
}

fn unknown(name: &Spanned<DeString>, what: &str, valid: &[&str]) -> Mistake {
    let home = SECTIONS.iter().find(|(_, keys)| keys.iter().any(|key| is_spelling_of(name, key)));
    let hint = match home {
        Some((section, _)) => format!("it belongs under [{section}]"),
        None => did_you_mean(name.get_ref(), valid),
    };
    Mistake::at(name, format!("{:?} is not a {what}; {hint}", excerpt(name.get_ref())))
}

impl<'a> Section<'a> {
    fn value(&self, key: &str) -> Option<&'a Value<'a>> {
        self.0.iter().find(|(known, _)| *known == key).map(|&(_, value)| value)
    }

    fn get<T, E: Display>(
        &self,
        key: &str,
        parse: fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Mistake> {
        self.value(key).map(|value| read(value, parse)).transpose()
    }

    fn list(&self, key: &str) -> Result<&'a [Value<'a>], Mistake> {
        let Some(value) = self.value(key) else { return Ok(&[]) };
        let items = value.get_ref().as_array().map(|items| &items[..]);
        items.ok_or_else(|| Mistake::at(value, format!("{key} must be a list, in [ and ]")))
    }

    fn puzzle_options(&self) -> Result<PuzzleOptions, Mistake> {
        let is_cell = |item: &Value| !item.get_ref().is_integer();
        let fixed = match self.list("fixed") {
            Ok(cells) if cells.iter().all(is_cell) => {
                cells.iter().map(|cell| read(cell, str::parse)).collect::<Result<_, _>>()?
            }
            _ => self.get("fixed", str::parse::<Coord>)?.into_iter().collect(),
        };
        Ok(PuzzleOptions {
            board: self.get("board", parse_board)?,
            blank: self.get("blank", str::parse)?,
            fixed,
            metric: self.get("metric", parse_metric)?,
        })
    }

    fn run_options(&self) -> Result<RunOptions, Mistake> {
        Ok(RunOptions {
            depth: self.get("depth", parse_depth)?,
            engine: self.get("engine", str::parse)?,
            threads: self.get("threads", parse_threads)?,
            memory: self.get("memory", parse_size)?,
            disk: self.get("disk", parse_size)?,
            time_limit: self.get("time-limit", parse_duration)?,
            checkpoint_every: self.get("checkpoint-every", parse_duration)?,
            dir: self.get("dir", str::parse)?,
            no_symmetry: self.get("no-symmetry", parse_switch)?.unwrap_or(false),
            against: self.get("against", str::parse)?,
            split: self.get("split", parse_depth)?,
            part: self.get("part", parse_part)?,
            antipodes: self.get("antipodes", str::parse)?,
        })
    }

    /// The section's terms, if it has any, named after their credit.
    fn source(&self, standing: Standing) -> Result<Option<Source>, Mistake> {
        let count = |text: &str| {
            text.trim().parse::<u64>().map_err(|_| format!("{:?} is not a count", excerpt(text)))
        };
        let terms: Vec<_> =
            self.list("terms")?.iter().map(|term| read(term, count)).collect::<Result<_, _>>()?;
        let credit: String = self.get("credit", str::parse)?.unwrap_or_default();
        let first = self.get("first", parse_depth)?.unwrap_or(0) as usize;
        let name = if credit.is_empty() { "[elsewhere]".to_owned() } else { credit.clone() };
        Ok((!terms.is_empty()).then_some(Source { name, credit, standing, first, terms }))
    }
}

fn read<T, E: Display>(value: &Value, parse: fn(&str) -> Result<T, E>) -> Result<T, Mistake> {
    parse(&as_flag_text(value)?).map_err(|error| Mistake::at(value, error))
}

fn as_flag_text(value: &Value) -> Result<String, Mistake> {
    Ok(match value.get_ref() {
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(switch) => switch.to_string(),
        DeValue::Datetime(time) => time.to_string(),
        DeValue::Array(items) => {
            let items: Result<Vec<_>, _> = items.iter().map(as_flag_text).collect();
            format!("[{}]", items?.join(", "))
        }
        DeValue::Table(_) => return Err(Mistake::at(value, "a table cannot stand here")),
    })
}
