//! The moves of a sliding puzzle: `5 8`, `[5, 8]`, `0.1>0.2`, or letters in runs such as `R2U2L`.

use winnow::ascii::{multispace1, till_line_ending};
use winnow::combinator::{alt, cut_err, delimited, opt, preceded, repeat, terminated};
use winnow::token::{one_of, take_till, take_while};
use winnow::{ModalResult, Parser};

use super::syntax::{SyntaxError, expecting, parse_all};

/// The lists of moves that `text` may mean, likeliest first. The text may open with the number of
/// moves. A run such as `R2` is one move of two tiles, or two moves.
pub fn readings(text: &str) -> Result<Vec<Vec<String>>, SyntaxError> {
    let list = delimited('[', words, (cut_err(']'.context(expecting("a move, or ]"))), gap));
    let (mut words, listed) = parse_all(text, (words, opt(list)), "a move")?;
    words.extend(listed.unwrap_or_default());
    let length = words.first().and_then(|first| first.parse::<usize>().ok());
    let after_length = &words[usize::from(length.is_some())..];
    let mut readings = Vec::new();
    if length == Some(after_length.len()) {
        readings.push(after_length.iter().map(ToString::to_string).collect());
    }
    readings.push(words.iter().map(ToString::to_string).collect());
    let runs: Option<Vec<_>> = after_length.iter().map(|word| runs.parse(word).ok()).collect();
    if let Some(runs) = runs {
        let runs = runs.concat();
        let whole = |&(letter, tiles): &(char, usize)| match tiles {
            1 => letter.to_string(),
            _ => format!("{letter}{tiles}"),
        };
        let singly = runs.iter().flat_map(|&(letter, tiles)| vec![letter.to_string(); tiles]);
        let both = [Vec::from_iter(runs.iter().map(whole)), singly.collect()];
        if both.iter().any(|moves| length.is_none_or(|length| length == moves.len())) {
            readings.extend(both);
        }
    }
    Ok(readings)
}

fn words<'a>(input: &mut &'a str) -> ModalResult<Vec<&'a str>> {
    let word = take_till(1.., |mark: char| mark.is_whitespace() || ",;[]#".contains(mark));
    preceded(gap, repeat(0.., terminated(word, gap))).parse_next(input)
}

/// Each letter of a word, with how many tiles go that way.
fn runs(input: &mut &str) -> ModalResult<Vec<(char, usize)>> {
    let letter = one_of(b"UDLRudlr").map(|letter: char| letter.to_ascii_uppercase());
    let tiles = opt(take_while(1..=3, '0'..='9').parse_to::<usize>().verify(|&tiles| tiles > 0));
    repeat(1.., (letter, tiles.map(|tiles| tiles.unwrap_or(1)))).parse_next(input)
}

/// Any spaces, separators and comments.
fn gap(input: &mut &str) -> ModalResult<()> {
    let comment = ('#', till_line_ending).void();
    repeat(0.., alt((multispace1.void(), one_of([',', ';']).void(), comment))).parse_next(input)
}
