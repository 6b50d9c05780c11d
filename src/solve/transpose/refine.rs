//! Keeping only the paths that bring one more tile to its goal.
//!
//! A backward pass finds, for each node, the spots from which some rest of a path delivers the
//! tile. A forward pass keeps those where some beginning leaves it. Each (node, spot) that is
//! left becomes a node of the new graph. Spots are bits of a word and new nodes are numbered by
//! counting bits, so nothing is hashed or sorted.

use std::array::from_fn;

use super::paths::{Layer, Paths, running_totals};
use super::plane::Spot;
use super::set::Set;
use super::task::Errand;
use crate::job::Stop;
use crate::puzzle::Metric;
use crate::solve::Stopped;

/// What is left of some paths.
pub(super) enum Refined {
    Nothing,
    Paths(Paths),
    /// A graph of this many nodes, which was not built.
    TooLarge(usize),
}

/// The paths that do `errand`, if they take at most `most_nodes`.
pub(super) fn refine(
    paths: &Paths,
    errand: Errand,
    metric: Metric,
    most_nodes: usize,
    stop: &Stop,
) -> Result<Refined, Stopped> {
    let Some(range) = Range::new(errand, paths, metric) else { return Ok(Refined::Nothing) };
    let sieve = Sieve { paths, errand, range, stop };
    match sieve.range.spots.len().div_ceil(64) {
        0..=1 => sieve.refine::<1>(most_nodes),
        2 => sieve.refine::<2>(most_nodes),
        3..=4 => sieve.refine::<4>(most_nodes),
        5..=8 => sieve.refine::<8>(most_nodes),
        // Enough for the longest row that `Task::is_within_reach` lets through.
        _ => sieve.refine::<32>(most_nodes),
    }
}

struct Sieve<'a> {
    paths: &'a Paths,
    errand: Errand,
    range: Range,
    stop: &'a Stop,
}

impl Sieve<'_> {
    fn refine<const N: usize>(&self, most_nodes: usize) -> Result<Refined, Stopped> {
        let mut sets = self.look_back::<N>()?;
        let start = self.range.slot(self.errand.from);
        if !sets[0][0].contains(start) {
            return Ok(Refined::Nothing);
        }
        sets[0][0] = Set::of(start);
        self.look_ahead(&mut sets)?;
        match sets.iter().flatten().map(|set| set.len() as usize).sum() {
            nodes if nodes > most_nodes => Ok(Refined::TooLarge(nodes)),
            _ => self.build(sets).map(Refined::Paths),
        }
    }

    /// For each node, the slots from which the tile can still get to its goal.
    fn look_back<const N: usize>(&self) -> Result<Vec<Vec<Set<N>>>, Stopped> {
        let (layers, goal) = (&self.paths.layers, self.errand.to);
        let at_end =
            |&blank| if blank == goal { Set::EMPTY } else { Set::of(self.range.slot(goal)) };
        let mut sets: Vec<Vec<_>> =
            vec![layers[layers.len() - 1].blanks.iter().map(at_end).collect()];
        for (done, pair) in layers.windows(2).rev().enumerate() {
            Stopped::check(self.stop)?;
            let before = |(node, &from)| {
                pair[0].children(node).fold(Set::EMPTY, |set, child| {
                    set | self.range.set_after(sets[done][child], pair[1].blanks[child], from)
                })
            };
            sets.push(pair[0].blanks.iter().enumerate().map(before).collect());
        }
        sets.reverse();
        Ok(sets)
    }

    /// Keeps only the slots that the tile can get to from those of the first layer.
    fn look_ahead<const N: usize>(&self, sets: &mut [Vec<Set<N>>]) -> Result<(), Stopped> {
        for (step, pair) in self.paths.layers.windows(2).enumerate() {
            Stopped::check(self.stop)?;
            let mut reached = vec![Set::EMPTY; pair[1].len()];
            for (node, &set) in sets[step].iter().enumerate().filter(|(_, set)| **set != Set::EMPTY)
            {
                for child in pair[0].children(node) {
                    let (from, to) = (pair[0].blanks[node], pair[1].blanks[child]);
                    reached[child] = reached[child] | self.range.set_after(set, from, to);
                }
            }
            sets[step + 1].iter_mut().zip(reached).for_each(|(set, reached)| *set = *set & reached);
        }
        Ok(())
    }

    /// The graph with a node for each slot of each set.
    fn build<const N: usize>(&self, mut sets: Vec<Vec<Set<N>>>) -> Result<Paths, Stopped> {
        sets.push(Vec::new());
        let mut layers = Vec::new();
        for (step, layer) in self.paths.layers.iter().enumerate() {
            Stopped::check(self.stop)?;
            let (own, next) = (std::mem::take(&mut sets[step]), &sets[step + 1]);
            let blanks = self.paths.layers.get(step + 1).map_or(&[][..], |next| &next.blanks);
            let firsts = running_totals(next.iter().map(Set::len));
            let mut finer = Layer::new();
            for (node, (set, &from)) in own.into_iter().zip(&layer.blanks).enumerate() {
                set.for_each(|slot| {
                    for child in layer.children(node) {
                        let slot = self.range.slot_after(slot, from, blanks[child]);
                        if next[child].contains(slot) {
                            finer.edges.push(firsts[child] + next[child].rank(slot));
                        }
                    }
                    finer.close_node(from);
                });
            }
            layers.push(finer);
        }
        Ok(Paths { layers })
    }
}

