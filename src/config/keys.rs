//! The keys of a config. Each becomes the flag of its name, and is read by the flag's own parser.
//!
//! So `depth = 24` and `depth = "24"` are equal, and so are `board = "3x3"` and `board = [3, 3]`.

use std::error::Error;
use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;
use std::slice;
use std::sync::LazyLock;

use clap::{Arg, ArgAction, Args, Command, FromArgMatches, ValueHint};
use derive_more::with_trait::Display;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use super::values::{parse_sample_size, parse_switch};
use super::{Config, ConfigError, PuzzleOptions, paths, start};
use crate::notation::{ValueError, did_you_mean, excerpt};
use crate::puzzle::{Coord, PuzzleError};

static FLAGS: LazyLock<Command> =
    LazyLock::new(|| Config::augment_args(Command::new("config").no_binary_name(true)));

/// The keys of a section as they are written, with their values.
pub type Section = IndexMap<Spanned<String>, Spanned<Value>>;

/// A TOML value, which prints as the text that a flag would take.
#[derive(Deserialize, Display)]
#[serde(untagged, expecting = "a value must be a text, a number below 2^64 or a list")]
pub enum Value {
    Text(String),
    Count(u64),
    Negative(i64),
    /// Printed with its point or exponent, so that a rounded number never passes for a count.
    #[display("{_0:?}")]
    Fraction(f64),
    Switch(bool),
    #[display("[{}]", _0.iter().join(", "))]
    List(Vec<Value>),
    Time(toml::value::Datetime),
}

impl Value {
    fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }
}

/// What is wrong, and at which bytes of the file.
pub struct Mistake(pub Range<usize>, pub String);

impl Mistake {
    pub fn unknown_key(span: Range<usize>, key: &str, keys: &[&str]) -> Self {
        let (key, hint, keys) = (excerpt(key), did_you_mean(key, keys), keys.join(", "));
        Self(span, format!("{key:?} is not a key here; {hint} The keys are {keys}"))
    }
}

/// What `parse` makes of the text of a value.
pub fn read<T, E: Display>(
    value: &Spanned<Value>,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<T, Mistake> {
    parse(&value.get_ref().to_string()).map_err(|error| Mistake(value.span(), error.to_string()))
}

/// The options in the sections `[puzzle]` and `[run]` of the file at `path`. `[run]` takes every flag.
pub fn options(puzzle: &Section, run: &Section, path: &Path) -> Result<Config, Mistake> {
    let mut keys = by_flag(puzzle, |flag| flag.get_help_heading() == Some("Puzzle"))?;
    keys.extend(by_flag(run, |_| true)?);
    let has_edges = keys.contains_key("edges");
    let is_list =
        keys.get("edges").is_some_and(|(_, value)| matches!(value.get_ref(), Value::List(_)));
    let edges = is_list.then(|| keys.shift_remove("edges")).flatten();
    let value = |name| keys.get(name).map(|(_, value)| *value);
    let mut all = Vec::new();
    for &(flag, value) in keys.values() {
        all.push((value.span(), arguments(flag, value, has_edges, path)?));
    }
    let mut config = parse(&all).or_else(|mistake| {
        all.iter().try_for_each(|one| parse(slice::from_ref(one)).map(drop)).and(Err(mistake))
    })?;
    config.puzzle.edge_list = edges.map(|(_, edges)| edge_list(edges)).transpose()?;
    // A time is for `plan`.
    let size = value("sample").filter(|it| matches!(it.get_ref(), Value::Count(_)));
    config.run.sample = size.map(|size| read(size, parse_sample_size)).transpose()?;
    let starts = value("start").map(|it| texts(it.get_ref(), true)).unwrap_or_default();
    config.puzzle = with_starts(config.puzzle, starts);
    let Some((key, error)) = faulty_key(&config.puzzle) else { return Ok(config) };
    Err(Mistake(value(key).map_or(0..0, Spanned::span), error.to_string()))
}

/// The options in a section `[run]` that may not describe a puzzle.
pub fn run_options(run: &Section, path: &Path) -> Result<Config, Mistake> {
    by_flag(run, |flag| flag.get_help_heading() != Some("Puzzle"))?;
    options(&Section::new(), run, path)
}

/// The flag and the value of each key, by the flag's name.
fn by_flag(
    section: &Section,
    is_allowed: fn(&&Arg) -> bool,
) -> Result<IndexMap<&'static str, (&'static Arg, &Spanned<Value>)>, Mistake> {
    let flags =
        || FLAGS.get_arguments().filter(is_allowed).filter_map(|it| Some((it.get_long()?, it)));
    let mut keys = IndexMap::new();
    for (key, value) in section {
        let name = key.get_ref().replace('_', "-");
        let is_alias = |flag: &Arg| flag.get_all_aliases().is_some_and(|all| all.contains(&&*name));
        let Some((long, flag)) = flags().find(|(long, flag)| *long == name || is_alias(flag))
        else {
            let valid = flags().map(|(long, _)| long).collect_vec();
            return Err(Mistake::unknown_key(key.span(), key.get_ref(), &valid));
        };
        if keys.insert(long, (flag, value)).is_some() {
            return Err(Mistake(key.span(), format!("the key {long} is given twice")));
        }
    }
    Ok(keys)
}

