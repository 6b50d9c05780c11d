//! Filling a table by breadth-first search, a bit for each placement and a block at a time.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::orders::Shift;
use super::partition::bits_per_entry;
use super::placements::{Cells, Placements, Transition};
use crate::job::Stop;
use crate::solve::Stopped;
use crate::solve::boxes::moves::Moves;

/// The placements that one layer of the search reached.
struct Layer {
    bits: Vec<u64>,
    /// Whether each block has any of them. The bits of the other blocks are stale.
    is_occupied: Vec<bool>,
}

/// The table for the tiles that belong in `pattern`. For each 64 placements it has a word of bit 1
/// of their distances and then, with multi-tile moves, a word of bit 0.
pub(super) fn build(
    moves: &Moves,
    placements: &Placements,
    pattern: Cells,
    stop: &Stop,
) -> Result<Vec<u64>, Stopped> {
    let (blocks, words) = (placements.block_count(), placements.words_per_block());
    let planes = bits_per_entry(moves.metric);
    let (mut transitions, mut starts) = (Vec::new(), vec![0]);
    for block in 0..blocks {
        placements.transitions(moves, block, &mut transitions);
        starts.push(transitions.len());
    }
    let mut inverses = BTreeMap::new();
    for shift in transitions.iter().filter_map(|transition| transition.shift) {
        let undo = |order| placements.orders.shifted(order as u16, shift.reversed());
        inverses.entry(shift).or_insert_with(|| (0..placements.orders.count()).map(undo).collect());
    }
    let [mut last, mut next] =
        [(); 2].map(|()| Layer { bits: vec![0; blocks * words], is_occupied: vec![false; blocks] });
    let (mut seen, mut table) = (vec![0; blocks * words], vec![0; blocks * words * planes]);
    let goal = placements.block(pattern, moves.blank_home);
    (last.bits[goal * words], seen[goal * words], last.is_occupied[goal]) = (1, 1, true);
    let mut distance = 0;
    while last.is_occupied.contains(&true) {
        distance += 1;
        let fresh = next.bits.par_chunks_mut(words).zip(&mut next.is_occupied);
        let kept = seen.par_chunks_mut(words).zip(table.par_chunks_mut(words * planes));
        fresh.zip(kept).enumerate().try_for_each_init(
            || Expander {
                inverses: &inverses,
                last: &last,
                carried: vec![0; words],
                spare: vec![0; words],
            },
            |expander, (block, ((fresh, is_occupied), (seen, table)))| {
                if block % 1024 == 0 {
                    Stopped::check(stop)?;
                }
                *is_occupied = expander
                    .expand(&transitions[starts[block]..starts[block + 1]], fresh)
                    && keep_unseen(fresh, seen);
                for plane in
                    (0..planes).filter(|plane| *is_occupied && distance >> (1 - plane) & 1 == 1)
                {
                    let words = table[plane..].iter_mut().step_by(planes);
                    words.zip(&*fresh).for_each(|(word, fresh)| *word |= fresh.to_le());
                }
                Ok(())
            },
        )?;
        std::mem::swap(&mut last, &mut next);
    }
    Ok(table)
}

/// One thread's buffers for finding what the next layer holds of a block. Moves can be undone, so
/// the block's own transitions, taken backwards, lead from every block that reaches it.
struct Expander<'a> {
    /// For each shift, the order that undoing it makes of each order.
    inverses: &'a BTreeMap<Shift, Vec<u16>>,
    last: &'a Layer,
    carried: Vec<u64>,
    spare: Vec<u64>,
}

impl Expander<'_> {
    /// Fills `reached` with what is one move from the last layer, unless all sources are empty.
    fn expand(&mut self, transitions: &[Transition], reached: &mut [u64]) -> bool {
        let Self { inverses, last, carried, spare } = self;
        if !transitions.iter().any(|transition| last.is_occupied[transition.block as usize]) {
            return false;
        }
        reached.fill(0);
        // A multi-tile move passes through the blocks of the shorter ones, so the bits from
        // farther cells are carried along and shifted together with those of each nearer one.
        let mut is_carrying = false;
        for transition in transitions.iter().rev() {
            let own = &last.bits[transition.block as usize * reached.len()..][..reached.len()];
            let source = match (last.is_occupied[transition.block as usize], is_carrying) {
                (false, false) => continue,
                (true, false) => own,
                (false, true) => &carried[..],
                (true, true) => {
                    add(carried, own);
                    &carried[..]
                }
            };
            if !transition.is_first {
                spare.fill(0);
            }
            let target = if transition.is_first { &mut *reached } else { &mut spare[..] };
            match transition.shift {
                None => add(target, source),
                Some(shift) => add_shifted(target, source, &inverses[&shift]),
            }
            std::mem::swap(carried, spare);
            is_carrying = !transition.is_first;
        }
        true
    }
}

fn add(target: &mut [u64], source: &[u64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target |= source);
}

fn add_shifted(target: &mut [u64], source: &[u64], shifted: &[u16]) {
    for (mut word, shifted) in source.iter().copied().zip(shifted.chunks(64)) {
        while word != 0 {
            let order = usize::from(shifted[word.trailing_zeros() as usize]);
            target[order / 64] |= 1 << (order % 64);
            word &= word - 1;
        }
    }
}

/// Leaves in `fresh` what is not yet `seen`, marks that, and says whether there is any.
fn keep_unseen(fresh: &mut [u64], seen: &mut [u64]) -> bool {
    let mut any = 0;
    for (fresh, seen) in fresh.iter_mut().zip(seen) {
        *fresh &= !*seen;
        *seen |= *fresh;
        any |= *fresh;
    }
    any != 0
}
