//! Building the table of tails from the sorted leaves of a search.

use std::{array, mem};

use super::ball::Ball;
use super::batches::{Row, shared_places};
use super::encoding::{FREE_CELLS, LANES, OPENING_SHIFT, Pair};
use super::layers::{Layers, Leaves};
use super::moves::{RegionSlot, Vertex};
use super::openings::{Opening, Openings};
use super::region::with_width;
use super::table::Table;
use super::tails::{Junction, Node, SHORTCUT_LEVELS, SLOT_WORDS, Shortcut};
use crate::engine::memory::{reserve, reserve_within};
use crate::job::{JobError, Stop, release_freed_memory};

/// After copying more nodes than this, their old pages go back to the system. Otherwise the trie would be
/// held twice.
const MANY_NODES: usize = 1 << 16;

/// How large a table of tails is to be.
#[derive(Clone, Copy)]
pub struct TailsSize {
    pub moves: u32,
    /// About how many tails there will be.
    pub expected: usize,
    /// A table that needs more bytes fails with [`JobError::Unfit`].
    pub most_bytes: usize,
}

/// Builds a ball's tails, whose levels are in `order`, on the threads of the current pool.
pub fn build_tails(
    (ball, order): (&Ball, &[RegionSlot]),
    size: TailsSize,
    (openings, vectors): (&Openings, bool),
    stop: &Stop,
) -> Result<Table, JobError> {
    with_width!(ball.region, WIDTH => {
        let layers = Layers::<WIDTH>::new(&ball.region, (ball.end, order), vectors, stop);
        let trie = Trie::new(order.len() - ball.region.free_cells, size);
        build(ball, (layers, trie), size.moves, openings, stop)
    })
}

fn build<const WIDTH: usize>(
    Ball { region, head_distances, pass, .. }: &Ball,
    (mut layers, mut trie): (Layers<WIDTH>, Trie<WIDTH>),
    radius: u32,
    openings: &Openings,
    stop: &Stop,
) -> Result<Table, JobError> {
    let (period, distance) = (region.period, |vertex: Vertex| head_distances[usize::from(vertex)]);
    let is_in_time = |vertex, moves| distance(vertex) + moves <= pass.depth;
    // The last and largest step goes straight into the table, one junction at a time.
    let searched = radius.checked_sub(period).unwrap_or(radius);
    for reach in (1..=searched).filter(|reach| reach % period == radius % period) {
        layers.grow(reach.min(period), |vertex| is_in_time(vertex, reach))?;
    }
    for vertex in region.forwards.vertices() {
        if distance(vertex) < period {
            trie.append(Junction::new(vertex, true), layers.all(vertex)?, stop)?;
        }
        if is_in_time(vertex, radius) {
            let opening = |directions| Some(openings.of(openings.branches(vertex), directions)?.0);
            trie.append(
                Junction::new(vertex, false),
                layers.longer(vertex, radius - searched, &opening)?,
                stop,
            )?;
        }
    }
    drop(layers);
    trie.finish()
}

/// A trie that is being built. Until the trie is finished, indices count from the start of a level.
struct Trie<const WIDTH: usize> {
    /// Each junction that has tails, with its node, or its leaf if there are no levels.
    roots: Vec<(Junction, usize)>,
    /// The nodes with 0, 1, ... levels fixed.
    nodes: Vec<Vec<Node>>,
    /// The shortcuts to the leaves, to the nodes 16 levels higher, and so on.
    shortcuts: Vec<Vec<Shortcut>>,
    records: Vec<u64>,
    most_bytes: usize,
}

impl<const WIDTH: usize> Trie<WIDTH> {
    /// A trie whose leaves have `fixed` places in common.
    fn new(fixed: usize, TailsSize { expected, most_bytes, .. }: TailsSize) -> Self {
        let (nodes, mut records) = (vec![Vec::new(); fixed], Vec::new());
        let mut shortcuts = vec![Vec::new(); fixed.div_ceil(SHORTCUT_LEVELS).max(1)];
        reserve(&mut shortcuts[0], expected / 16);
        reserve(&mut records, expected * 3 / 4);
        Self { roots: Vec::new(), nodes, shortcuts, records, most_bytes }
    }

    fn bytes(&self) -> usize {
        let nodes = self.nodes.iter().map(|level| size_of_val(&level[..]));
        let shortcuts = self.shortcuts.iter().map(|level| size_of_val(&level[..]));
        nodes.chain(shortcuts).sum::<usize>() + size_of_val(&self.records[..])
    }

