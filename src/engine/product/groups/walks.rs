//! Walks: the sequences of moves that a small automaton lets pass.
//!
//! Walks are cheap to count and to draw. There are at least as many walks as least words, and walks are
//! distributed much like products. Only sums and products of floats are used, which every machine rounds
//! alike.

use super::super::pass::Route;
use super::super::walks::choose;
use super::group::{Group, Position};
use super::search::least_words;
use crate::engine::words::{Word, Words};
use crate::job::{JobError, Stop};
use crate::puzzle::Model;

/// The automaton has at most this many words, and their permutations at most this many bytes.
const MAX_WORDS: (usize, usize) = (1 << 15, 1 << 21);
/// The limits for words of up to two moves. Without those words, walks would far outnumber products.
const MOST_PAIRS_OF_MOVES: (usize, usize) = (1 << 19, 1 << 23);
/// No walks are counted past a length that has this many walks, which is far beyond any run.
const MAX_COUNT: f64 = 1e30;

/// A puzzle on one route, with its walks.
pub struct Walks {
    pub(super) group: Group,
    words: Words,
    /// For each length, how many walks go on from each state.
    counts: Vec<Vec<f64>>,
}

impl Walks {
    /// For walks of up to `longest` moves.
    pub fn new(model: &Model, route: Route, longest: u32, stop: &Stop) -> Result<Self, JobError> {
        let group = Group::new(model, route);
        let fits = |length, words: usize| {
            let most = if length == 2 { MOST_PAIRS_OF_MOVES } else { MAX_WORDS };
            words <= most.0 && words * group.width() <= most.1
        };
        let (words, _) = least_words(&group, fits, stop)?;
        let mut counts = vec![vec![1.0; words.states()]];
        while let Some(last) = counts
            .last()
            .filter(|it| counts.len() <= longest as usize && (1.0..MAX_COUNT).contains(&it[0]))
        {
            let longer =
                |state| words.after(state).map(|next| last[words.state(next) as usize]).sum();
            counts.push((0..words.states() as Word).map(longer).collect());
        }
        Ok(Self { group, words, counts })
    }

    /// An upper bound on the products within a depth, where only each `period`-th depth counts.
    pub fn within(&self, depth: u32, period: u32) -> f64 {
        let lengths = (0..=depth).rev().step_by(period as usize);
        lengths.map(|length| self.count(length)).sum::<f64>() * self.group.starts.len() as f64
    }

    /// How many walks have this length. In a small group the walks far outnumber the members.
    pub(super) fn of_length(&self, length: u32) -> f64 {
        self.counts[(length as usize).min(self.counts.len() - 1)][0]
    }

    /// An upper bound on the members of the group that have this length.
    pub(super) fn count(&self, length: u32) -> f64 {
        let order = self.group.total.filter(|_| self.group.is_distinct);
        let count = self.of_length(length);
        order.map_or(count, |order| count.min(order as f64))
    }

    /// The walks of up to this length are the least words.
    pub(super) fn exact_length(&self) -> u32 {
        self.words.longest()
    }

    /// The bytes of the automaton and the counts.
    pub(super) fn bytes(&self) -> f64 {
        (10 * self.words.len() + 8 * self.words.states() * self.counts.len()) as f64
    }

    /// The end of a walk of this length, drawn uniformly by `seed`. If no walk is that long, a longest walk
    /// is drawn.
    pub(super) fn draw(&self, length: u32, seed: u64) -> Position {
        self.draw_from(
            self.group.starts[seed as usize % self.group.starts.len()].clone(),
            length,
            seed,
        )
    }

    /// Like [`Walks::draw`], for a walk that begins at `position`.
    pub(super) fn draw_from(&self, mut position: Position, length: u32, seed: u64) -> Position {
        let (Self { group, words, counts }, mut word) = (self, 0);
        let longest = counts.iter().rposition(|counts| counts[0] > 0.0).unwrap_or(0);
        let mut before = position.clone();
        for left in (0..longest.min(length as usize)).rev() {
            let ways = || words.after(word).map(|next| counts[left][words.state(next) as usize]);
            word = words.after(word).start + choose(ways, left as u64, seed) as Word;
            before.copy_from_slice(&position);
            group.apply(words.last_move(word), &before, &mut position);
        }
        position
    }
}