/// The spots that a tile has time to visit, numbered from 1. Slot 0 is every other spot.
struct Range {
    spots: Vec<Spot>,
    slots: Vec<u16>,
    metric: Metric,
}

impl Range {
    fn new(errand: Errand, paths: &Paths, metric: Metric) -> Option<Self> {
        // The blank takes two moves to come round a tile that it has just moved.
        let steps = paths.length().div_ceil(3);
        let detour = (steps.checked_sub(errand.from.distance(errand.to))? / 2) as u8;
        let [rows, cols] = from_fn(|axis| errand.from.0[axis].max(errand.to.0[axis]) + detour);
        // A single-tile move puts a tile only where the blank has been.
        let mut is_open = vec![metric == Metric::Multi; 1 << 16];
        for blank in paths.layers.iter().flat_map(|layer| &layer.blanks).chain([&errand.from]) {
            is_open[blank.index()] = true;
        }
        let mut spots = vec![Spot::CORNER];
        spots.extend(
            (0..=rows)
                .flat_map(|row| (0..=cols).map(move |col| Spot([row, col])))
                .filter(|spot| is_open[spot.index()])
                .filter(|spot| spot.distance(errand.from) + spot.distance(errand.to) <= steps),
        );
        let mut slots = vec![0; 1 << 16];
        (0..).zip(&spots).skip(1).for_each(|(slot, spot)| slots[spot.index()] = slot);
        Some(Self { spots, slots, metric })
    }

    #[inline]
    fn slot(&self, spot: Spot) -> usize {
        self.slots[spot.index()].into()
    }

    /// Where a tile in `slot` is once the blank has gone from `from` to `to`.
    #[inline]
    fn slot_after(&self, slot: usize, from: Spot, to: Spot) -> usize {
        match self.metric {
            Metric::Single => {
                std::hint::select_unpredictable(slot == self.slot(to), self.slot(from), slot)
            }
            Metric::Multi => self.slot(self.spots[slot].after(from, to)),
        }
    }

    /// The same for a set of slots.
    #[inline]
    fn set_after<const N: usize>(&self, mut set: Set<N>, mut from: Spot, to: Spot) -> Set<N> {
        loop {
            let next = if self.metric == Metric::Single { to } else { from.towards(to) };
            set = set.with_moved(self.slot(next), self.slot(from));
            if next == to {
                return set;
            }
            from = next;
        }
    }
}
