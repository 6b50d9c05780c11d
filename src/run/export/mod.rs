//! A run's terms, in the forms that the OEIS and other programs take.
//!
//! A b-file comes from [`bfile::write`](crate::config::bfile::write), and the run record from
//! [`Record::to_json`]. All of it is facts: the OEIS wants its prose from a person.

mod plot;

pub use plot::svg;

use super::{Record, puzzle_name};
use crate::config::Known;

/// The most characters that the OEIS wants in a Data line.
pub const DATA_LINE_LIMIT: usize = 260;

/// The terms, parted by commas and spaces.
pub fn data_line(terms: &[u64]) -> String {
    terms.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")
}

/// How many of the terms a Data line has room for.
pub fn terms_within_limit(terms: &[u64]) -> usize {
    (1..=terms.len()).take_while(|&n| data_line(&terms[..n]).len() <= DATA_LINE_LIMIT).count()
}

/// A row for each term, with whether it was known and from whom.
pub fn csv(record: &Record, known: &Known) -> String {
    let name = csv_text(&sequence_name(record));
    let mut table = "sequence,n,count,standing,credit\n".to_owned();
    for (n, count) in record.terms().into_iter().enumerate() {
        let credit = csv_text(known.source(n).map_or("", |source| &source.credit));
        table += &format!("{name},{n},{count},{},{credit}\n", known.standing(n));
    }
    table
}

fn sequence_name(record: &Record) -> String {
    record.sequence.map_or_else(|| puzzle_name(&record.config.puzzle), String::from)
}

/// A field that a spreadsheet shows as text, and never runs as a formula.
fn csv_text(text: &str) -> String {
    let text = printable(text);
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if text.contains([',', ';', '"']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

/// The text with a space for each character that would break a line, or that XML forbids.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter), " ")
}
