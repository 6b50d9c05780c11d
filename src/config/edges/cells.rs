//! The grammar of one line of an edge list, which splits the line into cells.

use std::borrow::Cow;

use winnow::ascii::{alphanumeric1, space0, space1};
use winnow::combinator::{alt, delimited, eof, fail, not, opt, preceded, repeat, separated};
use winnow::token::{none_of, one_of, rest, take, take_till, take_while};
use winnow::{ModalResult, Parser};

use crate::config::lines::{Line, Problem};
use crate::notation::excerpt;

/// A longer line is no edge, and is not split into cells.
const MAX_LINE_BYTES: usize = 1 << 16;
/// How deep brackets or quotes may lie, as in `"((0, 0), (0, 1))"`.
const MAX_WRAPPERS: usize = 3;
const MORE: &str = "two vertices, with each quote and bracket closed";

/// The cells of a line, empty ones too, with each integer written in one way.
pub type Cells<'a> = Vec<Cow<'a, str>>;

pub fn of(line: Line<'_>) -> Result<Cells<'_>, Problem> {
    if line.text.len() > MAX_LINE_BYTES {
        let text = excerpt(line.text);
        return Err(line.problem(format!("{text:?} is not an edge: write two vertices")));
    }
    let mut cells = line.parse(alt((plain_pair, row)), MORE)?;
    // A lone cell is a whole edge: in quotes or brackets, or with a space or a hyphen inside.
    for _ in 0..MAX_WRAPPERS {
        let Some(text) = only(&cells) else { break };
        cells = match wrapped.parse(text) {
            Ok(text) => Line { text, ..line }.parse(row, MORE)?,
            Err(_) if text.contains(' ') => Line { text, ..line }.parse(words, MORE)?,
            Err(_) => hyphenated.parse(text).unwrap_or(cells),
        };
    }
    Ok(cells.into_iter().map(name).collect())
}

fn only<'a>(cells: &[&'a str]) -> Option<&'a str> {
    let mut filled = cells.iter().copied().filter(|cell| !cell.is_empty());
    filled.next().filter(|_| filled.next().is_none())
}

fn name(cell: &str) -> Cow<'_, str> {
    let unwrap = |text, _| wrapped.parse(text).map_or(text, str::trim);
    let is_bare = cell.starts_with(char::is_alphanumeric);
    let text = if is_bare { cell } else { (0..MAX_WRAPPERS).fold(cell, unwrap) };
    let is_plain =
        !text.starts_with('0') && text.bytes().all(|it| it.is_ascii_digit()) || text == "0";
    let integer = || text.parse::<f64>().ok().filter(|&it| f64::from(it as i32) == it);
    if is_plain {
        text.into()
    } else if let Some(integer) = integer() {
        (integer as i32).to_string().into()
    } else if text.contains(',') && is_several_numbers(text) {
        // Coordinates are spelled as `--blank` spells them.
        text.replace(' ', "").into()
    } else {
        text.into()
    }
}

/// Whether a name is such as `0,1` or `0 1`.
pub fn is_several_numbers(name: &str) -> bool {
    let mut parts = name.split([',', ' ']).filter(|part| !part.is_empty());
    parts.clone().count() > 1 && parts.all(|part| part.parse::<i64>().is_ok())
}

/// The usual line, which `row` reads alike but several times more slowly.
fn plain_pair<'a>(input: &mut &'a str) -> ModalResult<Vec<&'a str>> {
    let pair = (alphanumeric1, one_of([' ', '\t', ',']), alphanumeric1, eof);
    pair.map(|(a, _, b, _)| vec![a, b]).parse_next(input)
}

/// Cells between delimiters. A list of pairs may open on its first line and close on its last.
fn row<'a>(input: &mut &'a str) -> ModalResult<Vec<&'a str>> {
    let opening = opt((not(group), '['));
    let cell = repeat(0.., alt((word_part, preceded(not(delimiter), take_while(1.., ' ')).void())));
    let cells = separated(1.., cell.map(|()| ()).take().map(str::trim), delimiter);
    let closing = (opt(attributes), opt(']'), take_while(0.., [' ', '\t', ',', ';']));
    delimited((space0, opening), cells, closing).parse_next(input)
}

fn delimiter(input: &mut &str) -> ModalResult<()> {
    let mark = alt((one_of([',', ';', '|']).void(), arrow));
    let tabs = (take_while(0.., ' '), '\t').void();
    (alt(((space0, mark).void(), (space1, "- ").void(), tabs)), space0).void().parse_next(input)
}

fn arrow(input: &mut &str) -> ModalResult<()> {
    alt(("<->", "-->", "->", "--")).void().parse_next(input)
}

/// Part of a word: anything but a space or a delimiter, unless that is in quotes or brackets.
fn word_part(input: &mut &str) -> ModalResult<()> {
    let ordinary =
        take_till(1.., [' ', '\t', ',', ';', '|', '-', '<', '"', '(', ')', '[', ']', '{']);
    let no_arrow = preceded(not(arrow), one_of(['-', '<']));
    alt((ordinary.void(), no_arrow.void(), quoted.void(), group.void())).parse_next(input)
}

fn words<'a>(input: &mut &'a str) -> ModalResult<Vec<&'a str>> {
    separated(1.., repeat(1.., word_part).map(|()| ()).take(), space1).parse_next(input)
}

fn hyphenated<'a>(input: &mut &'a str) -> ModalResult<Vec<&'a str>> {
    separated(2.., (opt('-'), take_till(1.., '-')).take(), '-').parse_next(input)
}

/// What NetworkX writes after an edge, such as `{'colour': 'red'}`. A `#` in it ends the line early.
fn attributes(input: &mut &str) -> ModalResult<()> {
    '{'.parse_next(input)?;
    match input.rfind('}') {
        Some(end) => take(input[..=end].chars().count()).void().parse_next(input),
        None => (one_of(['\'', '"']), rest).void().parse_next(input),
    }
}

/// What is inside a pair of quotes or brackets.
fn wrapped<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    alt((quoted, delimited('\'', take_till(0.., '\''), '\''), group)).parse_next(input)
}

fn quoted<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let inside = repeat(0.., alt((none_of('"').void(), "\"\"".void()))).map(|()| ());
    delimited('"', inside.take(), '"').parse_next(input)
}

fn group<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    nested(input, MAX_WRAPPERS)
}

fn nested<'a>(input: &mut &'a str, depth: usize) -> ModalResult<&'a str> {
    let Some(deeper) = depth.checked_sub(1) else { return fail(input) };
    let closing = alt(('('.value(')'), '['.value(']'))).parse_next(input)?;
    let part =
        alt((take_till(1.., ['(', ')', '[', ']']), |input: &mut &'a str| nested(input, deeper)));
    let (inside, _) = (repeat(0.., part).map(|()| ()).take(), closing).parse_next(input)?;
    Ok(inside)
}
