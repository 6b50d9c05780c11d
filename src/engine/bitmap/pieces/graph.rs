//! The blocks that the starts lead to, found by a search in which all open pieces look alike.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::arrangements::Reordering;
use super::division::{Division, Parity};
use super::sizes::Sizes;
use super::tables::Interior;
use crate::engine::bitmap::allowance::{Allowance, Overhead};
use crate::engine::bitmap::block::{Address, Block};
use crate::engine::bitmap::block_graph::{BlockGraph, Links};
use crate::job::{JobError, Stop};
use crate::puzzle::pieces::Transfer;
use crate::puzzle::{Label, Mode, Model, State, is_odd};

/// Stands for any open piece.
const OPEN: Label = Label(u16::MAX);
/// The search for blocks checks its memory and the stop request after every this many edges.
const EDGES_PER_CHECK: f64 = 1024.0;

/// What a block fixes.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    mode: Mode,
    parity: bool,
    /// The label in each place.
    labels: Vec<Label>,
}

/// The blocks of one puzzle and the moves between them.
pub struct PieceLayout {
    pub division: Division,
    pub graph: BlockGraph,
    interior: Interior,
    /// The places, in the order in which open places are counted.
    order: Vec<usize>,
    start_labels: Vec<Label>,
    keys: IndexSet<Key, RandomState>,
    /// The reordering of each table of the graph.
    reorderings: IndexSet<Reordering, RandomState>,
    sizes: Sizes,
}

impl PieceLayout {
    pub fn new(model: &Model, division: Division, allowance: &Allowance) -> Result<Self, JobError> {
        allowance.admit(Sizes::at_least(model, &division).overhead(&division))?;
        let places = |&orbit: &usize| division.pieces.orbits[orbit].places.clone();
        let mut layout = Self {
            graph: BlockGraph::default(),
            interior: Interior::new(&division),
            order: division.orbits.iter().flat_map(places).collect(),
            start_labels: model.starts()[0].labels.clone(),
            division,
            keys: IndexSet::default(),
            reorderings: IndexSet::default(),
            sizes: Sizes::empty(model),
        };
        for start in model.starts() {
            let (key, word, bit) = layout.locate(start);
            let block = layout.keys.insert_full(key).0 as Block;
            layout.graph.starts.push(Address { block, word, bit });
        }
        layout.graph.starts.sort();
        layout.search(model, allowance)?;
        if !model.is_directed() {
            layout.graph.find_colours();
        }
        Ok(layout)
    }

    fn locate(&self, state: &State) -> (Key, usize, usize) {
        let Division { pieces, orbits, outer, .. } = &self.division;
        let mut labels: Vec<_> =
            pieces.places.iter().map(|place| state.labels[place.slot.index()]).collect();
        let mut open = Vec::new();
        for ((&orbit, outer), inner) in orbits.iter().zip(outer).zip(self.division.inner_by_orbit())
        {
            let kinds = || outer.iter().chain(inner);
            for label in &mut labels[pieces.orbits[orbit].places.clone()] {
                if kinds().any(|kind| kind.labels.contains(label)) {
                    open.push(std::mem::replace(label, OPEN));
                }
            }
        }
        let (parity, word, bit) = self.interior.locate(&open, &self.division);
        (Key { mode: state.mode, parity, labels }, word, bit)
    }

    /// Where a position has its bit, unless no block has the position.
    pub fn address(&self, state: &State) -> Option<Address> {
        let (key, word, bit) = self.locate(state);
        Some(Address { block: self.keys.get_index_of(&key)? as Block, word, bit })
    }

    /// For each block, where each move of `model` leads. The model may have other moves than the layout's.
    pub fn links(&mut self, model: &Model, stop: &Stop) -> Result<Links, JobError> {
        let (moves, mut links) = (self.transfers(model), Links::new());
        for key in &self.keys {
            stop.check()?;
            let mut own = Vec::new();
            for (to, transfers) in &moves[key.mode.index()] {
                own.push(self.apply(key, *to, transfers, model).and_then(|(next, reordering)| {
                    let block = self.keys.get_index_of(&next)? as Block;
                    Some((block, self.reorderings.insert_full(reordering).0 as u32))
                }));
            }
            links.push(own);
        }
        Ok(links)
    }

    /// For each mode, the mode after each move, and what the move does to the pieces.
    fn transfers(&self, model: &Model) -> Vec<Vec<(Mode, Vec<Transfer>)>> {
        let pieces = &self.division.pieces;
        let moves =
            |mode| model.moves(mode).iter().map(|each| (each.to, pieces.transfers(each))).collect();
        model.modes().map(moves).collect()
    }

