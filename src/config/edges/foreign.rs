//! The graph formats that are not read. Each is known by its content, since some would pass for an
//! edge list of another graph.

use std::collections::HashSet;

use winnow::ascii::{Caseless, alphanumeric1, digit1, multispace0, space0, space1};
use winnow::combinator::{alt, eof, not, opt};
use winnow::token::{one_of, take_till, take_while};
use winnow::{ModalResult, Parser};

use super::{cells, graph6, lines};
use crate::config::lines::Line;
use crate::puzzle::MAX_COUNTED_CELLS;

/// How many lines at the top may name a format.
const TOP_LINES: usize = 12;
const NAUTY: &str = "graph6, as nauty's `copyg -g` does";
const EDGE_LIST: &str =
    "an edge list, with two vertices a line, as NetworkX's `write_edgelist` does";

/// A format that must be converted.
#[derive(Debug, thiserror::Error)]
#[error("this is {name}, which --edges does not read: convert it to {}", if *name == "sparse6" { NAUTY } else { EDGE_LIST })]
pub struct Format {
    name: &'static str,
}

pub fn format_of(text: &str) -> Option<Format> {
    // A signature may go on in the next line, so each is tried on the text from its line on.
    let lines = text.split_inclusive('\n');
    let starts = lines.scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
    let is_comment = |line: &str| {
        line.trim().is_empty()
            || ["#", "//", "/*", "* "].iter().any(|it| line.trim_start().starts_with(it))
    };
    let mut top = starts.filter(|it| !is_comment(it.1)).take(TOP_LINES);
    let name = top.find_map(|(at, _)| signature.parse_peek(text[at..].trim_start()).ok());
    let name = name.map(|(_, name)| name).or_else(|| by_shape(text))?;
    let name = match name {
        "XML" if text.contains("<graphml") => "GraphML",
        "XML" if text.contains("<gexf") => "GEXF",
        name => name,
    };
    Some(Format { name })
}

/// The name of the format that has a line with this start.
fn signature(input: &mut &str) -> ModalResult<&'static str> {
    let end = || (space0, alt((eof, "\n")));
    let any_case = |words: [&'static str; 3]| alt(words.map(Caseless));
    let xml = ('<', alt(("?xml", "graph", "gexf", "gxl", "!DOCTYPE")));
    let graph_name = alt((alphanumeric1.void(), ('"', take_till(0.., '"'), '"').void()));
    let dot_keyword = (opt(("strict", space1)), opt(Caseless("di")), Caseless("graph"), space0);
    let dot_name = opt((graph_name, take_till(0.., [' ', '{', '\n'])));
    let dot = (dot_keyword, dot_name, multispace0, '{', space0, not(one_of(['}', '\''])));
    let json = (opt(('[', multispace0)), '{', multispace0, '"');
    let mermaid = (alt(("graph", "flowchart")), space1, alt(("TD", "TB", "LR", "RL", "BT")));
    let nauty = |mark: char| (mark, take_while(1.., graph6::LETTERS), end()).void();
    let markup = alt((
        xml.value("XML"),
        ("graph", multispace0, '[').value("GML"),
        dot.value("DOT"),
        json.value("JSON, such as a node-link file"),
        mermaid.value("Mermaid"),
        "(tlp".value("Tulip's TLP"),
    ));
    let keyword = alt((
        ('*', any_case(["vertices", "edges", "arcs"])).value("Pajek"),
        ('%', opt('%'), Caseless("MatrixMarket")).value("Matrix Market"),
        "LEDA.GRAPH".value("LEDA"),
        Caseless("nodedef>").value("GDF"),
        (Caseless("dl"), one_of([' ', ',', '\n']), multispace0, Caseless("n"), space0, '=')
            .value("UCINET's DL"),
        (alt(("EDGE_DATA", "EDGE_WEIGHT", "NODE_COORD")), "_SECTION").value("TSPLIB"),
    ));
    let sparse = alt((">>sparse6<<".void(), nauty(':'))).value("sparse6");
    let directed = alt((">>digraph6<<".void(), nauty('&'))).value("digraph6");
    alt((markup, keyword, sparse, directed)).parse_next(input)
}

/// The name of a format that has no signature.
fn by_shape(text: &str) -> Option<&'static str> {
    // No graph within the limit has a longer matrix or list, with its title.
    let top = Vec::from_iter(lines(text).take(MAX_COUNTED_CELLS + TOP_LINES));
    let are_most = |test: fn(&mut &str) -> ModalResult<()>| {
        let fits = |line: &Line| test(&mut line.text.trim_start()).is_ok();
        top.last().is_some_and(fits) && 2 * top.iter().filter(|line| fits(line)).count() > top.len()
    };
    if is_matrix(&top) {
        Some("an adjacency matrix")
    } else if are_most(neighbours) {
        Some("an adjacency list")
    } else if is_trivial_graph_format(text) {
        Some("the Trivial Graph Format")
    } else {
        None
    }
}

/// The start of a line such as `0: 1 2`.
fn neighbours(input: &mut &str) -> ModalResult<()> {
    let named = (take_till(1.., [' ', '\t', ',', ':']), space0, ':', alt((space1, "[", eof)));
    let numbered = (digit1, ':', take_till(0.., ':'), eof);
    alt((named.void(), numbered.void())).parse_next(input)
}

/// Whether the last lines end in a symmetric square with zeros down its diagonal.
fn is_matrix(lines: &[Line]) -> bool {
    let row = |line: &Line| -> Vec<bool> {
        let text = line.text.trim();
        if text.len() <= MAX_COUNTED_CELLS && text.bytes().all(|it| it == b'0' || it == b'1') {
            return text.bytes().rev().map(|it| it == b'1').collect();
        }
        let cells = cells::of(*line).unwrap_or_default();
        let numbers =
            cells.iter().rev().filter(|it| !it.is_empty()).map_while(|it| it.parse::<f64>().ok());
        numbers.take(MAX_COUNTED_CELLS + 1).map(|number| number != 0.0).collect()
    };
    // Rows and columns both count from the end, past any labels.
    let rows: Vec<_> = lines.iter().rev().map(row).take_while(|row| row.len() > 2).collect();
    let is_square = |size: usize| {
        let fits = |i: usize| {
            rows[i].len() >= size && !rows[i][i] && (0..i).all(|j| rows[i][j] == rows[j][i])
        };
        size > 2 && (size..=size + 1).contains(&rows.len()) && (0..size).all(fits)
    };
    rows.first().is_some_and(|last| is_square(last.len()) || is_square(last.len() - 1))
}

/// Whether a lone `#` parts the vertices, each with its label, from the edges between them.
fn is_trivial_graph_format(text: &str) -> bool {
    let Some((vertices, edges)) = text.split_once("\n#\n") else { return false };
    fn first_words(line: Line<'_>) -> impl Iterator<Item = &str> {
        line.text.split_whitespace().take(2)
    }
    let mut names = HashSet::new();
    let mut declared = lines(vertices).filter_map(|line| first_words(line).next());
    let is_list = declared.all(|name| names.insert(name) && names.len() <= MAX_COUNTED_CELLS);
    let has_labels =
        lines(vertices).flat_map(|line| first_words(line).skip(1)).all(|it| !names.contains(it));
    let mut ends = lines(edges).flat_map(first_words).peekable();
    is_list && has_labels && ends.peek().is_some() && ends.all(|end| names.contains(end))
}
