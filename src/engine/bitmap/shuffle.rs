//! What a move does inside a block.
//!
//! A move carries one tile past some others. If the tile passes no tile of its own kind, every position keeps
//! its word and its bit. An outer tile that passes outer tiles reorders the words, and an inner tile that
//! passes inner tiles reorders the bits of every word alike.

use std::sync::OnceLock;

use super::patterns::swaps;
use super::scatter::RunOrder;

/// The most inner tiles. Two of them count as alike, so that their 60 orders fill one word.
pub const MAX_INNER: usize = 5;
/// The weights of the digits of a bit's number, and so the distances that a swap moves a bit.
pub const BIT_STRIDES: [u32; 3] = [1, 3, 12];
/// A table of runs covers the orders of at least this many tiles, so that its loop is long.
const MIN_TABLE_TILES: usize = 5;

/// How the positions of one block are reordered on their way to another.
#[derive(Clone, Copy)]
pub enum Shuffle<'a> {
    None,
    Words(&'a WordOrder),
    Bits(&'a [BitSwap]),
    /// For puzzles other than boxes.
    Runs(&'a RunOrder),
}

/// A reordering of words that repeats with a period, and keeps runs of words together.
pub struct WordOrder {
    /// The words in a run.
    pub run: usize,
    /// For each run of a period, the run that it comes from.
    pub sources: Vec<u32>,
}

/// The swap of two neighbouring inner tiles. Each stride has a mask of the bits that change places with the
/// bit one stride higher.
pub type BitSwap = [u64; 3];

/// The shuffles of one layout, each made when it is first needed.
pub struct Shuffles {
    inner: usize,
    outer: usize,
    words: Vec<OnceLock<WordOrder>>,
    bits: Vec<OnceLock<Vec<BitSwap>>>,
}

impl Shuffles {
    pub fn new(inner: usize, outer: usize) -> Self {
        Self {
            inner,
            outer,
            words: (0..outer * outer).map(|_| OnceLock::new()).collect(),
            bits: (0..inner * inner).map(|_| OnceLock::new()).collect(),
        }
    }

    /// The shuffle that moves an outer tile from place `from` to place `to` among the outer tiles.
    pub fn outer(&self, from: usize, to: usize) -> Shuffle<'_> {
        let order = &self.words[from * self.outer + to];
        Shuffle::Words(order.get_or_init(|| word_order(self.outer, from, to)))
    }

    /// The shuffle that moves an inner tile from place `from` to place `to` among the inner tiles.
    pub fn inner(&self, from: usize, to: usize) -> Shuffle<'_> {
        let make = || swaps(from, to).map(|place| bit_swap(self.inner, place)).collect();
        Shuffle::Bits(self.bits[from * self.inner + to].get_or_init(make))
    }
}

/// Words are numbered by Lehmer code, where a swap of neighbours changes only their two digits.
fn word_order(tiles: usize, from: usize, to: usize) -> WordOrder {
    let places = from.min(to).min(tiles.saturating_sub(MIN_TABLE_TILES))..from.max(to) + 1;
    let mut digits = vec![0; tiles];
    let source = |mut number: usize| {
        for place in places.clone().rev() {
            (number, digits[place]) = (number / (tiles - place), number % (tiles - place));
        }
        for place in swaps(to, from) {
            let (first, second) = (digits[place], digits[place + 1]);
            (digits[place], digits[place + 1]) =
                if first > second { (second, first - 1) } else { (second + 1, first) };
        }
        places.clone().fold(0, |number, place| number * (tiles - place) + digits[place]) as u32
    };
    let runs = places.clone().map(|place| tiles - place).product();
    WordOrder { run: (1..=tiles - places.end).product(), sources: (0..runs).map(source).collect() }
}

/// How many bits of a word are used.
pub fn bit_count(inner: usize) -> usize {
    (3..=inner).product()
}

/// The bit of an order of the inner tiles 0, 1, ..., in which 0 and 1 count as alike. Each other
/// tile has a digit: how many lesser tiles come before it.
pub fn bit_of(order: &[usize]) -> usize {
    let lesser_before = |at: usize| order[..at].iter().filter(|&&tile| tile < order[at]).count();
    let distinct = (0..order.len()).filter(|&at| order[at] >= 2);
    distinct.map(|at| lesser_before(at) * BIT_STRIDES[order[at] - 2] as usize).sum()
}

/// The order that has this bit and tile 0 before tile 1.
pub fn order_of(inner: usize, bit: usize) -> Vec<usize> {
    let mut order: Vec<_> = (0..inner.min(2)).collect();
    for tile in 2..inner {
        order.insert(bit / BIT_STRIDES[tile - 2] as usize % (tile + 1), tile);
    }
    order
}

/// A swap of neighbours changes only the greater tile's digit, by one.
fn bit_swap(inner: usize, place: usize) -> BitSwap {
    let mut masks = [0; 3];
    for bit in 0..bit_count(inner) {
        let order = order_of(inner, bit);
        if order[place] > order[place + 1] && order[place] >= 2 {
            masks[order[place] - 2] |= 1 << bit;
        }
    }
    masks
}
