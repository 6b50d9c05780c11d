//! The cells of a position, in rows and layers, whatever the cells hold.
//!
//! ```text
//! position = [ name "=" ] items
//! items    = { word | mark | list | call }
//! list     = "[" items "]"                         or ( ), { }, " ", ' '
//! call     = name "(" items { name "=" value } ")"         np.array([1, 0], dtype=int8)
//! mark     = "," | ";" | "|" | tab | "/" | end of line
//! ```
//!
//! Comments, the borders of a table and the fences of a block of code are no items.

use winnow::ascii::{space0, till_line_ending};
use winnow::combinator::{
    alt, cut_err, delimited, eof, not, opt, peek, preceded, repeat, terminated,
};
use winnow::token::{one_of, take_till, take_while};
use winnow::{ModalResult, Parser};

use super::error_cells::{error_cell, starts_with_error};
use super::syntax::{SyntaxError, check_nesting, expecting, parse_all};

const SEPARATORS: [char; 4] = [',', ';', '|', '\t'];

/// The cells of a position. An empty cell of a CSV is an empty word.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cells<'a> {
    pub rows: Vec<Vec<&'a str>>,
    /// How many rows each layer has, or nothing if the layers lie in layers themselves.
    pub layers: Vec<usize>,
    /// How many rows lie between one empty line and the next.
    pub paragraphs: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Item<'a> {
    Word(&'a str),
    /// A separator, a slash or the end of a line.
    Mark(char),
    List(Vec<Item<'a>>),
}

impl<'a> Item<'a> {
    fn word(&self) -> Option<&'a str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }
}

impl<'a> Cells<'a> {
    /// The cells in all of `text`.
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        let position =
            preceded((skipped_lines, opt(assignment)), |input: &mut &'a str| items(input, 0));
        let items = parse_all(text, position, "a tile")?;
        Self::of_items(&items).map_err(|word| SyntaxError {
            line: 1 + text.lines().position(|line| line.contains(word)).unwrap_or(0),
            word: word.to_owned(),
            expected: "only rows in brackets here".into(),
        })
    }

    /// The words of all cells that are not empty.
    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.rows.iter().flatten().copied().filter(|word| !word.is_empty())
    }

    /// The error is a word that stands beside rows in brackets, and does not number the position.
    fn of_items(items: &[Item<'a>]) -> Result<Self, &'a str> {
        let Some(first) = items.iter().position(|item| matches!(item, Item::List(_))) else {
            return Ok(Self::of_words(items));
        };
        let (mut parts, mut numbers) = (Vec::new(), 0);
        for (at, item) in items.iter().enumerate() {
            match item {
                Item::List(inner) => parts.push(Self::of_items(inner)?),
                Item::Word(word) if at < first && numbers < 2 && is_serial(word) => numbers += 1,
                Item::Word(word) => return Err(word),
                Item::Mark(_) => {}
            }
        }
        if let [only] = &mut parts[..] {
            return Ok(std::mem::take(only));
        }
        let layers = match parts.iter().all(|part| part.rows.len() == 1) {
            true => vec![parts.len()],
            false if parts.iter().any(|part| part.layers.len() != 1) => Vec::new(),
            false => parts.iter().map(|part| part.rows.len()).collect(),
        };
        let rows = parts.into_iter().flat_map(|part| part.rows).collect();
        Ok(Self { rows, layers, paragraphs: Vec::new() })
    }

    fn of_words(items: &[Item<'a>]) -> Self {
        // `;` and `|` part the rows in `1 2; 3 0`, but the cells in `1;2;3;0`.
        // The position's number may come first.
        let is_word = |item: &Item| item.word().is_some();
        let stretches = items.split(|item| matches!(item, Item::Mark(';' | '|' | '/' | '\n')));
        let has_plain_gap =
            stretches.skip(1).any(|stretch| stretch.iter().filter(|it| is_word(it)).count() > 1);
        let ends_row = |item: &Item| match item {
            Item::Mark(mark) => "/\n".contains(*mark) || has_plain_gap && ";|".contains(*mark),
            _ => false,
        };
        let (mut cells, mut ends) = (Self::default(), String::new());
        for stretch in items.split_inclusive(ends_row) {
            let (row, end) =
                stretch.split_at(stretch.len() - usize::from(stretch.last().is_some_and(ends_row)));
            if row.iter().any(is_word) {
                for (counts, mark) in [(&mut cells.layers, '/'), (&mut cells.paragraphs, '\n')] {
                    match counts.last_mut().filter(|_| ends.matches(mark).count() < 2) {
                        Some(count) => *count += 1,
                        None => counts.push(1),
                    }
                }
                cells.rows.push(cells_of(row));
                ends.clear();
            }
            if let [Item::Mark(mark)] = end {
                ends.push(*mark);
            }
        }
        cells.drop_padding();
        cells
    }

    /// Drops the empty cells that all rows start or end with, as those of a table do.
    fn drop_padding(&mut self) {
        let padding =
            |row: &mut dyn Iterator<Item = &&str>| row.take_while(|word| word.is_empty()).count();
        let before = self.rows.iter().map(|row| padding(&mut row.iter())).min();
        let after = self.rows.iter().map(|row| padding(&mut row.iter().rev())).min().unwrap_or(0);
        // In a lone row, an empty first cell may be the blank.
        let before = before.filter(|_| self.rows.len() > 1).unwrap_or(0);
        for row in &mut self.rows {
            row.truncate(row.len() - after);
            row.drain(..before);
        }
    }
}

/// The words between the separators of a row.
fn cells_of<'a>(row: &[Item<'a>]) -> Vec<&'a str> {
    let cell = |stretch: &[Item<'a>]| match stretch {
        [] => vec![""],
        _ => stretch.iter().filter_map(Item::word).collect(),
    };
    row.split(|item| matches!(item, Item::Mark(_))).flat_map(cell).collect()
}

