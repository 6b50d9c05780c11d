//! The bound from broken pairs of neighbours, which are known as gaps or breakpoints.
//!
//! Call some pairs of slots neighbours. A pair is *broken* if no goal has its two labels side by side. If a move
//! parts at most c pairs of neighbours, a position with g broken pairs needs at least g / c moves. That holds
//! for any choice of neighbours, so several choices are tried, and the one with the largest bounds is kept.
//! A slot can also have the *wall* as its neighbour, like the last pancake on its plate.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::puzzle::{Label, Mode, Model, State};

/// Two slots. The wall is the slot after the last, and has the label after the last.
type Pair = [u16; 2];

/// A choice of neighbours is not tried if its pairs times the moves are more than this.
const MAX_WORK: usize = 1 << 24;

pub struct Gaps {
    pairs: Vec<Pair>,
    /// For each two labels, whether they make a broken pair.
    is_broken: Vec<bool>,
    label_count: usize,
    /// For each move, the neighbours that it parts, and the slots whose pieces it makes neighbours.
    changes: Vec<[Vec<Pair>; 2]>,
    /// The most pairs that a move parts.
    pub most: u32,
}

impl Gaps {
    /// The choice of neighbours that gives the `samples` the largest bounds. A sliding puzzle has none.
    pub fn best(model: &Model, samples: &[State]) -> Option<Self> {
        model.blank().is_none().then_some(())?;
        let sources = model.moves(Mode(0)).iter().map(|step| step.sources(model.slot_count() + 1));
        let sources = sources.collect_vec();
        let choices = choices(model, &sources).into_iter().unique();
        let choices = choices.filter(|(pairs, _)| pairs.len() * sources.len() <= MAX_WORK);
        let mean = |gaps: &Self| {
            let sum: u32 = samples.iter().map(|state| gaps.of(state)).sum();
            f64::from(sum) / f64::from(gaps.most)
        };
        let all = choices.map(|(pairs, is_ordered)| Self::new(model, &sources, pairs, is_ordered));
        all.map(|gaps| (mean(&gaps), gaps)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, gaps)| gaps)
    }

    /// Unless the pairs are ordered, two pieces stay neighbours when they change places.
    fn new(model: &Model, sources: &[Vec<u16>], pairs: Vec<Pair>, is_ordered: bool) -> Self {
        let (slots, label_count) = (model.slot_count() + 1, model.label_count() + 1);
        let orders = |[a, b]: Pair| [[a, b], if is_ordered { [a, b] } else { [b, a] }];
        let index = |[a, b]: Pair, size: usize| usize::from(a) * size + usize::from(b);
        let (mut numbers, mut is_broken) =
            (vec![None; slots * slots], vec![true; label_count * label_count]);
        for (number, pair) in
            pairs.iter().enumerate().flat_map(|(number, &it)| orders(it).map(|it| (number, it)))
        {
            numbers[index(pair, slots)] = Some(number as u32);
            for goal in model.starts() {
                let labels = pair.map(|slot| label(goal, slot, label_count).0);
                is_broken[index(labels, label_count)] = false;
            }
        }
        let of_move = |sources: &Vec<u16>| {
            let (mut is_parted, mut joined) = (vec![true; pairs.len()], Vec::new());
            for pair in pairs.iter().map(|pair| pair.map(|slot| sources[usize::from(slot)])) {
                match numbers[index(pair, slots)] {
                    Some(number) => is_parted[number as usize] = false,
                    None => joined.push(pair),
                }
            }
            [pairs.iter().zip(is_parted).filter(|it| it.1).map(|it| *it.0).collect(), joined]
        };
        let changes = sources.iter().map(of_move).collect_vec();
        let most = changes.iter().map(|[parted, _]| parted.len() as u32).fold(1, u32::max);
        Self { pairs, is_broken, label_count, changes, most }
    }

    /// How many pairs of a position are broken.
    pub fn of(&self, state: &State) -> u32 {
        let slots = 0..=state.labels.len() as u16;
        self.count(
            &self.pairs,
            &Vec::from_iter(slots.map(|slot| label(state, slot, self.label_count).0)),
        )
    }

    /// The broken pairs after a move, from those `before` it. `labels` has the wall's label too.
    #[inline]
    pub fn after(&self, before: u32, labels: &[u16], step: usize) -> u32 {
        let [parted, joined] = &self.changes[step];
        before + self.count(joined, labels) - self.count(parted, labels)
    }

    #[inline]
    fn count(&self, pairs: &[Pair], labels: &[u16]) -> u32 {
        let label = |slot: u16| usize::from(labels[usize::from(slot)]);
        pairs
            .iter()
            .map(|&[a, b]| u32::from(self.is_broken[label(a) * self.label_count + label(b)]))
            .sum()
    }
}

