//! Numbering the placements of a pattern's tiles and the blank.
//!
//! A placement is the set of cells that the tiles cover, the blank's region, and the order in
//! which the tiles are met when the box is read. The first two make a *block*. A move takes a
//! whole block to another, and changes every order in it in the same way: one tile shifts.

use super::super::lattice::Lattice;
use crate::puzzle::Metric;

/// A set of cells.
pub(super) type Cells = u32;

/// One tile's shift within the order: its old rank times the number of tiles, plus its new rank.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shift(u8);

/// One more cell of a move, from a block.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    /// The block after this step.
    pub block: u32,
    /// What the step does to the order and what undoes it, unless the order stays.
    pub shifts: Option<[Shift; 2]>,
    /// Whether this step begins a move, rather than prolong the one before.
    pub is_first: bool,
}

/// The placements of any pattern of some size. With single-tile moves only the pattern's own
/// moves count, so a region is all that the blank can reach without one; otherwise it is a cell.
pub(super) struct Space {
    tiles: usize,
    cells: usize,
    orders: usize,
    /// A set's number is the sum of an entry for its upper half and one for its lower half.
    halves: [Vec<u32>; 2],
    /// The block for each set's number and cell of the blank.
    blocks: Vec<u32>,
    /// The covered cells and the blank's region, for each block.
    contents: Vec<(Cells, Cells)>,
    /// For each shift, the order that each order becomes.
    shifted: Vec<u16>,
}

impl Space {
    pub fn new(lattice: &Lattice, tiles: usize) -> Self {
        let (cells, orders) = (lattice.cell_count(), (1..=tiles).product());
        let low_bits = cells / 2;
        let mut lows_by_size = vec![Vec::new(); cells + 1];
        let mut halves = [Vec::new(), Vec::new()];
        for low in 0..(1 as Cells) << low_bits {
            let alike = &mut lows_by_size[low.count_ones() as usize];
            halves[1].push(alike.len() as u32);
            alike.push(low);
        }
        let mut sets = Vec::new();
        for high in 0..(1 as Cells) << (cells - low_bits) {
            halves[0].push(sets.len() as u32);
            if let Some(rest) = tiles.checked_sub(high.count_ones() as usize) {
                sets.extend(lows_by_size[rest].iter().map(|low| high << low_bits | low));
            }
        }
        let free_moves: Vec<Cells> = (0..cells).map(|cell| free_moves(lattice, cell)).collect();
        let (mut blocks, mut contents) = (vec![0; sets.len() * cells], Vec::new());
        for (&covered, blocks) in sets.iter().zip(blocks.chunks_mut(cells)) {
            let mut left = !covered & Cells::MAX >> (Cells::BITS as usize - cells);
            while left != 0 {
                let (before, mut edge) = (left, 1 << left.trailing_zeros());
                while edge != 0 {
                    let cell = Cells::trailing_zeros(edge) as usize;
                    blocks[cell] = contents.len() as u32;
                    left ^= 1 << cell;
                    edge = (edge | free_moves[cell]) & left;
                }
                contents.push((covered, before ^ left));
            }
        }
        Self { tiles, cells, orders, halves, blocks, contents, shifted: all_shifts(tiles, orders) }
    }

    pub fn block_count(&self) -> usize {
        self.contents.len()
    }

    /// The 64-bit words that hold a bit for each order.
    #[inline]
    pub fn words_per_block(&self) -> usize {
        self.orders.div_ceil(64)
    }

    #[inline]
    pub fn block(&self, covered: Cells, blank: usize) -> usize {
        let (covered, low_bits) = (covered as usize, self.cells / 2);
        let set = self.halves[0][covered >> low_bits] + self.halves[1][covered & !(!0 << low_bits)];
        self.blocks[set as usize * self.cells + blank] as usize
    }

    /// The number of an order, given as anything that sorts as the solved order does. That is 0.
    pub fn order(tiles: &[usize]) -> u16 {
        let digit = |at: usize| tiles[at..].iter().filter(|&&tile| tile < tiles[at]).count();
        (0..tiles.len()).fold(0, |order, at| order * (tiles.len() - at) + digit(at)) as u16
    }

    /// Moves the tile in `from` to `to`, and gives the shift that this makes.
    #[inline]
    pub fn slide(&self, covered: &mut Cells, from: usize, to: usize) -> Shift {
        let others = *covered ^ 1 << from;
        let rank = |cell: usize| (others & !(!0 << cell)).count_ones() as u8;
        *covered = others | 1 << to;
        Shift(rank(from) * self.tiles as u8 + rank(to))
    }

    /// The order that each order becomes.
    #[inline]
    pub fn shifted(&self, shift: Shift) -> &[u16] {
        &self.shifted[shift.0 as usize * self.orders..][..self.orders]
    }

    /// Appends the steps of every move that counts from `block`.
    pub fn steps(&self, lattice: &Lattice, block: usize, steps: &mut Vec<Step>) {
        let (start, region) = self.contents[block];
        for blank in (0..self.cells).filter(|cell| region >> cell & 1 == 1) {
            for ray in lattice.rays(blank) {
                let mut covered = start;
                for (from, to) in ray.steps(blank).filter(|(_, to)| region >> to & 1 == 0) {
                    let shifts = (covered >> to & 1 == 1).then(|| {
                        let shift = self.slide(&mut covered, to, from);
                        [shift, self.slide(&mut covered.clone(), from, to)]
                    });
                    steps.push(Step {
                        block: self.block(covered, to) as u32,
                        shifts: shifts.filter(|[shift, undoing]| shift.0 != undoing.0),
                        is_first: from == blank,
                    });
                }
            }
        }
    }
}

/// The cells that a blank in `cell` enters at no cost, if no tile of the pattern is there.
fn free_moves(lattice: &Lattice, cell: usize) -> Cells {
    match lattice.metric {
        Metric::Single => {
            lattice.rays(cell).iter().flat_map(|ray| ray.steps(cell)).map(|(_, to)| 1 << to).sum()
        }
        Metric::Multi => 0,
    }
}

/// Orders are numbered by their Lehmer codes, where swapping two neighbours changes two digits.
fn all_shifts(tiles: usize, orders: usize) -> Vec<u16> {
    let swap = |rank: usize| -> Vec<u16> {
        let base = tiles - rank;
        let unit: usize = (1..base - 1).product();
        let swapped = |order: usize| {
            let pair = order / unit % (base * (base - 1));
            let (left, right) = (pair / (base - 1), pair % (base - 1));
            let (left, right) = if left > right { (right, left - 1) } else { (right + 1, left) };
            (order - pair * unit + (left * (base - 1) + right) * unit) as u16
        };
        (0..orders).map(swapped).collect()
    };
    let swaps: Vec<_> = (0..tiles - 1).map(swap).collect();
    let mut shifted = Vec::with_capacity(tiles * tiles * orders);
    for (from, to) in (0..tiles).flat_map(|from| (0..tiles).map(move |to| (from, to))) {
        let start = shifted.len();
        shifted.extend((0..orders).map(|order| order as u16));
        for swap in swaps[to.min(from)..from].iter().rev().chain(&swaps[from..to.max(from)]) {
            shifted[start..].iter_mut().for_each(|order| *order = swap[*order as usize]);
        }
    }
    shifted
}
