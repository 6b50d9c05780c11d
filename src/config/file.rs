//! Config files.
//!
//! A value is turned into the text that its flag would take and read by the flag's own parser, so
//! `depth = 24` and `depth = "24"`, or `board = "3x3"` and `board = [3, 3]`, are the same.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::error::{did_you_mean, excerpt};
use super::options::parse_sample;
use super::values::{
    parse_board, parse_depth, parse_part, parse_pieces, parse_sample_size, parse_switch,
    parse_threads,
};
use super::{
    ANumber, ConfigError, EntryCopy, ExtendOptions, FurtherStarts, Known, PlanOptions,
    PuzzleOptions, RunOptions, Source, TermStatus, parse_duration, parse_size, paths, start,
};
use crate::puzzle::{Coord, PuzzleError};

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
    /// The `[published]`, `[entry]` and `[elsewhere]` sections.
    pub known: Known,
    /// The `[run]` section.
    pub run: RunOptions,
    /// Its keys for `extend`.
    pub extend: ExtendOptions,
    /// Its keys for `plan`.
    pub plan: PlanOptions,
}

impl Config {
    /// The config in `text`, which came from the file at `path`. The files that it reads are
    /// looked for beside `path`, and in the working directory.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        if Campaign::is_meant_in(text) {
            let problem =
                "its [[run]] tables make a campaign, which only `slidecount extend` takes";
            return Err(ConfigError::invalid(path, None, problem));
        }
        let file = toml::from_str::<File>(text).map_err(Mistake::from);
        file.and_then(|file| file.into_config(path)).map_err(|mistake| mistake.within(text, path))
    }
}

/// A file of several `[[run]]` tables.
pub(crate) struct Campaign {
    /// Its `[extend]` section, which holds for all.
    pub shared: Config,
    /// Each table, with its `sequence`: an A-number, or anything else that a command takes.
    pub runs: Vec<(Option<PathBuf>, Config)>,
}

