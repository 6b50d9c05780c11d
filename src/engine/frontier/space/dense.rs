//! The positions of a box: a digit for the tile in each cell that the blank can reach.
//!
//! The cells nearest the start are the most significant, the blank's own cell is skipped, and a
//! tile is named after the slot that it starts in. A move followed by a symmetry is then one
//! fixed shuffle of the slots and one renaming of the digits.

use std::array;

use super::digits::{Digits, Transform};
use super::moves::Move;
use super::{Moves, Sink, Space, lesser};
use crate::engine::frontier::budget::Vectors;
use crate::engine::frontier::key::{Key, SYMMETRIC};
use crate::job::JobError;
use crate::puzzle::{Cell, Grid, Symmetry, SymmetryGroup};

/// Parents that make each move together. More spread the overhead, until they leave the L1 cache.
const BATCH: usize = 256;

/// The positions of a box.
pub struct Dense<const W: usize> {
    moves: Moves,
    /// For each cell, move and view of that move.
    transforms: Vec<Vec<Vec<Transform>>>,
    /// For each cell, the symmetries that keep it.
    turns: Vec<Vec<Transform>>,
    vectors: Vectors,
}

impl<const W: usize> Dense<W> {
    /// Whether a key has room for the tiles and the marks.
    pub fn fits(grid: &Grid) -> bool {
        let (cells, marks) = (grid.reachable_cells(), Key::<W>::MARKS.count_ones() as usize);
        cells.len() - 1 <= Key::<W>::SLOTS
            && cells.iter().all(|&cell| grid.neighbours(cell).len() <= marks)
    }

    pub fn new(grid: &Grid, group: &SymmetryGroup, vectors: Vectors) -> Self {
        let (moves, slots) = (Moves::new(grid, group), Slots::<W>::new(grid, group));
        let transforms = grid.cells().map(|blank| {
            let views = |step: &Move| {
                let view = |&(symmetry, mark): &(usize, u8)| Transform {
                    mark,
                    ..slots.transform(blank, &step.path, &moves.symmetries()[symmetry])
                };
                step.views.iter().map(view).collect()
            };
            moves.from(blank).iter().map(views).collect()
        });
        let turns = grid.cells().map(|blank| {
            let symmetries = moves.keeping(blank).filter(|_| slots.cells.contains(&blank));
            symmetries.map(|symmetry| slots.transform(blank, &[], symmetry)).collect()
        });
        Self { transforms: transforms.collect(), turns: turns.collect(), moves, vectors }
    }

    fn unpack(&self, keys: &[Key<W>], unpacked: &mut [Digits]) {
        match self.vectors.has_avx2() {
            // SAFETY: the processor has AVX2.
            #[cfg(target_arch = "x86_64")]
            true => unsafe { super::digits_avx2::unpack(keys, unpacked) },
            _ => keys.iter().zip(unpacked).for_each(|(key, digits)| *digits = key.digits()),
        }
    }

    /// Replaces each child with what `keep` makes of it and of its parent's image.
    fn transform(
        &self,
        view: &Transform,
        movers: &[&Digits],
        children: &mut [Key<W>],
        keep: impl Fn(Key<W>, Key<W>) -> Key<W>,
    ) {
        #[cfg(target_arch = "x86_64")]
        if self.vectors.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { super::digits_avx2::transform(view, movers, children, keep) };
        }
        for (child, digits) in children.iter_mut().zip(movers) {
            *child = keep(*child, view.apply(digits));
        }
    }
}

/// The digits that all keys of a batch have in common. Sorted keys share most of their first.
struct Common<const W: usize> {
    first: Key<W>,
    varying: Key<W>,
}

impl<const W: usize> Common<W> {
    fn of(batch: &[Key<W>]) -> Self {
        let first = batch[0];
        let differ =
            |bits: [u64; W], key: &Key<W>| array::from_fn(|w| bits[w] | (key.0[w] ^ first.0[w]));
        Self { first, varying: Key(batch.iter().fold([0; W], differ)) }
    }

    /// The digit that `view` puts in `slot`, if it is the same for the whole batch.
    fn digit(&self, view: &Transform, slot: usize) -> Option<u8> {
        let source = usize::from(view.sources[slot]);
        let is_common = source < Key::<W>::WRITTEN && self.varying.digit(source) == 0;
        is_common.then(|| view.names[usize::from(self.first.digit(source))])
    }

