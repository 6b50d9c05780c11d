//! The Data line of an OEIS entry.

/// The most characters that the OEIS wants in the line.
pub const LIMIT: usize = 260;

/// The terms, separated by commas and spaces.
pub fn write(terms: &[u64]) -> String {
    terms.iter().map(u64::to_string).collect::<Vec<_>>().join(", ")
}

/// How many of the terms the line has room for.
pub fn terms_within_limit(terms: &[u64]) -> usize {
    (1..=terms.len()).take_while(|&n| write(&terms[..n]).len() <= LIMIT).count()
}
