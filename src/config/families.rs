//! The permutation puzzles that have names.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::ValueError;
use crate::notation::did_you_mean;
use crate::puzzle::{Generator, Kind, MAX_MOVES, Puzzle, Set};

/// A puzzle with a name, or one for each size.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Family(usize);

/// A move's name, and the place that each place takes its piece from.
type Move = (String, Vec<usize>);
/// The moves on so many pieces.
type Moves = fn(usize) -> Box<dyn Iterator<Item = Move>>;

enum Definition {
    Unsigned(Moves),
    Directed(Moves),
    /// Reversals that also turn over each piece: of prefixes only, or of any stretch.
    Signed {
        prefixes: bool,
    },
    /// A square of identical pieces with two sides. A move reverses a row or a column, and turns it over.
    Square,
    Tws(&'static str),
}

use Definition::{Directed, Signed, Square, Tws, Unsigned};

const FAMILIES: [(&str, Definition); 18] = [
    ("lrx", Unsigned(|n| Box::new([left(n), right(n), exchange(n)].into_iter()))),
    ("lx", Directed(|n| Box::new([left(n), exchange(n)].into_iter()))),
    ("topspin", Unsigned(|n| Box::new([left(n), right(n), turnstile(n)].into_iter()))),
    ("pancake", Unsigned(|n| Box::new(stretches(n, true).map(move |it| reversal(n, it))))),
    ("burnt-pancake", Signed { prefixes: true }),
    ("reversals", Unsigned(|n| Box::new(stretches(n, false).map(move |it| reversal(n, it))))),
    ("signed-reversals", Signed { prefixes: false }),
    ("block-transpositions", Unsigned(|n| Box::new(block_moves(n, false)))),
    ("prefix-transpositions", Unsigned(|n| Box::new(block_moves(n, true)))),
    (
        "transpositions",
        Unsigned(|n| Box::new(stretches(n, false).map(move |it| swap(n, it.start, it.end - 1)))),
    ),
    ("adjacent-transpositions", Unsigned(|n| Box::new((1..n).map(move |at| swap(n, at - 1, at))))),
    (
        "cyclic-transpositions",
        Unsigned(|n| Box::new((0..n).map(move |at| swap(n, at, (at + 1) % n)))),
    ),
    ("star-transpositions", Unsigned(|n| Box::new((1..n).map(move |at| swap(n, 0, at))))),
    ("rubiks-square", Square),
    ("pocket-cube", Tws(include_str!("../../configs/puzzles/pocket-cube.tws"))),
    ("rubiks-cube", Tws(include_str!("../../configs/puzzles/rubiks-cube.tws"))),
    ("pyraminx", Tws(include_str!("../../configs/puzzles/pyraminx.tws"))),
    ("skewb", Tws(include_str!("../../configs/puzzles/skewb.tws"))),
];

impl Family {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..FAMILIES.len()).map(Self)
    }

    /// The only size that may be `puzzle`, whose group has this `order`: the least with room for the group.
    pub(super) fn size_for(self, puzzle: &Puzzle, order: Option<u128>) -> Option<usize> {
        let sides = match FAMILIES[self.0].1 {
            Unsigned(_) | Directed(_) => 1,
            Signed { .. } => 2,
            // Identical pieces give no group, so the size comes from their number.
            Square => match puzzle.kind() {
                Kind::Permutation(it) if it.sets()[0].orientations == 2 => {
                    return Some(it.sets()[0].start.len().isqrt());
                }
                _ => return None,
            },
            Tws(_) => return None,
        };
        let order = order?;
        let mut arrangements = (1..).scan(1_u128, |all, size| {
            *all = all.checked_mul(sides * size)?;
            Some(*all)
        });
        Some(arrangements.position(|all| all.is_multiple_of(order))? + 1)
    }

    /// The text of the `.tws` file, if the family is a single puzzle with no size.
    pub(super) fn tws(self) -> Option<&'static str> {
        if let Tws(text) = FAMILIES[self.0].1 { Some(text) } else { None }
    }

    pub(super) fn is_directed(self) -> bool {
        matches!(FAMILIES[self.0].1, Directed(_))
    }

    /// The pieces and the generators of one size. The list is cut short far past the limit.
    pub(super) fn generators(self, size: usize) -> (Set, Vec<Generator>) {
        let generator = |(name, sources): Move| Generator {
            name,
            sources: sources.into_iter().map(|it| it as u16).collect(),
        };
        let (sides, moves): (_, Box<dyn Iterator<Item = _>>) = match FAMILIES[self.0].1 {
            Unsigned(moves) | Directed(moves) => (1, moves(size)),
            // Reversing the sides of some pieces reverses them and turns each over.
            Signed { prefixes } => {
                let flip = move |it: Range<usize>| {
                    (reversal(size, it.clone()).0, reversal(2 * size, 2 * it.start..2 * it.end).1)
                };
                (2, Box::new(stretches(size, prefixes).map(flip)))
            }
            Square => (2, Box::new((0..2 * size).map(move |line| turn_over(size, line)))),
            Tws(_) => (1, Box::new(std::iter::empty())),
        };
        let generators = moves.take(2 * MAX_MOVES).map(generator).collect();
        let mut set = Set::numbered("the puzzle", size, sides, 1);
        if let Square = FAMILIES[self.0].1 {
            set.start = vec![set.start[0].clone(); size * size];
        }
        (set, generators)
    }
}

