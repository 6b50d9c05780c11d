//! Following a position through the tables as it moves.

use super::super::estimator::Estimator;
use super::super::lattice::Lattice;
use super::Tables;
use super::orders::Orders;
use super::plan::{MAX_LANES, planes};
use super::space::{Cells, Space, slide};
use crate::puzzle::Metric;

const MAX_CELLS: usize = Cells::BITS as usize;

/// The tables as an estimator. Each is read for the position and, where the box has one, for its
/// mirror image, which is just as far from the goal.
pub(in crate::solve) struct Lookup<'a> {
    lattice: &'a Lattice,
    lanes: Vec<Lane<'a>>,
    /// The position's own lanes come first, and then as many of its image's.
    patterns: usize,
    /// For the position and its image, the lane of each tile.
    lanes_by_tile: Vec<[u8; MAX_CELLS]>,
}

/// One table, as seen straight or in the mirror.
struct Lane<'a> {
    space: &'a Space,
    words: &'a [u64],
    pattern: Cells,
    image: [u8; MAX_CELLS],
}

/// Where a lane's tiles are, and how far from home.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Placement {
    covered: Cells,
    /// The word of the table that was last requested.
    word: u32,
    order: u16,
    distance: u16,
}

impl<'a> Lookup<'a> {
    pub fn new(lattice: &'a Lattice, tables: &'a Tables) -> Self {
        let patterns = tables.tables.len();
        let mirror = lattice.mirror().filter(|_| 2 * patterns <= MAX_LANES);
        let (mut lanes, mut lanes_by_tile) = (Vec::new(), Vec::new());
        for view in [(0..lattice.cell_count()).collect()].into_iter().chain(mirror) {
            let image =
                std::array::from_fn(|cell| *Vec::as_slice(&view).get(cell).unwrap_or(&0) as u8);
            let mut by_tile = [0; MAX_CELLS];
            for &(pattern, ref words) in &tables.tables {
                for tile in (0..view.len()).filter(|&tile| pattern >> view[tile] & 1 == 1) {
                    by_tile[tile] = lanes.len() as u8;
                }
                let space = &tables.spaces[&pattern.count_ones()];
                lanes.push(Lane { space, words: words.as_slice(), pattern, image });
            }
            lanes_by_tile.push(by_tile);
        }
        Self { lattice, lanes, patterns, lanes_by_tile }
    }

    /// The lanes whose distance a move may change, given the last tile that it shifted.
    #[inline]
    fn changed_lanes(&self, tile: usize) -> impl Iterator<Item = usize> {
        let is_single = self.lattice.metric == Metric::Single;
        let count = if is_single { self.lanes_by_tile.len() } else { self.lanes.len() };
        (0..count).map(move |n| if is_single { self.lanes_by_tile[n][tile].into() } else { n })
    }

    #[inline]
    fn word(&self, lane: &Lane, block: usize, order: u16) -> usize {
        (block * lane.space.words_per_block() + order as usize / 64) * planes(self.lattice.metric)
    }

    /// A placement's distance modulo 4. `parity` is its lowest bit, where that is not stored.
    #[inline]
    fn residue(&self, lane: &Lane, word: usize, order: u16, parity: u16) -> u16 {
        let bit =
            |plane: usize| (u64::from_le(lane.words[word + plane]) >> (order % 64)) as u16 & 1;
        bit(0) << 1 | if self.lattice.metric == Metric::Multi { bit(1) } else { parity & 1 }
    }

    /// A placement's whole distance, by walking it home.
    fn walk_home(&self, lane: &Lane, mut block: usize, mut order: u16, parity: u16) -> u16 {
        let residue =
            |block, order, parity| self.residue(lane, self.word(lane, block, order), order, parity);
        let (first, mut steps) = (residue(block, order, parity), Vec::new());
        let mut distance = 0;
        while (block, order) != (lane.space.block(lane.pattern, 0), 0) {
            distance += 1;
            let wanted = first.wrapping_sub(distance) % 4;
            steps.clear();
            lane.space.steps(self.lattice, block, &mut steps);
            let mut ends = steps.iter().scan(order, |moved, step| {
                let before = if step.is_first { order } else { *moved };
                *moved =
                    step.shift.map_or(before, |shift| lane.space.orders.shifted(before, shift));
                Some((step.block as usize, *moved))
            });
            (block, order) = (ends.find(|&(block, order)| residue(block, order, wanted) == wanted))
                .expect("a solvable placement has a neighbour that is nearer home");
        }
        distance
    }
}

