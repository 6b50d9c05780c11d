//! The positions of a box: a digit for the tile in each cell that the blank can reach.
//!
//! The cells nearest the start are the most significant, and the blank's own cell is skipped. A tile is named
//! after the place that it starts in. A move followed by a symmetry is then one fixed shuffle of the places
//! and one renaming of the digits.

use std::array;

use super::digits::{Digits, Transform};
use super::interface::{ChildSink, Encoding, OldMarks};
use super::moves::{ClassMove, ClassMoves};
use crate::engine::frontier::key::{Key, SYMMETRIC};
use crate::engine::frontier::vectors::Vectors;
use crate::job::JobError;
use crate::puzzle::{Cell, Grid, Label, Mode, Model, Move, State, Symmetry, SymmetryGroup};

/// How many parents make each move together. A larger batch spreads the overhead, as long as it fits the L1
/// cache.
const BATCH: usize = 256;

/// The positions of a box.
pub struct Dense<const W: usize> {
    moves: ClassMoves,
    places: Places<W>,
    /// For each mode, each move from it, and each symmetry that may follow.
    transforms: Vec<Vec<Vec<Transform>>>,
    /// For each mode, the symmetries that keep it.
    stabilisers: Vec<Vec<Transform>>,
    vectors: Vectors,
}

impl<const W: usize> Dense<W> {
    /// Whether a key has room for the tiles and the marks.
    pub fn fits(grid: &Grid) -> bool {
        let (cells, marks) = (grid.reachable_cells(), Key::<W>::MARKS.count_ones() as usize);
        cells.len() - 1 <= Key::<W>::PLACES
            && cells.iter().all(|&cell| grid.neighbours(cell).len() <= marks)
    }

    pub fn new(model: &Model, grid: &Grid, vectors: Vectors) -> Self {
        let moves = ClassMoves::new(model, grid);
        let places = Places::<W>::new(grid, model.symmetries());
        let transforms = model.modes().map(|mode| {
            let images = |each: &ClassMove| {
                let image = |&(symmetry, mark): &(usize, u8)| Transform {
                    mark,
                    ..places.transform(mode, &each.slide, &moves.symmetries()[symmetry])
                };
                each.images.iter().map(image).collect()
            };
            moves.from(mode).iter().map(images).collect()
        });
        let stabilisers = model.modes().map(|mode| {
            let is_reachable = places.cells.contains(&Cell(mode.0));
            let stay = Move { to: mode, changes: Vec::new() };
            (moves.symmetries().iter())
                .filter(|symmetry| is_reachable && symmetry.mode(mode) == mode)
                .map(|symmetry| places.transform(mode, &stay, symmetry))
                .collect()
        });
        Self {
            transforms: transforms.collect(),
            stabilisers: stabilisers.collect(),
            moves,
            places,
            vectors,
        }
    }

    fn unpack(&self, keys: &[Key<W>], unpacked: &mut [Digits]) {
        match self.vectors.has_avx2() {
            // SAFETY: the processor has AVX2.
            #[cfg(target_arch = "x86_64")]
            true => unsafe { super::digits_avx2::unpack(keys, unpacked) },
            _ => keys.iter().zip(unpacked).for_each(|(key, digits)| *digits = key.digits()),
        }
    }

    /// Replaces each child by `keep(child, image)`, where `image` is the transformed parent.
    fn transform(
        &self,
        transform: &Transform,
        unmarked: &[&Digits],
        children: &mut [Key<W>],
        keep: impl Fn(Key<W>, Key<W>) -> Key<W>,
    ) {
        #[cfg(target_arch = "x86_64")]
        if self.vectors.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { super::digits_avx2::transform(transform, unmarked, children, keep) };
        }
        for (child, digits) in children.iter_mut().zip(unmarked) {
            *child = keep(*child, transform.apply(digits));
        }
    }
}

/// The digits that all keys of a batch have in common. Sorted keys share most of their first digits.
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

    /// The digit that `transform` puts in `place`, if it is the same for the whole batch.
    fn digit(&self, transform: &Transform, place: usize) -> Option<u8> {
        let source = usize::from(transform.sources[place]);
        let is_common = source < Key::<W>::WRITTEN && self.varying.digit(source) == 0;
        is_common.then(|| transform.names[usize::from(self.first.digit(source))])
    }

    /// Drops the transforms that give no parent its least image. Usually one transform is left.
    fn keep_least(&self, transforms: &mut Vec<&Transform>) {
        for place in (0..Key::<W>::WRITTEN).rev() {
            if transforms.len() == 1 {
                return;
            }
            let least =
                transforms.iter().filter_map(|transform| self.digit(transform, place)).min();
            transforms.retain(|transform| self.digit(transform, place) <= least);
            if transforms.iter().any(|transform| self.digit(transform, place).is_none()) {
                return;
            }
        }
    }
}

