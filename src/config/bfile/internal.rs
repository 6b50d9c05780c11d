//! An OEIS entry's internal format, in which each line has a tag such as `%S`.

use winnow::ascii::{dec_int, digit1, space0};
use winnow::combinator::{opt, preceded, terminated};
use winnow::token::{one_of, rest};
use winnow::{ModalResult, Parser};

use super::{check_order, data_line};
use crate::config::lines::{Line, Problem};
use crate::notation::excerpt;
use crate::notation::syntax::expecting;

/// The tags of the lines that hold terms, in their order.
const TERM_TAGS: [char; 3] = ['S', 'T', 'U'];

pub fn is_meant_in(lines: &[Line]) -> bool {
    lines.iter().any(|line| line.text.starts_with("%S"))
}

pub fn terms(offset: i64, lines: &[Line]) -> Result<Vec<u64>, Problem> {
    let (mut terms, mut next_tags, mut follows_terms) = (Vec::new(), TERM_TAGS.iter(), false);
    for &line in lines {
        let Ok((tag, text)) = tagged.parse(line.text) else {
            // Other lines with no tag are a title, a footer, or prose that was wrapped.
            if follows_terms || ["%T ", "%U ", "%O "].iter().any(|tag| line.text.contains(tag)) {
                let word = excerpt(line.text);
                return Err(line.problem(format!("expected a tag such as %T, but found {word:?}")));
            }
            continue;
        };
        follows_terms = TERM_TAGS.contains(&tag);
        if tag == 'O' {
            let first = Line { text, ..line }.parse(offsets, "an offset, such as 0,2")?;
            check_order("entry", first, offset, offset).map_err(|it| line.problem(it))?;
        } else if tag == 'S' && next_tags.len() < TERM_TAGS.len() {
            return Err(line.problem("a second entry starts here; keep only one"));
        } else if follows_terms && next_tags.next() != Some(&tag) {
            return Err(line.problem(format!("%{tag} is out of order: %S, %T and %U come in turn")));
        } else if follows_terms {
            terms.extend(data_line::stretch_in(Line { text, ..line })?.terms);
        }
    }
    if terms.is_empty() { Err(Problem::of_file("the entry has no terms")) } else { Ok(terms) }
}

/// A line's tag, and what follows the A-number.
fn tagged<'a>(input: &mut &'a str) -> ModalResult<(char, &'a str)> {
    let tag = preceded('%', one_of(|it: char| it.is_ascii_alphabetic()));
    (terminated(tag, (space0, opt(('A', digit1, space0)))), rest).parse_next(input)
}

/// The first n, and then the place of the first term above 1.
fn offsets(input: &mut &str) -> ModalResult<i64> {
    let first = dec_int.context(expecting("an offset, such as 0,2"));
    terminated(first, opt((space0, ',', space0, digit1))).parse_next(input)
}