    fn search(&mut self, model: &Model, allowance: &Allowance) -> Result<(), JobError> {
        let moves = self.transfers(model);
        let mut next_check = EDGES_PER_CHECK;
        while let Some(key) = self.keys.get_index(self.graph.block_count()).cloned() {
            let mut edges = Vec::new();
            for (to, transfers) in &moves[key.mode.index()] {
                let Some((next, reordering)) = self.apply(&key, *to, transfers, model) else {
                    continue;
                };
                let next = self.keys.insert_full(next).0 as Block;
                edges.push((next, self.reorderings.insert_full(reordering).0 as u32));
            }
            self.sizes.edges += self.graph.push(edges) as f64;
            (self.sizes.blocks, self.sizes.reorderings) =
                (self.keys.len() as f64, self.reorderings.len() as f64);
            if self.sizes.edges >= next_check {
                allowance.check(self.overhead())?;
                next_check += EDGES_PER_CHECK;
            }
        }
        Ok(())
    }

    /// The block that a move leads to, and the move's reordering; `None` if that block is illegal.
    fn apply(
        &self,
        key: &Key,
        mode: Mode,
        transfers: &[Transfer],
        model: &Model,
    ) -> Option<(Key, Reordering)> {
        let (pieces, mut labels) = (&self.division.pieces, key.labels.clone());
        let mut before = vec![(0, 0); labels.len()];
        (0..=u8::MAX)
            .zip(self.open_places(&labels))
            .for_each(|(rank, place)| before[place].0 = rank);
        let mut after = before.clone();
        for &Transfer { place, source, twist } in transfers {
            after[place] = (before[source].0, twist as u8);
            labels[place] = match key.labels[source] {
                OPEN => OPEN,
                label => pieces.turned(label, twist),
            };
        }
        let is_illegal = model.forbidden().iter().any(|&(slot, label)| {
            let side = pieces.side(slot).filter(|&(place, _)| labels[place] != OPEN);
            side.is_some_and(|(place, twist)| pieces.turned(labels[place], twist) == label)
        });
        let reordering: Reordering = self.open_places(&labels).map(|place| after[place]).collect();
        let flips = self.division.parity == Parity::InBlock
            && is_odd(&reordering[..self.division.open_in_inner_orbit()]);
        (!is_illegal).then_some((Key { mode, parity: key.parity ^ flips, labels }, reordering))
    }

    fn open_places(&self, labels: &[Label]) -> impl Iterator<Item = usize> {
        self.order.iter().copied().filter(move |&place| labels[place] == OPEN)
    }

    /// Builds the tables, on the threads of the current pool.
    pub fn prepare(&mut self, allowance: &Allowance) -> Result<(), JobError> {
        let shuffles = AtomicUsize::new(0);
        let sizes = || {
            let mut sizes = self.sizes;
            [sizes.word_orders, sizes.bit_orders] =
                self.interior.order_counts().map(|count| count as f64);
            sizes.shuffles = shuffles.load(Relaxed) as f64;
            sizes
        };
        let table = |number: usize| {
            allowance.check(sizes().overhead(&self.division))?;
            let reordering = &self.reorderings[number];
            let changes = reordering.iter().zip(0..=u8::MAX).any(|(&how, place)| how != (place, 0));
            let table = changes.then(|| self.interior.table(reordering, &self.division));
            shuffles.fetch_add(table.as_ref().map_or(0, |table| table.shuffles.len()), Relaxed);
            Ok(table)
        };
        let tables = (0..self.reorderings.len()).into_par_iter().map(table);
        self.graph.tables = tables.collect::<Result<_, JobError>>()?;
        self.sizes = sizes();
        Ok(())
    }

    pub fn overhead(&self) -> Overhead {
        self.sizes.overhead(&self.division)
    }

    pub fn mode(&self, block: Block) -> Mode {
        self.keys[block as usize].mode
    }

    /// The label in each slot of the position at an address.
    pub fn labels(&self, Address { block, word, bit }: Address) -> Option<Vec<Label>> {
        let key = &self.keys[block as usize];
        let mut open = self.interior.labels((key.parity, word, bit), &self.division)?.into_iter();
        let mut labels = self.start_labels.clone();
        for &place in &self.order {
            let label =
                Some(key.labels[place]).filter(|&label| label != OPEN).or_else(|| open.next())?;
            self.division.pieces.put(place, label, &mut labels);
        }
        Some(labels)
    }
}
