//! Numbering the placements of a pattern's tiles and the blank.
//!
//! A placement is the set of cells that the tiles cover, the blank's region, and the order in
//! which the tiles are met when the box is read. The first two make a *block*. A move takes a
//! whole block to another, and changes every order in it in the same way: one tile shifts.

use super::orders::{Orders, Shift};
use crate::puzzle::Metric;
use crate::solve::boxes::moves::Moves;

/// A set of cells.
pub(super) type Cells = u32;

/// The blank's advance by one cell, as it acts on a block.
#[derive(Debug, Clone, Copy)]
pub(super) struct Transition {
    /// The block that the transition leads to.
    pub block: u32,
    /// What the transition does to the order, if anything.
    pub shift: Option<Shift>,
    /// Whether the transition begins a move, rather than prolonging the move before.
    pub is_first: bool,
}

/// The placements of any pattern of some size. With single-tile moves only the pattern's own
/// moves count, so a region is all that the blank can reach without one; otherwise it is a cell.
pub(super) struct Placements {
    pub orders: Orders,
    cells: usize,
    /// A set's number is the sum of an entry for its upper half and one for its lower half.
    halves: [Vec<u32>; 2],
    /// The first block of each set.
    first_blocks: Vec<u32>,
    /// For each set and cell of the blank, which of the set's blocks that is.
    regions: Vec<u8>,
    /// The covered cells and the blank's region, for each block.
    contents: Vec<(Cells, Cells)>,
}

impl Placements {
    pub fn new(moves: &Moves, tiles: usize) -> Self {
        let cells = moves.shape.cell_count();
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
        let free_moves: Vec<Cells> = (0..cells).map(|cell| free_moves(moves, cell)).collect();
        let (mut first_blocks, mut contents) = (Vec::new(), Vec::new());
        let mut regions = vec![0; sets.len() * cells];
        for (&covered, regions) in sets.iter().zip(regions.chunks_mut(cells)) {
            let first = contents.len();
            first_blocks.push(first as u32);
            let mut left = !covered & Cells::MAX >> (Cells::BITS as usize - cells);
            while left != 0 {
                let (before, mut edge) = (left, 1 << left.trailing_zeros());
                while edge != 0 {
                    let cell = Cells::trailing_zeros(edge) as usize;
                    regions[cell] = (contents.len() - first) as u8;
                    left ^= 1 << cell;
                    edge = (edge | free_moves[cell]) & left;
                }
                contents.push((covered, before ^ left));
            }
        }
        let orders = Orders::new(tiles, moves.shape.strides()[0] - 1);
        Self { orders, cells, halves, first_blocks, regions, contents }
    }

    pub fn block_count(&self) -> usize {
        self.contents.len()
    }

    /// The 64-bit words that hold a bit for each order.
    #[inline]
    pub fn words_per_block(&self) -> usize {
        self.orders.count().div_ceil(64)
    }

    #[inline]
    pub fn block(&self, covered: Cells, blank: usize) -> usize {
        let (covered, low_bits) = (covered as usize, self.cells / 2);
        let set = self.halves[0][covered >> low_bits] + self.halves[1][covered & !(!0 << low_bits)];
        let set = set as usize;
        self.first_blocks[set] as usize + usize::from(self.regions[set * self.cells + blank])
    }

    /// Appends the transitions of every move that counts from `block`.
    pub fn transitions(&self, moves: &Moves, block: usize, transitions: &mut Vec<Transition>) {
        let (start, region) = self.contents[block];
        for blank in (0..self.cells).filter(|cell| region >> cell & 1 == 1) {
            for ray in moves.rays(blank) {
                let mut covered = start;
                for (from, to) in ray.steps(blank).filter(|(_, to)| region >> to & 1 == 0) {
                    let shift = (covered >> to & 1 == 1).then(|| slide(&mut covered, to, from));
                    transitions.push(Transition {
                        block: self.block(covered, to) as u32,
                        shift: shift.filter(|shift| shift.from != shift.to),
                        is_first: from == blank,
                    });
                }
            }
        }
    }
}

/// The cells that a blank in `cell` enters at no cost, if no tile of the pattern is there.
fn free_moves(moves: &Moves, cell: usize) -> Cells {
    match moves.metric {
        Metric::Single => {
            moves.rays(cell).iter().flat_map(|ray| ray.steps(cell)).map(|(_, to)| 1 << to).sum()
        }
        _ => 0,
    }
}

/// Moves the tile in `from` to `to`, and gives the shift that this makes.
#[inline]
pub(super) fn slide(covered: &mut Cells, from: usize, to: usize) -> Shift {
    let others = *covered ^ 1 << from;
    let index = |cell: usize| (others & !(!0 << cell)).count_ones() as u8;
    *covered = others | 1 << to;
    Shift { from: index(from), to: index(to) }
}
