//! Files of positions, with header lines that say which puzzle they belong to.
//!
//! ```text
//! # goal: 0 1 2 3 4 5
//! # board: 2x3
//! # metric: single
//! 3 4 5 0 1 2
//! ```
//!
//! Any puzzle but a plain box has one line, `# puzzle:`, with its definition as a run record has it.

use std::collections::HashMap;

use itertools::Itertools;

use super::error::{Positions, Result};
use super::table::Layout;
use super::titles::{has_words, is_title, numbers_columns, words};
use super::{LineError, NotationError, scrambles, tiles};
use crate::notation::grid::content;
use crate::puzzle::{Geometry, Label, Position, Puzzle, Shape};
use crate::solve::Rules;

const KEYS: [&str; 6] = ["goal", "board", "metric", "fixed", "puzzle", "from"];

/// The text of a file, or of one position.
pub struct PositionsFile<'a> {
    /// The line and the value of each `# key: value`.
    pub header: HashMap<&'static str, (usize, String)>,
    text: &'a str,
    is_one_position: bool,
}

/// A line's number and its text.
pub(super) type Line<'a> = (usize, &'a str);

impl<'a> PositionsFile<'a> {
    /// The header for positions of `puzzle`, whose start is their goal.
    pub fn header_of(puzzle: &Puzzle) -> String {
        if let Some(Geometry { board, blank, fixed, metric }) = puzzle.ordered_geometry()
            && let Some((shape, blank)) = board.shape().and_then(|it| Some((it, it.cell(&blank)?)))
        {
            let goal = Position::ordered(shape.cell_count(), blank);
            let mut header = format!("# goal: {goal}\n# board: {board}\n# metric: {metric}\n");
            header.extend(
                (!fixed.is_empty()).then(|| format!("# fixed: {}\n", fixed.iter().join(" "))),
            );
            return header;
        }
        let from = if puzzle.model(false).is_directed() { "# from: goal\n" } else { "" };
        format!("# puzzle: {}\n{from}", serde_json::json!(puzzle))
    }

    /// One position, with no header.
    pub fn of_position(text: &'a str) -> Self {
        Self { header: HashMap::new(), text, is_one_position: true }
    }

