//! A permutation in cycles, such as `(1,2,3)(4,5)` or `(0 1)*(2 3)`.

use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{cut_err, delimited, opt, preceded, repeat, terminated};
use winnow::{ModalResult, Parser};

use super::syntax::expecting;

/// The points of each cycle, as they are written. `()` is a cycle with none.
pub type Cycles = Vec<Vec<usize>>;

/// How a puzzle's generators and positions are written in cycles.
#[derive(Debug, Clone, Copy, Default)]
pub struct CycleStyle {
    /// The number of the first place.
    pub first: usize,
    /// Whether a cycle says where each piece goes, as in GAP, and not where it comes from.
    pub is_gap: bool,
}

/// One or more cycles, and any space around them.
pub fn cycles(input: &mut &str) -> ModalResult<Cycles> {
    let spaced = |input: &mut &str| {
        delimited((multispace0, opt('*'), multispace0), cycle, multispace0).parse_next(input)
    };
    repeat(1.., spaced).parse_next(input)
}

fn cycle(input: &mut &str) -> ModalResult<Vec<usize>> {
    let point = terminated(digit1.parse_to::<usize>(), (multispace0, opt(','), multispace0));
    let rest =
        terminated(repeat(0.., point), ')'.context(expecting("a number, or ) to end the cycle")));
    preceded(('(', multispace0), cut_err(rest)).parse_next(input)
}

/// The source of each of `size` places, where the points count from `first`. The error is a point
/// that is repeated or out of range.
pub fn sources(cycles: &Cycles, first: usize, size: usize) -> Result<Vec<u16>, usize> {
    let (mut sources, mut is_named) = (Vec::from_iter(0..size as u16), vec![false; size]);
    for cycle in cycles {
        let place = |&point: &usize| {
            let place = point.checked_sub(first).filter(|&place| place < size);
            place.filter(|&place| !std::mem::replace(&mut is_named[place], true)).ok_or(point)
        };
        let places = cycle.iter().map(place).collect::<Result<Vec<_>, _>>()?;
        for (&place, &source) in places.iter().zip(places.iter().cycle().skip(1)) {
            sources[place] = source as u16;
        }
    }
    Ok(sources)
}
