//! The positions of any puzzle, where not every move back has a mark.
//!
//! Instead, earlier positions are written among the children, and the merge drops each child that equals an
//! earlier position. If every move has an inverse, the last two layers are enough. Otherwise a stored layer
//! also holds all earlier layers.

use super::interface::{ChildSink, Encoding, OldMarks};
use super::lanes::Lanes;
use crate::engine::frontier::key::{FIRST_MARK, Key, SYMMETRIC};
use crate::job::JobError;
use crate::puzzle::{Label, Mode, Model, Move, State};

pub(super) const CHILD: u8 = FIRST_MARK;
pub(super) const PARENT: u8 = FIRST_MARK << 1;
const GRANDPARENT: u8 = FIRST_MARK << 2;
/// About how many children are passed on at once.
const BATCH: usize = 1 << 12;

/// A way to write states in `W` words, above the marks.
pub trait Packing<const W: usize>: Send + Sync {
    /// A state in the form that is quickest to move.
    type Position;

    fn position(&self, state: &State) -> Self::Position;

    /// The label in each slot.
    fn labels(&self, position: Self::Position) -> Vec<Label>;

    fn unpack(&self, mode: Mode, key: Key<W>, position: &mut Self::Position);

    /// Makes a move, and says whether the child is legal.
    fn apply(&self, step: &Move, parent: &Self::Position, child: &mut Self::Position) -> bool;

    /// The key of the least image under the symmetries with these numbers, and how many symmetries give that
    /// image.
    fn least(&self, position: &Self::Position, symmetries: &[usize]) -> (Key<W>, u64);
}

pub struct General<P> {
    packing: P,
    model: Model,
    /// For each mode, the first mode of its orbit and the symmetries that lead there.
    classes: Vec<(Mode, Vec<usize>)>,
    /// A quicker way to the children, if the puzzle has one.
    lanes: Option<Lanes>,
}

impl<P> General<P> {
    pub fn new(model: &Model, packing: P, lanes: Option<Lanes>) -> Self {
        let group = model.symmetries();
        let class = |mode| {
            let first = group.first_of_orbit(mode);
            (
                first,
                (0..group.order()).filter(|&at| group.elements()[at].mode(mode) == first).collect(),
            )
        };
        Self { packing, model: model.clone(), classes: model.modes().map(class).collect(), lanes }
    }

    fn key<const W: usize>(&self, mode: Mode, position: &P::Position) -> Key<W>
    where
        P: Packing<W>,
    {
        let (key, ties) = self.packing.least(position, &self.classes[mode.index()].1);
        key.with(SYMMETRIC * u8::from(ties > 1))
    }
}

impl<const W: usize, P: Packing<W>> Encoding<W> for General<P> {
    fn old_marks(&self) -> OldMarks {
        match self.model.is_directed() {
            true => OldMarks { parent: PARENT, earlier: PARENT, dropped: 0 },
            false => OldMarks { parent: PARENT, earlier: GRANDPARENT, dropped: GRANDPARENT },
        }
    }

    fn starts(&self, model: &Model) -> Vec<(Mode, Key<W>)> {
        let key = |start: &State| self.key(start.mode, &self.packing.position(start));
        model
            .starts()
            .iter()
            .map(|start| (self.classes[start.mode.index()].0, key(start)))
            .collect()
    }

    fn expand(
        &self,
        mode: Mode,
        parents: &[Key<W>],
        sink: &mut ChildSink<W>,
    ) -> Result<(), JobError> {
        if let Some(lanes) = &self.lanes {
            return lanes.expand((&self.model, &self.classes, mode), parents, sink);
        }
        let (moves, packing) = (self.model.moves(mode), &self.packing);
        let [mut parent, mut child] = [(); 2].map(|()| packing.position(&self.model.starts()[0]));
        let mut by_move = vec![Vec::new(); moves.len()];
        for batch in parents.chunks(BATCH.div_ceil(moves.len().max(1))) {
            for &key in batch.iter().filter(|key| key.marks() & PARENT == 0) {
                packing.unpack(mode, key, &mut parent);
                for (step, children) in moves.iter().zip(&mut by_move) {
                    if packing.apply(step, &parent, &mut child) {
                        children.push(self.key(step.to, &child).with(CHILD));
                    }
                }
            }
            for (step, children) in moves.iter().zip(&mut by_move) {
                sink(self.classes[step.to.index()].0, children)?;
                children.clear();
            }
        }
        Ok(())
    }

    fn state(&self, mode: Mode, key: Key<W>, model: &Model) -> State {
        let mut position = self.packing.position(&model.starts()[0]);
        self.packing.unpack(mode, key, &mut position);
        State { mode, labels: self.packing.labels(position) }
    }

    fn stabiliser_order(&self, mode: Mode, key: Key<W>) -> u64 {
        let mut position = self.packing.position(&self.model.starts()[0]);
        self.packing.unpack(mode, key, &mut position);
        self.packing.least(&position, &self.classes[mode.index()].1).1
    }
}
