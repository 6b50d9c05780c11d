//! Sorting tails by their first few moves, so that one bit says whether a head needs a tail.
//!
//! Of all shortest paths to a position, take those through the least head. That head is also the least head
//! for each later position on those paths. So if a head and an *opening* of a few moves lead where a shorter
//! path or a lesser head does, no tail with that opening is needed after that head.

use std::sync::OnceLock;

use super::moves::{Moves, Vertex};
use super::path::{DirectionBits, Directions, Path};
use super::region::Region;

/// The bytes of a head's set of openings. The set and the number of the head's mask together fill a vector
/// register.
pub const SET_BYTES: usize = 15;
/// How many openings a junction can have.
const MAX_OPENINGS: usize = 8 * SET_BYTES;

/// An opening of one junction. The low nibble names the opening's byte in a set, and the high nibble names
/// its bit.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Opening(pub u8);

impl Opening {
    fn numbered(number: usize) -> Self {
        Self((number % SET_BYTES + 16 * (number / SET_BYTES)) as u8)
    }

    /// The byte and the bit that stand for the opening in a set.
    pub fn bit(self) -> (usize, u8) {
        (usize::from(self.0 % 16), 1 << (self.0 / 16))
    }

    /// The set of this opening alone, as a little-endian number.
    pub fn as_set(self) -> u128 {
        let (byte, bit) = self.bit();
        u128::from(bit) << (8 * byte)
    }
}

/// The first moves of some tails.
pub struct Branch {
    pub path: Path,
    /// The openings that begin with `path`, as a little-endian set.
    pub openings: u128,
    kind: Kind,
}

enum Kind {
    Leaf(Opening),
    /// The index of the branch's child in each direction. The index is out of range where no shortest path
    /// goes on.
    Fork(Vec<u16>),
}

/// For each junction, a tree of first moves whose leaves are the openings.
pub struct Openings<'a> {
    moves: &'a Moves,
    most_moves: u32,
    trees: Vec<OnceLock<Vec<Branch>>>,
    bits: DirectionBits,
}

impl<'a> Openings<'a> {
    /// Trees whose openings have at most `most_moves` moves. Each tree is built when it is first used.
    pub fn new(Region { forwards: moves, period, .. }: &'a Region, most_moves: u32) -> Self {
        let most_moves = most_moves.min(DirectionBits::of(moves).moves(*period));
        let trees = moves.vertices().map(|_| OnceLock::new()).collect();
        Self { moves, most_moves, trees, bits: DirectionBits::of(moves) }
    }

    /// The branches from a junction: shorter ones first, then in the order of directions.
    pub fn branches(&self, junction: Vertex) -> &[Branch] {
        self.trees[usize::from(junction)]
            .get_or_init(|| Self::tree(self.moves, junction, self.most_moves))
    }

    /// The opening of a path from the junction that has this `tree`, unless no shortest path begins with
    /// these `directions`. The path must be no shorter than the openings.
    #[inline]
    pub fn of(&self, tree: &[Branch], directions: Directions) -> Option<Opening> {
        let (mut branch, mut index) = (&tree[0], 0);
        loop {
            match &branch.kind {
                Kind::Leaf(opening) => return Some(*opening),
                Kind::Fork(children) => {
                    branch = tree.get(usize::from(children[self.bits.get(directions, index)]))?;
                }
            }
            index += 1;
        }
    }

    /// The tree of one junction. The tree forks breadth-first, for as long as the openings fit a set.
    fn tree(moves: &Moves, junction: Vertex, most_moves: u32) -> Vec<Branch> {
        let most_moves = most_moves as usize;
        let unnumbered = |path| Branch { path, openings: 0, kind: Kind::Leaf(Opening::default()) };
        let (mut tree, mut parents) = (vec![unnumbered(Path::empty(junction))], vec![0]);
        let (mut index, mut numbered) = (0, 0);
        while let Some(Branch { path, .. }) = tree.get(index) {
            let degree = moves.from(path.to).len();
            let most_leaves = numbered + tree.len() - index - 1 + degree;
            if path.moves.len() < most_moves && most_leaves <= MAX_OPENINGS {
                let (path, mut children) = (path.clone(), Vec::new());
                for direction in 0..degree {
                    let child = path.then(moves, direction).map(unnumbered);
                    children.push(if child.is_some() { tree.len() as u16 } else { u16::MAX });
                    tree.extend(child);
                }
                tree[index].kind = Kind::Fork(children);
                parents.resize(tree.len(), index);
            } else {
                let opening = Opening::numbered(numbered);
                (tree[index].kind, tree[index].openings) = (Kind::Leaf(opening), opening.as_set());
                numbered += 1;
            }
            index += 1;
        }
        for child in (1..tree.len()).rev() {
            tree[parents[child]].openings |= tree[child].openings;
        }
        tree
    }
}
