//! Tables that have a position in each row, among other columns.
//!
//! Columns are passed over only where the file shows that they are columns: every row has as many,
//! and they hold numbers or have headings.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use derive_more::Display;

use super::error::Positions;
use super::file::Line;
use super::titles::words;
use super::{LineError, NotationError, tiles};
use crate::notation::grid::{Cells, content};

/// The most columns on either side of a position whose tiles are columns too.
const MOST_BESIDE: usize = 8;

/// Where the rows of a table have their positions.
pub struct Layout {
    separator: char,
    width: usize,
    columns: Range<usize>,
    /// Whether the other columns may hold any text.
    has_headings: bool,
}

/// Reads the text of one position.
type Read<'a, T> = &'a dyn Fn(&str) -> Result<T, NotationError>;

impl Layout {
    /// The layouts that the first of the `rows` may have. Longer positions come first.
    pub fn all<T>(heading: Option<&str>, rows: &[Line], read: Read<T>) -> Vec<Self> {
        let (first, is_only_row) = (rows[0].1, rows.len() == 1);
        let digits = Vec::from_iter(content(first).split("").filter(|it| !it.trim().is_empty()));
        let is_position = are_tiles(&[content(first)]) || are_tiles(&digits);
        if is_position && heading.is_none() && is_only_row {
            return Vec::new();
        }
        let mut all = Vec::new();
        for separator in ['\t', '|', ';', ',', ' '] {
            let own = fields(first, separator);
            let width = own.len();
            let has_headings = heading.is_some_and(|it| fields(it, separator).len() == width);
            let single = (0..width.min(4 * MOST_BESIDE)).map(|column| column..column + 1);
            let beside = (0..=MOST_BESIDE)
                .flat_map(|before| (0..=MOST_BESIDE).map(move |after| [before, after]));
            let several = beside.map(|[before, after]| before..width.saturating_sub(after));
            // In a lone row, nothing shows where the tiles end and the other numbers begin.
            let shows_columns = has_headings || !is_only_row;
            let several =
                several.filter(|it| it.len() > 1 && 2 * it.len() > width && shows_columns);
            let layouts = single.chain(several).filter(|it| it.len() < width);
            let layouts = layouts.map(|columns| Self { separator, width, columns, has_headings });
            all.extend(
                layouts.filter(|it| it.text_among(&own).is_ok_and(|text| read(&text).is_ok())),
            );
        }
        all.sort_by_cached_key(|layout| Reverse(layout.size(first)));
        all
    }

    /// Whether a position is one field, which its own separators set apart from the other columns.
    pub fn is_evident(&self) -> bool {
        self.columns.len() == 1
    }

    /// What `read` makes of the position in each of the `rows`. `others` are all layouts of the first row.
    pub fn read<T>(&self, rows: &[Line], others: &[Self], read: Read<T>) -> Positions<T> {
        let positions = self.positions(rows, read)?;
        self.refuse_rivals(rows, others, read)?;
        // The number of a row may be the next tile's, but not in every row.
        let has_tile_before = |&(_, row): &Line| {
            let fields = fields(row, self.separator);
            (0..self.columns.start).any(|start| are_tiles(&fields[start..self.columns.end]))
        };
        if rows.iter().all(has_tile_before) {
            let problem =
                "the first column may hold tiles; give --board, or set the position apart";
            return Err(LineError::at(rows[0].0, problem));
        }
        Ok(positions)
    }

    /// Refuses `rows` that all fit this layout and also one of the `others`, which is as likely.
    pub fn refuse_rivals<T>(
        &self,
        rows: &[Line],
        others: &[Self],
        read: Read<T>,
    ) -> Result<(), LineError> {
        let (line, first) = rows[0];
        let has_single_words =
            fields(first, self.separator).iter().all(|field| words(field).count() <= 1);
        let is_rival = |other: &&Self| {
            let [own, its] = [&self.columns, &other.columns];
            let is_likely = if its.end <= own.start || own.end <= its.start {
                self.has_headings || other.size(first) >= self.size(first)
            } else {
                its.len() == own.len() && its != own && has_single_words
            };
            other.separator == self.separator && is_likely
        };
        let fits = |layout: &Self| layout.positions(rows, read).is_ok();
        if others.iter().filter(is_rival).any(fits) && fits(self) {
            let problem = "the position may be in either of two columns; keep only one";
            return Err(LineError::at(line, problem));
        }
        Ok(())
    }

