//! The ways that some pieces can lie in a row of places, numbered in order.

use crate::puzzle::Label;
use crate::puzzle::pieces::{Kind, Pieces};

/// For each place of a row, the place that its piece comes from, and by how many sides the piece turns.
pub type Reordering = Vec<(u8, u8)>;

pub struct Arrangements(Vec<Vec<Label>>);

impl Arrangements {
    /// The pieces of each group fill the next stretch of the row.
    pub fn new(groups: &[Vec<Kind>]) -> Self {
        let mut rows = vec![Vec::<Label>::new()];
        for kinds in groups {
            let first = rows[0].len();
            let longer = |row: &Vec<Label>| {
                let used =
                    |kind: &Kind| row[first..].iter().filter(|it| kind.labels.contains(it)).count();
                let labels = kinds
                    .iter()
                    .filter(|kind| used(kind) < kind.count)
                    .flat_map(|kind| &kind.labels);
                labels.map(|&label| [&row[..], &[label]].concat()).collect::<Vec<_>>()
            };
            for _ in kinds.iter().flat_map(|kind| 0..kind.count) {
                rows = rows.iter().flat_map(longer).collect();
            }
        }
        rows.sort_unstable();
        Self(rows)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn row(&self, number: usize) -> &[Label] {
        &self.0[number]
    }

    pub fn number(&self, row: &[Label]) -> usize {
        self.0.partition_point(|other| &other[..] < row)
    }

    /// For each arrangement, the number of its image under `reordering`.
    pub fn images(&self, reordering: &[(u8, u8)], pieces: &Pieces) -> Vec<u32> {
        let mut moved = Vec::new();
        let image = |row: &Vec<Label>| {
            moved.clear();
            moved.extend(
                reordering
                    .iter()
                    .map(|&(from, twist)| pieces.turned(row[usize::from(from)], twist.into())),
            );
            self.number(&moved) as u32
        };
        if self.len() == 1 { vec![0] } else { self.0.iter().map(image).collect() }
    }
}
