//! Where each member of a small group on many pieces has its bit: at its rank.
//!
//! A word, a run and a block are cosets of three subgroups of a [`Base`]'s chain. A move sends a coset to a
//! coset, and multiplies the members inside by one member of the subgroup. So three levels of tables describe
//! a move. A block's table tells where each run goes, and which member of the next subgroup acts inside the
//! run. That member's table does likewise for the words of the run. A third table reorders the bits of a
//! word.

use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::allowance::{Allowance, Overhead};
use super::block::{Address, BLOCKS, Block, GOOD_WORDS, MAX_ENTRIES, MAX_WORDS};
use super::block_graph::{BYTES_PER_EDGE, BlockGraph, Links};
use super::scatter::{BitOrder, Bits, RunMove, RunOrder, RunShuffle};
use crate::job::{JobError, Stop};
use crate::puzzle::{Base, Label, Model, Move, State, allocated, inverse};

/// The bytes that a block or a table takes in the lists that hold it.
const BYTES_PER_ENTRY: f64 = 160.0;
/// A larger group fits no array.
const MAX_ORDER: u128 = 1 << 48;

/// The subgroups of a word, a run and a block.
pub struct Cosets {
    base: Base,
    /// The orders of the chain's subgroups, beginning with the subgroup of a word.
    orders: Vec<u64>,
    /// The index in `orders` of a block's subgroup.
    pub outer: usize,
    degree: f64,
}

impl Cosets {
    /// The cosets with the smallest blocks. `None` unless the positions of `model` are the members of a group
    /// that an array could hold.
    pub fn new(model: &Model) -> Option<Self> {
        let is_group = model.blank().is_none() && model.has_distinct_labels();
        model.total().filter(|&total| is_group && total <= MAX_ORDER)?;
        let sides = model.piece_sets().iter().flat_map(|set| set.places()).map(|it| it.len());
        let word = u64::from(u64::BITS);
        let base = Base::new(&Vec::from_iter(sides), targets(model), word)?;
        let mut orders = base.orders();
        orders.drain(..orders.partition_point(|&order| order <= word) - 1);
        Some(Self { base, orders, outer: 0, degree: model.degree() })
    }

    /// Puts a block's subgroup `outer` steps above a word's subgroup, or at the top of the chain.
    pub fn with_outer(self, outer: usize) -> Self {
        Self { outer: outer.min(self.orders.len() - 1), ..self }
    }

    /// Chooses the blocks that suit `memory`; `None` if there would be too many blocks or edges.
    pub fn for_memory(mut self, memory: f64) -> Option<Self> {
        let good_words = GOOD_WORDS[usize::from(2.0 * self.side_bytes() > memory)];
        while let Some(words) = self.orders.get(self.outer + 1).map(|it| it / self.orders[0]) {
            if words as f64 > if self.blocks() > BLOCKS[0] { MAX_WORDS } else { good_words } {
                break;
            }
            self.outer += 1;
        }
        (self.blocks() <= BLOCKS[1] && self.blocks() * self.degree <= MAX_ENTRIES).then_some(self)
    }

    pub fn word_bits(&self) -> usize {
        self.orders[0] as usize
    }

    pub fn block_words(&self) -> usize {
        (self.capacity() / self.orders[0]) as usize
    }

    pub fn run_words(&self) -> usize {
        (self.run_order() / self.orders[0]) as usize
    }

    pub fn blocks(&self) -> f64 {
        (self.orders[self.orders.len() - 1] / self.capacity()) as f64
    }

    /// The bytes that all blocks take.
    pub fn side_bytes(&self) -> f64 {
        self.blocks() * self.block_words() as f64 * 8.0
    }

    fn capacity(&self) -> u64 {
        self.orders[self.outer]
    }

    /// The order of a run's subgroup, chosen so that the tables take the least memory.
    fn run_order(&self) -> u64 {
        let orders = self.orders[..=self.outer].iter().copied();
        orders.min_by_key(|&order| self.table_bytes(order) as u64).unwrap_or(1)
    }

    /// The most members that must be ranked to find the edges and the tables.
    pub fn ranks_to_find(&self) -> f64 {
        let run = self.run_order();
        self.blocks() * self.degree
            + self.block_tables() * (self.capacity() / run) as f64
            + run as f64 * self.run_words() as f64
    }

    fn block_tables(&self) -> f64 {
        (self.blocks() * self.degree).min(self.capacity() as f64)
    }

    fn table_bytes(&self, run_order: u64) -> f64 {
        let (runs, words) = (self.capacity() / run_order, (run_order / self.orders[0]) as usize);
        let shuffle = size_of::<RunShuffle>() + allocated(4 * words + 16) + allocated(words);
        self.block_tables() * (BYTES_PER_ENTRY + runs as f64 * size_of::<RunMove>() as f64)
            + run_order as f64 * shuffle as f64
    }

    /// An upper bound on the layout's memory.
    pub fn overhead(&self) -> Overhead {
        Overhead {
            table_bytes: self.base.bytes() as f64
                + self.table_bytes(self.run_order())
                + self.blocks() * (BYTES_PER_ENTRY + self.degree * BYTES_PER_EDGE),
            blocks: self.blocks(),
            block_words: self.block_words() as f64,
            longest_move: 1,
        }
    }