fn label(state: &State, slot: u16, label_count: usize) -> Label {
    state.labels.get(usize::from(slot)).copied().unwrap_or(Label(label_count as u16 - 1))
}

/// The choices of neighbours, each with whether its pairs are ordered.
fn choices(model: &Model, sources: &[Vec<u16>]) -> Vec<(Vec<Pair>, bool)> {
    let wall = model.slot_count() as u16;
    let mut choices = Vec::new();
    for row in [Some((0..wall).collect()), row_from_moves(model, sources)].into_iter().flatten() {
        // Every two slots in order count the inversions.
        choices.push((row.iter().copied().array_combinations().collect(), true));
        let (first, last) = (row[0], row[row.len() - 1]);
        let ends = [
            &[][..],
            &[[wall, first]],
            &[[last, wall]],
            &[[wall, first], [last, wall]],
            &[[last, first]],
        ];
        for (ends, is_ordered) in
            ends.into_iter().cartesian_product([false, true]).filter(|_| row.len() > 2)
        {
            let pairs = row.array_windows().chain(ends).copied();
            choices.push((pairs.collect(), is_ordered));
        }
    }
    choices
}

/// The slots in a row, however they are numbered. The row comes from the moves that swap two slots. With pancakes,
/// the images of one swap under all moves form the row. With reversals, the swaps that the fewest moves part do.
fn row_from_moves(model: &Model, sources: &[Vec<u16>]) -> Option<Vec<u16>> {
    let swaps = model.changes().filter_map(|changes| match *changes {
        [(a, b), _] => Some([a.0.min(b.0), a.0.max(b.0)]),
        _ => None,
    });
    let (swaps, slots) = (BTreeSet::from_iter(swaps), model.slot_count());
    (swaps.len() * sources.len() <= MAX_WORK).then_some(())?;
    let images = |pair: Pair| sources.iter().map(move |it| pair.map(|slot| it[usize::from(slot)]));
    let parted = |pair: &Pair| {
        images(*pair).filter(|&[a, b]| !swaps.contains(&[a.min(b), a.max(b)])).count()
    };
    let closest = || swaps.iter().copied().sorted_by_cached_key(parted).take(slots - 1);
    swaps.iter().find_map(|&swap| row_of(images(swap), slots)).or_else(|| row_of(closest(), slots))
}

/// The slots from one end to the other, if the pairs join all of them in a row.
fn row_of(pairs: impl Iterator<Item = Pair>, slots: usize) -> Option<Vec<u16>> {
    let mut neighbours = vec![Vec::new(); slots];
    for [a, b] in pairs.flat_map(|[a, b]| [[a, b], [b, a]]) {
        let own = &mut neighbours[usize::from(a)];
        own.extend((!own.contains(&b)).then_some(b));
        (own.len() <= 2).then_some(())?;
    }
    let mut row = vec![neighbours.iter().position(|own| own.len() == 1)? as u16];
    while let Some(&next) =
        neighbours[usize::from(row[row.len() - 1])].iter().find(|it| !row.contains(it))
    {
        row.push(next);
    }
    (row.len() == slots).then_some(row)
}