/// The arguments that stand for one key. Without edges, a list of numbers is the coordinates of one cell.
fn arguments(
    flag: &Arg,
    value: &Spanned<Value>,
    has_edges: bool,
    path: &Path,
) -> Result<Vec<OsString>, Mistake> {
    let name = flag.get_long().unwrap_or_default();
    let cell = |text: String| text.parse::<Coord>().map_or(text, |it| it.to_string()).into();
    let values: Vec<OsString> = match (name, flag.get_value_hint()) {
        _ if matches!(flag.get_action(), ArgAction::SetTrue) => {
            let is_set = read(value, parse_switch)?;
            return Ok(Vec::from_iter(is_set.then(|| format!("--{name}").into())));
        }
        ("blank", _) => vec![cell(value.get_ref().to_string())],
        ("fixed", _) => texts(value.get_ref(), !has_edges).into_iter().map(cell).collect(),
        ("generator", _) => texts(value.get_ref(), true).into_iter().map(Into::into).collect(),
        (_, ValueHint::FilePath) => vec![read(value, |text| paths::input(text, path))?.into()],
        (_, ValueHint::AnyPath | ValueHint::DirPath) => {
            vec![read(value, paths::as_written)?.into()]
        }
        _ => vec![value.get_ref().to_string().into()],
    };
    let argument = |value| OsString::from_iter([format!("--{name}=").into(), value]);
    Ok(values.into_iter().map(argument).collect())
}

/// The edges in a list of pairs. A vertex that is itself a list is named like the cell `0,1`.
fn edge_list(edges: &Spanned<Value>) -> Result<Vec<[String; 2]>, Mistake> {
    let name =
        |vertex: &Value| vertex.items().map_or(vertex.to_string(), |all| all.iter().join(","));
    let edge = |edge: &Value| match edge.items() {
        Some([a, b]) => Ok([a, b].map(name)),
        _ => Err(Mistake(
            edges.span(),
            ValueError::new(&edge.to_string(), "a pair of vertices").to_string(),
        )),
    };
    edges.get_ref().items().into_iter().flatten().map(edge).collect()
}

/// The options of some keys' arguments. A mistake is put at the first key.
fn parse(keys: &[(Range<usize>, Vec<OsString>)]) -> Result<Config, Mistake> {
    let matches = FLAGS.clone().try_get_matches_from(keys.iter().flat_map(|key| &key.1));
    matches.and_then(|matches| Config::from_arg_matches(&matches)).map_err(|error| {
        let problem = error.source().map_or("the value is empty".into(), ToString::to_string);
        Mistake(keys.first().map_or(0..0, |key| key.0.clone()), problem)
    })
}

/// Why the options describe no puzzle, and the key at fault. Flags may yet supply what is only missing.
fn faulty_key(options: &PuzzleOptions) -> Option<(&'static str, ConfigError)> {
    let error = options.file().is_none().then(|| options.build().err())??;
    let is_fixed = |coord| options.fixed.iter().any(|cell| cell.parse().as_ref() == Ok(coord));
    let key = match &error {
        ConfigError::Puzzle(error) => match error {
            PuzzleError::OffBoard { coord, .. } if is_fixed(coord) => "fixed",
            PuzzleError::TooFarOut { coord, .. } if is_fixed(coord) => "fixed",
            PuzzleError::OffBoard { .. } | PuzzleError::TooFarOut { .. } => "blank",
            PuzzleError::UnreadableCoord(text) if !options.fixed.contains(text) => "blank",
            PuzzleError::UnreadableCoord(_) | PuzzleError::BlankIsFixed(_) => "fixed",
            PuzzleError::InfiniteLayers(_) => "metric",
            PuzzleError::CannotWrap { .. } => "wrap",
            PuzzleError::TooManyCells { .. } | PuzzleError::Unbounded(_) => "board",
            _ => "start",
        },
        ConfigError::Value(error) if options.generator.contains(&error.value) => "generator",
        ConfigError::Value(_) => "start",
        _ => return None,
    };
    Some((key, error))
}

/// The options with each item of the list `start` as a start, if the first is a whole one. The items
/// are otherwise the rows or the labels of one start, as `options` has it.
fn with_starts(options: PuzzleOptions, items: Vec<String>) -> PuzzleOptions {
    let [first, _, ..] = &items[..] else { return options };
    let alone = PuzzleOptions { start: vec![first.clone()], ..options.clone() };
    // Where the start gives the size, a list of single words fits both readings.
    let is_meant =
        alone.build().is_ok() && (start::has_several_labels(first) || options.build().is_err());
    if is_meant { PuzzleOptions { start: items, ..alone } } else { options }
}

/// The values of a key whose flag can be repeated. With `has_lists`, a list of numbers is one value.
fn texts(value: &Value, has_lists: bool) -> Vec<String> {
    let is_number = |item: &Value| matches!(item, Value::Count(_) | Value::Negative(_));
    match value {
        Value::List(items) if !(has_lists && items.iter().any(is_number)) => {
            items.iter().map(Value::to_string).collect()
        }
        one => vec![one.to_string()],
    }
}
