//! Where each position has its bit, on a box or in any other puzzle.

use std::mem;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::allowance::{Allowance, Overhead};
use super::block::{Address, Block, Edge, Index};
use super::block_graph::BlockGraph;
use super::box_layout::{self, BoxLayout, MAX_BLOCKS};
use super::cosets::{CosetLayout, Cosets};
use super::pieces::{Division, PieceLayout};
use crate::job::JobError;
use crate::puzzle::pieces::Pieces;
use crate::puzzle::{Label, Metric, Mode, Model, State};

/// The choices that fix a layout. A snapshot keeps these choices.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shape {
    /// Whether a position's index is its rank in the puzzle's group.
    #[serde(default)]
    pub by_rank: bool,
    /// How many tiles, kinds of piece or steps of the group's chain choose a word of a block.
    pub outer: usize,
    /// How many orbits, besides one, choose a bit of a word.
    #[serde(default)]
    pub inner_orbits: usize,
}

impl Shape {
    /// The shape that suits `ranks` ranks, each with `memory` bytes.
    pub fn choose(model: &Model, memory: u64, ranks: usize) -> Self {
        let memory = memory as f64 * ranks as f64;
        let outer = match (model.grid(), smaller_cosets(model, memory)) {
            (Some(grid), _) => box_layout::choose_outer(grid, memory),
            (_, Some(cosets)) => {
                return Self { by_rank: true, outer: cosets.outer, inner_orbits: 0 };
            }
            _ => Division::choose_outer(model, memory),
        };
        Self { by_rank: false, outer, inner_orbits: usize::MAX }
    }
}

/// Fails if the layers count classes, which no layout tells apart.
pub fn check_counts_positions(model: &Model) -> Result<(), JobError> {
    let refusal = "the bitmap engine counts positions, not their classes; use --engine frontier";
    model.classes().map_or(Ok(()), |_| Err(JobError::Unfit(refusal.into())))
}

/// The cosets that suit `memory`, if they take at most half of the room that the arrangements of the pieces
/// would.
pub fn smaller_cosets(model: &Model, memory: f64) -> Option<Cosets> {
    let total = model.total().filter(|_| model.blank().is_none())?;
    // Arrangements already save the half that parity rules out.
    if Pieces::new(model).arrangement_count() <= 2.0 * total as f64 {
        return None;
    }
    let of_pieces = Division::new(model, 0).side_bytes(model);
    Cosets::new(model)?.for_memory(memory).filter(|it| 2.0 * it.side_bytes() <= of_pieces)
}

/// The blocks of one puzzle and the moves between them.
pub struct Layout {
    /// Whether every move leads from one side's blocks to the other side's. Each side then needs only its own
    /// blocks.
    pub alternates: bool,
    pub shape: Shape,
    block_count: usize,
    block_words: usize,
    word_bits: usize,
    kind: Kind,
}

enum Kind {
    Box(Box<BoxLayout>),
    Pieces(Box<PieceLayout>),
    Cosets(Box<CosetLayout>),
}

impl From<CosetLayout> for Layout {
    fn from(own: CosetLayout) -> Self {
        Self {
            alternates: own.graph.colours.is_some(),
            shape: Shape { by_rank: true, outer: own.cosets.outer, inner_orbits: 0 },
            block_count: own.graph.block_count(),
            block_words: own.cosets.block_words(),
            word_bits: own.cosets.word_bits(),
            kind: Kind::Cosets(own.into()),
        }
    }
}

impl From<PieceLayout> for Layout {
    fn from(own: PieceLayout) -> Self {
        Self {
            alternates: own.graph.colours.is_some(),
            shape: Shape {
                by_rank: false,
                outer: own.division.outer_kinds,
                inner_orbits: own.division.inner_orbits.len(),
            },
            block_count: own.graph.block_count(),
            block_words: own.division.block_words() as usize,
            word_bits: own.division.word_bits,
            kind: Kind::Pieces(own.into()),
        }
    }
}

