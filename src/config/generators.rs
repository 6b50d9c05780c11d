//! Generators as people write them: in cycles, or in one-line form.
//!
//! ```text
//! text      = "Group(" list ")" | list | numbers
//! list      = "[" items "]" | items
//! items     = generator { "," generator }
//! generator = cycles | "[" numbers "]"
//! ```

use itertools::Itertools;
use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, cut_err, delimited, preceded, repeat, terminated};
use winnow::token::take_while;
use winnow::{ModalResult, Parser};

use super::ValueError;
use crate::notation::cycles::{self, Cycles, cycles};
use crate::notation::excerpt;
use crate::notation::syntax::{expecting, parse_all};
use crate::puzzle::{Generator, MAX_MOVES, MAX_PIECES, Set};

const GENERATOR: &str = "a generator, such as \"1 2 0\" or \"(0 1)(2 3)\"";

#[derive(Clone)]
enum Written {
    Cycles(Cycles),
    /// One cycle with commas and outside `Group(...)`, which is also a tuple of Python.
    Tuple(Vec<usize>),
    Line(Vec<usize>),
}

fn commas(input: &mut &str) -> ModalResult<()> {
    take_while(0.., |mark: char| mark.is_whitespace() || mark == ',').void().parse_next(input)
}

fn numbers(input: &mut &str) -> ModalResult<Vec<usize>> {
    preceded(commas, repeat(1.., terminated(digit1.parse_to::<usize>(), commas))).parse_next(input)
}

fn items(input: &mut &str) -> ModalResult<Vec<Written>> {
    let in_cycles = cycles.with_taken().map(|(cycles, text): (Cycles, &str)| match &cycles[..] {
        [only] if text.contains(',') => Written::Tuple(only.clone()),
        _ => Written::Cycles(cycles),
    });
    let end = cut_err(']'.context(expecting("a number, or ] to end the generator")));
    let line = delimited('[', numbers, end).map(Written::Line);
    preceded(commas, repeat(1.., terminated(alt((in_cycles, line)), commas))).parse_next(input)
}

fn list(input: &mut &str) -> ModalResult<Vec<Written>> {
    let end = cut_err(']'.context(expecting("a generator, or ] to end the list")));
    // A lone `[[0, 1, 2]]` is a cycle to SymPy, and a one-line form to others.
    let within = items.verify(|all: &Vec<_>| !matches!(all[..], [Written::Line(_)]));
    alt((delimited((commas, '['), within, (end, commas)), items)).parse_next(input)
}

fn text(input: &mut &str) -> ModalResult<Vec<Written>> {
    let opening = (commas, alt(("Group", "PermutationGroup")), multispace0, '(');
    let end = ')'.context(expecting("a generator, or ) to end the group"));
    let group = preceded(opening, cut_err(terminated(list, (end, commas))));
    let as_cycles = |written| match written {
        Written::Tuple(cycle) => Written::Cycles(vec![cycle]),
        other => other,
    };
    let group = group.map(move |all| all.into_iter().map(as_cycles).collect());
    alt((group, list, numbers.map(|line| vec![Written::Line(line)])))
        .context(expecting("numbers, cycles or a list of generators"))
        .parse_next(input)
}

impl Written {
    /// The generators of one flag.
    fn read(flag: &str) -> Result<Vec<Self>, ValueError> {
        let refusal = |why: String| ValueError::new(flag, format!("{GENERATOR}: {why}"));
        let all = parse_all(&flag.replace(';', ","), text, "a generator, or the end")
            .map_err(|error| refusal(error.to_string()))?;
        // The lists of "[[0, 1], [2, 3]]" are cycles to SymPy, and no one-line forms of the same points.
        let lines = all.iter().filter(|written| matches!(written, Self::Line(_)));
        let lines_agree = lines.map(|line| line.points().into_iter().min()).all_equal();
        // Read as it stands, "(12)(34)" would move nothing.
        let is_unclear = |written: &Self| match written {
            Self::Cycles(cycles) => cycles.iter().all(|cycle| cycle.len() == 1),
            Self::Tuple(cycle) => cycle.len() == 1,
            Self::Line(_) => !lines_agree,
        };
        match all.iter().any(is_unclear) {
            true => Err(refusal("write cycles in parentheses, with spaces between points".into())),
            false => Ok(all),
        }
    }

    fn points(&self) -> Vec<usize> {
        match self {
            Self::Cycles(cycles) => cycles.concat(),
            Self::Tuple(points) | Self::Line(points) => points.clone(),
        }
    }

