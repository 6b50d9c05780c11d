//! The coordinate of a position, and what a move does to a coordinate.

use std::ptr;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use crate::engine::bitmap::block::{Address, Block};
use crate::engine::bitmap::block_graph::Links;
use crate::engine::bitmap::layout::Layout;
use crate::engine::bitmap::scatter::{BitOrder, Bits, RunOrder, RunShuffle};
use crate::engine::memory::prefetch;
use crate::puzzle::State;

/// Where an illegal move leads.
const NO_BLOCK: Block = Block::MAX;

/// The place of one position in the array.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Coordinate {
    block: Block,
    run: u32,
    /// 64 times the word's number in its run, plus the bit.
    within: u32,
}

/// A layout, with its tables copied into flat lists that need no branch.
pub struct Numbering {
    pub(super) layout: Arc<Layout>,
    block_words: usize,
    run_words: usize,
    most_moves: usize,
    /// For each block, room for the most moves. A move has its block, and where its table begins in `runs`.
    links: Vec<(Block, u32)>,
    /// For each run of a table, its target, and where its orders begin in `words` and in `bits`.
    runs: Vec<[u32; 3]>,
    /// For each word of an order, 64 times its target, plus the number of its own order of the bits.
    words: Vec<u32>,
    bits: Vec<[u8; 64]>,
}

impl Numbering {
    /// `layout` must be prepared, with the tables that `links` name.
    pub(super) fn new(layout: Layout, links: Links, run_words: usize) -> Self {
        let layout = Arc::new(layout);
        let mut numbering = Self {
            block_words: layout.block_words(),
            layout: layout.clone(),
            run_words,
            most_moves: links.iter().map(Vec::len).fold(1, usize::max),
            links: Vec::new(),
            runs: Vec::new(),
            words: (0..run_words as u32).map(|word| 64 * word).collect(),
            bits: vec![BitOrder::new(&[]).targets()],
        };
        let (runs, mut copied) = (numbering.block_words / run_words, HashMap::new());
        for table in layout.graph().iter().flat_map(|graph| &graph.tables) {
            for run in 0..runs {
                let (target, [words, bits]) = match table {
                    None => (run as u32, [0, 0]),
                    Some(RunOrder { runs, shuffles, .. }) => {
                        let shuffle = &shuffles[runs[run].shuffle as usize];
                        (runs[run].target, numbering.copy(shuffle, &mut copied))
                    }
                };
                numbering.runs.push([target, words, bits]);
            }
        }
        for own in links {
            let link = |link: Option<_>| {
                link.map_or((NO_BLOCK, 0), |(to, table)| (to, table * runs as u32))
            };
            numbering
                .links
                .extend(own.into_iter().pad_using(numbering.most_moves, |_| None).map(link));
        }
        numbering
    }

    /// Where the orders of a shuffle begin. Shuffles share their orders, which `copied` knows by address.
    fn copy(&mut self, shuffle: &RunShuffle, copied: &mut HashMap<usize, u32>) -> [u32; 2] {
        let (numbers, orders) = match &shuffle.bits {
            Bits::Kept => (&[][..], &[][..]),
            Bits::All(order) => (&[][..], std::slice::from_ref(&**order)),
            Bits::ByWord(numbers, orders) => (&numbers[..], &orders[..]),
        };
        let words = shuffle.words.as_deref().map_or(0, |targets| {
            *copied.entry(targets.as_ptr().addr()).or_insert_with(|| {
                let number = |word| numbers.get(word).map_or(0, |&number| u32::from(number));
                self.words.extend((0..targets.len()).map(|word| 64 * targets[word] + number(word)));
                (self.words.len() - targets.len()) as u32
            })
        });
        let bits = orders.first().map_or(0, |first| {
            *copied.entry(ptr::from_ref(first).addr()).or_insert_with(|| {
                self.bits.extend(orders.iter().map(BitOrder::targets));
                (self.bits.len() - orders.len()) as u32
            })
        });
        [words, bits]
    }

    /// How many words the array has.
    pub fn word_count(&self) -> usize {
        self.layout.blocks().len() * self.block_words
    }

    /// About the memory of the layout and the lists.
    pub fn bytes(&self) -> u64 {
        let lists = 8 * self.links.len() + 12 * self.runs.len() + 4 * self.words.len();
        self.layout.overhead().table_bytes as u64 + (lists + 64 * self.bits.len()) as u64
    }

    /// The coordinate of a position that has the right pieces in each orbit. Without one, no moves join the
    /// position to a start.
    pub fn locate(&self, state: &State) -> Option<Coordinate> {
        let Address { block, word, bit } = self.layout.address(state)?;
        let (run, word) = (word / self.run_words, word % self.run_words);
        Some(Coordinate { block, run: run as u32, within: (64 * word + bit) as u32 })
    }

    /// Starts to load what [`Self::step`] reads first.
    #[inline(always)]
    pub fn prefetch(&self, at: Coordinate, number: usize) {
        prefetch(&self.links, self.link(at, number));
    }

    #[inline(always)]
    fn link(&self, at: Coordinate, number: usize) -> usize {
        at.block as usize * self.most_moves + number
    }

    /// The coordinate after the move with this number, unless the move is illegal.
    #[inline(always)]
    pub fn step(&self, at: Coordinate, number: usize) -> Option<Coordinate> {
        let (block, table) = self.links[self.link(at, number)];
        if block == NO_BLOCK {
            return None;
        }
        let [run, words, bits] = self.runs[(table + at.run) as usize];
        let word = self.words[(words + at.within / 64) as usize];
        let bit = self.bits[(bits + word % 64) as usize][(at.within % 64) as usize];
        Some(Coordinate { block, run, within: word & !63 | u32::from(bit) })
    }

    #[inline]
    pub(super) fn word_and_bit(
        &self,
        Coordinate { block, run, within }: Coordinate,
    ) -> (usize, usize) {
        let first = block as usize * self.block_words + run as usize * self.run_words;
        (first + within as usize / 64, within as usize % 64)
    }
}