    /// The images of the base under the first member of each coset of a subgroup, within a larger one.
    fn firsts(&self, subgroup: u64, within: u64) -> Vec<Vec<u16>> {
        (0..within / subgroup).map(|coset| self.base.images(coset * subgroup)).collect()
    }

    /// Applies the member of this `rank` to each of `firsts`. Gives the coset of `subgroup` that each one
    /// reaches, and the rank of the member that acts inside the coset.
    fn action(&self, rank: u64, firsts: &[Vec<u16>], subgroup: u64) -> Vec<(u32, u32)> {
        let member = self.base.member(rank);
        let ranks = firsts.iter().map(|first| self.base.rank_after(first, &member));
        ranks.map(|rank| ((rank / subgroup) as u32, (rank % subgroup) as u32)).collect()
    }
}

/// For each move, where it takes the side in each slot.
fn targets(model: &Model) -> Vec<Vec<u16>> {
    let of_move = |each: &Move| inverse(&each.sources(model.slot_count()));
    model.modes().flat_map(|mode| model.moves(mode)).map(of_move).collect()
}

/// The blocks of one group and the moves between them. A position is the member that takes each slot
/// to where its side now lies.
pub struct CosetLayout {
    pub cosets: Cosets,
    pub graph: BlockGraph,
    start_labels: Vec<Label>,
    /// For each table, the rank of the member that acts inside the block.
    members: IndexSet<u64>,
}

impl CosetLayout {
    pub fn new(model: &Model, cosets: Cosets, allowance: &Allowance) -> Result<Self, JobError> {
        allowance.admit(cosets.overhead())?;
        let (graph, members) = Default::default();
        let mut layout =
            Self { cosets, graph, start_labels: model.starts()[0].labels.clone(), members };
        for links in layout.links(model, &allowance.stop)? {
            layout.graph.push(links.into_iter().flatten().collect());
        }
        layout.graph.starts.push(Address { block: 0, word: 0, bit: 0 });
        if !model.is_directed() {
            layout.graph.find_colours();
        }
        Ok(layout)
    }

    /// For each block, where each move of `model` leads. The moves must be in the group.
    pub fn links(&mut self, model: &Model, stop: &Stop) -> Result<Links, JobError> {
        let (base, moves, capacity) = (&self.cosets.base, targets(model), self.cosets.capacity());
        let of_block = |block| {
            stop.check()?;
            let first = base.images(block * capacity);
            let link = |step: &Vec<u16>| {
                let rank = base.rank_after(&first, step);
                Some((
                    (rank / capacity) as Block,
                    self.members.insert_full(rank % capacity).0 as u32,
                ))
            };
            Ok(moves.iter().map(link).collect())
        };
        (0..self.cosets.blocks() as u64).map(of_block).collect()
    }

    /// Where a position has its bit, if the position is in the group.
    pub fn address(&self, state: &State) -> Option<Address> {
        let slot = |label| Some(state.labels.iter().position(|it| it == label)? as u16);
        let member = self.start_labels.iter().map(slot).collect::<Option<_>>()?;
        let (rank, capacity) = (self.cosets.base.rank(member)?, self.cosets.capacity());
        let (within, bits) = ((rank % capacity) as usize, self.cosets.word_bits());
        Some(Address { block: (rank / capacity) as Block, word: within / bits, bit: within % bits })
    }

    /// Builds the tables, on the threads of the current pool.
    pub fn prepare(&mut self, allowance: &Allowance) -> Result<(), JobError> {
        let cosets = &self.cosets;
        let (word, run) = (cosets.orders[0], cosets.run_order());
        let [bits, words, runs] = [(1, word), (word, run), (run, cosets.capacity())]
            .map(|(subgroup, within)| cosets.firsts(subgroup, within));
        let bit_order = |rank| {
            BitOrder::new(&Vec::from_iter(cosets.action(rank, &bits, 1).iter().map(|it| it.0)))
        };
        let bit_orders: Arc<[_]> = (0..word).map(bit_order).collect();
        let shuffle = |rank| {
            allowance.stop.check()?;
            let action = cosets.action(rank, &words, word);
            let numbers = action.iter().map(|&(_, inside)| inside as u8).collect();
            Ok(RunShuffle {
                words: Some(action.iter().map(|&(target, _)| target).collect()),
                bits: Bits::ByWord(numbers, bit_orders.clone()),
            })
        };
        let shuffles = (0..run).into_par_iter().map(shuffle);
        let shuffles: Arc<[_]> = shuffles.collect::<Result<Vec<_>, JobError>>()?.into();
        let table = |number: usize| {
            allowance.stop.check()?;
            let action = cosets.action(self.members[number], &runs, run).into_iter();
            Ok((self.members[number] != 0).then(|| RunOrder {
                run_words: words.len(),
                full_word: u64::MAX >> (64 - word),
                runs: action.map(|(target, shuffle)| RunMove { target, shuffle }).collect(),
                shuffles: shuffles.clone(),
            }))
        };
        let tables = (0..self.members.len()).into_par_iter().map(table);
        self.graph.tables = tables.collect::<Result<_, JobError>>()?;
        Ok(())
    }

    /// The label in each slot of the position with this rank.
    pub fn labels(&self, rank: u64) -> Vec<Label> {
        let sources = inverse(&self.cosets.base.member(rank));
        sources.iter().map(|&source| self.start_labels[usize::from(source)]).collect()
    }
}
