//! What the readers of files share: numbered lines, comments, and what is wrong with a file.

use std::path::Path;

use winnow::ModalParser;
use winnow::error::ContextError;

use super::ConfigError;
use crate::notation::error_cells::starts_with_error;
use crate::notation::syntax::{SyntaxError, parse_all};

/// A line, or what is left of one without its comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The line's place in the file, from 1.
    pub number: usize,
    pub text: &'a str,
}

/// What is wrong with a file, before its path is known.
pub struct Problem {
    line: Option<usize>,
    message: String,
}

pub type Result<T, E = Problem> = std::result::Result<T, E>;

impl Problem {
    pub fn new(line: Option<usize>, message: impl ToString) -> Self {
        Self { line, message: message.to_string() }
    }

    pub fn of_file(message: impl ToString) -> Self {
        Self::new(None, message)
    }

    pub fn at(line: usize, message: impl ToString) -> Self {
        Self::new(Some(line), message)
    }

    pub fn within(self, path: &Path) -> ConfigError {
        ConfigError::invalid(path, self.line, self.message)
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self::of_file(message)
    }
}

impl From<SyntaxError> for Problem {
    fn from(error: SyntaxError) -> Self {
        Self::at(error.line, error)
    }
}

impl<'a> Line<'a> {
    pub fn problem(self, message: impl ToString) -> Problem {
        Problem::at(self.number, message)
    }

    /// What `grammar` makes of the whole line. Anything left over is refused, for not being `more`.
    pub fn parse<T>(
        self,
        grammar: impl ModalParser<&'a str, T, ContextError>,
        more: &'static str,
    ) -> Result<T> {
        parse_all(self.text, grammar, more).map_err(|error| self.problem(error))
    }
}

/// Every line of `text`, as it stands.
pub fn numbered(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    (1..).zip(text.lines()).map(|(number, text)| Line { number, text })
}

/// The lines of `text` that say something, without comments. A comment starts at one of `marks`.
pub fn uncommented<'a>(text: &'a str, marks: &[&str]) -> impl Iterator<Item = Line<'a>> + Clone {
    let lines = numbered(text).map(|line| Line { text: before_comment(line.text, marks), ..line });
    lines.filter(|line| !is_empty_row(line.text))
}

/// `line` up to its comment, which starts at one of `marks`.
pub fn before_comment<'a>(line: &'a str, marks: &[&str]) -> &'a str {
    let is_comment =
        |text: &str| marks.iter().any(|it| text.starts_with(it)) && !starts_with_error(text);
    let mut is_quoted = false;
    for (at, letter) in line.char_indices().filter(|(_, letter)| letter.is_ascii_punctuation()) {
        let (rest, after) = (&line[at..], &line[at + 1..]);
        if letter == '"' {
            is_quoted = !is_quoted && after.contains('"');
            // A spreadsheet puts a comment in quotes if the comment has a comma.
            if is_quoted && is_comment(after.trim_start()) {
                return &line[..at];
            }
        } else if !is_quoted && is_comment(rest) {
            return &line[..at];
        }
    }
    line
}

/// Whether a line has only empty cells, or is a table's rule or a Markdown fence.
fn is_empty_row(line: &str) -> bool {
    let is_drawing = |letter| ('─'..='╿').contains(&letter) || ",;\"'()[]|+-=:".contains(letter);
    line.trim_start().starts_with("```")
        || line.chars().all(|it| it.is_whitespace() || is_drawing(it))
}