    /// The source of each of `size` places. Cycles count from `first`.
    fn sources(&self, first: usize, size: usize) -> Result<Vec<u16>, String> {
        let points = self.points();
        let first =
            if let Self::Line(line) = self { usize::from(!line.contains(&0)) } else { first };
        if size > MAX_PIECES {
            return Err(format!("is past the limit of {MAX_PIECES}"));
        } else if matches!(self, Self::Line(_)) && points.len() != size {
            return Err(format!("has {}, and all must have the same size", points.len()));
        }
        let one_cycle = vec![points.clone()];
        let cycles = if let Self::Cycles(cycles) = self { cycles } else { &one_cycle };
        let sources = cycles::sources(cycles, first, size).map_err(|point| {
            let limit = if size == MAX_PIECES { ", which is the limit" } else { "" };
            let last = (size + first).saturating_sub(1);
            match point - first < size {
                true => format!("has {point} twice"),
                false => format!("has {point}, but they count from {first} to {last}{limit}"),
            }
        })?;
        match self {
            Self::Line(line) => Ok(line.iter().map(|point| (point - first) as u16).collect()),
            _ => Ok(sources),
        }
    }
}

/// The pieces and the generators that `texts` describe. `size` is how many pieces there are, if a
/// flag says so.
pub fn parse(texts: &[String], size: Option<usize>) -> Result<(Set, Vec<Generator>), ValueError> {
    let mut all = Vec::new();
    for text in texts {
        all.extend(Written::read(text)?.into_iter().map(|written| (text, written)));
        if all.len() > texts.len().max(MAX_MOVES) {
            let limit = format!("within the limit of {MAX_MOVES} generators");
            return Err(ValueError::new(text, limit));
        }
    }
    let points = || all.iter().flat_map(|(_, written)| written.points());
    let first = usize::from(!points().any(|point| point == 0));
    let mut lines = all.iter().filter(|(_, written)| matches!(written, Written::Line(_)));
    let largest = points().max().map_or(1, |last| last.saturating_add(1) - first);
    let size = size.or(lines.next().map(|(_, line)| line.points().len()));
    let size = size.unwrap_or(largest.min(MAX_PIECES));
    let generator = |(number, (text, written)): (usize, &(&String, Written))| {
        let expected = |why| format!("a permutation of {size} pieces: generator {number} {why}");
        let sources =
            written.sources(first, size).map_err(|why| ValueError::new(text, expected(why)))?;
        Ok(Generator { name: format!("g{number}"), sources })
    };
    let generators: Vec<_> = (1..).zip(&all).map(generator).collect::<Result<_, _>>()?;
    check_one_reading(&all, &generators, first)?;
    Ok((Set::numbered("the puzzle", size, 1, first), generators))
}

/// Refuses ambiguous tuples, which list all the pieces and so may be cycles or one-line forms.
/// They pass if the one-line forms move nothing, or equal the cycles.
fn check_one_reading(
    all: &[(&String, Written)],
    generators: &[Generator],
    first: usize,
) -> Result<(), ValueError> {
    let as_line = |((_, written), generator): (&(_, Written), &Generator)| match written {
        Written::Tuple(line) => {
            Written::Line(line.clone()).sources(first, generator.sources.len()).ok()
        }
        _ => None,
    };
    let lines: Option<Vec<_>> = all.iter().zip(generators).map(as_line).collect();
    let Some(lines) = lines else { return Ok(()) };
    let differing = (0..lines.len()).find(|&at| lines[at] != generators[at].sources);
    let Some(at) = differing.filter(|_| !lines.iter().all(|line| line.is_sorted())) else {
        return Ok(());
    };
    let [line, cycle] = [",", " "].map(|between| excerpt(&all[at].1.points().iter().join(between)));
    let expected = format!(
        "clear, since every generator lists all the pieces: write \"[{line}]\" for the one-line form, or \"({cycle})\" for the cycle"
    );
    Err(ValueError::new(all[at].0, expected))
}

/// A generator of the pieces of `set` in cycles, cut short if it is long.
pub fn in_cycles(generator: &Generator, set: &Set) -> String {
    let (mut text, mut is_written) = (String::new(), vec![false; generator.sources.len()]);
    for first in 0..generator.sources.len() {
        let (mut place, mut names) = (first, Vec::new());
        while !std::mem::replace(&mut is_written[place], true) {
            names.push(set.start[place].name.as_str());
            place = generator.sources[place].into();
        }
        if names.len() > 1 {
            text += &format!("({})", names.join(" "));
        }
    }
    if text.is_empty() { "()".into() } else { excerpt(&text) }
}
