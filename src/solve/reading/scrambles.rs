//! The scramble files of twsearch and ksolve.
//!
//! ```text
//! file  = { block }
//! block = "ScrambleAlg" name, lines of moves, "End"
//!       | "Scramble" name, { set, pieces from 1, [ orientations ] }, "End"
//!       | "ScrambleState" name, and so on with pieces from 0; or "StartState" name
//! ```
//!
//! A set that a block leaves out is as the start has it.

use winnow::ascii::{Caseless, digit1, multispace1, space0, space1, till_line_ending};
use winnow::combinator::{
    alt, cut_err, eof, not, opt, peek, preceded, repeat, separated, terminated,
};
use winnow::token::take_till;
use winnow::{ModalResult, Parser};

use super::error::Positions;
use super::{LineError, NotationError};
use crate::notation::syntax::{expecting, parse_all};
use crate::puzzle::{Kind, Label, Set};
use crate::solve::Rules;

const BLOCKS: [&str; 4] = ["Scramble", "ScrambleAlg", "ScrambleState", "StartState"];
const MORE: &str = "Scramble, ScrambleAlg or ScrambleState; --metric and --moves take the place of ksolve's commands";
/// ksolve's other commands. Only the first two change nothing about a shortest solution.
const COMMANDS: [&str; 6] = ["MaxDepth", "Slack", "QTM", "HTM", "MoveLimits", "RandomScramble"];

/// A set's name, its pieces, and any orientations.
type Chunk<'a> = (&'a str, Vec<&'a str>, Option<Vec<&'a str>>);

enum Block<'a> {
    Moves(&'a str),
    /// The sets, whose pieces count from this number.
    State(usize, Vec<Chunk<'a>>),
    /// A bound on ksolve's search, which changes no shortest solution.
    Bound,
}

/// The labels of each position, if `text` is a scramble file.
pub fn read(text: &str, rules: &Rules) -> Option<Positions<Vec<Label>>> {
    let Kind::Permutation(puzzle) = rules.puzzle().kind() else { return None };
    let has_end = || text.lines().any(|line| end.parse_peek(line.trim_start()).is_ok());
    let opens = |line: &str| {
        let first = line.split_whitespace().next().unwrap_or_default();
        BLOCKS.iter().any(|it| it.eq_ignore_ascii_case(first)) && has_end()
            || COMMANDS.contains(&first)
    };
    text.lines().any(opens).then(|| positions(text, rules, puzzle.sets()))
}

fn positions(text: &str, rules: &Rules, sets: &[Set]) -> Positions<Vec<Label>> {
    let file = (gap.take(), repeat(0.., block.with_taken()));
    let (opening, blocks): (_, Vec<_>) =
        parse_all(text, file, MORE).map_err(|error| LineError::at(error.line, error))?;
    let (mut positions, mut line) = (Vec::new(), 1 + opening.matches('\n').count());
    for (block, taken) in blocks {
        match block {
            Block::Bound => {}
            Block::Moves(moves) if moves.trim().is_empty() => {
                let problem = "this ScrambleAlg has no moves; they go on the lines after its name";
                return Err(LineError::at(line, problem));
            }
            Block::Moves(moves) => {
                let labels = rules.scramble(moves);
                positions.push(labels.map_err(|error| LineError::within(line, moves, error))?);
            }
            Block::State(first, chunks) => {
                let labels = names(sets, first, &chunks).and_then(|all| rules.read(&all.join(" ")));
                positions.push(labels.map_err(|error| LineError::within(line, taken, error))?);
            }
        }
        line += taken.matches('\n').count();
    }
    if positions.is_empty() { Err(LineError::at(1, NotationError::Empty)) } else { Ok(positions) }
}

/// The name of the piece in each place, with its orientation.
fn names(sets: &[Set], first: usize, chunks: &[Chunk]) -> Result<Vec<String>, NotationError> {
    let wrong = |word: &str, problem: &str| {
        Err(NotationError::Word { word: word.into(), problem: format!("{word:?} {problem}") })
    };
    for (at, (name, ..)) in chunks.iter().enumerate() {
        if !sets.iter().any(|set| set.name == *name) || chunks[..at].iter().any(|it| it.0 == *name)
        {
            return wrong(name, "is no set of this puzzle, or stands twice");
        }
    }
    let mut names = Vec::new();
    for Set { name, start, .. } in sets {
        let Some((_, pieces, twists)) = chunks.iter().find(|chunk| chunk.0 == name) else {
            names.extend(start.iter().map(|it| format!("{}:{}", it.name, it.twist.unwrap_or(0))));
            continue;
        };
        if pieces.len() != start.len() || twists.as_ref().is_some_and(|it| it.len() != start.len())
        {
            return wrong(name, &format!("needs {} numbers in each line", start.len()));
        }
        for (place, piece) in pieces.iter().enumerate() {
            let Ok(number) = piece.parse::<u16>() else {
                let problem = "is no piece; give a goal with --start where pieces do not matter";
                return wrong(piece, problem);
            };
            let number = usize::from(number) + 1 - first;
            let is_ignored =
                start.iter().any(|it| it.name == number.to_string() && it.twist.is_none());
            let twist = twists.as_ref().map(|it| it[place]).filter(|_| !is_ignored).unwrap_or("0");
            names.push(format!("{number}:{twist}"));
        }
    }
    Ok(names)
}

fn block<'a>(input: &mut &'a str) -> ModalResult<Block<'a>> {
    let opening = |keyword| (Caseless(keyword), peek(alt((multispace1, eof))), till_line_ending);
    let line = ('\n', not((space0, end)), till_line_ending);
    let moves = repeat::<_, _, (), _, _>(0.., line).take();
    let state =
        |first| preceded(gap, repeat(0.., chunk)).map(move |chunks| Block::State(first, chunks));
    let closed = cut_err((gap, end.context(expecting("End"))));
    let bound = (alt(("MaxDepth", "Slack")), space1, digit1).map(|_| Block::Bound);
    let from_zero = alt((opening("ScrambleState"), opening("StartState")));
    let block = alt((
        preceded(opening("ScrambleAlg"), moves).map(Block::Moves),
        preceded(opening("Scramble"), state(1)),
        preceded(from_zero, state(0)),
    ));
    terminated(alt((terminated(block, closed), bound)), gap).parse_next(input)
}

fn chunk<'a>(input: &mut &'a str) -> ModalResult<Chunk<'a>> {
    let is_number = |word: &str| word.trim_start_matches('?').bytes().all(|it| it.is_ascii_digit());
    let numbers = || terminated(separated(1.., word.verify(is_number), space1), gap);
    let name = terminated(preceded(not(end), word), gap);
    (name, cut_err(numbers().context(expecting("the pieces of a set"))), opt(numbers()))
        .parse_next(input)
}

fn word<'a>(input: &mut &'a str) -> ModalResult<&'a str> {
    take_till(1.., |mark: char| mark.is_whitespace() || mark == '#').parse_next(input)
}

fn end(input: &mut &str) -> ModalResult<()> {
    word.verify(|word: &str| word.eq_ignore_ascii_case("End")).void().parse_next(input)
}

/// Any spaces, empty lines and comments.
fn gap(input: &mut &str) -> ModalResult<()> {
    repeat(0.., alt((multispace1.void(), ('#', till_line_ending).void()))).parse_next(input)
}
