//! The part of a puzzle that one ball can touch, with its slots numbered in bytes.

use std::sync::Arc;

use super::moves::{MAX_SLOTS, Moves, RegionSlot, Vertex};
use crate::puzzle::Mode;

/// Evaluates an expression with a constant that is a region's [`Region::width`].
macro_rules! with_width {
    ($region:expr, $width:ident => $body:expr) => {
        match $region.width() {
            32 => {
                const $width: usize = 32;
                $body
            }
            64 => {
                const $width: usize = 64;
                $body
            }
            128 => {
                const $width: usize = 128;
                $body
            }
            _ => {
                const $width: usize = $crate::engine::product::moves::MAX_SLOTS;
                $body
            }
        }
    };
}
pub(super) use with_width;

/// What a region's slot stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Which piece is in a place, however the piece is turned. The number is the place's first slot in the
    /// model.
    Piece(usize),
    /// A slot of the model that holds a whole piece.
    Whole(usize),
    /// A slot of the model that holds one side of a piece, and the first slot of that place.
    Side(usize, usize),
    /// The blank of a puzzle that has none. This blank never moves.
    Blank,
}

/// Some slots, the modes whose blanks lie in them, and the moves between those modes.
#[derive(Debug, Clone)]
pub struct Region {
    pub roles: Vec<Role>,
    /// The mode of each vertex.
    pub modes: Arc<[Mode]>,
    pub forwards: Arc<Moves>,
    pub backwards: Arc<Moves>,
    /// All paths to a position have the same length modulo this: 2 or 1.
    pub period: u32,
    /// How many slots a bucket leaves open.
    pub free_cells: usize,
}

impl Region {
    pub fn len(&self) -> usize {
        self.roles.len()
    }

    pub fn slots(&self) -> impl Iterator<Item = RegionSlot> + use<> {
        (0..self.len()).map(|index| index as RegionSlot)
    }

    /// The bytes that hold a position, rounded up to one of the widths that tables come in.
    pub fn width(&self) -> usize {
        [32, 64, 128].into_iter().find(|&width| self.len() <= width).unwrap_or(MAX_SLOTS)
    }

    /// The slot with this role. The region must have such a slot.
    pub fn slot(&self, role: Role) -> RegionSlot {
        self.roles.iter().take_while(|&&other| other != role).count() as RegionSlot
    }

    /// The vertex of this mode. The region must have the mode.
    pub fn vertex(&self, mode: Mode) -> Vertex {
        self.modes.iter().take_while(|&&other| other != mode).count() as Vertex
    }

    /// This region, with every move made backwards.
    pub fn reversed(self) -> Self {
        Self { forwards: self.backwards, backwards: self.forwards, ..self }
    }

    /// All that the region's tables depend on.
    pub fn key(&self) -> (&Moves, u32, usize) {
        (&self.forwards, self.period, self.free_cells)
    }

    /// About how many levels lie above the leaves, where one side of a piece stands for all its sides.
    pub fn trie_levels(&self) -> usize {
        let is_implied = |role: &&Role| matches!(role, Role::Side(slot, first) if slot != first);
        let implied = self.roles.iter().filter(is_implied).count();
        let above = self.len().saturating_sub(1 + self.free_cells);
        above - implied * above / self.len()
    }
}
