//! Two breadth-first searches, one from each end, that count their paths until they meet.
//!
//! In a sliding puzzle, the tiles' distances from their goals bound the moves that are left. Both
//! searches then leave out what cannot lie on a solution within a limit, which rises until they meet.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use crate::job::Stop;
use crate::puzzle::pieces::{Pieces, Transfer};
use crate::puzzle::{Label, Mode, Move, Slot, State, distances};
use crate::solve::error::Result;
use crate::solve::{Direction, Problem, Rules, SolveError};

/// The label in each place that can change, and then the mode.
type Key = Rc<[u16]>;
/// Receives the end of a path, and the numbers of the path's moves.
type Visit<'a, End, B> = &'a mut dyn FnMut(&End, &[usize]) -> ControlFlow<B>;
/// What a position takes besides its labels, with room for its table to grow.
const BYTES_PER_POSITION: usize = 200;
/// The distance between places that no moves join.
const FAR: u16 = u16::MAX;

/// A move, made forwards or backwards.
struct Step {
    /// The move's number among the moves of its mode.
    number: usize,
    to: Mode,
    transfers: Vec<Transfer>,
}

/// The search from one end.
#[derive(Default)]
struct Side {
    ends: Vec<Key>,
    /// The steps from each mode.
    steps: Vec<Vec<Step>>,
    /// The depth of each position, and how many shortest paths lead to it.
    seen: HashMap<Key, (usize, u128)>,
    layer: Vec<Key>,
    depth: usize,
    /// For each label, how far each place is from one where an end has it.
    distances: Vec<OnceCell<Vec<u16>>>,
}

/// All shortest solutions of one position.
pub struct Meeting<'a> {
    rules: &'a Rules,
    pieces: Pieces,
    /// Forwards from where the moves begin, and backwards from where they end.
    sides: [Side; 2],
    /// For each place, the places one move away; and the most tiles that a move shifts.
    neighbours: Vec<Vec<usize>>,
    most_tiles: usize,
    /// Where the two searches meet.
    middle: Vec<Key>,
}

impl<'a> Meeting<'a> {
    /// Searches within `memory` bytes, and tells `observer` of each lower bound.
    pub fn find(
        Problem { rules, labels, direction }: &'a Problem,
        memory: u64,
        stop: &Stop,
        observer: &dyn Fn(usize),
    ) -> Result<Self> {
        let state =
            rules.state(labels).filter(|_| rules.is_solvable(labels, memory, stop) != Some(false));
        let mut meeting = Self::new(rules, &state.ok_or(SolveError::Unsolvable)?, *direction)?;
        let room = memory as usize / (BYTES_PER_POSITION + 2 * meeting.pieces.places.len());
        let mut limit = if meeting.most_tiles == 0 { usize::MAX } else { 0 };
        while let Some(next) = meeting.search(limit, room, stop, observer)? {
            limit = next;
        }
        Ok(meeting)
    }

    fn new(rules: &'a Rules, state: &State, direction: Direction) -> Result<Self> {
        let (model, pieces) = (rules.model(), Pieces::new(rules.model()));
        let is_stuck = |(slot, (own, goal))| own != goal && pieces.side(Slot(slot)).is_none();
        if (0..).zip(state.labels.iter().zip(&model.starts()[0].labels)).any(is_stuck) {
            return Err(SolveError::Unsolvable);
        }
        let key = |state: &State| {
            let labels = pieces.places.iter().map(|place| state.labels[place.slot.index()].0);
            labels.chain([state.mode.0]).collect()
        };
        let mut ends = [vec![key(state)], model.starts().iter().map(key).collect()];
        ends.rotate_left(usize::from(direction == Direction::FromGoal));
        let mut sides = ends.map(|ends| Side {
            ends,
            steps: model.modes().map(|_| Vec::new()).collect(),
            distances: vec![OnceCell::new(); model.label_count()],
            ..Side::default()
        });
        let mut neighbours = vec![Vec::new(); pieces.places.len()];
        for from in model.modes() {
            for (number, step) in model.moves(from).iter().enumerate() {
                let transfers = pieces.transfers(step);
                if let (Some(_), [first, _]) = (model.blank(), &transfers[..])
                    && !neighbours[first.place].contains(&first.source)
                {
                    neighbours[first.place].push(first.source);
                }
                sides[0].steps[from.index()].push(Step { number, to: step.to, transfers });
                let changes = step.changes.iter().map(|&(slot, source)| (source, slot)).collect();
                let transfers = pieces.transfers(&Move { to: from, changes });
                sides[1].steps[step.to.index()].push(Step { number, to: from, transfers });
            }
        }
        let most_tiles =
            model.blank().and(model.changes().map(|all| all.len() - 1).max()).unwrap_or(0);
        Ok(Self { rules, pieces, sides, neighbours, most_tiles, middle: Vec::new() })
    }

