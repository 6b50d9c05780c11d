//! Moves, as cubers write them.
//!
//! ```text
//! sequence = { step | "," | ";" }                  commas only outside square brackets
//! step     = name                                  R, R2', 3Rw, R2-4^2
//!          | "(" sequence ")" [ amount ]
//!          | "[" sequence "," sequence "]" [ amount ]     a commutator, A B A' B'
//!          | "[" sequence ":" sequence "]" [ amount ]     a conjugate, A B A'
//! amount   = [ "^" ] [ "-" ] [ number ] [ "'" ]
//! ```
//!
//! A name keeps its own amount, since only the puzzle knows whether `R2` is one name.

use std::fmt;

use itertools::Itertools;
use winnow::ascii::{digit1, multispace1, till_line_ending};
use winnow::combinator::{alt, cut_err, delimited, not, opt, peek, preceded, repeat, terminated};
use winnow::token::{one_of, take_till};
use winnow::{ModalResult, Parser};

use super::syntax::{SyntaxError, check_nesting, expecting, parse_all};

/// What ends a name.
pub const MARKS: &str = "()[],:;#\"/";

/// One step of a sequence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    Move(String),
    /// Some steps, done so many times, or undone.
    Group(Vec<Step>, i32),
    Commutator([Vec<Step>; 2]),
    Conjugate([Vec<Step>; 2]),
}

/// The steps of all of `text`, which may stand in quotes.
pub fn parse(text: &str) -> Result<Vec<Step>, SyntaxError> {
    let text = with_plain_primes(text);
    let steps = |input: &mut &str| sequence(input, 0, true);
    let end = cut_err('"'.context(expecting("a move, or \"")));
    let quoted = delimited((gap, '"'), cut_err(steps), (end, gap));
    parse_all(&text, alt((quoted, steps)), "a move")
}

/// The steps of a list, each of which is a name or stands in parentheses: `U,R` or `[(U D'), F2]`.
pub fn parse_list(text: &str) -> Result<Vec<Step>, SyntaxError> {
    let text = with_plain_primes(text);
    let items = |input: &mut &str| {
        let item = preceded(not('['), |input: &mut &str| step(input, 0));
        preceded(separators, repeat(0.., terminated(item, separators))).parse_next(input)
    };
    let end = cut_err(']'.context(expecting("a move, or ] to end the list")));
    let list = alt((delimited((gap, '['), items, (end, gap)), items));
    parse_all(&text, list, "a move, or a sequence in parentheses")
}

/// How many turns the `suffix` of a move's name asks for.
pub fn turns(suffix: &str) -> Option<i32> {
    amount.parse(suffix).ok()
}

/// Word processors and web pages curl the prime.
fn with_plain_primes(text: &str) -> String {
    text.replace(['’', '′'], "'")
}

fn sequence(input: &mut &str, depth: usize, has_commas: bool) -> ModalResult<Vec<Step>> {
    let between = if has_commas { separators } else { gap };
    let step = |input: &mut &str| step(input, depth);
    preceded(between, repeat(0.., terminated(step, between))).parse_next(input)
}

fn step(input: &mut &str, depth: usize) -> ModalResult<Step> {
    check_nesting(input, depth)?;
    let inner = |has_commas| move |input: &mut &str| sequence(input, depth + 1, has_commas);
    let group = terminated(inner(false), ')'.context(expecting("a move, or ) to end the group")));
    let filled =
        || inner(false).verify(|steps: &Vec<Step>| !steps.is_empty()).context(expecting("a move"));
    let between = expecting("a move, or the , of [A, B] or the : of [A: B]");
    let end = ']'.context(expecting("a move, or ] to end [A, B] or [A: B]"));
    let pair = (filled(), one_of([',', ':']).context(between), terminated(filled(), end));
    let pair = pair.map(|(first, mark, second)| match mark {
        ',' => Step::Commutator([first, second]),
        _ => Step::Conjugate([first, second]),
    });
    let repeated = |(step, turns)| if turns == 1 { step } else { Step::Group(vec![step], turns) };
    let group = preceded('(', cut_err((group, amount))).map(|(all, turns)| Step::Group(all, turns));
    let pair = preceded('[', cut_err((pair, amount))).map(repeated);
    alt((group, pair, name.map(|name| Step::Move(name.to_owned())))).parse_next(input)
}

/// A lone `/` is a name too, as on the Square-1.
fn name<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let word = take_till(1.., |mark: char| mark.is_whitespace() || MARKS.contains(mark));
    alt((word, "/")).parse_next(input)
}

fn amount(input: &mut &str) -> ModalResult<i32> {
    let number = digit1.try_map(str::parse::<u16>).context(expecting("a number up to 65535"));
    let number = preceded(peek(one_of('0'..='9')), cut_err(number));
    let times = opt(preceded(opt('^'), (opt('-'), number)));
    let (times, prime) = (times, opt('\'')).parse_next(input)?;
    Ok(signed(prime, times.map_or(1, |(minus, turns)| signed(minus, turns.into()))))
}

fn signed(mark: Option<char>, turns: i32) -> i32 {
    if mark.is_some() { -turns } else { turns }
}

/// Any spaces and comments.
fn gap(input: &mut &str) -> ModalResult<()> {
    let comment = (alt(("#", "//")), till_line_ending).void();
    repeat(0.., alt((multispace1.void(), comment))).parse_next(input)
}

fn separators(input: &mut &str) -> ModalResult<()> {
    preceded(gap, repeat(0.., (one_of([',', ';']), gap).void())).parse_next(input)
}

impl fmt::Display for Step {
    /// The step in one spelling, which parses back to an equal step.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |steps: &[Self]| steps.iter().join(" ");
        match self {
            Self::Move(name) => f.write_str(name),
            Self::Commutator([a, b]) => write!(f, "[{}, {}]", joined(a), joined(b)),
            Self::Conjugate([a, b]) => write!(f, "[{}: {}]", joined(a), joined(b)),
            Self::Group(steps, turns) => {
                let times = Some(turns.abs()).filter(|&it| it != 1).map(|it| it.to_string());
                let prime = if *turns < 0 { "'" } else { "" };
                write!(f, "({}){}{prime}", joined(steps), times.unwrap_or_default())
            }
        }
    }
}
