//! The memory of a layout, from how many parts of each kind it has.
//!
//! The engine counts the parts as it makes them, whereas a forecast takes upper bounds. So if the forecast
//! fits the memory, the engine fits too.

use std::collections::HashSet;

use super::division::{Division, piece_count};
use crate::engine::bitmap::allowance::Overhead;
use crate::engine::bitmap::block_graph::BYTES_PER_EDGE;
use crate::engine::bitmap::scatter::{RunMove, RunShuffle};
use crate::puzzle::pieces::Transfer;
use crate::puzzle::{Label, Model, allocated, multinomial};

/// The bytes that a block takes in the lists and the index, during the search for blocks.
const BYTES_PER_BLOCK: usize = 160;
/// The bytes that a reordering, or an order of words or bits, takes in the lists and maps.
const BYTES_PER_ENTRY: usize = 192;

/// How many parts a layout has.
#[derive(Clone, Copy, Default)]
pub struct Sizes {
    /// The bytes of the moves, as whole pieces.
    move_bytes: f64,
    pub blocks: f64,
    pub edges: f64,
    pub reorderings: f64,
    /// The shuffles of all tables together.
    pub shuffles: f64,
    pub word_orders: f64,
    pub bit_orders: f64,
}

impl Sizes {
    /// The sizes before any block is found.
    pub fn empty(model: &Model) -> Self {
        let bytes = |changes: &[_]| {
            32 + allocated(changes.len().next_power_of_two().max(4) * size_of::<Transfer>())
        };
        Self { move_bytes: model.changes().map(bytes).sum::<usize>() as f64, ..Self::default() }
    }

    /// Lower bounds on the layout's sizes.
    pub fn at_least(model: &Model, division: &Division) -> Self {
        let capacity = division.block_words() * division.word_bits as f64;
        Self {
            blocks: (model.total().unwrap_or(0) as f64 / capacity).floor(),
            ..Self::empty(model)
        }
    }

    /// Upper bounds on the layout's sizes.
    pub fn at_most(model: &Model, division: &Division) -> Self {
        let blocks = division.blocks(model).ceil();
        let edges = blocks * model.degree();
        let outer = Vec::from_iter(division.outer.iter().map(|kinds| piece_count(kinds)));
        let inner = Vec::from_iter(division.inner_by_orbit().map(piece_count));
        let open = Vec::from_iter(outer.iter().zip(&inner).map(|(outer, inner)| outer + inner));
        let [open, words, bits] =
            [&open[..], &outer, &inner].map(|counts| reorderings(model, division, counts));
        let reorderings = open.min(edges);
        let shuffles = reorderings * division.runs().min(words * bits);
        // The order of the words may also depend on the parity of the bits.
        let (word_orders, bit_orders) = (shuffles.min(2.0 * words), shuffles.min(bits));
        Self { blocks, edges, reorderings, shuffles, word_orders, bit_orders, ..Self::empty(model) }
    }

    pub fn overhead(&self, division: &Division) -> Overhead {
        let labels = |count: usize| allocated(count * size_of::<Label>());
        let outer: usize = division.outer.iter().map(|kinds| piece_count(kinds)).sum();
        let entry = (BYTES_PER_ENTRY
            + labels(outer + division.inner_by_orbit().map(piece_count).sum::<usize>()))
            as f64;
        // The arrangements of the outer pieces are built from an equally long list with one piece fewer.
        let arrangements =
            2.0 * division.run_words() * (size_of::<Vec<Label>>() + labels(outer)) as f64;
        let table_bytes = self.move_bytes
            + arrangements
            + self.blocks * (BYTES_PER_BLOCK + labels(division.pieces.places.len())) as f64
            + self.edges * BYTES_PER_EDGE
            + self.reorderings * (entry + division.runs() * size_of::<RunMove>() as f64)
            + self.shuffles * size_of::<RunShuffle>() as f64
            + self.word_orders * (entry + division.run_words() * size_of::<u32>() as f64)
            + self.bit_orders * 2.0 * entry;
        Overhead {
            table_bytes,
            blocks: self.blocks,
            block_words: division.block_words(),
            longest_move: 1,
        }
    }
}

/// The most ways in which moves can reorder some pieces among themselves, given how many each of the division's
/// orbits has.
fn reorderings(model: &Model, division: &Division, counts: &[usize]) -> f64 {
    let (pieces, places) = (counts.iter().sum::<usize>(), division.pieces.places.len());
    // A blank is never among these pieces. So a swap with a blank moves a single piece to another place in
    // their order.
    if model.blank().is_some() && model.changes().all(|changes| changes.len() == 2) {
        return (pieces * pieces).max(1) as f64;
    }
    // What a move does depends on where the pieces lie among the places that it changes.
    let placings = counts.iter().zip(&division.orbits).map(|(&count, &orbit)| {
        multinomial([count, division.pieces.orbits[orbit].places.len() - count])
    });
    let placings: f64 = placings.product();
    let of_move =
        |changes: &[_]| multinomial([pieces, changes.len().min(places - pieces)]).min(placings);
    let mut moves = HashSet::new();
    let of_moves: f64 = model.changes().filter(|&changes| moves.insert(changes)).map(of_move).sum();
    let of_orbit = |(&count, &orbit): (&usize, &usize)| {
        multinomial(vec![1; count]) * (division.pieces.side_count(orbit) as f64).powi(count as i32)
    };
    of_moves.min(counts.iter().zip(&division.orbits).map(of_orbit).product())
}
