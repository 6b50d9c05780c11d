//! Passes: each counts a few depths at once, on one of two routes.

use serde::{Deserialize, Serialize};

use super::subgroup::Subgroup;
use crate::puzzle::Model;
use crate::puzzle::pieces::Pieces;

/// The most cells of a tree. A mask has two bits for each cell.
pub const MAX_TREE_CELLS: usize = 32;
/// The most depths of a pass.
pub const MAX_SPAN: u32 = 8;
/// A pass spans enough depths for the walks to grow by this factor. The growth is estimated from the mode
/// with the most moves.
const GROWTH_PER_PASS: usize = 30;
/// With no more symmetries than this, their orbits of sides are short enough to use as they are.
pub const FEW_SYMMETRIES: usize = 4;
/// A permutation puzzle with fewer moves grows so slowly that counting earlier depths is worth some bits of a
/// key.
const FEW_MOVES: f64 = 9.0;
/// A permutation puzzle with more moves gains from the longer openings of a count by a base.
const MANY_MOVES: f64 = 64.0;

/// One of the two independent ways to count a depth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Route {
    First,
    /// The route of the double check. Its slots are numbered in reverse, and its forest, heads, tails,
    /// buckets and the images that stand for a class all differ from the first route's.
    Second,
}

/// What a pass counts, and how. With the puzzle and the route, a pass fixes the tasks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pass {
    /// The last depth of the pass.
    pub depth: u32,
    pub method: Method,
}

/// How much a pass pools under one key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Method {
    /// How many depths the pass counts.
    pub span: u32,
    /// The most cells of a tree of the forest, or the members of the [`Subgroup`].
    pub tree_cells: usize,
    /// Whether keys hold a base of the puzzle's group, and not the tiles of 16 cells.
    #[serde(default)]
    pub by_base: bool,
}

impl Default for Method {
    /// One depth and the empty forest, so that a key stands for one position.
    fn default() -> Self {
        Self { span: 1, tree_cells: 1, by_base: false }
    }
}

impl Pass {
    /// The first depth of the pass.
    pub fn first_depth(self) -> u32 {
        self.depth + 1 - self.method.span
    }
}

/// Chooses the passes of a puzzle. The choice is the same on every machine.
#[derive(Clone, Copy)]
pub struct Passes(Method);

impl Passes {
    /// With no `tree_cells`, every depth of distinct tiles gets the default [`Method`].
    pub fn new(model: &Model, period: u32, tree_cells: Option<usize>) -> Self {
        if model.blank().is_none()
            && (tree_cells.is_some() && gains_by_base(model) || !model.has_distinct_labels())
        {
            let span = if model.degree() < FEW_MOVES { MAX_SPAN } else { 1 };
            return Self(Method { span, tree_cells: 1, by_base: true });
        }
        let Some(tree_cells) = tree_cells else { return Self(Method::default()) };
        let tree_cells = tree_cells.clamp(1, MAX_TREE_CELLS);
        let tree_cells = Subgroup::of(model, tree_cells)
            .map_or(tree_cells.min(model.mode_count()), |subgroup| subgroup.order);
        let most = MAX_SPAN.min(u64::BITS / tree_cells as u32 * period);
        let growth =
            model.modes().map(|mode| model.moves(mode).len()).max().unwrap_or(0).saturating_sub(1);
        let is_enough = |&span: &u32| {
            span.is_multiple_of(period) && growth.saturating_pow(span) >= GROWTH_PER_PASS
        };
        Self(Method { span: (1..most).find(is_enough).unwrap_or(most), tree_cells, by_base: false })
    }

    /// The pass that ends at a depth.
    pub fn at(self, depth: u32) -> Pass {
        // Heads need a move for each further depth, and should stay well short of the tails.
        Pass { depth, method: Method { span: self.0.span.min(1 + depth / 4), ..self.0 } }
    }

    /// The passes that together count all depths up to `depth`, the deepest first.
    pub fn down_from(self, depth: u32) -> impl Iterator<Item = Pass> {
        let before = move |pass: &Pass| Some(self.at(pass.first_depth().checked_sub(1)?));
        std::iter::successors(Some(self.at(depth)), before)
    }
}

/// Whether keys of a base are quicker than keys of 16 cells. A base is slower if the moves make nearly every
/// order of one set of pieces. No base is short there, and few symmetries leave nothing to gain.
fn gains_by_base(model: &Model) -> bool {
    let pieces = Pieces::new(model);
    let is_small = |total| 4.0 * (total as f64) < pieces.arrangement_count();
    model.piece_sets().iter().any(|set| set.orientations > 1)
        || pieces.orbits.len() > 1
        || model.degree() > MANY_MOVES
        || model.symmetries().order() > FEW_SYMMETRIES
        || model.total().is_some_and(is_small)
}
