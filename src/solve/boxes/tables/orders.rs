//! Numbering the orders of a pattern's tiles, and shifting one tile within an order.
//!
//! An order's number is its Lehmer code. A shift changes only the digits that it spans, so a
//! table over those few digits, which stays in the processor's cache, says what to add.

use std::cmp::Ordering;

use crate::puzzle::{rank_permutation, unrank_permutation};

/// One tile's shift within the order, from one index to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Shift {
    pub from: u8,
    pub to: u8,
}

impl Shift {
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from }
    }
}

/// The orders of some number of tiles, at most 8.
pub(super) struct Orders {
    tiles: usize,
    count: usize,
    /// By a shift's old index and then its new one.
    spans: Vec<Span>,
}

/// The digits that a shift changes.
struct Span {
    /// The value of the lowest.
    unit: Divisor,
    /// How many values those digits have together.
    values: Divisor,
    /// For each value, what the shift adds to the order, modulo 2^16.
    changes: Vec<u16>,
}

/// Divides 16-bit numbers by multiplying.
struct Divisor {
    value: usize,
    inverse: u64,
}

impl Divisor {
    fn new(value: usize) -> Self {
        Self { value, inverse: (1u64 << 32).div_ceil(value as u64) }
    }

    #[inline]
    fn quotient(&self, number: usize) -> usize {
        ((number as u64 * self.inverse) >> 32) as usize
    }
}

impl Orders {
    /// Prepares the shifts that pass at most `most_passed` other tiles.
    pub fn new(tiles: usize, most_passed: usize) -> Self {
        let span = |index: usize| {
            let (from, to) = (index / tiles, index % tiles);
            let unit: usize = (1..tiles - from.max(to)).product();
            let values = match from.abs_diff(to) {
                passed if passed == 0 || passed > most_passed => 1,
                _ => (tiles - from.max(to)..=tiles - from.min(to)).product(),
            };
            let change = |value: usize| {
                let mut order = decode(tiles, value * unit);
                match from.cmp(&to) {
                    Ordering::Less => order[from..=to].rotate_left(1),
                    _ => order[to..=from].rotate_right(1),
                }
                order_number(&order).wrapping_sub((value * unit) as u16)
            };
            let changes = (0..values).map(change).collect();
            Span { unit: Divisor::new(unit), values: Divisor::new(values), changes }
        };
        Self { tiles, count: (1..=tiles).product(), spans: (0..tiles * tiles).map(span).collect() }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn shifted(&self, order: u16, shift: Shift) -> u16 {
        let Span { unit, values, changes } = &self.spans[self.index(shift)];
        let upper = unit.quotient(order.into());
        order.wrapping_add(changes[upper - values.quotient(upper) * values.value])
    }

    #[inline]
    fn index(&self, shift: Shift) -> usize {
        usize::from(shift.from) * self.tiles + usize::from(shift.to)
    }
}

/// The number of an order. Tiles in increasing order have number 0.
pub(super) fn order_number(tiles: &[usize]) -> u16 {
    rank_permutation(tiles) as u16
}

fn decode(tiles: usize, number: usize) -> Vec<usize> {
    unrank_permutation(tiles, number as u128).expect("the number is less than the factorial")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shift_takes_one_tile_out_and_puts_it_back() {
        let orders = Orders::new(8, 7);
        for number in (0..40320).step_by(7).chain([40319]) {
            for (from, to) in (0..8).flat_map(|from| (0..8).map(move |to| (from, to))) {
                let mut order = decode(8, number.into());
                let tile = order.remove(from.into());
                order.insert(to.into(), tile);
                assert_eq!(orders.shifted(number, Shift { from, to }), order_number(&order));
            }
        }
    }
}
