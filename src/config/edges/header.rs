//! The title and the header of an edge list: the lines at its top that cannot be edges.

use std::collections::HashSet;

use super::builder::is_integer;
use super::cells;
use crate::config::lines::Line;
use crate::notation::error_cells::starts_with_error;
use crate::puzzle::MAX_COUNTED_CELLS;

/// The most lines of a title and a header.
const MAX_LINES: usize = 8;
/// Longer names are not compared for a common stem, which would take too long.
const MAX_NAME_BYTES: usize = 64;
/// What a header calls the two ends of an edge.
const SOURCES: [&str; 5] = ["source", "src", "from", "start", "tail"];
const TARGETS: [&str; 7] = ["target", "dst", "dest", "destination", "to", "end", "head"];
/// What else a header calls its first column, without any number.
const FIRST_COLUMNS: [&str; 3] = ["node", "vertex", "cell"];
/// What a header calls a column that numbers the edges.
const SERIALS: [&str; 4] = ["id", "index", "edge", "edge_id"];

/// What stands above the edges.
#[derive(Default)]
pub struct Header {
    /// How many lines the title and the header have.
    pub length: usize,
    /// How many columns the header names, if any.
    pub columns: Option<usize>,
    /// The columns that the header calls the source and the target.
    pub ends: Option<[usize; 2]>,
}

/// A line near the top.
struct Top {
    cells: Vec<String>,
    /// The cells that are not empty.
    words: Vec<String>,
}

impl Header {
    pub fn of<'a>(mut lines: impl Iterator<Item = Line<'a>>) -> Self {
        let top: Vec<_> = lines.by_ref().take(MAX_LINES + 1).map(Top::of).collect();
        if top.first().is_none_or(Top::is_numeric) {
            return Self::default();
        }
        let mut later = HashSet::new();
        for cells in lines.filter_map(|line| cells::of(line).ok()) {
            for name in cells.iter().filter(|cell| !cell.is_empty()).take(2) {
                if later.len() <= MAX_COUNTED_CELLS && !later.contains(&**name) {
                    later.insert(name.to_string());
                }
            }
        }
        let is_header = |&length: &usize| {
            let (header, rest) = top.split_at(length);
            let Some(next) = rest.first() else { return length == 1 && header[0].is_heading() };
            let names = rest.iter().flat_map(Top::ends).chain(&later);
            let below =
                Below { vertices: names.map(String::as_str).collect(), width: next.words.len() };
            (0..length).all(|index| !below.could_be_edge(header, index))
        };
        let length = (1..=top.len().min(MAX_LINES)).rfind(is_header).unwrap_or(0);
        match top[..length].last().filter(|line| line.is_heading()) {
            Some(line) => Self { length, columns: Some(line.width()), ends: line.named_ends() },
            None => Self { length, ..Self::default() },
        }
    }
}

impl Top {
    /// A line outside the grammar, such as a title with one bracket, is taken by its words.
    fn of(line: Line) -> Self {
        let loose = || {
            let words =
                line.text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
            words.take(MAX_COUNTED_CELLS).map(String::from).collect()
        };
        let cells: Vec<_> = match cells::of(line) {
            Ok(cells) => cells.into_iter().take(MAX_COUNTED_CELLS).map(String::from).collect(),
            Err(_) => loose(),
        };
        Self { words: cells.iter().filter(|cell| !cell.is_empty()).cloned().collect(), cells }
    }

    fn ends(&self) -> &[String] {
        &self.words[..self.words.len().min(2)]
    }

    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn is_numeric(&self) -> bool {
        !self.words.is_empty() && self.ends().iter().all(|word| is_integer(word))
    }

    /// Whether the line has two words, and then at most numbers.
    fn is_pair(&self) -> bool {
        self.words.get(2..).is_some_and(|rest| rest.iter().all(|it| it.parse::<f64>().is_ok()))
    }

