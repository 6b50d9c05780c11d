//! Users' text in an export.

/// The text with a space for each character that would break a line, or that XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || "\u{fffe}\u{ffff}".contains(letter), " ")
}

/// The text as one line of Markdown with no code, link, emphasis or HTML.
pub fn as_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        escaped.extend("\\`*_[]<>&#|~!$@".contains(letter).then_some('\\'));
        escaped.push(letter);
    }
    // GitHub's Markdown makes links of bare addresses.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// The text as one line of HTML with no tags.
pub fn as_html(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