impl Campaign {
    pub fn is_meant_in(text: &str) -> bool {
        text.lines().any(|line| line.replace([' ', '\t'], "").starts_with("[[run]]"))
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Tables {
            #[serde(default)]
            extend: RunSection,
            run: Vec<RunSection>,
        }
        let config = |run| File { run, ..File::default() }.into_config(path);
        let entry = |mut run: RunSection| {
            Ok((read(&run.sequence.take(), |it| paths::target(it, path))?, config(run)?))
        };
        let campaign =
            toml::from_str(text).map_err(Mistake::from).and_then(|Tables { extend, run }| {
                let runs = run.into_iter().map(entry).collect::<Result<_, Mistake>>()?;
                Ok(Self { shared: config(extend)?, runs })
            });
        campaign.map_err(|mistake| mistake.within(text, path))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a section")]
struct File {
    puzzle: PuzzleSection,
    published: PublishedSection,
    entry: Option<EntryCopy>,
    elsewhere: ElsewhereSection,
    run: RunSection,
}

/// Adds the keys of a puzzle to a section. Serde's `flatten` would let unknown keys pass.
macro_rules! with_puzzle_keys {
    ($(#[$attribute:meta])* struct $name:ident { $($own:tt)* }) => {
        $(#[$attribute])*
        struct $name {
            $($own)*
            board: Key,
            wrap: Key,
            edges: Key,
            blank: Key,
            fixed: Key,
            start: Key,
            #[serde(alias = "generators")]
            generator: Key,
            directed: Key,
            family: Key,
            size: Key,
            tws: Key,
            moves: Key,
            metric: Key,
            classes: Key,
        }
    };
}

with_puzzle_keys! {
    #[derive(Default, Deserialize)]
    #[serde(deny_unknown_fields, expecting = "the section [puzzle]")]
    struct PuzzleSection {}
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "the section [published]")]
struct PublishedSection {
    id: Option<ANumber>,
    credit: String,
    terms: Vec<Spanned<Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "the section [elsewhere]")]
struct ElsewhereSection {
    credit: String,
    first: Key,
    terms: Vec<Spanned<Value>>,
}

with_puzzle_keys! {
    /// Every flag of `run`, `plan` and `extend`, those of the puzzle too.
    #[derive(Default, Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "kebab-case", expecting = "the section [run]")]
    struct RunSection {
        depth: Key,
        engine: Key,
        threads: Key,
        memory: Key,
        disk: Key,
        #[serde(alias = "time_limit")]
        time_limit: Key,
        #[serde(alias = "checkpoint_every")]
        checkpoint_every: Key,
        dir: Key,
        #[serde(alias = "no_symmetry")]
        no_symmetry: Key,
        #[serde(alias = "double_check")]
        double_check: Key,
        #[serde(alias = "first_count")]
        first_count: Key,
        renumber: Key,
        against: Key,
        split: Key,
        part: Key,
        antipodes: Key,
        time: Key,
        author: Key,
        sample: Key,
        json: Key,
        sequence: Key,
    }
}

/// A key's value and its place in the file, if the key is given.
type Key = Option<Spanned<Value>>;

/// A TOML value. It prints as the text that a flag would take.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a value must be a text, a number below 2^64 or a list")]
enum Value {
    Text(String),
    Count(u64),
    Negative(i64),
    Fraction(f64),
    Switch(bool),
    List(Vec<Value>),
    Time(toml::value::Datetime),
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Count(number) => number.fmt(f),
            Self::Negative(number) => number.fmt(f),
            // With its point or exponent, so that a rounded number never passes for a count.
            Self::Fraction(number) => write!(f, "{number:?}"),
            Self::Switch(switch) => switch.fmt(f),
            Self::Time(time) => time.fmt(f),
            Self::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl File {
    fn into_config(self, path: &Path) -> Result<Config, Mistake> {
        let Self { puzzle, published, entry, elsewhere, run } = self;
        if run.sequence.is_some() {
            return Err(Mistake::at(&run.sequence, "only a [[run]] table names a sequence"));
        }
        let options = run.options(path)?;
        let extend = ExtendOptions {
            time: read(&run.time, parse_duration)?,
            author: read(&run.author, str::parse)?,
        };
        let plan = PlanOptions {
            sample: read(&run.sample, parse_sample)?,
            json: read(&run.json, parse_switch)?.unwrap_or(false),
        };
        let puzzle = PuzzleSection {
            board: run.board.or(puzzle.board),
            wrap: run.wrap.or(puzzle.wrap),
            edges: run.edges.or(puzzle.edges),
            blank: run.blank.or(puzzle.blank),
            fixed: run.fixed.or(puzzle.fixed),
            start: run.start.or(puzzle.start),
            generator: run.generator.or(puzzle.generator),
            directed: run.directed.or(puzzle.directed),
            family: run.family.or(puzzle.family),
            size: run.size.or(puzzle.size),
            tws: run.tws.or(puzzle.tws),
            moves: run.moves.or(puzzle.moves),
            metric: run.metric.or(puzzle.metric),
            classes: run.classes.or(puzzle.classes),
        };
        let file_name = || path.file_name().unwrap_or_default().display().to_string();
        let name = published.id.map_or_else(file_name, String::from);
        let first_elsewhere = read(&elsewhere.first, parse_depth)?.unwrap_or(0) as usize;
        let mut sources = vec![
            Source::new(name, TermStatus::Published, 0, counts(&published.terms)?)
                .of_entry(&published.credit, entry),
            Source::elsewhere(&elsewhere.credit, first_elsewhere, counts(&elsewhere.terms)?),
        ];
        if elsewhere.credit.is_empty() {
            sources[1].name = "[elsewhere]".into();
        }
        sources.retain(|source| source.end() > source.first);
        let known = Known { id: published.id, sources };
        Ok(Config { puzzle: puzzle.options(path)?, known, run: options, extend, plan })
    }
}

impl PuzzleSection {
    fn options(&self, path: &Path) -> Result<PuzzleOptions, Mistake> {
        let options = PuzzleOptions {
            // A multiplication sign that was saved as Latin-1 is decoded as U+FFFD.
            board: read(&self.board, |text| parse_board(&text.replace('\u{fffd}', "x")))?,
            wrap: read(&self.wrap, str::parse)?,
            edges: read(&self.edges, |it| paths::input(it, path))?,
            blank: read(&self.blank, str::parse)?.map(plain_cell),
            fixed: texts(&self.fixed, self.edges.is_none()).into_iter().map(plain_cell).collect(),
            start: read(&self.start, str::parse)?,
            further_starts: Default::default(),
            generator: texts(&self.generator, true),
            directed: read(&self.directed, parse_switch)?.unwrap_or(false),
            family: read(&self.family, str::parse)?,
            size: read(&self.size, parse_pieces)?,
            tws: read(&self.tws, |it| paths::input(it, path))?,
            moves: read(&self.moves, str::parse)?,
            metric: read(&self.metric, str::parse)?,
            classes: read(&self.classes, str::parse)?,
        };
        let options = with_starts(options, texts(&self.start, true));
        let Some(Err(error)) = options.file().is_none().then(|| options.build()) else {
            return Ok(options);
        };
        let is_fixed = |coord| options.fixed.iter().any(|cell| cell.parse().as_ref() == Ok(coord));
        let key = match &error {
            ConfigError::Puzzle(error) => match error {
                PuzzleError::OffBoard { coord, .. } | PuzzleError::TooFarOut { coord, .. } => {
                    if is_fixed(coord) {
                        &self.fixed
                    } else {
                        &self.blank
                    }
                }
                PuzzleError::UnreadableCoord(text) if !options.fixed.contains(text) => &self.blank,
                PuzzleError::UnreadableCoord(_) | PuzzleError::BlankIsFixed(_) => &self.fixed,
                PuzzleError::InfiniteLayers(_) => &self.metric,
                PuzzleError::CannotWrap { .. } => &self.wrap,
                PuzzleError::TooManyCells { .. } | PuzzleError::Unbounded(_) => &self.board,
                _ => &self.start,
            },
            ConfigError::Value(error) if options.generator.contains(&error.value) => {
                &self.generator
            }
            ConfigError::Value(_) => &self.start,
            // Flags may yet supply what is missing.
            _ => return Ok(options),
        };
        Err(Mistake::at(key, error))
    }
}

/// The options with each item of the list `start` as a start, if the first is a whole one. The items
/// are otherwise the rows or the labels of one start, as `options` has it.
fn with_starts(options: PuzzleOptions, items: Vec<String>) -> PuzzleOptions {
    let [first, further @ ..] = &items[..] else { return options };
    let alone = PuzzleOptions { start: Some(first.clone()), ..options.clone() };
    // Where the start gives the size, a list of single words fits both readings.
    let is_meant = || start::has_several_labels(first) || options.build().is_err();
    match !further.is_empty() && alone.build().is_ok() && is_meant() {
        true => PuzzleOptions { further_starts: FurtherStarts(further.to_vec()), ..alone },
        false => options,
    }
}

/// Coordinates in one spelling, or any other name as it is.
fn plain_cell(name: String) -> String {
    name.parse::<Coord>().map_or(name, |coord| coord.to_string())
}

/// The values of a key whose flag can be repeated. With `has_lists`, a list of numbers is one value.
fn texts(key: &Key, has_lists: bool) -> Vec<String> {
    let is_number = |item: &Value| matches!(item, Value::Count(_) | Value::Negative(_));
    match key.as_ref().map(Spanned::get_ref) {
        Some(Value::List(items)) if !(has_lists && items.iter().any(is_number)) => {
            items.iter().map(Value::to_string).collect()
        }
        one => Vec::from_iter(one.map(Value::to_string)),
    }
}

impl RunSection {
    fn options(&self, path: &Path) -> Result<RunOptions, Mistake> {
        Ok(RunOptions {
            depth: read(&self.depth, parse_depth)?,
            engine: read(&self.engine, str::parse)?,
            threads: read(&self.threads, parse_threads)?,
            memory: read(&self.memory, parse_size)?,
            disk: read(&self.disk, parse_size)?,
            time_limit: read(&self.time_limit, parse_duration)?,
            checkpoint_every: read(&self.checkpoint_every, parse_duration)?,
            dir: read(&self.dir, paths::as_written)?,
            no_symmetry: read(&self.no_symmetry, parse_switch)?.unwrap_or(false),
            double_check: read(&self.double_check, parse_switch)?.unwrap_or(false),
            first_count: read(&self.first_count, |it| paths::input(it, path))?,
            renumber: read(&self.renumber, parse_switch)?.unwrap_or(false),
            against: read(&self.against, |it| paths::input(it, path))?,
            split: read(&self.split, parse_depth)?,
            part: read(&self.part, parse_part)?,
            antipodes: read(&self.antipodes, paths::as_written)?,
            // A time is for `plan`.
            sample: match self.sample.as_ref().map(Spanned::get_ref) {
                Some(Value::Count(_)) => read(&self.sample, parse_sample_size)?,
                _ => None,
            },
        })
    }
}

fn read<T, E: Display>(
    key: &Key,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>, Mistake> {
    let parsed = key.as_ref().map(|value| parse(&value.get_ref().to_string()));
    parsed.transpose().map_err(|error| Mistake::at(key, error))
}

fn counts(terms: &[Spanned<Value>]) -> Result<Vec<u64>, Mistake> {
    let count = |term: &Spanned<Value>| {
        let text = term.get_ref().to_string();
        let problem = format!("{:?} is not a count", excerpt(&text));
        text.trim().parse().map_err(|_| Mistake { span: term.span(), problem })
    };
    terms.iter().map(count).collect()
}

/// What is wrong, and at which bytes of the file.
struct Mistake {
    span: Range<usize>,
    problem: String,
}

impl Mistake {
    fn within(self, text: &str, path: &Path) -> ConfigError {
        let line = 1 + text.bytes().take(self.span.start).filter(|&byte| byte == b'\n').count();
        ConfigError::invalid(path, Some(line), self.problem)
    }

    fn at(key: &Key, problem: impl Display) -> Self {
        Self { span: key.as_ref().map_or(0..0, Spanned::span), problem: problem.to_string() }
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        let message = error.message();
        // Serde quotes an unknown key, and then the valid ones, in backticks.
        let problem = match message.split('`').skip(1).step_by(2).collect::<Vec<_>>()[..] {
            [key, ref valid @ ..] if message.starts_with("unknown field") => {
                let keys: Vec<_> = valid.iter().copied().filter(|key| !key.contains('_')).collect();
                let (hint, keys) = (did_you_mean(key, &keys), keys.join(", "));
                format!("{:?} is not a key here; {hint} The keys are {keys}", excerpt(key))
            }
            _ => format!("not a valid config: {message}"),
        };
        Self { span: error.span().unwrap_or_default(), problem }
    }
}
