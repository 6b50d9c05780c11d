//! A Data line, such as `1, 3, 9, 30, ...`, on one line or several.

use winnow::ascii::{digit1, space0};
use winnow::combinator::{alt, cut_err, delimited, not, opt, peek, preceded, repeat};
use winnow::token::{one_of, rest, take_while};
use winnow::{ModalResult, Parser};

use super::{SEPARATORS, check_order, pair};
use crate::config::lines::{Line, Problem};
use crate::notation::syntax::expecting;

const COUNT: &str = "a count: a whole number from 0 to 2^64 - 1";

/// The terms on one line.
pub struct Stretch {
    pub terms: Vec<u64>,
    /// Whether the links of an entry's page follow, and so the rest of that page.
    has_links: bool,
}

/// A spreadsheet saves a b-file with commas too, but two numbers to a line.
pub fn is_meant_in(lines: &[Line], offset: i64) -> bool {
    let Some(first) = lines.first().filter(|line| line.text.contains(',')) else { return false };
    let is_alone = lines.len() == 1;
    match pair(first.text) {
        Some(n) => n != offset && (is_alone || first.text.ends_with(',')),
        None => is_alone || first.text.trim_matches(SEPARATORS).contains(SEPARATORS),
    }
}

/// The terms in `lines`, which follow the lines of the `title`.
pub fn terms(offset: i64, title: &[Line], lines: &[Line]) -> Result<Vec<u64>, Problem> {
    let ends_in_term = |text: &str| text.ends_with(|last: char| last.is_ascii_digit());
    if let Some(line) =
        title.last().filter(|it| it.text.strip_suffix(',').is_some_and(ends_in_term))
    {
        // The terms begin on this line, so it is no title, and its first word is refused.
        stretch_in(*line)?;
    }
    let (mut terms, mut unjoined) = (Vec::new(), None);
    for (index, line) in lines.iter().enumerate() {
        let stretch = stretch_in(*line)?;
        terms.extend(stretch.terms);
        if stretch.has_links {
            check_offset_on_page(offset, &lines[index + 1..])?;
            break;
        } else if let Some(next) = lines.get(index + 1).filter(|it| !it.text.starts_with("(list")) {
            let is_joined =
                line.text.trim_end_matches('"').ends_with(',') || next.text.starts_with(',');
            unjoined = unjoined.or((!is_joined).then_some(line));
        }
    }
    // Rows with no comma between them are likelier some other table, unless they run as layers do.
    match unjoined.filter(|_| !rises_then_falls(&terms)) {
        Some(line) => Err(line.problem(
            "is this a Data line, or a table with no column of depths from 0 or 1 up? End each line \
             of a Data line with a comma",
        )),
        None => Ok(terms),
    }
}

fn rises_then_falls(terms: &[u64]) -> bool {
    terms.windows(2).skip_while(|two| two[0] <= two[1]).all(|two| two[0] >= two[1])
}

fn check_offset_on_page(offset: i64, page: &[Line]) -> Result<(), Problem> {
    let words =
        page.iter().flat_map(|line| line.text.split([' ', '\t', ',']).map(move |it| (line, it)));
    let mut after = words.filter(|it| !it.1.is_empty()).skip_while(|it| it.1 != "OFFSET");
    let stated = after.nth(1).and_then(|(line, word)| Some((line, word.parse().ok()?)));
    let Some((line, first)) = stated else { return Ok(()) };
    check_order("entry", first, offset, offset).map_err(|it| line.problem(it))
}

pub fn stretch_in(line: Line) -> Result<Stretch, Problem> {
    line.parse(stretch, "a comma and a count, as in the Data line \"1, 3, 9\"").map_err(|problem| {
        match keyed_list.parse_peek(line.text) {
            Ok(_) => line.problem(
                "a row with a key and then a list of counts in one cell is no known form: keep only \
                 the list, which is a Data line",
            ),
            Err(_) => problem,
        }
    })
}

/// The start of a row such as `6,"[1, 3, 6]"`.
fn keyed_list(input: &mut &str) -> ModalResult<()> {
    let key = (take_while(1.., |it| it != '['), '[');
    alt((key.void(), (digit1, ',', space0, '"', digit1, ',').void())).parse_next(input)
}

fn stretch(input: &mut &str) -> ModalResult<Stretch> {
    // A spreadsheet quotes each term, or the whole line as one cell, and pads rows with empty cells.
    let padding = || take_while(0.., [' ', '\t', ',', ';']);
    let is_one_cell =
        preceded(padding(), opt((not(quoted_count), '"'))).parse_next(input)?.is_some();
    let terms = opt(preceded((opt('['), space0), counts)).parse_next(input)?.unwrap_or_default();
    let dots = take_while(0.., ['.', '…']);
    (padding(), dots, space0, opt(']'), opt('.'), space0).parse_next(input)?;
    let has_links = opt(('(', space0, alt(("list", "graph")), rest)).parse_next(input)?.is_some();
    if is_one_cell && !has_links {
        '"'.context(expecting(COUNT)).parse_next(input)?;
    }
    padding().parse_next(input)?;
    Ok(Stretch { terms, has_links })
}

fn counts(input: &mut &str) -> ModalResult<Vec<u64>> {
    let first = count.parse_next(input)?;
    // After a comma the line may end, but a word or an empty cell must not stand for a term.
    let word = one_of(|it: char| it.is_alphanumeric() || it == '#');
    let end = (take_while(0.., [' ', '\t', ',', ';']), not(word));
    let comma = (space0, ',', space0, alt((peek(quoted_count).void(), not(end))));
    let next = preceded(comma, cut_err(count.context(expecting(COUNT))));
    let later: Vec<u64> = repeat(0.., next).parse_next(input)?;
    Ok([first].into_iter().chain(later).collect())
}

fn count(input: &mut &str) -> ModalResult<u64> {
    alt((digit1.parse_to(), quoted_count)).parse_next(input)
}

fn quoted_count(input: &mut &str) -> ModalResult<u64> {
    delimited(('"', space0), digit1.parse_to(), (space0, '"')).parse_next(input)
}
