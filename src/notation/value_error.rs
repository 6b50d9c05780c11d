//! A value that makes no sense, and hints at what was meant.

/// The text of a flag or of a config value that makes no sense.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{:?} is not {expected}", excerpt(value))]
pub struct ValueError {
    /// The text given.
    pub value: String,
    /// What the text should have been, with an example or the nearest valid value.
    pub expected: String,
}

impl ValueError {
    pub(crate) fn new(value: &str, expected: impl Into<String>) -> Self {
        Self { value: value.to_owned(), expected: expected.into() }
    }
}

/// The start of a text that may be too long to quote.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// A question that offers the valid word nearest to `word`.
pub fn did_you_mean(word: &str, valid: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let word = excerpt(word).to_lowercase();
    let distance = |valid: &str| strsim::damerau_levenshtein(&word, &valid.to_lowercase());
    let nearest = valid.into_iter().min_by_key(|valid| distance(valid.as_ref()));
    nearest.map(|valid| format!("did you mean {:?}?", valid.as_ref())).unwrap_or_default()
}
