//! A table for a spreadsheet.

use super::text::printable;
use crate::evidence::verify::TermReport;
use crate::run::Record;

/// A row for each term, with whether it was known, from whom, and what confirms it.
pub fn write(record: &Record, verdicts: &[TermReport]) -> String {
    let (name, known) = (as_text(&record.sequence_name()), record.all_known());
    let mut table = csv::Writer::from_writer(Vec::new());
    let mut add = |row: [&str; 6]| table.write_record(row).expect("a vector takes any bytes");
    add(["sequence", "n", "count", "standing", "credit", "verdict"]);
    for (n, term) in (record.first()..).zip(verdicts) {
        let credit = as_text(known.source(n).map_or("", |source| &source.credit));
        let (status, verdict) = (term.status.to_string(), as_text(&term.verdict()));
        add([&name, &n.to_string(), &term.count.to_string(), &status, &credit, &verdict]);
    }
    String::from_utf8_lossy(&table.into_inner().expect("a vector takes any bytes")).into_owned()
}

/// A field that a spreadsheet never runs as a formula, even one that splits rows at semicolons.
fn as_text(text: &str) -> String {
    let guarded = |piece: &str| match piece.trim_start_matches([' ', '"']).chars().next() {
        Some('=' | '+' | '-' | '@') => format!("'{piece}"),
        _ => piece.to_owned(),
    };
    printable(text).split(';').map(guarded).collect::<Vec<_>>().join(";")
}
