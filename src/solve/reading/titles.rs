//! Which lines above the positions of a file may be passed over.

use super::file::Line;
use super::tiles;
use crate::notation::grid::content;
use crate::solve::Rules;

/// The words of a line, whatever separates them. These words only classify lines.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_mark = |mark: char| mark.is_whitespace() || ",;|/[](){}\"".contains(mark);
    content(line).split(is_mark).filter(|word| !word.is_empty())
}

pub fn has_words(line: &Line) -> bool {
    !line.1.trim_start().starts_with("//") && words(line.1).next().is_some()
}

/// Whether a line is the heading `,0,1,2,3` that pandas puts above numbered rows, such as the `last`.
pub fn numbers_columns(line: &str, last: &str) -> bool {
    [',', ';', '\t'].into_iter().any(|separator| {
        let columns = (0..last.matches(separator).count()).map(|it| format!("{separator}{it}"));
        !last.starts_with(separator) && content(line) == String::from_iter(columns)
    })
}

/// Whether a line cannot be data like the `last`, even with a typo, and so is a title or a row
/// of headings.
pub fn is_title(line: &str, last: &str, rules: Option<&Rules>) -> bool {
    let (line, last, all) = (content(line), content(last), Vec::from_iter(words(line)));
    let is_numeric =
        2 * words(last).filter(|word| tiles::tile(word).is_ok()).count() > words(last).count();
    let is_named =
        |word: &str| tiles::tile(word).is_err() && rules.is_some_and(|it| it.has_name(word));
    // Above numbers, single letters are no tiles and no moves.
    let is_short = |word: &str| {
        !is_numeric
            && word.trim_matches(|it: char| it.is_ascii_digit() || "w'".contains(it)).len() <= 1
    };
    let is_tile = |word: &str| word.parse::<f64>().is_ok() || tiles::is_blank(word);
    let tiles = all.iter().filter(|word| is_tile(word) || is_short(word));
    let is_like_last = !is_numeric
        && line.len().abs_diff(last.len()) <= 1
        && 4 * line.matches(|it| last.contains(it)).count() >= 3 * line.len();
    let is_data = all.iter().any(|word| is_named(word) || tiles::looks_spelled(word))
        || line.contains('#')
        || 2 * tiles.count() > all.len()
        || is_like_last
        // A program's words come before the tiles: `array([[1, 2],` or `start = [`.
        || line.matches(['[', '(', '{']).count() > line.matches([']', ')', '}']).count();
    line.to_lowercase().starts_with("sep=") || !is_data
}