    /// Reads the header. A spreadsheet may have quoted or padded its lines.
    pub fn parse(text: &'a str) -> Result<Self, LineError> {
        let is_padding = |letter: char| letter.is_whitespace() || "\",;".contains(letter);
        let mut header = HashMap::new();
        for (line, text) in (1..).zip(text.lines()) {
            let Some((key, value)) = text.split_once(':') else { continue };
            let is_comment = key.trim_start_matches(is_padding).starts_with('#');
            let key = key.trim_matches(|letter| letter == '#' || is_padding(letter));
            let Some(key) = KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key)) else {
                continue;
            };
            let uncommented = value.split('#').next().filter(|_| key != "puzzle");
            let value = uncommented.unwrap_or(value).trim_matches(is_padding);
            // A comment may open with one of the two common words.
            if key == "puzzle" && !value.starts_with('{')
                || key == "from" && !value.eq_ignore_ascii_case("goal")
            {
                continue;
            }
            if !is_comment && (value.is_empty() || ["puzzle", "from"].contains(&key)) {
                continue;
            } else if !is_comment {
                let problem = format!("put # before {key}:, to make it a header line");
                return Err(LineError::at(line, problem));
            }
            let (first_line, first) = header.entry(key).or_insert((line, value.to_owned()));
            if first != value {
                let problem =
                    format!("this {key} differs from line {first_line}'s; a file has one");
                return Err(LineError::at(line, problem));
            }
        }
        Ok(Self { header, text, is_one_position: false })
    }

    /// The labels of each position of the puzzle that has these rules.
    pub fn labels(&self, rules: &Rules) -> Positions<Vec<Label>> {
        match scrambles::read(self.text, rules).filter(|_| !self.is_one_position) {
            Some(positions) => positions,
            None => self.read(Some(rules), |text| rules.read(text)),
        }
    }

    /// What `read` makes of each position. The positions are lines, grids, or the rows of a table;
    /// or the file is one position with empty lines in it. A plain box has no `rules`.
    pub fn read<T>(&self, rules: Option<&Rules>, read: impl Fn(&str) -> Result<T>) -> Positions<T> {
        if self.is_one_position {
            let located = |error| LineError::within(1, self.text, error);
            let whole = || read(self.text).map(|it| vec![it]).map_err(located);
            return match rules {
                Some(_) => whole(),
                None => in_table(None, &[(1, self.text)], &read, whole),
            };
        }
        let lines = Vec::from_iter((1..).zip(self.text.lines()));
        let last = lines.iter().rfind(|line| has_words(line));
        let last =
            last.ok_or(LineError { line: None, problem: NotationError::Empty.to_string() })?;
        let is_above = |line: &&Line| {
            line.0 < last.0
                && (!has_words(line)
                    || numbers_columns(line.1, last.1)
                    || is_title(line.1, last.1, rules) && read(line.1).is_err())
        };
        let heading = lines.iter().take_while(is_above).filter(|line| has_words(line)).last();
        let lines = &lines[heading.map_or(0, |line| line.0)..];
        let title = heading.map(|line| content(line.1));
        let size = title.filter(|title| rules.is_none() && title.parse::<Shape>().is_ok());
        let read = |text: &str| match size {
            None => read(text),
            Some(size) => read(&format!("{size}\n{text}")).or_else(|_| {
                let problem = format!("this is no position of the size {size}");
                read(text).and(Err(NotationError::Names(problem)))
            }),
        };
        let one = |lines: &[Line]| {
            let first = lines.iter().position(|line| !content(line.1).is_empty()).unwrap_or(0);
            let lines = &lines[first..];
            let text = lines.iter().map(|line| line.1).join("\n");
            read(&text).map_err(|error| LineError::within(lines[0].0, &text, error))
        };
        // Lines of moves would join into one scramble, whatever slip one of them has.
        let joined = |lines: &[Line], of_line: LineError| {
            let reads_alone = |line: &Line| has_words(line) && read(line.1).is_ok();
            let are_separate = rules.is_some() && lines.iter().any(reads_alone);
            if are_separate { Err(of_line) } else { one(lines).map(|it| vec![it]).or(Err(of_line)) }
        };
        let paragraph = |lines: &[Line]| {
            let filled = Vec::from_iter(lines.iter().copied().filter(has_words));
            let each: Result<Vec<T>, _> = filled.chunks(1).map(one).collect();
            each.or_else(|of_line| {
                let has_blank = |line: &&Line| words(line.1).any(tiles::is_blank);
                // A grid has one blank, and lines of positions have one each.
                let with_blank = Vec::from_iter(filled.iter().filter(has_blank).copied());
                let is_grid = rules.is_none() && with_blank.len() == 1 && one(&with_blank).is_err();
                if is_grid { one(lines).map(|it| vec![it]) } else { joined(lines, of_line) }
            })
        };
        let paragraphs =
            lines.split(|line| line.1.chars().all(|it| it.is_whitespace() || ",;".contains(it)));
        let without_table = || {
            let all = paragraphs.map(paragraph).collect::<Result<Vec<_>, _>>();
            let all = all.map(|all| all.into_iter().flatten().collect());
            all.or_else(|error| joined(lines, error))
        };
        let rows = Vec::from_iter(lines.iter().copied().filter(has_words));
        in_table(heading.map(|line| line.1), &rows, &read, without_table)
    }
}

