//! Gathering the edges of a file into a connected graph.

use indexmap::IndexMap;

use crate::config::lines::Problem;
use crate::notation::excerpt;
use crate::puzzle::{Cell, Graph, MAX_COUNTED_CELLS, orbit_of};

/// Where a vertex stands in the file.
#[derive(Clone, Copy, PartialEq)]
pub struct Uses {
    pub first_line: usize,
    /// How many edges end at the vertex, counting repeated edges.
    pub count: usize,
}

#[derive(Default)]
pub struct Builder {
    /// The vertices, in order of first appearance.
    pub vertices: IndexMap<String, Uses>,
    /// Each edge once, with its first line and its ends as that line has them.
    edges: IndexMap<[Cell; 2], (usize, [Cell; 2])>,
}

impl Builder {
    /// A graph with no edges yet, and these numbers as its vertices, which `line` declares.
    pub fn numbered(numbers: impl Iterator<Item = usize>, line: usize) -> Result<Self, Problem> {
        let mut builder = Self::default();
        for number in numbers {
            builder.vertex(&number.to_string(), line)?;
        }
        Ok(builder)
    }

    fn vertex(&mut self, name: &str, line: usize) -> Result<Cell, Problem> {
        let uses = Uses { first_line: line, count: 0 };
        let known = self.vertices.get_index_of(name);
        match known.unwrap_or_else(|| self.vertices.insert_full(name.to_owned(), uses).0) {
            index @ ..MAX_COUNTED_CELLS => Ok(Cell::at(index)),
            _ => Err(too_many_vertices(line)),
        }
    }

    pub fn add(&mut self, [a, b]: [&str; 2], line: usize) -> Result<(), Problem> {
        if a == b {
            let problem = format!("a loop: the edge joins vertex {} to itself", excerpt(a));
            return Err(Problem::at(line, problem));
        }
        let ends @ [a, b] = [self.vertex(a, line)?, self.vertex(b, line)?];
        ends.iter().for_each(|end| self.vertices[end.index()].count += 1);
        self.edges.entry([a.min(b), a.max(b)]).or_insert((line, ends));
        Ok(())
    }

    /// How many different edges there are.
    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The graph, with its cells in numeric order if all vertices are integers. `advice` ends the
    /// message about a graph that is not connected.
    pub fn finish(self, advice: &str) -> Result<Graph, Problem> {
        self.check_connected(advice)?;
        let mut names: Vec<_> = self.vertices.keys().cloned().collect();
        if names.iter().all(|name| is_integer(name)) {
            names.sort_by_key(|name| name.parse::<i64>().ok());
        }
        let cell = |name| Cell::at(names.iter().take_while(|&other| other != name).count());
        let cells: Vec<_> = self.vertices.keys().map(cell).collect();
        let edges =
            self.edges.values().map(|(_, ends)| ends.map(|end| cells[end.index()])).collect();
        Ok(Graph::Edges { names, edges })
    }

    fn check_connected(&self, advice: &str) -> Result<(), Problem> {
        let Some(&(first_line, [first, _])) = self.edges.values().next() else {
            return Err(Problem::of_file("it has no edges"));
        };
        let mut neighbours = vec![Vec::new(); self.vertices.len()];
        for &[a, b] in self.edges.keys() {
            neighbours[a.index()].push(b);
            neighbours[b.index()].push(a);
        }
        let connected = orbit_of(first, |cell| neighbours[cell.index()].iter().copied());
        let names = Vec::from_iter(self.vertices.keys());
        let edges = self.edges.values().map(|&(line, [end, _])| (line, end));
        let vertices =
            self.vertices.values().enumerate().map(|(at, it)| (it.first_line, Cell::at(at)));
        let stray = edges.chain(vertices).find(|(_, cell)| !connected.contains(cell));
        let Some((line, apart)) = stray else { return Ok(()) };
        let [apart, first] = [apart, first].map(|cell| excerpt(names[cell.index()]));
        let problem = format!(
            "the graph is disconnected: vertex {apart} is not connected to vertex {first} of line {first_line}{advice}"
        );
        Err(Problem::at(line, problem))
    }
}

pub fn too_many_vertices(line: usize) -> Problem {
    let problem =
        format!("the graph has more than {MAX_COUNTED_CELLS} vertices, which is the limit");
    Problem::at(line, problem)
}

pub fn is_integer(name: &str) -> bool {
    name.parse::<i64>().is_ok()
}
