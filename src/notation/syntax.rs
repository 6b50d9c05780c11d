//! Running a grammar over a whole text, and saying where it fails.

use winnow::combinator::{cut_err, eof, fail};
use winnow::error::{ContextError, ErrMode, StrContext, StrContextValue};
use winnow::{ModalParser, ModalResult, Parser};

/// The deepest that brackets may lie within each other, since each takes some of the stack.
const MAX_NESTING: usize = 32;

/// What every grammar fails with.
pub type Failure = ErrMode<ContextError>;

/// The place where a text leaves its grammar.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}, but found {}", if word.is_empty() { "the end".into() } else { format!("{word:?}") })]
pub struct SyntaxError {
    /// The line, from 1.
    pub line: usize,
    /// The word at fault, or nothing at the end of the text.
    pub word: String,
    /// What the grammar allows in that place.
    pub expected: String,
}

/// The context that tells an error what a parser reads.
pub fn expecting(what: &'static str) -> StrContext {
    StrContext::Expected(StrContextValue::Description(what))
}

/// Refuses what lies within more brackets than [`MAX_NESTING`].
pub fn check_nesting(input: &mut &str, depth: usize) -> ModalResult<()> {
    if depth <= MAX_NESTING {
        return Ok(());
    }
    cut_err(fail.context(expecting("fewer brackets within brackets"))).parse_next(input)
}

/// What `grammar` makes of all of `text`. Anything left over is refused, for not being `more`.
pub fn parse_all<'a, T>(
    text: &'a str,
    grammar: impl ModalParser<&'a str, T, ContextError>,
    more: &'static str,
) -> Result<T, SyntaxError> {
    let whole = (grammar, eof.context(expecting(more))).parse(text);
    whole.map(|(value, _)| value).map_err(|error| {
        let (before, rest) = text.split_at(error.offset());
        // The innermost context says most.
        let expected = error.inner().context().find_map(|context| match context {
            StrContext::Expected(what) => Some(what.to_string()),
            _ => None,
        });
        let word = rest.split_whitespace().next().unwrap_or_default();
        let skipped = &rest[..rest.find(word).unwrap_or(0)];
        let line = 1 + before.matches('\n').count() + skipped.matches('\n').count();
        let expected = expected.unwrap_or_else(|| more.into());
        SyntaxError { line, word: word.chars().take(60).collect(), expected }
    })
}
