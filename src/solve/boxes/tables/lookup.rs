//! Following a position through the tables as it moves.

use super::cache::Tables;
use super::orders::order_number;
use super::partition::{MAX_VIEWS, bits_per_entry};
use super::placements::{Cells, Placements, slide};
use crate::engine::memory::prefetch;
use crate::puzzle::{Cell, Metric};
use crate::solve::boxes::heuristic::Heuristic;
use crate::solve::boxes::moves::Moves;

const MAX_CELLS: usize = Cells::BITS as usize;

impl Tables {
    /// The views of the patterns and their mirror images, if the box has a mirror and single-tile moves.
    pub fn mirrored_views(&self, moves: &Moves) -> Option<usize> {
        (moves.metric == Metric::Single && moves.mirror().is_some()).then(|| 2 * self.tables.len())
    }
}

/// The tables as a heuristic. Each is read for the position and, where the box has one, for its
/// mirror image, which is just as far from the goal.
///
/// Fewer `VIEWS` than the most must be the [`Tables::mirrored_views`]. The loops then have known lengths.
pub(in crate::solve) struct Lookup<'a, const VIEWS: usize = MAX_VIEWS> {
    moves: &'a Moves,
    views: Vec<View<'a>>,
    /// The position's own views come first, and then as many of its image's.
    patterns: usize,
    /// For the position and its image, the view of each tile.
    views_by_tile: Vec<[u8; MAX_CELLS]>,
}

/// One table, as seen straight or in the mirror.
struct View<'a> {
    placements: &'a Placements,
    words: &'a [u64],
    pattern: Cells,
    image: [u8; MAX_CELLS],
}

/// Where a view's tiles are, and how far from home.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Placement {
    covered: Cells,
    /// The word of the table that was last prefetched.
    word: u32,
    order: u16,
    distance: u16,
}

impl<'a, const VIEWS: usize> Lookup<'a, VIEWS> {
    const IS_MIRRORED: bool = VIEWS < MAX_VIEWS;

    pub fn new(moves: &'a Moves, tables: &'a Tables) -> Self {
        let patterns = tables.tables.len();
        let mirror = moves.mirror().filter(|_| 2 * patterns <= MAX_VIEWS);
        let (mut views, mut views_by_tile) = (Vec::new(), Vec::new());
        for images in [(0..moves.shape.cell_count()).collect()].into_iter().chain(mirror) {
            let image =
                std::array::from_fn(|cell| *Vec::as_slice(&images).get(cell).unwrap_or(&0) as u8);
            let mut by_tile = [0; MAX_CELLS];
            for &(pattern, ref words) in &tables.tables {
                for tile in (0..images.len()).filter(|&tile| pattern >> images[tile] & 1 == 1) {
                    by_tile[tile] = views.len() as u8;
                }
                let placements = &tables.placements[&pattern.count_ones()];
                views.push(View { placements, words: words.as_slice(), pattern, image });
            }
            views_by_tile.push(by_tile);
        }
        Self { moves, views, patterns, views_by_tile }
    }

    #[inline(always)]
    fn metric(&self) -> Metric {
        if Self::IS_MIRRORED { Metric::Single } else { self.moves.metric }
    }

    /// 2 if the mirror image is looked up too, and otherwise 1.
    #[inline(always)]
    fn images(&self) -> usize {
        if Self::IS_MIRRORED { 2 } else { self.views_by_tile.len() }
    }

    /// The views whose distance a move may change, given the last tile that it shifted.
    #[inline(always)]
    fn changed_views(&self, tile: usize) -> impl Iterator<Item = usize> {
        let is_single = self.metric() == Metric::Single;
        let count = if is_single { self.images() } else { self.views.len() };
        (0..count).map(move |n| if is_single { self.views_by_tile[n][tile].into() } else { n })
    }

    #[inline(always)]
    fn word(&self, view: &View, block: usize, order: u16) -> usize {
        (block * view.placements.words_per_block() + order as usize / 64)
            * bits_per_entry(self.metric())
    }

    /// A placement's distance modulo 4. `parity` is its lowest bit, where that is not stored.
    #[inline(always)]
    fn residue(&self, view: &View, word: usize, order: u16, parity: u16) -> u16 {
        let bit =
            |plane: usize| (u64::from_le(view.words[word + plane]) >> (order % 64)) as u16 & 1;
        bit(0) << 1 | if self.metric() == Metric::Multi { bit(1) } else { parity & 1 }
    }

    /// A placement's whole distance, by walking it home.
    fn walk_home(&self, view: &View, mut block: usize, mut order: u16, parity: u16) -> u16 {
        let residue =
            |block, order, parity| self.residue(view, self.word(view, block, order), order, parity);
        let (first, mut transitions) = (residue(block, order, parity), Vec::new());
        let mut distance = 0;
        while (block, order) != (view.placements.block(view.pattern, self.moves.blank_home), 0) {
            distance += 1;
            let wanted = first.wrapping_sub(distance) % 4;
            transitions.clear();
            view.placements.transitions(self.moves, block, &mut transitions);
            let mut ends = transitions.iter().scan(order, |moved, transition| {
                let before = if transition.is_first { order } else { *moved };
                *moved = transition
                    .shift
                    .map_or(before, |shift| view.placements.orders.shifted(before, shift));
                Some((transition.block as usize, *moved))
            });
            (block, order) = (ends.find(|&(block, order)| residue(block, order, wanted) == wanted))
                .expect("a solvable placement has a neighbour that is nearer home");
        }
        distance
    }
}

