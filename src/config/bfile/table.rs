//! A table of counts by depth: CSV, TSV, Markdown, aligned text, or the lines of a log.

use winnow::ascii::digit1;
use winnow::combinator::{alt, opt, repeat, terminated};
use winnow::token::{one_of, take_while};
use winnow::{ModalResult, Parser};

use super::columns::{self, Column};
use super::{check_order, not_a_count};
use crate::config::lines::{Line, Problem, numbered};
use crate::notation::excerpt;

/// What may part the cells, the most telling first. A space stands for any run of spaces.
const DELIMITERS: [u8; 5] = [b'|', b'\t', b';', b',', b' '];
/// A table's cells are all held at once.
const MAX_TABLE_BYTES: usize = 1 << 20;
/// The most lines that are tried as a header, or as the row after the first.
const MAX_NEARBY_LINES: usize = 8;

/// The cells of a line.
struct Row<'a> {
    line: Line<'a>,
    cells: Vec<String>,
}

impl Row<'_> {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// How many cells there are, without the empty ones at the end.
    fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether a bar stands before the first cell, and after the last.
    fn borders(&self) -> [bool; 2] {
        [self.line.text.starts_with('|'), self.line.text.ends_with('|')]
    }

    fn numbers(&self) -> impl Iterator<Item = u64> {
        self.cells.iter().filter_map(|cell| whole_number(cell))
    }

    fn is_total(&self) -> bool {
        let first = self.cells.iter().find(|cell| !cell.is_empty());
        let first = first.map(|cell| cell.trim_end_matches(':').to_lowercase());
        first.is_some_and(|word| ["total", "totals", "sum", "all"].contains(&word.as_str()))
    }
}

pub struct Table<'a> {
    delimiter: u8,
    /// The names of the columns, or none if the table has no header.
    header: Vec<String>,
    rows: Vec<Row<'a>>,
    /// The row of totals at the foot.
    total: Option<Row<'a>>,
}

impl<'a> Table<'a> {
    /// The table in `text`, given its `lines` without comments. The table's first row is one with
    /// a number that the next row raises by one, or else the only row under a header.
    pub fn find(text: &str, lines: &[Line<'a>]) -> Option<Self> {
        if text.len() > MAX_TABLE_BYTES {
            return None;
        }
        let starting = |delimiter| {
            let rows = split(lines, delimiter);
            Some((first_row(&rows)?, delimiter, rows))
        };
        // A lone row may be found with a wrong delimiter, but only at the end.
        let (start, delimiter, mut rows) =
            DELIMITERS.into_iter().filter_map(starting).min_by_key(|it| it.0)?;
        rows.drain(..start);
        let total = if rows.len() > 1 { rows.pop_if(|last| last.is_total()) } else { None };
        let mut table = Self { delimiter, header: Vec::new(), rows, total };
        table.drop_lines_of_log();
        table.header = table.header_in(text).unwrap_or_default();
        (table.rows.len() > 1 || table.has_header()).then_some(table)
    }

    pub fn has_header(&self) -> bool {
        !self.header.is_empty()
    }

    /// Whether the table's header or depths rule out a Data line on several lines.
    pub fn is_no_data_line(&self, offset: i64) -> bool {
        let goes_on = |row: &Row| row.line.text.ends_with(',');
        let (first, last) = (&self.rows[0], &self.rows[self.rows.len() - 1]);
        let is_sure = |column: &Column| match column.first().filter(|_| column.starts_upwards()) {
            // No puzzle has an empty layer 0.
            Some(0) if offset == 0 => true,
            Some(n) if column.counts_upwards() && goes_on(first) == goes_on(last) => {
                self.rows.len() > 2 || n == offset && !goes_on(first)
            }
            _ => false,
        };
        let columns = self.columns();
        columns::are_named(&columns) || columns.iter().any(is_sure)
    }

    pub fn terms(&self, offset: i64) -> Result<Vec<u64>, Problem> {
        let columns = self.columns();
        let chosen = columns::choose(&columns, offset);
        let [depths, counts] = chosen.map_err(|problem| self.rows[0].line.problem(problem))?;
        let mut terms = Vec::new();
        for (expected, row) in (offset..).zip(&self.rows) {
            let (depth, count) = (row.cell(depths), row.cell(counts));
            let Some(n) = whole_number(depth).and_then(|n| i64::try_from(n).ok()) else {
                let (depth, column) = (excerpt(depth), depths + 1);
                let problem = format!("expected a depth in column {column}, but found {depth:?}");
                return Err(row.line.problem(problem));
            };
            self.check_width(row, depths.max(counts))?;
            check_order("table", n, offset, expected).map_err(|it| row.line.problem(it))?;
            // With neither a header nor a delimiter, a comma may part two numbers.
            let is_doubtful =
                self.delimiter == b' ' && columns[counts].name.is_empty() && count.contains(',');
            let term = whole_number(count).filter(|_| !is_doubtful);
            terms.push(term.ok_or_else(|| row.line.problem(not_a_count(count)))?);
        }
        let sum: u128 = terms.iter().copied().map(u128::from).sum();
        if let Some(total) = &self.total
            && total.numbers().all(|it| u128::from(it) != sum)
            && total.cell(counts).parse() != Ok(sum)
        {
            let problem = format!("the counts add up to {sum}, which is not this total");
            return Err(total.line.problem(problem));
        }
        Ok(terms)
    }

    /// Refuses a row whose cells may have moved to other columns. `needed` is the last column read.
    fn check_width(&self, row: &Row, needed: usize) -> Result<(), Problem> {
        // The first row alone often lacks a cell, such as the ratio to the layer before.
        let usual = self.usual_row();
        let is_first = row.line.number == self.rows[0].line.number;
        let width = usual.cells.len().max(self.header.len());
        let fits = match self.delimiter {
            b' ' => row.cells.len() == width || is_first && needed == 1 && row.cells.len() < width,
            _ if self.has_header() || is_first => row.cells.len() <= width,
            _ => row.cells.len() == width,
        };
        let (text, cells) = (excerpt(row.line.text), row.cells.len());
        let refuse = |problem: &str| Err(row.line.problem(problem));
        if row.cells.iter().any(|cell| cell.contains('\n')) {
            refuse("a quoted cell does not end on its line")
        } else if self.delimiter == b'|' && row.borders() != usual.borders() {
            refuse(&format!("{text:?} has not the same borders as the other rows"))
        } else if !fits {
            refuse(&format!("{text:?} has {cells} cells, but the table has {width} columns"))
        } else {
            Ok(())
        }
    }

    fn usual_row(&self) -> &Row<'a> {
        &self.rows[usize::from(self.rows.len() > 2)]
    }

