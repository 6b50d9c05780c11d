//! Filling a table by breadth-first search, a bit for each placement and a block at a time.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::super::lattice::Lattice;
use super::orders::Shift;
use super::plan::planes;
use super::space::{Cells, Space, Step};
use crate::job::Stop;
use crate::solve::Stopped;

/// The placements that one layer of the search reached.
struct Layer {
    bits: Vec<u64>,
    /// Whether each block has any. The bits of the others are stale.
    is_live: Vec<bool>,
}

/// The table for the tiles that belong in `pattern`. For each 64 placements it has a word of bit 1
/// of their distances and then, if there are two planes, a word of bit 0.
pub(super) fn build(
    lattice: &Lattice,
    space: &Space,
    pattern: Cells,
    stop: &Stop,
) -> Result<Vec<u64>, Stopped> {
    let (blocks, words) = (space.block_count(), space.words_per_block());
    let planes = planes(lattice.metric);
    let (mut steps, mut starts) = (Vec::new(), vec![0]);
    for block in 0..blocks {
        space.steps(lattice, block, &mut steps);
        starts.push(steps.len());
    }
    let mut undoings = BTreeMap::new();
    for shift in steps.iter().filter_map(|step| step.shift) {
        let undo = |order| space.orders.shifted(order as u16, shift.reversed());
        undoings.entry(shift).or_insert_with(|| (0..space.orders.count()).map(undo).collect());
    }
    let [mut last, mut next] =
        [(); 2].map(|()| Layer { bits: vec![0; blocks * words], is_live: vec![false; blocks] });
    let (mut seen, mut table) = (vec![0; blocks * words], vec![0; blocks * words * planes]);
    let goal = space.block(pattern, 0);
    (last.bits[goal * words], seen[goal * words], last.is_live[goal]) = (1, 1, true);
    let mut distance = 0;
    while last.is_live.contains(&true) {
        distance += 1;
        let fresh = next.bits.par_chunks_mut(words).zip(&mut next.is_live);
        let kept = seen.par_chunks_mut(words).zip(table.par_chunks_mut(words * planes));
        fresh.zip(kept).enumerate().try_for_each_init(
            || Gatherer {
                undoings: &undoings,
                last: &last,
                carried: vec![0; words],
                spare: vec![0; words],
            },
            |gatherer, (block, ((fresh, is_live), (seen, table)))| {
                if block % 1024 == 0 {
                    Stopped::check(stop)?;
                }
                *is_live = gatherer.gather(&steps[starts[block]..starts[block + 1]], fresh)
                    && keep_unseen(fresh, seen);
                for plane in
                    (0..planes).filter(|plane| *is_live && distance >> (1 - plane) & 1 == 1)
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

/// Moves can be undone, so a block's own steps, taken backwards, bring in all that reaches it.
struct Gatherer<'a> {
    /// For each shift, the order that undoing it makes of each order.
    undoings: &'a BTreeMap<Shift, Vec<u16>>,
    last: &'a Layer,
    carried: Vec<u64>,
    spare: Vec<u64>,
}

impl Gatherer<'_> {
    /// Fills `reached` with what is one move from the last layer, unless no source is live.
    fn gather(&mut self, steps: &[Step], reached: &mut [u64]) -> bool {
        let Self { undoings, last, carried, spare } = self;
        if !steps.iter().any(|step| last.is_live[step.block as usize]) {
            return false;
        }
        reached.fill(0);
        // Along a line, what comes from farther cells joins each nearer one and travels with it.
        let mut is_carrying = false;
        for step in steps.iter().rev() {
            let own = &last.bits[step.block as usize * reached.len()..][..reached.len()];
            let source = match (last.is_live[step.block as usize], is_carrying) {
                (false, false) => continue,
                (true, false) => own,
                (false, true) => &carried[..],
                (true, true) => {
                    add(carried, own);
                    &carried[..]
                }
            };
            if !step.is_first {
                spare.fill(0);
            }
            let target = if step.is_first { &mut *reached } else { &mut spare[..] };
            match step.shift {
                None => add(target, source),
                Some(shift) => add_shifted(target, source, &undoings[&shift]),
            }
            std::mem::swap(carried, spare);
            is_carrying = !step.is_first;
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
