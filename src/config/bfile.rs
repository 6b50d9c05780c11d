//! The OEIS's b-files: a line `n a(n)` for each term.

use std::cmp::Ordering;
use std::path::Path;

use super::error::excerpt;
use super::{ConfigError, read_text};

/// The terms of a b-file of layer counts, which starts at n = 0.
pub fn read(path: &Path) -> Result<Vec<u64>, ConfigError> {
    parse(&read_text(path)?, path)
}

/// Like [`read`], for the text of the file at `path`. Comments and blank lines are passed over.
pub fn parse(text: &str, path: &Path) -> Result<Vec<u64>, ConfigError> {
    parse_from(0, text, path)
}

/// Like [`parse`], for a sequence whose first n is `offset`.
pub fn parse_from(offset: i64, text: &str, path: &Path) -> Result<Vec<u64>, ConfigError> {
    let mut terms = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let data = line.split('#').next().unwrap_or_default().trim();
        if !data.is_empty() {
            let term = parse_line(data, offset, offset + terms.len() as i64);
            terms.push(term.map_err(|problem| ConfigError::invalid(path, Some(number), problem))?);
        }
    }
    if terms.is_empty() {
        return Err(ConfigError::invalid(path, None, "the b-file has no terms"));
    }
    Ok(terms)
}

fn parse_line(data: &str, offset: i64, expected: i64) -> Result<u64, String> {
    let unreadable = || format!("{:?} is not a line of a b-file, such as \"3 30\"", excerpt(data));
    let [n, term] = data.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(unreadable());
    };
    let n: i64 = n.parse().map_err(|_| unreadable())?;
    match n.cmp(&expected) {
        Ordering::Equal => term.parse().map_err(|_| {
            format!("{:?} is not a count: a whole number from 0 to 2^64 - 1", excerpt(term))
        }),
        _ if expected == offset => {
            Err(format!("wrong offset: the b-file starts at n = {n}, not at n = {offset}"))
        }
        Ordering::Greater => Err(format!("a gap: n = {expected} is missing before n = {n}")),
        Ordering::Less => Err(format!("n = {n} is repeated or out of order; {expected} is next")),
    }
}

/// A strict b-file of `terms`, from n = 0: ASCII, one space, LF.
pub fn write(terms: &[u64]) -> String {
    terms.iter().enumerate().map(|(n, term)| format!("{n} {term}\n")).collect()
}
