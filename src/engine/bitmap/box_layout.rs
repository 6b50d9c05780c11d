//! Where each position of distinct tiles and one blank on a box has its bit.
//!
//! Write a position as the blank's cell and the sequence of the other tiles, read along the shortest axis
//! first. An *offset* is an index into that sequence. A move takes one tile out and puts it back a few
//! offsets away. A move along the shortest axis leaves the sequence unchanged.
//!
//! The last five tiles are *inner*, and some tiles before them are *outer*. Each remaining tile is a kind of
//! its own. A *block* is a cell for the blank and a *pattern*: the kind at each offset. A block's words are
//! the orders of the outer tiles. A word's bits are the orders of the inner tiles. Two inner tiles count as
//! alike, since parity tells them apart. So a move sends a whole block to a whole block.
//!
//! A block's number is its pattern's number times the number of cells, plus the blank's place. So the blocks
//! that a move joins are mostly near each other.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::allowance::{Allowance, Overhead, vast};
use super::block::{Address, Block, Edge};
use super::patterns::{INNER, OUTER, Patterns};
use super::shuffle::{MAX_INNER, Shuffle, Shuffles, bit_count, bit_of, order_of};
use crate::job::JobError;
use crate::puzzle::{Cell, Grid, Label, Metric, Mode, Position, Ranking, Tile, unrank_permutation};

/// The most cells that the blank may be able to reach. The array for 18 cells takes 427 TB.
const MAX_CELLS: usize = 18;
/// Blocks are made larger until there are at most this many, so that their tables stay small.
pub const MAX_BLOCKS: u64 = 1 << 19;
/// A block has at most 10! words, or 29 MB, because it must fit in a message and many times in memory.
const MAX_OUTER: usize = 10;
/// Blocks of 7! words, 40 KB, leave room in the second-level cache for their neighbours.
const OUTER_IN_MEMORY: usize = 7;
/// Blocks of 8! words, 323 KB, are worth a request to a disk.
const OUTER_ON_DISK: usize = 8;

/// The blocks of one box and the moves between them.
pub struct BoxLayout {
    /// How many tiles are outer.
    pub outer: usize,
    inner: usize,
    pub block_words: usize,
    pub word_bits: usize,
    /// The cells that the blank can reach, in reading order. A *place* is an index into this list.
    cells: Vec<Cell>,
    /// For each place, the parity of its distance from the start.
    colours: Vec<usize>,
    /// For each place and direction, the places that one move can end in, nearest first.
    rays: Vec<Vec<Vec<usize>>>,
    start: Position,
    ranking: Option<Ranking>,
    start_place: usize,
    patterns: Patterns,
    shuffles: Shuffles,
    overhead: Overhead,
}

impl BoxLayout {
    /// The layout with `outer` outer tiles, or the nearest number that the board allows.
    pub fn new(grid: &Grid, outer: usize, allowance: &Allowance) -> Result<Self, JobError> {
        check_size(grid)?;
        let cells = reading_order(grid);
        let tiles = cells.len() - 1;
        let inner = tiles.min(MAX_INNER);
        let blocks = |outer| factorial(tiles + 1) / factorial(inner) / factorial(outer);
        let most = MAX_OUTER.min(tiles - inner);
        let outer = (outer..most).find(|&outer| blocks(outer) <= MAX_BLOCKS).unwrap_or(most);
        let place = |cell: &Cell| cells.iter().take_while(|&other| other != cell).count();
        let rays = |&cell: &Cell| {
            let moves = grid.moves(cell);
            let goes_on = |path: &[Cell]| moves.iter().any(|to| to[..to.len() - 1] == *path);
            let longest = moves.iter().filter(|path| !goes_on(path));
            longest.map(|path| path.iter().map(place).collect()).collect()
        };
        let colour = |&cell: &Cell| grid.coord(cell).distance(&grid.geometry.blank) as usize % 2;
        let rays: Vec<Vec<Vec<_>>> = cells.iter().map(rays).collect();
        let patterns = blocks(outer) as usize / cells.len();
        let overhead = Overhead {
            table_bytes: (patterns * Patterns::bytes_each(cells.len())) as f64,
            blocks: blocks(outer) as f64,
            block_words: factorial(outer) as f64,
            longest_move: rays.iter().flatten().map(Vec::len).max().unwrap_or(0),
        };
        allowance.admit(overhead)?;
        Ok(Self {
            overhead,
            ranking: Ranking::new(grid),
            outer,
            inner,
            block_words: factorial(outer) as usize,
            word_bits: bit_count(inner),
            colours: cells.iter().map(colour).collect(),
            rays,
            start: Position::ordered(grid.cell_count(), grid.start()),
            start_place: place(&grid.start()),
            patterns: Patterns::new(&start_kinds(tiles, outer, inner)),
            shuffles: Shuffles::new(inner, outer),
            cells,
        })
    }

