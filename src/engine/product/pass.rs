//! Passes: each counts a few depths at once, on one of two routes.

use serde::{Deserialize, Serialize};

use crate::puzzle::Model;

/// The most cells of a tree. A mask has two bits for each.
pub const MAX_TREE_CELLS: usize = 32;
/// The most depths of a pass.
pub const MAX_SPAN: u32 = 8;
/// A pass spans enough depths for the pass before it to have this many times fewer walks, if each
/// mode had the most moves that any has.
const GROWTH_PER_PASS: usize = 30;

/// One of the two independent ways to count a depth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Route {
    First,
    /// That of the double check. Its slots are numbered in reverse, and its forest, heads, tails,
    /// buckets and the images that stand for a class all differ from those of the first.
    Second,
}

/// What a pass counts, and how. With the puzzle and the route, it fixes the tasks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pass {
    /// The last of its depths.
    pub depth: u32,
    pub method: Method,
}

/// How much a pass pools under one key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Method {
    /// How many depths it counts.
    pub span: u32,
    /// The most cells of a tree of its forest.
    pub tree_cells: usize,
}

impl Default for Method {
    /// One depth and the empty forest, so that a key stands for one position.
    fn default() -> Self {
        Self { span: 1, tree_cells: 1 }
    }
}

impl Pass {
    /// The first of its depths.
    pub fn first_depth(self) -> u32 {
        self.depth + 1 - self.method.span
    }
}

/// Chooses the passes of a puzzle, by nothing that differs between machines.
#[derive(Clone, Copy)]
pub struct Passes(Method);

impl Passes {
    /// With no `tree_cells`, every depth gets the default [`Method`].
    pub fn new(model: &Model, period: u32, tree_cells: Option<usize>) -> Self {
        let Some(tree_cells) = tree_cells else { return Self(Method::default()) };
        let tree_cells = tree_cells.min(model.mode_count()).clamp(1, MAX_TREE_CELLS);
        let most = MAX_SPAN.min(u64::BITS / tree_cells as u32 * period);
        let growth =
            model.modes().map(|mode| model.moves(mode).len()).max().unwrap_or(0).saturating_sub(1);
        let is_enough = |&span: &u32| {
            span.is_multiple_of(period) && growth.saturating_pow(span) >= GROWTH_PER_PASS
        };
        Self(Method { span: (1..most).find(is_enough).unwrap_or(most), tree_cells })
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
