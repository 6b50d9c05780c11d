//! Terms as people have them: a b-file, a Data line, an entry's internal format, or a table.

mod columns;
mod data_line;
mod internal;
mod table;

use std::cmp::Ordering;
use std::path::Path;

use winnow::ascii::digit1;
use winnow::combinator::{opt, preceded, separated_pair};
use winnow::token::{one_of, rest, take_while};
use winnow::{ModalResult, Parser};

use self::table::Table;
use super::lines::{Line, Problem, uncommented};
use super::{ConfigError, read_text};
use crate::notation::excerpt;

/// What may stand around the two numbers of a b-file's line, once other programs have saved it.
const SEPARATORS: [char; 7] = [' ', '\t', ',', ';', '"', '[', ']'];

/// The terms in a file of layer counts, which start at n = 0.
pub fn read(path: &Path) -> Result<Vec<u64>, ConfigError> {
    parse(&read_text(path)?, path)
}

/// Like [`read`], for the text of the file at `path`. Comments, blank lines and a title are passed
/// over.
pub fn parse(text: &str, path: &Path) -> Result<Vec<u64>, ConfigError> {
    parse_from(0, text, path)
}

/// Like [`parse`], for a sequence whose first n is `offset`.
pub fn parse_from(offset: i64, text: &str, path: &Path) -> Result<Vec<u64>, ConfigError> {
    let lines = uncommented(text, &["#"]).map(|line| Line { text: line.text.trim(), ..line });
    let lines: Vec<_> = lines.collect();
    terms(offset, text, &lines).map_err(|problem| problem.within(path))
}

fn terms(offset: i64, text: &str, lines: &[Line]) -> Result<Vec<u64>, Problem> {
    if lines.is_empty() {
        return Err(Problem::of_file("the b-file has no terms"));
    } else if internal::is_meant_in(lines) {
        return internal::terms(offset, lines);
    }
    let start = lines.iter().position(|line| starts_with_number(line.text));
    let (title, body) = lines.split_at(start.unwrap_or(lines.len()));
    let as_b_file = match body.first().map(|_| b_file(offset, body)) {
        Some(Ok(terms)) => return columns::refuse_derived(title.last(), &terms).map(|()| terms),
        failed => failed,
    };
    let table = Table::find(text, lines);
    let is_surely_table = table.as_ref().is_some_and(|table| table.is_no_data_line(offset));
    if !is_surely_table && data_line::is_meant_in(body, offset) {
        return data_line::terms(offset, title, body);
    }
    let starts_as_b_file = body.first().is_some_and(|line| pair(line.text).is_some());
    match (table, as_b_file) {
        (Some(table), Some(refusal)) if starts_as_b_file && !table.has_header() => {
            table.terms(offset).or(refusal)
        }
        (Some(table), _) => table.terms(offset),
        (None, Some(refusal)) if starts_as_b_file => refusal,
        (None, _) => {
            let line = body.first().unwrap_or(&lines[0]);
            Err(line.problem(format!(
                "no terms in a known form: {:?} starts no b-file, Data line, OEIS entry, or table \
                 with a column of depths and a column of counts",
                excerpt(line.text)
            )))
        }
    }
}

fn starts_with_number(line: &str) -> bool {
    let first = line.split(SEPARATORS).find(|word| !word.is_empty());
    first.is_some_and(|word| word.parse::<f64>().is_ok())
}

/// A line of a b-file: its n, and all that follows, which must be a count.
fn b_file_line<'a>(input: &mut &'a str) -> ModalResult<(i64, &'a str)> {
    let n = (opt(one_of(['+', '-'])), digit1).take().parse_to();
    let term = rest.map(|term: &str| term.trim_end_matches(SEPARATORS));
    let both = separated_pair(n, take_while(1.., SEPARATORS), term);
    preceded(take_while(0.., SEPARATORS), both).parse_next(input)
}

/// The n of a line that has two whole numbers and nothing else.
fn pair(line: &str) -> Option<i64> {
    let (n, term) = b_file_line.parse(line).ok()?;
    term.parse::<u64>().ok().map(|_| n)
}

fn b_file(offset: i64, lines: &[Line]) -> Result<Vec<u64>, Problem> {
    let term = |(expected, line): (i64, &Line)| {
        let parsed = b_file_line.parse(line.text).ok().filter(|(_, term)| !term.is_empty());
        let (n, term) = parsed.ok_or_else(|| {
            let text = excerpt(line.text);
            line.problem(format!("{text:?} is not a line of a b-file, such as \"3 30\""))
        })?;
        check_order("b-file", n, offset, expected).map_err(|problem| line.problem(problem))?;
        term.parse().map_err(|_| line.problem(not_a_count(term)))
    };
    (offset..).zip(lines).map(term).collect()
}

/// Refuses an `n` that is not the `expected` one, in a `form` whose first n must be `offset`.
fn check_order(form: &str, n: i64, offset: i64, expected: i64) -> Result<(), String> {
    match n.cmp(&expected) {
        Ordering::Equal => Ok(()),
        _ if expected == offset => {
            Err(format!("wrong offset: the {form} starts at n = {n}, not at n = {offset}"))
        }
        Ordering::Greater => Err(format!("a gap: n = {expected} is missing before n = {n}")),
        Ordering::Less => Err(format!("n = {n} is repeated or out of order; {expected} is next")),
    }
}

fn not_a_count(word: &str) -> String {
    format!("{:?} is not a count: a whole number from 0 to 2^64 - 1", excerpt(word))
}

/// A strict b-file of `terms`, from n = 0: ASCII, one space, LF.
pub fn write(terms: &[u64]) -> String {
    write_from(0, terms)
}

/// Like [`write()`], for a sequence whose first n is `offset`.
pub fn write_from(offset: usize, terms: &[u64]) -> String {
    (offset..).zip(terms).map(|(n, term)| format!("{n} {term}\n")).collect()
}
