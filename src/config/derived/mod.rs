//! Sequences over n: each n has a puzzle, and the puzzle gives a term or a row of terms.

mod file;
mod formula;
mod known;
mod puzzles;
mod quantity;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;

pub use file::is_sequence;
pub use formula::DepthFormula;
use puzzles::Puzzles;
pub use quantity::Quantity;

use super::error::Result;
use super::{Config, ConfigError, Family, Known, catalogue, lookup};
use crate::puzzle::{Kind, Puzzle, Shape};

/// More positions than this take years.
const MAX_POSITIONS: u128 = 1 << 52;
/// The most puzzles of a sequence.
const MAX_MEMBERS: usize = 256;

/// A sequence over n, such as the radii of a family's puzzles. It is a target of `extend`, `plan` and `table`.
///
/// ```
/// use slidecount::config::{DerivedSequence, Quantity};
/// use slidecount::{Control, Puzzle};
///
/// let cycle = |n| Ok(Puzzle::generators(&[Vec::from_iter((1..n).chain([0]))]).ok().filter(|_| n < 7));
/// let radii = DerivedSequence::of_function("cycles", Quantity::Radius, 2, cycle);
/// let table = slidecount::table(&[radii], &[], &mut Control::default())?;
/// assert_eq!(table[0].terms(), [1, 1, 2, 2, 3]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct DerivedSequence {
    /// The A-number, or else the name of the sequence's file.
    pub name: String,
    /// What the sequence takes from each puzzle.
    pub quantity: Quantity,
    /// The one depth at which a quantity that has a value for each depth is taken.
    pub depth: Option<DepthFormula>,
    /// The first n, which is also the index of the first term.
    pub offset: usize,
    /// The known terms, and the options of the file's `[run]` section.
    pub config: Config,
    puzzles: Puzzles,
}

/// One puzzle of a sequence over n.
#[derive(Debug, Clone)]
pub struct Member {
    pub n: usize,
    pub name: String,
    pub puzzle: Puzzle,
    /// The last layer that the puzzle's terms need, unless they need all.
    pub depth: Option<u32>,
    /// These take Schreier-Sims, and are asked for again with every later member.
    total: OnceLock<Option<u128>>,
    known: OnceLock<Known>,
    families: OnceLock<Vec<(Family, usize)>>,
}

impl DerivedSequence {
    /// The sequence whose puzzles a function gives, from n = `offset` until the function gives `None`.
    pub fn of_function(
        name: &str,
        quantity: Quantity,
        offset: usize,
        puzzle: impl Fn(usize) -> Result<Option<Puzzle>> + Send + Sync + 'static,
    ) -> Self {
        let puzzles = Puzzles::Function(puzzles::Function(Arc::new(puzzle)));
        Self {
            name: name.into(),
            quantity,
            depth: None,
            offset,
            config: Config::default(),
            puzzles,
        }
    }

    /// The puzzle with this index, from 0, unless the sequence has ended.
    pub(crate) fn member(&self, index: usize) -> Result<Option<Member>> {
        let n = self.offset + index;
        let named = if index < MAX_MEMBERS { self.puzzles.get(index, n)? } else { None };
        let Some((name, puzzle)) = named else { return Ok(None) };
        let invalid = |problem| {
            ConfigError::invalid(self.name.as_ref(), None, format!("for n = {n}, {problem}"))
        };
        let depth = self.depth.map(|formula| formula.at(n)).transpose().map_err(invalid)?;
        self.quantity.check(&puzzle, depth).map_err(invalid)?;
        let (total, known, families) = Default::default();
        let is_too_deep = depth.zip(puzzle.max_depth()).is_some_and(|(depth, limit)| depth > limit);
        Ok((!is_too_deep).then_some(Member { n, name, puzzle, depth, total, known, families }))
    }

    /// The sequence's puzzles in order.
    pub(crate) fn members(&self) -> impl Iterator<Item = Result<Member>> {
        (0..).map_while(|index| self.member(index).transpose())
    }

    /// The moves of a member that several of its family's generators make, each with how many. With two pieces,
    /// both rotations and the exchange are one move.
    pub(crate) fn repeated_moves(&self, member: &Member) -> HashMap<String, u64> {
        let (Puzzles::Family(family), Kind::Permutation(puzzle)) =
            (&self.puzzles, member.puzzle.kind())
        else {
            return HashMap::new();
        };
        let counts = family.generators(member.n.max(1)).1.into_iter().counts_by(|it| it.sources);
        let moves = puzzle
            .moves()
            .iter()
            .filter_map(|it| Some((it.name.clone(), *counts.get(&it.sources)? as u64)));
        moves.filter(|&(_, count)| count > 1).collect()
    }

    /// Whether each puzzle adds a row of a triangle, and not one term.
    pub(crate) fn has_rows(&self) -> bool {
        self.quantity.is_by_depth() && self.depth.is_none()
    }

    /// Whether the sequence's puzzles are boxes of growing size.
    pub(crate) fn is_of_boards(&self) -> bool {
        matches!(self.puzzles, Puzzles::Boards(_))
    }

    /// Whether the sequence's puzzles are those of a named family.
    pub(crate) fn is_of_family(&self) -> bool {
        matches!(self.puzzles, Puzzles::Family(_))
    }

    /// Whether n is only a depth. The sequence then ends with its puzzle's last layer.
    pub(crate) fn is_of_one_puzzle(&self) -> bool {
        matches!(self.puzzles, Puzzles::One(_))
    }

    /// Fails unless the sequence has a first puzzle, and the `last` n that is asked for is not before it.
    pub(crate) fn check_last(&self, last: Option<u32>) -> Result<()> {
        let problem = match self.member(0)? {
            None => "it has no puzzle".to_owned(),
            Some(first) if last.is_some_and(|n| first.n > n as usize) => {
                format!("--depth is the last n, and the first n is {}", first.n)
            }
            Some(_) => return Ok(()),
        };
        Err(ConfigError::invalid(self.name.as_ref(), None, problem))
    }

    /// What the terms are, in a few words.
    pub(crate) fn subject(&self) -> String {
        let depth = self.depth.map(|formula| format!(" at depth {formula}"));
        format!("{}{}", self.quantity, depth.unwrap_or_default())
    }
}

impl Member {
    fn total(&self) -> Option<u128> {
        *self.total.get_or_init(|| self.puzzle.known_total())
    }

    /// Each family that has the puzzle, with the size.
    fn families(&self) -> &[(Family, usize)] {
        self.families.get_or_init(|| lookup::families(&self.puzzle))
    }

    /// The puzzle's layers, as far as others have them.
    fn known(&self) -> &Known {
        self.known
            .get_or_init(|| catalogue::known(&self.puzzle, &Known::default()).without_recorded())
    }

    /// Whether theory says that no machine could count the layers that the terms need.
    pub fn is_too_large(&self) -> bool {
        self.depth.is_none() && self.positions().is_some_and(|positions| positions > MAX_POSITIONS)
    }

    /// How many positions the puzzle has, if theory says. A number past 2^128 counts as the largest.
    pub fn positions(&self) -> Option<u128> {
        let shape = self
            .puzzle
            .geometry()
            .filter(|it| it.fixed.is_empty())
            .and_then(|it| it.board.shape().cloned());
        match shape {
            Some(line) if Shape::is_line(&line) => Some(line.cell_count() as u128),
            Some(_) => self.total().or(Some(u128::MAX)),
            None => self.total(),
        }
    }
}