impl Estimator for Lookup<'_> {
    type State = [Placement; MAX_LANES];

    fn start(&self, tiles: &[u16]) -> Self::State {
        let mut state = Self::State::default();
        for (placement, lane) in state.iter_mut().zip(&self.lanes) {
            let (mut blank, mut parity, mut met) = (0, 0, Vec::new());
            for cell in 0..tiles.len() {
                let tile = lane.image[tiles[lane.image[cell] as usize] as usize] as usize;
                if tile == 0 {
                    blank = cell;
                } else if lane.pattern >> tile & 1 == 1 {
                    placement.covered |= 1 << cell;
                    parity += self.lattice.offsets(cell, tile).iter().sum::<u32>() as u16;
                    met.push(tile);
                }
            }
            placement.order = Orders::number(&met);
            let block = lane.space.block(placement.covered, blank);
            placement.distance = self.walk_home(lane, block, placement.order, parity);
        }
        state
    }

    #[inline]
    fn slide(&self, state: &mut Self::State, tile: usize, from: usize, to: usize) {
        for index in self.lanes_by_tile.iter().map(|by_tile| by_tile[tile] as usize) {
            let (Lane { space, image, .. }, placement) = (&self.lanes[index], &mut state[index]);
            let shift = slide(&mut placement.covered, image[from].into(), image[to].into());
            placement.order = space.orders.shifted(placement.order, shift);
        }
    }

    #[inline]
    fn request(&self, state: &mut Self::State, tile: usize, blank: usize) {
        for index in self.changed_lanes(tile) {
            let (lane, placement) = (&self.lanes[index], &mut state[index]);
            let block = lane.space.block(placement.covered, lane.image[blank].into());
            let word = self.word(lane, block, placement.order);
            prefetch(&lane.words[word]);
            placement.word = word as u32;
        }
    }

    #[inline]
    fn settle(&self, state: &mut Self::State, tile: usize) {
        for index in self.changed_lanes(tile) {
            let Placement { word, order, distance, .. } = state[index];
            let residue = self.residue(&self.lanes[index], word as usize, order, !distance);
            state[index].distance = distance + (residue + 1).wrapping_sub(distance) % 4 - 1;
        }
    }

    #[inline]
    fn bound(&self, state: &Self::State) -> usize {
        let distances = state.map(|placement| placement.distance);
        usize::from(match self.lattice.metric {
            Metric::Single => {
                let own: u16 = distances[..self.patterns].iter().sum();
                own.max(distances.iter().sum::<u16>() - own)
            }
            Metric::Multi => distances.into_iter().fold(0, u16::max),
        })
    }

    #[inline]
    fn guess(&self, state: &Self::State) -> u32 {
        state.iter().map(|placement| u32::from(placement.distance)).sum()
    }
}

/// Starts to bring a word into the processor's cache. It changes no result.
#[inline]
fn prefetch(word: &u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(word).cast());
    }
    let _ = word;
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, VecDeque};

    use super::super::Plan;
    use super::*;
    use crate::job::Stop;

    /// A pattern's distances by a plain search, with every other tile written as `u16::MAX`.
    fn plain_distances(lattice: &Lattice, pattern: Cells) -> HashMap<Vec<u16>, u16> {
        let solved: Vec<_> = (0..lattice.cell_count() as u16).collect();
        let mut queue = VecDeque::from([(forget(&solved, pattern), 0, 0)]);
        let mut distances = HashMap::new();
        while let Some((tiles, blank, distance)) = queue.pop_front() {
            if distances.contains_key(&tiles) {
                continue;
            }
            for ray in lattice.rays(blank) {
                let mut tiles = tiles.clone();
                for (from, to) in ray.steps(blank) {
                    tiles.swap(from, to);
                    if lattice.metric == Metric::Single && tiles[from] == u16::MAX {
                        queue.push_front((tiles.clone(), to, distance));
                    } else {
                        queue.push_back((tiles.clone(), to, distance + 1));
                    }
                }
            }
            distances.insert(tiles, distance);
        }
        distances
    }

    fn forget(tiles: &[u16], pattern: Cells) -> Vec<u16> {
        tiles.iter().map(|&t| if (pattern | 1) >> t & 1 == 1 { t } else { u16::MAX }).collect()
    }

    #[test]
    fn distances_along_a_walk_are_those_of_a_plain_search() {
        let mut random = fastrand::Rng::with_seed(7);
        for (axes, size) in [(vec![3, 3], 5), (vec![4, 3], 3), (vec![3, 2, 2], 3), (vec![5, 2], 4)]
        {
            for metric in [Metric::Single, Metric::Multi] {
                let lattice = Lattice::new(axes.clone(), metric);
                let plan = Plan::with_tiles(&lattice, size);
                let tables = Tables::load(&lattice, &plan, None, &Stop::new(), &|_| {}).unwrap();
                let plain = plan.patterns.iter().map(|&cells| plain_distances(&lattice, cells));
                let (plain, lookup) = (plain.collect::<Vec<_>>(), Lookup::new(&lattice, &tables));
                let mut tiles: Vec<_> = (0..lattice.cell_count() as u16).collect();
                let (mut state, mut blank, mut tile) = (lookup.start(&tiles), 0, 0);
                for _ in 0..1000 {
                    let ray = random.choice(lattice.rays(blank)).unwrap();
                    for (from, to) in ray.steps(blank).take(random.usize(1..=ray.reach.into())) {
                        (tile, blank) = (tiles[to].into(), to);
                        lookup.slide(&mut state, tile, to, from);
                        tiles.swap(from, to);
                    }
                    lookup.request(&mut state, tile, blank);
                    lookup.settle(&mut state, tile);
                    let distances = state.map(|placement| placement.distance);
                    assert_eq!(distances, lookup.start(&tiles).map(|placement| placement.distance));
                    for (index, &pattern) in plan.patterns.iter().enumerate() {
                        assert_eq!(distances[index], plain[index][&forget(&tiles, pattern)]);
                    }
                }
            }
        }
    }
}