/// The positions in the `rows` of a table whose layout is evident. Failing that, `otherwise` is
/// tried, and then every other layout.
fn in_table<T>(
    heading: Option<&str>,
    rows: &[Line],
    read: &dyn Fn(&str) -> Result<T>,
    otherwise: impl FnOnce() -> Positions<T>,
) -> Positions<T> {
    let layouts = Layout::all(heading, rows, read);
    layouts.iter().take(1).try_for_each(|layout| layout.refuse_rivals(rows, &layouts, read))?;
    let mut results = layouts.iter().map(|layout| layout.read(rows, &layouts, read));
    if layouts.first().is_some_and(Layout::is_evident)
        && let Ok(positions) = layouts[0].read(rows, &layouts, read)
    {
        return Ok(positions);
    }
    otherwise().or_else(|error| match results.next() {
        // Under headings, the first row shows the layout, and so which later row is at fault.
        Some(Err(of_table)) if heading.is_some() && of_table.line >= error.line => {
            results.find(Result::is_ok).unwrap_or(Err(of_table))
        }
        first => first.into_iter().chain(results).find(Result::is_ok).unwrap_or(Err(error)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        match PositionsFile::parse(text).unwrap().read(None, |it| tiles::read_position(it, None)) {
            Ok(all) => {
                Vec::from_iter(all.iter().map(|(_, position)| position.to_string())).join(", ")
            }
            Err(LineError { line, problem }) => format!("{line:?}: {problem}"),
        }
    }

    #[test]
    fn a_file_holds_lines_grids_or_a_table() {
        for text in [
            "# two\n1 2 3 0\n\n1 2 0 3\n",
            "1 2\n3 0\n\n1 2\n# a comment\n0 3\n",
            "Puzzle 1 of 2\n1230\n1203",
            "2\n1 2\n3 0\n\n2\n1 2\n0 3",
            "no state dist\n1 1,2,3,0 0\n2 1,2,0,3 1",
            ",0,1,2,3\n7,1,2,3,0\n8,1,2,0,3",
            "a,b,c,d,dist\n1,2,3,0,1\n1,2,0,3,0",
            "1,4,[[1,2],[3,0]],\n2,5,[[1,2],[0,3]],",
            "abc.\nab.c",
            "2x2\n1 2 3 0\n// next\n1 2 0 3",
            "1 1 2 3 0 0 1,000\n2 1 2 0 3 1 20",
            "name,tiles,moves\nfirst,\"1,2,3,0\",\nsecond,\"1,2,0,3\",L",
            "| n | tiles | note |\n|---|---|---|\n| 1 | 1 2 3 0 | solved |\n| 2 | 1 2 0 3 | one move |",
        ] {
            assert_eq!(read(text), "1 2 3 0, 1 2 0 3", "{text}");
        }
        // Neither is a number and a length before some other position.
        assert_eq!(read("7 1,2,3,0 1"), "1 2 3 0");
        assert_eq!(read("1230 4567"), "1 2 3 0 4 5 6 7");
        assert_eq!(read("3x2\n1 2 3 4 5 0"), "1 2 3 4 5 0");
        assert_eq!(read("1 2 3\n4 5 0"), "1 2 3 4 5 0");
    }

    #[test]
    fn a_line_that_may_be_data_is_never_passed_over() {
        for (text, line) in [
            ("1 2 3 O\n1 2 0 3", 1),
            ("first 123456780\n123456708", 1),
            ("1 2 3 0\n1 2 0 3\n1 2 2 3\n0 1 2 3", 3),
            ("1 2 3\n4 0 five\n6 7 8", 2),
            ("n tiles\n1 1,2,3,0\n2 1,2,0,3 5", 3),
            ("1 2 3 0\n1 2 3 2", 2),
            ("1 2 3 0 note\n1 2 0 3 note", 1),
            ("1 2 3 0 4 5\n1 2 0 3 4 5", 1),
            ("id,state,goal\n1,123456708,123456780", 2),
            ("t0,t1,t2,t3,dist\n1,2,0,3,1", 2),
            ("1,2,3,0\n#WERT!,2,0,3\n1,2,0,3", 2),
            ("#NV;2;3;0\n1;2;0;3", 1),
            ("abc/d.f\nabc/de.", 1),
            ("2x3\n1 2 3 0", 2),
            ("from to\n1,2,3,0 1,2,0,3", 2),
        ] {
            assert!(read(text).starts_with(&format!("Some({line}): ")), "{text}: {}", read(text));
        }
        let unmarked = PositionsFile::parse("goal: blank-first\n1 2 3 0").err().unwrap();
        assert!(unmarked.problem.starts_with("put # before goal:"));
        assert_eq!(read("\n# nothing\n"), "None: no position is given");
    }
}