    pub fn block_count(&self) -> usize {
        self.patterns.count() * self.cells.len()
    }

    pub fn overhead(&self) -> Overhead {
        self.overhead
    }

    /// Where the blank is in a block's positions.
    pub fn mode(&self, block: Block) -> Mode {
        self.cells[self.split(block).1].into()
    }

    /// The parity of the distance from the start to the block's blank.
    pub fn colour(&self, block: Block) -> usize {
        self.colours[self.split(block).1]
    }

    pub fn starts(&self) -> Vec<Address> {
        let pattern = self.patterns.number(&self.start_kinds());
        let inner: Vec<_> = (0..self.inner).collect();
        vec![Address { block: self.join(pattern, self.start_place), word: 0, bit: bit_of(&inner) }]
    }

    /// For each direction, the edges of the longest move from `block`.
    pub fn rays(&self, block: Block) -> impl Iterator<Item = impl Iterator<Item = Edge<'_>>> {
        let here = self.split(block);
        self.rays[here.1].iter().map(move |ray| {
            ray.iter().scan(here, |(pattern, place), &next| {
                let (from, to) = offsets_of_move(*place, next);
                let after = self.patterns.moved(*pattern, from, to);
                let shuffle = self.shuffle((after, to), (*pattern, from));
                (*pattern, *place) = (after, next);
                Some(Edge { block: self.join(after, next), shuffle })
            })
        })
    }

    /// The blocks one move from `block`.
    pub fn neighbours(&self, block: Block) -> impl Iterator<Item = Block> {
        let here = self.split(block);
        self.rays[here.1].iter().flat_map(move |ray| {
            ray.iter().scan(here, |(pattern, place), &next| {
                let (from, to) = offsets_of_move(*place, next);
                (*pattern, *place) = (self.patterns.moved(*pattern, from, to), next);
                Some(self.join(*pattern, next))
            })
        })
    }

    /// The label in each cell of the position at an address.
    pub fn labels(&self, address: Address) -> Option<Vec<Label>> {
        let (candidates, ranking) = (self.positions(address)?, self.ranking.as_ref()?);
        let position = candidates.iter().find(|position| ranking.rank(position).is_some())?;
        Some(position.labels())
    }

    /// The two positions that have this address, of which parity allows one.
    fn positions(&self, Address { block, word, bit }: Address) -> Option<[Position; 2]> {
        let (pattern, place) = self.split(block);
        let outer = unrank_permutation(self.outer, word as u128)?;
        let mut orders = [order_of(self.inner, bit), outer].map(Vec::into_iter);
        let mut homes: Vec<_> =
            self.cells.iter().map(|at| self.start.tiles()[at.index()]).collect();
        homes.remove(self.start_place);
        let first_inner = homes.len() - self.inner;
        let firsts = [first_inner, first_inner - self.outer];
        let mut tiles = self.start.tiles().to_vec();
        tiles[self.cells[place].index()] = Tile::BLANK;
        for offset in 0..homes.len() {
            let home = match self.patterns.kind(pattern, offset) {
                kind @ (INNER | OUTER) => firsts[kind as usize] + orders[kind as usize].next()?,
                single => (single - OUTER - 1) as usize,
            };
            tiles[self.cells[offset + usize::from(offset >= place)].index()] = homes[home];
        }
        let swapped = |&tile: &Tile| match homes[first_inner..] {
            [first, second, ..] if tile == first => second,
            [first, second, ..] if tile == second => first,
            _ => tile,
        };
        Some([Position::new(tiles.iter().map(swapped).collect()).ok()?, Position::new(tiles).ok()?])
    }

    /// The shuffle for a tile that goes from one pattern and offset to another.
    fn shuffle(&self, from: (usize, usize), to: (usize, usize)) -> Shuffle<'_> {
        if from.1 == to.1 {
            return Shuffle::None;
        }
        let kind @ (INNER | OUTER) = self.patterns.kind(from.0, from.1) else {
            return Shuffle::None;
        };
        match [from, to].map(|(pattern, offset)| self.patterns.before(pattern, kind, offset)) {
            [from, to] if from == to => Shuffle::None,
            [from, to] if kind == INNER => self.shuffles.inner(from, to),
            [from, to] => self.shuffles.outer(from, to),
        }
    }

    fn start_kinds(&self) -> Vec<u8> {
        start_kinds(self.cells.len() - 1, self.outer, self.inner)
    }

    fn split(&self, block: Block) -> (usize, usize) {
        let cells = self.cells.len() as Block;
        ((block / cells) as usize, (block % cells) as usize)
    }

    fn join(&self, pattern: usize, place: usize) -> Block {
        (pattern * self.cells.len() + place) as Block
    }
}

