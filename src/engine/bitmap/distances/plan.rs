//! The cheapest layout for a table, and what the table will cost.

use itertools::Itertools;

use super::Numbering;
use crate::engine::bitmap::allowance::{Allowance, Overhead};
use crate::engine::bitmap::block::GOOD_WORDS;
use crate::engine::bitmap::cosets::CosetLayout;
use crate::engine::bitmap::estimate::{SECONDS_PER_EDGE, SECONDS_PER_RANK, SECONDS_TO_SCATTER};
use crate::engine::bitmap::layout::{Layout, smaller_cosets};
use crate::engine::bitmap::pieces::{Division, PieceLayout, Sizes};
use crate::job::{JobError, Stop};
use crate::puzzle::{Label, Model};

/// Seconds for each edge of a sweep, besides its words.
const SECONDS_PER_SWEPT_EDGE: f64 = 30e-9;
/// Seconds for each run of a table, and for each word of an order, when they are made.
const SECONDS_PER_RUN: f64 = 1e-7;
const SECONDS_PER_ORDERED_WORD: f64 = 5e-8;
/// Seconds to get a word of the array its entries: fresh memory, a pass for each sweep, and the cache.
const SECONDS_PER_FILLED_WORD: f64 = 1e-7;
/// Layouts are compared by their cost with this many sweeps.
const USUAL_SWEEPS: f64 = 8.0;

/// A layout that is chosen but not yet built. All sizes are upper bounds.
#[derive(Clone)]
pub struct TablePlan {
    model: Model,
    /// The arguments of the pieces' division, unless the positions are numbered by rank.
    division: Option<(usize, Option<Label>)>,
    overhead: Overhead,
    run_words: f64,
    /// The time to build the numbering.
    pub set_up_seconds: f64,
}

impl TablePlan {
    /// The plan for the distances from the starts of `model`, unless no layout takes the model. The layout may
    /// leave out the many pieces that have the label `rest`.
    pub fn new(model: &Model, rest: Option<Label>) -> Option<Self> {
        let by_rank = smaller_cosets(model, f64::INFINITY).map(|cosets| Self {
            model: model.clone(),
            division: None,
            overhead: cosets.overhead(),
            run_words: cosets.run_words() as f64,
            set_up_seconds: cosets.ranks_to_find() * SECONDS_PER_RANK,
        });
        let with_closed = |closed| {
            let divisions =
                (0..).map(move |outer| (outer, Division::without(model, outer, closed)));
            divisions
                .take_while(|(outer, it)| it.outer_kinds == *outer)
                .take_while_inclusive(|(_, it)| it.block_words() <= GOOD_WORDS[1])
                .filter_map(move |(_, it)| {
                    Some(Self::of_pieces(model, &it.checked(model).ok()?, closed))
                })
        };
        let by_pieces = [rest, None].into_iter().dedup().flat_map(with_closed);
        by_rank
            .into_iter()
            .chain(by_pieces)
            .min_by(|a, b| a.usual_seconds().total_cmp(&b.usual_seconds()))
    }

    fn of_pieces(model: &Model, division: &Division, closed: Option<Label>) -> Self {
        let sizes = Sizes::at_most(model, division);
        Self {
            model: model.clone(),
            division: Some((division.outer_kinds, closed)),
            overhead: sizes.overhead(division),
            run_words: division.run_words(),
            set_up_seconds: sizes.edges * SECONDS_PER_EDGE
                + sizes.reorderings * division.runs() * SECONDS_PER_RUN
                + sizes.word_orders * division.run_words() * SECONDS_PER_ORDERED_WORD,
        }
    }

    /// The time to build the table, if its distances are like those of most puzzles.
    pub fn usual_seconds(&self) -> f64 {
        self.seconds(USUAL_SWEEPS)
    }

    /// The time to build the table, if so many sweeps pass over all of it.
    pub fn seconds(&self, sweeps: f64) -> f64 {
        let Overhead { blocks, block_words, .. } = self.overhead;
        // A block that does not stay in cache slows the scattered writes.
        let misses = (block_words / GOOD_WORDS[1]).max(1.0).sqrt();
        let per_word = (SECONDS_TO_SCATTER.0 + SECONDS_TO_SCATTER.1 / self.run_words) * misses;
        let per_edge = SECONDS_PER_SWEPT_EDGE + block_words * per_word;
        let per_block =
            sweeps * (self.model.degree() + 1.0) * per_edge + block_words * SECONDS_PER_FILLED_WORD;
        self.set_up_seconds + blocks * per_block
    }

    /// The bytes of `bits` bits for each position.
    pub fn bytes(&self, bits: usize) -> f64 {
        self.overhead.blocks * self.overhead.block_words * (8 * bits) as f64
    }

    /// The bytes of the numbering.
    pub fn set_up_bytes(&self) -> f64 {
        2.0 * self.overhead.table_bytes
    }

    /// All that the table depends on, as bytes.
    pub fn key(&self) -> Vec<u8> {
        let model = &self.model;
        let starts = model.starts().iter().map(|it| (it.mode, &it.labels)).collect_vec();
        let moves = |mode| model.moves(mode).iter().map(|it| (it.to, &it.changes)).collect_vec();
        let sets = model.piece_sets().iter().map(|it| [it.pieces, it.orientations]).collect_vec();
        let puzzle = (starts, model.modes().map(moves).collect_vec(), sets, model.forbidden());
        postcard::to_stdvec(&(puzzle, model.blank(), self.division)).unwrap_or_default()
    }

    /// Builds the numbering, in which coordinates follow the moves of `searched`. That model has the
    /// inverses of the moves of the plan's model.
    pub fn numbering(&self, searched: &Model, stop: &Stop) -> Result<Numbering, JobError> {
        let (model, allowance) =
            (&self.model, Allowance { threads: 1, memory: u64::MAX, stop: stop.clone() });
        let cosets = self.division.is_none().then(|| smaller_cosets(model, f64::INFINITY));
        let (links, mut layout) = if let Some(cosets) = cosets.flatten() {
            let mut own = CosetLayout::new(model, cosets, &allowance)?;
            (own.links(searched, stop)?, Layout::from(own))
        } else {
            let (outer, closed) = self.division.unwrap_or_default();
            let mut own =
                PieceLayout::new(model, Division::without(model, outer, closed), &allowance)?;
            (own.links(searched, stop)?, own.into())
        };
        layout.prepare(&allowance)?;
        Ok(Numbering::new(layout, links, self.run_words as usize))
    }
}
