//! The positions that `check` and `solve` are given, and the puzzle that they belong to.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use itertools::Itertools;

use super::error::Result;
use super::{ANumber, Config, ConfigError, PuzzleFormat, PuzzleOptions, read_limited};
use crate::puzzle::{Board, Metric, PuzzleError, Shape};
use crate::solve::reading::{LineError, PositionsFile, tiles};
use crate::solve::{Direction, Goal, NotationError, Problem, Rules};

/// The largest file of positions. All its positions are held in memory.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// A position or a file of positions, and their puzzle.
#[derive(Debug, Clone, Default, Args)]
pub struct Positions {
    /// The tiles in reading order, such as "1 2 3 / 4 _ 6 / 7 5 8", or a scramble such as "R U R'".
    /// An A-number, a config or a .tws file before it names the puzzle
    #[arg(allow_hyphen_values = true, required_unless_present = "file")]
    pub position: Option<String>,
    /// The other words of a position that is not in quotes.
    #[arg(hide = true)]
    pub rest: Vec<String>,
    /// Read a position a line, or grids, from a file of up to 64 MiB; - is standard input
    #[arg(long, short)]
    pub file: Option<PathBuf>,
    /// Any position, or blank-last or blank-first with the tiles in order [default: the file's goal
    /// line, the puzzle's start if it has one, or blank-last]
    #[arg(long, value_name = "POSITION", allow_hyphen_values = true, conflicts_with = "start")]
    pub goal: Option<String>,
    /// The puzzle, where the positions do not show it.
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
}

/// The text of some positions, and the name of the file that they came from, if any.
struct Input<'a> {
    file: PositionsFile<'a>,
    name: Option<&'a Path>,
}

impl Positions {
    /// Reads every position, so that a mistake shows before any is solved.
    pub fn read(mut self) -> Result<Vec<Problem>> {
        let mut words: Vec<_> =
            self.position.take().into_iter().chain(self.rest.drain(..)).collect();
        if let Some(flag) = words.first().filter(|word| is_flag(word)) {
            return Err(ConfigError::Position(format!("there is no option {flag}; see --help")));
        } else if words.first().is_some_and(|word| is_puzzle(word)) {
            self.take_puzzle(words.remove(0).as_ref())?;
        }
        let path = self.file.take();
        let (name, text) = match path.as_deref() {
            None => {
                let position = words.join(" ");
                let file = PositionsFile::of_position(&position);
                return self.problems(&Input { file, name: None });
            }
            Some(_) if !words.is_empty() => {
                return Err(ConfigError::Position("give a position or --file, not both".into()));
            }
            Some(path) if path == Path::new("-") => {
                let name = Path::new("standard input");
                (name, read_limited(Ok(io::stdin()), name, MAX_FILE_BYTES)?)
            }
            Some(path) => (path, read_limited(File::open(path), path, MAX_FILE_BYTES)?),
        };
        let file = PositionsFile::parse(&text)
            .map_err(|it| ConfigError::invalid(name, it.line, it.problem))?;
        self.problems(&Input { file, name: Some(name) })
    }

    /// Reads one position of these options' puzzle, or of the puzzle that a target of `run` names.
    pub fn one(mut self, target: Option<&Path>, position: &str) -> Result<Problem> {
        target.map_or(Ok(()), |target| self.take_puzzle(target))?;
        let input = Input { file: PositionsFile::of_position(position), name: None };
        let problem = self.problems(&input)?.into_iter().exactly_one();
        problem
            .map_err(|all| ConfigError::Position(format!("give one position, not {}", all.len())))
    }

    /// Takes the puzzle of a target, where the flags do not override it.
    fn take_puzzle(&mut self, target: &Path) -> Result<()> {
        let mut named = Config::load(target)?.puzzle;
        // A board alone has the solver's usual goal, and an entry or a config has its own start.
        let is_board = target.to_string_lossy().parse::<Board>().is_ok();
        let has_start = is_board
            || named.blank.is_some()
            || !named.start.is_empty()
            || !self.puzzle.start.is_empty();
        self.goal = self
            .goal
            .take()
            .or((named.board.is_some() && !has_start).then(|| "blank-first".into()));
        if self.goal.is_some() {
            named.blank = None;
            named.start.truncate(1);
        }
        self.puzzle = std::mem::take(&mut self.puzzle).or(named);
        Ok(())
    }

    fn problems(mut self, input: &Input) -> Result<Vec<Problem>> {
        if let Some(text) = input.header("puzzle") {
            if self.puzzle != PuzzleOptions::default() || self.goal.is_some() {
                let problem = "the file has its own puzzle, which no flag changes";
                return Err(input.at("puzzle", problem));
            }
            let puzzle = serde_json::from_str(text).map_err(|error| input.at("puzzle", error))?;
            return input.problems(Rules::new(puzzle));
        }
        let mut options = input.with_header(self.puzzle)?;
        let flag =
            self.goal.take().or((!options.start.is_empty()).then(|| options.start.remove(0)));
        let goal = input.header("goal").or(flag.as_deref());
        let (shape, metric) = (options.board.as_ref().and_then(Board::shape), options.metric);
        let bare =
            PuzzleOptions { board: shape.cloned().map(Board::Box), metric, ..Default::default() };
        let is_plain = |goal| Goal::named(goal).is_some() || !has_other_tiles(goal, shape);
        if options == bare && goal.is_none_or(is_plain) && metric.is_none_or(Metric::is_of_tiles) {
            let of_goal = || tiles::read_shape(goal.filter(|goal| goal.contains('/'))?).ok();
            let shape = shape.cloned().or_else(of_goal);
            return input.boxes(shape, flag.as_deref(), metric.unwrap_or_default());
        } else if flag.is_some() && flag.as_deref() != goal {
            return Err(input.other_goal());
        } else if options.source().is_none() {
            let shapes = goal.and_then(|goal| tiles::read_shape(goal).ok()).map(|it| Ok(vec![it]));
            let shapes = shapes.unwrap_or_else(|| input.file.read(None, tiles::read_shape));
            options.board =
                Some(shapes.map_err(|error| input.invalid(error))?.swap_remove(0).into());
        }
        let is_bounded = options.has_edges()
            || options.board.as_ref().is_some_and(|it| it.max_depth().is_none());
        match goal.map(|text| (text, Goal::named(text))) {
            Some((text, None)) => options.start.insert(0, text.into()),
            Some((_, Some(Goal::BlankFirst))) => {}
            _ if is_bounded && options.blank.is_none() => {
                options.blank = options.graph()?.names().pop()
            }
            _ => {}
        }
        input.problems(options.rules()?)
    }
}

