//! The table of tails: a search backwards from the end cell, as a trie.
//!
//! A tail says from which spot of a head each spot of the product takes its tile. The trie forks
//! by the junction, then by that source for each level but the last 16. Below a leaf, all tails
//! draw those 16 tiles from the same 16 spots, so each is a word of nibbles.

use std::ops::Range;

use super::ball::{Ball, Row};
use super::heads::Heads;
use super::keys::{FREE_CELLS, KEY_CELLS, LANES};
use super::openings::{Opening, Openings};
use super::region::{MAX_SPOTS, Spot, Target, with_width};
use crate::engine::memory::reserve;
use crate::job::{JobError, Stop};

/// Where a record keeps its opening. Its nibbles lie below, the first level highest.
pub const OPENING_SHIFT: usize = 4 * KEY_CELLS;

/// How many levels a leaf knows the sources of.
pub const LEAF_LEVELS: usize = 16;

/// A head, and a branch of the trie: those tails whose products with it have some prefix.
#[derive(Clone, Copy, Default)]
pub struct Pair {
    pub head: u32,
    /// Above the leaves, the branch's node. From there on, where the records list its free spots.
    pub node: u32,
    /// Above the leaves, the branch's leaves. From there on, its records.
    pub start: u32,
    pub end: u32,
}

