//! The table of tails: a search backwards from where paths end, as a trie.
//!
//! A tail says from which slot of a head each slot of the product takes its tile: that slot's *source*. Each
//! junction has a trie, which forks by the source of each level but the last 16. Below a leaf, all tails draw
//! those 16 tiles from the same 16 slots, so each tail is a *record* of nibbles.
//!
//! On a wide board most levels hardly fork, so the trie also has *shortcuts*. Shortcuts lead to the leaves
//! and to every 16th level above. A shortcut stores the sources of the levels that it passes.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable, cast_slice};

use super::encoding::{FREE_CELLS, KEYS_PER_LINE, Pair, nibble_shift};
use super::moves::{RegionSlot, Vertex};
use super::table::Table;
use crate::engine::memory::prefetch;

/// The distance between the levels that shortcuts lead to.
pub const SHORTCUT_LEVELS: usize = 16;
/// The words in which the records list a leaf's free slots.
pub const SLOT_WORDS: usize = FREE_CELLS / size_of::<u64>();

/// Up to this many records are cut faster by reading them all than by searching.
const FEW_RECORDS: usize = 128;

/// Which of the tries a head goes on with.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Junction(u32);

impl Junction {
    /// The tails of full length from a vertex, or its *short* tails. Short tails serve the shallow positions,
    /// and follow only the shortest heads.
    pub fn new(vertex: Vertex, is_short: bool) -> Self {
        Self(2 * u32::from(vertex) + u32::from(is_short))
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A node of the trie. Its children and its shortcuts end where those of the level's next node begin.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// The source that the node's tails share, at the level that leads to the node.
    pub source: u32,
    /// The index of a node. The last level of nodes has only shortcuts.
    pub first_child: u32,
    pub first_shortcut: u32,
}

impl Node {
    /// One of `nodes`, with a head.
    #[inline(always)]
    pub fn pair(nodes: &[Self], node: u32, head: u32) -> Pair {
        let two = &nodes[node as usize..][..2];
        Pair { head, node, start: two[0].first_shortcut, end: two[1].first_shortcut }
    }
}

/// The way to a leaf, or to a node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shortcut {
    /// The sources of the last levels, beginning with the target's own level. Near the root, level 0 fills
    /// the rest.
    pub sources: [RegionSlot; SHORTCUT_LEVELS],
    /// The openings that the target's tails have.
    pub openings: [u8; 16],
    /// Where a leaf's records start and end. The leaf's free slots come just before `start`. For a node,
    /// `start` is the node's index, and `end - start` is its number of tails.
    pub start: u32,
    pub end: u32,
}

