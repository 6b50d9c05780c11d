//! Sorting tails by their first few moves, so that one bit says whether a head needs them.
//!
//! Of all shortest paths to a position, take those through the least head, and of these the first
//! in the order of directions. Each beginning of that path is chosen by the same rule for the
//! position that it leads to. So if a head and an *opening* of a few moves lead to a position that
//! a better path reaches, then no tail with that opening is needed after that head.

use std::collections::VecDeque;

use super::region::{Region, Spot};

/// The most moves of an opening.
pub const MAX_MOVES: u32 = 5;
/// How many openings a junction can have: a head's set of them fits one vector register.
const MAX_OPENINGS: usize = 128;
const BITS_PER_MOVE: u32 = 3;

/// The directions of the first [`MAX_MOVES`] moves of a path. Paths of one length compare as words.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path(u16);

impl Path {
    /// With move number `index`, so far unset, going in `direction`.
    pub fn with(self, index: u32, direction: usize) -> Self {
        Self(self.0 | (direction as u16) << Self::shift(index))
    }

    /// With one more move before the first.
    pub fn preceded_by(self, direction: usize) -> Self {
        Self(self.0 >> BITS_PER_MOVE).with(0, direction)
    }

    fn direction(self, index: u32) -> usize {
        usize::from(self.0 >> Self::shift(index)) % (1 << BITS_PER_MOVE)
    }

    fn shift(index: u32) -> u32 {
        BITS_PER_MOVE * (MAX_MOVES - 1 - index)
    }
}

/// An opening's number among those of its junction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Opening(pub u8);

impl Opening {
    /// Stands for the tails that are too short to have an opening. Every head takes them.
    pub const SHORT: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..MAX_OPENINGS as u8).map(Self)
    }

    /// The byte and the bit that stand for it in a set.
    pub fn bit(self) -> (usize, u8) {
        (usize::from(self.0 % 16), 1 << (self.0 / 16))
    }
}

#[derive(Clone, Copy)]
enum Node {
    Leaf(Opening),
    /// Where its children begin: one for each direction.
    Fork(usize),
}

/// For each junction, a tree of first moves whose leaves are the openings.
pub struct Openings {
    trees: Vec<Vec<Node>>,
    /// The moves of the longest opening.
    pub moves: u32,
}

impl Openings {
    pub fn new(region: &Region, most_moves: u32) -> Self {
        let mut moves = 0;
        let tree = |junction: Spot| {
            let mut nodes = vec![Node::Leaf(Opening::SHORT)];
            let mut open = VecDeque::from([(0, junction, junction, 0)]);
            let mut numbered = 1;
            while let Some((node, spot, came_from, length)) = open.pop_front() {
                let neighbours = region.neighbours(spot);
                if length < most_moves && numbered + open.len() + neighbours.len() <= MAX_OPENINGS {
                    nodes[node] = Node::Fork(nodes.len());
                    for &next in neighbours {
                        if next != came_from {
                            open.push_back((nodes.len(), next, spot, length + 1));
                        }
                        nodes.push(Node::Leaf(Opening::SHORT));
                    }
                } else {
                    nodes[node] = Node::Leaf(Opening(numbered as u8));
                    numbered += 1;
                    moves = moves.max(length);
                }
            }
            nodes
        };
        Self { trees: region.spots().map(tree).collect(), moves }
    }

    /// The opening of a path of `length` moves from `junction`.
    pub fn of(&self, junction: Spot, path: Path, length: u32) -> Opening {
        let nodes = &self.trees[usize::from(junction)];
        let (mut node, mut index) = (nodes[0], 0);
        loop {
            match node {
                Node::Leaf(opening) => return opening,
                Node::Fork(_) if index == length => return Opening::SHORT,
                Node::Fork(first) => node = nodes[first + path.direction(index)],
            }
            index += 1;
        }
    }
}
