//! Two breadth-first searches, one from each end, that count their paths until they meet.
//!
//! IDA* needs bounds, and cannot tell that a position has no solution. This search serves where the bounds are
//! weak, and where theory does not say whether there is a solution.

use std::ops::ControlFlow;
use std::rc::Rc;

use foldhash::HashMap;

use crate::job::Stop;
use crate::puzzle::pieces::{Pieces, Transfer};
use crate::puzzle::{Label, Mode, Model, Move, State};
use crate::solve::error::Result;
use crate::solve::{Direction, Rules, SolveError};

/// The label in each place that can change, and then the mode.
type Key = Rc<[u16]>;
/// Receives the end of a path, and the numbers of the path's moves.
pub type Visit<'a, End, B> = &'a mut dyn FnMut(&End, &[usize]) -> ControlFlow<B>;
/// What a position takes besides its labels, with room for its table to grow.
const BYTES_PER_POSITION: usize = 200;

/// A move, made forwards or backwards.
struct Step {
    /// The move's number among the moves of its mode.
    number: usize,
    to: Mode,
    transfers: Vec<Transfer>,
}

impl Step {
    /// Writes the position after the step to `child`, and says whether that position is legal.
    fn apply(&self, key: &[u16], child: &mut Vec<u16>, pieces: &Pieces, model: &Model) -> bool {
        key.clone_into(child);
        child[key.len() - 1] = self.to.0;
        for &Transfer { place, source, twist } in &self.transfers {
            child[place] = pieces.turned(Label(key[source]), twist).0;
        }
        let shown = |(place, twist): (usize, _)| pieces.turned(Label(child[place]), twist);
        model.forbidden().iter().all(|&(slot, label)| pieces.side(slot).map(shown) != Some(label))
    }
}

/// The search from one end.
struct Side {
    /// The steps from each mode.
    steps: Vec<Vec<Step>>,
    /// The depth of each position, and how many shortest paths lead to it.
    seen: HashMap<Key, (usize, u128)>,
    layer: Vec<Key>,
    depth: usize,
}

/// All shortest solutions of one position.
pub struct Meeting<'a> {
    rules: &'a Rules,
    pieces: Pieces,
    /// Forwards from where the moves begin, and backwards from where they end.
    sides: [Side; 2],
    /// Where the two searches meet.
    middle: Vec<Key>,
}

