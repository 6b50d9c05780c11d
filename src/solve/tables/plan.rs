//! Which tiles go together in a table.

use super::super::lattice::Lattice;
use super::space::Cells;
use crate::puzzle::Metric;

/// The most patterns that a search follows, those of the mirror image included.
pub(super) const MAX_LANES: usize = 8;
/// The orders of more tiles than this do not fit 16 bits.
const MAX_TILES: usize = 8;

/// Compact patterns for the two classic boards, by side and pattern size: each cell's pattern.
const LAYOUTS: [(usize, usize, &str); 2] =
    [(4, 6, "_ccc aabb aabb aabb"), (5, 6, "_aabb aaabb accbb cccdd cdddd")];

/// How much work a set of tables may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::solve) enum Size {
    /// Built in about a second at most.
    Small,
    /// Built in about a minute at most.
    Large,
}

/// A division of all the tiles into patterns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::solve) struct Plan {
    pub(super) patterns: Vec<Cells>,
    /// About how many placements the tables have in all.
    pub entries: u64,
    /// About how many bytes it takes to build them.
    pub memory: u64,
}

impl Plan {
    /// The largest patterns of this size, unless the box is a row or has too many cells.
    pub fn new(lattice: &Lattice, size: Size) -> Option<Self> {
        let cells = lattice.cell_count();
        if lattice.axes.len() < 2 || cells > Cells::BITS as usize {
            return None;
        }
        let most_entries = match size {
            Size::Small => 130_000_000,
            Size::Large => 5_000_000_000,
        };
        let fewest = (cells - 1).div_ceil(MAX_LANES);
        let larger = (fewest + 1..=MAX_TILES).rev().map(|tiles| Self::with_tiles(lattice, tiles));
        let mut fitting = larger.filter(|plan| plan.entries <= most_entries);
        Some(fitting.next().unwrap_or_else(|| Self::with_tiles(lattice, fewest)))
    }

    pub(super) fn with_tiles(lattice: &Lattice, tiles: usize) -> Self {
        let cells = lattice.cell_count();
        let layout = LAYOUTS.iter().find(|&&(side, n, _)| lattice.axes == [side; 2] && n == tiles);
        let patterns: Vec<Cells> = match layout {
            Some((_, _, layout)) => {
                let letters = || layout.bytes().filter(|&letter| letter != b' ').enumerate();
                let pattern =
                    |name| letters().map(|(cell, l)| Cells::from(l == name) << cell).sum();
                (b'a'..=b'z').map(pattern).take_while(|&pattern| pattern != 0).collect()
            }
            // Slices across the longest axis, with the smallest one beside the blank.
            None => {
                let bits: Vec<Cells> = (1..cells).map(|cell| 1 << cell).collect();
                bits.rchunks(tiles).map(|bits| bits.iter().sum()).collect()
            }
        };
        let entries = patterns.iter().map(|pattern| {
            let free = (cells - pattern.count_ones() as usize) as u64;
            let placements: u64 = (free + 1..=cells as u64).product();
            match lattice.metric {
                // The blank has about two and a half regions.
                Metric::Single => placements * 5 / 2,
                Metric::Multi => placements * free,
            }
        });
        let (entries, largest) = (entries.clone().sum::<u64>(), entries.max().unwrap_or(0));
        let memory = (entries * planes(lattice.metric) as u64 + 3 * largest) / 8;
        Self { patterns, entries, memory }
    }
}

/// How many bits of each distance are stored.
#[inline]
pub(super) fn planes(metric: Metric) -> usize {
    match metric {
        Metric::Single => 1,
        Metric::Multi => 2,
    }
}