impl Layout {
    /// The layout of this shape, or of the nearest shape that the puzzle allows.
    pub fn new(model: &Model, shape: Shape, allowance: &Allowance) -> Result<Self, JobError> {
        let cosets = shape.by_rank.then(|| Cosets::new(model)).flatten();
        Ok(match (model.grid(), cosets) {
            (Some(grid), _) => {
                let own = BoxLayout::new(grid, shape.outer, allowance)?;
                Self {
                    alternates: grid.geometry.metric == Metric::Single,
                    shape: Shape { by_rank: false, outer: own.outer, inner_orbits: 0 },
                    block_count: own.block_count(),
                    block_words: own.block_words,
                    word_bits: own.word_bits,
                    kind: Kind::Box(own.into()),
                }
            }
            (_, Some(cosets)) => {
                CosetLayout::new(model, cosets.with_outer(shape.outer), allowance)?.into()
            }
            _ => {
                let division =
                    Division::with(model, shape.outer, None, shape.inner_orbits).checked(model)?;
                PieceLayout::new(model, division, allowance)?.into()
            }
        })
    }

    /// Builds the tables that edges need, on the threads of the current pool.
    pub fn prepare(&mut self, allowance: &Allowance) -> Result<(), JobError> {
        match &mut self.kind {
            Kind::Box(_) => Ok(()),
            Kind::Pieces(own) => own.prepare(allowance),
            Kind::Cosets(own) => own.prepare(allowance),
        }
    }

    fn of_box(&self) -> Option<&BoxLayout> {
        if let Kind::Box(own) = &self.kind { Some(own) } else { None }
    }

    /// The lists of edges. A box has none.
    pub fn graph(&self) -> Option<&BlockGraph> {
        match &self.kind {
            Kind::Box(_) => None,
            Kind::Pieces(own) => Some(&own.graph),
            Kind::Cosets(own) => Some(&own.graph),
        }
    }

    pub fn blocks(&self) -> Range<Block> {
        0..self.block_count as Block
    }

    pub fn block_words(&self) -> usize {
        self.block_words
    }

    pub fn block_bytes(&self) -> u64 {
        8 * self.block_words as u64
    }

    /// The bytes of both sides of some blocks.
    pub fn array_bytes(&self, blocks: usize) -> u64 {
        blocks as u64 * self.block_bytes() * if self.alternates { 1 } else { 2 }
    }

    /// The positions in a full block.
    pub fn capacity(&self) -> u32 {
        (self.block_words * self.word_bits) as u32
    }

    /// A word with all its positions set. The positions are the lowest bits.
    pub fn full_word(&self) -> u64 {
        u64::MAX >> (64 - self.word_bits)
    }

    /// The most edges of a ray.
    pub fn longest_move(&self) -> usize {
        self.of_box().map_or(1, |own| own.overhead().longest_move)
    }

    /// What memory must hold besides the array.
    pub fn overhead(&self) -> Overhead {
        match &self.kind {
            Kind::Box(own) => own.overhead(),
            Kind::Pieces(own) => own.overhead(),
            Kind::Cosets(own) => own.cosets.overhead(),
        }
    }

    /// The mode of a block's positions.
    pub fn mode(&self, block: Block) -> Mode {
        match &self.kind {
            Kind::Box(own) => own.mode(block),
            Kind::Pieces(own) => own.mode(block),
            Kind::Cosets(_) => Mode(0),
        }
    }

    /// Whether the block belongs to the side that holds the ball of radius `depth`.
    pub fn is_on_side(&self, block: Block, depth: usize) -> bool {
        let colours = self.graph().and_then(|graph| graph.colours.as_ref());
        let listed = colours.map(|colours| usize::from(colours[block as usize]));
        !self.alternates || listed.or_else(|| Some(self.of_box()?.colour(block))) == Some(depth % 2)
    }

    /// `depth` if the side that holds the ball of radius `depth` has the block, and otherwise `depth + 1`.
    pub fn depth_with(&self, block: Block, depth: usize) -> usize {
        depth + usize::from(!self.is_on_side(block, depth))
    }

    /// The positions of layer 0, in order.
    pub fn starts(&self) -> Vec<Address> {
        let listed = self.graph().map(|graph| graph.starts.clone());
        listed.or_else(|| self.of_box().map(BoxLayout::starts)).unwrap_or_default()
    }

    /// Calls `visit` with each *ray* into `block`. A ray is the edges of one move. Each prefix of a ray is a
    /// shorter move.
    pub fn for_each_ray<E>(
        &self,
        block: Block,
        mut visit: impl FnMut(&[Edge]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut edges = Vec::new();
        for ray in self.of_box().into_iter().flat_map(|own| own.rays(block)) {
            edges.clear();
            edges.extend(ray);
            visit(&edges)?;
        }
        self.graph()
            .into_iter()
            .flat_map(|own| own.edges(block))
            .try_for_each(|edge| visit(&[edge]))
    }

    /// The blocks from which one move leads to `block`.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        let of_box = self.of_box().into_iter().flat_map(move |own| own.neighbours(block));
        of_box.chain(self.graph().into_iter().flat_map(move |own| own.predecessors(block)))
    }

