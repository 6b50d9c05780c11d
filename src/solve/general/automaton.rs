//! The automaton that skips redundant sequences of moves.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::engine::words::{Positions, Words};
use crate::job::{JobError, Stop};
use crate::puzzle::{Mode, Model, Slot};

/// What a word takes while the automaton is built, besides its changes.
const BYTES_PER_WORD: usize = 96;

/// Which solutions a search must find.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// The first shortest one, which is a least word.
    First,
    /// Every shortest one.
    All,
}

/// The words that may lie in a wanted solution, of the lengths that have at most `most` words together.
pub fn automaton(
    model: &Model,
    wanted: Wanted,
    most: usize,
    stop: &Stop,
) -> Result<Words, JobError> {
    let targets = |mode| model.moves(mode).iter().map(|step| step.to).collect();
    let mut effects = Effects {
        model,
        wanted,
        distinct: model.modes().map(|mode| ([mode; 2], Box::default())).collect(),
        lengths: vec![0; model.mode_count()],
        of_word: (0..model.mode_count()).collect(),
        sources: (0..model.slot_count() as u16).map(Slot).collect(),
    };
    // An illegal position may bar a word and not its equal, so only a move that undoes the last is skipped.
    let longest = if model.forbidden().is_empty() { u32::MAX } else { 2 };
    let targets = Vec::from_iter(model.modes().map(targets));
    Words::new(&targets, &mut effects, |length, words| length <= longest && words <= most, stop)
}

/// The most words whose building fits in `memory` bytes.
pub fn room(model: &Model, memory: u64) -> usize {
    memory as usize / (BYTES_PER_WORD + 4 * model.slot_count().min(256))
}

/// What a word does: its first and last modes, and its changes in the order of their slots.
type Effect = ([Mode; 2], Box<[[u16; 2]]>);

struct Effects<'a> {
    model: &'a Model,
    wanted: Wanted,
    distinct: IndexSet<Effect, RandomState>,
    /// For each distinct effect, the length of its shortest words.
    lengths: Vec<u32>,
    of_word: Vec<usize>,
    /// The identity, except while a word is extended.
    sources: Vec<Slot>,
}

impl Positions for Effects<'_> {
    fn reserve(&mut self, more: usize) {
        self.distinct.reserve(more);
    }

    fn add(&mut self, word: usize, step: usize) -> bool {
        let ([first, last], before) = &self.distinct[self.of_word[word]];
        let (step, sources) = (&self.model.moves(*last)[step], &mut self.sources);
        before.iter().for_each(|&[slot, source]| sources[usize::from(slot)] = Slot(source));
        let mut changes = Vec::with_capacity(before.len() + step.changes.len());
        changes
            .extend(step.changes.iter().map(|&(slot, source)| [slot.0, sources[source.index()].0]));
        step.changes.iter().for_each(|&(slot, _)| sources[slot.index()] = slot);
        changes.extend(before.iter().map(|&[slot, _]| [slot, sources[usize::from(slot)].0]));
        before.iter().for_each(|&[slot, _]| sources[usize::from(slot)] = Slot(slot));
        changes.retain(|[slot, source]| slot != source);
        changes.sort_unstable_by_key(|change| change[0]);
        let length = self.lengths[self.of_word[word]] + 1;
        let (number, is_new) = self.distinct.insert_full(([*first, step.to], changes.into()));
        self.lengths.resize(self.distinct.len(), length);
        let is_kept = match self.wanted {
            _ if !self.model.forbidden().is_empty() => self.lengths[number] > 0,
            Wanted::First => is_new,
            Wanted::All => self.lengths[number] == length,
        };
        self.of_word.extend(is_kept.then_some(number));
        is_kept
    }
}