    fn columns(&self) -> Vec<Column<'_>> {
        let column = |index: usize| {
            let cells = self.rows.iter().map(|row| row.cell(index)).collect();
            let name = self.header.get(index).map(String::as_str).or_else(|| self.label(index));
            Column { name: name.unwrap_or_default(), cells }
        };
        let width = self.rows.iter().map(Row::width).fold(self.header.len(), usize::max);
        (0..width.min(columns::MAX_COLUMNS)).map(column).collect()
    }

    /// The word that the first rows have before a column, as `cnt` in `Dist 3 cnt 3240`.
    fn label(&self, column: usize) -> Option<&str> {
        let before = column.checked_sub(1).filter(|_| self.delimiter == b' ')?;
        let mut words = self.rows.iter().filter(|row| is_row(row)).map(|row| row.cell(before));
        words.next().filter(|word| !is_figure(word) && words.next() == Some(word))
    }

    /// Where each depth has its label, a line with neither that label nor a row's cells is no row.
    fn drop_lines_of_log(&mut self) {
        let mut labels =
            (0..self.rows[0].width().min(columns::MAX_COLUMNS)).filter_map(|it| self.label(it));
        if let Some(label) = labels.find(|it| columns::names_depths(it)).map(str::to_owned) {
            let width = self.rows[0].width();
            let fits = |row: &Row| is_row(row) && row.width() == width;
            self.rows.retain(|row| row.line.text.contains(&label) || fits(row));
        }
    }

    /// The nearest line above the rows that names their columns, even if that line is a comment.
    fn header_in(&self, text: &str) -> Option<Vec<String>> {
        let first = &self.rows[0];
        let above = numbered(text).take(first.line.number - 1);
        let above: Vec<_> = above.filter(|line| line.text.contains(char::is_alphabetic)).collect();
        above.into_iter().rev().take(MAX_NEARBY_LINES).find_map(|line| {
            let text = line.text.trim_start_matches(['#', ' ']);
            let fitting = if self.delimiter == b' ' {
                let width = self.usual_row().cells.len();
                let wide = text.split("  ").flat_map(|it| it.split('\t')).map(plain);
                let wide: Vec<_> = wide.filter(|name| !name.is_empty()).collect();
                let narrow = text.split_whitespace().map(plain).collect();
                [wide, narrow].into_iter().find(|names: &Vec<_>| names.len() == width)?
            } else {
                let names = split(&[Line { text, ..line }], self.delimiter).pop()?.cells;
                Some(names).filter(|names| names.len() >= first.width())?
            };
            fitting.iter().any(|name| columns::is_known(name)).then_some(fitting)
        })
    }
}

