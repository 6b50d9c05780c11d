//! Edge lists: two vertices a line.

use super::builder::{Builder, Uses, is_integer};
use super::cells::{self, Cells, is_several_numbers};
use super::header::Header;
use super::lines;
use crate::config::lines::{Line, Problem};
use crate::notation::error_cells::starts_with_error;
use crate::notation::excerpt;
use crate::puzzle::Graph;

/// What programs write for a value that is missing.
const MISSING: [&str; 5] = ["na", "n/a", "nan", "null", "none"];

pub fn parse(text: &str) -> Result<Graph, Problem> {
    let header = Header::of(lines(text));
    let (mut graph, mut columns) = (Builder::default(), header.ends);
    let (mut first, mut later_lines) = (None, 0);
    for line in lines(text).skip(header.length) {
        let cells = cells::of(line)?;
        let ends = ends(line, &cells, &header, &mut columns)?;
        graph.add(ends, line.number)?;
        later_lines += usize::from(first.is_some());
        first.get_or_insert_with(|| (line, ends.map(String::from)));
    }
    if let Some((line, ends)) = first {
        let only_there = Uses { first_line: line.number, count: 1 };
        let later_vertices = graph.vertices.values().filter(|&&uses| uses != only_there).count();
        if ends == [later_vertices, later_lines].map(|count| count.to_string()) {
            return Err(line.problem(
                "is this an edge, or how many vertices and edges there are? Move it down, or put # before it",
            ));
        } else if later_lines == 0 && ends.iter().all(|end| is_several_numbers(end)) {
            return Err(line.problem("this may be two edges: write one on each line"));
        }
    }
    refuse_strays(&graph)?;
    graph.finish(". Put # before any line that is no edge")
}

/// The two vertices among the `cells` of a line. They must be in the same `columns` on every line,
/// or an empty cell would make a vertex of a weight.
fn ends<'a>(
    line: Line,
    cells: &'a Cells,
    header: &Header,
    columns: &mut Option<[usize; 2]>,
) -> Result<[&'a str; 2], Problem> {
    let refuse = |advice: &str| {
        Err(line.problem(format!("{:?} is not an edge: {advice}", excerpt(line.text.trim()))))
    };
    let filled = || (0..cells.len()).filter(|&at| !cells[at].is_empty());
    let Some(own) = filled().next().zip(filled().nth(1)) else {
        return refuse("write two vertices");
    };
    let columns = *columns.get_or_insert(own.into());
    let ends = columns.map(|at| cells.get(at).map_or("", |cell| &**cell));
    let width = header.columns.unwrap_or(0);
    // Tabs may align cells, so two in a row make an empty cell only if one is then lacking.
    let has_empty_tab =
        width > 2 && cells.len() < width && line.text.split('\t').take(2).any(str::is_empty);
    let mut others = filled().filter(|&at| !columns.contains(&at) && at >= width);
    let is_weight = |at: usize| at == columns[1] + 1 && cells[at] == "1";
    let error = ends.iter().find(|end| end.starts_with('#') && starts_with_error(end));
    if ends.contains(&"") || has_empty_tab {
        refuse("the cell of a vertex is empty")
    } else if let Some(error) = error {
        refuse(&format!("{error} is a spreadsheet's error, and no vertex"))
    } else if !others.all(is_weight) {
        refuse(
            "write two vertices. A third column needs a header, such as source,target,weight, and an \
             adjacency list or matrix must be converted to one edge a line",
        )
    } else {
        Ok(ends)
    }
}

/// Refuses a vertex that differs so much from the numbered vertices that it is probably a typo.
fn refuse_strays(graph: &Builder) -> Result<(), Problem> {
    let others = Vec::from_iter(graph.vertices.iter().filter(|(name, _)| !is_integer(name)));
    if let [(name, uses)] = others[..]
        && (uses.count == 1 || MISSING.contains(&name.to_lowercase().as_str()))
    {
        let name = excerpt(name);
        let problem =
            format!("{name:?} is the only vertex that is not a number, and may be a slip");
        return Err(Problem::at(uses.first_line, problem));
    }
    match others.iter().find(|(name, _)| is_several_numbers(name)) {
        Some((name, uses)) if others.len() < graph.vertices.len() => Err(Problem::at(
            uses.first_line,
            format!(
                "{:?} is several numbers, where other vertices are one. An adjacency list must be \
                 converted to one edge a line",
                excerpt(name)
            ),
        )),
        _ => Ok(()),
    }
}