fn stretches(size: usize, prefixes: bool) -> impl Iterator<Item = Range<usize>> {
    (0..if prefixes { 1 } else { size })
        .flat_map(move |first| (first + 1..=size).map(move |end| first..end))
}

fn changed(size: usize, change: impl FnOnce(&mut [usize])) -> Vec<usize> {
    let mut sources: Vec<_> = (0..size).collect();
    change(&mut sources);
    sources
}

fn left(size: usize) -> Move {
    ("L".into(), changed(size, |all| all.rotate_left(1)))
}

fn right(size: usize) -> Move {
    ("R".into(), changed(size, |all| all.rotate_right(1)))
}

fn exchange(size: usize) -> Move {
    ("X".into(), swap(size, 0, 1 % size).1)
}

fn turnstile(size: usize) -> Move {
    ("F".into(), reversal(size, 0..size.min(4)).1)
}

fn swap(size: usize, first: usize, second: usize) -> Move {
    (format!("S{}-{}", first + 1, second + 1), changed(size, |all| all.swap(first, second)))
}

fn reversal(size: usize, stretch: Range<usize>) -> Move {
    let from = if stretch.start == 0 { String::new() } else { format!("{}-", stretch.start + 1) };
    (format!("R{from}{}", stretch.end), changed(size, |all| all[stretch].reverse()))
}

/// The move of a row of a square, or of a column from `size` on. Piece p has the sides 2p and 2p + 1.
fn turn_over(size: usize, line: usize) -> Move {
    let (is_row, number) = (line < size, line % size);
    let piece = |at: usize| if is_row { number * size + at } else { at * size + number };
    let sides = Vec::from_iter((0..size).flat_map(|at| [2 * piece(at), 2 * piece(at) + 1]));
    let turn = |all: &mut [usize]| {
        sides.iter().zip(sides.iter().rev()).for_each(|(&to, &from)| all[to] = from)
    };
    (format!("{}{}", if is_row { 'R' } else { 'C' }, number + 1), changed(2 * size * size, turn))
}

/// Each way to cut a stretch in two and exchange the parts.
fn block_moves(size: usize, prefixes: bool) -> impl Iterator<Item = Move> {
    stretches(size, prefixes).flat_map(move |Range { start, end }| {
        (start + 1..end).map(move |cut| {
            let name = format!("T{}-{}-{end}", start + 1, cut + 1);
            (name, changed(size, |all| all[start..end].rotate_left(cut - start)))
        })
    })
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(FAMILIES[self.0].0)
    }
}

impl FromStr for Family {
    type Err = ValueError;

    /// Reads a name in any case, singular or plural, with any marks between its words.
    fn from_str(text: &str) -> Result<Self, ValueError> {
        let bare = |name: &str| {
            name.to_lowercase().replace(['-', '_', ' ', '\''], "").trim_end_matches('s').to_owned()
        };
        FAMILIES.iter().position(|(name, _)| bare(name) == bare(text)).map(Self).ok_or_else(|| {
            let names = FAMILIES.map(|(name, _)| name);
            let hint = did_you_mean(text, names);
            ValueError::new(text, format!("a family; {hint} They are {}", names.join(", ")))
        })
    }
}

impl TryFrom<String> for Family {
    type Error = ValueError;

    fn try_from(text: String) -> Result<Self, ValueError> {
        text.parse()
    }
}