impl Input<'_> {
    fn header(&self, key: &str) -> Option<&str> {
        self.file.header.get(key).map(|(_, text)| text.as_str())
    }

    fn invalid(&self, LineError { line, problem }: LineError) -> ConfigError {
        match self.name {
            Some(name) => ConfigError::invalid(name, line, problem),
            None => ConfigError::Position(problem),
        }
    }

    /// The error of a line of the header.
    fn at(&self, key: &str, problem: impl Display) -> ConfigError {
        self.invalid(LineError::at(self.file.header[key].0, problem))
    }

    fn other_goal(&self) -> ConfigError {
        let goal = &self.file.header["goal"].1;
        self.at("goal", format!("the goal is {goal}, but --goal says otherwise"))
    }

    /// The options with what the header says. A `--board` must agree with the header's board.
    fn with_header(&self, mut options: PuzzleOptions) -> Result<PuzzleOptions> {
        if let Some(text) = self.header("board") {
            let own: Board = text.parse().map_err(|error| self.at("board", error))?;
            if let Some(flag) = options.board.replace(own.clone()).filter(|flag| *flag != own) {
                let problem = format!("the board is {own}, but --board says {flag}");
                return Err(self.at("board", problem));
            }
        }
        let metric = self.header("metric").map(str::parse).transpose();
        options.metric = options.metric.or(metric.map_err(|error| self.at("metric", error))?);
        let fixed = self.header("fixed").unwrap_or("").split_whitespace();
        options.fixed.extend(fixed.map(String::from));
        Ok(options)
    }

    /// The positions of one puzzle.
    fn problems(&self, rules: Rules) -> Result<Vec<Problem>> {
        let (all, rules) = (self.file.labels(&rules), Arc::new(rules));
        let direction = self.header("from").map_or(Direction::ToGoal, |_| Direction::FromGoal);
        let problem = |labels| Problem::of_labels(&rules, labels, direction);
        Ok(all.map_err(|error| self.invalid(error))?.into_iter().map(problem).collect())
    }

    /// Positions of boxes with numbered tiles, which may each show their own size.
    fn boxes(
        &self,
        shape: Option<Shape>,
        flag: Option<&str>,
        metric: Metric,
    ) -> Result<Vec<Problem>> {
        let read = |text: &str| match tiles::read_position(text, shape.as_ref()) {
            Err(error @ NotationError::Puzzle(PuzzleError::RepeatedTile { .. })) => {
                Err(NotationError::Names(format!("{error}; for identical tiles, give the --goal")))
            }
            other => other,
        };
        let (mut goals, mut problems) = (HashMap::new(), Vec::new());
        for (shape, position) in self.file.read(None, read).map_err(|error| self.invalid(error))? {
            if !goals.contains_key(&shape) {
                let in_goal = |error| format!("in the goal, {error}");
                let goal = |text| Goal::read(text, &shape).map_err(in_goal);
                let flagged = flag.map(goal).transpose().map_err(ConfigError::Position)?;
                let own =
                    self.header("goal").map(goal).transpose().map_err(|it| self.at("goal", it))?;
                if own.is_some() && flagged.is_some() && own != flagged {
                    return Err(self.other_goal());
                }
                goals.insert(shape.clone(), Rules::of_box(&shape, own.or(flagged), metric).into());
            }
            problems.push(Problem::of_tiles(&goals[&shape], &position));
        }
        Ok(problems)
    }
}

/// Whether a goal has identical tiles, several blanks, or tiles that are not numbers.
fn has_other_tiles(goal: &str, board: Option<&Shape>) -> bool {
    match tiles::read_position(goal, board) {
        _ if tiles::has_letters(goal) => true,
        Err(NotationError::NotATile(_)) => true,
        Err(NotationError::Puzzle(error)) => !matches!(error, PuzzleError::TooManyCells { .. }),
        _ => false,
    }
}

/// A position may open with a `-` for its blank, so an unknown option is taken for one too.
fn is_flag(word: &str) -> bool {
    word.starts_with('-')
        && word.trim_start_matches('-').starts_with(char::is_alphabetic)
        && !word.contains('1')
}

fn is_puzzle(word: &str) -> bool {
    word.len() == 7 && word.parse::<ANumber>().is_ok()
        || word.to_lowercase().ends_with(".toml")
        || PuzzleFormat::of(word.as_ref()).is_some()
}
