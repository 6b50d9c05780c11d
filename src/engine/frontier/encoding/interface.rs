//! What every encoding of positions provides.

use crate::engine::frontier::key::Key;
use crate::job::JobError;
use crate::puzzle::{Mode, Model, State};

/// Takes some children that are all in one mode.
pub type ChildSink<'a, const W: usize> = dyn FnMut(Mode, &[Key<W>]) -> Result<(), JobError> + 'a;

/// The marks of earlier positions that are written among the children, to remove the equal children.
#[derive(Clone, Copy, Default)]
pub struct OldMarks {
    /// The mark of the layer being expanded; 0 if no child can equal a parent.
    pub parent: u8,
    /// The mark of the earlier positions that were stored with the parents.
    pub earlier: u8,
    /// A position with one of these marks is not stored again.
    pub dropped: u8,
}

/// The positions of one puzzle, as keys of `W` words.
pub trait Encoding<const W: usize>: Send + Sync {
    fn old_marks(&self) -> OldMarks;

    /// A key with no marks for each start.
    fn starts(&self, model: &Model) -> Vec<(Mode, Key<W>)>;

    /// Makes each parent's children. Every child has some mark.
    fn expand(
        &self,
        mode: Mode,
        parents: &[Key<W>],
        sink: &mut ChildSink<W>,
    ) -> Result<(), JobError>;

    /// The state of a key.
    fn state(&self, mode: Mode, key: Key<W>, model: &Model) -> State;

    /// How many symmetries leave the position as it is, the identity included.
    fn stabiliser_order(&self, mode: Mode, key: Key<W>) -> u64;
}
