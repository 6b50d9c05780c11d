//! The value of `--start`: a label for each cell or piece.
//!
//! ```text
//! start = { label | break | "," | "[" start "]" | "(" start ")" | '"' start '"' }
//! break = "/" | "|" | ";" | the end of a line
//! ```

use std::collections::HashSet;

use winnow::combinator::{alt, cut_err, not, preceded, repeat, terminated};
use winnow::token::{one_of, take_till};
use winnow::{ModalResult, Parser};

use super::ValueError;
use crate::notation::cycles::cycles;
use crate::notation::syntax::{check_nesting, expecting, parse_all};
use crate::puzzle::{ANY, BLANK, Cell, Graph, Piece, Set};

const BREAKS: [char; 4] = ['/', '\n', ';', '|'];

/// The labels up to the mark `end`, and `None` for each break between rows.
fn items<'a>(input: &mut &'a str, end: char, depth: usize) -> ModalResult<Vec<Option<&'a str>>> {
    check_nesting(input, depth)?;
    let is_gap = |mark: char| mark.is_whitespace() || mark == ',';
    let label = take_till(1.., |it| is_gap(it) || BREAKS.contains(&it) || "[]()\"".contains(it));
    let within = |open: char, close: char, expected| {
        let inner = move |input: &mut &'a str| items(input, close, depth + 1);
        preceded(open, cut_err(terminated(inner, close.context(expecting(expected)))))
    };
    let item = alt((
        label.map(|label| vec![Some(label)]),
        one_of(BREAKS).value(vec![None]),
        one_of(is_gap).value(Vec::new()),
        within('[', ']', "a label, or ]"),
        within('(', ')', "a label, or )"),
        preceded(not(end), within('"', '"', "a label, or \"")),
    ));
    let join = |mut all: Vec<_>, more| {
        all.extend(more);
        all
    };
    repeat(0.., item).fold(Vec::new, join).parse_next(input)
}

/// The labels of each row.
fn rows<'a>(text: &'a str) -> Result<Vec<Vec<String>>, ValueError> {
    let all = parse_all(text, |input: &mut &'a str| items(input, ')', 0), "a label")
        .map_err(|error| ValueError::new(text, format!("a start: {error}")))?;
    let rows = all.split(Option::is_none).filter(|row| !row.is_empty());
    Ok(rows.map(|row| row.iter().flatten().map(ToString::to_string).collect()).collect())
}

/// The labels of each row, with a label for each character if only that gives `count` of them. A
/// number has one spelling.
fn labels(text: &str, count: usize) -> Result<Vec<Vec<String>>, ValueError> {
    let mut rows = rows(text)?;
    if rows.iter().all(|row| row.len() == 1) && rows.concat().concat().chars().count() == count {
        rows.iter_mut().for_each(|row| *row = row[0].chars().map(String::from).collect());
    }
    for label in rows.iter_mut().flatten() {
        *label = label.parse::<u64>().map_or(label.clone(), |number| number.to_string());
    }
    Ok(rows)
}

/// How many labels a start has.
pub fn length(text: &str) -> Result<usize, ValueError> {
    Ok(match &rows(text)?.concat()[..] {
        [only] => only.chars().count(),
        labels => labels.len(),
    })
}

/// Whether `text` is more than one word.
pub fn has_several_labels(text: &str) -> bool {
    rows(text).is_ok_and(|rows| rows.concat().len() > 1)
}

/// Whether `text` is several disjoint cycles, whose points would pass for labels.
fn is_in_cycles(text: &str) -> bool {
    let mut seen = HashSet::new();
    cycles
        .parse(text)
        .is_ok_and(|all| all.len() > 1 && all.iter().flatten().all(|it| seen.insert(*it)))
}

/// Makes `text` the start of `sets`, and returns its labels. `3:1` is piece 3, turned once.
pub fn put_pieces(text: &str, sets: &mut [Set]) -> Result<Vec<String>, ValueError> {
    let count = sets.iter().map(|set| set.start.len()).sum();
    let refusal = |why: String| ValueError::new(text, format!("a start of {count} pieces: {why}"));
    let labels = labels(text, count)?.concat();
    if is_in_cycles(text) {
        return Err(refusal("it is in cycles; write the label of each piece, in order".into()));
    } else if labels.len() != count {
        return Err(refusal(format!("it has {} labels", labels.len())));
    }
    let mut unused = labels.iter();
    for set in sets {
        let piece = |(replaced, label): (&Piece, &String)| {
            let (name, twist) = label.split_once(':').unwrap_or((label, "0"));
            let twist = twist.parse().ok().filter(|&twist| twist < set.orientations);
            let twist = twist.ok_or_else(|| refusal(format!("{label} has no such orientation")))?;
            // An orientation that the puzzle ignores stays ignored.
            let usual = set.start.iter().find(|piece| piece.name == name).unwrap_or(replaced);
            let twist = usual.twist.filter(|_| name != ANY).and(Some(twist));
            Ok(Piece { name: name.into(), twist })
        };
        set.start = set.start.iter().zip(&mut unused).map(piece).collect::<Result<_, _>>()?;
        let is_missing = |name: &String| set.start.iter().all(|piece| piece.name != *name);
        if let Some((_, name)) = set.illegal.iter().find(|(_, name)| is_missing(name)) {
            return Err(refusal(format!("it lacks piece {name}, which an Illegal line names")));
        }
    }
    Ok(labels)
}

/// The labels of the cells of `graph`. If a cell `blank` is given, it must hold a blank.
pub fn of_board(text: &str, graph: &Graph, blank: Option<Cell>) -> Result<Vec<String>, ValueError> {
    let (rows, lengths) = (labels(text, graph.cell_count())?, graph.row_lengths());
    let refusal =
        |why: String| Err(ValueError::new(text, format!("a start of the {graph}: {why}")));
    // A break may also part single cells, or the layers of a solid.
    let is_solid = matches!(graph, Graph::Board { board, .. } if board.axis_count() > 2);
    let ends_well = |row: usize| {
        let cells = rows[..=row].concat().len();
        rows[row].len() == lengths[row]
            || is_solid && (1..=lengths.len()).any(|n| lengths[..n].iter().sum::<usize>() == cells)
    };
    let has_rows = rows.len() > 1 && !lengths.is_empty() && rows.iter().any(|row| row.len() > 1);
    if let Some(row) = (0..rows.len().min(lengths.len())).find(|&row| has_rows && !ends_well(row)) {
        let (found, needed) = (rows[row].len(), lengths[row]);
        return refusal(format!("row {} has {found} cells, and needs {needed}", row + 1));
    }
    let blanked =
        |label: String| if ["_", "-"].contains(&label.as_str()) { BLANK.into() } else { label };
    let labels: Vec<_> = rows.concat().into_iter().map(blanked).collect();
    if let Some(cell) = blank.filter(|it| labels.get(it.index()).is_some_and(|it| it != BLANK)) {
        let name = &graph.names()[cell.index()];
        return refusal(format!("it has no 0 in cell {name}, which --blank names"));
    }
    Ok(labels)
}
