//! Graphs in nauty's graph6 format: one word, with six bits in each letter.

use std::ops::RangeInclusive;
use std::path::Path;

use petgraph::graph6::from_graph6_representation;
use winnow::combinator::{opt, preceded};
use winnow::token::take_while;
use winnow::{ModalResult, Parser};

use super::builder::{Builder, too_many_vertices};
use crate::config::lines::{Line, Problem, before_comment, numbered};
use crate::notation::syntax::expecting;
use crate::puzzle::{Graph, MAX_COUNTED_CELLS};

const HEADER: &str = ">>graph6<<";
pub const LETTERS: RangeInclusive<char> = '?'..='~';

/// The lines that are neither comments nor a lone header. Any of [`LETTERS`] may start a graph.
fn words(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines =
        numbered(text).map(|line| Line { text: before_comment(line.text, &["#"]).trim(), ..line });
    lines.filter(|line| !["", HEADER].contains(&line.text))
}

pub fn is_meant_in(text: &str, path: &Path) -> bool {
    let is_named = |it: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(it));
    let first = words(text).next().and_then(|line| word.parse(line.text).ok());
    // One word alone is no edge list, unless a bar parts two names in it.
    let is_alone = |word: &str| !word.contains('|') && words(text).nth(1).is_none();
    let is_whole = |word: &str| order(word).is_some_and(|it| length(it) == word.len());
    let are_all_words = || words(text).all(|line| word.parse(line.text).is_ok());
    is_named("g6")
        || is_named("graph6")
        || text.trim_start().starts_with(HEADER)
        || first.is_some_and(|it| is_alone(it) || is_whole(it) && are_all_words())
}

pub fn parse(text: &str) -> Result<Graph, Problem> {
    let mut lines = words(text);
    let line = lines.next().ok_or(Problem::of_file("it has no graph"))?;
    let letters = line.parse(word, "the end of a graph in graph6")?;
    if let Some(next) = lines.next() {
        next.parse(word, "the end of a graph in graph6")?;
        return Err(next.problem("a second graph in graph6 starts here; keep only one"));
    }
    // The decoder trusts its input, so the size is checked first.
    let order = order(letters);
    if order.is_some_and(|order| order > MAX_COUNTED_CELLS) {
        return Err(too_many_vertices(line.number));
    } else if order.map(length) != Some(letters.len()) {
        return Err(line.problem(
            "this is no edge, and no graph in graph6: its length is not what its first letters call for",
        ));
    }
    let (order, edges) = from_graph6_representation::<u32>(letters.to_owned());
    let mut graph = Builder::numbered(0..order, line.number)?;
    for (a, b) in edges {
        graph.add([&a.to_string(), &b.to_string()], line.number)?;
    }
    graph.finish("")
}

fn word<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let letters = take_while(1.., LETTERS).context(expecting("a graph in graph6"));
    preceded(opt(HEADER), letters).parse_next(input)
}

/// The number of vertices: one letter, or three after a `~`.
fn order(word: &str) -> Option<usize> {
    let digits = if word.starts_with('~') { word.get(1..4)? } else { word.get(..1)? };
    let order = digits.bytes().fold(0, |order, letter| order << 6 | usize::from(letter - b'?'));
    (word.starts_with('~') == (order > 62)).then_some(order)
}

/// How many letters a graph of `order` vertices takes.
fn length(order: usize) -> usize {
    (if order > 62 { 4 } else { 1 }) + (order * order.saturating_sub(1) / 2).div_ceil(6)
}