    /// The blocks to which one move leads from `block`.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        let of_box = self.of_box().into_iter().flat_map(move |own| own.neighbours(block));
        of_box.chain(self.graph().into_iter().flat_map(move |own| own.successors(block)))
    }

    /// For each distance up to `depth`, the blocks whose nearest position is that far from a start. The
    /// search ends after `MAX_BLOCKS` blocks, and puts all other blocks at the next distance. Such an array
    /// takes terabytes anyway.
    pub fn reach(&self, depth: Option<u32>) -> Vec<Vec<Block>> {
        let mut is_seen = vec![false; self.block_count];
        let mut is_new = |block: &Block| !mem::replace(&mut is_seen[*block as usize], true);
        let starts = self.starts().into_iter().map(|start| start.block);
        let mut shells = vec![Vec::from_iter(starts.filter(&mut is_new))];
        let mut reached = 1;
        while depth.is_none_or(|depth| shells.len() <= depth as usize) {
            let last = shells[shells.len() - 1].iter();
            let next: Vec<_> = match reached > MAX_BLOCKS {
                true => self.blocks().filter(&mut is_new).collect(),
                false => last.flat_map(|&at| self.successors(at)).filter(&mut is_new).collect(),
            };
            if next.is_empty() {
                break;
            }
            reached += next.len() as u64;
            shells.push(next);
        }
        shells
    }

    /// Where a position has its bit, if it has one. A box is never asked.
    pub fn address(&self, state: &State) -> Option<Address> {
        match &self.kind {
            Kind::Box(_) => None,
            Kind::Pieces(own) => own.address(state),
            Kind::Cosets(own) => own.address(state),
        }
    }

    /// The index of a bit of a word of a block.
    pub fn index(&self, block: Block, word: usize, bit: usize) -> Index {
        Index::from(block) * Index::from(self.capacity()) + (word * self.word_bits + bit) as Index
    }

    /// The label in each slot of the position with this index.
    pub fn labels(&self, index: Index) -> Option<Vec<Label>> {
        let capacity = Index::from(self.capacity());
        let (block, within) = ((index / capacity) as Block, (index % capacity) as usize);
        let address =
            Address { block, word: within / self.word_bits, bit: within % self.word_bits };
        match &self.kind {
            _ if !self.blocks().contains(&block) => None,
            Kind::Box(own) => own.labels(address),
            Kind::Pieces(own) => own.labels(address),
            Kind::Cosets(own) => Some(own.labels(index)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use fastrand::Rng;

    use super::super::kernel::Union;
    use super::*;
    use crate::engine::tests::support::from_flags;

    fn layout(flags: &str, outer: usize) -> (Model, Layout) {
        let model = from_flags(flags).model(false);
        let shape =
            Shape { by_rank: flags.contains("rubiks-cube"), outer, inner_orbits: usize::MAX };
        let mut layout = Layout::new(&model, shape, &Allowance::ample()).unwrap();
        layout.prepare(&Allowance::ample()).unwrap();
        (model, layout)
    }

    #[test]
    fn the_fifteen_puzzle_has_a_bit_for_each_position_and_small_tables() {
        let (_, layout) = layout("--board 4x4", 7);
        assert_eq!(layout.index(layout.blocks().end, 0, 0), 10_461_394_944_000);
        assert_eq!(layout.blocks().len() as u64 * layout.block_bytes(), 1_394_852_659_200);
        assert_eq!(layout.reach(None).concat().len(), layout.blocks().len());
        assert!(layout.overhead().table_bytes < f64::from(4 << 20));
    }

    #[test]
    fn a_forecast_brackets_the_real_tables() {
        use super::super::pieces::Sizes;
        for flags in [
            "--board 3x4 --start 0,1,1,1,2,2,2,2,3,3,3,3",
            "--board 3x4 --start 0,0,0,1,2,3,4,5,6,7,8,9",
            "--board 3x3 --wrap all --metric multi",
            "--board 3x3 --start 1,2,3,4,5,?,?,?,?",
            "--family reversals --size 10",
            "--family burnt-pancake --size 7",
            "--family skewb",
            "--family rubiks-square --size 6",
        ] {
            for outer in 2..5 {
                let (model, layout) = layout(flags, outer);
                let (division, allowance) = (Division::new(&model, outer), Allowance::ample());
                let [least, most] = [Sizes::at_least, Sizes::at_most]
                    .map(|sizes| allowance.bytes(sizes(&model, &division).overhead(&division)));
                let real = allowance.bytes(layout.overhead());
                assert!((least..=most).contains(&real), "{flags}, {outer}: {least} {real} {most}");
            }
        }
    }

    #[test]
    fn the_search_for_blocks_ends_at_a_stop_and_at_its_memory() {
        // No theorem gives the total of two starts, so only the search tells the size.
        let model = from_flags("--board 2x5 --start 1,2,3,4,5,6,7,8,?,?").model(false);
        let stopped = Allowance::ample();
        stopped.stop.request();
        assert!(matches!(Layout::new(&model, Shape::default(), &stopped), Err(JobError::Stopped)));
        let cramped = Allowance { memory: 1 << 17, ..Allowance::ample() };
        assert!(matches!(Layout::new(&model, Shape::default(), &cramped), Err(JobError::Unfit(_))));
    }

    #[test]
    fn each_bit_is_another_position_and_none_is_wasted() {
        for (flags, outer, positions) in [
            ("--board 1x1", 7, 1),
            ("--board 1x2", 7, 2),
            ("--board 2x3", 7, 360),
            ("--board 2x2x2", 0, 20160),
            ("--board 2x4 --wrap 1", 1, 20160),
            ("--board 3x3 --start 1,1,1,2,2,3,3,0,0", 1, 7560),
            ("--board 3x3 --start 1,2,3,4,5,?,?,?,?", 1, 60480),
            ("--family burnt-pancake --size 5", 1, 3840),
            ("--family rubiks-square --size 4", 1, 1296),
            ("--family rubiks-cube --moves U2,R2,F2", 1, 2592),
        ] {
            let (_, layout) = layout(flags, outer);
            let indices = 0..layout.index(layout.blocks().end, 0, 0);
            let found: HashSet<_> =
                indices.clone().map(|index| layout.labels(index).unwrap()).collect();
            assert_eq!([indices.end, found.len() as u64], [positions; 2], "{flags}");
        }
    }

    #[test]
    fn small_orbits_share_a_word_unless_a_snapshot_has_them_apart() {
        let (model, layout) = layout("--family rubiks-square --size 6", 3);
        assert_eq!((layout.word_bits, layout.shape.inner_orbits), (6 * 6, 1));
        let old: Shape = serde_json::from_str(r#"{ "outer": 3 }"#).unwrap();
        assert_eq!(Layout::new(&model, old, &Allowance::ample()).unwrap().word_bits, 6);
    }

    /// Anywhere in the array, far past 32 bits too, an edge does what a move does.
    #[test]
    fn an_edge_brings_each_position_from_its_neighbour() {
        let mut rng = Rng::with_seed(3);
        for (flags, outer, tries) in [
            ("--board 4x4", 7, 40),
            ("--board 2x2x4", 7, 10),
            ("--board 2x7", 7, 40),
            ("--board 2x3", 7, 30),
            ("--family lx --size 11", 4, 30),
            ("--family skewb", 3, 30),
            ("--family rubiks-square --size 6", 3, 30),
            ("--family rubiks-cube --moves U,R", 4, 30),
        ] {
            let (model, layout) = layout(flags, outer);
            let (mut source, mut union) = (vec![0; layout.block_words()], Union::default());
            for _ in 0..tries {
                let block = rng.u32(layout.blocks());
                let mut check = |ray: &[Edge]| {
                    let (word, bit) = (rng.usize(..source.len()), rng.usize(..layout.word_bits));
                    source[word] = 1 << bit;
                    union.clear(source.len());
                    union.add(&source, ray[0].shuffle);
                    source[word] = 0;
                    assert_eq!(union.count(), 1);
                    let labels = layout.labels(layout.index(ray[0].block, word, bit))?;
                    let from = State { mode: layout.mode(ray[0].block), labels };
                    let word = union.words().iter().position(|&word| word != 0)?;
                    let to = layout.labels(layout.index(
                        block,
                        word,
                        union.words()[word].trailing_zeros() as usize,
                    ))?;
                    model
                        .moves(from.mode)
                        .iter()
                        .find(|each| each.apply(&from).labels == to)
                        .map(drop)
                };
                layout.for_each_ray(block, |ray| check(ray).ok_or(flags)).unwrap();
            }
        }
    }
}