    /// Drops the views that lose for the whole batch. As a rule one is left.
    fn drop_losers(&self, views: &mut Vec<&Transform>) {
        for slot in (0..Key::<W>::WRITTEN).rev() {
            if views.len() == 1 {
                return;
            }
            let least = views.iter().filter_map(|view| self.digit(view, slot)).min();
            views.retain(|view| self.digit(view, slot) <= least);
            if views.iter().any(|view| self.digit(view, slot).is_none()) {
                return;
            }
        }
    }
}

impl<const W: usize> Space<W> for Dense<W> {
    fn moves(&self) -> &Moves {
        &self.moves
    }

    fn start(&self) -> Key<W> {
        Key::from_digits(&unchanged()).with(SYMMETRIC)
    }

    fn expand(&self, blank: Cell, parents: &[Key<W>], sink: &mut Sink<W>) -> Result<(), JobError> {
        let (mut digits, mut children) = ([[0; 64]; BATCH], [Key::ZERO; BATCH]);
        let mut contenders = Vec::new();
        for batch in parents.chunks(BATCH) {
            self.unpack(batch, &mut digits);
            let (common, mut movers) = (Common::of(batch), [&digits[0]; BATCH]);
            for (step, views) in self.moves.from(blank).iter().zip(&self.transforms[blank.index()])
            {
                let mut count = 0;
                for (parent, digits) in batch.iter().zip(&digits) {
                    movers[count % BATCH] = digits;
                    count += usize::from(parent.marks() & step.mark == 0);
                }
                let children = &mut children[..count];
                contenders.clear();
                contenders.extend(views);
                common.drop_losers(&mut contenders);
                self.transform(contenders[0], &movers, children, |_, image| image);
                for view in &contenders[1..] {
                    self.transform(view, &movers, children, lesser);
                }
                sink(step.target, children)?;
            }
        }
        Ok(())
    }

    fn stabiliser(&self, blank: Cell, key: Key<W>) -> u64 {
        let (digits, turns) = (key.digits(), self.turns[blank.index()].iter());
        turns.filter(|turn| key.is_same_position(turn.apply(&digits))).count() as u64
    }
}

/// Each slot with its own number. Slots that a small board does not need stay so.
fn unchanged() -> Digits {
    array::from_fn(|slot| slot as u8)
}

/// Which cell has which slot.
struct Slots<const W: usize> {
    /// The reachable cells, the most significant first: the start, then orbit by orbit.
    cells: Vec<Cell>,
}

impl<const W: usize> Slots<W> {
    fn new(grid: &Grid, group: &SymmetryGroup) -> Self {
        let (mut cells, distances) = (grid.reachable_cells(), grid.distances(grid.start()));
        cells.sort_by_key(|&cell| (distances[cell.index()], group.orbit(cell)[0]));
        Self { cells }
    }

    fn slot(&self, blank: Cell, cell: Cell) -> usize {
        let others = self.cells.iter().filter(|&&other| other != blank);
        let place = others.take_while(|&&other| other != cell).count();
        let written = Key::<W>::WRITTEN.min(self.cells.len() - 1);
        if place < written { written - 1 - place } else { place }
    }

    /// Moves the blank along `path`, then applies `symmetry`.
    fn transform(&self, blank: Cell, path: &[Cell], symmetry: &Symmetry) -> Transform {
        let (start, end) = (self.cells[0], path.last().copied().unwrap_or(blank));
        let (mut sources, mut names) = (unchanged(), unchanged());
        for &cell in self.cells.iter().filter(|&&cell| cell != blank) {
            let slid = match path.iter().position(|&entered| entered == cell) {
                None => cell,
                Some(0) => blank,
                Some(step) => path[step - 1],
            };
            let slot = self.slot(symmetry.image(end), symmetry.image(slid));
            sources[slot] = self.slot(blank, cell) as u8;
        }
        for &home in &self.cells[1..] {
            names[self.slot(start, home)] = self.slot(start, symmetry.image(home)) as u8;
        }
        Transform { sources, names, mark: 0 }
    }
}