fn is_row(row: &Row) -> bool {
    row.numbers().nth(1).is_some()
}

/// The index of the first of a table's rows. The lines before it are a title and a header.
fn first_row(rows: &[Row]) -> Option<usize> {
    let starts_with_word = |row: &Row| whole_number(row.cell(0)).is_none();
    let leads = |first: &Row, next: &Row| {
        let raised = |(a, b): (&String, &String)| {
            whole_number(a)
                .is_some_and(|a| whole_number(b).is_some_and(|b| a.checked_add(1) == Some(b)))
        };
        starts_with_word(first) == starts_with_word(next)
            && first.cells.iter().zip(&next.cells).any(raised)
    };
    let starts = |&index: &usize| {
        let (row, later) = (&rows[index], &rows[index + 1..]);
        let next = later.iter().take(MAX_NEARBY_LINES).find(|row| is_row(row));
        // A line of numbers alone is never a title.
        let is_all_numbers = row.cells.iter().all(|cell| cell.is_empty() || is_figure(cell));
        is_row(row)
            && (is_all_numbers || later.is_empty() || next.is_some_and(|next| leads(row, next)))
    };
    let start = (0..rows.len()).find(starts)?;
    // A row with one spoilt cell is no title, if the row below it cannot be the first.
    let is_spoilt = |&above: &usize| {
        let (above, row) = (&rows[above], &rows[start]);
        let lost = row.numbers().count().saturating_sub(above.numbers().count());
        above.width() == row.width()
            && lost <= 1
            && row.width() > 2
            && row.numbers().all(|it| it > 0)
            && above.numbers().next().is_some()
    };
    Some(start.checked_sub(1).filter(is_spoilt).unwrap_or(start))
}

fn split<'a>(lines: &[Line<'a>], delimiter: u8) -> Vec<Row<'a>> {
    if delimiter == b' ' {
        return lines.iter().map(|&line| Row { line, cells: words(line.text) }).collect();
    }
    let text =
        Vec::from_iter(lines.iter().map(|line| line.text)).join("\n").replace(['│', '┃'], "|");
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        let line = *lines.get(record.position()?.line() as usize - 1)?;
        Some(Row { line, cells: record.iter().map(plain).collect() })
    };
    // The text is valid UTF-8 and rows may differ in length, so no record fails.
    reader.into_records().flatten().filter_map(row).collect()
}

/// The cells of aligned text or of a log: each number, and each stretch of words between numbers.
fn words(line: &str) -> Vec<String> {
    let is_prose = |word: &str| !is_figure(word) && word != "|";
    let mut cells = Vec::<String>::new();
    for word in line.split([' ', '\t', '=']) {
        let word = word.trim_matches([',', ';', ':', '"', '(', ')', '[', ']', '{', '}']);
        match cells.last_mut() {
            _ if word.is_empty() => {}
            Some(last) if is_prose(last) && is_prose(word) => last.extend([" ", word]),
            _ => cells.push(word.to_owned()),
        }
    }
    cells
}

/// A cell without its quotes or Markdown's emphasis.
fn plain(cell: &str) -> String {
    cell.trim_matches([' ', '\t', '"', '*', '`']).to_owned()
}

/// Whether a cell is some number, or the dash that stands for none.
fn is_figure(cell: &str) -> bool {
    cell.starts_with(|first: char| first.is_ascii_digit() || "-+.".contains(first))
}

/// The value of a cell such as `3240`, `3,240` or `3240.0`.
pub fn whole_number(cell: &str) -> Option<u64> {
    let digits = number.parse(cell).ok()?;
    let value = digits.replace(|it: char| !it.is_ascii_digit(), "").parse().ok()?;
    // A float past 2^53 has been rounded.
    (!cell.contains('.') || value < 1 << 53).then_some(value)
}

fn number<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let digits = |least, most| take_while(least..=most, |it: char| it.is_ascii_digit());
    let group = (one_of([',', ' ', '\u{2009}', '\u{202f}', '\'', '_']), digits(3, 3));
    let grouped = (digits(1, 3), repeat(1.., group).map(|()| ())).take();
    // Three digits after a point may be thousands.
    terminated(alt((grouped, digit1)), opt(alt((".00", ".0")))).parse_next(input)
}
