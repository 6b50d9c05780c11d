//! What a sequence over n takes from each puzzle.

use std::collections::HashSet;
use std::str::FromStr;

use derive_more::Display;
use itertools::Itertools;

use super::Member;
use crate::config::ValueError;
use crate::notation::did_you_mean;
use crate::puzzle::{Kind, Puzzle, compose};

/// What a puzzle adds to a sequence. It prints as a plural noun.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[non_exhaustive]
pub enum Quantity {
    /// The depth of the last layer.
    #[display("radii")]
    Radius,
    /// The size of the last layer.
    #[display("antipode counts")]
    Antipodes,
    /// The size of each layer.
    #[display("layers")]
    Layers,
    /// The size of each layer, with zeros up to n terms.
    #[display("layers")]
    PaddedLayers,
    /// For each depth, the positions at that depth or less.
    #[display("running sums of the layers")]
    RunningSums,
    /// For each depth, the positions that some sequence of exactly so many moves leads to.
    #[display("reachable positions")]
    Reachable,
    /// The sum of the depths of all positions.
    #[display("sums of all distances")]
    DistanceSum,
    /// The fewest moves that reverse the pieces. No table shows this number, so a search finds it.
    #[display("moves to reverse")]
    Reversal,
    /// How many sequences of the fewest moves reverse the pieces.
    #[display("shortest ways to reverse")]
    ReversalWays,
    /// The shortest ways to reverse the pieces that have a move, so that one piece has none.
    #[display("shortest nonempty ways to reverse")]
    NonemptyReversalWays,
}

/// Each quantity's name, and then its other spellings.
const NAMES: [(Quantity, &[&str]); 10] = [
    (Quantity::Layers, &["layers", "layer"]),
    (Quantity::PaddedLayers, &["padded-layers"]),
    (Quantity::RunningSums, &["running-sums", "running-sum", "partial-sums"]),
    (Quantity::Radius, &["radius", "radii", "diameter"]),
    (Quantity::Antipodes, &["antipodes"]),
    (Quantity::DistanceSum, &["distance-sum", "sum-of-distances", "total-distance"]),
    (Quantity::Reachable, &["reachable"]),
    (Quantity::Reversal, &["reversal"]),
    (Quantity::ReversalWays, &["reversal-ways"]),
    (Quantity::NonemptyReversalWays, &["nonempty-reversal-ways"]),
];

impl Quantity {
    /// Whether the quantity has a value for each depth.
    pub(super) fn is_by_depth(self) -> bool {
        matches!(self, Self::Layers | Self::PaddedLayers | Self::RunningSums | Self::Reachable)
    }

    /// Whether a search for one position finds the quantity, and no count of layers does.
    pub(crate) fn is_solved(self) -> bool {
        matches!(self, Self::Reversal | Self::ReversalWays | Self::NonemptyReversalWays)
    }

    /// The terms of `member`, from all the layers that it needs. There are none if a term passes 2^64.
    pub(crate) fn of(self, member: &Member, layers: &[u64]) -> Option<Vec<u64>> {
        let layer = |depth: usize| layers.get(depth).copied().unwrap_or(0);
        let within = |depth| layers.iter().take(depth + 1).copied().try_fold(0, u64::checked_add);
        let at = |depth| match self {
            Self::Reachable if depth == 1 => Some(layer(1)),
            Self::Reachable | Self::RunningSums => within(depth),
            _ => Some(layer(depth)),
        };
        let add = |sum: u64, (depth, &count): (u64, _)| sum.checked_add(depth.checked_mul(count)?);
        let term = match (self, member.depth) {
            (Self::Radius, _) => layers.len().checked_sub(1)? as u64,
            (Self::Antipodes, _) => *layers.last()?,
            (Self::DistanceSum, _) => (0..).zip(layers).try_fold(0, add)?,
            _ if self.is_solved() => return None,
            (_, Some(depth)) => at(depth as usize)?,
            (Self::PaddedLayers, _) => return (0..member.n.max(layers.len())).map(at).collect(),
            _ => return (0..layers.len()).map(at).collect(),
        };
        Some(vec![term])
    }

    /// Fails unless the puzzle has this quantity, at `depth` if there is one.
    pub(super) fn check(self, puzzle: &Puzzle, depth: Option<u32>) -> Result<(), String> {
        Err(match self {
            _ if depth.is_some() && !self.is_by_depth() => format!("the {self} take no depth"),
            _ if depth.is_none() && puzzle.max_depth().is_some() => "the board has no end, so give a depth".into(),
            Self::Reachable if !has_walks_of_every_length(puzzle) => "reachable positions follow from the \
                layers only where the pieces differ, and each move has an inverse and is the product of two \
                moves, as in the half-turn metric"
                .into(),
            _ if self.is_solved() && !is_row_of_pieces(puzzle) => {
                "a reversal needs a permutation puzzle of one set of distinct pieces, with no orientations".into()
            }
            _ => return Ok(()),
        })
    }
}

/// Whether the puzzle's positions are the members of a group.
fn is_group(puzzle: &Puzzle) -> bool {
    let Kind::Permutation(it) = puzzle.kind() else { return false };
    let is_free = it.sets().iter().all(|set| set.illegal.is_empty()) && puzzle.classes().is_none();
    is_free && matches!(&it.starts()[..], [start] if start.iter().all_unique())
}

fn is_row_of_pieces(puzzle: &Puzzle) -> bool {
    let Kind::Permutation(it) = puzzle.kind() else { return false };
    is_group(puzzle) && matches!(it.sets(), [set] if set.orientations == 1)
}

/// Whether any walk of one move or more can be made one move longer, and some walk of two moves returns.
fn has_walks_of_every_length(puzzle: &Puzzle) -> bool {
    let Kind::Permutation(it) = puzzle.kind() else { return false };
    let moves: HashSet<_> = it.moves().iter().map(|each| &each.sources).collect();
    let has_inverses = it.moves().iter().all(|each| moves.contains(&each.power(-1).sources));
    let is_product =
        |each: &&Vec<u16>| moves.iter().any(|other| moves.contains(&compose(each, other)));
    is_group(puzzle) && !moves.is_empty() && has_inverses && moves.iter().all(is_product)
}

impl FromStr for Quantity {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let name = text.trim().to_lowercase().replace([' ', '_'], "-");
        let found = NAMES.iter().find(|(_, names)| names.contains(&&*name));
        found.map(|(quantity, _)| *quantity).ok_or_else(|| {
            let names = NAMES.map(|(_, names)| names[0]);
            let hint = did_you_mean(text, names);
            ValueError::new(text, format!("a quantity; {hint} They are {}", names.join(", ")))
        })
    }
}
