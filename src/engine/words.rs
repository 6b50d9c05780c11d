//! Least words: for each permutation that moves can make, its first shortest sequence of moves.
//!
//! Every stretch of a least word is a least word too. So the tree of the short least words is an automaton.
//! The automaton accepts every longer least word, and rejects most other sequences. Each mode is a root of the
//! tree. The tree can hold any other set of words that has the stretches of its words, such as all shortest ones.

use std::ops::Range;

use crate::job::{JobError, Stop};
use crate::puzzle::Mode;

/// A word of the tree, by its number. The empty word of mode k is k, and shorter words come first.
pub type Word = u32;

/// A search checks for a stop after every this many positions.
const STOP_EVERY: usize = 1 << 12;

/// The least words up to some length, which is at least 1.
pub struct Words {
    /// Where each length begins, and where the last length ends.
    lengths: Vec<usize>,
    /// For each word but the longest, where its extensions begin. A final entry says where the last
    /// extensions end.
    extensions: Vec<Word>,
    last_moves: Vec<u16>,
    /// For each word, the word without its first move.
    suffixes: Vec<Word>,
}

/// What the words so far lead to, which decides whether a longer word belongs in the tree.
pub trait Positions {
    /// Makes room for `more` more words.
    fn reserve(&mut self, more: usize);

    /// Adds a word followed by a move, if that belongs in the tree, and says whether it does.
    fn add(&mut self, word: usize, step: usize) -> bool;
}

impl Words {
    /// Grows the tree while `is_wanted` accepts the next length and the most words that the tree would then
    /// hold. `targets` has the mode after each move from each mode, and `positions` has the empty words.
    pub fn new(
        targets: &[Vec<Mode>],
        positions: &mut impl Positions,
        is_wanted: impl Fn(u32, usize) -> bool,
        stop: &Stop,
    ) -> Result<Self, JobError> {
        let roots = targets.len();
        let mut words = Self {
            lengths: vec![0, roots],
            extensions: vec![roots as Word],
            suffixes: (0..roots as Word).collect(),
            last_moves: vec![0; roots],
        };
        for (root, targets) in targets.iter().enumerate() {
            for step in (0..targets.len()).filter(|&step| positions.add(root, step)) {
                words.last_moves.push(step as u16);
                words.suffixes.push(targets[step].0.into());
            }
            words.extensions.push(words.len() as Word);
        }
        words.lengths.push(words.len());
        loop {
            let longest = words.of_length(words.longest());
            let most: usize = longest.clone().map(|word| words.after(word as Word).len()).sum();
            if longest.is_empty() || !is_wanted(words.longest() + 1, words.len() + most) {
                return Ok(words);
            }
            positions.reserve(most);
            words.last_moves.reserve_exact(most);
            words.suffixes.reserve_exact(most);
            words.extensions.reserve_exact(longest.len());
            for word in longest {
                check_at(word, stop)?;
                for next in words.after(words.suffixes[word]) {
                    if positions.add(word, words.last_move(next)) {
                        words.last_moves.push(words.last_moves[next as usize]);
                        words.suffixes.push(next);
                    }
                }
                words.extensions.push(words.len() as Word);
            }
            words.lengths.push(words.len());
        }
    }

    pub fn len(&self) -> usize {
        self.last_moves.len()
    }

    /// The length of the longest words.
    pub fn longest(&self) -> u32 {
        self.lengths.len() as u32 - 2
    }

    /// How many times as many words the longest length has as the length before.
    pub fn growth(&self) -> f64 {
        let count = |length| self.of_length(length).len().max(1) as f64;
        count(self.longest()) / count(self.longest() - 1)
    }

    pub fn of_length(&self, length: u32) -> Range<usize> {
        let start = |length: u32| self.lengths.get(length as usize).copied().unwrap_or(self.len());
        start(length)..start(length + 1)
    }

    pub fn length(&self, word: Word) -> u32 {
        self.lengths.iter().rposition(|&start| start <= word as usize).unwrap_or(0) as u32
    }

    #[inline]
    pub fn last_move(&self, word: Word) -> usize {
        self.last_moves[word as usize].into()
    }

    /// How many words are shorter than the longest. These words are the states of the automaton.
    #[inline]
    pub fn states(&self) -> usize {
        self.extensions.len() - 1
    }

    /// The state after a sequence that ends with `word`.
    #[inline]
    pub fn state(&self, word: Word) -> Word {
        if (word as usize) < self.states() { word } else { self.suffixes[word as usize] }
    }

    /// The words that a least word can end with, one move after it ends with `word`. The words are in the
    /// order of their last moves.
    #[inline]
    pub fn after(&self, word: Word) -> Range<Word> {
        let state = self.state(word) as usize;
        self.extensions[state]..self.extensions[state + 1]
    }
}

/// Checks for a stop if `number` is a multiple of [`STOP_EVERY`].
#[inline]
pub fn check_at(number: usize, stop: &Stop) -> Result<(), JobError> {
    if number.is_multiple_of(STOP_EVERY) { stop.check() } else { Ok(()) }
}
