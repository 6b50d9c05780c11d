//! A breadth-first search in memory, for the first thousands of positions of a puzzle with few slots.
//!
//! The search needs no set-up, no threads and no directory. So it gives forecasts their first terms, and
//! counts a tiny puzzle before an engine could start.

use std::iter;

use super::rows::{ENTRY_BYTES, Rows};
use crate::puzzle::{Layer, Mode, Model};

/// The most slots of a puzzle. Each slot takes a byte of every position.
const MAX_SLOTS: usize = 128;

/// The layers of a model, and then empty ones for ever. The layers end early where the positions would take
/// more than `bytes`, or the search more than `most_moves`. There are none for a large model or for classes.
pub fn search(
    model: &Model,
    bytes: usize,
    mut most_moves: u64,
) -> Option<impl Iterator<Item = Layer>> {
    let slots = model.slot_count();
    let mut labels = model.starts().iter().flat_map(|start| &start.labels);
    if slots > MAX_SLOTS || model.classes().is_some() || labels.any(|label| label.index() > 255) {
        return None;
    }
    let width = slots + 2;
    let most_positions = (bytes / (3 * width + ENTRY_BYTES)).min(u32::MAX as usize);
    // A position has a byte for each slot, and then two for the mode.
    let mut positions = Rows::default();
    let (mut parent, mut child, mut expanded) = (vec![0; width], vec![0; width], None);
    Some(iter::from_fn(move || {
        let (mut by_mode, found) = (vec![0; model.mode_count()], positions.len());
        for start in model.starts().iter().filter(|_| expanded.is_none()) {
            let labels = start.labels.iter().map(|label| label.0 as u8);
            let row = Vec::from_iter(labels.chain(start.mode.0.to_le_bytes()));
            by_mode[start.mode.index()] += u64::from(positions.insert(&row));
        }
        for number in expanded.replace(found).unwrap_or(0)..found {
            parent.copy_from_slice(positions.get(number, width));
            let moves = model.moves(Mode(u16::from_le_bytes([parent[slots], parent[slots + 1]])));
            most_moves = most_moves.checked_sub(moves.len() as u64)?;
            for step in moves {
                child.copy_from_slice(&parent);
                step.changes
                    .iter()
                    .for_each(|(slot, source)| child[slot.index()] = parent[source.index()]);
                child[slots..].copy_from_slice(&step.to.0.to_le_bytes());
                let is_legal = model
                    .forbidden()
                    .iter()
                    .all(|(slot, label)| u16::from(child[slot.index()]) != label.0);
                by_mode[step.to.index()] += u64::from(is_legal && positions.insert(&child));
            }
            most_positions.checked_sub(positions.len())?;
        }
        Some(by_mode.into())
    }))
}

#[cfg(test)]
mod tests {
    use crate::engine::reference_layers;
    use crate::engine::tests::support::from_flags;

    #[test]
    fn the_layers_are_those_of_the_reference_engine() {
        for flags in [
            "--board 2x4 --metric multi",
            "--board 3x3 --wrap all --start 0,0,1,1,2,2,3,3,4",
            "--board 2x3 --start 1,2,?,?,?,?",
            "--family lx --size 7",
            "--family lrx --start 1,1,2,2,3,3 --start 3,3,2,2,1,1",
            "--family burnt-pancake --size 5",
            "--family rubiks-square --size 4",
        ] {
            let (puzzle, is_filled) =
                (from_flags(flags), |layer: &crate::puzzle::Layer| !layer.is_empty());
            let model = puzzle.model(false);
            let layers = |most_moves| {
                Vec::from_iter(
                    super::search(&model, 1 << 30, most_moves).unwrap().take_while(is_filled),
                )
            };
            let (all, first) = (reference_layers(&puzzle, None), layers(100));
            assert_eq!(layers(u64::MAX), all, "{flags}");
            assert!(all.starts_with(&first) && first.len() < all.len(), "{flags}");
        }
    }
}
