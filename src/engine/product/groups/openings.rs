//! Sorting tails by their first moves, so that one bit says whether a head needs a tail.
//!
//! The *openings* are the first least words, and a tail's opening is the longest opening that the tail begins
//! with. A head and a tail are multiplied only if the automaton lets that opening follow the head. Openings
//! have only 256 numbers, so several openings may share a number. A head allows a number if the head allows
//! any opening with that number.

use indexmap::IndexSet;

use crate::engine::words::{Word, Words};

/// How many numbers openings have.
const NUMBERS: usize = 256;
/// The bytes of a set of opening numbers.
pub const SET_BYTES: usize = NUMBERS / 8;
/// The most openings, since each opening is tried on each head.
pub const MAX_OPENINGS: usize = 4096;

pub struct Openings<'a> {
    words: &'a Words,
    /// The number of each opening.
    numbers: Vec<u8>,
}

impl<'a> Openings<'a> {
    pub fn new(words: &'a Words) -> Self {
        let count = NUMBERS.max(words.of_length(1).end);
        // With more moves than numbers, neighbouring moves share a number.
        let numbers = (0..count).map(|opening| (opening * NUMBERS / count) as u8).collect();
        Self::of_two_moves(words).unwrap_or(Self { words, numbers })
    }

    /// Takes all words of up to two moves as openings. Openings share a number if the same moves may precede
    /// them. This suits a puzzle with many turns, most of which commute.
    fn of_two_moves(words: &'a Words) -> Option<Self> {
        let count =
            Some(words.of_length(2).end).filter(|it| (2 * NUMBERS..MAX_OPENINGS).contains(it))?;
        let (all, mut befores) = (Self { words, numbers: vec![0; count] }, vec![Vec::new(); count]);
        for before in words.of_length(1) {
            all.visit(0, before as Word, &mut |opening| befores[opening].push(before as u16));
        }
        let mut kinds = IndexSet::new();
        let numbers = befores.iter().map(|it| u8::try_from(kinds.insert_full(it).0).ok());
        Some(Self { words, numbers: numbers.collect::<Option<_>>()? })
    }

    /// For each word, the number of its opening.
    pub fn of_all_words(&self) -> Vec<u8> {
        let mut numbers = Vec::with_capacity(self.words.len());
        numbers.push(0);
        for word in 0..self.words.states() {
            let own = numbers[word];
            let number = |next: Word| self.numbers.get(next as usize).copied().unwrap_or(own);
            numbers.extend(self.words.after(word as Word).map(number));
        }
        numbers
    }

    /// Fills a set with the openings that may follow a sequence that ends with `end`.
    pub fn allow(&self, end: Word, set: &mut [u8]) {
        self.visit(0, end, &mut |opening| {
            let number = self.numbers[opening];
            set[usize::from(number / 8)] |= 1 << (number % 8);
        });
    }

    /// Visits `opening`, and all longer openings whose further moves may follow `end`.
    #[inline]
    fn visit(&self, opening: Word, end: Word, visit: &mut impl FnMut(usize)) {
        let words = self.words;
        visit(opening as usize);
        if opening as usize >= words.states() {
            return;
        }
        let (longer, mut ends) = (words.after(opening), words.after(end).peekable());
        for next in longer.start..longer.end.min(self.numbers.len() as Word) {
            while ends.next_if(|&end| words.last_move(end) < words.last_move(next)).is_some() {}
            if let Some(end) = ends.next_if(|&end| words.last_move(end) == words.last_move(next)) {
                self.visit(next, end, visit);
            }
        }
    }
}