/// How many outer tiles suit this much memory.
pub fn choose_outer(grid: &Grid, memory: f64) -> usize {
    let positions: f64 = (3..=grid.reachable_cells().len()).map(|factor| factor as f64).product();
    let copies = if grid.geometry.metric == Metric::Multi { 2.0 } else { 1.0 };
    if positions * copies * 8.0 / 60.0 <= memory { OUTER_IN_MEMORY } else { OUTER_ON_DISK }
}

/// Refuses a board whose array no machine could hold, with the size that it would need.
fn check_size(grid: &Grid) -> Result<(), JobError> {
    let (board, cells) = (&grid.geometry.board, grid.reachable_cells().len());
    if board.shape().is_none() {
        return Err(JobError::Unfit(format!(
            "the bitmap engine needs a box, and the {board} has no end; use --engine frontier"
        )));
    }
    if cells > MAX_CELLS {
        let bits: f64 = (3..=cells).map(|factor| factor as f64).product();
        let bytes = vast(bits / if grid.geometry.metric == Metric::Multi { 4.0 } else { 8.0 });
        return Err(JobError::Unfit(format!(
            "the bitmap engine would need {bytes} for {board}; \
             use --engine frontier or --engine product, with a --depth"
        )));
    }
    Ok(())
}

/// The reachable cells, with the shortest axis varying fastest, so that moves shift a tile by few offsets.
fn reading_order(grid: &Grid) -> Vec<Cell> {
    let mut cells = grid.reachable_cells();
    let mut axes: Vec<_> = (0..grid.geometry.board.axis_count()).collect();
    let value = |cell: Cell, axis: usize| grid.coord(cell).0[axis];
    axes.sort_by_cached_key(|&axis| {
        Reverse(cells.iter().map(|&cell| value(cell, axis)).collect::<BTreeSet<_>>().len())
    });
    cells
        .sort_by_cached_key(|&cell| axes.iter().map(|&axis| value(cell, axis)).collect::<Vec<_>>());
    cells
}

/// The pattern of the start. Kinds that begin far apart take long to mix. So many blocks stay empty until
/// late, and other blocks fill early.
fn start_kinds(tiles: usize, outer: usize, inner: usize) -> Vec<u8> {
    let singles = (OUTER + 1..).take(tiles - outer - inner);
    singles.chain(vec![OUTER; outer]).chain(vec![INNER; inner]).collect()
}

/// The offsets that a tile leaves and enters when the blank moves from one place to another.
fn offsets_of_move(from: usize, to: usize) -> (usize, usize) {
    if from < to { (to - 1, from) } else { (to, from - 1) }
}

fn factorial(n: usize) -> u64 {
    (1..=n as u64).product()
}
