//! Graphs in the DIMACS format: `p edge 5 6`, and then `e 1 2` for each edge.

use winnow::ascii::{alpha1, digit1, float, space0, space1};
use winnow::combinator::{alt, cut_err, delimited, opt, preceded, repeat};
use winnow::token::one_of;
use winnow::{ModalResult, Parser};

use super::builder::Builder;
use crate::config::lines::{Line, Problem};
use crate::notation::excerpt;
use crate::notation::syntax::expecting;
use crate::puzzle::Graph;

/// The most lines of a title above the `p` line.
const MAX_TITLE_LINES: usize = 8;
/// What a `p` line calls problems that are no graphs.
const FORMULAS: [&str; 3] = ["cnf", "wcnf", "sat"];

/// A line after the `p` line.
#[derive(Clone)]
enum Descriptor {
    /// The ends of an edge, and whether it has a weight.
    Edge([usize; 2], bool),
    /// The weight or the coordinates of a vertex, which change no move.
    Vertex,
}

/// The lines that are no comments. A spreadsheet leaves its delimiter after them.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let lines = super::lines(text)
        .map(|line| Line { text: line.text.trim_matches([' ', '\t', '"', ',', ';']), ..line });
    lines.filter(|line| !line.text.starts_with('c'))
}

fn is_problem_line(line: &Line) -> bool {
    let mut start = ('p', space1::<_, ()>, alpha1, space1, digit1, space1, digit1);
    start.parse_peek(line.text).is_ok()
}

pub fn is_meant_in(text: &str) -> bool {
    lines(text).take(MAX_TITLE_LINES + 1).any(|line| is_problem_line(&line))
}

pub fn parse(text: &str) -> Result<Graph, Problem> {
    let is_title =
        |line: &Line| !is_problem_line(line) && descriptor.parse_peek(line.text).is_err();
    let mut lines = lines(text).skip_while(is_title);
    let first = lines.next().ok_or(Problem::of_file("it has no p line"))?;
    let (kind, vertices, edges) = first.parse(problem_line, "the end of the p line")?;
    if FORMULAS.contains(&kind) {
        return Err(first.problem(format!("DIMACS {kind} is a formula, and no graph")));
    }
    let mut graph = Builder::numbered(1..=vertices, first.number)?;
    let (mut edge_lines, mut are_weighted) = (0, None);
    for line in lines {
        let described = line.parse(descriptor, "the end of the line")?;
        let Descriptor::Edge(ends, is_weighted) = described else { continue };
        if let Some(end) = ends.iter().find(|end| !(1..=vertices).contains(end)) {
            let problem = format!("the p line gives the vertices 1 to {vertices}, and no {end}");
            return Err(line.problem(problem));
        } else if *are_weighted.get_or_insert(is_weighted) != is_weighted {
            let text = excerpt(line.text);
            return Err(line.problem(format!("{text:?} has not as many numbers as the first edge")));
        }
        let [a, b] = ends.map(|end| end.to_string());
        graph.add([&a, &b], line.number)?;
        edge_lines += 1;
    }
    // Files that give each edge in both directions count it once or twice.
    if edges != edge_lines && edges != graph.edge_count() {
        let problem = format!("the p line gives {edges} edges, but the file has {edge_lines}");
        return Err(first.problem(problem));
    }
    graph.finish("")
}

/// The kind of problem, and how many vertices and edges it has.
fn problem_line<'a>(input: &mut &'a str) -> ModalResult<(&'a str, usize, usize)> {
    let kind = preceded(('p', space1), alpha1).context(expecting("the p line, before any edge"));
    (kind, number, number).parse_next(input)
}

fn descriptor(input: &mut &str) -> ModalResult<Descriptor> {
    let value = || preceded(space1, float::<_, f64, _>);
    // Shortest-path files have `a` for an arc, and those of the PACE challenges have no letter.
    let first = alt((preceded(one_of(['e', 'a']), number), digit1.parse_to()));
    let edge = (first, cut_err(number), opt(value()));
    let vertex = (one_of(['n', 'v']), repeat(1.., value()).map(|()| ()));
    let edge = edge.map(|(a, b, weight)| Descriptor::Edge([a, b], weight.is_some()));
    let either = alt((edge, vertex.value(Descriptor::Vertex)));
    let expected = expecting("an edge, such as \"e 1 2\"");
    delimited(space0, either.context(expected), space0).parse_next(input)
}

fn number(input: &mut &str) -> ModalResult<usize> {
    preceded(space1, digit1.parse_to()).context(expecting("a whole number")).parse_next(input)
}
