//! The breadth-first search that finds the least words of a group, and the heads.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use xxhash_rust::xxh3::xxh3_64;

use super::group::Group;
use crate::engine::words::{Positions, Words};
use crate::job::{JobError, Stop};
use crate::puzzle::Mode;

/// The distinct positions that a breadth-first search has found, in order.
pub struct Search<'a> {
    group: &'a Group,
    rows: Vec<u8>,
    count: usize,
    numbers: HashTable<u32>,
}

/// The least words of the lengths that `is_wanted` accepts, and a search that has each word's permutation.
pub fn least_words<'a>(
    group: &'a Group,
    is_wanted: impl Fn(u32, usize) -> bool,
    stop: &Stop,
) -> Result<(Words, Search<'a>), JobError> {
    let mut search = Search::new(group, &[group.identity()]);
    let words = Words::new(&[vec![Mode(0); group.moves.len()]], &mut search, is_wanted, stop)?;
    Ok((words, Search { numbers: HashTable::new(), ..search }))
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

impl Positions for Search<'_> {
    fn reserve(&mut self, more: usize) {
        let width = self.group.width();
        self.rows.reserve_exact(more * width);
        let rows = &self.rows;
        self.numbers.reserve(more, |&number| xxh3_64(&rows[number as usize * width..][..width]));
    }

    #[inline]
    fn add(&mut self, number: usize, step: usize) -> bool {
        let (width, end) = (self.group.width(), self.rows.len());
        self.rows.extend_from_within(number * width..(number + 1) * width);
        let (known, after) = self.rows.split_at_mut(end);
        self.group.apply(step, &known[number * width..], after);
        self.keep_last_if_new()
    }
}