    fn positions<T>(&self, rows: &[Line], read: Read<T>) -> Positions<T> {
        let one = |&(line, row): &Line| {
            let text = self.text(row).map_err(|misfit| LineError::at(line, misfit))?;
            read(&text).map_err(|error| LineError::at(line, error))
        };
        rows.iter().map(one).collect()
    }

    fn size(&self, row: &str) -> usize {
        self.text(row).unwrap_or_default().matches(char::is_alphanumeric).count()
    }

    /// The position in a row, if the row has this layout.
    fn text<'a>(&self, row: &'a str) -> Result<String, Misfit<'a>> {
        self.text_among(&fields(row, self.separator))
    }

    fn text_among<'a>(&self, fields: &[&'a str]) -> Result<String, Misfit<'a>> {
        let Self { separator, width, columns, has_headings } = self;
        if fields.len() != *width {
            return Err(Misfit::Width { found: fields.len(), first: *width });
        }
        // Among words that spaces part, a short one is a move or a tile, and no position.
        let takes_text = *has_headings
            && (*separator != ' ' || self.is_evident() && fields[columns.start].len() > 3);
        let mut others = fields[..columns.start].iter().chain(&fields[columns.end..]);
        if let Some(field) = others.find(|field| !takes_text && !is_number(field)) {
            return Err(Misfit::NoNumber(field));
        }
        let text = fields[columns.clone()].join(&separator.to_string());
        let goes_on =
            |end: usize| (0..end - columns.len()).any(|start| are_tiles(&fields[start..end]));
        let may_be_amount = *separator == ' '
            && !has_headings
            && (columns.end < *width || self.is_evident() || text.starts_with('('))
            && has_moves(&text);
        match text {
            _ if may_be_amount => Err(Misfit::Amount),
            text if is_one_cell(&text) => Err(Misfit::NoPosition(text)),
            _ if !self.is_evident() && (columns.end + 1..=*width).any(goes_on) => {
                Err(Misfit::NextTile)
            }
            text => Ok(text),
        }
    }
}

/// Why a row lacks a layout.
#[derive(Display)]
enum Misfit<'a> {
    #[display("this row has {found} columns, but the first has {first}")]
    Width { found: usize, first: usize },
    #[display("{_0:?} is no number, and its column has no heading")]
    NoNumber(&'a str),
    #[display("a number stands apart from its move")]
    Amount,
    #[display("{_0:?} is no position")]
    NoPosition(String),
    #[display("the next column may hold a tile; give --board, or set the position apart")]
    NextTile,
}

/// Whether a text has a word that may be a move.
fn has_moves(text: &str) -> bool {
    let is_move = |word: &str| word.contains(char::is_alphabetic) && tiles::tile(word).is_err();
    words(text).any(is_move) && !tiles::looks_spelled(text)
}

/// Whether a field is a blank or a small count, which would pass for the position of a tiny box.
fn is_one_cell(field: &str) -> bool {
    let words = Cells::parse(field).map(|cells| Vec::from_iter(cells.words())).unwrap_or_default();
    matches!(words[..], [word] if tiles::is_blank(word) || tiles::tile(word).is_ok_and(|tile| tile.0 < 1000))
}

/// Whether some fields hold the numbers from 0 or from 1, each once, but for at most one of them.
fn are_tiles(fields: &[&str]) -> bool {
    let words = fields.iter().flat_map(|field| field.split([' ', ',', ';', '\t', '/']));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    let tiles = words.iter().map(|word| word.parse().ok()).collect::<Option<BTreeSet<usize>>>();
    tiles.is_some_and(|tiles| tiles.len() == words.len() && tiles.last() <= Some(&words.len()))
}

/// Whether a field is empty, or a number such as `7`, `1.5e3` or `276,361,933`.
fn is_number(field: &str) -> bool {
    let field = field.trim_matches('"');
    let has_thousands = || field.split(',').skip(1).all(|group| group.len() == 3);
    field.is_empty()
        || !field.starts_with(char::is_alphabetic)
            && has_thousands()
            && field.replace(',', "").parse::<f64>().is_ok_and(f64::is_finite)
}

/// The fields of a line. A separator in quotes or brackets parts nothing.
fn fields(line: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let parts = |mark: char| {
        match mark {
            '"' => is_quoted = !is_quoted,
            '[' | '(' | '{' => depth += 1,
            ']' | ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        mark == separator && depth == 0 && !is_quoted
    };
    let all = content(line).split(parts).map(str::trim);
    all.filter(|field| separator != ' ' || !field.is_empty()).collect()
}
