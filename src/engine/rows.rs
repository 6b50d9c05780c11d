//! A set of positions in memory, each a row of numbers.

use bytemuck::Pod;
use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

/// What a row takes in the hash table, at most, while the table grows.
pub const ENTRY_BYTES: usize = 20;

/// Fewer than 2^32 distinct rows of one width, numbered in the order in which they were added.
///
/// The width is that of the rows that are passed in. So a caller with a constant width gets code for that width.
#[derive(Default)]
pub struct Rows<T> {
    values: Vec<T>,
    numbers: HashTable<u32>,
}

impl<T: Pod + Eq> Rows<T> {
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    #[inline(always)]
    pub fn get(&self, number: usize, width: usize) -> &[T] {
        &self.values[number * width..][..width]
    }

    /// The number of a row.
    #[inline(always)]
    pub fn find(&self, row: &[T]) -> Option<usize> {
        let is_equal = |&number: &u32| self.get(number as usize, row.len()) == row;
        self.numbers.find(hash(row), is_equal).map(|&number| number as usize)
    }

    /// Adds a row unless it is there already. Returns whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, row: &[T]) -> bool {
        // The table's `entry` is not inlined, and so would compare rows of any width.
        if self.find(row).is_some() {
            return false;
        }
        let (values, number) = (&self.values, self.len() as u32);
        let row_of = |&number: &u32| &values[number as usize * row.len()..][..row.len()];
        self.numbers.insert_unique(hash(row), number, |it| hash(row_of(it)));
        self.values.extend_from_slice(row);
        true
    }

    /// Makes room for `more` rows.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize, width: usize) {
        let values = &self.values;
        self.numbers.reserve(more, |&number| hash(&values[number as usize * width..][..width]));
        self.values.reserve(more * width);
    }
}

#[inline(always)]
fn hash<T: Pod>(row: &[T]) -> u64 {
    xxh3_64(bytemuck::cast_slice(row))
}
