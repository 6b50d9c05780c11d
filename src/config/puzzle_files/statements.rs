//! The grammar of twsearch's and ksolve's files.
//!
//! ```text
//! file      = { statement }
//! statement = line                          a command and its words
//!           | line { line } "End"           a block, if the command opens one
//! line      = { word } [ "#" comment ]      spaces, commas, semicolons and quotes part the words
//! ```

use std::cell::Cell;

use winnow::combinator::{alt, eof, not, opt, preceded, repeat, terminated};
use winnow::token::{take_till, take_while};
use winnow::{ModalResult, Parser};

use super::{MAX_WORDS, Problem, check_length, past_limit};
use crate::notation::syntax::parse_all;

/// The most words of a block. A block with all pieces and their orientations has far fewer.
const MAX_BLOCK_WORDS: usize = 2 * MAX_WORDS;

/// A line that has at least one word.
pub struct Line<'a> {
    pub number: usize,
    pub words: Vec<&'a str>,
}

pub struct Statement<'a> {
    pub head: Line<'a>,
    /// The lines of the statement's block, without the `End`.
    pub body: Vec<Line<'a>>,
    /// Whether the file ends within the block.
    pub is_cut_off: bool,
}

/// Hands each statement of `text` to `take`, and stops at the first problem.
pub fn read<'a>(
    text: &'a str,
    opens_block: impl Fn(&str) -> bool,
    mut take: impl FnMut(Statement<'a>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let (lines, mut first_problem) = (Cell::new(0), None);
    let statement = |input: &mut &'a str| {
        let head = line(input, &lines)?;
        let is_block = opens_block(head.words[0]);
        let (mut body, mut words, mut is_cut_off) = (Vec::new(), 0, is_block);
        while is_cut_off && words <= MAX_BLOCK_WORDS {
            let Some(next) = opt(|input: &mut &'a str| line(input, &lines)).parse_next(input)?
            else {
                break;
            };
            words += next.words.len();
            is_cut_off = !matches!(next.words[..], [end] if end.eq_ignore_ascii_case("End"));
            body.extend(is_cut_off.then_some(next));
        }
        Ok(Statement { head, body, is_cut_off })
    };
    let taken = statement.verify_map(|statement: Statement<'a>| {
        let sizes = [&statement.head].into_iter().chain(&statement.body).try_for_each(check_size);
        sizes.and_then(|()| take(statement)).map_err(|problem| first_problem = Some(problem)).ok()
    });
    let blank_lines = repeat::<_, _, (), _, _>(0.., blank_line);
    let all = parse_all(text, (repeat::<_, _, (), _, _>(0.., taken), blank_lines), "a command");
    first_problem.map_or(all.map(drop).map_err(Problem::from), Err)
}

/// The next line with a word. `lines` counts the lines read.
fn line<'a>(input: &mut &'a str, lines: &Cell<usize>) -> ModalResult<Line<'a>> {
    let blank_lines: usize = repeat(0.., blank_line).parse_next(input)?;
    let word = preceded(gap, take_till(1.., |mark| is_gap(mark) || "#\n".contains(mark)));
    // Words past the limit are not kept, since the line is refused.
    let keep = |mut words: Vec<_>, word| {
        words.extend((words.len() <= MAX_WORDS + 2).then_some(word));
        words
    };
    let words = terminated(repeat(1.., word).fold(Vec::new, keep), line_end).parse_next(input)?;
    lines.set(lines.get() + blank_lines + 1);
    Ok(Line { number: lines.get(), words })
}

fn blank_line(input: &mut &str) -> ModalResult<()> {
    preceded(not(eof), line_end).parse_next(input)
}

fn line_end(input: &mut &str) -> ModalResult<()> {
    (gap, opt(('#', take_till(0.., '\n'))), alt(("\n", eof))).void().parse_next(input)
}

fn gap(input: &mut &str) -> ModalResult<()> {
    take_while(0.., is_gap).void().parse_next(input)
}

fn is_gap(mark: char) -> bool {
    mark != '\n' && mark.is_whitespace() || ",;\"".contains(mark)
}

fn check_size(Line { number, words }: &Line) -> Result<(), Problem> {
    words.iter().try_for_each(|word| check_length(word)).map_err(|it| Problem::at(*number, it))?;
    match words.len() > MAX_WORDS + 2 {
        true => Err(Problem::at(*number, past_limit(MAX_WORDS, "moves or numbers in a line"))),
        false => Ok(()),
    }
}