impl<'a> Meeting<'a> {
    /// Searches until `most` positions, or `memory` bytes, are not enough. The position must have the right pieces
    /// in each orbit.
    pub fn find(
        (rules, state, direction): (&'a Rules, &State, Direction),
        most: usize,
        memory: u64,
        stop: &Stop,
    ) -> Result<Self> {
        let mut meeting = Self::new(rules, state, direction);
        let room = memory as usize / (BYTES_PER_POSITION + 2 * meeting.pieces.places.len());
        meeting.search(most, room, stop).map(|()| meeting)
    }

    fn new(rules: &'a Rules, state: &State, direction: Direction) -> Self {
        let (model, pieces) = (rules.model(), Pieces::new(rules.model()));
        let key = |state: &State| {
            let labels = pieces.places.iter().map(|place| state.labels[place.slot.index()].0);
            labels.chain([state.mode.0]).collect()
        };
        let mut ends = [vec![key(state)], model.starts().iter().map(key).collect()];
        ends.rotate_left(usize::from(direction == Direction::FromGoal));
        let mut sides = ends.map(|layer: Vec<Key>| Side {
            steps: model.modes().map(|_| Vec::new()).collect(),
            seen: layer.iter().map(|end| (end.clone(), (0, 1))).collect(),
            layer,
            depth: 0,
        });
        for from in model.modes() {
            for (number, step) in model.moves(from).iter().enumerate() {
                let transfers = pieces.transfers(step);
                sides[0].steps[from.index()].push(Step { number, to: step.to, transfers });
                let changes = step.changes.iter().map(|&(slot, source)| (source, slot)).collect();
                let transfers = pieces.transfers(&Move { to: from, changes });
                sides[1].steps[step.to.index()].push(Step { number, to: from, transfers });
            }
        }
        Self { rules, pieces, sides, middle: Vec::new() }
    }

    fn search(&mut self, most: usize, room: usize, stop: &Stop) -> Result<()> {
        loop {
            let [first, second] = &self.sides;
            self.middle =
                first.layer.iter().filter(|&key| second.seen.contains_key(key)).cloned().collect();
            if !self.middle.is_empty() {
                return Ok(());
            } else if first.layer.is_empty() || second.layer.is_empty() {
                return Err(SolveError::Unsolvable);
            }
            let (at_least, kept) = (self.length() + 1, first.seen.len() + second.seen.len());
            let own = usize::from(second.layer.len() < first.layer.len());
            let others = self.sides[1 - own].seen.len();
            // The next layer will be about as much larger as the last one was.
            let Side { seen, layer, .. } = &self.sides[own];
            if kept + layer.len() * seen.len() / (seen.len() - layer.len()).max(1) > most {
                return Err(SolveError::Unfinished { at_least, is_full: false });
            }
            let (Side { seen, layer, depth, steps }, mut child) =
                (&mut self.sides[own], Vec::new());
            *depth += 1;
            for parent in std::mem::take(layer) {
                let is_full = seen.len() + others > room;
                if is_full || stop.is_requested() {
                    return Err(SolveError::Unfinished { at_least, is_full });
                }
                let paths = seen[&parent].1;
                for step in &steps[usize::from(parent[parent.len() - 1])] {
                    if !step.apply(&parent, &mut child, &self.pieces, self.rules.model()) {
                        continue;
                    }
                    match seen.get_mut(&child[..]) {
                        Some((found, sum)) if found == depth => *sum = sum.saturating_add(paths),
                        Some(_) => {}
                        None => {
                            let key = Key::from(&child[..]);
                            seen.insert(key.clone(), (*depth, paths));
                            layer.push(key);
                        }
                    }
                }
            }
        }
    }

    /// The length of a shortest solution.
    pub fn length(&self) -> usize {
        self.sides[0].depth + self.sides[1].depth
    }

    /// How many shortest solutions there are, or the largest number if there are more.
    pub fn count(&self) -> u128 {
        let through =
            |key: &Key| self.sides[0].seen[key].1.saturating_mul(self.sides[1].seen[key].1);
        self.middle.iter().map(through).fold(0, u128::saturating_add)
    }

    /// Hands `visit` each shortest solution: the position that it begins in, and its moves' numbers.
    pub fn for_each<B>(&self, visit: Visit<[Label], B>) -> ControlFlow<B> {
        self.middle.iter().try_for_each(|middle| {
            self.walk(0, middle, &mut Vec::new(), &mut |first, before| {
                let mut labels = self.rules.model().starts()[0].labels.clone();
                (0..first.len() - 1)
                    .for_each(|place| self.pieces.put(place, Label(first[place]), &mut labels));
                let mut moves: Vec<_> = before.iter().rev().copied().collect();
                self.walk(1, middle, &mut moves, &mut |_, moves| visit(&labels, moves))
            })
        })
    }

    /// Follows each shortest path from `key` to an end of a side, adding its moves to `moves`.
    fn walk<B>(
        &self,
        side: usize,
        key: &Key,
        moves: &mut Vec<usize>,
        visit: Visit<Key, B>,
    ) -> ControlFlow<B> {
        let seen = &self.sides[side].seen;
        let Some(nearer) = seen[key].0.checked_sub(1) else { return visit(key, moves) };
        let mut next = Vec::new();
        for step in &self.sides[1 - side].steps[usize::from(key[key.len() - 1])] {
            step.apply(key, &mut next, &self.pieces, self.rules.model());
            if let Some((next, _)) = seen.get_key_value(&next[..]).filter(|(_, it)| it.0 == nearer)
            {
                moves.push(step.number);
                self.walk(side, next, moves, visit)?;
                moves.pop();
            }
        }
        ControlFlow::Continue(())
    }
}