    /// Whether the line's words are the names of columns.
    fn is_heading(&self) -> bool {
        let [first, second, third] =
            [0, 1, 2].map(|at| self.words.get(at).map(|it| letters(it)).unwrap_or_default());
        let first = first.strip_suffix('a').unwrap_or(&first);
        SOURCES.contains(&first)
            || FIRST_COLUMNS.contains(&first)
            || first == "id" && (third.is_empty() || second == "id")
            || first == "u" && (second == "v" || second == "w")
            || third == "weight"
            || self.named_ends().is_some()
    }

    fn named_ends(&self) -> Option<[usize; 2]> {
        if let [first, one, other, ..] = &self.cells[..]
            && SERIALS.contains(&first.to_lowercase().as_str())
            && are_of_a_series(one, other, false)
        {
            return Some([1, 2]);
        }
        let place = |names: &[&str]| {
            self.cells.iter().position(|cell| names.contains(&letters(cell).as_str()))
        };
        let [source, target] = [place(&SOURCES)?, place(&TARGETS)?];
        // A sentence such as "Edges from A to B" names no columns.
        (source.abs_diff(target) == 1).then_some([source.min(target), source.max(target)])
    }
}

fn letters(word: &str) -> String {
    word.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), "")
}

/// The edges under a would-be header.
struct Below<'a> {
    vertices: HashSet<&'a str>,
    /// How many cells the first edge has.
    width: usize,
}

impl Below<'_> {
    /// Whether the line at `index` of a would-be `header` may be an edge, even a mistyped one.
    fn could_be_edge(&self, header: &[Top], index: usize) -> bool {
        let line = &header[index];
        let are_numbers = self.vertices.iter().all(|name| is_integer(name));
        let is_heading = line.is_heading();
        let is_vertex = |word: &String| {
            self.vertices.contains(word.as_str())
                || self.vertices.iter().any(|it| are_of_a_series(word, it, is_heading))
        };
        // Two lines that share a vertex belong to the graph, even if they are not connected to the rest.
        let others =
            header.iter().enumerate().filter(|&(at, other)| at != index && other.is_pair());
        let is_linked =
            line.is_pair() && others.flat_map(|it| it.1.ends()).any(|it| line.ends().contains(it));
        let has_shape = line.is_pair() || line.words.len() == self.width;
        let like_vertices =
            line.words.iter().filter(|it| is_vertex(it) || are_numbers && is_integer(it));
        let has_stray_word =
            line.words.len() == self.width + 1 && like_vertices.count() >= self.width;
        let is_unexplained = !are_numbers && !header[header.len() - 1].is_heading();
        let mut outer = line.words.first().into_iter().chain(line.words.last());
        let has_vertex_at_end = outer.any(|it| self.vertices.contains(it.as_str()));
        // `New York Boston` may be an edge.
        let has_name_in_two_words = line.words.len() == self.width + 1
            && line.words.iter().all(|it| it.starts_with(char::is_uppercase));
        line.is_numeric()
            || line.ends().iter().any(|word| starts_with_error(word))
            || is_linked
            || has_stray_word
            || has_shape && line.ends().iter().any(is_vertex)
            || is_unexplained && (line.is_pair() || has_vertex_at_end || has_name_in_two_words)
    }
}

/// Whether two names differ only in a number, as `node1` and `node7` do, or are both one letter.
/// A heading may be `u v` above any letters.
fn are_of_a_series(one: &str, other: &str, is_heading: bool) -> bool {
    if one.len().max(other.len()) > MAX_NAME_BYTES {
        return false;
    }
    let stem = |name: &str| {
        Some(name.replace(|it: char| it.is_ascii_digit(), ""))
            .filter(|it| it != name && !is_integer(name))
    };
    let case = |name: &str| match name.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(letter.is_ascii_lowercase()),
        _ => None,
    };
    stem(one).is_some_and(|it| Some(it) == stem(other))
        || !is_heading && case(one).is_some_and(|it| Some(it) == case(other))
}
