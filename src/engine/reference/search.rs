//! The search, in memory.

use std::collections::HashSet;
use std::iter;

use itertools::Either;

use crate::engine::small;
use crate::puzzle::{Classes, Label, Layer, Mode, Model, Move, Slot, State, allocated};

/// What a hash set takes for each state, at most, while it grows.
const BYTES_PER_ENTRY: usize = 112;

/// A state as its mode and, in order, the slots whose labels differ from the first start's.
pub type SparseState = (Mode, Vec<(Slot, Label)>);

/// The layers of `puzzle` up to `depth`, or all of them, in memory and with no limit.
#[cfg(test)]
pub fn layers(puzzle: &crate::Puzzle, depth: Option<u32>) -> Vec<Layer> {
    let wanted = depth.map_or(usize::MAX, |depth| depth as usize + 1);
    search(&puzzle.model(false)).take(wanted).take_while(|layer| !layer.is_empty()).collect()
}

/// The sizes of the first layers. Stops at an empty layer. Also stops if the next layer would take more work
/// than about `positions` positions of a box, or more memory than `bytes`.
pub fn first_terms(model: &Model, positions: u64, bytes: usize) -> Vec<u64> {
    let changes = model.changes().map(<[_]>::len).max().unwrap_or(0) as f64;
    let work_per_parent = model.degree() * changes / 16.0;
    let mut terms = Vec::new();
    let of_few_slots = small::search(model, bytes, u64::MAX);
    for layer in
        of_few_slots.map_or_else(|| Either::Left(search_within(model, bytes)), Either::Right)
    {
        terms.push(layer.total());
        let next = match terms[..] {
            [.., a, b, c] => c * b / a,
            [a, b] => b * b / a,
            _ => 0,
        };
        let found = terms.iter().sum::<u64>() as f64;
        let work = (found + next as f64).max(found * work_per_parent);
        if layer.is_empty() || terms.len() > 1 && work > positions as f64 {
            break;
        }
    }
    terms
}

/// Every layer from depth 0, and then empty layers for ever.
pub fn search(model: &Model) -> impl Iterator<Item = Layer> {
    search_within(model, usize::MAX)
}

/// The layers of [`search`], for as long as all their states together would fit in `bytes`.
pub fn search_within(model: &Model, mut bytes: usize) -> impl Iterator<Item = Layer> {
    let most_kept = layers_to_keep(model);
    let mut kept: Vec<HashSet<SparseState>> = Vec::new();
    iter::from_fn(move || {
        let is_new = |state: &SparseState| !kept.iter().any(|layer| layer.contains(state));
        let mut layer = HashSet::new();
        if kept.is_empty() {
            layer.extend(starts(model));
        }
        for state in kept.last().into_iter().flatten().flat_map(|at| successors(model, at)) {
            let size = BYTES_PER_ENTRY + allocated(state.1.capacity() * size_of::<(Slot, Label)>());
            if is_new(&state) && layer.insert(state) {
                bytes = bytes.checked_sub(size)?;
            }
        }
        let mut by_mode = vec![0; model.mode_count()];
        layer
            .iter()
            .for_each(|state| by_mode[state.0.index()] += u64::from(is_counted(model, state)));
        kept.push(layer);
        if kept.len() > most_kept {
            kept.remove(0);
        }
        Some(by_mode.into())
    })
}

/// How many of the newest layers a move can lead back into: two if every move has an inverse, and
/// otherwise all of them.
pub fn layers_to_keep(model: &Model) -> usize {
    if model.is_directed() { usize::MAX } else { 2 }
}

/// The states of layer 0.
pub fn starts(model: &Model) -> impl Iterator<Item = SparseState> {
    let first = &model.starts()[0].labels;
    model.starts().iter().map(move |start| {
        let labels = start.labels.iter().enumerate().map(|(at, &label)| (Slot(at as u16), label));
        (start.mode, labels.filter(|&(slot, label)| label != first[slot.index()]).collect())
    })
}

/// The state with all its labels.
pub fn whole(model: &Model, (mode, changed): &SparseState) -> State {
    let mut labels = model.starts()[0].labels.clone();
    changed.iter().for_each(|&(slot, label)| labels[slot.index()] = label);
    State { mode: *mode, labels }
}

/// Whether a state adds to its layer. Where classes are counted, only the least state of a class adds.
pub fn is_counted(model: &Model, state: &SparseState) -> bool {
    let Some(classes) = model.classes() else { return true };
    let own = whole(model, state);
    let mut inverse = own.clone();
    if classes == Classes::Inverse {
        (0..)
            .zip(&own.labels)
            .for_each(|(slot, label)| inverse.labels[label.index()] = Label(slot));
    }
    model
        .symmetries()
        .elements()
        .iter()
        .all(|it| own <= it.apply(&own) && own <= it.apply(&inverse))
}

/// The states one move from a state.
pub fn successors(
    model: &Model,
    (mode, labels): &SparseState,
) -> impl Iterator<Item = SparseState> {
    let first = &model.starts()[0].labels;
    let label_in = move |slot: Slot| match labels.binary_search_by_key(&slot, |entry| entry.0) {
        Ok(at) => labels[at].1,
        Err(_) => first[slot.index()],
    };
    let is_legal = move |step: &&Move| {
        let source = |slot| {
            step.changes.iter().find(|change| change.0 == slot).map_or(slot, |change| change.1)
        };
        model.forbidden().iter().all(|&(slot, label)| label_in(source(slot)) != label)
    };
    model.moves(*mode).iter().filter(is_legal).map(move |Move { to, changes }| {
        let mut next = Vec::with_capacity(labels.len() + changes.len());
        next.extend(labels.iter().filter(|entry| changes.iter().all(|change| change.0 != entry.0)));
        let moved = changes.iter().map(|&(slot, source)| (slot, label_in(source)));
        next.extend(moved.filter(|&(slot, label)| label != first[slot.index()]));
        next.sort_unstable();
        (*to, next)
    })
}