impl Shortcut {
    /// The leaf that the shortcut leads to, with a head.
    #[inline(always)]
    pub fn leaf(&self, head: u32) -> Pair {
        Pair {
            head,
            node: self.start.wrapping_sub(SLOT_WORDS as u32),
            start: self.start,
            end: self.end,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Tails<'a> {
    /// All tails of each junction, as a pair with no head yet.
    roots: &'a [Pair],
    /// The roots, then the nodes of each level above the leaves.
    nodes: &'a [Node],
    /// The shortcuts to the leaves, then the shortcuts to higher levels.
    pub shortcuts: &'a [Shortcut],
    /// For each leaf, its free slots and then a sorted word for each tail.
    pub records: &'a [u64],
    /// How many levels are fixed at a leaf, and how many lie below.
    pub trie_levels: usize,
    pub free_cells: usize,
}

impl<'a> Tails<'a> {
    pub fn of(table: &'a Table, (trie_levels, free_cells): (usize, usize)) -> Self {
        let [roots, nodes, shortcuts, records] = table.sections();
        let (roots, nodes, shortcuts) =
            (cast_slice(roots), cast_slice(nodes), cast_slice(shortcuts));
        Self { roots, nodes, shortcuts, records: cast_slice(records), trie_levels, free_cells }
    }

    /// A head with all tails of its junction, if there are any.
    pub fn root(&self, junction: Junction, head: u32) -> Option<Pair> {
        let root = self.roots.get(junction.index()).filter(|root| root.start < root.end)?;
        Some(Pair { head, ..*root })
    }

    /// How many levels are fixed after following a shortcut from `level`, which must be above the leaves.
    pub fn shortcut_level(&self, level: usize) -> usize {
        level + 1 + (self.trie_levels - level - 1) % SHORTCUT_LEVELS
    }

    /// A node, with a head.
    #[inline(always)]
    pub fn node(&self, node: u32, head: u32) -> Pair {
        Node::pair(self.nodes, node, head)
    }

    /// How many tails a pair has, with `level` levels fixed.
    pub fn count(&self, pair: Pair, level: usize) -> usize {
        if level >= self.trie_levels {
            return pair.range().len();
        }
        self.shortcuts[pair.range()].iter().map(|to| to.leaf(0).tails() as usize).sum()
    }

    /// Cuts a pair with `level` levels fixed by the source of the next level. The pieces have no head.
    #[inline(always)]
    pub fn cut(&self, pair: Pair, level: usize, mut piece: impl FnMut(RegionSlot, Pair)) {
        let Some(free_fixed) = level.checked_sub(self.trie_levels) else {
            return self.children(pair, level + 1 == self.trie_levels, piece);
        };
        let (ends, mut present) =
            nibble_ends(&self.records[pair.range()], nibble_shift(free_fixed));
        let (slots, mut start) = (self.free_slots(&pair), pair.start);
        while present != 0 {
            let nibble = present.trailing_zeros() as usize;
            let end = pair.start + ends[nibble] as u32;
            piece(slots[nibble], Pair { start, end, ..pair });
            (start, present) = (end, present & (present - 1));
        }
    }

    /// The piece of [`Tails::cut`] with this source, if there is one.
    #[inline(always)]
    pub fn piece(&self, pair: Pair, level: usize, source: RegionSlot) -> Option<Pair> {
        if let Some(free_fixed) = level.checked_sub(self.trie_levels) {
            let wanted = self.free_slots(&pair)[..self.free_cells]
                .iter()
                .position(|&slot| slot == source)?;
            let below = |bound: usize| {
                let is_below =
                    |record: &u64| (record >> nibble_shift(free_fixed) & 15) < bound as u64;
                pair.start + self.records[pair.range()].partition_point(is_below) as u32
            };
            let (start, end) = (below(wanted), below(wanted + 1));
            return (start < end).then_some(Pair { start, end, ..pair });
        } else if level + 1 == self.trie_levels {
            let mut found = None;
            self.cut(pair, level, |own, piece| found = found.or((own == source).then_some(piece)));
            return found;
        }
        let two = &self.nodes[pair.node as usize..][..2];
        let children = &self.nodes[two[0].first_child as usize..two[1].first_child as usize];
        let index = children.binary_search_by_key(&source.into(), |node| node.source).ok()?;
        Some(self.node(two[0].first_child + index as u32, 0))
    }

    #[inline(always)]
    fn children(&self, pair: Pair, are_leaves: bool, mut child: impl FnMut(RegionSlot, Pair)) {
        if are_leaves {
            let leaves = &self.shortcuts[pair.range()];
            return leaves.iter().for_each(|leaf| child(leaf.sources[0], leaf.leaf(0)));
        }
        let two = &self.nodes[pair.node as usize..][..2];
        for node in two[0].first_child..two[1].first_child {
            child(self.nodes[node as usize].source as RegionSlot, self.node(node, 0));
        }
    }

    /// Prefetches what [`Tails::cut`] will read first.
    #[inline(always)]
    pub fn prefetch(&self, pair: Pair, level: usize) {
        if level >= self.trie_levels {
            let lines = pair.range().take(FEW_RECORDS).step_by(KEYS_PER_LINE);
            return lines
                .chain([pair.node as usize])
                .for_each(|record| prefetch(self.records, record));
        }
        if level + 1 == self.trie_levels {
            prefetch(self.shortcuts, pair.start as usize);
            prefetch(self.shortcuts, pair.end as usize - 1);
        } else {
            prefetch(self.nodes, pair.node as usize);
        }
    }

    /// The slots that the nibbles of a pair at or below a leaf stand for.
    #[inline(always)]
    pub fn free_slots(&self, pair: &Pair) -> [RegionSlot; FREE_CELLS] {
        let words = &self.records[pair.node as usize..pair.node as usize + SLOT_WORDS];
        bytemuck::cast([words[0], words[1]])
    }
}

/// Where the `records` with each nibble at `shift` end, and a bit for each nibble that occurs. The
/// records must be in the order of that nibble.
#[inline(always)]
fn nibble_ends(records: &[u64], shift: usize) -> ([usize; FREE_CELLS], u16) {
    let nibble_at = |index: usize| (records[index] >> shift & 15) as usize;
    let (mut ends, mut present) = ([0; FREE_CELLS], 0);
    if records.len() <= FEW_RECORDS {
        for index in 0..records.len() {
            (ends[nibble_at(index)], present) = (index + 1, present | 1 << nibble_at(index));
        }
        return (ends, present);
    }
    // The binary searches advance together, so that they wait for memory at the same time.
    let (mut left, mut start) = (records.len(), 0);
    while left > 1 {
        let half = left / 2;
        for (nibble, end) in ends.iter_mut().enumerate() {
            *end = select_unpredictable(nibble_at(*end + half) <= nibble, *end + half, *end);
        }
        left -= half;
    }
    for (nibble, end) in ends.iter_mut().enumerate() {
        *end += usize::from(nibble_at(*end) <= nibble);
        present |= u16::from(std::mem::replace(&mut start, *end) < *end) << nibble;
    }
    (ends, present)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_records_and_many_are_cut_where_their_nibble_changes() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 1..4 * FEW_RECORDS {
            let (low, high) = (rng.u64(..8), rng.u64(8..16));
            let mut records: Vec<_> =
                (0..length).map(|_| rng.u64(low << 8..(high + 1) << 8)).collect();
            records.sort_unstable();
            let (ends, present) = nibble_ends(&records, 8);
            for (nibble, end) in (0..).zip(ends) {
                let last = records.iter().rposition(|record| record >> 8 == nibble);
                assert_eq!((present >> nibble & 1 == 1).then_some(end), last.map(|last| last + 1));
            }
        }
    }
}
