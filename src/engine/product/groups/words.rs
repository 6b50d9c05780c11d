//! Least words: for each member of the group, its first shortest sequence of moves.
//!
//! Every stretch of a least word is a least word too. So the tree of the short least words is an automaton.
//! The automaton accepts every longer least word, and rejects most other sequences.

use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use super::group::Group;
use crate::job::{JobError, Stop};

/// A word of the tree, by its number. The empty word is 0, and shorter words come first.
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

/// The distinct positions that a breadth-first search has found, in order.
pub struct Search<'a> {
    group: &'a Group,
    rows: Vec<u8>,
    count: usize,
    numbers: HashTable<u32>,
}

impl Words {
    /// Grows the tree while `is_wanted` accepts the next length and the most words that the tree would then
    /// hold. The returned search has each word's permutation.
    pub fn new<'a>(
        group: &'a Group,
        is_wanted: impl Fn(u32, usize) -> bool,
        stop: &Stop,
    ) -> Result<(Self, Search<'a>), JobError> {
        let mut search = Search::new(group, &[group.identity()]);
        let moves = (0..group.moves.len()).filter(|&step| search.add(0, step));
        let last_moves: Vec<_> = [0].into_iter().chain(moves.map(|step| step as u16)).collect();
        let count = last_moves.len();
        let mut words = Self {
            lengths: vec![0, 1, count],
            extensions: vec![1, count as Word],
            suffixes: vec![0; count],
            last_moves,
        };
        loop {
            let longest = words.of_length(words.longest());
            let most: usize = longest.clone().map(|word| words.after(word as Word).len()).sum();
            if longest.is_empty() || !is_wanted(words.longest() + 1, words.len() + most) {
                search.numbers = HashTable::new();
                return Ok((words, search));
            }
            search.reserve(most);
            words.last_moves.reserve_exact(most);
            words.suffixes.reserve_exact(most);
            words.extensions.reserve_exact(longest.len());
            for word in longest {
                check_at(word, stop)?;
                for next in words.after(words.suffixes[word]) {
                    if search.add(word, words.last_move(next)) {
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

impl<'a> Search<'a> {
    /// The `starts` must all differ.
    pub fn new(group: &'a Group, starts: &[Vec<u8>]) -> Self {
        let mut search = Self { group, rows: Vec::new(), count: 0, numbers: HashTable::new() };
        for start in starts {
            search.rows.extend(start);
            search.keep_last_if_new();
        }
        search
    }

    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn row(&self, number: usize) -> &[u8] {
        &self.rows[number * self.group.width()..][..self.group.width()]
    }

    /// The rows, one after the other.
    pub fn rows(&self) -> &[u8] {
        &self.rows
    }

    /// Makes room for `more` more positions.
    pub fn reserve(&mut self, more: usize) {
        let width = self.group.width();
        self.rows.reserve_exact(more * width);
        let rows = &self.rows;
        self.numbers.reserve(more, |&number| xxh3_64(&rows[number as usize * width..][..width]));
    }

    /// Adds what a move makes of a position, and says whether the result is new.
    #[inline]
    pub fn add(&mut self, number: usize, step: usize) -> bool {
        let (width, end) = (self.group.width(), self.rows.len());
        self.rows.extend_from_within(number * width..(number + 1) * width);
        let (known, after) = self.rows.split_at_mut(end);
        self.group.apply(step, &known[number * width..], after);
        self.keep_last_if_new()
    }

    #[inline]
    fn keep_last_if_new(&mut self) -> bool {
        let (width, rows, last) = (self.group.width(), &self.rows, self.count as u32);
        let row = |number: u32| &rows[number as usize * width..][..width];
        let hash = |&number: &u32| xxh3_64(row(number));
        match self.numbers.entry(hash(&last), |&other| row(other) == row(last), hash) {
            Entry::Vacant(entry) => {
                entry.insert(last);
                self.count += 1;
            }
            Entry::Occupied(_) => self.rows.truncate(self.count * width),
        }
        self.count > last as usize
    }
}

/// Checks for a stop if `number` is a multiple of [`STOP_EVERY`].
#[inline]
pub fn check_at(number: usize, stop: &Stop) -> Result<(), JobError> {
    if number.is_multiple_of(STOP_EVERY) { stop.check() } else { Ok(()) }
}
