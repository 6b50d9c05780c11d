//! The file of `--edges`: an edge list, DIMACS or graph6.
//!
//! A file may repeat its edges a million times, so no line is kept once it is read.

mod builder;
mod cells;
mod dimacs;
mod foreign;
mod graph6;
mod header;
mod list;

use std::path::Path;

use super::ConfigError;
use super::lines::{Line, Problem, uncommented};
use crate::puzzle::Graph;

/// The graph in `text`, which came from the file at `path`.
pub fn parse(text: &str, path: &Path) -> Result<Graph, ConfigError> {
    let graph = if dimacs::is_meant_in(text) {
        dimacs::parse(text)
    } else if let Some(format) = foreign::format_of(text) {
        Err(Problem::of_file(format))
    } else if graph6::is_meant_in(text, path) {
        graph6::parse(text)
    } else {
        list::parse(text)
    };
    graph.map_err(|problem| problem.within(path))
}

/// The graph with these edges. A message calls each edge a line, from 1.
pub fn of_list(edges: &[[String; 2]]) -> Result<Graph, ConfigError> {
    let mut builder = builder::Builder::default();
    let added = (1..).zip(edges).try_for_each(|(number, [a, b])| builder.add([a, b], number));
    added.and_then(|()| builder.finish("")).map_err(|problem| problem.within("the edges".as_ref()))
}

/// The lines that say something, without their comments.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    uncommented(text, &["#", "%", "//"])
}