    /// Looks for solutions of at most `limit` moves. If there are none, returns the next limit.
    fn search(
        &mut self,
        limit: usize,
        room: usize,
        stop: &Stop,
        observer: &dyn Fn(usize),
    ) -> Result<Option<usize>> {
        for side in &mut self.sides {
            (side.layer, side.depth) = (side.ends.clone(), 0);
            side.seen = side.ends.iter().map(|end| (end.clone(), (0, 1))).collect();
        }
        let mut next_limit = usize::MAX;
        loop {
            let [first, second] = &self.sides;
            self.middle =
                first.layer.iter().filter(|&key| second.seen.contains_key(key)).cloned().collect();
            let length = first.depth + second.depth;
            if !self.middle.is_empty() {
                return Ok(None);
            } else if first.layer.is_empty() || second.layer.is_empty() {
                let is_in_reach = next_limit < usize::from(FAR) / self.most_tiles.max(1);
                return is_in_reach.then_some(Some(next_limit)).ok_or(SolveError::Unsolvable);
            } else if length == limit {
                return Ok(Some(limit + 1));
            }
            let at_least = if limit == usize::MAX { length + 1 } else { limit };
            observer(at_least);
            let own = usize::from(second.layer.len() < first.layer.len());
            self.sides[own].depth += 1;
            let depth = self.sides[own].depth;
            for parent in std::mem::take(&mut self.sides[own].layer) {
                if stop.is_requested() {
                    return Err(SolveError::Unfinished { at_least, is_full: false });
                } else if self.sides[0].seen.len() + self.sides[1].seen.len() > room {
                    return Err(SolveError::Unfinished { at_least, is_full: true });
                }
                let paths = self.sides[own].seen[&parent].1;
                for (_, child) in self.children(own, &parent) {
                    let least = depth + self.bound(1 - own, &child);
                    if least > limit {
                        next_limit = next_limit.min(least);
                        continue;
                    }
                    let Side { seen, layer, .. } = &mut self.sides[own];
                    let entry = seen.entry(child).or_insert_with_key(|child| {
                        layer.push(child.clone());
                        (depth, 0)
                    });
                    entry.1 = entry.1.saturating_add(if entry.0 == depth { paths } else { 0 });
                }
            }
        }
    }

    /// The legal positions one step of a side from `key`, each with its move's number.
    fn children(&self, side: usize, key: &[u16]) -> Vec<(usize, Key)> {
        let (pieces, mode) = (&self.pieces, key.len() - 1);
        let child = |step: &Step| {
            let mut child = key.to_vec();
            child[mode] = step.to.0;
            for &Transfer { place, source, twist } in &step.transfers {
                child[place] = pieces.turned(Label(key[source]), twist).0;
            }
            let is_illegal = self.rules.model().forbidden().iter().any(|&(slot, label)| {
                let shown = |(place, twist): (usize, _)| pieces.turned(Label(child[place]), twist);
                pieces.side(slot).map(shown) == Some(label)
            });
            (!is_illegal).then(|| (step.number, child.into()))
        };
        self.sides[side].steps[usize::from(key[mode])].iter().filter_map(child).collect()
    }

    /// A lower bound on the moves between a position and the ends of a side.
    fn bound(&self, side: usize, key: &[u16]) -> usize {
        let Side { ends, distances, .. } = &self.sides[side];
        let tiles = key[..key.len() - 1].iter().enumerate().take_while(|_| self.most_tiles > 0);
        let strays = tiles.filter(|&(place, &it)| it != Label::BLANK.0 && it != ends[0][place]);
        let distance = |(place, &label): (usize, &u16)| {
            let of_label =
                distances[usize::from(label)].get_or_init(|| self.distances(ends, label));
            usize::from(of_label[place])
        };
        strays.map(distance).sum::<usize>().div_ceil(self.most_tiles.max(1))
    }

    fn distances(&self, ends: &[Key], label: u16) -> Vec<u16> {
        let is_home = |&place: &usize| ends.iter().any(|end| end[place] == label);
        let homes = Vec::from_iter((0..self.neighbours.len()).filter(is_home));
        let found = distances(&self.neighbours, &homes);
        found.into_iter().map(|distance| distance.map_or(FAR, |it| it as u16)).collect()
    }

    /// The length of a shortest solution.
    pub fn length(&self) -> usize {
        self.sides[0].depth + self.sides[1].depth
    }

    /// How many shortest solutions there are.
    pub fn count(&self) -> Result<u128> {
        let through =
            |key: &Key| self.sides[0].seen[key].1.saturating_mul(self.sides[1].seen[key].1);
        let count = self.middle.iter().map(through).fold(0, u128::saturating_add);
        if count < u128::MAX { Ok(count) } else { Err(SolveError::TooManySolutions) }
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
        for (number, next) in self.children(1 - side, key) {
            if seen.get(&next).is_some_and(|&(depth, _)| depth == nearer) {
                moves.push(number);
                self.walk(side, &next, moves, visit)?;
                moves.pop();
            }
        }
        ControlFlow::Continue(())
    }
}
