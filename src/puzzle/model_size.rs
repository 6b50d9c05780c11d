//! The memory that a puzzle's model takes, known before the model is built.
//!
//! That memory is next to nothing for most puzzles, but a dense graph, a long line of the multi-tile metric
//! or several blanks give tens of thousands of moves.

use super::automorphisms::{self, MAX_ORDER};
use super::{Cell, Kind, Move, Puzzle, SlidingPuzzle, Slot, multinomial};

/// What the lists and maps of a model and of an engine take for each mode.
const BYTES_PER_MODE: usize = 256;

/// What the allocator takes for a list of so many bytes.
pub fn allocated(bytes: usize) -> usize {
    (bytes + 8).next_multiple_of(16).max(32)
}

impl Puzzle {
    /// About the most bytes that the puzzle's model takes, with the search for symmetries.
    pub(crate) fn model_bytes(&self, use_symmetry: bool) -> u64 {
        let bytes = match self.kind() {
            Kind::Sliding(sliding) => of_sliding(sliding, use_symmetry),
            Kind::Permutation(permutation) => {
                let changes = permutation.moves().iter().map(|each| {
                    (0..).zip(&each.sources).filter(|&(slot, &source)| slot != source).count()
                });
                // A run holds a few copies of the puzzle itself.
                let copies =
                    permutation.moves().iter().map(|each| 4 * size_of_val(&each.sources[..]));
                let bytes = |changes| move_bytes(changes) + search_bytes(changes, use_symmetry);
                changes.map(bytes).chain(copies).sum()
            }
        };
        // The allocator leaves gaps between so many small lists.
        (bytes + bytes / 16) as u64
    }
}

fn move_bytes(changes: usize) -> usize {
    size_of::<Move>() + allocated(changes * size_of::<(Slot, Slot)>())
}

fn path_bytes(cells: usize) -> usize {
    size_of::<Vec<Cell>>() + allocated(cells * size_of::<Cell>())
}

fn search_bytes(changes: usize, use_symmetry: bool) -> usize {
    usize::from(use_symmetry) * automorphisms::bytes_per_permutation(changes)
}

fn of_sliding(sliding: &SlidingPuzzle, use_symmetry: bool) -> usize {
    let (rays, cells, blanks) =
        (sliding.ray_lengths(), sliding.free_cells().len(), sliding.blank_count());
    let changes = || rays.iter().flat_map(|length| 2..=length + 1);
    let modes = multinomial([blanks, cells - blanks]).round() as usize;
    if let Some(plain) = sliding.geometry() {
        // The grid lists each move once more. A symmetry reorders and flips the axes.
        let symmetries: usize = (1..=plain.board.axis_count()).map(|axis| 2 * axis).product();
        let bytes = |changes| move_bytes(changes) + path_bytes(changes - 1);
        return changes().map(bytes).sum::<usize>()
            + modes * (2 * BYTES_PER_MODE + symmetries * 4 * size_of::<Slot>());
    }
    // A move of several blanks needs its first cell blank and its second not.
    let others = (cells - blanks).checked_sub(1);
    let copies = others.map_or(0, |others| multinomial([blanks - 1, others]).round() as usize);
    // A swap and the way back are one permutation.
    let search = |changes| search_bytes(changes, use_symmetry) / if changes == 2 { 2 } else { 1 };
    changes().map(|changes| copies * move_bytes(changes) + search(changes)).sum::<usize>()
        + rays.iter().map(|&length| path_bytes(length)).sum::<usize>()
        + modes * (BYTES_PER_MODE + usize::from(use_symmetry) * MAX_ORDER * size_of::<Slot>())
}