impl<const W: usize> Encoding<W> for Dense<W> {
    fn old_marks(&self) -> OldMarks {
        self.moves.old_marks()
    }

    fn starts(&self, model: &Model) -> Vec<(Mode, Key<W>)> {
        vec![(model.starts()[0].mode, Key::from_digits(&unchanged()).with(SYMMETRIC))]
    }

    fn expand(
        &self,
        mode: Mode,
        parents: &[Key<W>],
        sink: &mut ChildSink<W>,
    ) -> Result<(), JobError> {
        let (mut digits, mut children) = ([[0; 64]; BATCH], [Key::ZERO; BATCH]);
        let mut candidates = Vec::new();
        for batch in parents.chunks(BATCH) {
            self.unpack(batch, &mut digits);
            let (common, mut unmarked) = (Common::of(batch), [&digits[0]; BATCH]);
            for (class_move, transforms) in
                self.moves.from(mode).iter().zip(&self.transforms[mode.index()])
            {
                let mut count = 0;
                for (parent, digits) in batch.iter().zip(&digits) {
                    unmarked[count % BATCH] = digits;
                    count += usize::from(parent.marks() & class_move.mark == 0);
                }
                let children = &mut children[..count];
                candidates.clear();
                candidates.extend(transforms);
                common.keep_least(&mut candidates);
                self.transform(candidates[0], &unmarked, children, |_, image| image);
                for transform in &candidates[1..] {
                    self.transform(transform, &unmarked, children, Key::lesser);
                }
                sink(class_move.target, children)?;
            }
        }
        Ok(())
    }

    fn state(&self, mode: Mode, key: Key<W>, model: &Model) -> State {
        let (start, digits, places) = (&model.starts()[0].labels, key.digits(), &self.places);
        let mut labels = start.clone();
        for &cell in places.cells.iter().filter(|cell| cell.0 != mode.0) {
            let digit = usize::from(digits[places.place(Cell(mode.0), cell)]);
            let home = places.cells[1..]
                .iter()
                .find(|&&home| places.place(places.cells[0], home) == digit);
            labels[cell.index()] = home.map_or(Label::BLANK, |home| start[home.index()]);
        }
        labels[mode.index()] = Label::BLANK;
        State { mode, labels }
    }

    fn stabiliser_order(&self, mode: Mode, key: Key<W>) -> u64 {
        let (digits, stabilisers) = (key.digits(), self.stabilisers[mode.index()].iter());
        stabilisers.filter(|each| key.is_same_position(each.apply(&digits))).count() as u64
    }
}

/// The identity: each place holds its own number. Places that a small board does not need keep that number.
fn unchanged() -> Digits {
    array::from_fn(|place| place as u8)
}

/// Which cell has which place.
struct Places<const W: usize> {
    /// The reachable cells, the most significant first: the start, then orbit by orbit.
    cells: Vec<Cell>,
}

impl<const W: usize> Places<W> {
    fn new(grid: &Grid, group: &SymmetryGroup) -> Self {
        let (mut cells, distances) = (grid.reachable_cells(), grid.distances(grid.start()));
        cells.sort_by_key(|&cell| (distances[cell.index()], group.mode_orbit(cell.into())[0]));
        Self { cells }
    }

    fn place(&self, blank: Cell, cell: Cell) -> usize {
        let others = self.cells.iter().filter(|&&other| other != blank);
        let order = others.take_while(|&&other| other != cell).count();
        let written = Key::<W>::WRITTEN.min(self.cells.len() - 1);
        if order < written { written - 1 - order } else { order }
    }

    /// Makes a move from `mode`, then applies `symmetry`.
    fn transform(&self, mode: Mode, slide: &Move, symmetry: &Symmetry) -> Transform {
        let (start, blank, end) = (self.cells[0], Cell(mode.0), Cell(slide.to.0));
        let (mut sources, mut names) = (unchanged(), unchanged());
        for &cell in self.cells.iter().filter(|&&cell| cell != blank) {
            let change = slide.changes.iter().find(|&&(_, source)| source == cell.into());
            let slid = change.map_or(cell, |&(target, _)| Cell(target.0));
            let place = self.place(symmetry.image(end), symmetry.image(slid));
            sources[place] = self.place(blank, cell) as u8;
        }
        for &home in &self.cells[1..] {
            names[self.place(start, home)] = self.place(start, symmetry.image(home)) as u8;
        }
        Transform { sources, names, mark: 0 }
    }
}