    /// Adds all tails of a junction.
    fn append(
        &mut self,
        junction: Junction,
        batches: Vec<Leaves<WIDTH>>,
        stop: &Stop,
    ) -> Result<(), JobError> {
        let (fixed, mut last) = (self.nodes.len(), None);
        for Leaves { rows, records } in batches {
            stop.check()?;
            if self.bytes() > self.most_bytes {
                return Err(JobError::Unfit(
                    "the product engine's tables need more than --memory".into(),
                ));
            }
            for Row { places, data: [start, end] } in &rows {
                if last.is_none() {
                    let root = self.nodes.first().map_or(self.shortcuts[0].len(), Vec::len);
                    self.roots.push((junction, root));
                }
                let first_new =
                    last.replace(*places).map_or(0, |last| shared_places(&last, places) + 1);
                (first_new..=fixed).for_each(|level| self.add_branch(level, places));
                let slots: [RegionSlot; FREE_CELLS] = array::from_fn(|index| places[fixed + index]);
                let records = &records[*start as usize..*end as usize];
                self.records.extend(bytemuck::cast::<_, [u64; SLOT_WORDS]>(slots));
                self.records.extend_from_slice(records);
                let mut openings = [0; 16];
                for (byte, bit) in
                    records.iter().map(|it| Opening((it >> OPENING_SHIFT) as u8).bit())
                {
                    openings[byte] |= bit;
                }
                for above in self.shortcuts.iter_mut().filter_map(|it| it.last_mut()) {
                    above.openings = array::from_fn(|byte| above.openings[byte] | openings[byte]);
                    above.end = above.end.wrapping_add(records.len() as u32);
                }
            }
        }
        Ok(())
    }

    /// Begins the node or leaf that has the first `level` of these places.
    fn add_branch(&mut self, level: usize, places: &[RegionSlot; WIDTH]) {
        let height = self.nodes.len() - level;
        if height.is_multiple_of(SHORTCUT_LEVELS) && (level > 0 || height == 0) {
            let start = self.nodes.get(level).map_or(self.records.len() + SLOT_WORDS, Vec::len);
            let sources = array::from_fn(|back| places[level.saturating_sub(back + 1)]);
            let shortcut =
                Shortcut { sources, openings: [0; 16], start: start as u32, end: start as u32 };
            self.shortcuts[height / SHORTCUT_LEVELS].push(shortcut);
        }
        if height > 0 {
            self.add_node(level, places[level.saturating_sub(1)]);
        }
    }

    /// The index in `shortcuts` of the list that the nodes of a level use.
    fn shortcuts_from(&self, level: usize) -> usize {
        (self.nodes.len() - level - 1) / SHORTCUT_LEVELS
    }

    fn add_node(&mut self, level: usize, source: RegionSlot) {
        let first_shortcut = self.shortcuts[self.shortcuts_from(level)].len() as u32;
        let first_child = self.nodes.get(level + 1).map_or(0, Vec::len) as u32;
        self.nodes[level].push(Node { source: source.into(), first_child, first_shortcut });
    }

    fn finish(mut self) -> Result<Table, JobError> {
        // One more node ends each level, and a vector load may begin at the last record.
        let fixed = self.nodes.len();
        (0..fixed).for_each(|level| self.add_node(level, 0));
        self.records.extend([0; 2 * LANES]);
        let (node_starts, shortcut_starts) = (starts(&self.nodes), starts(&self.shortcuts));
        if u32::try_from(node_starts[fixed].max(self.records.len())).is_err() {
            return Err(JobError::Unfit(
                "the product engine's tables cannot reach this depth".into(),
            ));
        }
        let mut nodes = Vec::new();
        reserve_within(&mut nodes, node_starts[fixed], node_starts[fixed]);
        for level in 0..fixed {
            let first_shortcut = shortcut_starts[self.shortcuts_from(level)] as u32;
            nodes.extend(mem::take(&mut self.nodes[level]).into_iter().map(|node| Node {
                first_child: node.first_child + node_starts[level + 1] as u32,
                first_shortcut: node.first_shortcut + first_shortcut,
                ..node
            }));
            if node_starts[level + 1] - node_starts[level] > MANY_NODES {
                release_freed_memory();
            }
        }
        let mut shortcuts = mem::take(&mut self.shortcuts[0]);
        for (height, higher) in self.shortcuts.into_iter().enumerate().skip(1) {
            let first = node_starts[fixed - height * SHORTCUT_LEVELS] as u32;
            let moved = |to: Shortcut| Shortcut {
                start: first + to.start,
                end: first.wrapping_add(to.end),
                ..to
            };
            shortcuts.extend(higher.into_iter().map(moved));
        }
        let mut roots = Vec::new();
        for (junction, index) in self.roots {
            roots.resize(roots.len().max(junction.index() + 1), Pair::default());
            roots[junction.index()] = match fixed {
                0 => shortcuts[index].leaf(0),
                _ => Node::pair(&nodes, index as u32, 0),
            };
        }
        let records = Box::new(self.records);
        Ok(Table::Built([Box::new(roots), Box::new(nodes), Box::new(shortcuts), records]))
    }
}

/// Where each list starts if they are joined, and where the last ends.
fn starts<T>(lists: &[Vec<T>]) -> Vec<usize> {
    (0..=lists.len()).map(|count| lists[..count].iter().map(Vec::len).sum()).collect()
}
