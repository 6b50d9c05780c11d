//! The table of tails: a search backwards from the end cell, as a trie.
//!
//! A tail says from which spot of a head each spot of the product takes its tile. The trie forks
//! by the junction, then by that source for each level but the last 16. Below a leaf, all tails
//! draw those 16 tiles from the same 16 spots, so each is a word of nibbles.

use super::ball::{Ball, Row};
use super::heads::Heads;
use super::keys::{FREE_CELLS, KEY_CELLS, LANES};
use super::openings::{Opening, Openings};
use super::region::{MAX_SPOTS, Spot, Target};
use crate::job::{JobError, Stop};

/// Where a record keeps its opening. Its nibbles lie below, the first level highest.
pub const OPENING_SHIFT: usize = 4 * KEY_CELLS;

/// The tails that agree on the first levels.
#[derive(Clone, Copy)]
pub struct Branch {
    /// Above the leaves, how many tails there are. From there on, where `records` lists their
    /// free spots.
    pub detail: u32,
    /// Above the leaves, its children in the next level. From there on, its records.
    pub start: u32,
    pub end: u32,
}

impl Branch {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A branch, and the source on which its tails agree at the level that leads to it.
#[derive(Clone, Copy)]
pub struct Node {
    pub source: Spot,
    pub branch: Branch,
}

pub struct Tails {
    /// The nodes by junction, then those of each level down to the leaves.
    nodes: Vec<Vec<Node>>,
    /// For each leaf, two words of free spots and then a sorted word for each tail.
    pub records: Vec<u64>,
    /// How many levels lie below the leaves.
    pub free_cells: usize,
}

impl Tails {
    pub fn build(
        target: &Target,
        order: &[Spot],
        heads: &Heads,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        match target.region.width() {
            32 => Self::search::<32>(target, order, heads, stop),
            64 => Self::search::<64>(target, order, heads, stop),
            _ => Self::search::<MAX_SPOTS>(target, order, heads, stop),
        }
    }

    fn search<const WIDTH: usize>(
        target: &Target,
        order: &[Spot],
        heads: &Heads,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let region = &target.region;
        let mut ball = Ball::<WIDTH>::new(region, &[&[target.end], order].concat());
        for steps_to_start in (heads.split.head..target.depth).rev() {
            stop.check()?;
            ball.grow(|row, to| {
                let is_in_time = region.distances[usize::from(to)] <= steps_to_start;
                is_in_time.then(|| row.path.preceded_by(region.direction(to, row.blank())))
            });
        }
        Ok(Self::from_rows(&ball.into_rows(), order.len(), &heads.openings))
    }

    fn from_rows<const WIDTH: usize>(
        rows: &[Row<WIDTH>],
        levels: usize,
        openings: &Openings,
    ) -> Self {
        let free_cells = levels.min(FREE_CELLS);
        let fixed = 1 + levels - free_cells;
        let mut tails = Self { nodes: vec![Vec::new(); fixed], records: Vec::new(), free_cells };
        let mut previous: &[Spot] = &[];
        for leaf in rows.chunk_by(|a, b| a.places[..fixed] == b.places[..fixed]) {
            let (prefix, free) = leaf[0].places[..=levels].split_at(fixed);
            let branch = tails.add_records(leaf, fixed, free, openings);
            let shared = previous.iter().zip(prefix).take_while(|(a, b)| a == b).count();
            tails.add_leaf(prefix, shared, branch);
            previous = prefix;
        }
        // A vector load may begin at the last record.
        tails.records.extend([0; LANES - 1]);
        tails
    }

    fn add_records<const WIDTH: usize>(
        &mut self,
        leaf: &[Row<WIDTH>],
        fixed: usize,
        free: &[Spot],
        openings: &Openings,
    ) -> Branch {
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
            let sources = row.places[fixed..][..free.len().min(KEY_CELLS)].iter().enumerate();
            sources.fold(u64::from(opening.0) << OPENING_SHIFT, |record, (index, &source)| {
                record | u64::from(nibbles[usize::from(source)]) << nibble_shift(index)
            })
        };
        let detail = self.records.len() as u32;
        self.records.extend(bytemuck::cast::<_, [u64; 2]>(spots));
        let start = self.records.len() as u32;
        self.records.extend(leaf.iter().map(record));
        Branch { detail, start, end: self.records.len() as u32 }
    }

    /// Adds a leaf whose first `shared` nodes are those of the last one.
    fn add_leaf(&mut self, prefix: &[Spot], shared: usize, leaf: Branch) {
        let count = leaf.end - leaf.start;
        let mut branch = leaf;
        for (depth, nodes) in self.nodes.iter_mut().enumerate().rev() {
            match nodes.last_mut() {
                Some(node) if depth < shared => {
                    node.branch.detail += count;
                    node.branch.end = branch.end;
                }
                _ => nodes.push(Node { source: prefix[depth], branch }),
            }
            let end = nodes.len() as u32;
            branch = Branch { detail: count, start: end - 1, end };
        }
    }

    /// How many levels the trie has above its leaves.
    pub fn trie_levels(&self) -> usize {
        self.nodes.len() - 1
    }

    /// All tails from a junction.
    pub fn root(&self, junction: Spot) -> Option<Branch> {
        let index = self.nodes[0].binary_search_by_key(&junction, |node| node.source).ok()?;
        Some(self.nodes[0][index].branch)
    }

    /// The children of the branches that have `level` levels fixed, above the leaves.
    pub fn children(&self, level: usize) -> &[Node] {
        &self.nodes[level + 1]
    }

    /// Cuts a branch at or below a leaf by the source of one more level.
    pub fn cut(&self, mut branch: Branch, level: usize) -> impl Iterator<Item = Node> {
        let shift = nibble_shift(level - self.trie_levels());
        let (spots, nibble) = (self.free_spots(branch), move |record: &u64| record >> shift & 15);
        std::iter::from_fn(move || {
            let records = &self.records[branch.range()];
            let first = nibble(records.first()?);
            let start = branch.start;
            branch.start += records.partition_point(|record| nibble(record) == first) as u32;
            let piece = Branch { start, end: branch.start, ..branch };
            Some(Node { source: spots[first as usize], branch: piece })
        })
    }

    /// The spots that the nibbles of a branch at or below a leaf stand for.
    #[inline]
    pub fn free_spots(&self, branch: Branch) -> [Spot; FREE_CELLS] {
        let words = &self.records[branch.detail as usize..][..2];
        bytemuck::cast([words[0], words[1]])
    }
}

/// Where a record, or a key, keeps the nibble of the free cell with this index.
pub const fn nibble_shift(index: usize) -> usize {
    4 * (KEY_CELLS - 1 - index)
}
