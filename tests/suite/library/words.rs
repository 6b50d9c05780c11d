//! Inputs with a word too many.

/// `text` with `word` put in at each space, and at the start and the end of each line.
pub fn with_a_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = String> + 'a {
    let gaps = text.match_indices([' ', '\t', '\n']).flat_map(|(at, _)| [at, at + 1]);
    let places = [0, text.len()].into_iter().chain(gaps);
    places.map(move |at| format!("{} {word} {}", &text[..at], &text[at..]))
}