impl Pair {
    #[inline]
    pub fn tails(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The stretches of pairs that have one branch. Lists are kept in the order of their branches, so
/// that each is read once for all its heads.
#[inline]
pub fn blocks(pairs: &[Pair]) -> impl Iterator<Item = &[Pair]> {
    pairs.chunk_by(|a, b| a.start == b.start)
}

struct Node {
    /// The source on which its tails agree, at the level that leads to it.
    source: Spot,
    /// The next node of its level says where these end.
    first_child: u32,
    first_leaf: u32,
}

pub struct Leaf {
    /// The sources of the last levels above it. In a short trie the junction fills the rest.
    pub last_sources: [Spot; LEAF_LEVELS],
    /// Its records, with no head yet.
    pub pair: Pair,
}

pub struct Tails {
    /// The nodes by junction, then those of each level down to the leaves.
    nodes: Vec<Vec<Node>>,
    pub leaves: Vec<Leaf>,
    /// For each leaf, its free spots and then a sorted word for each tail.
    pub records: Vec<u64>,
    /// How many levels lie below the leaves.
    pub free_cells: usize,
}

/// The words in which the records list a leaf's free spots.
const SPOT_WORDS: usize = FREE_CELLS / size_of::<u64>();

impl Tails {
    pub fn build(
        target: &Target,
        order: &[Spot],
        heads: &Heads,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        with_width!(target.region, WIDTH => Self::search::<WIDTH>(target, order, heads, stop))
    }

    fn search<const WIDTH: usize>(
        target: &Target,
        order: &[Spot],
        heads: &Heads,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let region = &target.region;
        let mut ball = Ball::<WIDTH>::new(region, &[&[target.end], order].concat(), stop);
        for steps_to_start in (heads.split.head..target.depth).rev() {
            ball.grow(
                |to| region.distances[usize::from(to)] <= steps_to_start,
                |path, directions| path.preceded_by(directions.back),
            )?;
        }
        Ok(Self::from_rows(&ball.into_rows(), order.len(), &heads.openings))
    }

    fn from_rows<const WIDTH: usize>(
        rows: &[Vec<Row<WIDTH>>],
        levels: usize,
        openings: &Openings,
    ) -> Self {
        let free_cells = levels.min(FREE_CELLS);
        let fixed = 1 + levels - free_cells;
        let is_one_leaf = |a: &Row<WIDTH>, b: &Row<WIDTH>| a.shared_places(b) >= fixed;
        let leaves = || rows.iter().flat_map(|rows| rows.chunk_by(is_one_leaf));
        let (nodes, count) = ((0..fixed).map(|_| Vec::new()).collect(), leaves().count());
        let mut tails = Self { nodes, leaves: Vec::new(), records: Vec::new(), free_cells };
        reserve(&mut tails.leaves, count);
        let words: usize = rows.iter().map(Vec::len).sum();
        reserve(&mut tails.records, words + count * SPOT_WORDS + LANES);
        let mut previous: &[Spot] = &[];
        for leaf in leaves() {
            let (prefix, free) = leaf[0].places[..=levels].split_at(fixed);
            tails
                .add_nodes(prefix, previous.iter().zip(prefix).take_while(|(a, b)| a == b).count());
            let last_sources = std::array::from_fn(|back| prefix[fixed.saturating_sub(back + 1)]);
            let pair = tails.add_records(leaf, fixed, free, openings);
            tails.leaves.push(Leaf { last_sources, pair });
            previous = prefix;
        }
        // One more node ends each level, and a vector load may begin at the last record.
        tails.add_nodes(&vec![0; fixed], 0);
        tails.records.extend([0; LANES]);
        tails
    }

    /// Adds the nodes above the next leaf, but for the first `shared`, which the last leaf has too.
    fn add_nodes(&mut self, sources: &[Spot], shared: usize) {
        let first_leaf = self.leaves.len() as u32;
        for (depth, &source) in sources.iter().enumerate().skip(shared) {
            let first_child = self.nodes.get(depth + 1).map_or(0, Vec::len) as u32;
            self.nodes[depth].push(Node { source, first_child, first_leaf });
        }
    }

    fn add_records<const WIDTH: usize>(
        &mut self,
        leaf: &[Row<WIDTH>],
        fixed: usize,
        free: &[Spot],
        openings: &Openings,
    ) -> Pair {
        let mut spots = [0; FREE_CELLS];
        spots[..free.len()].copy_from_slice(free);
        spots[..free.len()].sort_unstable();
        let mut nibbles = [0; MAX_SPOTS];
        for (nibble, &spot) in (0u8..).zip(&spots[..free.len()]) {
            nibbles[usize::from(spot)] = nibble;
        }
        let record = |row: &Row<WIDTH>| {
            let opening = match row.depth {
                0 | 1 => Opening::SHORT,
                moves => openings.of(row.blank(), row.path, moves.into()),
            };
            // On a small board the last of these are padding, whose nibble is 0.
            let sources = row.places[fixed..][..KEY_CELLS].iter().enumerate();
            sources.fold(u64::from(opening.0) << OPENING_SHIFT, |record, (index, &source)| {
                record | u64::from(nibbles[usize::from(source)]) << nibble_shift(index)
            })
        };
        let node = self.records.len() as u32;
        self.records.extend(bytemuck::cast::<_, [u64; SPOT_WORDS]>(spots));
        let start = self.records.len() as u32;
        self.records.extend(leaf.iter().map(record));
        Pair { head: 0, node, start, end: self.records.len() as u32 }
    }

    /// How many levels the trie has above its leaves.
    pub fn trie_levels(&self) -> usize {
        self.nodes.len() - 1
    }

    /// A head with all tails from its junction.
    pub fn root(&self, head: u32, junction: Spot) -> Option<Pair> {
        let (_, roots) = self.nodes[0].split_last()?;
        let index = roots.binary_search_by_key(&junction, |node| node.source).ok()?;
        Some(self.pair(head, 0, index))
    }

    #[inline]
    fn pair(&self, head: u32, level: usize, index: usize) -> Pair {
        if level == self.trie_levels() {
            return Pair { head, ..self.leaves[index].pair };
        }
        let nodes = &self.nodes[level][index..index + 2];
        Pair { head, node: index as u32, start: nodes[0].first_leaf, end: nodes[1].first_leaf }
    }

    /// How many tails a pair has, with `level` levels fixed.
    pub fn count(&self, pair: Pair, level: usize) -> usize {
        if level >= self.trie_levels() {
            return pair.tails().len();
        }
        let leaves = &self.leaves[pair.tails()];
        let words = leaves[leaves.len() - 1].pair.end - leaves[0].pair.node;
        words as usize - leaves.len() * SPOT_WORDS
    }

    /// Cuts a pair with `level` levels fixed by the source of the next.
    #[inline]
    pub fn cut(&self, pair: Pair, level: usize, mut piece: impl FnMut(Spot, Pair)) {
        let Some(free_fixed) = level.checked_sub(self.trie_levels()) else {
            let nodes = &self.nodes[level][pair.node as usize..][..2];
            for child in nodes[0].first_child as usize..nodes[1].first_child as usize {
                piece(self.nodes[level + 1][child].source, self.pair(pair.head, level + 1, child));
            }
            return;
        };
        let nibble = |record: &u64| (record >> nibble_shift(free_fixed) & 15) as usize;
        let (spots, mut rest) = (self.free_spots(&pair), pair);
        while let records @ [first, ..] = &self.records[rest.tails()] {
            let length = records.partition_point(|record| nibble(record) == nibble(first));
            let end = rest.start + length as u32;
            piece(spots[nibble(first)], Pair { end, ..rest });
            rest.start = end;
        }
    }

    /// The spots that the nibbles of a pair at or below a leaf stand for.
    #[inline(always)]
    pub fn free_spots(&self, pair: &Pair) -> [Spot; FREE_CELLS] {
        let words = &self.records[pair.node as usize..pair.node as usize + SPOT_WORDS];
        bytemuck::cast([words[0], words[1]])
    }
}

/// Where a record, or a key, keeps the nibble of the free cell with this index.
pub const fn nibble_shift(index: usize) -> usize {
    4 * (KEY_CELLS - 1 - index)
}
