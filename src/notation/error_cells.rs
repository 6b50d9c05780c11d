//! What a spreadsheet shows for a failed formula. Such a cell must not pass for a comment.

use winnow::combinator::{alt, eof, not, peek};
use winnow::token::{one_of, take_while};
use winnow::{ModalResult, Parser};

/// The English error cells, which count as errors whatever follows them.
const IN_ENGLISH: [&str; 7] = ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];

/// Whether `text` starts with an error cell.
pub fn starts_with_error(text: &str) -> bool {
    error_cell.parse_peek(text).is_ok()
}

/// An error cell, in any language.
pub fn error_cell<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    let name = take_while(2.., |it: char| it.is_uppercase() || "/0¡¿_".contains(it));
    let missing = alt(("N/A", "N/D", "N/B", "NV"));
    let end = alt((eof.void(), one_of([',', ';', '\t', ' ', '"', '|']).void()));
    let failed = (alt(((name, one_of(['!', '?'])).void(), missing.void())), peek(end));
    // A number that is too wide for its column. With no cell after it, this is a comment's rule.
    let hidden = (take_while(1..=255, '#'), one_of([',', ';']), not(eof), not(one_of([',', ';'])));
    alt((alt(IN_ENGLISH), ('#', alt((failed.void(), hidden.void()))).take())).parse_next(input)
}