/// Whether a word may number a position: `7`, `7.` or `7:`.
pub fn is_serial(word: &str) -> bool {
    word.strip_suffix(['.', ':']).unwrap_or(word).parse::<u64>().is_ok()
}

/// A line without its comment; nothing if the line is a border or a fence.
pub fn content(line: &str) -> &str {
    let is_comment = |&at: &usize| !starts_with_error(&line[at..]);
    let end = line.match_indices('#').map(|(at, _)| at).find(is_comment);
    let line = line[..end.unwrap_or(line.len())].trim_matches([' ', '\r']);
    let is_border = line.len() > 2 && line.chars().all(|mark| "+-=|: ".contains(mark));
    if is_border || line.starts_with("```") { "" } else { line }
}

fn items<'a>(input: &mut &'a str, depth: usize) -> ModalResult<Vec<Item<'a>>> {
    check_nesting(input, depth)?;
    let inner = move |input: &mut &'a str| items(input, depth + 1);
    let list = |open: char, close: char, what| {
        delimited(open, cut_err(inner), cut_err(close.context(expecting(what))))
    };
    let spaces = take_while(0.., char::is_whitespace);
    let setting = (assignment, take_till(1.., [',', ')', '\n']), opt(','), spaces);
    let settings = repeat::<_, _, (), _, _>(0.., setting);
    let end_of_call = cut_err((settings, ')'.context(expecting("a tile, or )"))));
    let call = delimited((name, '('), cut_err(inner), end_of_call);
    let item = alt((
        list('[', ']', "a tile, or ]").map(Item::List),
        list('(', ')', "a tile, or )").map(Item::List),
        list('{', '}', "a tile, or }").map(Item::List),
        call.map(Item::List),
        |input: &mut &'a str| quoted(input, depth),
        ('\n', skipped_lines).value(Item::Mark('\n')),
        one_of((SEPARATORS, '/')).map(Item::Mark),
        preceded(not(assignment), word).map(Item::Word),
    ));
    preceded(gap, repeat(0.., terminated(item, gap))).parse_next(input)
}

/// A word, an empty cell or a list in quotes.
fn quoted<'a>(input: &mut &'a str, depth: usize) -> ModalResult<Item<'a>> {
    let mark = one_of(['"', '\'']).parse_next(input)?;
    let all = |text: &'a str| (|input: &mut &'a str| items(input, depth + 1)).parse(text).ok();
    let inside = terminated(take_till(0.., mark).verify_map(all), mark);
    let mut items =
        cut_err(inside.context(expecting("tiles, and a closing quote"))).parse_next(input)?;
    Ok(match &items[..] {
        [] => Item::Word(""),
        [_] => items.remove(0),
        _ => Item::List(items),
    })
}

fn word<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let plain =
        take_till(1.., |mark: char| mark.is_whitespace() || ",;|/[](){}\"'#".contains(mark));
    alt((plain, error_cell)).parse_next(input)
}

/// The name of a function or a variable. A single letter is a tile.
fn name<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let rest = take_while(1.., |letter: char| letter.is_alphanumeric() || "_.".contains(letter));
    (one_of(char::is_alphabetic), rest).take().parse_next(input)
}

fn assignment(input: &mut &str) -> ModalResult<()> {
    let variable = alt((name.void(), one_of(char::is_alphabetic).void()));
    (space0, variable, space0, '=', space0).void().parse_next(input)
}

/// Any spaces, and a comment. A tab is a separator.
fn gap(input: &mut &str) -> ModalResult<()> {
    let spaces = take_while(0.., |mark: char| mark.is_whitespace() && !"\t\n".contains(mark));
    (spaces, opt((not(error_cell), '#', till_line_ending))).void().parse_next(input)
}

/// The lines that have only a comment, a border or a fence. They do not count as empty lines.
fn skipped_lines(input: &mut &str) -> ModalResult<()> {
    let is_skipped = |line: &str| !line.trim().is_empty() && content(line).is_empty();
    let line = (take_till(1.., '\n').verify(is_skipped), alt(("\n", peek(eof))));
    repeat(0.., line.void()).parse_next(input)
}