impl<const VIEWS: usize> Heuristic for Lookup<'_, VIEWS> {
    type Estimate = [Placement; VIEWS];

    const IS_SINGLE_TILE: bool = Self::IS_MIRRORED;

    fn start(&self, tiles: &[u16]) -> Self::Estimate {
        let mut estimate = [Placement::default(); VIEWS];
        let coord = |cell| self.moves.shape.coord(Cell::at(cell));
        for (placement, view) in estimate.iter_mut().zip(&self.views) {
            let (mut blank, mut parity, mut met) = (0, 0, Vec::new());
            for cell in 0..tiles.len() {
                let tile = view.image[tiles[view.image[cell] as usize] as usize] as usize;
                if tile == self.moves.blank_home {
                    blank = cell;
                } else if view.pattern >> tile & 1 == 1 {
                    placement.covered |= 1 << cell;
                    parity += coord(cell).distance(&coord(tile)) as u16;
                    met.push(tile);
                }
            }
            placement.order = order_number(&met);
            let block = view.placements.block(placement.covered, blank);
            placement.distance = self.walk_home(view, block, placement.order, parity);
        }
        estimate
    }

    #[inline(always)]
    fn slide(&self, estimate: &mut Self::Estimate, tile: usize, from: usize, to: usize) {
        for index in
            self.views_by_tile[..self.images()].iter().map(|by_tile| by_tile[tile] as usize)
        {
            let (View { placements, image, .. }, placement) =
                (&self.views[index], &mut estimate[index]);
            let shift = slide(&mut placement.covered, image[from].into(), image[to].into());
            placement.order = placements.orders.shifted(placement.order, shift);
        }
    }

    #[inline(always)]
    fn prefetch(&self, estimate: &mut Self::Estimate, tile: usize, blank: usize) {
        for index in self.changed_views(tile) {
            let (view, placement) = (&self.views[index], &mut estimate[index]);
            let block = view.placements.block(placement.covered, view.image[blank].into());
            let word = self.word(view, block, placement.order);
            prefetch(view.words, word);
            placement.word = word as u32;
        }
    }

    #[inline(always)]
    fn look_up(&self, estimate: &mut Self::Estimate, tile: usize) {
        for index in self.changed_views(tile) {
            let Placement { word, order, distance, .. } = estimate[index];
            let residue = self.residue(&self.views[index], word as usize, order, !distance);
            estimate[index].distance = distance + (residue + 1).wrapping_sub(distance) % 4 - 1;
        }
    }

    #[inline(always)]
    fn bound(&self, estimate: &Self::Estimate) -> usize {
        let distances = estimate.map(|placement| placement.distance);
        usize::from(match self.metric() {
            Metric::Single => {
                let own: u16 = distances
                    [..if Self::IS_MIRRORED { VIEWS / 2 } else { self.patterns }]
                    .iter()
                    .sum();
                own.max(distances.iter().sum::<u16>() - own)
            }
            _ => distances.into_iter().fold(0, u16::max),
        })
    }

    #[inline(always)]
    fn guess(&self, estimate: &Self::Estimate) -> u32 {
        estimate.iter().map(|placement| u32::from(placement.distance)).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, VecDeque};

    use super::super::Partition;
    use super::*;
    use crate::job::Stop;
    use crate::puzzle::Shape;

    /// A pattern's distances by a plain search, with every other tile written as `u16::MAX`.
    fn plain_distances(moves: &Moves, pattern: Cells) -> HashMap<Vec<u16>, u16> {
        let solved: Vec<_> = (0..moves.shape.cell_count() as u16).collect();
        let mut queue = VecDeque::from([(forget(&solved, pattern), 0, 0)]);
        let mut distances = HashMap::new();
        while let Some((tiles, blank, distance)) = queue.pop_front() {
            if distances.contains_key(&tiles) {
                continue;
            }
            for ray in moves.rays(blank) {
                let mut tiles = tiles.clone();
                for (from, to) in ray.steps(blank) {
                    tiles.swap(from, to);
                    if moves.metric == Metric::Single && tiles[from] == u16::MAX {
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
                let moves = Moves::new(Shape::new(&axes).unwrap(), metric, 0);
                let partition = Partition::with_tiles(&moves, size);
                let tables = Tables::load(&moves, &partition, None, &Stop::new(), &|_| {}).unwrap();
                let plain = partition.patterns.iter().map(|&cells| plain_distances(&moves, cells));
                let (plain, lookup) = (plain.collect::<Vec<_>>(), <Lookup>::new(&moves, &tables));
                let mut tiles: Vec<_> = (0..moves.shape.cell_count() as u16).collect();
                let (mut estimate, mut blank, mut tile) = (lookup.start(&tiles), 0, 0);
                for _ in 0..1000 {
                    let ray = random.choice(moves.rays(blank)).unwrap();
                    for (from, to) in ray.steps(blank).take(random.usize(1..=ray.reach.into())) {
                        (tile, blank) = (tiles[to].into(), to);
                        lookup.slide(&mut estimate, tile, to, from);
                        tiles.swap(from, to);
                    }
                    lookup.prefetch(&mut estimate, tile, blank);
                    lookup.look_up(&mut estimate, tile);
                    let distances = estimate.map(|placement| placement.distance);
                    assert_eq!(distances, lookup.start(&tiles).map(|placement| placement.distance));
                    for (index, &pattern) in partition.patterns.iter().enumerate() {
                        assert_eq!(distances[index], plain[index][&forget(&tiles, pattern)]);
                    }
                }
            }
        }
    }
}
