//! Keeping only the paths that bring one more tile to its goal.
//!
//! A backward pass finds, for each node, the spots from which some rest of a path delivers the
//! tile. A forward pass keeps those where some beginning leaves it. Each (node, spot) that is
//! left becomes a node of the new graph. Spots are bits of a word and new nodes are numbered by
//! counting bits, so nothing is hashed or sorted.

use std::array::from_fn;

use super::paths::{Layer, Paths, running_totals};
use super::plane::Spot;
use super::task::Errand;
use crate::job::Stop;
use crate::puzzle::Metric;
use crate::solve::Stopped;

/// The paths that do `errand`, if there is any.
pub(super) fn refine(
    paths: &Paths,
    errand: Errand,
    metric: Metric,
    stop: &Stop,
) -> Result<Option<Paths>, Stopped> {
    let Some(range) = Range::new(errand, paths, metric) else { return Ok(None) };
    match range.spots.len().div_ceil(64) {
        0..=1 => refine_within::<1>(paths, errand, &range, stop),
        2 => refine_within::<2>(paths, errand, &range, stop),
        3..=4 => refine_within::<4>(paths, errand, &range, stop),
        5..=8 => refine_within::<8>(paths, errand, &range, stop),
        // Enough for the longest row that `Task::is_within_reach` lets through.
        _ => refine_within::<32>(paths, errand, &range, stop),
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

/// A set of slots, never with slot 0.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Set<const N: usize>([u64; N]);

impl<const N: usize> Set<N> {
    const EMPTY: Self = Self([0; N]);

    #[inline]
    fn of(slot: usize) -> Self {
        Self(from_fn(|word| u64::from(word == slot / 64 && slot != 0) << (slot % 64)))
    }

    #[inline]
    fn contains(&self, slot: usize) -> bool {
        self.0[slot / 64 % N] >> (slot % 64) & 1 == 1
    }

    #[inline]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|word| operation(self.0[word], other.0[word])))
    }

    #[inline]
    fn with_moved(self, from: usize, to: usize) -> Self {
        let moves = u64::from(self.contains(from)).wrapping_neg();
        let change = Self::of(from).combine(Self::of(to), |from, to| (from | to) & moves);
        self.combine(change, |set, change| set ^ change)
    }

    #[inline]
    fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// How many members are less than `slot`.
    #[inline]
    fn rank(&self, slot: usize) -> u32 {
        let whole: u32 = self.0[..slot / 64 % N].iter().map(|word| word.count_ones()).sum();
        whole + (self.0[slot / 64 % N] & ((1 << (slot % 64)) - 1)).count_ones()
    }

    #[inline]
    fn for_each(self, mut visit: impl FnMut(usize)) {
        for (index, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(index * 64 + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }
}

fn refine_within<const N: usize>(
    paths: &Paths,
    errand: Errand,
    range: &Range,
    stop: &Stop,
) -> Result<Option<Paths>, Stopped> {
    let mut hopes = hopes::<N>(paths, errand.to, range, stop)?;
    let start = range.slot(errand.from);
    if !hopes.pop().is_some_and(|first| first[0].contains(start)) {
        return Ok(None);
    }
    let mut sets = vec![Set::<N>::of(start)];
    let mut layers = Vec::new();
    for (pair, hopes) in paths.layers.windows(2).zip(hopes.into_iter().rev()) {
        Stopped::check(stop)?;
        let (layer, blanks) = (&pair[0], &pair[1].blanks);
        let live = || (0..layer.len()).filter(|&node| sets[node] != Set::EMPTY);
        let mut next = vec![Set::EMPTY; blanks.len()];
        for node in live() {
            for child in layer.children(node) {
                let reached = range.set_after(sets[node], layer.blanks[node], blanks[child]);
                let useful = reached.combine(hopes[child], |a, b| a & b);
                next[child] = next[child].combine(useful, |a, b| a | b);
            }
        }
        let firsts = running_totals(next.iter().map(Set::len));
        let mut finer = Layer::new();
        for node in live() {
            let from = layer.blanks[node];
            sets[node].for_each(|slot| {
                for child in layer.children(node) {
                    let slot = range.slot_after(slot, from, blanks[child]);
                    if next[child].contains(slot) {
                        finer.edges.push(firsts[child] + next[child].rank(slot));
                    }
                }
                finer.close_node(from);
            });
        }
        layers.push(finer);
        sets = next;
    }
    let mut last = Layer::new();
    for (set, &blank) in sets.iter().zip(&paths.layers[paths.length()].blanks) {
        set.for_each(|_| last.close_node(blank));
    }
    layers.push(last);
    Ok(Some(Paths { layers }))
}

/// For each node, last layer first, the slots from which a tile can still get to `goal`.
fn hopes<const N: usize>(
    paths: &Paths,
    goal: Spot,
    range: &Range,
    stop: &Stop,
) -> Result<Vec<Vec<Set<N>>>, Stopped> {
    let at_end = |&blank| if blank == goal { Set::EMPTY } else { Set::of(range.slot(goal)) };
    let mut hopes: Vec<Vec<_>> =
        vec![paths.layers[paths.length()].blanks.iter().map(at_end).collect()];
    for (done, pair) in paths.layers.windows(2).rev().enumerate() {
        Stopped::check(stop)?;
        let before = |(node, &from)| {
            pair[0].children(node).fold(Set::EMPTY, |set, child| {
                let undone = range.set_after(hopes[done][child], pair[1].blanks[child], from);
                set.combine(undone, |a, b| a | b)
            })
        };
        hopes.push(pair[0].blanks.iter().enumerate().map(before).collect());
    }
    Ok(hopes)
}
